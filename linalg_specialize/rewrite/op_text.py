"""An op's text with its names taken out. Ops that differ only in names share one parse and one decision."""

from __future__ import annotations

import re
from collections.abc import Hashable, Mapping, Sequence
from itertools import count
from operator import itemgetter

from ..steps import FRESH
from ..syntax.aliases import ALIAS_NAME
from ..syntax.printer import NEXT_LINE, NEXT_OP
from ..syntax.skipping import outside_strings, skip_group
from ..syntax.source import Source, decode, encode
from ..syntax.uses import VALUE_NAME

# One leading character class lets the engine skip ahead, which makes this twice as fast as a plain choice.
_NAME = re.compile(rb"([%%#!](?:(?<=%%)%b|(?<!%%)%b))" % (VALUE_NAME[1:], ALIAS_NAME.removeprefix(b"[#!]")))
_MARKS = (FRESH, NEXT_OP, NEXT_LINE)
_NAME_OR_MARK = re.compile(f"({'|'.join(_MARKS)}|{decode(VALUE_NAME)}|{decode(ALIAS_NAME)})")
_COMMENT_OR_LOCATION = rb"//[^\r\n]*|(?<![\w$.%#!@^-])loc\s*\("


def without_trivia(source: Source, start: int, end: int) -> tuple[bytes, list[bytes]]:
    """The text without comments and without the locations of its parts, and the comments."""
    text = source.data[start:end]
    if b"/" not in text and b"loc" not in text:
        return text, []
    kept, comments, previous = [], [], b""
    for found in outside_strings(source, start, end, _COMMENT_OR_LOCATION):
        is_comment = found[0].startswith(b"//")
        if is_comment:
            comments.append(found[0])
        if found.start() >= start:
            kept.append(source.data[start : found.start()])
            previous = kept[-1].rstrip()[-1:] or previous
            # A location that is an attribute's value is carried over, so it counts.
            is_value = previous in (b"=", b"[", b",", b"<")
            start = found.end() if is_comment else found.start() if is_value else skip_group(source, found.end() - 1)
    return b"".join([*kept, source.data[start:end]]), comments


def anonymized(text: bytes, alias_meanings: Mapping[bytes, int]) -> tuple[tuple[Hashable, ...], list[bytes]]:
    """A key that holds the text between the names, which names are equal and what aliases mean; and the names."""
    parts = _NAME.split(text)
    names = parts[1::2]
    first_places: dict[bytes, int] = {}
    return (*parts[::2], *map(first_places.setdefault, names, count()), *map(alias_meanings.get, names)), names


class Template:
    """Text that was printed for one op, ready to be filled with the names of another."""

    def __init__(self, text: str, names: Sequence[bytes]) -> None:
        slots = {name: slot for slot, name in enumerate([*map(decode, names), *_MARKS])}
        pieces, holes = [], []
        for position, piece in enumerate(_NAME_OR_MARK.split(text)):
            if position % 2 and piece in slots:
                holes.append(slots[piece])
                pieces.append("%b")
            else:
                pieces.append(piece.replace("%", "%%"))
        self._format = encode("".join(pieces))
        self._pick = itemgetter(*holes) if holes else lambda _: ()
        self.needs_fresh_names = FRESH in text
        self.has_several_ops = NEXT_OP in text

    def fill(self, names: list[bytes], fresh: bytes = b"", next_op: bytes = b"", next_line: bytes = b"") -> bytes:
        return self._format % self._pick([*names, fresh, next_op, next_line])


def renamed(text: str, old: Sequence[bytes], new: Sequence[bytes]) -> str:
    """A message about one op, in the names of another."""
    mapping = dict(zip(old, new))
    return decode(_NAME.sub(lambda found: mapping.get(found[0], found[0]), encode(text.replace(FRESH, "new"))))
