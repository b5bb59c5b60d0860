"""The text of `--explain`: a line for each op, then tables of the totals."""

from __future__ import annotations

import math
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import islice

from rich import box
from rich.console import Console, RenderableType
from rich.filesize import decimal
from rich.table import Table
from rich.text import Text

from ..errors import printable
from ..report import CompositeReport, FileEntries, LinkReport, NearMiss, OpReport, Report, Summary
from .display import drawn

_OPS_DRAWN_AT_ONCE = 256
_MOST_REASONS = 8
_MOST_COLUMNS = 3
_ROWS_BEFORE_A_NEW_COLUMN = 4
_COUNT_WIDTH = 11  # of a count and the padding beside an op's name
_VALUE_NAME = re.compile(r"%[\w$.#-]+")


def explanation(files: Iterable[FileEntries], goal: str) -> Iterator[str]:
    """The text, piece by piece. `goal` names the release, and any profiles."""
    totals = _Totals()
    for file in files:
        while ops := list(islice(file.ops, _OPS_DRAWN_AT_ONCE)):
            for op in ops:
                totals.add(op)
            lines = Text("\n").join(line for op in ops for line in _lines(file.report.path, op))
            yield drawn([lines], stderr=True, wrap=False)  # unwrapped, so that editors can follow them
        totals.summary.add_file(file.report)
        if composites := list(_composite_lines(file.report)):
            yield drawn([Text("\n").join(composites)], stderr=True, wrap=False)
    yield drawn(totals.parts(goal), stderr=True)


def _place(path: str, entry: OpReport | CompositeReport | NearMiss | LinkReport) -> tuple[str, str]:
    return printable(f"{path}:{entry.line}:{entry.column}: "), "bold"


def _composite_lines(report: Report) -> Iterator[Text]:
    for each in report.composites:
        place = _place(report.path, each)
        constants = "".join(f", {name} = {value:g}" for name, value in each.constants.items())
        guards = "".join(f", guards {guard}" for guard in each.guards)
        lines = ", ".join(map(str, dict.fromkeys(op["line"] for op in each.ops)))
        ops = f"the ops of line(s) {lines} went into @{each.symbol}"
        yield Text.assemble(place, ("outlined: ", "green"), f"{each.name} {each.layout}{constants}{guards}: {ops}")
        yield from (Text.assemble(place, ("note: ", "cyan"), printable(note)) for note in each.notes)
    for miss in report.near_misses:
        yield Text.assemble(_place(report.path, miss), (f"no {miss.name}: ", "yellow"), printable(miss.message))

    for link in report.links:
        place, what = _place(report.path, link), link.name if "." in link.name else f"@{link.function}, a {link.name},"
        if link.reason:
            yield Text.assemble(
                place,
                ("not linked: ", "yellow"),
                printable(f"{what} stays: {link.reason.message}"),
                (f" [{link.reason.code}]", "dim"),
            )
        else:
            yield Text.assemble(place, ("linked: ", "green"), printable(f"{what} calls @{link.implementation}"))


def _lines(path: str, op: OpReport) -> list[Text]:
    place = _place(path, op)
    if op.reason:
        code = (f" [{op.reason.code}]", "dim")
        head = Text.assemble(place, ("stays: ", "yellow"), printable(op.reason.message), code)
    elif op.into:
        head = Text.assemble(place, ("went into: ", "green"), f"{op.result} at {op.into['line']}:{op.into['column']}")
    else:
        head = Text.assemble(place, ("became: ", "green"), f"{op.result}{_added_ops(op)}")
    return [head, *(Text.assemble(place, ("note: ", "cyan"), printable(note)) for note in op.notes)]


def _added_ops(op: OpReport) -> str:
    """The linalg ops around the one that it became, such as " (after linalg.broadcast)"."""
    main = max((place for place, name in enumerate(op.emitted) if name == op.result), default=0)
    sides = {"after": op.emitted[:main], "before": op.emitted[main + 1 :]}
    text = "; ".join(f"{side} {', '.join(dict.fromkeys(names))}" for side, names in sides.items() if names)
    return f" ({text})" if text else ""


