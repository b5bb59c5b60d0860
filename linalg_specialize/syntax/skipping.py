"""Finds where a piece of MLIR text ends without parsing it. Each function returns the offset just past it."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from functools import cache

from ..limits import MAX_FILE_NESTING
from ..records import NamedTuple
from . import tokens
from .source import Malformed, Source

CLOSERS = dict(zip(b"([{<", b")]}>"))

_TRIVIA = re.compile(tokens.BLANK)
_SHORT_STRING = re.compile(tokens.SHORT_STRING)
_WORD = re.compile(rb"-?%b(?:%b|%b)|%b|%b|" % (tokens.BLANK, tokens.FLOAT, tokens.INT, tokens.SYMBOL, tokens.WORD))
_PLAIN_ATOM = re.compile(rb"(?:tensor|memref|dense_resource)<[\w?.]*+>")
_JOINT = re.compile(rb"%b(?:->|:)%b" % (tokens.BLANK, tokens.BLANK))  # as in `1.0 : f32`, and twice in `@a::@b`
_SIGIL_NAME = re.compile(rb"%b|[#!]" % tokens.SIGIL_NAME)
# A bounded run of plain text, such as rows of numbers; then whatever can open, close or hide a bracket.
_PLAIN_TEXT = rb'[^][(){}"<>/#!]{0,16384}+'
_MARK = re.compile(
    rb'%b(?:\[%b\]%b){0,64}(?:(?<=-)>|(?P<mark>[][(){}"<>]|//|%b<)|[/#!])?' % (*[_PLAIN_TEXT] * 3, tokens.SIGIL_NAME)
)


def skip_trivia(source: Source, offset: int) -> int:
    found = _TRIVIA.match(source.data, offset)
    assert found
    return found.end()


def skip_string(source: Source, start: int) -> int:
    data = source.data
    if short := _SHORT_STRING.match(data, start):
        return short.end()
    offset = start + 1
    while (quote := source.find(b'"', offset, source.size)) >= 0 and source.find(b"\n", offset, quote) < 0:
        escape = quote
        while data[escape - 1] == ord("\\"):
            escape -= 1
        offset = quote + 1
        if (quote - escape) % 2 == 0:
            return offset
    raise Malformed(start, "this string is never closed")


def unclosed(source: Source, opener: int) -> Malformed:
    return Malformed(opener, f"this '{chr(source.data[opener])}' is never closed; is the file cut short?")


def mismatched(source: Source, opener: int | None, closer: int) -> Malformed:
    found = chr(source.data[closer])
    if opener is None:
        return Malformed(closer, f"this '{found}' closes nothing")
    line, column = source.locate(closer)
    return Malformed(opener, f"this '{chr(source.data[opener])}' is not closed before the '{found}' at {line}:{column}")


def too_deep(offset: int, limit: int) -> Malformed:
    return Malformed(offset, f"brackets nest more than {limit} deep")


def skip_group(source: Source, start: int, *, raw: bool = False, inside: int | None = None) -> int:
    """Skips from a bracket to its partner, or from `inside` on if that is given.

    A dialect's `<body>` is `raw`: it has no comments, and every `<` in it opens. Elsewhere `<` and `>` may be
    comparisons, so they count only directly within angle brackets.
    """
    data = source.data
    stack = [start]
    offset = start + 1 if inside is None else inside
    while stack:
        found = _MARK.match(data, offset)
        if not found or found.end() == offset:
            raise unclosed(source, stack[-1])
        at, offset = found.start("mark"), found.end()
        char, top = data[at] if at >= 0 else ord(" "), data[stack[-1]]
        if char in b"([{" or (char == ord("<") and (raw or top == char)):
            stack.append(at)
        elif char in b")]}" or (char == ord(">") and top == ord("<")):
            while raw and char != ord(">") and data[stack[-1]] == ord("<") and len(stack) > 1:
                stack.pop()  # it was a less-than sign
            if CLOSERS[data[stack[-1]]] != char:
                raise mismatched(source, stack[-1], at)
            stack.pop()
        elif char == ord('"'):
            offset = skip_string(source, at)
        elif char == ord("/") and not raw:
            offset = skip_trivia(source, at)
        elif char in b"#!" and raw:
            stack.append(offset - 1)
        elif char in b"#!":
            offset = skip_group(source, offset - 1, raw=True)
        if len(stack) > MAX_FILE_NESTING:
            raise too_deep(at, MAX_FILE_NESTING)
        source.reached(offset)
    return offset


def skip_braces(source: Source, start: int, inside: int) -> int:
    """Skips from `inside` to the partner of a brace, whatever the other brackets do."""
    depth = 1
    for brace in outside_strings(source, inside, source.size, rb"[{}]"):
        if not (depth := depth + (1 if brace[0] == b"{" else -1)):
            return brace.end()
    raise unclosed(source, start)


def skip_sigil_name(source: Source, start: int) -> int:
    """Skips `#name` or `!name`, and the dialect's body if one follows."""
    found = _SIGIL_NAME.match(source.data, start)
    assert found
    end = found.end()
    return skip_group(source, end, raw=True) if source.data[end : end + 1] == b"<" else end


