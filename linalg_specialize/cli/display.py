"""Draws with rich. Text from the input must go in as `Text`, so that it is never taken for markup."""

from __future__ import annotations

from collections.abc import Iterable

from rich import box
from rich.console import Console, RenderableType
from rich.table import Table
from rich.text import Text

from ..catalog.listing import features, kinds
from ..catalog.ops import LISTED_OPS
from ..errors import printable
from ..options.choices import Options


def drawn(parts: Iterable[RenderableType], *, stderr: bool, wrap: bool = True) -> str:
    """The parts as text for standard output or standard error, in colour if that is a terminal."""
    console = Console(stderr=stderr, highlight=False, markup=False, emoji=False)
    # Rich would keep bold text under NO_COLOR, and let FORCE_COLOR put escapes into a pipe.
    if console.no_color or not console.file.isatty():
        console = Console(stderr=stderr, highlight=False, markup=False, emoji=False, color_system=None)
    with console.capture() as capture:
        for part in parts:
            console.print(part, soft_wrap=not wrap)
    return capture.get()


def op_list(options: Options) -> str:
    from ..composites.reader import known_composites  # start-up counts for the other users of this module

    target = options.target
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
    formulas = [
        Text("\n" + "\n".join(map(printable, each.text.splitlines())))
        for each in known_composites(options.formulas).values()
    ]
    composites = drawn([Text("\nComposites, for --outline", "italic"), *formulas], stderr=False, wrap=False)
    return drawn([table, *footer], stderr=False) + composites
