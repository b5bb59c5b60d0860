"""Runs a job over its files, and tells the user how it went."""

from __future__ import annotations

import sys
from collections.abc import Sequence
from contextlib import ExitStack

from ..errors import diagnostic, printable
from ..report import Diagnostic, FileEntries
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
            self._conclude(outcomes)
        has_found_changes = self._check and any(each.outcome.changed for each in outcomes)
        return 1 if has_found_changes or any(map(self._has_failed, outcomes)) else 0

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
        if self._check and (done := outcome.outcome).changed:
            outlined = f", and outline {done.outlined_count} composite(s)" if done.outlined_count else ""
            say(printable(f"{done.report.path}: would rewrite {done.rewritten_count} op(s){outlined}"))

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

    def _summary(self, outcomes: Sequence[FileResult]) -> str:
        done = [each.outcome for each in outcomes if not self._has_failed(each)]
        verb = "would rewrite" if self._check or self._job.with_diff else "rewrote"
        ops = f"{sum(each.rewritten_count for each in done)} of {sum(each.read_count for each in done)} ops"
        files = f" in {sum(each.changed for each in done)} of {len(outcomes)} files" if len(outcomes) != 1 else ""
        outlined = (
            f"; composites outlined: {sum(each.outlined_count for each in done)}"
            if self._job.stages[-1].outline
            else ""
        )
        return f"linalg-specialize: {verb} {ops}{files} for {self._goal}{outlined}"


def _print_diff(paths: Sequence[str], outcomes: Sequence[FileResult]) -> None:
    from .diff import header

    with writing(STANDARD_STREAM) as output:
        for name, outcome in zip(names_for_patch(paths), outcomes):
            if outcome.hunks_file:
                with open(outcome.hunks_file, "rb") as hunks:
                    copy(hunks, output, head=header(name))
