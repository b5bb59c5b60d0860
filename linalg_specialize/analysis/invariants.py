"""What every structured op must satisfy, and the regularity that every named and category op has beyond that.

`require_consistent` and `require_in_bounds` run on each op with new extents. They read `loops_of_axes`, which the proof
needs anyway, as also building `operands` and `axes_of_loops` for each slows a file of such ops.
"""

from __future__ import annotations

from ..ir.affine import AffineExpr, Division
from ..ir.payload import LOOP_INDEX
from ..ir.reason import Refusal
from ..ir.structured import PARALLEL, REDUCTION, StructuredOp
from ..ir.types import types_differ


def _invalid(message: str) -> Refusal:
    return Refusal("malformed", message)


def require_consistent(op: StructuredOp) -> None:
    """Checks that the operands, the maps, the iterators and the payload agree in their counts and types."""
    _require_consistent_maps(op)
    _require_consistent_payload(op)


def _require_consistent_maps(op: StructuredOp) -> None:
    values, loop_count = op.inputs + op.outputs, op.loop_count
    if len(op.maps) != len(values):
        raise _invalid(f"there are {len(op.maps)} indexing map(s) for {len(values)} operand(s)")
    if unknown := set(op.iterators) - {PARALLEL, REDUCTION}:
        raise _invalid(f"an iterator is 'parallel' or 'reduction', not '{min(unknown)}'")
    for value, indexing in zip(values, op.maps):
        if indexing.loop_count != loop_count:
            loops = f"{indexing.loop_count} loop(s), but there are {loop_count} iterator type(s)"
            raise _invalid(f"the map of {value.name} has {loops}")
        if len(indexing.results) != value.type.rank:
            raise _invalid(
                f"the map of {value.name} has {len(indexing.results)} result(s), but its type is {value.type}"
            )
    if scalars := [output for output in op.outputs if output.type.kind == "scalar"]:
        raise _invalid(f"the output {scalars[0].name} is no ranked tensor or memref")
    if unbound := set(range(loop_count)).difference(*op.loops_of_axes):
        raise _invalid(f"no operand gives the loop d{min(unbound)} its extent")


def _require_consistent_payload(op: StructuredOp) -> None:
    values, arguments = op.inputs + op.outputs, op.payload.arguments
    if len(arguments) != len(values):
        raise _invalid(f"there are {len(arguments)} block argument(s) for {len(values)} operand(s)")
    for value, argument in zip(values, arguments):
        if types_differ(argument, value.type.element):
            raise _invalid(
                f"the block argument of {value.name} is {argument}, but its elements are {value.type.element}"
            )
    if op.payload.unreadable:
        return
    if len(op.yields) != len(op.outputs):
        raise _invalid(f"the payload yields {len(op.yields)} value(s) for {len(op.outputs)} output(s)")
    for output, result in zip(op.outputs, op.yields):
        if types_differ(result.type, output.type.element):
            raise _invalid(f"the payload yields {result.type} into {output.name}, of {output.type.element} elements")
    for node in op.nodes:
        for loop in (node.position,) if node.op == LOOP_INDEX else node.loops:
            if not 0 <= loop < op.loop_count:
                raise _invalid("linalg.index names a loop that the op does not have")


def require_in_bounds(op: StructuredOp) -> None:
    """Checks static extents as MLIR does: at the first and the last iteration, and only if all loops are static."""
    values = op.inputs + op.outputs
    loop_extents: dict[int | None, int | None] = {}
    for value, loops in zip(values, op.loops_of_axes):
        for loop, extent in zip(loops, value.type.shape):
            loop_extents.setdefault(loop, extent)  # the first operand to have a loop gives it its extent
    last = [extent - 1 for loop in range(op.loop_count) if (extent := loop_extents[loop]) is not None]
    if len(last) < op.loop_count:
        return
    first = [0] * len(last)
    for value, indexing, loops in zip(values, op.maps, op.loops_of_axes):
        for axis, (result, loop, extent) in enumerate(zip(indexing.results, loops, value.type.shape)):
            if not extent:
                continue
            if loop is not None:
                if last[loop] + 1 != extent:
                    raise _invalid(f"axis {axis} of {value.name} has extent {extent}, but d{loop} has {last[loop] + 1}")
                continue
            ends = _evaluate(result, first), _evaluate(result, last)
            if min(ends) < 0 or max(ends) >= extent:
                index = min(ends) if min(ends) < 0 else max(ends)
                raise _invalid(f"axis {axis} of {value.name} has extent {extent}, but is read at {index}")


def _evaluate(expr: AffineExpr, point: list[int]) -> int:
    result = expr.offset
    for atom, coefficient in expr.terms:
        if isinstance(atom, Division):
            folded = AffineExpr((), _evaluate(atom.dividend, point)).divided(atom.operator, atom.divisor)
            result += coefficient * folded.offset
        else:
            result += coefficient * point[atom]
    return result


def require_regular(op: StructuredOp) -> None:
    """Checks that each output element is written, by exactly the iterations of the reduction loops."""
    if not op.outputs:
        raise Refusal("no-output", "it has no outputs")
    if len({value.type.kind for value in op.inputs + op.outputs} - {"scalar"}) > 1:
        raise Refusal("operands", "it mixes tensors and memrefs")
    for loop in range(op.loop_count):
        if len(extents := op.extents(loop) - {None}) > 1:
            raise Refusal(
                "shape", f"the operands give d{loop} different extents: {', '.join(sorted(map(str, extents)))}"
            )
    for output in op.outs:
        name, written = output.value.name, output.whole_loops
        if written is None:
            raise Refusal(
                "partial-output", f"the map ({output.map.spelled()}) does not write each element of {name} once"
            )
        for loop, kind in enumerate(op.iterators):
            if kind == REDUCTION and loop in written:
                raise Refusal("iterators", f"d{loop} is marked reduction, but indexes the output {name}")
            if kind == PARALLEL and loop not in written and op.extents(loop) != {1}:
                clash = "so several iterations write the same element"
                raise Refusal("iterators", f"d{loop} is marked parallel, but does not index the output {name}, {clash}")


def visits_once(op: StructuredOp) -> bool:
    """Whether each output element belongs to one iteration, so that the payload sees only its initial value."""
    needed = {loop for loop in range(op.loop_count) if op.extents(loop) != {1}}
    return not op.reduction_loops and all(
        (loops := output.whole_loops) is not None and needed <= set(loops) for output in op.outs
    )
