"""Replaces an op by one op: the first proposal that is legal and computes the same."""

from __future__ import annotations

from functools import partial

from ..catalog.entry import Form
from ..ir.structured import StructuredOp
from ..matchers import proposals
from .plan import Plan, Results
from .unit_dims import index_all_by_loops


def in_form(plan: Plan, op: StructuredOp, form: Form) -> Results | None:
    """Adds the first proposal of one form that fits."""
    for call in proposals(op, form):
        if (results := plan.attempt(partial(plan.emit, op, call))) is not None:
            return results
    return None


def as_one_op(plan: Plan, op: StructuredOp) -> Results | None:
    """Tries each form that may be written: on the op as it is, then with loops in place of its indices 0."""
    spellings = dict.fromkeys((op, index_all_by_loops(op)))
    return plan.attempt(*(partial(in_form, plan, each, form) for form in plan.options.forms for each in spellings))
