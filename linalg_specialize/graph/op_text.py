"""An op's text with its names taken out, as a key that ops which differ only in their names share."""

from __future__ import annotations

import re
from collections.abc import Hashable, Sequence
from itertools import count

from ..steps import FRESH
from ..syntax.aliases import Aliases
from ..syntax.skipping import outside_strings, skip_group
from ..syntax.source import Source, decode, encode
from ..syntax.tokens import ALIAS, ALIAS_SUFFIX, BLANK, COMMENT, SUFFIX, VALUE_NAME, WORD_START

# A value's name or an alias, but not the `#1` of `%r#1`. The sigil stands first, so that the search can skip to it.
_NAMES = re.compile(
    rb"""( [%%\#!] (?: (?<=%%) %b | (?<!%%) (?<![\w$.-]\#) %b ) )""" % (SUFFIX, ALIAS_SUFFIX),
    re.VERBOSE,
)
_NAME_TOKEN = rb"(%b)(\s*+\#\d++|)|(%b)" % (VALUE_NAME, ALIAS)
_COMMENT_OR_LOCATION = rb"%b|%bloc%b\(" % (COMMENT, WORD_START, BLANK)


def without_trivia(source: Source, start: int, end: int) -> bytes:
    """The text without comments, and without the locations of its parts."""
    text = source.data[start:end]
    if b"/" not in text and b"loc" not in text:
        return text
    kept, last_mark = [], b""
    for found in outside_strings(source, start, end, _COMMENT_OR_LOCATION):
        if found.start() < start:
            continue  # within a location that was dropped
        kept.append(source.data[start : found.start()])
        last_mark = kept[-1].rstrip()[-1:] or last_mark
        if found[0].startswith(b"//"):
            start = found.end()
        elif last_mark in (b"=", b"[", b",", b"<"):
            start = found.start()  # it is an attribute's value, which is carried over
        else:
            start = skip_group(source, found.end() - 1)
    return b"".join([*kept, source.data[start:end]])


def anonymized(text: bytes, aliases: Aliases, offset: int) -> tuple[tuple[Hashable, ...], list[bytes]]:
    """The key, and the names. The key holds all other text, which names are equal, and what each alias means."""
    parts = _NAMES.split(text)
    names = parts[1::2]
    first_places: dict[bytes, int] = {}
    return (
        b"\0".join(parts[::2]),
        *map(first_places.setdefault, names, count()),
        *aliases.meanings(names, offset),
    ), names


def name_tokens(text: bytes) -> list[tuple[bytes, bytes]]:
    """Each name with its result number. Unlike `anonymized`, it passes over what only looks so, within a string."""
    return [
        (found[2] or found[4], found[3] or b"")
        for found in outside_strings(Source(text, ""), 0, len(text), _NAME_TOKEN)
    ]


def renamed(message: str, old: Sequence[bytes], new: Sequence[bytes]) -> str:
    """A message about one op, in the names of another."""
    mapping = dict(zip(old, new))
    text = encode(message.replace(f"%{FRESH}", "%new"))
    return decode(_NAMES.sub(lambda found: mapping.get(found[0], found[0]), text))
