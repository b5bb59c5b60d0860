"""Feeds a span of the source to Lark's LALR parser.

The tokens are cut here, from the grammar's terminals, because three of them need more than a regular
expression: dialect bodies, very long strings, and ops whose custom syntax is unknown.
"""

from __future__ import annotations

import re
from collections.abc import Container
from functools import cache

from lark import Token, Tree
from lark.exceptions import UnexpectedToken
from lark.parsers.lalr_parser_state import ParserState

from ..catalog.ops import OPS
from ..ir.scalar_ops import SCALAR_OPS
from ..limits import MAX_FILE_NESTING, MAX_OP_NESTING
from .grammar import load_grammar
from .skipping import skip_group, skip_sigil_name, skip_string, skip_trivia, too_deep
from .source import Malformed, Source, decode

Node = Tree[Token]
Branch = Node | Token

_PATTERNS = ("VALUE", "ID", "FLOAT", "INT", "BLOCK", "SYMBOL")
_DESCRIPTIONS = {
    "SCALAR_TYPE": "a type",
    "OPAQUE": "an op",
    "VALUE": "a value",
    "ID": "a name",
    "INT": "a number",
    "$END": "the end of the op",
}


class _Lexicon:
    def __init__(self) -> None:
        _, self.literals, patterns = load_grammar()
        marks = sorted((text for text in self.literals if not text[0].isalpha()), key=len, reverse=True)
        choices = [f"(?P<MARK>{'|'.join(map(re.escape, marks))})", *(f"(?P<{n}>{patterns[n]})" for n in _PATTERNS)]
        self.token = re.compile(rf"(?>\s*(?://[^\r\n]*\s*)*)(?:{'|'.join(choices)}|(?P<OTHER>(?s:.)))?".encode())
        self.shape = re.compile(patterns["SHAPE"].encode())
        self.scalar_type = re.compile(patterns["SCALAR_TYPE"])
        self.words = {
            **dict.fromkeys(SCALAR_OPS, "SCALAR_OP"),
            **{f"linalg.{name}": "BODY_OP" if op.has_body else "NAMED_OP" for name, op in OPS.items()},
            **self.literals,
        }

    def word_kind(self, word: str, expected: Container[str]) -> str:
        kind = self.words.get(word)
        if kind and kind in expected:
            return kind
        if "SCALAR_TYPE" in expected and self.scalar_type.fullmatch(word):
            return "SCALAR_TYPE"
        return "OPAQUE" if "OPAQUE" in expected and ("." in word or "ID" not in expected) else "ID"


@cache
def _lexicon() -> _Lexicon:
    return _Lexicon()


def parse_span(source: Source, start: int, end: int, rule: str) -> Branch:
    """Tokens carry offsets into the source as `start_pos` and `end_pos`."""
    lexicon, data = _lexicon(), source.data
    table = load_grammar().parsers[rule]
    parser = ParserState(table, None)  # type: ignore[arg-type]
    nesting_limit = MAX_FILE_NESTING if rule == "file" else MAX_OP_NESTING
    openers: list[int] = []
    offset = start
    while True:
        expected = table.states[parser.state_stack[-1]]
        found = lexicon.token.match(data, offset, end)
        assert found
        if (kind := found.lastgroup) is None:
            kind, at, offset = "$END", skip_trivia(source, end), end
        else:
            at, offset = found.span(kind)
        if "SHAPE" in expected and (shape := lexicon.shape.match(data, at, end)):
            kind, offset = "SHAPE", shape.end()
        elif kind == "OTHER":
            kind, offset = _irregular_token(source, at)
        text = decode(data[at:offset])
        if kind == "MARK":
            kind = lexicon.literals[text]
            if text in "([{" or (text == "<" and "EQUAL" not in expected and data[offset : offset + 1] != b"="):
                openers.append(at)
                if len(openers) > nesting_limit:
                    raise too_deep(at, nesting_limit)
            elif openers and text in ")]}>" and (text != ">" or data[openers[-1]] == ord("<")):
                openers.pop()
        elif kind == "ID" and (kind := lexicon.word_kind(text, expected)) == "OPAQUE":
            in_region = openers and data[openers[-1]] == ord("{")
            offset = skip_group(source, openers[-1], inside=at) - 1 if in_region else end if not openers else offset
            kind = kind if in_region or not openers else "ID"
        token = Token(kind, text, at, end_pos=offset)
        try:
            result: Branch = parser.feed_token(token, kind == "$END")
        except UnexpectedToken as error:
            raise _unexpected(source, token, error.expected) from None
        if kind == "$END":
            return result


def _irregular_token(source: Source, at: int) -> tuple[str, int]:
    char = source.data[at]
    if char == ord('"'):
        return "STRING", skip_string(source, at)
    if char not in b"#!":
        raise Malformed(at, f"unexpected character '{source.text(at, at + 4)[0]}'")
    end = skip_sigil_name(source, at)
    is_dialect = source.data[end - 1] == ord(">") or b"." in source.data[at:end]
    what = "ATTRIBUTE" if char == ord("#") else "TYPE"
    return f"DIALECT_{what}" if is_dialect else f"{what}_ALIAS", end


def _unexpected(source: Source, token: Token, expected: set[str]) -> Malformed:
    at = token.start_pos or 0
    spellings = {name: f"'{text}'" for text, name in _lexicon().literals.items()}
    wanted = sorted(spellings.get(name) or _DESCRIPTIONS.get(name, "") for name in expected)
    if "AFFINE_MAP" in expected:
        wanted = ["an attribute"]
    elif "SCALAR_TYPE" in expected:
        wanted = ["a type"]
    word = re.match(r"[\w$.%#!^@-]{1,40}|\S", source.text(at, at + 160))
    found = f"'{word[0]}'" if word else "the end of the file"
    wanted = [choice for choice in wanted if choice]
    return Malformed(
        at, f"expected {' or '.join(wanted)}, found {found}" if 0 < len(wanted) < 7 else f"unexpected {found}"
    )


def require_transparent(source: Source) -> None:
    """Parses the whole file, and refuses the first op whose custom syntax the grammar does not know."""
    source.require_text()
    tree = parse_span(source, source.start, source.size, "file")
    assert isinstance(tree, Tree)
    children = (child for operation in tree.find_data("operation") for child in operation.children)
    opaque = [(child.start_pos or 0, str(child)) for child in children if isinstance(child, Token)]
    if opaque:
        offset, name = min(opaque)
        advice = "--strict needs the generic op form (mlir-opt --mlir-print-op-generic)"
        raise Malformed(offset, f"the custom syntax of {name} is opaque; {advice}")