class _Totals:
    """Counts the ops as they pass, for the tables at the end."""

    def __init__(self) -> None:
        self.summary = Summary()
        # Heavy ops hold most of a network's arithmetic, so many cheap ops must not crowd them out.
        self._heavy = _Leftovers("Contraction or convolution that stayed because")
        self._light = _Leftovers("Stayed because")
        self._results: Counter[str] = Counter()
        self._cheaper_as_best = 0

    def add(self, op: OpReport) -> None:
        self.summary.add(op)
        self._cheaper_as_best += op.best_result is not None
        if op.result:
            self._results["part of another op" if op.into else op.result] += 1
        if op.reason:
            (self._heavy if _is_heavy(op) else self._light).add(op.line, op.reason.message)

    def parts(self, goal: str) -> Iterator[RenderableType]:
        summary, results = self.summary, self._results
        if composites := summary.by_composite:
            counts = ", ".join(f"{count} {name}" for name, count in composites.most_common())
            yield Text(f"\nOutlined {composites.total()} composite(s): {counts}", "bold")
        if summary.linked:
            yield Text(f"\nLinked {summary.linked} kernel(s)", "bold")
        yield Text(f"\nRewrote {results.total()} of {summary.op_count} ops for {goal}", "bold")
        if results:
            yield ""
            yield _results_table(results, Console(stderr=True).width)
        for leftovers in (self._heavy, self._light):
            if leftovers:
                yield ""
                yield leftovers.table()
        if results:
            yield Text(f"\nAdded {summary.added_ops} op(s) and {decimal(summary.added_bytes)} of tensors", "bold")
        if count := self._cheaper_as_best:
            yield Text(f"--emit best would add less: {count} op(s) that became several would each be one")


def _is_heavy(op: OpReport) -> bool:
    return bool(op.analysis and (op.analysis["is_contraction"] or op.analysis["is_convolution"]))


def _results_table(results: Counter[str], width: int) -> Table:
    """The counts of the ops written, most common first, running down one column and then the next."""
    ranked = results.most_common()
    columns_that_fit = max(width // (max(map(len, results)) + _COUNT_WIDTH), 1)
    columns = min(columns_that_fit, _MOST_COLUMNS, math.ceil(len(ranked) / _ROWS_BEFORE_A_NEW_COLUMN))
    table = Table(box=box.SIMPLE_HEAD, pad_edge=False, show_edge=False)
    for _ in range(columns):
        table.add_column("Ops", justify="right", style="green")
        table.add_column("Became")
    height = math.ceil(len(ranked) / columns)
    for row in range(height):
        table.add_row(*(cell for name, count in ranked[row::height] for cell in (str(count), name)))
    return table


class _Leftovers:
    """Ops that stayed. Those whose messages differ only in the user's names form one group, shown by its first."""

    def __init__(self, heading: str) -> None:
        self._heading = heading
        self._sizes: Counter[str] = Counter()
        self._firsts: dict[str, tuple[int, str]] = {}  # the line and the message

    def __bool__(self) -> bool:
        return bool(self._sizes)

    def add(self, line: int, message: str) -> None:
        group = _VALUE_NAME.sub("", message)
        self._sizes[group] += 1
        self._firsts.setdefault(group, (line, message))

    def table(self) -> Table:
        table = Table(box=box.SIMPLE_HEAD, pad_edge=False, show_edge=False)
        table.add_column("Ops", justify="right", style="yellow")
        table.add_column("Line", justify="right")
        table.add_column(self._heading, overflow="fold")
        ranked = self._sizes.most_common()
        for group, size in ranked[:_MOST_REASONS]:
            line, message = self._firsts[group]
            table.add_row(str(size), str(line), Text(printable(message)))
        if rest := ranked[_MOST_REASONS:]:
            table.add_row(str(sum(size for _, size in rest)), "", f"{len(rest)} rarer reason(s), listed above")
        return table
