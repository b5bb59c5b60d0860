"""How much work a structured op is. A multiply-add is 2 flops, and casts and index arithmetic are none."""

from __future__ import annotations

import math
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
    each = sum(_FLOPS.get(node.op, 1) for node in operations(op.yields) if node.args[0].type != "index")
    return each and times(each, loop_extents(op))


def times(number: int, extents: Sequence[int | None]) -> int | None:
    return None if None in extents else number * math.prod(extent or 0 for extent in extents)


def bytes_of(types: Iterable[Type]) -> int | None:
    """Each tensor or memref counts once, whole."""
    shaped = [each for each in types if each.kind != "scalar"]
    return None if any(None in each.shape for each in shaped) else sum(map(byte_size, shaped))
