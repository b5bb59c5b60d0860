"""The text that one stage leaves for the next. Messages about it still name places in the user's file."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Callable, Iterable, Sequence

from ..syntax.source import Buffer, Source
from .splice import Edit, edited

Origins = dict[Edit, list[tuple[int, int]]]  # offsets in an edit's text, each with the offset that it comes from
Store = Callable[[Iterable[bytes]], Buffer]  # keeps a text, in memory or in a file


class Staged(Source):
    """A source with some edits made, which must be in order."""

    def __init__(self, before: Source, edits: Sequence[Edit], origins: Origins, store: Store) -> None:
        super().__init__(store(edited(before, 0, before.size, edits)), before.path)
        self._before = before
        self.edits = edits
        self._spans: list[tuple[int, int]] = []  # of each edit's text
        self._anchors = [(0, 0, True)]  # an offset here, the one before, and whether the text after it is the same
        shift = 0
        for edit in edits:
            start, end = edit.start + shift, edit.start + shift + len(edit.text)
            shift = end - edit.end
            self._spans.append((start, end))
            self._anchors += [(start + at, old, False) for at, old in [(0, edit.start), *origins.get(edit, ())]]
            self._anchors.append((end, edit.end, True))

    def locate(self, offset: int) -> tuple[int, int]:
        start, old, is_same = self._anchors[bisect_right(self._anchors, offset, key=lambda anchor: anchor[0]) - 1]
        return self._before.locate(old + (offset - start) * is_same)

    def composed(self, later: Sequence[Edit]) -> list[Edit]:
        """The edits of the text before, with some later ones of this text."""
        spans = [(*span, len(edit.text) - (edit.end - edit.start), None) for span, edit in zip(self._spans, self.edits)]
        both = sorted([*spans, *((edit.start, edit.end, 0, edit) for edit in later)], key=lambda each: each[:2])
        edits, shift, place = [], 0, 0
        while place < len(both):
            start, end = both[place][:2]
            old_start, own = start - shift, []
            while place < len(both) and both[place][0] <= end:  # those that touch become one
                _, last, growth, edit = both[place]
                end, shift, place = max(end, last), shift + growth, place + 1
                own += [edit] if edit else []
            edits.append(Edit(old_start, end - shift, b"".join(edited(self, start, end, own))))
        return edits
