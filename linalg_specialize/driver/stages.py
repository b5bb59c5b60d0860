"""All the work on one source. Outlining is a stage of its own, so that the mode then applies to its functions too."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

from ..options.choices import Options
from ..output.splice import Edit
from ..records import NamedTuple
from ..report import OpReport, Report
from ..syntax.source import Malformed, Source
from .run import Run

if TYPE_CHECKING:
    from ..output.staged import Store


class Outcome(NamedTuple):
    """The report has no ops, as those are handed over one at a time."""

    report: Report
    changed: bool
    read_count: int
    rewritten_count: int
    outlined_count: int = 0


def rewrite(
    source: Source,
    options: Options,
    write: Callable[[bytes], object] | None,
    *,
    take_entry: Callable[[OpReport], object] | None = None,
    edits: list[Edit] | None = None,
    store: Store = b"".join,
) -> Outcome:
    """`write` takes the output, `take_entry` each op's entry, and `edits` the edits, for a diff."""
    if not options.outline:
        run = Run(source, options, write, take_entry, edits)
        return Outcome(run.finish(), run.changed, run.read_count, run.rewritten_count)
    from ..outlining.stage import Outlining  # most runs outline nothing, and start-up counts
    from ..output.staged import Staged

    try:
        outlining = Outlining(source, options, explains=take_entry is not None)
    except Malformed as problem:
        raise source.error(problem) from None
    staged = Staged(source, outlining.edits, outlining.origins, store)
    later: list[Edit] | None = None if edits is None else []
    outcome = rewrite(staged, options._replace(outline=()), write, take_entry=take_entry, edits=later)
    if edits is not None:
        edits += staged.composed(later or [])
    staged.close()
    report = outcome.report._replace(
        warnings=tuple(sorted(set(outcome.report.warnings))),
        composites=tuple(outlining.composites),
        near_misses=tuple(outlining.near_misses),
    )
    return outcome._replace(
        report=report, changed=outcome.changed or bool(outlining.edits), outlined_count=outlining.count
    )
