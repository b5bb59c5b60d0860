"""Every analysis of one op, as the report's JSON holds it."""

from __future__ import annotations

from collections import Counter
from typing import Any

from ..ir.payload import Value
from ..ir.structured import StructuredOp
from . import op_info, questions
from .dimensions import ContractionDims, ConvolutionDims, infer_contraction_dims, infer_convolution_dims
from .notation import formula


def _roles(dims: ContractionDims | ConvolutionDims | None) -> dict[str, list[int]] | None:
    return {role: list(loops) for role, loops in dims._asdict().items()} if dims else None


def _droppable_operands(op: StructuredOp) -> list[int]:
    """The operands that `can_drop_operands` accepts one by one. Asking it of each would take quadratic time."""
    loops_of_operands = [set(loops) - {None} for loops in op.loops_of_axes]
    operands_of_loop = Counter(loop for loops in loops_of_operands for loop in loops)
    return [at for at, loops in enumerate(loops_of_operands) if all(operands_of_loop[loop] > 1 for loop in loops)]


def overview(op: StructuredOp) -> dict[str, Any]:
    """The `analysis` of a report's entry."""
    broadcast = questions.is_broadcast(op)
    transpose = questions.is_transpose(op)
    fill = questions.is_fill(op).value
    arities = {
        "unary": questions.is_elementwise_unary,
        "binary": questions.is_elementwise_binary,
        "ternary": questions.is_elementwise_ternary,
    }
    return {
        "formula": formula(op),
        "iterators": list(op.iterators),
        "is_contraction": bool(questions.is_contraction(op)),
        "contraction_dims": _roles(infer_contraction_dims(op)),
        "is_convolution": bool(questions.is_convolution(op)),
        "convolution_dims": _roles(infer_convolution_dims(op)),
        "is_copy": bool(questions.is_copy(op)),
        "broadcast_dimensions": list(broadcast.value) if broadcast.value else None,
        "transpose_permutation": list(transpose.value) if transpose.value else None,
        "fill_value": fill and (fill.name if isinstance(fill, Value) else fill.text),
        "elementwise": next((arity for arity, ask in arities.items() if ask(op)), None),
        "droppable_operands": _droppable_operands(op),
        "transposed_operands": list(op_info.transposed_operands(op)),
        "dynamic": op_info.has_dynamic_shape(op),
        "reduction_loops": op_info.count_reduction_loops(op),
        "multiple_reduction_loops": op_info.has_multiple_reduction_loops(op),
    }
