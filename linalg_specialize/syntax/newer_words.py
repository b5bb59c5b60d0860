"""Finds, in any text, the payload ops, attributes and types that a release cannot parse."""

from __future__ import annotations

import re
from collections.abc import Callable, Container, Iterator
from functools import cache
from itertools import starmap

from ..catalog.functions import FUNCTIONS
from ..catalog.releases import CATEGORY_OPS, KEYWORDS_ONLY, NEWER_SCALAR_OPS, NEWER_TYPES, QUIRKS, Build
from ..catalog.scalar_attributes import ATTRIBUTE_ROWS, FLOAT_CLASS_TESTS, TYPE_RULES, has_properties
from ..ir.scalar_ops import KEYWORD_ATTRIBUTES
from ..records import NamedTuple
from .skipping import tokens_in
from .source import Source, encode
from .tokens import BLANK, COMMENT, WORD_END

_WORDS = rb"(?:[\w\s,<]|%b)*" % COMMENT
# #linalg.type_fn<"cast_unsigned">, #arith<fastmath<"nnan">>, or fastmath<nsz, "nnan">
_QUOTED_KEYWORD = rb'(?:\#(?:linalg|arith)[.\w]*|(?:fastmath|overflow)%b)<(?:%b")+%b>' % (BLANK, _WORDS, _WORDS)
# dense<tensor<2xi64> : 1 : i64>
_TYPE_FIRST = rb"dense%b<%b(?:tensor|vector|!)" % (BLANK, BLANK)


class NewerWord(NamedTuple):
    start: int
    end: int
    what: str
    respelling: bytes | None  # the same in words that every release reads, if there are any


class _Search(NamedTuple):
    """A pattern for one spelling that some releases cannot parse."""

    releases: Container[int]  # those that parse it
    what: str
    needle: bytes  # a part of every match, which spares most runs from compiling the pattern
    pattern: bytes
    respell: Callable[[bytes], bytes] | None = None


def _searches() -> Iterator[_Search]:
    """All the searches. Where two match at one place, the earlier counts."""
    yield _Search(QUIRKS["keyword in quotes"], "a keyword in quotes", b'"', _QUOTED_KEYWORD, _without_quotes)
    yield _Search(QUIRKS["type before elements"], "a dense attribute with its type first", b"dense", _TYPE_FIRST)
    yield _Search(CATEGORY_OPS, "#linalg.elementwise_kind", b"_kind<", rb"\#linalg\.elementwise_kind<")
    for name, function in FUNCTIONS.items():
        if function.kind_releases != CATEGORY_OPS:
            pattern = rb'\#linalg\.\w+<[\s"]*%b[\s"]*>' % encode(name)
            yield _Search(function.kind_releases, f"the function {name}", encode(name), pattern)
    for name, releases in NEWER_TYPES.items():
        yield _Search(releases, f"the type {name}", encode(name), rb"[\dx]*+%b%b(?!\s*=)" % (encode(name), WORD_END))


def _clues(release: int) -> Iterator[str]:
    """Each scalar op that the release refuses, and that another takes, has one of these in its text."""
    yield from ("!", "<#")  # an alias for a type, or for the properties
    yield from (name for name, releases in NEWER_SCALAR_OPS.items() if release not in releases)
    yield from (rule.clue for rule in TYPE_RULES if release not in rule.releases)
    if release not in KEYWORDS_ONLY:
        yield from FLOAT_CLASS_TESTS
    for attribute, releases, ops in ATTRIBUTE_ROWS:
        if release in KEYWORDS_ONLY or release not in releases:
            yield attribute
        if release not in releases:
            yield from (keyword for keyword, each in KEYWORD_ATTRIBUTES.items() if each == attribute)
            yield from (f'{op}"' for op in ops if not has_properties(op, release))


def _without_quotes(text: bytes) -> bytes:
    return text.replace(b'"', b"")


@cache
def _searches_for(release: int, build: frozenset[str] | None) -> tuple[list[_Search], set[bytes]]:
    """The searches and the clues. `build` is only for the cache, to which all builds of a release are equal."""
    searches = [search for search in _searches() if release not in search.releases]
    return searches, set(map(encode, _clues(release)))


def newer_words(text: bytes, release: int, expand: Callable[[bytes], bytes] = bytes) -> list[NewerWord]:
    """The words that a release cannot parse, in the order of the text, which must hold whole tokens.

    `expand` puts their definitions in place of the aliases in a part of the text.
    """
    searches, clues = _searches_for(release, release.takes if isinstance(release, Build) else None)
    words: dict[int, NewerWord] = {}  # by their starts
    for search in searches:
        for found in re.finditer(search.pattern, text) if search.needle in text else ():
            respelling = search.respell(found[0]) if search.respell else None
            words.setdefault(found.start(), NewerWord(*found.span(), search.what, respelling))
    # A match that starts within a token, or in a comment, only looks like one.
    tokens = tokens_in(Source(text, ""), 0, len(text)) if words else ()
    refused = [words[token.start] for token in tokens if token.start in words]
    if any(map(text.__contains__, clues)):
        from .scalar_words import scalar_words  # most runs never get here, and start-up counts

        refused += starmap(NewerWord, scalar_words(text, release, expand))
    return sorted(refused, key=lambda word: word.start)


def respelled(text: bytes, release: int) -> bytes:
    for word in reversed(newer_words(text, release)):
        if word.respelling is not None:
            text = text[: word.start] + word.respelling + text[word.end :]
    return text
