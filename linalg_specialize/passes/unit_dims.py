"""Axes of static extent 1. Such an axis has one index, so 0 and a loop of extent 1 say the same, and removing
the axis moves no element."""

from __future__ import annotations

import re
from collections.abc import Callable

from ..analysis.dimensions import windows
from ..analysis.patterns import read_while_written
from ..catalog.releases import COLLAPSE_IGNORES_UNIT_STRIDES
from ..ir.affine import AffineMap, dim, positions
from ..ir.payload import Value
from ..ir.structured import PARALLEL, Operand, StructuredOp
from ..ir.types import Type
from .plan import Plan, Results

Groups = tuple[tuple[int, ...], ...]


def index_inputs_by_loops(op: StructuredOp) -> StructuredOp:
    """Reads the inputs' unit axes with the unit loops of the output, where the axes' order allows it."""
    written = [result.loop for result in op.maps[-1].results]
    units = [loop for loop in written if loop is not None and op.extents(loop) == {1}]

    def aligned(operand: Operand) -> Operand:
        results = list(operand.map.results)
        for axis in operand.unit_axes:
            taken = [result.loop for result in results]
            before, after = (
                [written.index(x) for x in side if x is not None and x in written]
                for side in (taken[:axis], taken[axis:])
            )
            gap = written[max(before, default=-1) + 1 : min(after, default=len(written))]
            free = [loop for loop in gap if loop in units and not any(loop in result.loops for result in results)]
            across = written[axis] if len(results) == len(written) else None
            if loop_choices := [loop for loop in free if loop is not None and across in (None, loop)]:
                results[axis] = dim(loop_choices[0])
        return Operand(operand.value, operand.map._replace(results=tuple(results)))

    if not units or not any(operand.unit_axes for operand in op.ins):
        return op
    return op.with_operands([*map(aligned, op.ins), *op.outs])


def index_all_by_loops(op: StructuredOp) -> StructuredOp:
    """Gives each unit axis of the one output a loop, then does so for the inputs. It adds no op."""
    output = op.outs[0]
    if len(op.outputs) > 1 or not output.unit_axes:
        return index_inputs_by_loops(op)
    spare = [loop for loop, kind in enumerate(op.iterators) if kind == PARALLEL and loop not in output.map.loops]
    count = op.loop_count + max(len(output.unit_axes) - len(spare), 0)
    loops = dict(zip(output.unit_axes, [*spare, *range(op.loop_count, count)]))
    results = tuple(dim(loops[axis]) if axis in loops else result for axis, result in enumerate(output.map.results))
    operands = [Operand(value, AffineMap(count, indexing.results)) for value, indexing in op.ins]
    iterators = op.iterators + (PARALLEL,) * (count - op.loop_count)
    return index_inputs_by_loops(
        op.with_operands([*operands, Operand(output.value, AffineMap(count, results))], iterators)
    )


def without_unit_loops(op: StructuredOp) -> StructuredOp:
    """Fixes at 0 each loop of extent 1. A loop in a sum stays: what is left of the sum would claim the whole axis."""
    in_sums = {loop for each in op.maps for result in each.results if result.loop is None for loop in result.loops}
    kept = [loop for loop in range(op.loop_count) if op.extents(loop) != {1} or loop in in_sums]
    if len(kept) == op.loop_count:
        return op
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
    if read_while_written(op) and not read_while_written(collapsed):
        return None  # a view has a new name, which would hide the overlap from the checker
    if (results := rewrite(collapsed)) is None:
        return None
    return tuple(_expanded(plan, result, output) for result, output in zip(results, op.outs))


def with_unit_batch(plan: Plan, op: StructuredOp, rewrite: Callable[[StructuredOp], Results | None]) -> Results | None:
    """Gives a convolution or a pooling back the batch of 1 that was folded away: expand_shape, then collapse_shape."""
    output, count = op.outs[0], op.loop_count + 1
    images = [operand for operand in op.ins if windows(operand.map)]
    if len(images) != 1 or len(op.outputs) != 1 or not output.value.type.rank or not op.is_on_plain_tensors:
        return None

    def groups(value: Value) -> Groups:
        return ((0, 1), *((axis + 1,) for axis in range(1, value.type.rank)))

    def batched(operand: Operand) -> Operand:
        value, indexing = operand
        if operand not in (images[0], output):
            return Operand(value, AffineMap(count, indexing.results))
        sizes = plan.sizes([(value, axis) for axis in range(value.type.rank)])
        view = plan.reshape(value, value.type._replace(shape=(1, *value.type.shape)), groups(value), sizes)
        return Operand(view, AffineMap(count, (dim(op.loop_count), *indexing.results)))

    results = rewrite(op.with_operands(list(map(batched, op.operands)), (*op.iterators, PARALLEL)))
    return results and (plan.reshape(results[0], output.value.type, groups(output.value)),)


def _groups(operand: Operand) -> Groups:
    """Each remaining axis with the unit axes after it. The first also takes those before it."""
    rank = operand.value.type.rank
    starts = [axis for axis in range(rank) if axis not in operand.unit_axes]
    return tuple(tuple(range(low, high)) for low, high in zip([0, *starts[1:]], [*starts[1:], rank]) if starts)


def _collapsed(plan: Plan, operand: Operand) -> Operand:
    value, indexing = operand
    kept = [axis for axis in range(value.type.rank) if axis not in operand.unit_axes]
    if (
        len(kept) == value.type.rank
        or (layout := _collapsed_layout(value.type, _groups(operand), plan.options.target)) is None
    ):
        return operand
    type = value.type._replace(shape=tuple(value.type.shape[axis] for axis in kept), layout=layout)
    view = plan.shared((value, operand.unit_axes), lambda: plan.reshape(value, type, _groups(operand)))
    return Operand(view, indexing._replace(results=tuple(indexing.results[axis] for axis in kept)))


def _collapsed_layout(type: Type, groups: Groups, release: int) -> str | None:
    """The layout that MLIR's verifier demands of the result, or None where that is not certain."""
    if not type.layout:
        return ""
    strided = re.fullmatch(r"strided<\[([\d?, ]*)\](, offset: [\d?]+)?>", type.layout)
    if type.kind != "memref" or not strided or len(strides := strided[1].split(", ")) != type.rank:
        return None
    offset = strided[2] or ""
    if strides == ["1"] and offset in ("", ", offset: 0"):  # some releases take this for the identity layout
        return None
    kept = []
    for group in groups:
        axis = max((axis for axis in group if type.shape[axis] != 1), default=group[0])
        kept.append("?" if type.shape[axis] is None and axis != group[0] else strides[axis])
        if release not in COLLAPSE_IGNORES_UNIT_STRIDES and not _is_contiguous(type, strides, group, kept[-1]):
            return None
    return f"strided<[{', '.join(kept)}]{offset}>"


def _is_contiguous(type: Type, strides: list[str], group: tuple[int, ...], inner_stride: str) -> bool:
    """Whether each axis of a group steps over all of the next. What is dynamic cannot be refuted."""
    stride = None if inner_stride == "?" else int(inner_stride)
    for axis in reversed(group[1:]):
        extent = type.shape[axis]
        stride = None if stride is None or extent is None else stride * extent
        if stride is not None and strides[axis - 1] not in ("?", str(stride)):
            return False
    return True


def _expanded(plan: Plan, result: Value, output: Operand) -> Value:
    original = output.value
    if result.type == original.type:
        return result
    sizes = plan.sizes([(original, axis) for axis in range(original.type.rank)])
    return plan.reshape(result, original.type, _groups(output), sizes)
