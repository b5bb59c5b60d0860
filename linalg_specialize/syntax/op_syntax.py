"""The parts of one op that is not structured, found alike in both op forms."""

from __future__ import annotations

from collections.abc import Sequence

from ..ir.payload import LOOP_INDEX, NEW, Expr, Value, walk
from ..ir.reason import Refusal
from ..ir.types import INDEX, Shape, Type
from .attributes import Attributes
from .payload_reader import PayloadReader
from .source import unquoted
from .tree import (
    Branch,
    Token,
    Tree,
    dictionaries_of,
    fail,
    integer,
    kind_of,
    leaves,
    node,
    nodes,
    op_of,
    start_of,
)
from .uses import Uses

DYNAMIC = -(2**63)  # stands for a value in the generic form of a list such as `[4, %n]`


class OpSyntax:
    """An op's definition reads it from this. Each method raises `Malformed` where the op lacks what is asked for."""

    def __init__(self, attributes: Attributes, operation: Tree) -> None:
        op = op_of(operation)
        if isinstance(op, Token):
            raise fail(op, f"the syntax of {op} is unknown")
        self.attributes = attributes
        self.operation = operation
        self.tree = op
        self.name = unquoted(leaves(op.children[0])[0])
        self.is_quoted = op.rule == "quoted_op"
        self.uses = Uses()
        self.region = node(node(op, "regions") or op, "region")
        outside = [child for child in op.children if kind_of(child) not in ("region", "regions")]
        self.written_uses = [token for child in outside for token in leaves(child) if token.type == "VALUE"]
        entries = [entry for dictionary in dictionaries_of(op) for entry in attributes.entries(dictionary)]
        self._names = [unquoted(leaves(entry)[0]) for entry in entries]
        self._entries = dict(zip(self._names, entries))

    def require_stated_once(self, inherent: Sequence[str]) -> None:
        """MLIR lets an entry in the braces of the custom form override what the rest of the op says."""
        for name in inherent:
            if self._names.count(name) > self.is_quoted:
                raise fail(self.tree, f"it states '{name}' in its attributes as well")

    @property
    def carried(self) -> tuple[tuple[str, str], ...]:
        """The attributes that nothing has taken, which are discardable: the name, and the whole entry's text."""
        return tuple((name, self.attributes.spelling(entry)) for name, entry in self._entries.items())

    @property
    def types(self) -> list[Type]:
        """All that are written after the op's colon, in order."""
        if self._has_function_type:
            written = [each for part in self.attributes.function_types(self.tree) for each in part] or [self.tree]
        else:
            colon = max(at for at, child in enumerate(self.tree.children) if child == ":")
            written = self.tree.children[colon + 1 :: 2]
        return list(map(self.attributes.type, written))

    @property
    def _has_function_type(self) -> bool:
        return self.is_quoted or kind_of(self.attributes.resolve(self.tree.children[-1])) == "function_type"

    def signature(self, result: Type, *operands: Type, uses: Sequence[Token] = ()) -> tuple[Value, list[Value]]:
        """The result and the operands, given the types that the custom form implies. Those left out are `index`.

        `uses` are the operands, where the custom form has them in another order than the generic form.
        """
        uses = self.written_uses if self.is_quoted else uses or self.written_uses
        types = [*operands, *[INDEX] * (len(uses) - len(operands))]
        if self._has_function_type:
            types, results = (
                list(map(self.attributes.type, each)) for each in self.attributes.function_types(self.tree)
            )
            result = results[0] if results else result
        if len(types) != len(uses) or len(uses) < len(operands):
            raise fail(self.tree, f"{self.name} has the wrong number of operands")
        return Value(NEW, result), list(map(self.uses.value, uses, types))

    def body(self, rank: int, element: str) -> Expr:
        """What the op's region yields. Its arguments, the inputs of the payload, are an index for each axis."""
        if self.region is None:
            raise fail(self.tree, f"{self.name} needs a region")
        payload = PayloadReader(self.attributes, self.uses, rank, "tensor.yield").read(self.region)
        payload = payload.followed or payload
        if payload.unreadable:
            raise Refusal(*payload.unreadable)
        has_loops = any(
            each.op == LOOP_INDEX or each.loops for each in walk(payload.yields)
        )  # of a linalg op around it
        if (
            payload.arguments != ("index",) * rank
            or [each.type for each in payload.yields] != [element]
            or payload.checks
            or has_loops
        ):
            raise fail(self.region, f"this region does not fit {self.name}")
        return payload.yields[0]

    def attribute(self, name: str) -> Branch:
        """An attribute of the generic form."""
        if name not in self._entries:
            raise fail(self.tree, f"{self.name} needs the attribute '{name}'")
        return self._entries.pop(name).children[-1]

    def integer(self, name: str) -> int:
        """An attribute that is the first number of the custom form."""
        return self.attributes.integer(self.attribute(name) if self.is_quoted else nodes(self.tree, "integer")[0])

    def mixed(self, name: str, written: Tree | None) -> Shape:
        """A list such as `[4, %n]`, with None for each value: the attribute, or what the custom form has written."""
        if self.is_quoted:
            numbers = self.attributes.integers(self.attribute(name)) if name in self._entries else ()
            return tuple(None if each == DYNAMIC else each for each in numbers)
        items = written.children[1:-1:2] if written else []
        return tuple(
            None if kind_of(item) == "VALUE" else integer("".join(leaves(item)), start_of(item)) for item in items
        )

    def lists(self, *names: str) -> list[Shape]:
        """The op's mixed lists, which the custom form has in this order."""
        written = nodes(self.tree, "mixed_list")
        return [self.mixed(name, None if self.is_quoted else written[place]) for place, name in enumerate(names)]
