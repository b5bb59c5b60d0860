"""Links the composites, or the named ops, of one source."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from ..composites.composite import NAME
from ..graph.symbols import Definition, SymbolTables
from ..ir.reason import Reason, Refusal
from ..options.choices import Options
from ..output.splice import Edit
from ..report import LinkReport
from ..syntax.source import Source
from .composites import link_composite
from .library import Library
from .linker import Linker
from .named_ops import OpLinker, is_named_op


class Linking:
    """One of `link_composites` and `link_ops` gives it its `edits` and its `links`."""

    def __init__(self, source: Source, options: Options, libraries: Sequence[Library]) -> None:
        self.links: list[LinkReport] = []
        self._tables = SymbolTables(source, options.input_release, options.split_marker)
        self._linker = Linker(self._tables, options, libraries)

    @property
    def edits(self) -> list[Edit]:
        """In order."""
        return sorted(self._linker.edits, key=lambda edit: (edit.start, edit.end))

    @property
    def used(self) -> set[tuple[str, str]]:
        """The library and the symbol of each implementation that the result calls, thanks to this run or another."""
        return self._linker.used | self._linker.used_before()

    def link_composites(self) -> None:
        for function in self._unlinked():
            name = function.tag(NAME)
            choices = [each for each in self._linker.choices if each.implementation.name == name]
            if choices and (composite := choices[0].implementation.composite):
                try:
                    outcome: str | Reason = link_composite(self._linker, function, composite, choices)
                except Refusal as refusal:
                    outcome = refusal.reason
                calls = len(self._tables.calls_of(function))
                self._report(function.gap.start, function, composite.name, calls, outcome)

    def link_ops(self) -> None:
        op_linker = OpLinker(self._linker)
        for function in self._unlinked():
            for op in filter(is_named_op, function.ops):
                if outcome := op_linker.link(function, op):
                    self._report(op.site.name_start, function, op.name, 1, outcome)

    def _unlinked(self) -> Iterator[Definition]:
        """The functions that may be changed."""
        tables = self._tables
        for function in tables.functions:
            if function.body and function not in tables.library_code and not tables.implementation_of(function):
                yield function

    def _report(self, offset: int, function: Definition, name: str, calls: int, outcome: str | Reason) -> None:
        """`outcome` is the implementation's symbol, or why none fits."""
        symbol, reason = (None, outcome) if isinstance(outcome, Reason) else (outcome, None)
        self.links.append(LinkReport(*self._tables.source.locate(offset), function.name, name, calls, symbol, reason))
