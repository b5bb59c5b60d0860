"""The LALR tables that Lark compiles from `grammar/`, kept in a per-user cache.

Importing Lark takes a quarter of a small file's run, and compiling takes far longer, so a run that finds the
tables in the cache does neither.
"""

from __future__ import annotations

import contextlib
import marshal
import os
import sys
import zlib
from functools import cache
from typing import TYPE_CHECKING

from .._version import __version__
from ..records import NamedTuple

if TYPE_CHECKING:
    from lark import Lark

START_RULES = ["file", "operation", "attribute", "header"]


class Tables(NamedTuple):
    """The parser's tables, in types that `marshal` can store."""

    rows: list[bytes]  # for each state, what `actions` gives
    # The name, the length, whether its children stand for it (`_rule`), and whether a lone one does (`?rule`).
    rules: list[tuple[str, int, bool, bool]]
    starts: dict[str, tuple[int, int]]  # per start rule: the first and the final state
    literals: dict[str, str]  # each keyword's or mark's terminal
    patterns: dict[str, str]  # each other terminal's regular expression


def grammar_text() -> str:
    # A wheel holds the grammar inside the package; a checkout holds it beside the package.
    package = os.path.dirname(os.path.dirname(__file__))
    folder = next(filter(os.path.isdir, (f"{package}/grammar", f"{os.path.dirname(package)}/grammar")))
    parts = []
    for name in sorted(name for name in os.listdir(folder) if name.endswith(".lark")):
        with open(f"{folder}/{name}", encoding="utf-8") as file:
            parts.append(file.read())
    return "\n".join(parts)


def lark_parser(text: str) -> Lark:
    from lark import Lark

    return Lark(text, parser="lalr", lexer="basic", start=START_RULES, keep_all_tokens=True, maybe_placeholders=False)


@cache
def load_tables() -> Tables:
    text = grammar_text()
    folder = _cache_folder()
    if folder is None:
        return _compile(lark_parser(text))
    key = _checksum(f"{text}{Tables._fields}{__version__}{sys.version_info[:2]}".encode())
    path = os.path.join(folder, f"tables-{key.decode()}")
    with contextlib.suppress(OSError), open(path, "rb") as file:
        checksum, stored = file.read(len(key)), file.read()
        if stored and checksum == _checksum(stored):
            return Tables(*marshal.loads(stored))
    tables = _compile(lark_parser(text))
    with contextlib.suppress(OSError):
        _store(marshal.dumps(tuple(tables)), path)
    return tables


@cache
def actions(state: int) -> dict[str, int]:
    """For each symbol: the next state, or the complement of the rule to reduce. A run needs few of the states."""
    row: dict[str, int] = marshal.loads(load_tables().rows[state])
    return row


def _cache_folder() -> str | None:
    """The cache's folder, or None for a user with no home. A relative path would litter the working folder."""
    for folder in (os.environ.get("XDG_CACHE_HOME", ""), os.path.expanduser("~/.cache")):
        if os.path.isabs(folder):
            return os.path.join(folder, "linalg-specialize")
    return None


def _compile(parser: Lark) -> Tables:
    table = parser.parse_interactive("", START_RULES[0]).parser_state.parse_conf.parse_table
    rule_numbers = {rule: number for number, rule in enumerate(parser.rules)}
    rows = []
    for _, row in sorted(table.states.items()):
        # Lark gives a state's number for a shift, and a rule for a reduction.
        goals = {
            sys.intern(str(symbol)): goal if isinstance(goal, int) else ~rule_numbers[goal]
            for symbol, (_, goal) in row.items()
        }
        rows.append(marshal.dumps(goals))
    names = [sys.intern(str(rule.origin.name)) for rule in parser.rules]
    return Tables(
        rows=rows,
        rules=[
            (name, len(rule.expansion), name[0] == "_", rule.options.expand1) for name, rule in zip(names, parser.rules)
        ],
        starts={rule: (table.start_states[rule], table.end_states[rule]) for rule in START_RULES},
        literals={str(each.pattern.value): str(each.name) for each in parser.terminals if each.pattern.type == "str"},
        patterns={str(each.name): str(each.pattern.value) for each in parser.terminals if each.pattern.type == "re"},
    )


def _checksum(data: bytes) -> bytes:
    return b"%08x" % zlib.crc32(data)


def _store(data: bytes, path: str) -> None:
    """Writes the cache. Processes that start at once each write a file of their own, and the last rename wins."""
    os.makedirs(os.path.dirname(path), mode=0o700, exist_ok=True)
    temporary = f"{path}.{os.getpid()}"
    try:
        with open(temporary, "wb") as file:
            file.write(_checksum(data) + data)
        os.replace(temporary, path)
    except OSError:
        os.unlink(temporary)
