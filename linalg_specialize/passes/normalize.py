"""Takes off the disguises that need no reshaping: unused results, and work that no loop depends on.

Unused inputs and dead ops need no pass: matchers and the checker see only what the yields reach.
"""

from __future__ import annotations

from collections.abc import Sequence

from ..analysis.invariants import visits_once
from ..ir.payload import CONSTANT, INIT, INPUT, Expr, captured, transform
from ..ir.reason import Refusal
from ..ir.scalar_ops import MAY_TRAP
from ..ir.structured import StructuredOp
from .plan import Plan


def keep_results(op: StructuredOp, kept: Sequence[int]) -> StructuredOp:
    """The op with only some of its tensor results. Exact, as writing a tensor changes no other value.

    The other outputs become inputs: they may still give loops their extents, and where each element is visited
    once, reading an init is reading that tensor.
    """
    if len(kept) == len(op.outputs):
        return op
    others = [position for position in range(len(op.outputs)) if position not in kept]

    def rewire(node: Expr) -> Expr:
        if node.op != INIT:
            return node
        if node.position in kept:
            return Expr(INIT, node.type, position=kept.index(node.position), label=node.label)
        if not visits_once(op):
            raise Refusal("several-results", f"one result depends on the running value of another, {node}")
        return Expr(INPUT, node.type, position=len(op.inputs) + others.index(node.position), label=node.label)

    yields = transform([op.yields[position] for position in kept], rewire)
    ins = (*op.ins, *(op.outs[position] for position in others))
    return StructuredOp.of(ins, [op.outs[position] for position in kept], op.iterators, yields)


def hoist_invariants(plan: Plan, op: StructuredOp) -> StructuredOp:
    """Computes once, before the op, what every iteration computes alike.

    Exact, as those ops are pure. One that can trap stays, because the loops may run no iteration at all.
    """

    def as_scalar(node: Expr) -> Expr | None:
        operand = op.operand_of(node)
        return captured(operand.value) if operand and operand.value.type.kind == "scalar" else None

    def hoist(node: Expr) -> Expr:
        args = list(filter(None, map(as_scalar, node.args)))
        if node.op == CONSTANT or (args and len(args) == len(node.args) and node.op not in MAY_TRAP):
            return captured(plan.scalar(node.with_args(args)))
        return node

    yields = transform(op.yields, hoist)
    return op if yields == op.yields else op.with_yields(yields)
