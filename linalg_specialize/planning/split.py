"""Turns a payload of several ops into several linalg ops, on tensors.

Each payload op becomes a tensor that holds its value for every iteration, and its users read that.
Results that do not read each other's running values can be computed one after the other.
"""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial

from ..analysis.patterns import accumulated
from ..catalog.functions import is_computed
from ..ir.affine import AffineMap
from ..ir.payload import INIT, INPUT, Expr, Value, walk
from ..ir.reason import Refusal
from ..ir.scalar_ops import CONVERSIONS, MAY_TRAP
from ..ir.structured import Operand, StructuredOp, input_leaves
from .convert import convert
from .normalize import hoist_invariants, keep_results
from .plan import Plan, Results
from .unfold import LoopOrder, into_temporary


def split(plan: Plan, op: StructuredOp) -> Results | None:
    if not op.is_on_plain_tensors:
        return None
    op = hoist_invariants(plan, op)
    results: list[Value] = []
    for position in range(len(op.outputs)):
        part = keep_results(op, [position])
        ways = [partial(_with_computed, plan, part, cut) for cut in _cuts(part)]
        if not (found := plan.attempt(partial(convert, plan, part), *ways)):
            return None
        results += found
    return tuple(results)


def _cuts(op: StructuredOp) -> list[Sequence[Expr]]:
    """The choices of nodes to compute beforehand, so that the rest of the payload is one op."""
    result = op.yields[0]
    if not op.reduction_loops:
        return [result.args, [result]]
    term = accumulated(result)
    if term is None or any(node.op == INIT for node in walk([term])):
        return []
    under_casts = [arg.args[0] if arg.op in CONVERSIONS else arg for arg in term.args]
    return [under_casts, term.args, [term]]


def _with_computed(plan: Plan, op: StructuredOp, cut: Sequence[Expr]) -> Results | None:
    """Computes the nodes of a cut into tensors, and converts the op that reads those in their place."""
    wanted = [node for node in dict.fromkeys(cut) if node.args]
    nodes = walk(wanted)
    if not wanted or not all(is_computed(node) for node in nodes if node.args):
        return None
    tensors: dict[Expr, Operand] = {}
    for node in nodes:
        tensors[node] = op.operand_of(node) or _computed(plan, op, node, [tensors[arg] for arg in node.args])
    reads = {node: Expr(INPUT, node.type, position=len(op.inputs) + index) for index, node in enumerate(wanted)}

    def rest(node: Expr) -> Expr:
        return reads.get(node) or node.with_args([rest(arg) for arg in node.args])

    ins = (*op.ins, *(tensors[node] for node in wanted))
    return convert(plan, StructuredOp.of(ins, op.outs, op.iterators, [rest(op.yields[0])]))


def _computed(plan: Plan, op: StructuredOp, node: Expr, ins: list[Operand]) -> Operand:
    """A new tensor with a node's value in each iteration. `ins` holds the values of its arguments."""
    loops = _loop_order(op, node, ins)

    def make() -> Value:
        results = convert(plan, into_temporary(plan, op, ins, node.with_args(input_leaves(ins)), loops))
        if not results:
            raise Refusal("payload", f"no op computes {node}")
        return results[0]

    return Operand(plan.shared((node, loops), make), AffineMap.of(op.loop_count, loops))


def _loop_order(op: StructuredOp, node: Expr, ins: list[Operand]) -> LoopOrder:
    """The loops that a node's value depends on, in its operands' order if they agree on one."""
    orders = [operand.map.projection(allow_zeros=True) for operand in ins]
    if not ins or (op.reduction_loops and None in orders):
        # A tensor of every window would multiply the memory that a convolution needs.
        raise Refusal("payload", f"{node} cannot be computed beforehand")
    used = set().union(*(each.map.loops for each in ins))
    if node.op in MAY_TRAP or any(each.whole_loops is None for each in ins):
        # A division, or a read of a slice, must still not run when one of the other loops is empty.
        used.update(loop for loop in range(op.loop_count) if op.extents(loop) <= {None, 0})
    full_orders = {order for order in orders if order is not None and set(order) == used}
    if len(full_orders) == 1:
        return full_orders.pop()
    output_first = dict.fromkeys([*(op.outs[0].whole_loops or ()), *range(op.loop_count)])
    return tuple(loop for loop in output_first if loop in used)
