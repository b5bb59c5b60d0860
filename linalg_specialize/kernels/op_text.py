"""An op's text with its names taken out, as a key that ops which differ only in their names share."""

from __future__ import annotations

import re
from collections.abc import Sequence
from itertools import count

from ..records import NamedTuple
from ..syntax.aliases import Aliases
from ..syntax.skipping import outside_strings, skip_group
from ..syntax.source import Source, decode, encode
from ..syntax.tokens import ALIAS, ALIAS_SUFFIX, BLANK, COMMENT, VALUE_NAME, WORD_START

_ALIASES = re.compile(rb"([#!](?<![\w$.-]#)%b)" % ALIAS_SUFFIX)  # but not the `#1` of `%r#1`
_VALUE_NAMES = re.compile(rb"(%b)" % VALUE_NAME)
_NAME_TOKEN = rb"(?P<value>%b)(?P<number>\s*+\#\d++|)|(?P<alias>%b)" % (VALUE_NAME, ALIAS)
_SLASH = ord("/")
_COMMENT_OR_LOCATION = rb"%b|%bloc%b\(" % (COMMENT, WORD_START, BLANK)


Words = tuple[bytes, ...]
# The text without its names, what its aliases mean, and which of its values are one.
Key = tuple[bytes, str, tuple[int, ...]]


def without_trivia(source: Source, start: int, end: int) -> bytes:
    """The text without comments, and without the locations of its parts."""
    text = source.data[start:end]
    if _SLASH not in text and text.find(b"loc") < 0:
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


def value_names(text: bytes) -> list[bytes]:
    return _VALUE_NAMES.findall(text)


class _Skeleton(NamedTuple):
    """A text without its values and its aliases."""

    text: bytes
    aliases: Words
    meanings: str  # which aliases are one, and what each means; a string keeps its hash
    valid_from: int  # the meanings hold while this is the offset of the last alias definition


class Anonymizer:
    """Takes the values out of a text, and then the aliases. Most texts are alike once their values are out."""

    def __init__(self, aliases: Aliases) -> None:
        self._aliases = aliases
        self._skeletons: dict[bytes, _Skeleton] = {}
        self.size = 0  # of the texts that it holds

    def take_apart(self, text: bytes, offset: int) -> tuple[Key, list[bytes], Words]:
        """The key, the values and the aliases."""
        parts = _VALUE_NAMES.split(text)
        values, rest = parts[1::2], b"%v".join(parts[::2])
        skeleton = self._skeletons.get(rest)
        if skeleton is None or (skeleton.aliases and self._may_mean_something_else(skeleton, offset)):
            skeleton = self._skeletons[rest] = self._take_out_aliases(rest, offset)
        return (skeleton.text, skeleton.meanings, _first_places(values)), values, skeleton.aliases

    def _may_mean_something_else(self, skeleton: _Skeleton, offset: int) -> bool:
        """Whether one of its aliases may have been defined anew between its own op and the one at this offset."""
        last_definition = self._aliases.changed_at
        return skeleton.valid_from != last_definition or offset < last_definition

    def _take_out_aliases(self, text: bytes, offset: int) -> _Skeleton:
        parts = _ALIASES.split(text)
        aliases = parts[1::2]
        self.size += len(text)
        meanings = repr((_first_places(aliases), self._aliases.meanings(aliases, offset)))
        return _Skeleton(b"\0".join(parts[::2]), tuple(aliases), meanings, min(self._aliases.changed_at, offset))


def _first_places(names: list[bytes]) -> tuple[int, ...]:
    """For each name, the place where it first occurs."""
    places: dict[bytes, int] = {}
    return tuple(map(places.setdefault, names, count()))


def name_tokens(text: bytes) -> list[tuple[bytes, bytes]]:
    """Each name with its result number. Unlike `Anonymizer`, it passes over what only looks so, within a string."""
    return [
        (found["value"] or found["alias"], found["number"] or b"")
        for found in outside_strings(Source(text, ""), 0, len(text), _NAME_TOKEN)
    ]


def renamed(message: str, old: Sequence[bytes], new: Sequence[bytes]) -> str:
    """A message about one op, in the names of another."""
    mapping = dict(zip(old, new))
    text = encode(message)
    for names in (_VALUE_NAMES, _ALIASES):
        text = names.sub(lambda found: mapping.get(found[0], found[0]), text)
    return decode(text)
