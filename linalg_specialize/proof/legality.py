"""Whether a release takes a step as the tool would write it, and what it then means."""

from __future__ import annotations

from ..analysis.invariants import require_consistent, require_in_bounds
from ..catalog.entry import Call
from ..catalog.expand import expand
from ..catalog.legality import require_writable
from ..catalog.scalar_attributes import require_scalar_op
from ..catalog.views import collapsed_shape, collapsed_type, has_two_dynamic_axes
from ..ir.constant import has_infinity_and_nan
from ..ir.reason import Refusal
from ..ir.structured import StructuredOp
from ..ir.types import Type
from ..steps import (
    EmptyStep,
    FlatReshapeStep,
    KnownStep,
    LinalgStep,
    ReshapeStep,
    ScalarStep,
    ShapeStep,
    SoftmaxStep,
    Step,
    StructuredStep,
    operands_of,
)


def require_legal(call: Call, release: int) -> StructuredOp:
    """Returns what the call means in the release."""
    require_writable(call, release)
    expanded = expand(call, release)
    require_consistent(expanded)
    require_in_bounds(expanded)
    return expanded


def legal_meaning(step: Step, release: int) -> KnownStep:
    if isinstance(step, LinalgStep):
        return StructuredStep(step.results, require_legal(step.call, release))
    require_well_typed(step)
    if isinstance(step, ScalarStep):
        require_scalar_op(step.expr.op, step.expr.attributes, release)
    if isinstance(step, ReshapeStep):
        wide, narrow = (step.source, step.result) if step.collapses else (step.result, step.source)
        if wide.type.rank == narrow.type.rank or collapsed_type(wide.type, step.groups, release) != narrow.type:
            raise Refusal("shape", f"{wide.type} does not collapse into {narrow.type}")
        if not step.collapses and has_two_dynamic_axes(wide.type.shape, step.groups):
            raise Refusal("shape", f"MLIR cannot lower an expansion into {wide.type}")
        if not step.collapses and wide.type.layout:
            raise Refusal("shape", f"the layout of {narrow.type} keeps it from being expanded")
    return step


def require_well_typed(step: KnownStep) -> None:
    """What evaluating a step relies on, and every release verifies."""
    match step:
        case EmptyStep(result, sizes):
            fits = result.type.kind == "tensor" and len(sizes) == result.type.shape.count(None)
        case ScalarStep(result, expr):
            is_splat = expr.literal is not None and result.type.kind == "tensor" and None not in result.type.shape
            fits = result.type.element == expr.type and (result.type.kind == "scalar" or is_splat)
            fits &= all(operand.type.kind == "scalar" for operand in operands_of(step))
        case ReshapeStep(result, source, groups, sizes):
            wide, narrow = (source.type, result.type) if step.collapses else (result.type, source.type)
            fits = collapsed_shape(wide.shape, groups) == narrow.shape and wide.kind == narrow.kind != "scalar"
            fits &= wide.element == narrow.element and len(sizes) == (0 if step.collapses else wide.shape.count(None))
        case ShapeStep(result, sizes):
            fits = result.type == Type("tensor", "index", (len(sizes),))
        case FlatReshapeStep(result, source, shape):
            fits = source.type == Type("tensor", result.type.element, source.type.shape)
            fits &= result.type == source.type._replace(shape=result.type.shape)
            fits &= (shape.type.kind, shape.type.shape) == ("tensor", (result.type.rank,))
        case SoftmaxStep(result, source, output, axis):
            fits = source.type._replace(shape=output.type.shape) == output.type == result.type
            fits &= source.type.kind == "tensor" and source.type.rank == output.type.rank
            fits &= all(None in pair or pair[0] == pair[1] for pair in zip(source.type.shape, output.type.shape))
            fits &= 0 <= axis < source.type.rank and has_infinity_and_nan(source.type.element)
        case _:
            fits = True
    if not fits:
        raise Refusal("shape", "its types do not fit each other")
