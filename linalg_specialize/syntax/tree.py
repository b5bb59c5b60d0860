"""Access to the parser's trees, which keep every token."""

from __future__ import annotations

import re

from lark import Token

from .parser import Branch, Node
from .source import Malformed, decode, encode

_ESCAPES = {b"n": b"\n", b"t": b"\t"}


def kind_of(branch: Branch) -> str:
    """A node's rule or a token's terminal."""
    return branch.type if isinstance(branch, Token) else branch.data


def nodes(parent: Node | None, *rules: str) -> list[Node]:
    return (
        [child for child in parent.children if not isinstance(child, Token) and child.data in rules] if parent else []
    )


def node(parent: Node | None, *rules: str) -> Node | None:
    return next(iter(nodes(parent, *rules)), None)


def tokens(parent: Node | None, *terminals: str) -> list[Token]:
    return (
        [child for child in parent.children if isinstance(child, Token) and child.type in terminals] if parent else []
    )


def leaves(branch: Branch) -> list[Token]:
    if isinstance(branch, Token):
        return [branch]
    return [token for child in branch.children for token in leaves(child)]


def start_of(branch: Branch) -> int:
    while not isinstance(branch, Token):
        branch = branch.children[0]
    return branch.start_pos or 0


def end_of(branch: Branch) -> int:
    while not isinstance(branch, Token):
        branch = branch.children[-1]
    return branch.end_pos or 0


def type_list(parent: Node | None) -> list[Branch]:
    """The types of a `types`, a `type_group` or a `result_types`, or of a node that holds a `types`."""
    if parent is None:
        return []
    if parent.data == "types":
        return parent.children[::2]
    if parent.data == "result_types" and not node(parent, "type_group"):
        return parent.children[1:]
    return type_list(node(parent, "types", "type_group"))


def unquoted(token: Token) -> str:
    """The text that a name or a string literal stands for."""
    if token.type != "STRING":
        return str(token)

    def unescape(found: re.Match[bytes]) -> bytes:
        return bytes.fromhex(found[1].decode()) if len(found[1]) == 2 else _ESCAPES.get(found[1], found[1])

    return decode(re.sub(rb"\\([0-9a-fA-F]{2}|.)", unescape, encode(token[1:-1]))) if "\\" in token else token[1:-1]


def integer(text: str, offset: int) -> int:
    digits = text.strip().removeprefix("-")
    if not re.fullmatch(r"0x[0-9a-fA-F]{1,16}|\d{1,19}", digits):
        raise Malformed(offset, "expected an integer of at most 64 bits")
    return int(text, 16 if "x" in digits else 10)


def fail(branch: Branch, message: str) -> Malformed:
    return Malformed(start_of(branch), message)
