"""Outlines the composites of one source."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Sequence
from itertools import accumulate, chain, repeat

from ..graph.builder import Builder
from ..graph.functions import function_name
from ..graph.nodes import Gap, Op
from ..graph.symbols import library_code_starts
from ..ir.payload import Value
from ..ir.types import INDEX
from ..options.choices import Options
from ..output.functions import Dialect
from ..output.layout import (
    function_end,
    indent_step,
    indentation_at,
    location_after,
    newline_of,
    on_new_lines,
    with_comments,
)
from ..output.splice import Edit, blank_end, whole_line
from ..output.staged import Origins
from ..output.symbols import Symbols
from ..report import CompositeReport, NearMiss
from ..syntax.skipping import comments_in, outside_strings, skip_group
from ..syntax.source import Source, encode
from ..syntax.tokens import BLANK, COMMENT, WORD_START
from .candidates import Candidate
from .flow import Flow, type_of
from .function_text import FunctionText, Span, renamed
from .near_misses import Miss
from .places import Places
from .removal import Removal, passed_values
from .search import Search

_TRIVIA = rb"%b|%bloc%b\(" % (COMMENT, WORD_START, BLANK)


class Outlining:
    """`edits` are in order. `origins` says where the ops in their texts come from. New names avoid `reserved`."""

    def __init__(
        self, source: Source, options: Options, reserved: Iterable[str] = (), *, explains: bool, tells_misses: bool
    ) -> None:
        self.edits: list[Edit] = []
        self.origins: Origins = {}
        self.count = 0
        self.composites: list[CompositeReport] = []
        self.near_misses: list[NearMiss] = []
        self._source = source
        self._options = options
        self._explains = explains
        self._symbols = Symbols(source)
        self._symbols.reserve(reserved)
        self._shared: dict[Hashable, str] = {}  # the symbol of each function
        builder = Builder(source, options.input_release, options.split_marker)
        self._attributes = builder.kernels.attributes
        search = Search(
            options.outline,
            Places(builder.kernels, library_code_starts(source, options.input_release, options.split_marker)),
        )
        for graph in builder:
            flow = search.flow(graph)
            found = search.composites(flow)
            self._write(flow, found)
            self.near_misses += map(self._near_miss, search.near_misses(flow, found)) if tells_misses else ()
            graph.release()
        self.edits.sort(key=lambda edit: edit[:2])

    def _write(self, flow: Flow, found: Sequence[Candidate]) -> None:
        source, removal = self._source, Removal(flow, found)
        unclaimed = set(removal.gone)  # the first function that holds such an op takes its comments
        calls = {}
        for candidate in found:
            body = candidate.body
            spans = {op: self._span(op) for op, _ in body.items if op in unclaimed}
            unclaimed.difference_update(spans)
            symbol = self._function(flow, candidate, spans)
            calls[body.result.definer] = self._call(candidate, symbol)
            if self._explains:
                self.composites.append(self._entry(flow, candidate, symbol))
        self.count += len(found)
        for op in removal.gone:
            start, end = self._span(op)
            if op in calls:
                self.edits.append(Edit(start, end, calls[op]))
            elif op in unclaimed:
                self.edits.append(self._dropped(op))
            else:
                self.edits.append(Edit(*(whole_line(source, start, end) or (start, blank_end(source, end))), b""))
        for op, stand_ins in removal.renamings().items():
            text = renamed(source, op, {old: new.spelling for old, new in stand_ins.items()})
            self.edits.append(Edit(op.site.name_start, op.site.end, text))

    def _span(self, op: Op) -> Span:
        end = location_after(self._source, op.site.end)[1]
        return with_comments(self._source, op.site.start, end, self._options.split_marker)

    def _dropped(self, op: Op) -> Edit:
        """An op that is made anew in another way. Its comments stay."""
        source, start, end = self._source, op.site.start, location_after(self._source, op.site.end)[1]
        next_line = newline_of(source) + (indentation_at(source, start) or b"")
        if comments := b"".join(source.data[slice(*span)] + next_line for span in comments_in(source, start, end)):
            return Edit(start, end, comments)
        return Edit(*(whole_line(source, start, end) or (start, blank_end(source, end))), b"")

    def _call(self, candidate: Candidate, symbol: str) -> bytes:
        body = candidate.body
        assert body.result.definer
        types = [body.types[slot] for slot in sorted(body.types) if slot.kind == "argument"]
        operands = [Value(str(each), type) for each, type in zip(passed_values(candidate), chain(types, repeat(INDEX)))]
        call = _dialect(candidate).call(symbol, operands, [type_of(body.result)])
        return body.result.name + b" = " + encode(call) + location_after(self._source, body.result.definer.site.end)[0]

    def _function(self, flow: Flow, candidate: Candidate, spans: dict[Op, Span]) -> str:
        """The symbol of its function, which is written after the function around it unless an equal one has been."""
        source, body, tag, caller = self._source, candidate.body, candidate.tag, _caller(candidate)
        assert tag
        trivia = tuple(
            self._trivia(*(spans.get(op) or (op.site.start, location_after(source, op.site.end)[1])))
            for op, _ in body.items
        )
        key = (caller.block, _dialect(candidate), tag.composite, body.key, trivia)
        if key not in self._shared:
            symbol = self._shared[key] = self._symbols.fresh(tag.composite.name)
            text = FunctionText(source, flow, body, tag, spans, _dialect(candidate), self._options.target)
            indent = indent_step(source, candidate.window.root.site.start)
            lines = on_new_lines(source, text.lines(symbol, indent), caller.start)
            end = function_end(source, candidate.window.root.site.block.region, self._options.split_marker)
            edit = Edit(end, end, b"".join(lines))
            self.edits.append(edit)
            self.origins[edit] = [
                (0, candidate.window.root.site.name_start),
                *_origins(lines, text, is_quoted=caller.is_quoted),
            ]
        return self._shared[key]

    def _trivia(self, start: int, end: int) -> tuple[bytes, ...]:
        """The comments and the locations, as functions that differ in those are not shared."""
        data = self._source.data
        if data.find(b"//", start, end) < 0 and data.find(b"loc", start, end) < 0:
            return ()
        return tuple(
            found[0] if found[0].startswith(b"//") else data[found.start() : skip_group(self._source, found.end() - 1)]
            for found in outside_strings(self._source, start, end, _TRIVIA)
        )

    def _entry(self, flow: Flow, candidate: Candidate, symbol: str) -> CompositeReport:
        body, tag = candidate.body, candidate.tag
        assert tag
        ops = sorted(
            {op for op, _ in body.items if op.step and op.results[0] not in flow.made}, key=lambda op: op.site.start
        )
        places = [
            {**dict(zip(("line", "column"), self._source.locate(op.site.name_start))), "op": op.name} for op in ops
        ]
        constants = {str(name): value for name, value in tag.constants.items()}
        return CompositeReport(
            *self._place(ops[-1]),
            tag.composite.name,
            symbol,
            str(tag.layout),
            constants,
            tag.guards,
            tuple(places),
            tag.notes,
        )

    def _near_miss(self, miss: Miss) -> NearMiss:
        return NearMiss(*self._place(miss.window.root), miss.composite.name, miss.message)

    def _place(self, op: Op) -> tuple[int, int, str | None]:
        function = op.site.block.region.function
        name = function_name(self._source, self._attributes, function) if function else None
        return *self._source.locate(op.site.name_start), name


def _caller(candidate: Candidate) -> Gap:
    function = candidate.window.root.site.block.region.function
    assert function
    return function


def _dialect(candidate: Candidate) -> Dialect:
    caller = _caller(candidate)
    return Dialect(caller.plain_name.partition(".")[0], caller.is_quoted)


def _origins(lines: Sequence[bytes], text: FunctionText, *, is_quoted: bool) -> list[tuple[int, int]]:
    """Each op's name stands for itself in the source."""
    starts = [0, *accumulate(map(len, lines))]
    origins = []
    for line, op in text.ops.items():
        at = line + 1 + is_quoted  # past the header
        origins.append(
            (starts[at] + lines[at].find(op.site.name) - (b'"' + op.site.name in lines[at]), op.site.name_start)
        )
    return origins
