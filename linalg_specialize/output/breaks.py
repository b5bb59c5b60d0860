"""Gives a new op the line breaks of the one that it replaces, clause by clause."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from itertools import pairwise

from ..syntax.skipping import Lexeme, tokens_in
from ..syntax.source import Source

_MAPS = b"indexing_maps"
_CLAUSES = {b"permutation": b"dimensions", b"kind": b"<"}  # the words that start like clauses
_OPENERS, _CLOSERS = (b"(", b"[", b"{", b"<"), (b")", b"]", b"}", b">")
_SEPARATORS = (b",", b":", b"=")
_LAST_LINE = re.compile(rb"\r?\n[ \t]*\Z")


def with_breaks_of(old: bytes, new: bytes) -> bytes:
    """Both texts run from an op's results to its end."""
    breaks: dict[Hashable, bytes] = {}
    for (start, end), places in _gaps(old):
        if line := _LAST_LINE.search(old, start, end):
            breaks = dict.fromkeys(places, line[0]) | breaks
    if "first entry" in breaks:  # a generic's maps, which another op may have outside braces
        breaks.setdefault(_MAPS, breaks["first entry"])
    pieces, copied = [], 0
    for (start, end), places in _gaps(new):
        if found := next(filter(None, map(breaks.get, places)), None):
            pieces += [new[copied:start], found]
            copied = end
    return b"".join([*pieces, new[copied:]])


def _gaps(text: bytes) -> Iterator[tuple[tuple[int, int], list[Hashable]]]:
    """The span before each token that may start a line, with the names of that place. The first name fits best."""
    tokens = list(tokens_in(Source(text, ""), 0, len(text)))
    name = next(at for at, token in enumerate(tokens) if token.kind in ("word", "string"))
    if name:
        yield (tokens[name - 1].end, tokens[name].start), ["name"]
    for start, end in _clauses(tokens, name + 1):
        clause = tokens[start:end]
        for at, places in _places_in_region(clause) if _is_region(clause) else _places_in(clause):
            yield (tokens[start + at - 1].end, tokens[start + at].start), places


def _clauses(tokens: Sequence[Lexeme], first: int) -> Iterator[tuple[int, int]]:
    """Such as `ins(...)`, `{...}`, `dimensions = [1]` or `-> tensor<4xf32>`."""
    start, depth = first, 0
    for at in range(first, len(tokens)):
        before, text = tokens[at - 1].text, tokens[at].text
        goes_on = (
            before in (b"=", b"->", b":") or text == b"=" or (text in (b"(", b"<") and tokens[at - 1].kind == "word")
        )
        if at > first and not depth and not goes_on:
            yield start, at
            start = at
        depth += (text in _OPENERS) - (text in _CLOSERS)
    yield start, len(tokens)


def _is_region(clause: Sequence[Lexeme]) -> bool:
    return any(token.text.strip(b'"') == b"linalg.yield" for token in clause)


def _places_in(clause: Sequence[Lexeme]) -> Iterator[tuple[int, list[Hashable]]]:
    """A place is known by the mark before or after it. An entry of a dictionary counts as a clause of its own."""
    first = clause[0].text
    is_dictionary = b"{" in (token.text for token in clause[:3])
    subject, marks, depth = _CLAUSES.get(first, first), Counter[bytes](), 0
    entry_depth = 2 if first == b"<" else 1  # properties are in `<{`
    subject = b"attributes" if is_dictionary else subject
    yield 0, [subject, b"attributes"] if subject == _MAPS else [subject]
    for at, (before, token) in enumerate(pairwise(clause), start=1):
        depth += (before.text in _OPENERS) - (before.text in _CLOSERS)
        if is_dictionary and depth == entry_depth and before.text in (b"{", b","):
            subject, marks = _CLAUSES.get(token.text, token.text), Counter()
            yield at, ["first entry"] if before.text == b"{" else [subject, "next entry"]
        elif is_dictionary and token.text == b"}" and depth == entry_depth:
            yield at, ["last entry"]
        elif depth <= (entry_depth + 1 if is_dictionary else 1):
            marks[before.text] += 1
            places: list[Hashable] = []
            if before.text in (*_OPENERS, *_SEPARATORS):
                places.append((subject, before.text, marks[b":"], marks[before.text]))
            if token.text in (*_CLOSERS, b":"):
                places.append((subject, token.text))
            yield at, places
            if before.text == b":":
                marks[b","] = 0  # the types count anew


def _places_in_region(region: Sequence[Lexeme]) -> Iterator[tuple[int, list[Hashable]]]:
    """Its start, and the lines within it: its label, its ops and its end."""
    yield 0, ["region"]
    for at, token in enumerate(region[1:], start=1):
        starts_op = (token.kind == "value" and region[at + 1].text == b"=") or token.text.strip(b'"') == b"linalg.yield"
        if token.kind == "block" or starts_op or (token.text == b"}" and at >= len(region) - 2):
            yield at, ["op" if starts_op else token.kind]
