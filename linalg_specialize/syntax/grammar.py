"""Loads the Lark grammar, through a per-user cache because compiling it takes far longer than most runs."""

from __future__ import annotations

import contextlib
import io
import os
import sys
import zlib
from functools import cache
from pathlib import Path

import lark

_PACKAGE = Path(__file__).parents[1]


@cache
def load_grammar() -> lark.Lark:
    # A wheel holds the grammar inside the package; a checkout holds it beside the package.
    folder = _PACKAGE / "grammar" if (_PACKAGE / "grammar").is_dir() else _PACKAGE.parent / "grammar"
    text = "\n".join(path.read_text("utf-8") for path in sorted(folder.glob("*.lark")))
    key = zlib.crc32(f"{text}{lark.__version__}{sys.version_info[:2]}".encode())
    cache_home = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")  # noqa: PTH111 (never raises)
    cached = Path(cache_home, "linalg-specialize", f"grammar-{key:08x}")
    with contextlib.suppress(OSError):
        stored = cached.read_bytes()
        if stored[:8] == _checksum(stored[8:]) and len(stored) > 8:
            return lark.Lark.load(io.BytesIO(stored[8:]))
    parser = lark.Lark(
        text,
        parser="lalr",
        lexer="basic",
        start=["file", "operation", "attribute"],
        keep_all_tokens=True,
        maybe_placeholders=False,
    )
    _store(parser, cached)
    return parser


def _checksum(data: bytes) -> bytes:
    return b"%08x" % zlib.crc32(data)


def _store(parser: lark.Lark, path: Path) -> None:
    saved = io.BytesIO()
    parser.save(saved)
    temporary = path.with_suffix(f".{os.getpid()}")
    with contextlib.suppress(OSError):
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        try:
            temporary.write_bytes(_checksum(saved.getvalue()) + saved.getvalue())
            temporary.replace(path)
        finally:
            temporary.unlink(missing_ok=True)