def skip_atom(source: Source, start: int) -> int:
    """Skips a type or an attribute, up to any `: type` or `-> results` that continues it."""
    data = source.data
    if plain := _PLAIN_ATOM.match(data, start):
        return plain.end()
    first = data[start : start + 1]
    if first in (b"#", b"!"):
        return skip_sigil_name(source, start)
    if first in (b"(", b"[", b"{"):
        return skip_group(source, start)
    word = _WORD.match(data, start)
    assert word
    end = word.end()
    if not word[0] and data[end : end + 1] == b'"':
        return skip_string(source, end)
    for opener in b"(" if word[0] == b"loc" else b"[<" if word[0] == b"distinct" else b"<":
        following = skip_trivia(source, end)
        if data[following : following + 1] == bytes([opener]):
            end = skip_group(source, following)
    return end


def skip_value(source: Source, start: int) -> int:
    """Skips a whole type or attribute."""
    end = skip_atom(source, start)
    while joint := _JOINT.match(source.data, end):
        end = skip_atom(source, joint.end())
    return end


def outside_strings(source: Source, start: int, end: int, wanted: bytes) -> Iterator[re.Match[bytes]]:
    """The matches of `wanted` that are in no string, comment or dialect body. It may itself match comments."""
    pattern = _wanted_or_hidden(wanted)
    while found := pattern.search(source.data, start, end):
        start = found.end()
        match found.lastgroup:
            case "string":
                start = skip_string(source, found.start())
            case "attribute_body" | "type_body":
                start = skip_group(source, start - 1, raw=True)
            case "comment":
                pass
            case _:
                yield found
        source.reached(start)


@cache
def _wanted_or_hidden(wanted: bytes) -> re.Pattern[bytes]:
    """An empty group ends each choice and names it. A search is quicker where all choices start with a character."""
    hidden = rb'"(?P<string>)|\#%b<(?P<attribute_body>)|!%b<(?P<type_body>)' % (tokens.SUFFIX, tokens.SUFFIX)
    return re.compile(b"%b|%b|%b(?P<comment>)" % (hidden, wanted, tokens.COMMENT))


class Lexeme(NamedTuple):
    """`kind` is value, block, sigil, symbol, string, number, word, mark or weights. A sigil name includes its body.

    Weights are a `dense<...>`, whose numbers may be millions.
    """

    kind: str
    start: int
    end: int
    text: bytes  # only the start of a very long one


LONGEST_LEXEME = 2**16


@cache
def _any_token() -> re.Pattern[bytes]:
    kinds = {
        b"value": tokens.VALUE,
        b"block": tokens.BLOCK,
        b"sigil": tokens.SIGIL_NAME,
        b"symbol": tokens.SYMBOL,
        b"string": b'"',
        b"number": tokens.FLOAT + b"|" + tokens.INT,
        b"word": tokens.WORD,
        b"mark": rb"->|[<>]=|\S",
    }
    return re.compile(tokens.BLANK + b"(?:%b)" % b"|".join(b"(?P<%b>%b)" % pair for pair in kinds.items()))


def tokens_in(source: Source, start: int, end: int) -> Iterator[Lexeme]:
    """The tokens of any text, whatever its syntax."""
    pattern, data = _any_token(), source.data
    while found := pattern.match(data, start, end):
        kind = str(found.lastgroup)
        at, start = found.span(kind)
        if kind in ("string", "sigil"):
            start = (skip_string if kind == "string" else skip_sigil_name)(source, at)
        elif (
            kind == "word"
            and data[at:start] == b"dense"
            and data[(after := skip_trivia(source, start)) : after + 1] == b"<"
        ):
            kind, start = "weights", skip_group(source, after)
        yield Lexeme(kind, at, start, data[at : min(start, at + LONGEST_LEXEME)])


def comments_in(source: Source, start: int, end: int) -> Iterable[tuple[int, int]]:
    if source.find(b"//", start, end) < 0:
        return ()
    return (found.span() for found in outside_strings(source, start, end, tokens.COMMENT))
