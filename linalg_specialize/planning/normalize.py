"""Simplifies an op before it is matched: drops unused results, makes extracts inputs, and hoists invariant work.

Unused inputs and dead ops need no pass: matchers and the prover see only what the yields reach.
"""

from __future__ import annotations

from collections.abc import Sequence

from ..analysis.invariants import visits_once
from ..ir.payload import CONSTANT, EXTRACT, INIT, INPUT, Expr, captured, transform, walk
from ..ir.reason import Refusal
from ..ir.scalar_ops import MAY_TRAP
from ..ir.structured import StructuredOp
from .plan import Plan


def keep_results(op: StructuredOp, kept: Sequence[int]) -> StructuredOp:
    """The op with only some of its tensor results.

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


def extracts_as_inputs(op: StructuredOp) -> StructuredOp:
    """The op with each tensor that its payload extracts from as an input.

    The two are equal only if the tensor has the extents of the loops, which the prover checks.
    """
    extracts = [node for node in walk(op.yields) if node.op == EXTRACT]
    if not extracts:
        return op
    extracted = [operand for node in extracts if (operand := op.operand_of(node))]
    ins = list(dict.fromkeys([*op.ins, *extracted]))

    def reread(node: Expr) -> Expr:
        operand = op.operand_of(node) if node.op in (EXTRACT, INPUT) else None
        return Expr(INPUT, node.type, position=ins.index(operand), label=node.label) if operand else node

    return StructuredOp.of(ins, op.outs, op.iterators, transform(op.yields, reread))


def hoist_invariants(plan: Plan, op: StructuredOp) -> StructuredOp:
    """Computes once, before the op, what every iteration computes alike.

    An op that can trap stays, because the loops may run no iteration at all.
    """

    def as_scalar(node: Expr) -> Expr | None:
        operand = op.operand_of(node)
        return captured(operand.value) if operand and operand.value.type.kind == "scalar" else None

    def hoist(node: Expr) -> Expr:
        scalars = [scalar for arg in node.args if (scalar := as_scalar(arg))]
        is_invariant = bool(scalars) and len(scalars) == len(node.args)
        if node.op == CONSTANT or (is_invariant and node.op not in MAY_TRAP):
            return captured(plan.scalar(node.with_args(scalars)))
        return node

    yields = transform(op.yields, hoist)
    return op if yields == op.yields else op.with_yields(yields)
