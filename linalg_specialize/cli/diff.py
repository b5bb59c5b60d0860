"""A unified diff, built from the edits themselves: comparing two large files line by line takes far longer."""

from __future__ import annotations

import io
import os
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ..rewrite.splice import Edit
from ..syntax.source import Source

_CONTEXT = 3


class _Change(NamedTuple):
    """Whole lines: the offset and number of the first, the offset past the last, and their old and new text."""

    start: int
    end: int
    line: int
    old: list[bytes]
    new: list[bytes]


def _lines(text: bytes) -> list[bytes]:
    return io.BytesIO(text).readlines()


def _line_end(source: Source, offset: int) -> int:
    return source.find(b"\n", offset, source.size) + 1 or source.size


def _changes(source: Source, edits: Sequence[Edit]) -> Iterator[_Change]:
    data, index = source.data, 0
    while index < len(edits):
        start = copied = data.rfind(b"\n", 0, edits[index].start) + 1
        end, pieces = edits[index].start + 1, []
        while index < len(edits) and edits[index].start < end:
            edit = edits[index]
            pieces += [data[copied : edit.start], edit.text]
            copied, index = edit.end, index + 1
            # New text that ends in mid-line, where a line end was removed, joins the line that follows.
            tail = next((piece for piece in reversed(pieces) if piece), b"\n")
            last = edit.end - tail.endswith(b"\n")
            end = end if last < end - 1 else _line_end(source, last)
        yield _Change(
            start, end, source.locate(start)[0], _lines(data[start:end]), _lines(b"".join([*pieces, data[copied:end]]))
        )


def unified_diff(source: Source, edits: Sequence[Edit]) -> bytes:
    hunks: list[list[_Change]] = []
    for change in _changes(source, edits):
        if not hunks or change.line - hunks[-1][-1].line - len(hunks[-1][-1].old) > 2 * _CONTEXT:
            hunks.append([])
        hunks[-1].append(change)
    name = os.fsencode(os.path.normpath(source.path))
    output, shift = [b"--- %b\t\n+++ %b\t\n" % (name, name)] if hunks else [], 0
    for hunk in hunks:
        start, end = hunk[0].start, hunk[-1].end
        for _ in range(_CONTEXT):
            start, end = source.data.rfind(b"\n", 0, max(start - 1, 0)) + 1, _line_end(source, end)
        first = hunk[0].line - len(_lines(source.data[start : hunk[0].start]))
        body = []
        for change in hunk:
            body += [b" " + line for line in _lines(source.data[start : change.start])]
            body += [b"-" + line for line in change.old] + [b"+" + line for line in change.new]
            start = change.end
        body += [b" " + line for line in _lines(source.data[start:end])]
        old, new = (sum(not line.startswith(other) for line in body) for other in (b"+", b"-"))
        output.append(b"@@ -%d,%d +%d,%d @@\n" % (first, old, first + shift - (not new), new))
        output += [line if line.endswith(b"\n") else line + b"\n\\ No newline at end of file\n" for line in body]
        shift += new - old
    return b"".join(output)
