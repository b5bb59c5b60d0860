"""Runs the grammar's LALR tables over a span of the source. It builds the trees that Lark's own parser builds."""

from __future__ import annotations

import re
from collections.abc import Collection

from ..limits import MAX_FILE_NESTING, MAX_OP_NESTING
from .grammar import actions, load_tables
from .lexer import END, Lexer
from .source import Malformed, Source
from .tree import Branch, Token, Tree, fail

_DESCRIPTIONS = {"OPAQUE": "an op", "VALUE": "a value", "ID": "a name", "INT": "a number", END: "the end of the op"}
_MOST_CHOICES = 6


def parse_span(source: Source, start: int, end: int, rule: str) -> Branch:
    return _parse(source, start, end, rule)[0]


def _parse(source: Source, start: int, end: int, rule: str, only: str | None = None) -> list[Branch]:
    """A list of the one tree. With `only`, the tokens of that terminal instead, as a whole file's tree is huge."""
    tables = load_tables()
    rules = tables.rules
    first_state, final_state = tables.starts[rule]
    lexer = Lexer(source, start, end, MAX_FILE_NESTING if rule == "file" else MAX_OP_NESTING)
    next_token, row = lexer.next_token, actions(first_state)
    branches: list[Branch] = []  # the children of all open rules
    # For each symbol that has been read: the actions before it, and where its branches start.
    rows: list[dict[str, int]] = []
    starts: list[int] = []
    while True:
        token = next_token(row)
        # Reduce as often as the token allows, then shift it.
        while (action := row.get(token.type)) is not None and action < 0:
            name, length, is_inlined, lone_child_stands_in = rules[~action]
            if not length:
                rows.append(row)
                starts.append(len(branches))
            elif length > 1:
                del rows[1 - length :], starts[1 - length :]
            if not (is_inlined or only or (lone_child_stands_in and len(branches) == starts[-1] + 1)):
                branches[starts[-1] :] = [Tree(name, branches[starts[-1] :])]
            row = actions(state := rows[-1][name])
            if state == final_state and token.type == END:
                return branches
        if action is None:
            raise _unexpected(source, token, row)
        rows.append(row)
        starts.append(len(branches))
        row = actions(action)
        if only is None or token.type == only:
            branches.append(token)
        else:
            source.reached(token.start)


def _unexpected(source: Source, token: Token, expected: Collection[str]) -> Malformed:
    names = {name: f"'{text}'" for text, name in load_tables().literals.items()} | _DESCRIPTIONS
    wanted = sorted(names[symbol] for symbol in expected if symbol in names)
    if "SCALAR_TYPE" in expected:
        wanted = ["an attribute" if "AFFINE_MAP" in expected else "a type"]
    word = re.match(r"[\w$.%#!^@-]{1,40}|\S", source.text(token.start, token.start + 160))
    found = f"'{word[0]}'" if word else "the end of the file"
    if not 0 < len(wanted) <= _MOST_CHOICES:
        return Malformed(token.start, f"did not expect {found}")
    return Malformed(token.start, f"expected {' or '.join(wanted)}, found {found}")


def require_transparent(source: Source) -> None:
    """Parses the whole file, and refuses the first op whose custom syntax the grammar does not know."""
    source.require_text()
    if opaque := _parse(source, source.start, source.size, "file", only="OPAQUE"):
        advice = "--strict needs the generic op form (mlir-opt --mlir-print-op-generic)"
        raise fail(opaque[0], f"the custom syntax of {opaque[0]} is opaque; {advice}")
