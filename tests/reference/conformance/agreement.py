"""Asks a driver about many functions at once, and compares what it prints. The tool's checker has no say in it."""

from __future__ import annotations

import re
from collections.abc import Mapping

from ..mlir import MlirError, functions, opt, opt_each

Printed = str | MlirError

# Newer releases copy this cache from a named op to its generic.
_CACHED_MAPS = re.compile(r" attrs = +\{linalg\.memoized_indexing_maps = \[[^\]]*\]\}")
_SCALAR_OP = re.compile(r"\s*(%[\w.-]+) = ((?:arith|math|complex)\..*)")
_VALUE = re.compile(r"%[\w.-]+")


def through_driver(release: int, texts: Mapping[str, str], *flags: str) -> dict[str, Printed]:
    """Each function, by its name, as the driver prints it. One module is much faster, but hides who is at fault."""
    try:
        found = functions(opt(release, "".join(texts.values()), *flags))
    except MlirError:
        each = opt_each(release, texts, *flags)
        return {name: text if isinstance(text, MlirError) else functions(text)[name] for name, text in each.items()}
    return {name: found[name] for name in texts}


def rejected(release: int, texts: Mapping[str, str]) -> dict[str, MlirError]:
    return {name: text for name, text in through_driver(release, texts).items() if isinstance(text, MlirError)}


def canonical(function: str) -> str:
    """A printed function without its names, and with each scalar op written where it is used."""
    scalars: dict[str, str] = {}
    others: dict[str, str] = {}

    def spelled(text: str) -> str:
        return _VALUE.sub(lambda name: scalars.get(name[0]) or others.setdefault(name[0], f"v{len(others)}"), text)

    lines = []
    for line in _CACHED_MAPS.sub("", function.partition("(")[2]).splitlines():
        if scalar := _SCALAR_OP.fullmatch(line):
            scalars[scalar[1]] = f"({spelled(scalar[2])})"
        else:
            lines.append(spelled(line.strip()))
    return "\n".join(lines)


def difference(first: Printed, second: Printed) -> str | None:
    if isinstance(first, MlirError) or isinstance(second, MlirError):
        return str(first if isinstance(first, MlirError) else second)
    return None if canonical(first) == canonical(second) else f"These differ:\n{first}\n{second}"


def summary(complaints: list[str]) -> str:
    return "\n\n".join([f"{len(complaints)} complaint(s); the first:", *complaints[:3]])
