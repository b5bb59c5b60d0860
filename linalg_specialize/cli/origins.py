"""Tells the user which options are in effect, and where each came from."""

from __future__ import annotations

import os
from collections.abc import Sequence

import click

from ..errors import printable
from ..options.choices import Options, options_from
from ..options.layers import Layer, in_effect, merged

_ALWAYS_SHOWN = ("target", "emit")


def options_in_effect(layers: Sequence[Layer]) -> str:
    """A line for each place that has a say, such as "Options from the profile iree: --raise"."""
    settings = merged(layers)

    def without(name: str) -> Options:
        # The names of composites mean nothing without their formulas.
        return options_from({other: value for other, value in settings.items() if other not in (name, "outline")})

    def is_default(name: str) -> bool:
        return name != "outline" and without(name) == without("")

    shown = [*_ALWAYS_SHOWN, *(name for name in sorted(settings) if name not in _ALWAYS_SHOWN and not is_default(name))]
    defaults = Layer("the defaults", {name: Options._field_defaults[name] for name in _ALWAYS_SHOWN})
    flags: dict[str, list[str]] = {}
    for layer in in_effect([defaults, *layers]):
        for name in filter(layer.settings.get, shown):
            flags.setdefault(layer.origin, []).append(_spelled(name, layer.settings[name]))
    return "\n".join(printable(f"Options from {origin}: {' '.join(flags[origin])}") for origin in flags)


def _spelled(name: str, value: object) -> str:
    """A setting as a flag, with its value."""
    import shlex  # most runs explain nothing, and start-up counts

    flag = next(option.opts[0] for option in click.get_current_context().command.params if option.name == name)
    if value is True:
        return flag
    values = value if isinstance(value, list | tuple) else [value]
    text = ",".join(os.fsdecode(each) if isinstance(each, bytes) else str(each) for each in values)
    return f"{flag} {shlex.quote(text)}"


def goal(target: int, layers: Sequence[Layer]) -> str:
    """What a summary says that the run was for: "LLVM 23 with the profiles iree (without its skip) and mine.toml"."""
    names = [
        f"{layer.profile} (without its {' and '.join(layer.cleared)})" if layer.cleared else layer.profile
        for layer in in_effect(layers)
        if layer.profile
    ]
    profiles = f" with the profile{'s' if len(names) > 1 else ''} {' and '.join(names)}" if names else ""
    return printable(f"LLVM {target}{profiles}")
