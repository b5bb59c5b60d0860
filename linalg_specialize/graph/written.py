"""Reads all ops of one definition from the text, also those that the graph does not follow."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from typing import TypeVar

from ..kernels.memo import Kernels
from ..ops.step import Step
from ..syntax.op_ends import quoted_end
from ..syntax.source import Malformed
from .nodes import Gap, Graph, Site

_Step = TypeVar("_Step", bound=Step)


def written_steps(graph: Graph, kernels: Kernels, definition: type[_Step]) -> Iterator[tuple[Site | Gap, int, _Step]]:
    """Each op, with its end. One on memrefs has no result, and is a gap. So is an attribute of that name."""
    names = _spellings(tuple(definition.names))
    ops: list[Site | Gap] = [*graph.sites, *graph.gaps]
    for op in sorted((op for op in ops if op.name in names), key=lambda op: op.start):
        with suppress(Malformed):
            find_end = quoted_end if isinstance(op, Gap) and op.is_quoted else definition.find_end
            end = op.end if isinstance(op, Site) else find_end(kernels.source, op.name_end)
            if end and isinstance(step := definition.read(kernels.syntax(op.name_start, end)), definition):
                yield op, end, step


@cache
def _spellings(names: tuple[str, ...]) -> frozenset[bytes]:
    return frozenset(spelling % name.encode() for name in names for spelling in (b"%b", b'"%b"'))
