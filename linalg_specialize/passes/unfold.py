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
from .plan import Axis, Plan, Results
from .specialize import in_form

Layout = tuple[int, ...]  # the loops that index an operand, in order


def unfolded(plan: Plan, op: StructuredOp) -> Results | None:
    if plan.options.emit == "category" or not op.is_on_plain_tensors:
        return None
    return plan.attempt(*(partial(_rewritten, plan, op, layouts) for layouts in _candidates(op, plan.options)))


def _candidates(op: StructuredOp, options: Options) -> Iterator[dict[Operand, Layout]]:
    written = op.maps[-1].projection()
    if written is None:
        return
    if op.reduction_loops:
        yield from _reduction_candidates(op, written)
    elif source := op.operand_of(op.yields[0]):
        if options.split_payloads:
            yield {source: tuple(loop for loop in written if loop in source.map.loops)}
    elif options.target in NAMED_ELEMENTWISE_OPS:
        for _, operands in applications(op):
            yield dict.fromkeys(operands, written)


def _reduction_candidates(op: StructuredOp, written: Layout) -> Iterator[dict[Operand, Layout]]:
    """linalg.reduce wants each input over all loops, and the axes that remain in the output's order."""
    reads = operands_read(op)
    if len(reads) <= len(op.outputs):
        yield dict.fromkeys(reads, written + op.reduction_loops)


def _rewritten(plan: Plan, op: StructuredOp, layouts: Mapping[Operand, Layout]) -> Results | None:
    replacements = {operand: _laid_out(plan, op, operand, layout) for operand, layout in layouts.items()}
    places = {operand: len(op.inputs) + index for index, operand in enumerate(replacements)}

    def reread(node: Expr) -> Expr:
        operand = None if node.op == INIT and op.reduction_loops else op.operand_of(node)
        return Expr(INPUT, node.type, position=places[operand]) if operand and operand in places else node

    ins = (*op.ins, *replacements.values())
    return in_form(plan, StructuredOp.of(ins, op.outs, op.iterators, transform(op.yields, reread)), "named")


def _laid_out(plan: Plan, op: StructuredOp, operand: Operand, layout: Layout) -> Operand:
    own = operand.map.projection()
    if own is None or not set(own) <= set(layout):
        raise Refusal("maps", f"no transpose or broadcast reads ({operand.map.spelled()})")
    for loops in (tuple(loop for loop in layout if loop in own), layout):
        is_scalar = operand.value.type.kind == "scalar"
        if loops != operand.map.projection() or (is_scalar and loops is layout):
            leaves = input_leaves([operand])
            results = in_form(plan, into_temporary(plan, op, [operand], leaves[0], loops), "named")
            if not results:
                raise Refusal("filtered", "the op that would unfold it may not be emitted")
            operand = Operand(results[0], AffineMap.of(op.loop_count, loops))
    return operand


def _long_loops(op: StructuredOp, loops: Layout) -> int:
    return sum(op.extents(loop) != {1} for loop in loops)


def into_temporary(plan: Plan, op: StructuredOp, ins: Sequence[Operand], result: Expr, loops: Layout) -> StructuredOp:
    """An op over some of the loops of `op` that writes `result` to a new tensor."""

    def extent_of(loop: int) -> Axis:
        # An input's own extent comes first, as transpose and broadcast want `?` to stay `?`.
        own = [(value, axis) for value, each in ins for axis, index in enumerate(each.results) if index.loop == loop]
        return (own or sorted(op.axes_of_loops[loop], key=lambda pair: pair[0].type.shape[pair[1]] is None))[0]

    if _long_loops(op, loops) > max(sum(extent != 1 for extent in value.type.shape) for value, _ in op.operands):
        raise Refusal("cost", "it would need a tensor that runs over more loops than any of its operands")
    temporary = plan.empty(result.type, [extent_of(loop) for loop in loops])
    reads = [Operand(value, indexing.renumbered(positions(loops), len(loops))) for value, indexing in ins]
    return StructuredOp.of(
        reads, [Operand(temporary, AffineMap.identity(len(loops)))], [PARALLEL] * len(loops), [result]
    )
