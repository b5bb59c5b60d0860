"""The block of a linalg.map, which has an argument for the init only in newer releases."""

from __future__ import annotations

from ..records import NamedTuple
from .parser import parse_span
from .skipping import outside_strings
from .source import Source, encode
from .tokens import VALUE_NAME
from .tree import Tree, end_of, leaves, node, nodes, start_of


class MapBlock(NamedTuple):
    region: Tree
    block: Tree | None  # if the region has a label
    argument_list: Tree | None

    @property
    def arguments(self) -> list[Tree]:
        return nodes(self.argument_list, "argument")

    @property
    def uses_last_argument(self) -> bool:
        name = encode(leaves(self.arguments[-1])[0])
        for operation in nodes(self.block or self.region, "operation"):
            for token in leaves(operation):  # one token may hold several ops of unknown syntax
                text = Source(encode(token), "")
                if any(found[0] == name for found in outside_strings(text, 0, text.size, VALUE_NAME)):
                    return True
        return False

    @property
    def last_argument_span(self) -> tuple[int, int]:
        """The span of the last argument, with the comma before it."""
        assert self.argument_list
        *earlier, last = self.arguments
        return start_of(self.argument_list.children[-3] if earlier else last), end_of(last)

    def with_argument(self, argument: bytes) -> tuple[int, bytes]:
        """The offset and the text to insert there, so that the block has one more argument."""
        if self.arguments:
            return end_of(self.arguments[-1]), b", " + argument
        if self.argument_list:
            return end_of(self.argument_list.children[0]), argument
        if self.block:
            return end_of(self.block.children[0]), b"(%b)" % argument
        return end_of(self.region.children[0]), b" ^bb0(%b):" % argument


def map_block(op: Tree) -> MapBlock:
    """The block of a map that is not in the short form, which has none."""
    region = nodes(node(op, "regions") or op, "region")[0]
    block = node(region, "block")
    return MapBlock(region, block, node(block, "arguments") or node(op, "arguments"))


def read_map_block(source: Source, name_start: int, end: int) -> MapBlock:
    """The block of the map at this span, which must have one."""
    operation = parse_span(source, name_start, end, "operation")
    assert isinstance(operation, Tree)
    return map_block(nodes(operation, "quoted_op", "body_op")[0])
