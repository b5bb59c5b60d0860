"""What the ops of each name became, for the warnings about text that still names them."""

from __future__ import annotations

from bisect import bisect_right

from ..graph.nodes import Region, Site
from ..syntax.source import decode
from .entries import main_op

REMOVED = ""


class Successors:
    """Each part of a split file is a program of its own."""

    def __init__(self, file: Region) -> None:
        self._parts = file.blocks
        self._by_name: dict[tuple[int, str], str] = {}

    def __bool__(self) -> bool:
        return bool(self._by_name)

    def add(self, name: str, offset: int, successor: str) -> None:
        """Another name counts for more than the same one, which says that the op was only respelled."""
        key = (self._part(offset), name)
        if self._by_name.get(key, name) == name:
            self._by_name[key] = successor

    def add_replaced(self, sites: list[Site]) -> None:
        # One op speaks for all that share its kernel.
        for site in {site.kernel: site for site in sites}.values():
            main = main_op(site)
            self.add(decode(site.name), site.start, main.kernel.name if main and main.kernel else REMOVED)

    def of(self, name: str, offset: int) -> str | None:
        return self._by_name.get((self._part(offset), name))

    def _part(self, offset: int) -> int:
        return bisect_right(self._parts, offset, key=lambda part: part.start)


def fate(name: str, successor: str) -> str:
    if successor == REMOVED:
        return "was removed"
    return "was respelled" if successor == name else f"became {successor}"
