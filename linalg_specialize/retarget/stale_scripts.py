"""Finds the transform scripts that still match an op which the run replaced."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping

from ..catalog.other_ops import SCRIPT_DIALECTS
from ..graph.nodes import Graph
from ..syntax.source import decode
from .successors import Successors, fate

_SCRIPT_OPS = tuple(quote + dialect.encode() for dialect in SCRIPT_DIALECTS for quote in (b"", b'"'))
# In a string, as in ops{["linalg.add"]}, or in a type, as in !transform.op<"linalg.add">.
_OP_NAME = rb'"((?:linalg|tensor)\.\w+)"'


def names_in_scripts(graph: Graph) -> dict[int, str]:
    """By their offsets, the first mention of each op's name in each op of a script."""
    names: dict[int, str] = {}
    for gap in (gap for gap in graph.gaps if gap.name.startswith(_SCRIPT_OPS)):
        places: dict[str, int] = {}
        for token in gap.tokens:
            for found in re.finditer(_OP_NAME, token.text):
                places.setdefault(decode(found[1]), token.start + found.start())
        names |= {offset: name for name, offset in places.items()}
    return names


def stale_scripts(names: Mapping[int, str], successors: Successors) -> Iterator[tuple[int, str]]:
    """The offset and the message of a warning, for each name that was replaced."""
    for offset, name in names.items():
        successor = successors.of(name, offset)
        if successor is not None and successor != name:
            yield offset, f"this script still matches {name}, which {fate(name, successor)}"
