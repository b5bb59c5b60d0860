"""All the work on one source, in stages that each take the text of the one before:

    outline    link composites    rewrite    link named ops

So the mode applies to the new functions as anywhere, and a generic is linked once it has a name.
Each stage that a run does not need stays unloaded, as start-up counts.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence, Set
from typing import TYPE_CHECKING, Any

from .driver.run import Run
from .options.choices import Options
from .output.splice import Edit, Shifts
from .output.staged import Origins, Staged, Store
from .records import NamedTuple
from .report import Diagnostic, OpReport, Report
from .syntax.source import Malformed, Source

if TYPE_CHECKING:
    from .composites.composite import Composite
    from .linking.library import Library
    from .linking.stage import Linking

Writer = Callable[[bytes], object]


class Outcome(NamedTuple):
    """The report has no ops, as those are handed over one at a time."""

    report: Report
    changed: bool = False
    read_count: int = 0
    rewritten_count: int = 0
    outlined_count: int = 0
    placed_warnings: tuple[tuple[int, str], ...] = ()  # the report's, each with its offset in the output
    used: frozenset[tuple[str, str]] = frozenset()  # the library and the symbol of each implementation that it calls


def libraries_of(options: Options) -> tuple[Library, ...]:
    """Reads those that the options name."""
    if not options.link:
        return ()
    from .composites.reader import known_composites
    from .linking.library import read_library

    known = known_composites(options.formulas)
    return tuple(read_library(path, known, options.target) for path in dict.fromkeys(options.link))


def unused_implementations(libraries: Sequence[Library], used: Set[tuple[str, str]]) -> list[Diagnostic]:
    return [warning for library in libraries for warning in library.unused(used)]


class Stages:
    """`take_entry` is given each op's entry. `store` keeps the texts between the stages."""

    def __init__(
        self,
        source: Source,
        options: Options,
        libraries: Sequence[Library] = (),
        take_entry: Callable[[OpReport], object] | None = None,
        store: Store = b"".join,
    ) -> None:
        self._options = options
        self._libraries = libraries
        self._take_entry = take_entry
        self._store = store
        self._text = source
        self._staged: list[Staged] = []
        self._has_rewritten = False
        self._outcome = Outcome(Report(source.path, options.target, (), ()))

    def run(self, write: Writer | None, edits: list[Edit] | None = None) -> Outcome:
        """`write` takes the output, and `edits` the edits of the source, for a diff."""
        options = self._options
        try:
            if not (options.outline or self._libraries or options.inventory or options.verify or options.update_checks):
                self._rewrite(write, edits)  # its text is written as it is made, which bounds memory
            else:
                self._run_all()
                self._hand_over(write, edits)
        except Malformed as problem:
            raise self._text.error(problem) from None
        finally:
            for text in self._staged:
                text.close()
        return self._outcome

    def _run_all(self) -> None:
        options = self._options
        implementations = [each for library in self._libraries for each in library.implementations]
        composites = tuple(
            dict.fromkeys([*options.outline, *(each.composite for each in implementations if each.composite)])
        )
        self._outline(composites)
        self._link_composites()
        edits: list[Edit] = []
        mends = self._rewrite(None, edits)
        self._advance_proved(edits)
        rewritten = len(self._staged)
        self._advance(mends)  # no proof is about checks and scripts
        self._options = options._replace(
            retarget=False, update_checks=False
        )  # the text is now in the target's spelling
        # A rewrite may lay bare a composite, as one that splits a payload does. A second run must find none.
        while edits and self._outline(composites):
            self._link_composites()
            Run(self._text, self._options, None, None, edits := [], self._library_code()).finish()
            self._advance_proved(edits)
        if any(each.op for each in implementations):
            self._link(lambda linking: linking.link_ops())
        for later in self._staged[rewritten:]:
            self._place_warnings(self._outcome.placed_warnings, Shifts(later.edits))
        if options.inventory:
            from .composites.reader import known_composites
            from .inventory.kernels import kernels_of

            self._report(kernels=kernels_of(self._text, options, known_composites(options.formulas)))

    def _outline(self, composites: tuple[Composite, ...]) -> bool:
        """Returns whether it found any."""
        if not composites:
            return False
        from .outlining.stage import Outlining

        report, explains = self._outcome.report, self._take_entry is not None
        outlining = Outlining(
            self._text,
            self._options._replace(outline=composites),
            [name for library in self._libraries for name in library.items],
            explains=explains,
            tells_misses=explains and not self._has_rewritten,
        )
        self._advance_proved(outlining.edits, outlining.origins, only_moves=True)
        self._outcome = self._outcome._replace(outlined_count=self._outcome.outlined_count + outlining.count)
        taken = {(op["line"], op["column"]) for each in outlining.composites for op in each.ops}
        misses = [each for each in report.near_misses if each[:2] not in taken] + outlining.near_misses
        self._report(composites=(*report.composites, *outlining.composites), near_misses=tuple(misses))
        return bool(outlining.edits)

    def _link_composites(self) -> None:
        if any(each.composite for library in self._libraries for each in library.implementations):
            self._link(lambda linking: linking.link_composites())

    def _link(self, work: Callable[[Linking], None]) -> None:
        """Linking has proofs of its own, which stop at the implementation."""
        from .linking.stage import Linking

        linking = Linking(self._text, self._options, self._libraries)
        work(linking)
        self._advance(linking.edits)
        self._outcome = self._outcome._replace(used=self._outcome.used | linking.used)
        self._report(links=tuple(dict.fromkeys([*self._outcome.report.links, *linking.links])))

    def _rewrite(self, write: Writer | None, edits: list[Edit] | None) -> list[Edit]:
        """Returns the edits that --update-checks still has to make."""
        run = Run(self._text, self._options, write, self._take_entry, edits, self._library_code())
        run.finish()
        self._has_rewritten = True
        warnings = [Diagnostic(self._text.path, *self._text.locate(offset), text) for offset, text in run.warnings]
        # An op that was copied into several functions has one place in the input.
        self._report(warnings=tuple(sorted(set(warnings)) if self._staged else warnings))
        self._place_warnings(run.warnings, run.shifts)
        self._outcome = self._outcome._replace(
            changed=run.changed, read_count=run.read_count, rewritten_count=run.rewritten_count
        )

        return run.mends

    def _place_warnings(self, warnings: Iterable[tuple[int, str]], shifts: Shifts) -> None:
        self._outcome = self._outcome._replace(
            placed_warnings=tuple([(shifts.moved(at), text) for at, text in warnings])
        )

    def _library_code(self) -> Set[int]:
        """A run that links leaves implementations as their author wrote them, unless it must retarget them."""
        if not self._libraries or self._options.retarget:
            return frozenset()
        from .graph.symbols import library_code_starts

        return library_code_starts(self._text, self._options.target, self._options.split_marker)

    def _advance_proved(
        self, edits: Sequence[Edit], origins: Origins | None = None, *, only_moves: bool = False
    ) -> None:
        before, options = self._text, self._options
        self._advance(edits, origins)
        if options.verify and (edits or not only_moves):
            from .comparison.lockstep import prove_moved, prove_rewritten
            from .comparison.texts import OUTPUT_NAME, verify

            # Ops that have only moved are still in the input's spelling.
            options = options._replace(target=options.input_release) if only_moves else options
            verify(
                before, Source(self._text.data, OUTPUT_NAME), options, prove_moved if only_moves else prove_rewritten
            )

    def _advance(self, edits: Sequence[Edit], origins: Origins | None = None) -> None:
        if edits:
            self._staged.append(Staged(self._text, edits, origins or {}, self._store))
            self._text = self._staged[-1]

    def _report(self, **fields: Any) -> None:
        self._outcome = self._outcome._replace(report=self._outcome.report._replace(**fields))

    def _hand_over(self, write: Writer | None, edits: list[Edit] | None) -> None:
        self._outcome = self._outcome._replace(changed=bool(self._staged))
        if write:
            for piece in self._text.pieces(0, self._text.size):
                write(piece)
        if edits is not None:
            later: list[Edit] = []
            for text in reversed(self._staged):
                later = text.composed(later)
            edits += later
