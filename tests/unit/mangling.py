"""Small edits of MLIR text, token by token. Unlike random bytes, many of them leave the text valid."""

from __future__ import annotations

import re
from random import Random

from linalg_specialize.catalog.ops import OPS
from linalg_specialize.ir.scalar_ops import SCALAR_OPS

_TOKEN = re.compile(r'\s+|//[^\r\n]*|"[^"\n]*"|->|[%#!^@][\w$.-]*(?:#\d+)?|\d[\w.+-]*|[\w$.]+|.')
_FAMILIES = [
    list(SCALAR_OPS),
    [f"linalg.{name}" for name in OPS],
    ["f32", "f16", "bf16", "i1", "i8", "i32", "index", "ui8", "i0", "complex<f32>", "vector<2xf32>", "!a.b<{>}"],
    ['"parallel"', '"reduction"', '"window"'],
    ["tensor", "memref", "vector"],
    ["+", "-", "*", "floordiv", "ceildiv", "mod"],
    ["0", "1", "2", "-1", "1.0", "0x7FC00000", "99999999999999999999", "1.0e999"],
]
_STRAYS = [*'()[]{}<>,:="#!%^@?\\', "->", "//", "// -----\n", "loc(unknown)", "{a = 1}", "{-#", "attrs", "\r", "\xe9"]
_TRIVIA = [" ", "\t", "\n", "\r\n", "\n\n  ", ' // a } comment " with %0 linalg.generic {\n']


def with_other_layout(text: str, random: Random) -> str:
    """The same tokens, with other blanks and more comments between them."""
    tokens = _TOKEN.findall(text)
    for at in range(1, len(tokens)):
        if tokens[at].isspace() and not tokens[at - 1].startswith("//") and random.random() < 0.3:
            tokens[at] = random.choice(_TRIVIA)
    return "".join(tokens)


def mangled(text: str, random: Random) -> str:
    tokens = _TOKEN.findall(text) or [""]
    at = random.randrange(len(tokens))
    token, end = tokens[at], at + random.choice((1, 1, 2, 3, 8))
    match random.randrange(8):
        case 0:
            del tokens[at:end]
        case 1:
            tokens.insert(random.randrange(len(tokens)), "".join(tokens[at:end]))
        case 2:
            tokens.insert(at, random.choice(_STRAYS))
        case 3:
            tokens.insert(at, random.choice(_TRIVIA))
        case 4:
            lines = text.splitlines(keepends=True) or [""]
            lines.insert(random.randrange(len(lines)), random.choice(lines))
            return "".join(lines)
        case 5:
            tokens[at] = random.choice([each for each in tokens if each[:1] == token[:1]])
        case _:
            family = random.choice(_FAMILIES)
            old, new = random.choice([each for each in tokens if each in family] or [token]), random.choice(family)
            return text.replace(old, new, random.choice((1, -1)))
    return "".join(tokens)
