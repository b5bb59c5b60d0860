"""The input's bytes. Positions are offsets; lines and columns are worked out only for messages."""

from __future__ import annotations

import codecs
import mmap
import os
import re
from collections.abc import Iterator
from contextlib import suppress

from ..errors import SpecializeError, printable

Buffer = bytes | mmap.mmap

PIECE = 2**20
_EXCERPT_REACH = 60
_ESCAPES = {b"n": b"\n", b"t": b"\t"}
_NOT_UTF8 = "this is UTF-16 or binary data; MLIR text must be saved as UTF-8"
# What a file is, by its first bytes.
_NOT_TEXT = {
    b"ML\xefR": "this is MLIR bytecode; convert it to text first: mlir-opt FILE -o FILE.mlir",
    b"\x1f\x8b": "this is compressed with gzip; unpack it first: gzip -dc FILE",
    b"\xfd7zXZ": "this is compressed with xz; unpack it first: xz -dc FILE",
    b"\x28\xb5\x2f\xfd": "this is compressed with zstd; unpack it first: zstd -dc FILE",
    b"BZh": "this is compressed with bzip2; unpack it first: bzip2 -dc FILE",
    b"PK\x03\x04": "this is a compressed zip archive; unpack it first: unzip FILE",
    codecs.BOM_UTF16_LE: _NOT_UTF8,
    codecs.BOM_UTF16_BE: _NOT_UTF8,
}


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


def unquoted(text: str) -> str:
    """The text that a name, or a string literal, stands for."""
    if not text.startswith('"'):
        return str(text)

    def unescape(found: re.Match[bytes]) -> bytes:
        return bytes.fromhex(found[1].decode()) if len(found[1]) == 2 else _ESCAPES.get(found[1], found[1])

    return decode(re.sub(rb"\\([0-9a-fA-F]{2}|.)", unescape, encode(text[1:-1]))) if "\\" in text else text[1:-1]


class Source:
    def __init__(self, data: Buffer, path: str) -> None:
        self.data = data
        self.path = path
        self.size = len(data)
        self.start = len(codecs.BOM_UTF8) if data[:3] == codecs.BOM_UTF8 else 0
        self.scanned = 0  # how far the scanner has come, for a progress bar
        self._released_at = 0
        self._cursor = (self.start, 1, 1)  # the offset that was located last, with its line and column

    @property
    def is_text(self) -> bool:
        return self._why_not_text() is None

    def require_text(self) -> None:
        if message := self._why_not_text():
            raise Malformed(0, message)

    def _why_not_text(self) -> str | None:
        head = self.data[:4096]
        for signature, message in _NOT_TEXT.items():
            if head.startswith(signature):
                return message
        return _NOT_UTF8 if b"\0" in head else None

    def close(self) -> None:
        if isinstance(self.data, mmap.mmap):
            with suppress(BufferError):  # an unfinished search still holds the mapping, which then ends with it
                self.data.close()

    def reached(self, offset: int) -> None:
        """Gives mapped pages back as reading moves on, so that memory does not grow with the file."""
        if abs(offset - self._released_at) > 4 * PIECE:
            self._released_at = offset
            if isinstance(self.data, mmap.mmap) and hasattr(mmap, "MADV_DONTNEED"):
                self.data.madvise(mmap.MADV_DONTNEED)

    def pieces(self, start: int, end: int) -> Iterator[bytes]:
        """A span in parts that are small enough to hold in memory."""
        while end - start > PIECE:
            self.reached(start)
            yield self.data[start : start + PIECE]
            start += PIECE
        if start < end:
            yield self.data[start:end]

    def find(self, needle: bytes, start: int, end: int) -> int:
        while True:
            high = end if end - start < PIECE else start + PIECE
            # Finding one byte is many times faster than finding several, and most of a large file is weights.
            first = self.data.find(needle[:1], start, high)
            if first >= 0 and (found := self.data.find(needle, first, min(high + len(needle) - 1, end))) >= 0:
                return found
            if high == end:
                return -1
            start = high
            self.reached(start)

    def line_start(self, offset: int) -> int:
        for high in range(offset, 0, -PIECE):
            self.reached(high)
            if (newline := self.data.rfind(b"\n", max(high - PIECE, 0), high)) >= 0:
                return newline + 1
        return 0

    def line_end(self, offset: int) -> int:
        """The offset past the line's newline, or the end of the text."""
        newline = self.find(b"\n", offset, self.size)
        return self.size if newline < 0 else newline + 1

    def text(self, start: int, end: int) -> str:
        return decode(self.data[start:end])

    def locate(self, offset: int) -> tuple[int, int]:
        """The line and column. It costs as much as the text since the offset that was asked for before."""
        known, line, column = self._cursor
        if offset < known:
            start = max(self.line_start(offset), self.start)
            known, line, column = start, line - sum(chunk.count(b"\n") for chunk in self.pieces(start, known)), 1
        for chunk in self.pieces(known, offset):
            _, newline, tail = chunk.rpartition(b"\n")
            line += chunk.count(b"\n")
            column = (1 if newline else column) + len(decode(tail))
        self._cursor = (max(offset, known), line, column)
        return line, column

    def error(self, problem: Malformed) -> SpecializeError:
        offset = min(max(problem.offset, self.start), self.size)
        reach = 4 * (_EXCERPT_REACH + 1)  # in bytes, of which a character has up to four
        before = self.text(max(offset - reach, self.start), offset).rpartition("\n")[2]
        after = self.text(offset, offset + reach).partition("\n")[0].rstrip("\r")
        message = problem.message
        if _has_pretty_location(before + after):
            message = (
                "this has pretty debug info, which MLIR cannot read back; print it without --mlir-pretty-debuginfo"
            )
        before = before if len(before) <= _EXCERPT_REACH else "..." + before[-_EXCERPT_REACH:]
        after = after if len(after) <= _EXCERPT_REACH else after[:_EXCERPT_REACH] + "..."
        excerpt = f"{printable(before + after)}\n{' ' * len(before)}^"
        return SpecializeError(message, self.path, *self.locate(offset), excerpt)


def _has_pretty_location(line: str) -> bool:
    """Whether a location stands bare, as `model.py:3:7` or `[unknown]`, where MLIR's syntax has `loc(...)`."""
    code = re.sub(r'"[^"]*"', '""', line).partition("//")[0]
    return re.search(r"\s(\[unknown\]|[^\s\"]*[A-Za-z>]:\d+:\d+)", code) is not None


def source_of(text: str, path: str | os.PathLike[str]) -> Source:
    """The source for text that a caller of the library gave."""
    path = os.fsdecode(path)
    if not isinstance(text, str):
        remedy = "read the file first" if isinstance(text, os.PathLike) else "decode it first"
        raise SpecializeError(f"the MLIR text must be a str, not {type(text).__name__}; {remedy}", path)
    try:
        return Source(encode(text), path)
    except UnicodeEncodeError as error:
        raise SpecializeError(f"the text is not valid Unicode: {error.reason}", path) from None
