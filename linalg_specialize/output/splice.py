"""Copies the source to the output as it goes, with edits."""

from __future__ import annotations

from array import array
from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator

from ..records import NamedTuple
from ..syntax.skipping import comments_in
from ..syntax.source import Source


class Edit(NamedTuple):
    start: int
    end: int
    text: bytes


class Shifts:
    """Where the offsets of a text are, once some edits have been made in it. Those must be added in order."""

    def __init__(self, edits: Iterable[Edit] = ()) -> None:
        self._starts, self._ends, self._shifts = (array("q", [0]) for _ in range(3))  # the shift after each
        for edit in edits:
            self.add(edit)

    def add(self, edit: Edit) -> None:
        start, end, text = edit
        self._starts.append(start)
        self._ends.append(end)
        self._shifts.append(self._shifts[-1] + len(text) - end + start)

    def is_replaced(self, offset: int) -> bool:
        return offset < self._ends[bisect_right(self._starts, offset) - 1]

    def moved(self, offset: int) -> int:
        """An offset within an edit moves to the start of the new text."""
        last = bisect_right(self._starts, offset) - 1
        return (
            offset + self._shifts[last] if offset >= self._ends[last] else self._starts[last] + self._shifts[last - 1]
        )


class Splicer:
    """Edits must come in order. `removals` are made too, but for those within an edit."""

    def __init__(
        self, source: Source, write: Callable[[bytes], object] | None, log: list[Edit] | None, removals: Iterable[Edit]
    ) -> None:
        self._source = source
        self._write = write
        self._log = log
        self._copied = 0
        self._removals = iter(removals)
        # It starts with one that does nothing, as finding a real one reads the source, which may be malformed.
        self._next_removal: Edit | None = Edit(0, 0, b"")
        self.changed = False
        self.shifts = Shifts()

    def replace(self, edit: Edit) -> None:
        if self._next_removal:
            self._remove_before(edit.start)
        self._make(edit)

    def finish(self) -> None:
        self._remove_before(self._source.size)
        if self._write:
            for piece in self._source.pieces(self._copied, self._source.size):
                self._write(piece)

    def _remove_before(self, offset: int) -> None:
        while (removal := self._next_removal) and removal.end <= offset:
            self._next_removal = next(self._removals, None)
            if removal.end > self._copied:
                self._make(removal._replace(start=max(removal.start, self._copied)))

    def _make(self, edit: Edit) -> None:
        start, end, text = edit
        if write := self._write:
            for piece in self._source.pieces(self._copied, start):
                write(piece)
            write(text)
        if self._log is not None:
            self._log.append(edit)
        self.shifts.add(edit)
        self._source.reached(start)
        self._copied = end
        self.changed = True


def comment_removals(source: Source, split_marker: bytes) -> Iterator[Edit]:
    """All comments but the split markers. A comment alone on its line takes the line with it."""
    for start, end in comments_in(source, source.start, source.size):
        if not source.data[start:end].startswith((split_marker, b"// -----")):
            line = whole_line(source, start, end)
            yield Edit(*(line or (blank_start(source, start), end)), b"")


def blank_start(source: Source, offset: int) -> int:
    """Where the spaces and tabs before an offset start."""
    while offset and source.data[offset - 1] in b" \t":
        offset -= 1
    return offset


def blank_end(source: Source, offset: int) -> int:
    while source.data[offset : offset + 1] in (b" ", b"\t"):
        offset += 1
    return offset


def whole_line(source: Source, start: int, end: int) -> tuple[int, int] | None:
    """The span with its indentation and its line end, if nothing else is on its lines."""
    start, end = blank_start(source, start), blank_end(source, end)
    line_end = next(each for each in (b"\r\n", b"\n", b"\r", b"") if source.data[end : end + len(each)] == each)
    starts_line = start == source.start or source.data[start - 1] in b"\r\n"
    return (start, end + len(line_end)) if starts_line and (line_end or end == source.size) else None


def edited(source: Source, start: int, end: int, edits: Iterable[Edit]) -> Iterator[bytes]:
    """A span of the source, with the edits made."""
    for edit in edits:
        yield from source.pieces(start, edit.start)
        if edit.text:
            yield edit.text
        start = edit.end
    yield from source.pieces(start, end)
