"""Runs a job over its files, and tells the user how it went."""

from __future__ import annotations

import sys
from collections.abc import Sequence
from contextlib import ExitStack

from ..errors import diagnostic, printable
from ..options.choices import Options
from ..report import Diagnostic, FileEntries, linked_count
from ..stages import Outcome, unused_implementations
from .files import copy, say, temporary_folder, writing
from .jobs import FileResult, Job
from .paths import STANDARD_STREAM, names_for_patch
from .progress import Tracker, progress_bar
from .workers import processing


class Session:
    """One invocation that rewrites. `goal` is for the summary; the other keywords are the options of those names."""

    def __init__(self, job: Job, *, check: bool, explain: bool, report: str | None, quiet: bool, goal: str) -> None:
        self._job = job
        self._check = check
        self._explain = explain
        self._report = report
        self._quiet = quiet
        self._is_chatty = not quiet and sys.stderr.isatty()
        options = job.stages[-1]
        self._target = options.target
        self._warnings_fail = options.warnings_as_errors
        self._warnings_on_options = options.filters.warnings(options.target)
        self._goal = goal

    def run(self, paths: Sequence[str]) -> int:
        """Returns the exit status."""
        for message in self._warnings_on_options:
            self._warn(Diagnostic("", 0, 0, message))
        if self._warnings_on_options and self._warnings_fail:
            return 1
        with ExitStack() as stack:
            job = self._job
            if job.with_report or job.with_diff:
                job = job._replace(folder=stack.enter_context(temporary_folder()))
            outcomes = self._process_and_report(job, paths)
            if job.with_diff:
                _print_diff(paths, outcomes)
            unused = self._warn_of_unused(outcomes)
            self._conclude(outcomes)
        has_found_changes = self._check and any(each.outcome.changed for each in outcomes)
        return 1 if has_found_changes or (unused and self._warnings_fail) or any(map(self._has_failed, outcomes)) else 0

    def _process_and_report(self, job: Job, paths: Sequence[str]) -> list[FileResult]:
        if self._report is None:
            return self._process(job, paths)
        from .report_text import report_text

        # The report's file is opened first, so that a bad path fails before any other file changes.
        with writing(self._report) as report_file:
            outcomes = self._process(job, paths)
            files = self._entries(outcomes)
            report_file.wanted = bool(files) or not outcomes  # an old report stays if no file could be read
            for piece in report_text(files, self._target):
                report_file.write(piece.encode())
        return outcomes

    def _process(self, job: Job, paths: Sequence[str]) -> list[FileResult]:
        tracker, outcomes = Tracker(len(paths)), []
        # A bar would garble text that is typed or printed on the same terminal.
        is_typed = STANDARD_STREAM in paths and sys.stdin.isatty()
        is_printed = job.output == STANDARD_STREAM and sys.stdout.isatty()
        with ExitStack() as stack:
            arriving = stack.enter_context(processing(job, paths, tracker.watch))
            if self._is_chatty and not is_typed and not is_printed:
                stack.enter_context(progress_bar(tracker))
            for outcome in arriving:
                tracker.finish_file()
                outcomes.append(outcome)
        for outcome in outcomes:
            self._tell(outcome)
        return outcomes

    def _tell(self, outcome: FileResult) -> None:
        if outcome.error:
            say(outcome.error)
        for warning in outcome.report.warnings:
            self._warn(warning)
        options, done = self._job.stages[-1], outcome.outcome
        if self._check and done.changed:
            say(
                printable(
                    f"{done.report.path}: would rewrite {done.rewritten_count} op(s){_composites([done], options)}"
                )
            )
        symbols = ", ".join(
            dict.fromkeys(f"@{each.implementation}" for each in done.report.links if each.implementation)
        )
        if options.verify and symbols and not self._quiet:
            note = f"--verify proved all but the implementations, which are taken at their word: {symbols}"
            say(diagnostic(done.report.path, 0, 0, "note", note))

    def _warn_of_unused(self, outcomes: Sequence[FileResult]) -> bool:
        """Returns whether there are implementations that none of several files used."""
        used = frozenset().union(*[each.outcome.used for each in outcomes])
        warnings = [] if self._job.is_one_file else unused_implementations(self._job.libraries, used)
        for warning in warnings:
            self._warn(warning)
        return bool(warnings)

    def _warn(self, warning: Diagnostic) -> None:
        severity = "error" if self._warnings_fail else "warning"
        say(diagnostic(warning.path, warning.line, warning.column, severity, warning.message))

    def _has_failed(self, outcome: FileResult) -> bool:
        return outcome.error is not None or (self._warnings_fail and bool(outcome.report.warnings))

    def _entries(self, outcomes: Sequence[FileResult]) -> list[FileEntries]:
        """The report of each file that could be read."""
        from .entry_files import read_entries

        files = []
        for outcome in outcomes:
            if outcome.entries_file:
                report = outcome.report
                on_options = [Diagnostic(report.path, 0, 0, message) for message in self._warnings_on_options]
                report = report._replace(warnings=(*on_options, *report.warnings))
                files.append(FileEntries(report, read_entries(outcome.entries_file)))
        return files

    def _conclude(self, outcomes: Sequence[FileResult]) -> None:
        """Ends with the explanation, or else with a line of summary."""
        has_all_failed = bool(outcomes) and all(map(self._has_failed, outcomes))
        if self._explain and (files := self._entries(outcomes)):
            from .explanation import explanation

            for piece in explanation(files, self._goal):
                say(piece, end="")
        elif self._is_chatty and not has_all_failed:
            say(self._summary(outcomes))
        if self._job.stages[-1].inventory and not has_all_failed:
            from .inventory import inventory

            say(inventory([kernel for each in outcomes for kernel in each.report.kernels or ()]), end="")

    def _summary(self, outcomes: Sequence[FileResult]) -> str:
        done = [each.outcome for each in outcomes if not self._has_failed(each)]
        verb = "would rewrite" if self._check or self._job.with_diff else "rewrote"
        ops = f"{sum(each.rewritten_count for each in done)} of {sum(each.read_count for each in done)} ops"
        files = f" in {sum(each.changed for each in done)} of {len(outcomes)} files" if len(outcomes) != 1 else ""
        return f"linalg-specialize: {verb} {ops}{files} for {self._goal}{_composites(done, self._job.stages[-1])}"


def _composites(outcomes: Sequence[Outcome], options: Options) -> str:
    """The end of a summary."""
    outlined = (
        f"; {sum(each.outlined_count for each in outcomes)} composite(s) outlined"
        if options.outline or options.link
        else ""
    )
    return outlined + (
        f"; {sum(linked_count(each.report) for each in outcomes)} kernel(s) linked" if options.link else ""
    )


def _print_diff(paths: Sequence[str], outcomes: Sequence[FileResult]) -> None:
    from .diff import header

    with writing(STANDARD_STREAM) as output:
        for name, outcome in zip(names_for_patch(paths), outcomes):
            if outcome.hunks_file:
                with open(outcome.hunks_file, "rb") as hunks:
                    copy(hunks, output, head=header(name))
