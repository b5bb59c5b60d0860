"""Copies the source to the output as it goes, with edits."""

from __future__ import annotations

import heapq
import re
from collections.abc import Callable
from typing import NamedTuple

from ..syntax.source import WINDOW, Source

# An op's result names can come before comments that were already seen, so the latest edits are held back.
_HELD_BACK = 2048


class Edit(NamedTuple):
    start: int
    end: int
    text: bytes


class Splicer:
    def __init__(self, source: Source, write: Callable[[bytes], object] | None, log: list[Edit] | None) -> None:
        self._source = source
        self._write = write
        self._log = log
        self._copied = 0
        self._pending: list[Edit] = []
        self.changed = False

    def schedule(self, edit: Edit) -> None:
        """An edit that is made when the output gets there."""
        heapq.heappush(self._pending, edit)

    def strip_comment(self, split_marker: bytes, start: int, end: int) -> None:
        """A comment alone on its line takes the line with it."""
        data = self._source.data
        if data[start : start + len(split_marker)] == split_marker:
            return
        while start and data[start - 1] in b" \t":
            start -= 1
        if start == self._source.start or data[start - 1] in b"\r\n":
            end += len(re.match(rb"\r?\n?", data[end : end + 2])[0])  # type: ignore[index]
        self.schedule(Edit(start, end, b""))
        if len(self._pending) > _HELD_BACK and self._pending[0].end < start - WINDOW:
            self.replace(*heapq.heappop(self._pending))

    def advance(self, start: int, end: int) -> list[Edit]:
        """Makes the scheduled edits before a span, and hands back those within it."""
        within = []
        while self._pending and self._pending[0].start < end:
            edit = heapq.heappop(self._pending)
            if edit.start < start:
                self.replace(*edit)
            else:
                within.append(edit)
        return within

    def replace(self, start: int, end: int, text: bytes) -> None:
        if self._write:
            if start - self._copied < WINDOW:
                self._write(self._source.data[self._copied : start] + text)
            else:
                self._copy_until(start)
                self._write(text)
        if self._log is not None:
            self._log.append(Edit(start, end, text))
        self._copied = end
        self.changed = True

    def finish(self) -> None:
        self.advance(self._source.size, self._source.size)
        self._copy_until(self._source.size)

    def _copy_until(self, end: int) -> None:
        if self._write:
            for low, high in self._source.windows(self._copied, end):
                self._write(self._source.data[low:high])
