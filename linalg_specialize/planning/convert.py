"""The ways to convert an op whose payload is one op of the catalog, from the cheapest to the dearest."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial

from ..ir.structured import StructuredOp
from .normalize import hoist_invariants
from .plan import Plan, Results
from .specialize import as_one_op
from .unfold import unfolded
from .unit_dims import index_all_by_loops, index_inputs_by_loops, with_unit_axes_collapsed, without_unit_loops

Strategy = Callable[[Plan, StructuredOp], Results | None]


def _unit_axes_collapsed(plan: Plan, op: StructuredOp) -> Results | None:
    return with_unit_axes_collapsed(plan, index_inputs_by_loops(op), partial(as_one_op, plan))


def _unit_loops_dropped(plan: Plan, op: StructuredOp) -> Results | None:
    return with_unit_axes_collapsed(plan, without_unit_loops(op), partial(as_one_op, plan))


def _regrouped(plan: Plan, op: StructuredOp) -> Results | None:
    accumulates = any(argument.is_init() for argument in op.yields[0].args)
    if len(op.outputs) > 1 or not accumulates:
        return None
    from .regroup import regrouped  # only an op that accumulates needs it, and start-up counts

    return regrouped(plan, op)


def _unfolded(plan: Plan, op: StructuredOp) -> Results | None:
    return unfolded(plan, index_all_by_loops(op))


def _unit_axes_collapsed_and_unfolded(plan: Plan, op: StructuredOp) -> Results | None:
    return with_unit_axes_collapsed(plan, index_inputs_by_loops(op), partial(unfolded, plan))


def _unit_loops_dropped_and_unfolded(plan: Plan, op: StructuredOp) -> Results | None:
    return with_unit_axes_collapsed(plan, without_unit_loops(op), partial(unfolded, plan))


# Fewer copied elements come first, then fewer ops. Reshapes copy nothing.
WITHOUT_COPIES: tuple[Strategy, ...] = (as_one_op, _unit_axes_collapsed, _unit_loops_dropped)
STRATEGIES: tuple[Strategy, ...] = (
    *WITHOUT_COPIES,
    _regrouped,
    _unfolded,
    _unit_axes_collapsed_and_unfolded,
    _unit_loops_dropped_and_unfolded,
)


def convert(plan: Plan, op: StructuredOp, strategies: Sequence[Strategy] = STRATEGIES) -> Results | None:
    """Uses the first strategy that works. Constants and invariant ops are hoisted only if one op will not do."""
    results = as_one_op(plan, op)
    if results is not None or plan.options.one_to_one:
        return results

    def with_added_ops() -> Results | None:
        hoisted = hoist_invariants(plan, op)
        # `as_one_op` has failed already, unless hoisting changed the op.
        untried = [each for each in strategies if each is not as_one_op or hoisted is not op]
        return plan.attempt(*(partial(strategy, plan, hoisted) for strategy in untried))

    return plan.attempt(with_added_ops)
