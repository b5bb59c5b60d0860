"""Evaluates the known ops of a function's body."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from ..catalog.other_ops import RETURN_OPS
from ..graph.nodes import Op, Variable
from ..graph.symbols import Definition
from ..ir.reason import Refusal
from ..outlining.flow import type_at
from ..proof.evaluator import Evaluator
from ..terms.side import Side
from ..terms.tensors import Tensor, given


def arguments_of(function: Definition) -> list[Variable]:
    body = function.body
    return [*body.arguments, *(variable for block in body.blocks for _, variable in block.arguments)] if body else []


def returned_by(function: Definition) -> Variable:
    returns = [gap for gap in function.gaps if gap.plain_name in RETURN_OPS]
    if len(returns) != 1 or len(returns[0].operands) != 1 or not returns[0].block.is_entry:
        raise Refusal("tag", "its body is not one block that returns one tensor")
    return returns[0].operands[0]


def run_ops(side: Side, ops: Sequence[Op], known: Mapping[Variable, Tensor]) -> dict[Variable, Tensor]:
    """What each value holds. Nothing is known of one that no step gives."""
    values = Evaluator[Variable](lambda variable, type: given(side.terms, variable, type), known)
    for op in ops:
        if step := op.step:
            places = map(op.kernel.operands.index, step.operands)
            values.run(side, step, [values.tensor_of(op.operands[at], type_at(op, at)) for at in places], op.results)
    return values.tensors
