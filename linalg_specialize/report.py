"""What happened to each op, as values and as JSON."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Iterable, Iterator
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


class LinkReport(NamedTuple):
    """A tagged function or a named op that a library implements. Either `implementation` or `reason` is set."""

    line: int
    column: int
    function: str  # the tagged function, or the one around the op
    name: str
    calls: int  # of the tagged function; 1 for an op
    implementation: str | None
    reason: Reason | None


class KernelReport(NamedTuple):
    """A composite, a named op or a generic of the output. `flops` and `bytes` are for one run, and None if dynamic."""

    name: str
    kind: str  # "composite", "named" or "generic"
    operands: tuple[str, ...]
    count: int  # type: ignore[assignment]  # it hides a method of tuples
    linked: bool
    flops: int | None
    bytes: int | None
    layout: str | None = None
    count_is_guess: bool = False  # a loop of unknown length, or a recursion, was counted once


def merged_kernels(kernels: Iterable[KernelReport]) -> tuple[KernelReport, ...]:
    """Equal ones as one, the heaviest first. Those of unknown weight come after all that have arithmetic."""
    counts: Counter[KernelReport] = Counter()
    for kernel in kernels:
        counts[kernel._replace(count=0)] += kernel.count
    merged = [kernel._replace(count=count) for kernel, count in counts.items()]
    return tuple(
        sorted(
            merged,
            key=lambda each: (-each.count * (each.flops or 0), each.flops is not None, -each.count * (each.bytes or 0)),
        )
    )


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
    links: tuple[LinkReport, ...] = ()
    kernels: tuple[KernelReport, ...] | None = None  # with `inventory`

    def to_json(self) -> dict[str, Any]:
        """The document that `--report` writes, ready for `json.dump`."""
        summary = Summary()
        summary.add_file(self)
        for op in self.ops:
            summary.add(op)
        return {
            "version": REPORT_VERSION,
            "target": self.target,
            "files": [{"path": self.path, "ops": list(map(record_json, self.ops)), **lists_json(self)}],
            **summary.lists_json(),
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
        self.linked = 0
        self.kernels: tuple[KernelReport, ...] | None = None

    def add_file(self, report: Report) -> None:
        """All but its ops."""
        self.by_composite.update(each.name for each in report.composites)
        self.linked += linked_count(report)
        if report.kernels is not None:
            self.kernels = merged_kernels([*(self.kernels or ()), *report.kernels])

    def lists_json(self) -> dict[str, list[dict[str, Any]]]:
        """What the report has between its files and its summary."""
        return {} if self.kernels is None else {"kernels": list(map(record_json, self.kernels))}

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
            "linked": self.linked,
        }


def linked_count(report: Report) -> int:
    return sum(each.calls for each in report.links if each.implementation)


def record_json(record: OpReport | CompositeReport | LinkReport | KernelReport) -> dict[str, Any]:
    fields = record._asdict().items()
    return {
        key: each._asdict() if isinstance(each, Reason) else list(each) if isinstance(each, tuple) else each
        for key, each in fields
    }


def lists_json(report: Report) -> dict[str, list[dict[str, Any]]]:
    """All that a file has after its ops."""
    return {
        "warnings": [_warning_json(each, report.path) for each in report.warnings],
        "composites": list(map(_composite_json, report.composites)),
        "near_misses": [each._asdict() for each in report.near_misses],
        "links": list(map(record_json, report.links)),
        **({} if report.kernels is None else {"kernels": list(map(record_json, report.kernels))}),
    }


def _warning_json(warning: Diagnostic, path: str) -> dict[str, Any]:
    """One about a library has no place in the file, as one about an option has none."""
    if warning.path == path:
        return {"line": warning.line, "column": warning.column, "message": warning.message}
    return {"line": 0, "column": 0, "message": f"{warning.path}:{warning.line}:{warning.column}: {warning.message}"}


def _composite_json(composite: CompositeReport) -> dict[str, Any]:
    """JSON has no number for an infinity, so that is a string."""
    constants = {name: value if math.isfinite(value) else str(value) for name, value in composite.constants.items()}
    return record_json(composite) | {"constants": constants}
