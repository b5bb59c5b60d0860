"""How often each op of a text runs, where that can be told."""

from __future__ import annotations

import math
import re
from collections import Counter
from graphlib import CycleError, TopologicalSorter

from ..catalog.other_ops import CALL_OPS
from ..graph.nodes import Block, Gap
from ..graph.symbols import Definition, SymbolTables

_STATIC_LOOPS = {
    "affine.for": rb"=(?P<lows>-?\d+)to(?P<highs>-?\d+)(?:step(?P<steps>\d+))?(?:\{|iter_args|$)",
    "scf.forall": rb"\)(?:in|=\((?P<lows>[-\d,]+)\)to)\((?P<highs>[-\d,]+)\)(?:step\((?P<steps>[\d,]+)\)|(?!step))",
}


def runs_of_functions(tables: SymbolTables) -> dict[Definition, int]:
    """A function runs as often as it is called, and once if nothing calls it. Recursion counts as no call."""
    calls: dict[Definition, Counter[Definition]] = {function: Counter() for function in tables.functions}
    for caller in tables.functions:
        for gap in caller.gaps:
            callee = (
                tables.find(caller.gap.block, gap.symbols[0]) if gap.plain_name in CALL_OPS and gap.symbols else None
            )
            if callee in calls and callee:
                calls[callee][caller] += runs_in(gap.block)
    while True:
        try:
            order = list(TopologicalSorter(calls).static_order())
        except CycleError as cycle:
            caller, callee, *_ = cycle.args[1][-2:]
            del calls[callee][caller]
            continue
        runs: dict[Definition, int] = {}
        for function in order:
            runs[function] = (
                sum(runs[caller] * count for caller, count in calls[function].items()) if calls[function] else 1
            )
        return runs


def runs_in(block: Block) -> int:
    """How often a block runs each time that its function does. A loop whose bounds are no constants counts once."""
    count, owner = 1, block.region.owner
    while owner and not owner.is_function:
        count *= _trips(owner)
        owner = owner.block.region.owner
    return count


def _trips(loop: Gap) -> int:
    if loop.plain_name == "scf.for":
        operands = loop.operands[:3] if loop.is_quoted else loop.operands[1:4]
        bounds = [each.constant.value for each in operands if each.constant and isinstance(each.constant.value, int)]
        return _steps(*bounds) if len(bounds) == 3 else 1
    pattern = _STATIC_LOOPS.get(loop.plain_name)
    if not (found := pattern and re.search(pattern, b"".join(token.text for token in loop.tokens))):
        return 1
    highs = list(map(int, found["highs"].split(b",")))
    lows, steps = (
        list(map(int, found[key].split(b","))) if found[key] else [usual] * len(highs)
        for key, usual in (("lows", 0), ("steps", 1))
    )
    return math.prod(map(_steps, lows, highs, steps))


def _steps(low: int, high: int, step: int) -> int:
    return max(-((low - high) // step), 0) if step > 0 else 1
