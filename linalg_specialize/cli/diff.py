"""A unified diff, built from the edits themselves: comparing two large files line by line takes far longer.

One line may hold a network's weights, so text is passed on in pieces, and no line is ever held whole.
"""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from ..output.splice import Edit, edited
from ..syntax.source import Source

_CONTEXT_LINES = 3


@dataclass
class _Change:
    """Whole lines of the source, and the edits within them."""

    start: int
    end: int
    edits: list[Edit]


@dataclass
class _Hunk:
    """Changes, with the unchanged lines around and between them."""

    start: int
    end: int
    changes: list[_Change]


def header(path: str) -> bytes:
    name = os.fsencode(path)
    if not path.isprintable() or '"' in path or "\\" in path or path != path.strip():
        # Quoted as in C, which patch and git read, and a terminal does not obey. Patch drops blanks around a bare name.
        name = b'"%b"' % re.sub(rb'[^ -~]|["\\]', lambda found: b"\\%03o" % ord(found[0]), name)
    # The tab ends a name that holds spaces.
    return b"--- %b\t\n+++ %b\t\n" % (name, name)


def hunks(source: Source, edits: Iterable[Edit]) -> Iterator[bytes]:
    """The diff of one file, after its header."""
    lines_gained = 0
    for hunk in _hunks(source, _changes(source, edits)):
        hunk_edits = [edit for change in hunk.changes for edit in change.edits]
        old_count = _line_count(source.pieces(hunk.start, hunk.end))
        new_count = _line_count(edited(source, hunk.start, hunk.end, hunk_edits))
        old_first, _ = source.locate(hunk.start)
        # An empty range goes by the line before it.
        new_first = old_first + lines_gained - (0 if new_count else 1)
        yield b"@@ -%d,%d +%d,%d @@\n" % (old_first, old_count, new_first, new_count)
        lines_gained += new_count - old_count

        shown = hunk.start
        for change in hunk.changes:
            yield from _marked(b" ", source.pieces(shown, change.start))
            yield from _marked(b"-", source.pieces(change.start, change.end))
            yield from _marked(b"+", edited(source, change.start, change.end, change.edits))
            shown = change.end
        yield from _marked(b" ", source.pieces(shown, hunk.end))


def _changes(source: Source, edits: Iterable[Edit]) -> list[_Change]:
    """The edits, gathered into changes. Those that share a line form one."""
    changes: list[_Change] = []
    for edit in edits:
        # An edit at the very end of the text joins a change of the last line, which may lack its newline.
        shares_line = bool(changes) and (edit.start < changes[-1].end or changes[-1].end == source.size)
        if not shares_line:
            changes.append(_Change(source.line_start(edit.start), edit.start, []))
        change = changes[-1]
        change.edits.append(edit)
        if not shares_line and _replaces_whole_lines(source, edit):
            change.end = edit.end
        elif edit.end >= change.end:
            change.end = source.line_end(edit.end)
    return changes


def _replaces_whole_lines(source: Source, edit: Edit) -> bool:
    """Whether its old and its new text are both whole lines, so that the next line is no part of the change."""
    starts_and_ends_lines = source.line_start(edit.start) == edit.start and source.line_start(edit.end) == edit.end
    return starts_and_ends_lines and (not edit.text or edit.text.endswith(b"\n"))


def _hunks(source: Source, changes: Iterable[_Change]) -> list[_Hunk]:
    """The changes, gathered into hunks. Those whose contexts meet form one."""
    found: list[_Hunk] = []
    for change in changes:
        start, end = change.start, change.end
        for _ in range(_CONTEXT_LINES):
            start, end = source.line_start(max(start - 1, 0)), source.line_end(end)
        if found and start <= found[-1].end:
            found[-1].end = end
            found[-1].changes.append(change)
        else:
            found.append(_Hunk(start, end, [change]))
    return found


def _line_count(pieces: Iterable[bytes]) -> int:
    count, is_in_mid_line = 0, False
    for piece in pieces:
        count += piece.count(b"\n")
        is_in_mid_line = not piece.endswith(b"\n")
    return count + is_in_mid_line


def _marked(mark: bytes, pieces: Iterable[bytes]) -> Iterator[bytes]:
    """The text, with a mark before each line."""
    is_in_mid_line = False
    for piece in pieces:
        if not is_in_mid_line:
            yield mark
        # A line end at the very end of a piece gets its mark only if more text follows.
        yield piece[:-1].replace(b"\n", b"\n" + mark) + piece[-1:]
        is_in_mid_line = not piece.endswith(b"\n")
    if is_in_mid_line:
        yield b"\n\\ No newline at end of file\n"
