"""Finds the transform scripts that still match an op which the run replaced."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Iterator

from ..catalog.other_ops import SCRIPT_DIALECTS
from ..graph.nodes import Graph
from ..syntax.skipping import tokens_in
from ..syntax.source import Source, decode
from .successors import Successors, fate

_SCRIPT_OPS = tuple(quote + dialect.encode() for dialect in SCRIPT_DIALECTS for quote in (b"", b'"'))
# In a string, as in ops{["linalg.add"]}, or in a type, as in !transform.op<"linalg.add">.
_OP_NAME = rb'"((?:linalg|tensor)\.\w+)"'


def script_spans(source: Source, graph: Graph) -> Iterator[tuple[int, int]]:
    """The text of each op of a script, up to where the next op starts or its region ends."""
    script_ops = [gap for gap in graph.gaps if gap.name.startswith(_SCRIPT_OPS)]
    if not script_ops:
        return
    starts = sorted([*(gap.start for gap in graph.gaps), *(site.start for site in graph.sites), source.size])
    for gap in script_ops:
        end, region = starts[bisect_right(starts, gap.start)], gap.block.region
        yield gap.start, min(end, region.end) if region.is_closed else end


def stale_scripts(source: Source, spans: list[tuple[int, int]], successors: Successors) -> Iterator[tuple[int, str]]:
    """The offset and the message of a warning, for each replaced name in each op of a script."""
    for start, end in spans:
        places: dict[str, int] = {}
        for token in tokens_in(source, start, end):
            for found in re.finditer(_OP_NAME, token.text):
                places.setdefault(decode(found[1]), token.start + found.start())
        for name, offset in places.items():
            successor = successors.of(name, offset)
            if successor is not None and successor != name:
                yield offset, f"this script still matches {name}, which {fate(name, successor)}"
