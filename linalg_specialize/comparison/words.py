"""The tokens of unknown syntax, without what makes no difference: layout, comments, locations and aliases."""

from __future__ import annotations

import hashlib
import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from ..syntax.skipping import LONGEST_LEXEME, Lexeme, skip_group, skip_trivia, tokens_in
from ..syntax.source import Malformed, Source
from ..syntax.tokens import ALIAS

if TYPE_CHECKING:
    from .program import Program

_ALIAS = re.compile(ALIAS)


def words(program: Program, start: int, end: int) -> Iterator[bytes]:
    """The words of a span. Ops and values in it count by their spelling, like any other token."""
    while token := next_token(program, start, end):
        yield from spelled(program, token)
        start = token.end


def next_token(program: Program, start: int, end: int) -> Lexeme | None:
    """The next token that is part of no location, and of no skipped span."""
    source = program.source
    while token := next(tokens_in(source, start, end), None):
        if token.start in program.skipped:
            start = program.skipped[token.start]
        elif token.text == b"loc" and (opener := _parenthesis_after(source, token)):
            start = skip_group(source, opener)
        else:
            return token
    return None


def _parenthesis_after(source: Source, token: Lexeme) -> int | None:
    offset = skip_trivia(source, token.end)
    return offset if source.data[offset : offset + 1] == b"(" else None


def spelled(program: Program, token: Lexeme) -> Iterator[bytes]:
    """The words of one token. An alias stands for its definition, and weights for their digest."""
    if token.end - token.start > LONGEST_LEXEME:
        digest = hashlib.sha256()
        for piece in program.source.pieces(token.start, token.end):
            digest.update(piece)
        yield b"%b...%b" % (token.text[:16], digest.hexdigest().encode())
    elif token.kind != "sigil":
        yield token.text
    elif _ALIAS.fullmatch(token.text):
        yield from _definition(program, token.text, token.start)
    else:
        yield token.text
        for name in _ALIAS.findall(token.text):  # a dialect may resolve those in its body
            yield from _definition(program, name, token.start)


def _definition(program: Program, name: bytes, offset: int) -> Iterator[bytes]:
    try:
        alias = program.kernels.aliases.lookup(name, offset)
    except Malformed:
        yield name
    else:
        yield from words(program, alias.start, alias.end)
