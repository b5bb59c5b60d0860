"""What --retarget adds to a run, besides the rules: respelled ops, and the removal of aliases."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from heapq import merge
from itertools import groupby

from ..graph.functions import function_name
from ..graph.nodes import Graph
from ..kernels.memo import Kernels
from ..output.splice import Edit
from ..report import OpReport
from .newer_aliases import NewerAliases
from .respelling import Respeller, Respelling


class Migration:
    """Retargets one source, graph by graph."""

    def __init__(self, kernels: Kernels, target: int) -> None:
        source = kernels.source
        source.require_text()
        self._source = source
        self._target = target
        self._attributes = kernels.attributes
        self._respeller = Respeller(kernels, target)
        self._newer_aliases = NewerAliases(source, target)
        self._held: list[Edit] = []

    def respellings(self, graph: Graph) -> list[Respelling]:
        return self._respeller.respellings(graph)

    def ready_edits(self, edits: Iterable[Edit], respellings: list[Respelling]) -> list[Edit]:
        """All edits of a graph, in order. They are held back if an alias before them may yet be removed."""
        own = [edit for respelling in respellings for edit in respelling.edits]
        ready = sorted([*map(self._respeller.of_new_text, edits), *own])
        if self._newer_aliases.definitions:
            self._held += ready
            return []
        return ready

    def last_edits(self) -> list[Edit]:
        """The edits that were held back, and the removals of the aliases that are now unused."""
        if not self._newer_aliases.definitions:
            return []
        return sorted([*self._held, *self._newer_aliases.removals(self._held)])

    def amended(self, entries: Iterable[OpReport], respellings: list[Respelling]) -> Iterator[OpReport]:
        """The report's entries for a graph, with one for each respelled op, in place of any that says it stayed."""
        in_order = merge(entries, map(self._entry, respellings), key=_place)
        for _, at_one_place in groupby(in_order, key=_place):
            match list(at_one_place):
                case [stayed, respelled]:
                    yield respelled._replace(analysis=stayed.analysis)
                case [only]:
                    yield only

    def _entry(self, respelling: Respelling) -> OpReport:
        line, column = self._source.locate(respelling.name_start)
        function = respelling.block.region.function
        return OpReport(
            line,
            column,
            function_name(self._source, self._attributes, function) if function else None,
            respelling.old_name,
            result=respelling.new_name,
            emitted=(respelling.new_name,),
            reason=None,
            notes=(f"it was only respelled for LLVM {self._target}",),
            analysis=None,
        )


def _place(entry: OpReport) -> tuple[int, int]:
    return entry.line, entry.column
