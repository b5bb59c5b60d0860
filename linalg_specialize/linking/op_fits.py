"""Whether an implementation fits a named op."""

from __future__ import annotations

from collections.abc import Sequence

from ..catalog.entry import Call
from ..catalog.ops import SOFTMAX
from ..graph.nodes import Op
from ..ir.payload import NEW, Value
from ..ir.reason import Refusal
from ..ir.types import Type
from ..ops.linalg import Linalg
from ..ops.softmax import Softmax
from ..proof.prover import prove
from ..records import NamedTuple
from .fits import require_elements, require_extents
from .implementations import Implementation


class OwnOp(NamedTuple):
    """An op of the text with its own extents, and with a value of its own for each operand."""

    step: Linalg | Softmax
    operands: Sequence[Value]
    call: Call


def own_op(op: Op) -> OwnOp:
    step, site = op.step, op.site
    if isinstance(step, Softmax):
        values = [Value(NEW, each.type) for each in step.operands]
        softmax = Softmax(step.result, values[0], values[1], step.axis)
        return OwnOp(softmax, values, Call(SOFTMAX, (), (), axes=(step.axis,)))
    assert isinstance(step, Linalg)
    assert site.kernel
    operands = [each._replace(value=Value(NEW, each.value.type.filled(site.extents))) for each in step.op.operands]
    linalg = Linalg(step.op.with_operands(operands), step.name)
    return OwnOp(linalg, [each.value for each in operands], site.kernel.written.call)


def require_op_fits(op: OwnOp, implementation: Implementation, release: int) -> None:
    """What the implementation says that it is must be proved to compute what the op does."""
    step, operands, call = op
    assert implementation.op
    if _ranks([each.type for each in operands]) != _ranks(implementation.parameters) or len(step.results) != 1:
        raise Refusal("operands", f"takes ({', '.join(map(str, implementation.parameters))})")
    names = [*(f"input {place}" for place in range(1, len(operands))), "the init"]
    for name, operand, parameter in zip(names, operands, implementation.parameters):
        require_elements(name, operand.type, parameter)
    try:
        stated = implementation.op.step(operands, release)
        prove([step], [stated], {step.result: stated.result})
    except Refusal:
        raise Refusal("attributes", _difference(implementation.op.call, call)) from None
    for name, operand, parameter in zip(names, operands, implementation.parameters):
        require_extents(name, operand.type, parameter)


def _ranks(types: Sequence[Type]) -> list[int | None]:
    """None for a scalar."""
    return [None if each.kind == "scalar" else each.rank for each in types]


def _difference(stated: Call, own: Call) -> str:
    def attributes(call: Call) -> dict[str, object]:
        ones = [1] * call.op.formula.stride_count if call.op is not SOFTMAX else []
        return {
            "strides": list(call.strides) or ones,
            "dilations": list(call.dilations) or ones,
            call.op.list_attribute or "dimension": list(call.axes),
            "kind": call.kind,
            "cast": "cast_unsigned" if call.unsigned else "cast_signed",
            "indexing_maps": f"[{', '.join(map(str, call.maps))}]" if call.maps else "the default",
        }

    pairs = zip(attributes(stated).items(), attributes(own).values())
    differences = (f"has {key} = {theirs}, and the op has {value}" for (key, theirs), value in pairs if theirs != value)
    return next(differences, "computes something else")
