"""Finds the packs and unpacks of a graph, also those that the graph does not follow."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress

from ..catalog.other_ops import PACK_OPS
from ..graph.nodes import Gap, Graph, Site
from ..kernels.memo import Kernels
from ..ops.packs import Pack
from ..syntax.op_ends import quoted_end, simple_end
from ..syntax.source import Malformed

_NAMES = frozenset(spelling % name.encode() for name in PACK_OPS for spelling in (b"%b", b'"%b"'))


def packs_in(graph: Graph, kernels: Kernels) -> Iterator[tuple[Site | Gap, Pack]]:
    """One on memrefs has no result, and is a gap. So is an attribute of that name, which does not read as a pack."""
    ops: list[Site | Gap] = [*graph.sites, *graph.gaps]
    for op in sorted((op for op in ops if op.name in _NAMES), key=lambda op: op.start):
        with suppress(Malformed):
            end = (
                op.end
                if isinstance(op, Site)
                else (quoted_end if op.is_quoted else simple_end)(kernels.source, op.name_end)
            )
            if end:
                yield op, Pack.read(kernels.syntax(op.name_start, end))
