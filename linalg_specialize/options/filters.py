"""Which linalg ops may be written: `--only` and `--skip`."""

from __future__ import annotations

from collections.abc import Iterable
from fnmatch import fnmatchcase
from typing import NamedTuple

from ..catalog.entry import Call
from ..catalog.ops import OPS
from ..errors import SpecializeError


class Filters(NamedTuple):
    names: frozenset[str]

    def allows(self, call: Call) -> bool:
        return call.op.name in self.names


NO_FILTERS = Filters(frozenset(OPS))


def listed_words(lists: str | Iterable[str]) -> list[str]:
    parts = [lists] if isinstance(lists, str) else lists
    return [word.strip() for part in parts for word in part.split(",")]


def read_filters(only: str | Iterable[str], skip: str | Iterable[str]) -> Filters:
    def matching(globs: list[str]) -> frozenset[str]:
        names: set[str] = set()
        for glob in globs:
            if not (found := {name for name in OPS if fnmatchcase(name, glob.removeprefix("linalg."))}):
                raise SpecializeError(f"'{glob}' names no op; --list-ops shows them")
            names |= found
        return frozenset(names)

    return Filters((matching(listed_words(only)) or NO_FILTERS.names) - matching(listed_words(skip)))
