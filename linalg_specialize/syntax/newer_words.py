"""Finds, in any text, the payload ops and the attributes that an older release cannot parse."""

from __future__ import annotations

import re
from collections.abc import Callable, Collection, Container, Iterator
from functools import cache

from ..catalog.functions import FUNCTIONS
from ..catalog.releases import CATEGORY_OPS, NEWER_SCALAR_OPS, QUIRKS, RELEASES
from ..catalog.scalar_attributes import ATTRIBUTE_ROWS, attribute_releases
from ..ir.scalar_ops import FLAG_ATTRIBUTES, ROUNDING_MODES
from ..records import NamedTuple
from .skipping import tokens_in
from .source import Source, encode
from .tokens import BLANK, VALUE, WORD_END

_OPERANDS = rb"%b%b(?:%b,%b%b)*%b" % (BLANK, VALUE, BLANK, BLANK, VALUE, BLANK)
_QUOTED_OPERANDS = rb"%b\(%b\)" % (BLANK, _OPERANDS)
# #linalg.type_fn<"cast_unsigned">, or fastmath<nsz, "nnan">
_QUOTED_KEYWORD = rb'(?:\#(?:linalg|arith)\.\w+|fastmath\s*|overflow\s*)<[\w\s,]*"[\w\s,"]*>'
# dense<tensor<2xi64> : 1 : i64>
_TYPE_FIRST = rb"dense%b<%b(?:tensor|vector|!)" % (BLANK, BLANK)
# <{overflowFlags = #arith.overflow<none>}>
_DEFAULT_FLAGS = rb"[ \t]*<\s*\{\s*overflowFlags\s*=\s*\#arith\.overflow<none>\s*\}\s*>"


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
    pattern: bytes  # if it has a group, that is the word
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
    for name, releases in NEWER_SCALAR_OPS.items():
        word = encode(re.escape(name))
        yield _Search(releases, name, encode(name), rb'%b%b|"%b"%b\(' % (word, WORD_END, word, BLANK))
    # In the generic op form, newer releases print these flags even if none is set.
    pattern = rb'"arith\.trunci"%b(%b)' % (_QUOTED_OPERANDS, _DEFAULT_FLAGS)
    releases = attribute_releases("arith.trunci", "overflowFlags")
    yield _Search(releases, "'overflowFlags' on arith.trunci", b'trunci"', pattern, lambda flags: b"")
    for attribute, releases, ops in ATTRIBUTE_ROWS:
        if releases != RELEASES:
            yield from _attribute_searches(attribute, releases, ops)


def _attribute_searches(attribute: str, releases: range, ops: Collection[str]) -> Iterator[_Search]:
    """The searches for an attribute: as a property in the generic op form, and as each keyword of the custom form."""
    what = f"'{attribute}' on {' or '.join(ops)}"
    names = encode("|".join(map(re.escape, ops)))
    as_property = rb'"(?:%b)"%b%b<%b\{[^{}]*\b%b\b' % (names, _QUOTED_OPERANDS, BLANK, BLANK, encode(attribute))
    yield _Search(releases, what, encode(attribute), as_property)
    keywords = [keyword for keyword, flag in FLAG_ATTRIBUTES.items() if flag == attribute] or ROUNDING_MODES
    for keyword in map(encode, keywords):
        yield _Search(releases, what, keyword, rb"(?:%b)%b%b%b" % (names, _OPERANDS, keyword, WORD_END))


def _without_quotes(text: bytes) -> bytes:
    return text.replace(b'"', b"")


@cache
def _searches_for(release: int) -> list[_Search]:
    return [search for search in _searches() if release not in search.releases]


def newer_words(text: bytes, release: int) -> list[NewerWord]:
    """The words that a release cannot parse, in the order of the text, which must hold whole tokens."""
    words: dict[int, NewerWord] = {}  # by the start of the match
    for search in _searches_for(release):
        if search.needle not in text:
            continue
        for found in re.finditer(search.pattern, text):
            start, end = found.span(found.lastindex or 0)
            respelling = search.respell(text[start:end]) if search.respell else None
            words.setdefault(found.start(), NewerWord(start, end, search.what, respelling))
    # A match that starts within a token, or in a comment, only looks like one.
    tokens = tokens_in(Source(text, ""), 0, len(text)) if words else ()
    return [words[token.start] for token in tokens if token.start in words]


def respelled(text: bytes, release: int) -> bytes:
    for word in reversed(newer_words(text, release)):
        if word.respelling is not None:
            text = text[: word.start] + word.respelling + text[word.end :]
    return text
