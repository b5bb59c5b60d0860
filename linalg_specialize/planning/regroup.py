"""Reaches a contraction, a convolution or a pooling op by grouping axes, restoring unit axes and transposing."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from functools import partial

from ..catalog.entry import Call
from ..catalog.ops import OPS
from ..catalog.views import Groups
from ..gate.proved import ExtentsMatter
from ..ir.payload import Value
from ..ir.reason import Refusal
from ..ir.scalar_ops import EXACT_IN_ANY_ORDER
from ..ir.structured import StructuredOp
from ..matchers.layouts import Arrangement, Layout, layouts
from ..matchers.signs import with_signs
from .plan import Plan, Results
from .unit_dims import groups_without, shape_with_units

# A layout with the wrong casts fails its proof, and so will the others of its kind.
_MOST_REFUTATIONS = 6

Undo = Callable[[Value], Value]


def regrouped(plan: Plan, op: StructuredOp) -> Results | None:
    """Adds the cheapest layout that is allowed and computes the op."""
    if "named" not in plan.options.forms or any(0 in value.type.shape for value in op.inputs + op.outputs):
        return None
    refutations, most_unit_axes = 0, math.inf
    keeps_order = "reassoc" not in plan.options.fastmath and op.yields[0].op not in EXACT_IN_ANY_ORDER
    for layout in layouts(op, plan.options.target, keeps_order=keeps_order):
        if any(value.type.has_holes for value in op.values):
            raise ExtentsMatter
        if layout.cost.unit_axes > most_unit_axes or refutations == _MOST_REFUTATIONS:
            continue
        mark = len(plan.steps)
        try:
            results = _in_layout(plan, op, layout)
            if plan.computes(op, mark, results):
                return results
            refutations += 1
        except Refusal as refusal:
            # A user who rules out matmul does not want it back as a batch_matmul with a batch of 1.
            if refusal.reason.code == "filtered":
                most_unit_axes = layout.cost.unit_axes
        del plan.steps[mark:]
    return None


def _in_layout(plan: Plan, op: StructuredOp, layout: Layout) -> Results:
    """Arranges the operands, adds the layout's op, and puts its result back into the shape of the op's."""
    image, second, output = layout.operands
    is_pooling = len(layout.entry.formula.reads) == 1
    if is_pooling and (second.value is None or second.is_transposed):
        second = _new_window(plan, op, layout)
    inputs = [_arranged(plan, each)[0] for each in (image, second)]
    init, undos = _arranged(plan, output)
    call = Call(
        layout.entry,
        (*inputs, *layout.scalars),
        (init,),
        maps=layout.maps,
        strides=layout.strides,
        dilations=layout.dilations,
    )
    results = plan.call(next(with_signs(op, call)))
    for undo in reversed(undos):
        results = tuple(map(undo, results))
    return results


def _new_window(plan: Plan, op: StructuredOp, layout: Layout) -> Arrangement:
    """An empty tensor to be the window of a pooling op, which reads only its shape."""
    if not op.is_on_plain_tensors:
        raise Refusal("operands", "a new window would need an allocation")
    _, window_axes = layout.entry.formula.inputs.values()
    slots = [layout.slots[axis.loop] for axis in window_axes]
    loops = [loop for slot in slots for loop in slot]
    window = plan.empty(op.outputs[0].type.element, [op.axes_of_loops[loop][0] for loop in loops])
    return Arrangement(window, tuple(tuple(map(loops.index, slot)) for slot in slots))


def _arranged(plan: Plan, arrangement: Arrangement) -> tuple[Value, list[Undo]]:
    """The operand with the axes that the op wants, and the steps that lead a result like it back."""
    value, wanted = arrangement
    assert value
    undos: list[Undo] = []
    if arrangement.is_transposed:
        units = [axis for axis in range(value.type.rank) if axis not in arrangement.order]
        order = (*units, *arrangement.order)
        undos.append(partial(_transposed_back, plan, value, order))
        value = _transposed(plan, value, order)
        wanted = tuple(tuple(map(order.index, group)) for group in wanted)
    groups, missing = _groups(wanted, value.type.rank)
    if len(groups) < value.type.rank:
        undos.append(partial(plan.expand_like, model=value, groups=groups))
        value = plan.collapse(value, groups)
    if missing:
        shape = shape_with_units(value.type.shape, missing)
        groups = groups_without(missing, len(wanted))
        undos.append(partial(plan.collapse, groups=groups))
        value = plan.expand(value, shape, groups)
    return value, undos


def _groups(wanted: Sequence[Sequence[int]], rank: int) -> tuple[Groups, list[int]]:
    """The groups to collapse, and the wanted unit axes that no spare axis of the operand can give."""
    taken = {axis for group in wanted for axis in group}
    starts, missing, next_axis = [], [], 0
    for place, group in enumerate(wanted):
        if group or (next_axis < rank and next_axis not in taken):
            starts.append(next_axis)
            next_axis = group[-1] + 1 if group else next_axis + 1
        else:
            missing.append(place)
    return groups_without(set(range(rank)) - set(starts), rank), missing


def _transposed(plan: Plan, value: Value, order: Sequence[int]) -> Value:
    if value.type.kind != "tensor" or value.type.layout:
        raise Refusal("operands", "a transpose would need an allocation, or lose an encoding")

    def make() -> Value:
        empty = plan.empty(value.type.element, [(value, axis) for axis in order])
        return plan.call(Call(OPS["transpose"], (value,), (empty,), axes=tuple(order)))[0]

    return plan.shared(("transposed", value, tuple(order)), make)


def _transposed_back(plan: Plan, init: Value, order: Sequence[int], result: Value) -> Value:
    inverse = tuple(order.index(axis) for axis in range(len(order)))
    return plan.call(Call(OPS["transpose"], (result,), (init,), axes=inverse), is_trailing=True)[0]
