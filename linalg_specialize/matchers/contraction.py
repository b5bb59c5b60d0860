"""out[...] += a[...] * b[...], under maps of the op's own  ->  the matmul family, or linalg.contract"""

from __future__ import annotations

from collections.abc import Iterator
from itertools import permutations

from ..analysis.patterns import operands_read
from ..catalog.entry import Call, OpDef
from ..catalog.ops import OPS
from ..ir.affine import positions
from ..ir.structured import Operand, StructuredOp
from .signs import with_signs


def _factors(op: StructuredOp) -> tuple[Operand, Operand] | None:
    reads = operands_read(op)
    if len(op.outputs) != 1 or len(reads) not in (1, 2):
        return None
    return reads[0], reads[-1]


def with_own_maps(op: StructuredOp, entry: OpDef) -> Iterator[Call]:
    """The output fixes the parallel loops' numbers. The two reduction loops of one op can go either way."""
    factors, kept = _factors(op), op.maps[-1].projection()
    output = [axis.loop for axis in entry.formula.output]
    summed = [loop for loop in range(len(entry.loops)) if loop not in output]
    if not factors or kept is None or (len(kept), len(op.reduction_loops)) != (len(output), len(summed)):
        return
    for lhs, rhs in dict.fromkeys(permutations(factors)):
        for order in permutations(op.reduction_loops):
            numbers = dict(zip(kept + order, output + summed))
            maps = tuple(operand.map.renumbered(numbers) for operand in (lhs, rhs, op.outs[0]))
            yield from with_signs(op, Call(entry, (lhs.value, rhs.value), op.outputs, maps=maps))


def category(op: StructuredOp) -> Iterator[Call]:
    factors, kept = _factors(op), op.maps[-1].projection()
    if factors and op.reduction_loops and kept is not None and len(kept) + len(op.reduction_loops) == op.loop_count:
        lhs, rhs = sorted(factors, key=lambda factor: op.ins.index(factor) if factor in op.ins else len(op.ins))
        numbers = positions(kept + op.reduction_loops)
        maps = tuple(operand.map.renumbered(numbers) for operand in (lhs, rhs, op.outs[0]))
        yield from with_signs(op, Call(OPS["contract"], (lhs.value, rhs.value), op.outputs, maps=maps))
