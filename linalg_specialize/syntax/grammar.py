"""Compiles the Lark grammar, and keeps the result in a per-user cache: compiling takes far longer than most runs.

`Lark.save` is not used because loading its format takes a fifth of a small file's run. The parse table is
pickled as it is instead.
"""

from __future__ import annotations

import contextlib
import io
import os
import pickle
import sys
import zlib
from functools import cache
from pathlib import Path
from typing import NamedTuple

import lark
from lark.parsers.lalr_analysis import Reduce, Shift
from lark.parsers.lalr_parser_state import ParseConf

_PACKAGE = Path(__file__).parents[1]
_RULES = ["file", "operation", "attribute"]
_CACHE_FORMAT = 1


class Grammar(NamedTuple):
    parsers: dict[str, ParseConf[int]]  # by start rule
    literals: dict[str, str]  # each keyword's or mark's terminal
    patterns: dict[str, str]  # each other terminal's regular expression


@cache
def load_grammar() -> Grammar:
    # A wheel holds the grammar inside the package; a checkout holds it beside the package.
    folder = _PACKAGE / "grammar" if (_PACKAGE / "grammar").is_dir() else _PACKAGE.parent / "grammar"
    text = "\n".join(path.read_text("utf-8") for path in sorted(folder.iterdir()) if path.suffix == ".lark")
    key = _checksum(f"{text}{lark.__version__}{sys.version_info[:2]}{_CACHE_FORMAT}".encode())
    cache_home = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")  # noqa: PTH111 (never raises)
    cached = Path(cache_home, "linalg-specialize", f"grammar-{key.decode()}")
    with contextlib.suppress(OSError):
        stored = cached.read_bytes()
        if len(stored) > len(key) and stored.startswith(_checksum(stored[len(key) :])):
            grammar: Grammar = pickle.loads(stored[len(key) :])
            return grammar
    grammar = _compile(text)
    _store(grammar, cached)
    return grammar


def _compile(text: str) -> Grammar:
    parser = lark.Lark(text, parser="lalr", lexer="basic", start=_RULES, keep_all_tokens=True, maybe_placeholders=False)
    return Grammar(
        {rule: parser.parse_interactive("", rule).parser_state.parse_conf for rule in _RULES},
        {each.pattern.value: each.name for each in parser.terminals if each.pattern.type == "str"},
        {each.name: each.pattern.value for each in parser.terminals if each.pattern.type == "re"},
    )


def _checksum(data: bytes) -> bytes:
    return b"%08x" % zlib.crc32(data)


class _Pickler(pickle.Pickler):
    def reducer_override(self, value: object) -> object:
        """Lark compares its two actions by identity, so they are stored by name."""
        return str(value) if value is Shift or value is Reduce else NotImplemented


def _store(grammar: Grammar, path: Path) -> None:
    saved = io.BytesIO()
    _Pickler(saved).dump(grammar)
    temporary = path.with_suffix(f".{os.getpid()}")
    with contextlib.suppress(OSError):
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        try:
            temporary.write_bytes(_checksum(saved.getvalue()) + saved.getvalue())
            temporary.replace(path)
        finally:
            temporary.unlink(missing_ok=True)
