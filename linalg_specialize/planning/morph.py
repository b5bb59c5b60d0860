"""Changes of form that need no matcher: to a generic, and between named and category elementwise ops."""

from __future__ import annotations

from functools import partial

from ..catalog.entry import Call
from ..catalog.ops import GENERIC, NAMED_ELEMENTWISE, OPS
from ..ir.payload import EXTRACT, walk
from ..ir.reason import Refusal
from ..ir.structured import StructuredOp
from .plan import Plan, Results


def as_generic(plan: Plan, op: StructuredOp) -> Results:
    if any(node.op == EXTRACT for node in walk(op.yields)):
        raise Refusal("opaque-op", f"the payload holds {EXTRACT}, which the tool does not write")
    return plan.emit(op, Call(GENERIC, op.inputs, op.outputs, maps=op.maps, body=op.payload, iterators=op.iterators))


def as_same_function(plan: Plan, op: StructuredOp, call: Call) -> Results | None:
    """An elementwise op in the wanted form, with its function kept: `mul` of a value by itself is not made `square`."""
    function = call.kind or (call.op.formula.term.name if call.op in NAMED_ELEMENTWISE.values() else "")
    if not function:
        return None
    calls = {
        "named": [Call(NAMED_ELEMENTWISE[function], op.inputs, op.outputs)] if function in NAMED_ELEMENTWISE else [],
        "category": [Call(OPS["elementwise"], op.inputs, op.outputs, function, op.maps)],
    }
    return plan.attempt(*(partial(plan.emit, op, each) for form in plan.options.forms for each in calls[form]))
