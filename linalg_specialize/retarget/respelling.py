"""What --retarget changes word by word, in ops that no rule replaces. No such change touches what an op computes."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cached_property
from itertools import count

from ..catalog.releases import QUIRKS, strictest_build
from ..graph.nodes import Block, Graph, Site
from ..graph.written import written_steps
from ..kernels.memo import Kernels
from ..ops.packs import Pack
from ..output.removals import removal
from ..output.splice import Edit
from ..records import NamedTuple
from ..syntax.linalg_reader import WrittenOp
from ..syntax.map_block import read_map_block
from ..syntax.newer_words import newer_words, respelled
from ..syntax.source import encode


class Respelling(NamedTuple):
    """One op that is respelled."""

    name_start: int
    block: Block
    old_name: str
    new_name: str
    edits: list[Edit]
    site: Site | None = None  # of a structured op


class Respeller:
    """Finds the words to change in the ops of one source."""

    def __init__(self, kernels: Kernels, target: int) -> None:
        self._source = kernels.source
        self._kernels = kernels
        self._target = strictest_build(target)
        self._init_numbers = count()

    def respellings(self, graph: Graph) -> list[Respelling]:
        """Those of one graph, in the order of the text."""
        return sorted([*self._of_structured_ops(graph), *self._of_packs(graph)], key=lambda each: each.name_start)

    def of_new_text(self, edit: Edit) -> Edit:
        """Respells the text of a new op, which took over the old one's discardable attributes as they were."""
        return edit._replace(text=respelled(edit.text, self._target))

    def _of_packs(self, graph: Graph) -> Iterator[Respelling]:
        for op, _, pack in written_steps(graph, self._kernels, Pack):
            name = pack.name_in(self._target)
            if name != pack.name and not pack.why_refused(self._target):
                start = self._source.find(encode(pack.name), op.name_start, self._source.size)  # within any quotes
                edit = Edit(start, start + len(pack.name), encode(name))
                yield Respelling(op.name_start, op.block, pack.name, name, [edit])

    def _of_structured_ops(self, graph: Graph) -> Iterator[Respelling]:
        for site in graph.sites:
            if site.kernel is None or site.is_changed:
                continue
            edits = self._block_edits(site, site.kernel.written)
            # An op that cannot be read is known only by its text, so --verify could not follow a change there.
            if site.original:
                edits += self._word_edits(site)
            if edits:
                yield Respelling(site.name_start, site.block, site.kernel.name, site.kernel.name, edits, site)

    def _word_edits(self, site: Site) -> Iterator[Edit]:
        start = site.name_start
        for word in newer_words(self._source.data[start : site.end], self._target):
            if word.respelling is not None:
                yield Edit(start + word.start, start + word.end, word.respelling)

    def _block_edits(self, site: Site, written: WrittenOp) -> list[Edit]:
        """Gives the block of a linalg.map an argument for the init, or takes that away."""
        if written.block_quirk is None or self._target in QUIRKS[written.block_quirk]:
            return []
        block = read_map_block(self._source, site.name_start, site.end)
        if written.block_quirk == "init argument":
            return removal(self._source, *block.last_argument_span)
        element = encode(written.call.outputs[0].type.element)
        offset, text = block.with_argument(b"%b%d: %b" % (self._init_prefix, next(self._init_numbers), element))
        return [Edit(offset, offset, text)]

    @cached_property
    def _init_prefix(self) -> bytes:
        """The start of the new arguments' names. No name in the file starts with it."""
        prefix = b"%init"
        while self._source.find(prefix, 0, self._source.size) >= 0:
            prefix += b"_"
        return prefix
