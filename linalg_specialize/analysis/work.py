"""How much work a structured op is. A multiply-add is 2 flops, and casts and index arithmetic are none."""

from __future__ import annotations

import math
import re
from collections.abc import Iterable, Sequence

from ..ir.payload import GATHER, operations
from ..ir.scalar_ops import CONVERSIONS
from ..ir.structured import StructuredOp
from ..ir.types import Type, byte_size

_FLOPS = {**dict.fromkeys((*CONVERSIONS, "arith.bitcast", GATHER), 0), "math.fma": 2}


def loop_extents(op: StructuredOp) -> tuple[int | None, ...]:
    """None for a loop that no operand gives a static extent."""
    return tuple([max(op.extents(loop), key=lambda extent: extent is not None) for loop in range(op.loop_count)])


def flops(op: StructuredOp) -> int | None:
    """None if an extent is dynamic, or the payload cannot be read."""
    if op.payload.unreadable:
        return None
    arithmetic = [node for node in operations(op.yields) if node.args[0].type != "index"]
    each = sum(_FLOPS.get(node.op, 1) * _lanes(node.type)[0] for node in arithmetic)
    return each and times(each, loop_extents(op))


def times(number: int, extents: Sequence[int | None]) -> int | None:
    return None if None in extents else number * math.prod(extent or 0 for extent in extents)


def bytes_of(types: Iterable[Type]) -> int | None:
    """Each tensor or memref counts once, whole. None if an extent is dynamic, or an element's size is not known."""
    total = 0
    for type in (each for each in types if each.kind != "scalar"):
        lanes, element = _lanes(type.element)
        each = byte_size(Type("tensor", re.sub(r"^[su]i", "i", element), (lanes,)))
        if not each or (size := times(each, type.shape)) is None:
            return None
        total += size
    return total


def _lanes(element: str) -> tuple[int, str]:
    """How many numbers a vector holds, and their type. Any other element is one of itself."""
    vector = re.fullmatch(r"vector<((?:\d+x)*)(\w+)>", element)
    return (math.prod(map(int, vector[1].split("x")[:-1])), vector[2]) if vector else (1, element)
