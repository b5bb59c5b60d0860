"""mlir-opt's spellings, so that a RUN line ports by changing the program's name."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from ..options.choices import FORMS, Emit
from .flags import FLAGS, BadUsage

Direction = tuple[str, Emit]  # the forms to rewrite, and the form to emit

_PASSES: dict[str, Direction] = {
    "linalg-specialize-generic-ops": ("generic", "named"),
    "linalg-generalize-named-ops": ("named,category", "generic"),
    "linalg-categorize-ops": ("generic,named", "category"),
}
_DIRECTIONS: dict[str, Direction] = {f"{old}-to-{new}": (old, new) for old in FORMS for new in FORMS if old != new}
_MORPH = "linalg-morph-ops"
_ALWAYS_ON = ("split-input-file", "allow-unregistered-dialect")
_TAKE_A_VALUE = {name for flag in FLAGS if flag.takes for name in flag.names.split()}
_SHORT_SWITCHES = "".join(name[1] for flag in FLAGS if not flag.takes for name in flag.names.split() if len(name) == 2)


def without_opt_flags(words: Iterable[str]) -> tuple[list[str], list[Direction]]:
    """The other words, and what mlir-opt's flags ask for, in order."""
    directions: list[Direction] = []
    return list(_others(iter(words), directions)), directions


def _others(words: Iterator[str], directions: list[Direction]) -> Iterator[str]:
    for word in words:
        flag, equals, value = word.partition("=")
        name = flag[1:].removeprefix("-") if flag.startswith("-") else ""
        if word == "--":
            yield from (word, *words)
        elif _takes_a_value(flag):
            given = value if equals else next(words, None)
            yield from [flag] if given is None else [flag, given]
        elif name == _MORPH:
            directions += _morph_directions(value if equals else next(words, ""))
        elif name in _PASSES and not equals:
            directions.append(_PASSES[name])
        elif name in _ALWAYS_ON and not equals:
            continue
        elif flag == f"-{name}" and (len(name) > 2 or name.startswith("o")):
            # Click would take `-one-shot-bufferize` for `-o ne-shot-bufferize`.
            raise BadUsage(f"No such option '{flag}'.")
        else:
            yield word


def _takes_a_value(flag: str) -> bool:
    """Short switches may come first, as in `-qo`."""
    return flag[:1] + flag[1:].lstrip(_SHORT_SWITCHES) in _TAKE_A_VALUE


def _morph_directions(text: str) -> list[Direction]:
    names = [word.removesuffix("=true") for word in text.replace(",", " ").split()] or [""]
    for name in names:
        if name not in _DIRECTIONS:
            raise BadUsage(f"--{_MORPH} takes {', '.join(_DIRECTIONS)}, not '{name}'")
    return [_DIRECTIONS[name] for name in names]
