"""The light AST: a node per grammar rule, with every token kept, and ways to look through it."""

from __future__ import annotations

import re

from .source import Malformed


class Token(str):
    """The text of a token. `type` is the terminal's name; `start` and `end` are offsets into the source."""

    __slots__ = ("end", "start", "type")
    type: str
    start: int
    end: int


class Tree:
    __slots__ = ("children", "rule")

    def __init__(self, rule: str, children: list[Branch]) -> None:
        self.rule = rule
        self.children = children


Branch = Tree | Token


def kind_of(branch: Branch) -> str:
    """A node's rule or a token's terminal."""
    return branch.type if isinstance(branch, Token) else branch.rule


def nodes(parent: Tree | None, *rules: str) -> list[Tree]:
    """The children that are nodes of one of these rules."""
    if parent is None:
        return []
    return [child for child in parent.children if isinstance(child, Tree) and child.rule in rules]


def node(parent: Tree | None, *rules: str) -> Tree | None:
    """The first of `nodes`."""
    for child in parent.children if parent else ():
        if isinstance(child, Tree) and child.rule in rules:
            return child
    return None


def tokens(parent: Tree | None, *terminals: str) -> list[Token]:
    """The children that are tokens of one of these terminals."""
    if parent is None:
        return []
    return [child for child in parent.children if isinstance(child, Token) and child.type in terminals]


def descendants(branch: Branch) -> list[Branch]:
    """The branch and everything below it, in the order of the text."""
    found, pending = [], [branch]
    while pending:
        found.append(branch := pending.pop())
        if isinstance(branch, Tree):
            pending += branch.children[::-1]
    return found


def leaves(branch: Branch) -> list[Token]:
    return [branch] if isinstance(branch, Token) else [each for each in descendants(branch) if isinstance(each, Token)]


def start_of(branch: Branch) -> int:
    while not isinstance(branch, Token):
        branch = branch.children[0]
    return branch.start


def end_of(branch: Branch) -> int:
    while not isinstance(branch, Token):
        branch = branch.children[-1]
    return branch.end


def op_of(operation: Tree) -> Branch:
    """An operation without its results and its location."""
    return operation.children[1 if node(operation, "results") else 0]


def type_list(parent: Tree | None) -> list[Branch]:
    """The types of a `types`, a `type_group` or a `result_types`, or of a node that holds a `types`."""
    if parent is None:
        return []
    if parent.rule == "types":
        return parent.children[::2]
    if parent.rule == "result_types" and not node(parent, "type_group"):
        return parent.children[1:]
    return type_list(node(parent, "types", "type_group"))


def properties_of(op: Tree) -> list[Branch]:
    """What stands in the angle brackets of an op's `<{...}>`, if it has them: a dictionary, or an alias of one."""
    return [properties.children[1] for properties in nodes(op, "properties")]


def dictionaries_of(op: Tree) -> list[Branch]:
    """An op's dictionary of attributes, and then that of its properties."""
    return [*nodes(op, "dictionary"), *properties_of(op)]


def integer(text: str, offset: int) -> int:
    digits = text.strip().removeprefix("-")
    if not re.fullmatch(r"0x[0-9a-fA-F]{1,16}|\d{1,19}", digits):
        raise Malformed(offset, "expected an integer of at most 64 bits")
    return int(text, 16 if "x" in digits else 10)


def fail(branch: Branch, message: str) -> Malformed:
    return Malformed(start_of(branch), message)
