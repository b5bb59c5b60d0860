"""What the ops of each name became, for the warnings about text that still names them."""

from __future__ import annotations

from bisect import bisect_right
from operator import attrgetter

from ..graph.nodes import Region, Site
from ..output.splice import Edit
from ..records import NamedTuple
from ..syntax.source import decode, encode

REMOVED = ""
_START = attrgetter("start")


class Stale(NamedTuple):
    """A mention of a converted op, with the edit that mends it if that is certain."""

    offset: int
    message: str
    edit: Edit | None = None


class Successors:
    """Each part of a split file is a program of its own."""

    def __init__(self, file: Region) -> None:
        self._parts = file.blocks
        self._by_name: dict[tuple[int, bytes], bytes] = {}

    def __bool__(self) -> bool:
        return bool(self._by_name)

    def add_renamed(self, name: str, offset: int, successor: str) -> None:
        self._by_name[self.part(offset), encode(name)] = encode(successor)

    def add_replaced(self, sites: list[Site]) -> None:
        """The first op that got another name speaks for all that had its name."""
        for site in sites:
            key = (self.part(site.start), site.name)
            if self._by_name.get(key, site.name) == site.name:
                self._by_name[key] = encode(main.name if (main := site.main_op) else REMOVED)

    def of(self, name: str, offset: int) -> str | None:
        successor = self._by_name.get((self.part(offset), encode(name)))
        return None if successor is None else decode(successor)

    def part(self, offset: int) -> int:
        return bisect_right(self._parts, offset, key=_START)


def fate(name: str, successor: str) -> str:
    if successor == REMOVED:
        return "was removed"
    return "was respelled" if successor == name else f"became {successor}"
