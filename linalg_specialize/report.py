"""What happened to each op, as values and as JSON."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from typing import Any

from .errors import diagnostic
from .ir.reason import Reason
from .records import NamedTuple

REPORT_VERSION = 1


class OpReport(NamedTuple):
    """One op that was read. Exactly one of `result` and `reason` is set."""

    line: int
    column: int
    function: str | None
    op: str
    result: str | None  # the op that it became
    emitted: tuple[str, ...]  # every linalg op in its place
    reason: Reason | None
    notes: tuple[str, ...]
    analysis: dict[str, Any] | None
    into: dict[str, int] | None = None  # the line and the column of the op that --raise folded it into
    fastmath: tuple[str, ...] = ()  # the flags that its rewrite needed
    added_ops: int = 0
    added_bytes: int = 0
    best_result: str | None = None  # the one op that --emit best would write, where this run wrote several


class Diagnostic(NamedTuple):
    """A warning. One about an option has line 0."""

    path: str
    line: int
    column: int
    message: str

    def __str__(self) -> str:
        return diagnostic(self.path, self.line, self.column, "warning", self.message)


class Report(NamedTuple):
    """The ops and the warnings of one file."""

    path: str
    target: int
    ops: tuple[OpReport, ...]
    warnings: tuple[Diagnostic, ...]

    def to_json(self) -> dict[str, Any]:
        """The document that `--report` writes, ready for `json.dump`."""
        summary = Summary()
        for op in self.ops:
            summary.add(op)
        ops, warnings = list(map(op_json, self.ops)), list(map(warning_json, self.warnings))
        return {
            "version": REPORT_VERSION,
            "target": self.target,
            "files": [{"path": self.path, "ops": ops, "warnings": warnings}],
            "summary": summary.to_json(),
        }


class FileEntries(NamedTuple):
    """The report of one file as the command line has it: the ops come one at a time, and only once."""

    path: str
    ops: Iterator[OpReport]
    warnings: tuple[Diagnostic, ...]


class Summary:
    """The totals of the ops that have been added."""

    def __init__(self) -> None:
        self.op_count = 0
        self.added_ops = 0
        self.added_bytes = 0
        self.by_result: Counter[str] = Counter()
        self.by_reason: Counter[str] = Counter()

    def add(self, op: OpReport) -> None:
        self.op_count += 1
        self.added_ops += op.added_ops
        self.added_bytes += op.added_bytes
        if op.result:
            self.by_result[op.result] += 1
        if op.reason:
            self.by_reason[op.reason.code] += 1

    def to_json(self) -> dict[str, Any]:
        return {
            "ops": self.op_count,
            "rewritten": self.by_result.total(),
            "kept": self.by_reason.total(),
            "added_ops": self.added_ops,
            "added_bytes": self.added_bytes,
            "by_result": dict(self.by_result.most_common()),
            "by_reason": dict(self.by_reason.most_common()),
        }


def op_json(op: OpReport) -> dict[str, Any]:
    return op._asdict() | {
        "emitted": list(op.emitted),
        "notes": list(op.notes),
        "fastmath": list(op.fastmath),
        "reason": op.reason._asdict() if op.reason else None,
    }


def warning_json(warning: Diagnostic) -> dict[str, Any]:
    return {"line": warning.line, "column": warning.column, "message": warning.message}
