"""Everything drawn with rich. Text from the input goes in as `Text`, so it is never markup or an escape."""

from __future__ import annotations

import math
import re
from collections import Counter
from collections.abc import Iterable, Sequence

from rich import box
from rich.console import Console, RenderableType
from rich.filesize import decimal
from rich.table import Table
from rich.text import Text

from ..catalog.listing import features, kinds
from ..catalog.ops import LISTED_OPS
from ..errors import printable
from ..report import OpReport, Report

_MOST_REASONS = 8
_MOST_COLUMNS = 3
_ROWS_BEFORE_A_NEW_COLUMN = 4
_COUNT_WIDTH = 11  # of a count and the padding beside an op's name


def _drawn(parts: Iterable[RenderableType], *, stderr: bool, lines: Text | None = None) -> str:
    """The parts as text for a standard stream. `lines` come first, unwrapped, so that editors can follow them."""
    console = Console(stderr=stderr, highlight=False, markup=False, emoji=False)
    # Rich would keep bold text under NO_COLOR, and let FORCE_COLOR put escapes into a pipe.
    if console.no_color or not console.file.isatty():
        console = Console(stderr=stderr, highlight=False, markup=False, emoji=False, color_system=None)
    with console.capture() as capture:
        if lines:
            console.print(lines, soft_wrap=True)
        for part in parts:
            console.print(part)
    return capture.get()


def op_list(target: int) -> str:
    table = Table(title=f"Ops of LLVM {target}", box=box.SIMPLE_HEAD, title_justify="left", pad_edge=False)
    table.add_column("Op", style="bold", no_wrap=True)
    table.add_column("Formula", overflow="fold", ratio=1)
    for op in LISTED_OPS.values():
        if target in op.releases and op.form != "generic":
            remarks = ["category"] if op.form == "category" else []
            remarks += features(op, target)
            suffix = f"  [{', '.join(remarks)}]" if remarks else ""
            table.add_row(op.name, Text.assemble(op.text, (suffix, "dim")))
    footer = [f"Kinds of elementwise: {', '.join(kinds(target))}"] if kinds(target) else []
    return _drawn([table, *footer], stderr=False)


def explanation(reports: Sequence[Report], goal: str) -> str:
    """`goal` names the release, and the profile if there is one."""
    entries = Text("\n").join(line for report in reports for op in report.ops for line in _entry(report.path, op))
    ops = [op for report in reports for op in report.ops]
    results = Counter(op.result for op in ops if op.result)
    summary: list[RenderableType] = [Text(f"\nRewrote {results.total()} of {len(ops)} ops for {goal}", "bold")]
    if results:
        summary += ["", _results_table(results, Console(stderr=True).width)]
    leftovers = [op for op in ops if op.reason]
    # These hold most of a network's arithmetic, so many cheap ops must not crowd them out.
    if heavy := [op for op in leftovers if _is_heavy(op)]:
        summary += ["", _leftovers_table(heavy, "Contraction or convolution that stayed because")]
    if light := [op for op in leftovers if not _is_heavy(op)]:
        summary += ["", _leftovers_table(light, "Stayed because")]
    if results:
        summary += ["", *_cost(ops)]
    return _drawn(summary, stderr=True, lines=entries)


def _is_heavy(op: OpReport) -> bool:
    return bool(op.analysis and (op.analysis["is_contraction"] or op.analysis["is_convolution"]))


def _cost(ops: Sequence[OpReport]) -> list[Text]:
    added_ops, added_bytes = sum(op.added_ops for op in ops), sum(op.added_bytes for op in ops)
    lines = [Text(f"Added {added_ops} op(s) and {decimal(added_bytes)} of tensors", "bold")]
    if avoidable := [op for op in ops if op.best_result]:
        lines.append(Text(f"--emit best would add less: {len(avoidable)} op(s) that became several would each be one"))
    return lines


def _entry(path: str, op: OpReport) -> list[Text]:
    place = (printable(f"{path}:{op.line}:{op.column}: "), "bold")
    if op.reason:
        head = Text.assemble(
            place, ("stays: ", "yellow"), printable(op.reason.message), (f" [{op.reason.code}]", "dim")
        )
    elif op.into:
        home = f"{op.result} at {op.into['line']}:{op.into['column']}"
        head = Text.assemble(place, ("went into: ", "green"), home)
    else:
        helpers = f" (after {', '.join(dict.fromkeys(op.emitted[:-1]))})" if len(op.emitted) > 1 else ""
        head = Text.assemble(place, ("became: ", "green"), f"{op.result}{helpers}")
    return [head, *(Text.assemble(place, ("note: ", "cyan"), printable(note)) for note in op.notes)]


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


def _leftovers_table(ops: Sequence[OpReport], heading: str) -> Table:
    """Messages that differ only in the user's names form one group, shown by its first."""
    groups: dict[str, list[OpReport]] = {}
    for op in ops:
        if op.reason:
            groups.setdefault(re.sub(r"%[\w$.#-]+", "", op.reason.message), []).append(op)
    ranked = sorted(groups.values(), key=len, reverse=True)
    table = Table(box=box.SIMPLE_HEAD, pad_edge=False, show_edge=False)
    table.add_column("Ops", justify="right", style="yellow")
    table.add_column("Line", justify="right")
    table.add_column(heading, overflow="fold")
    for first, *others in ranked[:_MOST_REASONS]:
        assert first.reason
        table.add_row(str(1 + len(others)), str(first.line), Text(printable(first.reason.message)))
    if rest := ranked[_MOST_REASONS:]:
        table.add_row(str(sum(map(len, rest))), "", f"{len(rest)} rarer reason(s), listed above")
    return table
