"""A whole file as graphs, with each part findable by its offset."""

from __future__ import annotations

from bisect import bisect_right
from contextlib import suppress

from ..catalog.other_ops import CALL_OPS, MODULE_OPS
from ..graph.builder import Builder
from ..graph.functions import body_of, header_of
from ..graph.memory import Memory
from ..graph.nodes import Block, Gap, Region, Site, Variable
from ..kernels.op_text import renamed
from ..limits import MAX_OP_BYTES
from ..ops.known import KNOWN_OPS
from ..syntax.map_block import read_map_block
from ..syntax.op_ends import quoted_end
from ..syntax.source import Malformed, Source, decode
from ..syntax.tree import start_of
from .calls import Calls
from .constants import Constants
from .words import Words

_NOT_PLAIN = "its region holds more than plain scalar ops"


class Program:
    """One of the two texts. A malformed linalg op is an error, unless `keep_going` makes it an unknown op."""

    def __init__(self, source: Source, release: int, split_marker: bytes, *, keep_going: bool) -> None:
        self.source = source
        builder = Builder(source, release, split_marker)
        self.kernels = builder.kernels
        self.file = builder.file
        try:
            graphs = list(builder)
        except Malformed as problem:
            raise source.error(problem) from None
        sites = [site for graph in graphs for site in graph.sites]
        gaps = [gap for graph in graphs for gap in graph.gaps]
        for site in sites:
            if site.problem and not keep_going:
                raise source.error(site.problem)

        self.constants = Constants(source)
        self.words = Words(self.kernels, self.constants)
        calls = Calls(self.kernels, sites, gaps)
        self.calls, self.callees = calls.by_start, calls.callees
        self.shared_functions: set[str] = set()  # those that the other text has too
        followed = {call.gap: call.ops for call in self.calls.values() if call.ops is not None}
        self.called = {call.callee for call in self.calls.values() if call.ops is not None}
        copies = [op.site for ops in followed.values() for op in ops]
        self.memory = Memory([*sites, *copies], [gap for gap in gaps if gap not in followed])
        self._unread = {site.start: site for site in sites if not site.original}
        self.sites: dict[int, Site] = {site.start: site for site in sites if site.original}
        self.gaps: dict[int, Gap] = {gap.start: gap for gap in gaps if gap.name}
        self.regions: dict[int, Region] = {region.start: region for graph in graphs for region in graph.regions}
        self.labels: dict[int, Block] = {
            block.start: block for region in self.regions.values() for block in region.blocks[1:]
        }
        self.mentions: dict[int, tuple[Variable, Gap]] = {
            start: (variable, gap) for gap in gaps for (start, _), variable in zip(gap.mentions, gap.operands)
        }
        sections = [
            region for region in self.regions.values() if source.data[region.start : region.start + 3] == b"{-#"
        ]
        self.other_resources = self.constants.read_resources(sections)
        self.words.skipped.update({section.start: section.end for section in sections})
        for site in sites:
            if not site.original and site.kernel and site.kernel.written.block_quirk == "init argument":
                self._skip_init_argument(site)
        self._top_level: dict[Block, list[Gap]] = {block: [] for block in self.file.blocks}
        for gap in self.gaps.values():
            if gap.block.region is self.file:
                self._top_level[gap.block].append(gap)
        # A split marker starts a new part.
        self._part_starts = [block.start for block in self.file.blocks]

    def _skip_init_argument(self, site: Site) -> None:
        """A linalg.map that does not read its init is the same op, with or without an argument for that."""
        block = read_map_block(self.source, site.name_start, site.end)
        start, end = block.last_argument_span
        self.words.skipped[start] = end
        if block.block and (label := self.labels.get(start_of(block.block))):
            del label.arguments[len(block.arguments) - 1 :]

    def why_unknown(self, gap: Gap) -> str:
        if call := self.calls.get(gap.start):
            return call.problem
        site = self._unread.get(gap.start)
        if site is None:
            return "the tool has no definition of it" + " in this form" * (
                gap.name.strip(b'"') in KNOWN_OPS or gap.plain_name in CALL_OPS
            )
        if site.kernel and site.kernel.meaning.doubt:
            return renamed(site.kernel.meaning.doubt.message, site.kernel.style.names, site.names).partition(
                ", which no"
            )[0]
        if site.problem or site.form:
            return site.problem.message if site.problem else _NOT_PLAIN
        with suppress(Malformed):
            if site.end - site.start <= MAX_OP_BYTES:
                return self.kernels.read(site.name, site.start, site.end)[0].problem.partition(", which no")[0]
        return _NOT_PLAIN

    def is_outermost_module(self, gap: Gap) -> bool:
        """Whether it is a module with no op beside it. MLIR implies such a module where the text has none."""
        return gap.plain_name in MODULE_OPS and self._top_level.get(gap.block) == [gap]

    @property
    def has_parts(self) -> bool:
        return len(self._part_starts) > 1

    def part_of(self, gap: Gap) -> int:
        return bisect_right(self._part_starts, gap.start)

    def header(self, gap: Gap) -> str:
        """All that a function or a module says besides its name and its body."""
        attributes, body = self.kernels.attributes, body_of(self.source, gap)
        if header := header_of(self.source, attributes, gap):
            with suppress(Malformed):
                return self.words.header(header)
        spans = [(gap.name_end, body.start), (body.end, self.end_of(gap, body))] if body else [(gap.name_end, gap.end)]
        texts = (word for span in spans for word in self.words.between(*span))
        return decode(b" ".join(word for word in texts if not word.startswith(b"%")))

    def end_of(self, gap: Gap, body: Region | None) -> int:
        """Where a function or a module ends. In the generic op form, attributes and a type follow its body."""
        if gap.is_quoted:
            return quoted_end(self.source, gap.name_end)
        return body.end if body else gap.end
