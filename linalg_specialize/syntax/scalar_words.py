"""Holds the scalar ops in any text against a release.

It goes by tokens, as the parser gives up on a region at its first op of unknown syntax.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from itertools import pairwise

from ..catalog.releases import KEYWORDS_ONLY, NEWER_SCALAR_OPS, RELEASES
from ..catalog.scalar_attributes import (
    FLOAT_CLASS_TESTS,
    attribute_releases,
    has_properties,
    keyword_releases,
    refused_types,
)
from ..ir.scalar_ops import (
    CONSTANT_OPS,
    FLAG_ATTRIBUTES,
    KEYWORD_ATTRIBUTES,
    OTHER_PURE_OPS,
    ROUNDING_MODES,
    SCALAR_DIALECTS,
    SCALAR_OPS,
    UNIT_FLAGS,
)
from .op_ends import types_end
from .skipping import Lexeme, skip_group, skip_trivia, skip_value, tokens_in
from .source import Source, decode, encode, unquoted
from .tokens import ALIAS, COMMENT

Span = tuple[int, int]
Finding = tuple[int, int, str, bytes | None]  # the fields of a `NewerWord`

_OPS = {name for name in (*SCALAR_OPS, *OTHER_PURE_OPS, *CONSTANT_OPS) if name.startswith(SCALAR_DIALECTS)}
_FLAG_VALUE = rb"\#arith(?:\.\w+|(<)\w+)(?P<cases><[^<>]*>)(?(1)>)|(?P<alias>%b)" % ALIAS


def scalar_words(text: bytes, release: int, expand: Callable[[bytes], bytes]) -> Iterator[Finding]:
    """What the release refuses or ignores in each op of arith, math and complex."""
    source = Source(text, "")
    for token, following in pairwise(tokens_in(source, 0, len(text))):
        # An attribute may have the name of an op.
        is_op = following.text == b"(" if token.kind == "string" else following.text not in (b"=", b",")
        if is_op and unquoted(decode(token.text)) in _OPS:
            yield from _WrittenScalar(source, token, expand).findings(release)


class _WrittenScalar:
    """The parts of one op, in either op form or as the short body of a linalg.map."""

    def __init__(self, source: Source, name: Lexeme, expand: Callable[[bytes], bytes]) -> None:
        self._source = source
        self._expand = expand
        self._name = unquoted(decode(name.text))
        self._span = name.start, name.end
        self._is_quoted = name.kind == "string"
        self._is_short = False
        self._attributes: list[str] = []  # those that its keywords stand for
        self._braces: Span | None = None
        self._properties: Span | None = None  # with the blanks before them
        self._types = b""
        self._read(name.end)

    def _read(self, end: int) -> None:
        source = self._source
        while token := next(tokens_in(source, end, source.size), None):
            before, end = end, token.end
            if token.text in (b"(", b"[", b"{", b"<"):
                end = skip_group(source, token.start)
            if token.text == b"{":
                self._braces = token.start, end
            elif token.text == b"<" and self._is_quoted:
                is_on_its_line = not source.data[before : token.start].strip(b" \t")
                self._properties = before if is_on_its_line else token.start, end
            elif token.text == b":":
                self._types = source.data[end : types_end(source, skip_trivia(source, end))]
                return
            elif token.text in (b"}", b"=") or (token.kind == "word" and b"." in token.text):
                # It has no types: `{ arith.addf }`, or `arith.constant true` before the next op.
                self._is_short = self._name not in CONSTANT_OPS
                return
            elif attribute := KEYWORD_ATTRIBUTES.get(unquoted(decode(token.text))):
                self._attributes.append(attribute)

    def findings(self, release: int) -> Iterator[Finding]:
        name = self._name
        if release not in NEWER_SCALAR_OPS.get(name, RELEASES):
            yield *self._span, name, None
        if what := refused_types(name, decode(re.sub(COMMENT, b"", self._expand(self._types))), release):
            yield *self._span, what, None
        for attribute in self._attributes:
            if release not in keyword_releases(name, attribute):
                how = " as a keyword" if release in attribute_releases(name, attribute) else ""
                yield *self._span, f"'{attribute}'{how} on {name}", None
        if self._properties:
            yield from self._of_properties(self._properties, release)
        if self._braces and release in KEYWORDS_ONLY and not (self._is_quoted or self._is_short):
            yield from self._of_braces(self._braces, release)

    def _of_properties(self, span: Span, release: int) -> Iterator[Finding]:
        name, text = self._name, self._source.data[slice(*span)]
        entries = _entries(self._expand(text))
        lacking = [each for each in entries if (known := attribute_releases(name, each)) and release not in known]
        if lacking or not has_properties(name, release):
            # In the generic op form, newer releases print flags even if none is set.
            says_nothing = all(value.endswith(b"<none>") for value in entries.values()) and b"//" not in text
            what = f"'{lacking[0]}'" if lacking else "<{...}>"
            yield *span, f"{what} on {name}", b"" if says_nothing else None

    def _of_braces(self, span: Span, release: int) -> Iterator[Finding]:
        entries = _entries(self._source.data[slice(*span)])
        if own := [each for each in entries if release in attribute_releases(self._name, each)]:
            has_keywords = len(own) == len(entries) and self._name not in FLOAT_CLASS_TESTS  # not in every build
            keywords = self._as_keywords(entries, span) if has_keywords else None
            yield *span, f"'{own[0]}' in braces on {self._name}", keywords

    def _as_keywords(self, entries: dict[str, bytes], span: Span) -> bytes | None:
        """The keywords that can stand where the braces do. A rounding mode must come before the flags."""
        data = self._source.data
        is_in_order = self._attributes in ([], ["roundingmode"]) and entries.keys().isdisjoint(self._attributes)
        in_order = sorted(entries.items(), key=lambda entry: entry[0] != "roundingmode")
        keywords = [keyword for attribute, value in in_order if (keyword := _as_keyword(attribute, value))]
        if not is_in_order or len(keywords) < len(entries) or b"//" in data[slice(*span)]:
            return None
        blank = b"" if data[span[0] - 1 : span[0]].isspace() else b" "
        return blank + b" ".join(keywords)


def _entries(text: bytes) -> dict[str, bytes]:
    """The values of the first dictionary in a text, by name. That of a unit attribute is empty."""
    source, entries = Source(text, ""), {}
    end = next((token.end for token in tokens_in(source, 0, len(text)) if token.text == b"{"), len(text))
    while (name := next(tokens_in(source, end, len(text)), None)) and name.text != b"}":
        start = end = name.end
        if text[(equals := skip_trivia(source, end)) : equals + 1] == b"=":
            end = skip_value(source, start := skip_trivia(source, equals + 1))
        if name.text != b",":
            entries[unquoted(decode(name.text))] = text[start:end]
    return entries


def _as_keyword(attribute: str, value: bytes) -> bytes | None:
    if attribute == "roundingmode":
        case = re.fullmatch(rb"([0-4])\s*:\s*i32", value)
        return encode(ROUNDING_MODES[int(case[1])]) if case else None
    for keyword, flag in FLAG_ATTRIBUTES.items():
        if flag == attribute and keyword in UNIT_FLAGS:
            return None if value else encode(keyword)
        if flag == attribute and (found := re.fullmatch(_FLAG_VALUE, value)):
            return encode(keyword) + (found["cases"] or b" " + found["alias"])
    return None
