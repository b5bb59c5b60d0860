"""One pass over one source."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Set
from typing import TYPE_CHECKING

from ..catalog.other_ops import SCRIPT_DIALECTS
from ..graph.builder import Builder
from ..graph.nodes import Graph, Site
from ..options.choices import Options
from ..output.edits import Editor
from ..output.splice import Edit, Splicer, comment_removals
from ..passes.pipeline import Fates, Pipeline, is_chosen
from ..report import OpReport
from ..retarget.successors import Stale, Successors
from ..syntax.parser import require_transparent
from ..syntax.source import Malformed, Source
from .stays import Reasons, is_reported
from .warnings import Warnings

if TYPE_CHECKING:
    from ..retarget.conversions import Conversions
    from ..retarget.migration import Migration
    from ..retarget.respelling import Respelling
    from ..retarget.stale_scripts import Mention
    from .entries import Entries


_SITES_IN_A_BATCH = 64
_LONE_BRACKET = "it was taken for part of an op's custom syntax"


_SCRIPT_OPS = tuple(quote + dialect.encode() for dialect in SCRIPT_DIALECTS for quote in (b"", b'"'))


class Run:
    """`write` takes the output; with None, only `changed` tells. `edits` collects the edits, for a diff.

    `take_entry` is given each op's entry as it is made.
    The functions that start at the offsets in `kept` are passed over.
    """

    def __init__(
        self,
        source: Source,
        options: Options,
        write: Callable[[bytes], object] | None,
        take_entry: Callable[[OpReport], object] | None = None,
        edits: list[Edit] | None = None,
        kept: Set[int] = frozenset(),
    ) -> None:
        self._source = source
        self._options = options
        self._kept = kept
        removals = comment_removals(source, options.split_marker) if options.strip_comments else ()
        self._splicer = Splicer(source, write, edits, removals)
        self._editor = Editor(source, keeps_comments=not options.strip_comments)
        reasons = Reasons(options)
        self._builder = Builder(source, options.input_release, options.split_marker, self._refuse_if_chosen)
        self._warner = Warnings(self._builder.kernels, options, reasons)
        self._reporter = self._new_reporter(reasons) if take_entry else None
        self._take_entry = take_entry or (lambda _: None)
        self._successors = Successors(self._builder.file)
        self._conversions = self._new_conversions() if options.update_checks else None
        self._mentions: list[Mention] = []
        self.warnings: list[tuple[int, str]] = []  # each with its offset, in order
        self.shifts = self._splicer.shifts
        self.mends: list[Edit] = []  # for --update-checks: of checks and scripts, at their offsets in the output
        self.read_count = 0
        self.rewritten_count = 0

    @property
    def changed(self) -> bool:
        return self._splicer.changed

    def finish(self) -> None:
        source, options = self._source, self._options
        try:
            if options.strict:
                require_transparent(source)
            migration = self._migration() if options.retarget else None
            pipeline = Pipeline(source, options)
            for graphs in _in_batches(map(self._without_kept, self._builder)):
                for graph, fates in [(graph, pipeline.run(graph)) for graph in graphs]:
                    self._write(graph, fates, migration)
                    graph.release()
            for edit in migration.last_edits() if migration else ():
                self._splicer.replace(edit)
            self._splicer.finish()
            self._mend_mentions()
        except Malformed as problem:
            raise source.error(problem) from None
        self.warnings += [(each.offset, f"{each.message}; {_LONE_BRACKET}") for each in self._builder.lone_brackets]
        self.warnings.sort()

    def _mend_mentions(self) -> None:
        """Those in checks and in scripts, of the ops that were converted. One that cannot be mended gets a warning."""
        options = self._options
        stale: list[Stale] = []
        if self._mentions:
            from ..retarget.stale_scripts import stale_scripts

            stale += stale_scripts(self._mentions, self._successors, self._conversions)
        if (options.retarget or options.update_checks) and not options.strip_comments:
            from ..retarget.stale_checks import stale_checks  # most runs do neither, and start-up counts

            stale += stale_checks(self._source, self._successors, self._conversions)
        for offset, message, edit in sorted(stale, key=lambda each: each.offset):
            if edit and not self.shifts.is_replaced(offset):  # a comment within an op has moved
                start = self.shifts.moved(edit.start)
                self.mends.append(Edit(start, start + edit.end - edit.start, edit.text))
            else:
                self.warnings.append((offset, message))

    def _without_kept(self, graph: Graph) -> Graph:
        for sites in (graph.sites, graph.linalg_sites) if self._kept else ():
            sites[:] = [
                site for site in sites if not ((around := site.block.region.function) and around.start in self._kept)
            ]
        return graph

    def _refuse_if_chosen(self, site: Site) -> None:
        """A malformed op that the options do not ask for only gets a warning."""
        if site.problem and is_chosen(site, self._options) and not self._options.keep_going:
            raise site.problem

    def _new_reporter(self, reasons: Reasons) -> Entries:
        from .entries import Entries  # most runs write no report, and start-up counts

        return Entries(self._source, self._builder.kernels.attributes, self._options, reasons)

    def _new_conversions(self) -> Conversions:
        from ..retarget.conversions import Conversions

        return Conversions(self._successors, self._options.target)

    def _migration(self) -> Migration:
        from ..retarget.migration import Migration  # most runs do not retarget, and start-up counts

        return Migration(self._builder.kernels, self._options.target)

    def _write(self, graph: Graph, outcome: Fates, migration: Migration | None) -> None:
        edits: Iterable[Edit] = self._editor.edits(graph)
        entries = self._reporter.of(graph, outcome) if self._reporter else None
        if migration:
            respellings = migration.respellings(graph)
            self._count_respelled(respellings)
            edits = migration.ready_edits(edits, respellings)
            entries = entries and migration.amended(entries, respellings)
        if self._conversions:
            self._conversions.add(graph.linalg_sites)
        for edit in edits:
            self._splicer.replace(edit)
        self.warnings += self._warner.of(graph, outcome)
        for entry in entries or ():
            self._take_entry(entry)
        if scripts := [gap for gap in graph.gaps if gap.name.startswith(_SCRIPT_OPS)]:
            from ..retarget.stale_scripts import mentions_in

            self._mentions += mentions_in(scripts, self._source, self._builder.kernels.aliases)
        self._count(graph, outcome)

    def _count(self, graph: Graph, outcome: Fates) -> None:
        replaced = [site for site in graph.linalg_sites if site.is_changed]
        kept = [site for site in graph.linalg_sites if not site.is_changed]
        self.read_count += len(replaced) + sum(is_reported(site, outcome, self._options) for site in kept)
        self.rewritten_count += len(replaced)
        self._successors.add_replaced(replaced)

    def _count_respelled(self, respellings: list[Respelling]) -> None:
        for each in respellings:
            self.rewritten_count += 1
            if each.site is None or not is_chosen(each.site, self._options):  # `_count` has the others
                self.read_count += 1
            if each.new_name != each.old_name:
                self._successors.add_renamed(each.old_name, each.name_start, each.new_name)
                if self._conversions:
                    self._conversions.add_renamed(each.old_name, each.name_start, each.new_name)


def _in_batches(graphs: Iterable[Graph]) -> Iterator[list[Graph]]:
    """Small functions go through each stage together, which suits the processor's caches."""
    batch: list[Graph] = []
    size = 0
    for graph in graphs:
        batch.append(graph)
        if (size := size + len(graph.sites)) >= _SITES_IN_A_BATCH:
            yield batch
            batch, size = [], 0
    yield batch
