"""Cuts the parser's tokens.

Three need more than a regular expression: dialect bodies, very long strings, and
ops whose custom syntax is unknown.
"""

from __future__ import annotations

import re
from collections.abc import Container
from functools import cache

from ..catalog.ops import OPS
from ..catalog.other_ops import may_have_lone_brackets
from ..ir.scalar_ops import OTHER_PURE_OPS, SCALAR_DIALECTS, SCALAR_OPS
from .grammar import load_tables
from .skipping import skip_braces, skip_group, skip_sigil_name, skip_string, skip_trivia, too_deep
from .source import Malformed, Source, decode
from .tokens import BLANK, BLOCK, COMMENT, FLOAT, INT, SHAPE, SYMBOL, VALUE, WORD
from .tree import Token

END = "$END"
# The most common types and maps are one token each, which is parsed only where its text is new.
_PLAIN = re.compile(
    rb"(?:tensor|memref)<(?:(?:\d++|\?)x){0,16}(?:f16|bf16|f32|i1|i8|i32|i64)>"
    rb"|affine_map<\(d\d(?:, d\d){0,9}\) -> \(d\d(?:, d\d){0,9}\)>"
)
_PLAIN_TERMINALS = {"tensor": "PLAIN_TYPE", "memref": "PLAIN_TYPE", "affine_map": "PLAIN_MAP"}
_PATTERNS = {b"VALUE": VALUE, b"ID": WORD, b"FLOAT": FLOAT, b"INT": INT, b"BLOCK": BLOCK, b"SYMBOL": SYMBOL}
_OPENERS = frozenset("([{<")
_CLOSERS = frozenset(")]}>")
_BRACKETS = _OPENERS | _CLOSERS


class _Lexicon:
    """The compiled patterns and the words of the grammar's terminals."""

    def __init__(self) -> None:
        self.literals, patterns = load_tables().literals, load_tables().patterns
        marks = sorted((text for text in self.literals if not text[0].isalpha()), key=len, reverse=True)
        kinds = {b"MARK": "|".join(map(re.escape, marks)).encode(), **_PATTERNS, b"OTHER": rb"(?s:.)"}
        groups = b"|".join(b"(?P<%b>%b)" % (kind, pattern) for kind, pattern in kinds.items())
        self.token = re.compile(BLANK + b"(?:%b)?" % groups)  # no group matches at the end
        self.shape = re.compile(SHAPE)
        self.scalar_type = re.compile(patterns["SCALAR_TYPE"])
        self.words = {
            **dict.fromkeys(SCALAR_OPS, "SCALAR_OP"),
            **{name: _pure_terminal(name) for name in OTHER_PURE_OPS},
            **{f"linalg.{name}": "BODY_OP" if op.has_body else "NAMED_OP" for name, op in OPS.items()},
            **self.literals,
        }


_lexicon = cache(_Lexicon)


def _pure_terminal(name: str) -> str:
    """With one terminal for all, the grammar could not tell where such an op ends."""
    if name.startswith(SCALAR_DIALECTS):
        return "TYPED_PURE_OP"
    return "PURE_CONSTANT_OP" if name.endswith(".constant") else "PURE_OP"


class Lexer:
    def __init__(self, source: Source, start: int, end: int, nesting_limit: int) -> None:
        self._source = source
        self._start = self._offset = start
        self._end = end
        self._nesting_limit = nesting_limit
        self._openers: list[int] = []
        self._lexicon = _lexicon()

    def next_token(self, expected: Container[str]) -> Token:
        """The next token. A word is a keyword, and digits start a shape, only where the parser expects one."""
        data, lexicon = self._source.data, self._lexicon
        found = lexicon.token.match(data, self._offset, self._end)
        assert found
        if (kind := found.lastgroup) is None:
            token = Token()
            token.type = END
            token.start = token.end = skip_trivia(self._source, self._end)
            return token
        at, end = found.span(kind)
        if "SHAPE" in expected and (shape := lexicon.shape.match(data, at, self._end)):
            kind, end = "SHAPE", shape.end()
        elif kind == "OTHER":
            kind, end = self._irregular(at)
        text = decode(data[at:end])
        if kind == "MARK":
            kind = lexicon.literals[text]
            if text in _BRACKETS:
                self._track_bracket(text, at)
        elif kind in ("VALUE", "SHAPE") and "/" in text:
            text = "".join(decode(re.sub(COMMENT, b"", data[at:end])).split())
        elif kind == "ID" and text in _PLAIN_TERMINALS and (plain := self._plain(text, at, expected)):
            kind, text, end = _PLAIN_TERMINALS[text], decode(plain[0]), plain.end()
        elif kind == "ID":
            kind, end = self._word(text, at, end, expected)
        token = Token(text)
        token.type, token.start = kind, at
        token.end = self._offset = end
        return token

    def _plain(self, word: str, at: int, expected: Container[str]) -> re.Match[bytes] | None:
        """A span that is no more than this is being parsed for its parts."""
        found = _PLAIN.match(self._source.data, at, self._end) if _PLAIN_TERMINALS[word] in expected else None
        return None if found and found.span() == (self._start, self._end) else found

    def _track_bracket(self, mark: str, at: int) -> None:
        """Keeps the stack of open brackets. The `<=` and `>=` of an affine set are none."""
        data, openers = self._source.data, self._openers
        if mark in _OPENERS and data[at : at + 2] != b"<=":
            openers.append(at)
            if len(openers) > self._nesting_limit:
                raise too_deep(at, self._nesting_limit)
        elif mark in _CLOSERS and openers and (mark != ">" or data[openers[-1]] == ord("<")):
            openers.pop()

    def _word(self, word: str, at: int, end: int, expected: Container[str]) -> tuple[str, int]:
        """The terminal of a word, and its end. An op of unknown syntax takes the rest of its region as one token."""
        kind = self._lexicon.words.get(word)
        if kind and kind in expected:
            return kind, end
        if "SCALAR_TYPE" in expected and self._lexicon.scalar_type.fullmatch(word):
            return "SCALAR_TYPE", end
        if "OPAQUE" in expected and ("." in word or "ID" not in expected):
            if not self._openers:
                return "OPAQUE", self._end
            if self._source.data[self._openers[-1]] == ord("{"):
                skip = skip_braces if may_have_lone_brackets(word) else skip_group
                return "OPAQUE", skip(self._source, self._openers[-1], inside=at) - 1
        return "ID", end

    def _irregular(self, at: int) -> tuple[str, int]:
        """The terminal and the end of a string, an alias, or the attribute or type of a dialect."""
        source = self._source
        char = source.data[at]
        if char == ord('"'):
            return "STRING", skip_string(source, at)
        if char not in b"#!":
            raise Malformed(at, f"unexpected character '{source.text(at, at + 4)[0]}'")
        end = skip_sigil_name(source, at)
        is_dialect = source.data[end - 1] == ord(">") or b"." in source.data[at:end]
        what = "ATTRIBUTE" if char == ord("#") else "TYPE"
        return f"DIALECT_{what}" if is_dialect else f"{what}_ALIAS", end
