"""The facts that a code generator picks a strategy by."""

from __future__ import annotations

from collections.abc import Callable

from ..ir.affine import ZERO, AffineMap, dim
from ..ir.structured import StructuredOp


def is_transpose_map(indexing: AffineMap) -> bool:
    """Whether a map is a projected permutation, constant zeros allowed, with two loops out of order."""
    loops = indexing.projection(allow_zeros=True)
    return loops is not None and list(loops) != sorted(loops)


def _inverse(indexing: AffineMap) -> AffineMap:
    """From an operand's axes back to the loops. A loop that the operand lacks is zero."""
    axes = {result.loop: dim(axis) for axis, result in enumerate(indexing.results)}
    return AffineMap(len(indexing.results), tuple(axes.get(loop, ZERO) for loop in range(indexing.loop_count)))


def transposed_operands(op: StructuredOp, keep: Callable[[AffineMap], bool] | None = None) -> tuple[int, ...]:
    """The positions, inputs first, of the operands whose inverse map is a transpose that `keep` accepts."""
    invertible = [indexing.projection(allow_zeros=True) is not None for indexing in op.maps]
    if op.reduction_loops or not all(invertible[: len(op.inputs)]):
        return ()
    count = len(op.maps) if len(op.outputs) == 1 else len(op.inputs)  # several outputs do not count
    inverses = {position: _inverse(op.maps[position]) for position in range(count) if invertible[position]}
    return tuple(
        position for position, inverse in inverses.items() if is_transpose_map(inverse) and (not keep or keep(inverse))
    )


def has_dynamic_shape(op: StructuredOp) -> bool:
    return any(None in value.type.shape for value in op.inputs + op.outputs)


def count_reduction_loops(op: StructuredOp) -> int:
    return len(op.reduction_loops)


def has_multiple_reduction_loops(op: StructuredOp) -> bool:
    return count_reduction_loops(op) > 1
