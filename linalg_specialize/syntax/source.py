"""The input's bytes. Positions are offsets; lines and columns are worked out only for messages."""

from __future__ import annotations

import codecs
import mmap
from collections.abc import Iterator

from ..errors import SpecializeError, printable

Buffer = bytes | mmap.mmap

WINDOW = 2**20
_EXCERPT_REACH = 60
_BYTECODE = b"ML\xefR"


class Malformed(Exception):
    """Bad input at an offset. `Source.error` turns it into the public error."""

    def __init__(self, offset: int, message: str) -> None:
        super().__init__(message)
        self.offset = offset
        self.message = message


def decode(data: bytes) -> str:
    """MLIR lets comments and strings hold any bytes; these survive the round trip."""
    return data.decode("utf-8", "surrogateescape")


def encode(text: str) -> bytes:
    return text.encode("utf-8", "surrogateescape")


class Source:
    def __init__(self, data: Buffer, path: str) -> None:
        self.data = data
        self.path = path
        self.size = len(data)
        self.start = len(codecs.BOM_UTF8) if data[:3] == codecs.BOM_UTF8 else 0
        self.scanned = 0  # how far the scanner has come, for a progress bar
        self._released_at = 0
        self._cursor = (self.start, 1, 1)

    @property
    def is_text(self) -> bool:
        head = self.data[:4096]
        return b"\0" not in head and not head.startswith((_BYTECODE, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))

    def require_text(self) -> None:
        if self.data[: len(_BYTECODE)] == _BYTECODE:
            raise Malformed(0, "this is MLIR bytecode; convert it to text first: mlir-opt FILE -o FILE.mlir")
        if not self.is_text:
            raise Malformed(0, "this is UTF-16 or binary data; MLIR text must be saved as UTF-8")

    def reached(self, offset: int) -> None:
        """Gives mapped pages back as reading moves on, so that memory does not grow with the file."""
        if abs(offset - self._released_at) > 4 * WINDOW:
            self._released_at = offset
            if isinstance(self.data, mmap.mmap) and hasattr(mmap, "MADV_DONTNEED"):
                self.data.madvise(mmap.MADV_DONTNEED)

    def windows(self, start: int, end: int) -> Iterator[tuple[int, int]]:
        for low in range(start, end, WINDOW):
            self.reached(low)
            yield low, min(low + WINDOW, end)

    def find(self, needle: bytes, start: int, end: int) -> int:
        for low, high in self.windows(start, end):
            # Finding one byte is many times faster than finding several, and most of a large file is weights.
            first = self.data.find(needle[:1], low, high)
            if first >= 0 and (found := self.data.find(needle, first, min(high + len(needle) - 1, end))) >= 0:
                return found
        return -1

    def text(self, start: int, end: int) -> str:
        return decode(self.data[start:end])

    def locate(self, offset: int) -> tuple[int, int]:
        """The line and column. Offsets asked for in order cost one pass in all."""
        known, line, column = self._cursor if self._cursor[0] <= offset else (self.start, 1, 1)
        for low, high in self.windows(known, offset):
            chunk = self.data[low:high]
            _, newline, tail = chunk.rpartition(b"\n")
            line += chunk.count(b"\n")
            column = (1 if newline else column) + len(decode(tail))
        self._cursor = (max(offset, known), line, column)
        return line, column

    def error(self, problem: Malformed) -> SpecializeError:
        offset = min(max(problem.offset, self.start), self.size)
        reach = 4 * _EXCERPT_REACH + 4
        before = self.text(max(offset - reach, self.start), offset).rpartition("\n")[2]
        after = self.text(offset, offset + reach).partition("\n")[0].rstrip("\r")
        before = before if len(before) <= _EXCERPT_REACH else "..." + before[-_EXCERPT_REACH:]
        after = after if len(after) <= _EXCERPT_REACH else after[:_EXCERPT_REACH] + "..."
        excerpt = f"{printable(before + after)}\n{' ' * len(before)}^"
        return SpecializeError(problem.message, self.path, *self.locate(offset), excerpt)


def source_of(text: str, path: str) -> Source:
    try:
        return Source(encode(text), path)
    except UnicodeEncodeError as error:
        raise SpecializeError(f"the text is not valid Unicode: {error.reason}", path) from None
