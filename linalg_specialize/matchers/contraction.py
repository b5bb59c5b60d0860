"""out[...] += a[...] * b[...], under maps of the op's own  ->  the matmul family, or linalg.contract"""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from itertools import permutations

from ..analysis.patterns import operands_read
from ..catalog.entry import Call, OpDef
from ..catalog.ops import OPS
from ..ir.affine import positions
from ..ir.structured import Operand, StructuredOp
from .signs import with_signs


def _factors(op: StructuredOp) -> tuple[Operand, Operand] | None:
    """The two operands that are multiplied. Of a square, they are the same one."""
    reads = operands_read(op)
    if len(op.outputs) != 1 or len(reads) not in (1, 2):
        return None
    return reads[0], reads[-1]


def _call_with_maps(op: StructuredOp, entry: OpDef, lhs: Operand, rhs: Operand, numbers: Mapping[int, int]) -> Call:
    """A call that spells out the op's maps, with loop `n` called `numbers[n]`."""
    maps = tuple(operand.map.renumbered(numbers) for operand in (lhs, rhs, op.outs[0]))
    return Call(entry, (lhs.value, rhs.value), op.outputs, maps=maps)


def with_own_maps(op: StructuredOp, entry: OpDef) -> Iterator[Call]:
    """Calls of an op of the matmul family with `indexing_maps`.

    The output fixes the parallel loops' numbers. Each order of the factors and of the reduction loops is proposed.
    """
    factors = _factors(op)
    kept = op.maps[-1].projection()
    if not factors or kept is None:
        return
    entry_kept = [axis.loop for axis in entry.formula.output]
    entry_summed = [loop for loop in range(len(entry.loops)) if loop not in entry_kept]
    if len(kept) != len(entry_kept) or len(op.reduction_loops) != len(entry_summed):
        return
    for lhs, rhs in dict.fromkeys(permutations(factors)):
        for summed in permutations(op.reduction_loops):
            numbers = dict(zip(kept + summed, entry_kept + entry_summed))
            yield from with_signs(op, _call_with_maps(op, entry, lhs, rhs, numbers))


def category(op: StructuredOp) -> Iterator[Call]:
    """Calls of linalg.contract, with the output's loops numbered first, and then with the op's own numbers."""
    factors = _factors(op)
    kept = op.maps[-1].projection()
    if not factors or not op.reduction_loops or kept is None or len(kept) + len(op.reduction_loops) != op.loop_count:
        return
    # The factors keep the order of the op's inputs. A captured scalar comes last.
    lhs, rhs = sorted(factors, key=lambda factor: op.ins.index(factor) if factor in op.ins else len(op.ins))
    for order in dict.fromkeys([kept + op.reduction_loops, tuple(range(op.loop_count))]):
        yield from with_signs(op, _call_with_maps(op, OPS["contract"], lhs, rhs, positions(order)))
