"""mlir-opt's spellings, so that a RUN line ports by changing the program's name."""

from __future__ import annotations

from collections.abc import Callable
from typing import TypeVar

import click

from ..passes.options import FORMS, Emit

Command = TypeVar("Command", bound=Callable[..., None])
Direction = tuple[str, Emit]  # the forms to rewrite, and the form to emit

_PASSES: dict[str, Direction] = {
    "linalg-specialize-generic-ops": ("generic", "named"),
    "linalg-generalize-named-ops": ("named,category", "generic"),
    "linalg-categorize-ops": ("generic,named", "category"),
}
_DIRECTIONS: dict[str, Direction] = {f"{old}-to-{new}": (old, new) for old in FORMS for new in FORMS if old != new}
_KEY = "linalg_specialize.directions"


def requested_directions(context: click.Context) -> list[Direction]:
    """In the order of the command line, which is the order that click calls the callbacks in."""
    directions: list[Direction] = context.meta.setdefault(_KEY, [])
    return directions


def _note_pass(context: click.Context, parameter: click.Parameter, given: bool) -> None:
    if given:
        requested_directions(context).append(_PASSES[parameter.opts[0].lstrip("-")])


def _note_morph(context: click.Context, _: click.Parameter, values: tuple[str, ...]) -> None:
    for word in " ".join(values).replace(",", " ").split():
        if word.removesuffix("=true") not in _DIRECTIONS:
            raise click.BadParameter(f"'{word}' is not one of {', '.join(_DIRECTIONS)}")
        requested_directions(context).append(_DIRECTIONS[word.removesuffix("=true")])


def with_opt_flags(command: Command) -> Command:
    def add(name: str, **settings: object) -> None:
        click.option(f"--{name}", f"-{name}", hidden=True, expose_value=False, **settings)(command)  # type: ignore[arg-type]

    for name in _PASSES:
        add(name, is_flag=True, callback=_note_pass)
    add("linalg-morph-ops", multiple=True, callback=_note_morph)
    # Parts after `// -----` and unknown dialects always work.
    add("split-input-file", is_flag=True)
    add("allow-unregistered-dialect", is_flag=True)
    return command
