"""What happened to each op, as values and as JSON."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from .errors import diagnostic
from .ir.reason import Reason

REPORT_VERSION = 1


class OpReport(NamedTuple):
    """One op that was read. Exactly one of `result` and `reason` is set."""

    line: int
    column: int
    function: str | None
    op: str
    result: str | None
    emitted: tuple[str, ...]
    reason: Reason | None
    notes: tuple[str, ...]
    analysis: dict[str, Any] | None
    into: dict[str, int] | None = None
    fastmath: tuple[str, ...] = ()
    added_ops: int = 0
    added_bytes: int = 0
    best_result: str | None = None


class Diagnostic(NamedTuple):
    """A warning."""

    path: str
    line: int
    column: int
    message: str

    def __str__(self) -> str:
        return diagnostic(self.path, self.line, self.column, "warning", self.message)


class Report(NamedTuple):
    """One file."""

    path: str
    target: int
    ops: tuple[OpReport, ...]
    warnings: tuple[Diagnostic, ...]

    def to_json(self) -> dict[str, Any]:
        """The document that `--report` writes, ready for `json.dump`."""
        return combined_json([self], self.target)


def combined_json(reports: Sequence[Report], target: int) -> dict[str, Any]:
    ops = [op for report in reports for op in report.ops]
    return {
        "version": REPORT_VERSION,
        "target": target,
        "files": [
            {
                "path": report.path,
                "ops": list(map(_op_json, report.ops)),
                "warnings": [{"line": w.line, "column": w.column, "message": w.message} for w in report.warnings],
            }
            for report in reports
        ],
        "summary": {
            "ops": len(ops),
            "rewritten": sum(op.result is not None for op in ops),
            "kept": sum(op.result is None for op in ops),
            "added_ops": sum(op.added_ops for op in ops),
            "added_bytes": sum(op.added_bytes for op in ops),
            "by_result": _ranked(op.result for op in ops if op.result),
            "by_reason": _ranked(op.reason.code for op in ops if op.reason),
        },
    }


def _op_json(op: OpReport) -> dict[str, Any]:
    return op._asdict() | {
        "emitted": list(op.emitted),
        "notes": list(op.notes),
        "fastmath": list(op.fastmath),
        "reason": op.reason and op.reason._asdict(),
    }


def _ranked(names: Iterable[str]) -> dict[str, int]:
    return dict(Counter(names).most_common())
