"""One pass over one source."""

from __future__ import annotations

from collections.abc import Callable

from ..graph.builder import Builder
from ..graph.nodes import Graph
from ..options.choices import Options
from ..passes.pipeline import Outcome, Pipeline, is_chosen
from ..report import Diagnostic, OpReport, Report
from ..syntax.parser import require_transparent
from ..syntax.source import Malformed, Source, decode
from .edits import Editor
from .entries import Entries, Reasons, is_reported, main_op
from .splice import Edit, Splicer, comment_removals
from .stale_checks import stale_checks
from .warnings import Warnings


class Run:
    """`write` takes the output; with None, only `changed` tells. `edits` collects the edits, for a diff.

    `take_entry` is given each op's entry as it is made, in place of the report, which then holds only the warnings.
    """

    def __init__(
        self,
        source: Source,
        options: Options,
        write: Callable[[bytes], object] | None,
        *,
        with_report: bool = False,
        take_entry: Callable[[OpReport], object] | None = None,
        edits: list[Edit] | None = None,
    ) -> None:
        self._source = source
        self._options = options
        removals = comment_removals(source, options.split_marker) if options.strip_comments else ()
        self._splicer = Splicer(source, write, edits, removals)
        self._editor = Editor(source, keeps_comments=not options.strip_comments)
        reasons = Reasons(options)
        self._warner = Warnings(options, reasons)
        self._reporter = Entries(source, options, reasons) if with_report or take_entry else None
        self._entries: list[OpReport] = []
        self._take_entry = take_entry or self._entries.append
        self._warnings: list[tuple[int, str]] = []
        self._successors: dict[str, str] = {}  # what the ops of each name became
        self.read_count = 0
        self.rewritten_count = 0

    @property
    def changed(self) -> bool:
        return self._splicer.changed

    def finish(self) -> Report:
        source, options = self._source, self._options
        try:
            if options.strict:
                require_transparent(source)
            builder = Builder(source, options.input_release, options.split_marker)
            pipeline = Pipeline(source, builder.kernels, options)
            for graph in builder:
                self._require_well_formed(graph)
                self._write(graph, pipeline.run(graph))
                graph.release()
            self._splicer.finish()
            if options.retarget and not options.strip_comments:
                self._warnings += stale_checks(source, self._successors)
        except Malformed as problem:
            raise source.error(problem) from None
        warnings = [Diagnostic(source.path, *source.locate(offset), text) for offset, text in sorted(self._warnings)]
        return Report(source.path, options.target, tuple(self._entries), tuple(warnings))

    def _require_well_formed(self, graph: Graph) -> None:
        """A malformed op that the options do not ask for only gets a warning."""
        for site in graph.sites:
            if site.problem and is_chosen(site, self._options) and not self._options.keep_going:
                raise site.problem

    def _write(self, graph: Graph, outcome: Outcome) -> None:
        for edit in self._editor.edits(graph):
            self._splicer.replace(edit)
        self._warnings += self._warner.of(graph, outcome)
        if self._reporter:
            for entry in self._reporter.of(graph, outcome):
                self._take_entry(entry)
        sites = [site for site in graph.sites if is_reported(site, outcome, self._options)]
        self.read_count += len(sites)
        self.rewritten_count += sum(site.is_changed for site in sites)
        for site in sites if self._options.retarget else ():
            name, main = decode(site.name), main_op(site)
            if main and main.kernel and self._successors.get(name, name) == name:
                self._successors[name] = main.kernel.name
