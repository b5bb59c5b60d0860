"""The tokens of unknown syntax, without what makes no difference: layout, comments, locations and aliases."""

from __future__ import annotations

import hashlib
import re
from collections.abc import Iterator

from ..syntax.skipping import LONGEST_LEXEME, Lexeme, skip_group, skip_trivia, tokens_in
from ..syntax.source import Malformed
from ..syntax.tokens import ALIAS
from .program import Program

_ALIAS = re.compile(ALIAS)


def words(program: Program, start: int, end: int) -> Iterator[bytes]:
    """Those of a span in which no op or value needs to be told apart."""
    while token := next_token(program, start, end):
        yield from spelled(program, token)
        start = token.end


def next_token(program: Program, start: int, end: int) -> Lexeme | None:
    source = program.source
    while token := next(tokens_in(source, start, end), None):
        if token.start in program.skipped:
            start = program.skipped[token.start]
            continue
        if token.text != b"loc" or source.data[(opener := skip_trivia(source, token.end)) : opener + 1] != b"(":
            return token
        start = skip_group(source, opener)
    return None


def spelled(program: Program, token: Lexeme) -> Iterator[bytes]:
    """An alias stands for its definition, and weights for their digest."""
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
