"""Adds and removes axes and loops of static extent 1.

Such a *unit* axis has one index, so 0 and a unit loop say the same on it, and removing it moves no element.
"""

from __future__ import annotations

from collections.abc import Callable, Collection, Container
from itertools import pairwise

from ..catalog.views import Groups
from ..ir.affine import AffineExpr, AffineMap, dim, positions
from ..ir.payload import Value
from ..ir.reason import Refusal
from ..ir.structured import PARALLEL, Operand, StructuredOp
from ..ir.types import Shape
from .plan import Plan, Results


def index_inputs_by_loops(op: StructuredOp) -> StructuredOp:
    """Reads the inputs' unit axes with the unit loops of the output, where the axes' order allows it."""
    written = [result.loop for result in op.maps[-1].results]
    units = [loop for loop in written if loop is not None and op.extents(loop) == {1}]
    if not units or not any(operand.unit_axes for operand in op.ins):
        return op
    return op.with_operands([*(_aligned(operand, written, units) for operand in op.ins), *op.outs])


def _aligned(operand: Operand, written: list[int | None], units: list[int]) -> Operand:
    """The operand with unit loops in place of its indices 0, where they fit.

    `written` has the loop of each axis of the output, and `units` those of them that run once.
    """
    indices = list(operand.map.results)

    def places_in_output(some: list[AffineExpr]) -> list[int]:
        return [written.index(index.loop) for index in some if index.loop is not None and index.loop in written]

    for axis in operand.unit_axes:
        # The loop must lie between those of the axes on either side, or the operand would count as transposed.
        start = max(places_in_output(indices[:axis]), default=-1) + 1
        stop = min(places_in_output(indices[axis:]), default=len(written))
        taken = {loop for index in indices for loop in index.loops}
        free = [loop for loop in units if loop in written[start:stop] and loop not in taken]
        if len(indices) == len(written) and written[axis] is not None:
            free = [loop for loop in free if loop == written[axis]]
        if free:
            indices[axis] = dim(free[0])
    return Operand(operand.value, operand.map._replace(results=tuple(indices)))


def index_all_by_loops(op: StructuredOp) -> StructuredOp:
    """Gives each unit axis of the one output a loop, then does so for the inputs. It adds no op."""
    output = op.outs[0]
    if len(op.outputs) > 1 or not output.unit_axes:
        return index_inputs_by_loops(op)
    spare = [loop for loop, kind in enumerate(op.iterators) if kind == PARALLEL and loop not in output.map.loops]
    count = op.loop_count + max(len(output.unit_axes) - len(spare), 0)
    loops = dict(zip(output.unit_axes, [*spare, *range(op.loop_count, count)]))
    results = tuple(dim(loops[axis]) if axis in loops else result for axis, result in enumerate(output.map.results))
    ins = [Operand(value, AffineMap(count, indexing.results)) for value, indexing in op.ins]
    output = Operand(output.value, AffineMap(count, results))
    iterators = op.iterators + (PARALLEL,) * (count - op.loop_count)
    return index_inputs_by_loops(op.with_operands([*ins, output], iterators))


def without_unit_loops(op: StructuredOp) -> StructuredOp:
    """The op with each loop of extent 1 fixed at 0.

    A unit loop stays where `i + unit` would become a bare `i` on an axis that may be longer than the loop `i`.
    """
    units = {loop for loop in range(op.loop_count) if op.extents(loop) == {1}}
    for value, indexing in op.operands:
        for index, extent in zip(indexing.results, value.type.shape):
            others = index.loops - units
            if index.loop is None and any(extent is None or op.extents(loop) != {extent} for loop in others):
                units -= index.loops
    if not units:
        return op
    kept = [loop for loop in range(op.loop_count) if loop not in units]
    operands = [Operand(value, indexing.renumbered(positions(kept), len(kept))) for value, indexing in op.operands]
    return op.with_operands(operands, (op.iterators[loop] for loop in kept))


def with_unit_axes_collapsed(
    plan: Plan, op: StructuredOp, rewrite: Callable[[StructuredOp], Results | None]
) -> Results | None:
    """collapse_shape on the operands, the rewrite, then expand_shape on the results."""
    operands = [_collapsed(plan, operand) for operand in op.operands]
    if tuple(operands) == op.operands:
        return None
    collapsed = op.with_operands(operands)
    if (results := rewrite(collapsed)) is None:
        return None
    return tuple(_expanded(plan, result, output) for result, output in zip(results, op.outs))


def with_unit_axes_of(plan: Plan, value: Value, model: Value) -> Value | None:
    """The value with axes of extent 1 just where the model has them. None if their other axes differ in number."""
    if value.type.rank == model.type.rank:
        return value
    units, wanted = _unit_axes(value), _unit_axes(model)
    if value.type.rank - len(units) != model.type.rank - len(wanted):
        return None
    if units:
        value = plan.collapse(value, groups_without(units, value.type.rank))
    if not wanted:
        return value
    return plan.expand(value, shape_with_units(value.type.shape, wanted), groups_without(wanted, model.type.rank))


def _unit_axes(value: Value) -> list[int]:
    return [axis for axis, extent in enumerate(value.type.shape) if extent == 1]


def shape_with_units(shape: Shape, units: Collection[int]) -> Shape:
    """The shape with an extent of 1 inserted at each of these places of the result."""
    extents = iter(shape)
    return tuple(1 if axis in units else next(extents) for axis in range(len(shape) + len(units)))


def groups_without(units: Container[int], rank: int) -> Groups:
    """The groups that collapse these axes away. Each joins the axis before it, or else the first that remains."""
    starts = [axis for axis in range(rank) if axis not in units]
    bounds = [0, *starts[1:], rank] if starts else []
    return tuple(tuple(range(low, high)) for low, high in pairwise(bounds))


def _groups(operand: Operand) -> Groups:
    return groups_without(operand.unit_axes, operand.value.type.rank)


def _collapsed(plan: Plan, operand: Operand) -> Operand:
    """The operand without its unit axes, unless its layout rules that out."""
    value, indexing = operand
    if not operand.unit_axes:
        return operand
    try:
        view = plan.collapse(value, _groups(operand))
    except Refusal:
        return operand
    kept = [index for axis, index in enumerate(indexing.results) if axis not in operand.unit_axes]
    return Operand(view, indexing._replace(results=tuple(kept)))


def _expanded(plan: Plan, result: Value, output: Operand) -> Value:
    return result if result.type == output.value.type else plan.expand_like(result, output.value, _groups(output))
