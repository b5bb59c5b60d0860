"""Puts an operand into the shape that a named op wants, with transpose, broadcast or fill."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from functools import partial

from ..analysis.patterns import operands_read
from ..catalog.releases import NAMED_ELEMENTWISE_OPS
from ..ir.affine import AffineMap, positions
from ..ir.payload import INIT, INPUT, Expr, transform
from ..ir.reason import Refusal
from ..ir.structured import PARALLEL, Operand, StructuredOp, input_leaves
from ..matchers.elementwise import applications
from ..options.choices import Options
from .plan import Dimension, Plan, Results
from .specialize import in_form

LoopOrder = tuple[int, ...]  # the loops that index an operand, in order


def unfolded(plan: Plan, op: StructuredOp) -> Results | None:
    if plan.options.emit == "category" or not op.is_on_plain_tensors:
        return None
    return plan.attempt(*(partial(_rewritten, plan, op, orders) for orders in _candidates(op, plan.options)))


def _candidates(op: StructuredOp, options: Options) -> Iterator[dict[Operand, LoopOrder]]:
    """The choices of operands to unfold, each with the loops that it should then be indexed by."""
    written = op.maps[-1].projection()
    if written is None:
        return
    if op.reduction_loops:
        yield from _reduction_candidates(op, written)
    elif source := op.operand_of(op.yields[0]):
        # The op is a move: a transpose in front leaves a plain broadcast.
        if options.split_payloads:
            yield {source: tuple(loop for loop in written if loop in source.map.loops)}
    elif options.target in NAMED_ELEMENTWISE_OPS:
        for _, operands in applications(op):
            yield dict.fromkeys(operands, written)


def _reduction_candidates(op: StructuredOp, written: LoopOrder) -> Iterator[dict[Operand, LoopOrder]]:
    """linalg.reduce wants each input over all loops, and the axes that remain in the output's order."""
    reads = operands_read(op)
    if len(reads) <= len(op.outputs):
        yield dict.fromkeys(reads, written + op.reduction_loops)


def _rewritten(plan: Plan, op: StructuredOp, orders: Mapping[Operand, LoopOrder]) -> Results | None:
    """Unfolds these operands, and adds the named op that reads the unfolded ones."""
    replacements = {operand: _laid_out(plan, op, operand, order) for operand, order in orders.items()}
    places = {operand: len(op.inputs) + index for index, operand in enumerate(replacements)}

    def reread(node: Expr) -> Expr:
        operand = None if node.op == INIT and op.reduction_loops else op.operand_of(node)
        return Expr(INPUT, node.type, position=places[operand]) if operand and operand in places else node

    ins = (*op.ins, *replacements.values())
    return in_form(plan, StructuredOp.of(ins, op.outs, op.iterators, transform(op.yields, reread)), "named")


def _laid_out(plan: Plan, op: StructuredOp, operand: Operand, order: LoopOrder) -> Operand:
    """The operand indexed by just these loops: first transposed, then broadcast, each only where needed."""
    own = operand.map.projection()
    if own is None or not set(own) <= set(order):
        raise Refusal("maps", f"no transpose or broadcast reads ({operand.map.spelled()})")
    transposed = tuple(loop for loop in order if loop in own)
    for loops in (transposed, order):
        needs_fill = operand.value.type.kind == "scalar" and loops == order  # even to a tensor of rank 0
        if loops != operand.map.projection() or needs_fill:
            leaves = input_leaves([operand])
            results = in_form(plan, into_temporary(plan, op, [operand], leaves[0], loops), "named")
            if not results:
                raise Refusal("filtered", "the op that would unfold it may not be emitted")
            operand = Operand(results[0], AffineMap.of(op.loop_count, loops))
    return operand


def into_temporary(
    plan: Plan, op: StructuredOp, ins: Sequence[Operand], result: Expr, loops: LoopOrder
) -> StructuredOp:
    """An op over some of the loops of `op` that writes `result` to a new tensor."""

    def extent_of(loop: int) -> Dimension:
        # An input's own extent comes first, as transpose and broadcast want `?` to stay `?`.
        own = [(value, axis) for value, each in ins for axis, index in enumerate(each.results) if index.loop == loop]
        if own:
            return own[0]
        axes = op.axes_of_loops[loop]
        static = [(value, axis) for value, axis in axes if value.type.shape[axis] is not None]
        return (static or axes)[0]

    long_loops = sum(op.extents(loop) != {1} for loop in loops)
    most_long_axes = max(sum(extent != 1 for extent in value.type.shape) for value, _ in op.operands)
    if long_loops > most_long_axes:
        raise Refusal("cost", "it would need a tensor that runs over more loops than any of its operands")
    temporary = plan.empty(result.type, [extent_of(loop) for loop in loops])
    reads = [Operand(value, indexing.renumbered(positions(loops), len(loops))) for value, indexing in ins]
    output = Operand(temporary, AffineMap.identity(len(loops)))
    return StructuredOp.of(reads, [output], [PARALLEL] * len(loops), [result])
