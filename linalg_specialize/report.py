"""What happened to each op, as values and as JSON."""

from __future__ import annotations

import math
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


class CompositeReport(NamedTuple):
    """Some ops that became a call. Its place is that of the last of them."""

    line: int
    column: int
    function: str | None
    name: str
    symbol: str  # of the function that it calls
    layout: str
    constants: dict[str, float]
    guards: tuple[str, ...]
    ops: tuple[dict[str, Any], ...]  # the line, the column and the name of each
    notes: tuple[str, ...]


class NearMiss(NamedTuple):
    """Some ops that are nearly the composite `name`. Its place is that of the last of them."""

    line: int
    column: int
    function: str | None
    name: str
    message: str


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
    composites: tuple[CompositeReport, ...] = ()
    near_misses: tuple[NearMiss, ...] = ()

    def to_json(self) -> dict[str, Any]:
        """The document that `--report` writes, ready for `json.dump`."""
        summary = Summary()
        summary.add_file(self)
        for op in self.ops:
            summary.add(op)
        return {
            "version": REPORT_VERSION,
            "target": self.target,
            "files": [{"path": self.path, "ops": list(map(op_json, self.ops)), **lists_json(self)}],
            "summary": summary.to_json(),
        }


class FileEntries(NamedTuple):
    """The report of one file as the command line has it: the ops come one at a time, and only once."""

    report: Report
    ops: Iterator[OpReport]


class Summary:
    """The totals of the ops that have been added."""

    def __init__(self) -> None:
        self.op_count = 0
        self.added_ops = 0
        self.added_bytes = 0
        self.by_result: Counter[str] = Counter()
        self.by_reason: Counter[str] = Counter()
        self.by_composite: Counter[str] = Counter()

    def add_file(self, report: Report) -> None:
        """All but its ops."""
        self.by_composite.update(each.name for each in report.composites)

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
            "by_composite": dict(self.by_composite.most_common()),
        }


def op_json(op: OpReport) -> dict[str, Any]:
    return op._asdict() | {
        "emitted": list(op.emitted),
        "notes": list(op.notes),
        "fastmath": list(op.fastmath),
        "reason": op.reason._asdict() if op.reason else None,
    }


def lists_json(report: Report) -> dict[str, list[dict[str, Any]]]:
    """All that a file has after its ops."""
    return {
        "warnings": [{"line": each.line, "column": each.column, "message": each.message} for each in report.warnings],
        "composites": list(map(_composite_json, report.composites)),
        "near_misses": [each._asdict() for each in report.near_misses],
    }


def _composite_json(composite: CompositeReport) -> dict[str, Any]:
    """JSON has no number for an infinity, so that is a string."""
    constants = {name: value if math.isfinite(value) else str(value) for name, value in composite.constants.items()}
    lists = {name: list(value) for name, value in composite._asdict().items() if isinstance(value, tuple)}
    return composite._asdict() | lists | {"constants": constants}
