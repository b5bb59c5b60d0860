"""The tables of `--inventory`."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence

from rich import box
from rich.console import RenderableType
from rich.filesize import decimal
from rich.table import Table
from rich.text import Text

from ..errors import printable
from ..report import KernelReport, merged_kernels
from .display import drawn

_MOST_ROWS = 40
_STATES = {"linked": "green", "named": "cyan", "generic": "yellow"}


def inventory(kernels: Iterable[KernelReport]) -> str:
    return drawn(_parts(merged_kernels(kernels)), stderr=True)


def _parts(kernels: Sequence[KernelReport]) -> Iterator[RenderableType]:
    yield Text(f"\nThe output needs {len(kernels)} kernel(s)\n", "bold")
    table = _table("Kernel", "Operands", "Is", right=("Runs", "Flops", "Bytes"))
    for kernel in kernels[:_MOST_ROWS]:
        operands = ", ".join(re.sub(r"^tensor<(.*)>$", r"\1", each) for each in kernel.operands)
        name = " ".join(filter(None, (kernel.name, kernel.layout)))
        colored = Text(_state(kernel), _STATES[_state(kernel)])
        table.add_row(Text(printable(name)), Text(printable(operands)), colored, *_figures([kernel], kernels))
    if rest := kernels[_MOST_ROWS:]:
        table.add_row(f"{len(rest)} lighter ones", "see --report", "", *_figures(rest, kernels))
    yield table
    shares = _table("In all", right=("Runs", "Flops", "Bytes"))
    for state, style in _STATES.items():
        shares.add_row(Text(state, style), *_figures([each for each in kernels if _state(each) == state], kernels))
    yield from ("", shares, "")
    flops, bytes = _totals(kernels)
    yield Text(f"That is {flops:,} flops, and {decimal(bytes)} read and written")
    if unknown := sum(each.flops is None or each.bytes is None for each in kernels):
        yield Text(f"{unknown} kernel(s) have a dynamic or unknown size, which the shares leave out")
    if guessed := sum(each.count_is_guess for each in kernels):
        yield Text(f"{guessed} kernel(s), marked ~, are in a loop of unknown length, which counts once")


def _table(*left: str, right: Sequence[str]) -> Table:
    table = Table(box=box.SIMPLE_HEAD, pad_edge=False, show_edge=False)
    for heading in left:
        table.add_column(heading, overflow="fold", no_wrap=heading == "Is")
    for heading in right:
        table.add_column(heading, justify="right", no_wrap=True)
    return table


def _state(kernel: KernelReport) -> str:
    return "linked" if kernel.linked else "generic" if kernel.kind == "generic" else "named"


def _totals(kernels: Sequence[KernelReport]) -> tuple[int, int]:
    """The flops and the bytes of all their runs."""
    flops = sum(each.count * (each.flops or 0) for each in kernels)
    return flops, sum(each.count * (each.bytes or 0) for each in kernels)


def _figures(some: Sequence[KernelReport], every: Sequence[KernelReport]) -> list[str]:
    """How often they run, and their shares of the arithmetic and of the bytes."""
    (flops, bytes), (all_flops, all_bytes) = _totals(some), _totals(every)
    return [
        "~" * any(each.count_is_guess for each in some) + str(sum(each.count for each in some)),
        "?" if {each.flops for each in some} == {None} else f"{flops / (all_flops or 1):.1%}",
        "?" if {each.bytes for each in some} == {None} else f"{bytes / (all_bytes or 1):.1%}",
    ]
