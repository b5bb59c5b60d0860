"""Runs a job over its files, and tells the user how it went."""

from __future__ import annotations

import sys
from collections.abc import Sequence
from contextlib import ExitStack

from ..errors import printable
from ..report import combined_json
from .files import STANDARD_STREAM, say, writing
from .jobs import Job, Outcome, process_all
from .progress import Tracker, progress_bar


class Session:
    def __init__(self, job: Job, *, check: bool, explain: bool, report: str | None, quiet: bool) -> None:
        self._job = job
        self._check = check
        self._explain = explain
        self._report = report
        self._is_chatty = not quiet and sys.stderr.isatty()
        self._target = job.stages[-1].target

    def run(self, paths: Sequence[str]) -> int:
        """Returns the exit status."""
        # The report's file is opened first, so that a bad path fails before any other file changes.
        with ExitStack() as stack:
            report_file = stack.enter_context(writing(self._report)) if self._report is not None else None
            outcomes = self._process(paths)
            reports = [outcome.report for outcome in outcomes if outcome.report]
            if report_file:
                import json

                report_file.wanted = bool(reports) or not outcomes
                report_file.write(json.dumps(combined_json(reports, self._target), indent=2).encode() + b"\n")
        if self._job.with_diff:
            with writing(STANDARD_STREAM) as output:
                for outcome in outcomes:
                    output.write(outcome.diff)
        if self._explain and reports:
            from .display import explanation

            say(explanation(reports, self._target), end="")
        elif self._is_chatty and (reports or not outcomes):
            say(self._summary(outcomes))
        return int(any(outcome.error or (self._check and outcome.changed) for outcome in outcomes))

    def _process(self, paths: Sequence[str]) -> list[Outcome]:
        tracker, outcomes = Tracker(len(paths)), []
        # A bar would garble text that is typed or printed on the same terminal.
        shares_terminal = (STANDARD_STREAM in paths and sys.stdin.isatty()) or (
            self._job.output == STANDARD_STREAM and sys.stdout.isatty()
        )
        with ExitStack() as stack:
            if self._is_chatty and not shares_terminal:
                stack.enter_context(progress_bar(tracker))
            for outcome in process_all(self._job, paths, tracker.watch):
                tracker.finish_file()
                outcomes.append(outcome)
        for outcome in outcomes:
            for message in outcome.report.warnings if outcome.report else [outcome.error]:
                say(message)
            if self._check and outcome.changed:
                say(printable(f"{outcome.path}: would rewrite {outcome.rewritten_count} op(s)"))
        return outcomes

    def _summary(self, outcomes: Sequence[Outcome]) -> str:
        verb = "would rewrite" if self._check or self._job.with_diff else "rewrote"
        rewritten, read = sum(each.rewritten_count for each in outcomes), sum(each.read_count for each in outcomes)
        files = f" in {sum(each.changed for each in outcomes)} of {len(outcomes)} files" if len(outcomes) != 1 else ""
        return f"linalg-specialize: {verb} {rewritten} of {read} ops{files} for LLVM {self._target}"
