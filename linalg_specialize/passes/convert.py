"""Converts an op whose payload is one op of the catalog, trying the ways that add the fewest ops first."""

from __future__ import annotations

from functools import partial

from ..ir.structured import StructuredOp
from .normalize import hoist_invariants
from .plan import Plan, Results
from .specialize import as_one_op
from .unfold import unfolded
from .unit_dims import (
    index_all_by_loops,
    index_inputs_by_loops,
    with_unit_axes_collapsed,
    with_unit_batch,
    without_unit_loops,
)


def convert(plan: Plan, op: StructuredOp) -> Results | None:
    results = as_one_op(plan, op)
    if results is not None or plan.options.one_to_one:
        return results
    return plan.attempt(partial(_with_helpers, plan, op))


def _with_helpers(plan: Plan, original: StructuredOp) -> Results | None:
    op = hoist_invariants(plan, original)
    one_op, unfold = partial(as_one_op, plan), partial(unfolded, plan)
    collapsed = partial(with_unit_axes_collapsed, plan, index_inputs_by_loops(op))
    squeezed = partial(with_unit_axes_collapsed, plan, without_unit_loops(op))
    reshaping = [partial(squeezed, one_op)]
    copying = [partial(unfold, index_all_by_loops(op)), partial(collapsed, unfold)]
    return plan.attempt(
        lambda: one_op(op) if op is not original else None,
        partial(collapsed, one_op),
        # A reduction's input is large, so reshapes come before a copy of it.
        *([*reshaping, *copying] if op.reduction_loops else [*copying, *reshaping]),
        partial(squeezed, unfold),
        partial(with_unit_batch, plan, op, one_op),
    )
