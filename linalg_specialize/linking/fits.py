"""Whether an implementation fits, and with which extents."""

from __future__ import annotations

import math
from collections.abc import Sequence

from ..catalog.entry import Call
from ..catalog.ops import SOFTMAX
from ..composites.composite import UNIT
from ..graph.nodes import Op
from ..ir.floats import FLOAT_FORMATS, nearest, to_bits
from ..ir.payload import NEW, Value
from ..ir.reason import Refusal
from ..ir.types import Type
from ..ops.linalg import Linalg
from ..ops.softmax import Softmax
from ..output.functions import float_attribute
from ..proof.prover import prove
from ..records import NamedTuple
from ..terms.integers import ONE, Integer, integer, product
from .implementations import Implementation
from .rearranging import Axis
from .tagged import Tagged

# The reasons for which an implementation does not fit, from the nearest to the farthest.
DISTANCES = ("symbol", "guards", "constant", "shape", "attributes", "element-type", "operands")


def require_elements(name: str, own: Type, theirs: Type) -> None:
    if own.element != theirs.element:
        raise Refusal("element-type", f"takes {theirs.element} for {name}, not {own.element}")


def require_extents(name: str, own: Type, theirs: Type) -> None:
    if any(static not in (None, extent) for extent, static in zip(own.shape, theirs.shape)):
        raise Refusal("shape", f"takes {theirs} for {name}, not {own}")


class OwnOp(NamedTuple):
    """An op of the text with its own extents, and with a value of its own for each operand."""

    step: Linalg | Softmax
    operands: Sequence[Value]
    call: Call


def own_op(op: Op) -> OwnOp:
    step, site = op.step, op.site
    if isinstance(step, Softmax):
        values = [Value(NEW, each.type) for each in step.operands]
        return OwnOp(
            Softmax(step.result, values[0], values[1], step.axis), values, Call(SOFTMAX, (), (), axes=(step.axis,))
        )
    assert isinstance(step, Linalg)
    assert site.kernel
    operands = [each._replace(value=Value(NEW, each.value.type.filled(site.extents))) for each in step.op.operands]
    return OwnOp(
        Linalg(step.op.with_operands(operands), step.name), [each.value for each in operands], site.kernel.written.call
    )


def require_op_fits(op: OwnOp, implementation: Implementation, release: int) -> None:
    """What the implementation says that it is must be proved to compute what the op does."""
    step, operands, call = op
    assert implementation.op
    kinds = [
        [(each.rank, each.kind == "scalar") for each in types]
        for types in ([each.type for each in operands], implementation.parameters)
    ]
    if kinds[0] != kinds[1] or len(step.results) != 1:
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


def fitted_axes(tagged: Tagged, implementation: Implementation) -> list[list[Axis]]:
    """The axes that each tensor of a composite has for the implementation, and last those of the result."""
    layout, composite = implementation.layout, tagged.composite
    assert layout
    names = (*composite.tensors, "the result")
    for name, tensor, type in zip(names, tagged.tensors, implementation.shaped):
        require_elements(name, tensor.type, type)
    fitted = []
    for name, own, word, type in zip(names, tagged.layout.words, layout.words, implementation.shaped):
        if lacking := [letter for letter in own if letter not in word and tagged.extent(letter) is not ONE]:
            raise Refusal("shape", f"has the layout {layout}, in which {name} lacks the index {lacking[0]}")
        splits = {letter: iter(_split(tagged, implementation, letter, word)) for letter in set(word)}
        fitted.append([Axis(letter, next(splits[letter])) for letter in word])
        require_extents(name, Type("tensor", type.element, tuple([axis.extent.value for axis in fitted[-1]])), type)
    if unguarded := tagged.guards - implementation.guards:
        raise Refusal("guards", f"does not list the guard {min(unguarded)}")
    return fitted


def _split(tagged: Tagged, implementation: Implementation, letter: str, word: str) -> list[Integer]:
    """The extents of a letter's axes in one word. Words with as many axes for it get the same."""
    count, whole = word.count(letter), tagged.extent(letter)
    if letter == UNIT or count == 1:
        return [whole] * count
    assert implementation.layout
    statics: list[int | None] = [None] * count
    for other, type in zip(implementation.layout.words, implementation.shaped):
        extents = [extent for each, extent in zip(other, type.shape) if each == letter]
        statics = [old or new for old, new in zip(statics, extents)] if len(extents) == count else statics
    # The composite's own split is tried first, as that needs no copy.
    own = next((axes for axes in reversed(tagged.axes) if any(axis.letter == letter for axis in axes)), [])
    extents_here = [ONE] * count + [axis.extent for axis in own if axis.letter == letter]
    split = [product(extents_here[: 1 - count]), *extents_here[1 - count :]]
    rest = whole.over(product(integer(static) for static in statics if static))
    if all(static in (None, extent.value) for static, extent in zip(statics, split)) or not rest or None not in statics:
        return split if None in statics or rest is not ONE else [integer(static or 1) for static in statics]
    return [
        integer(static) if static else rest if at == statics.index(None) else ONE for at, static in enumerate(statics)
    ]


def literal_of(name: str, value: float, element: str) -> str:
    """A constant as a literal of the implementation's type."""
    format = FLOAT_FORMATS.get(element)
    rounded = nearest(value, format) if format else None
    if not format or rounded is None or math.isinf(rounded) != math.isinf(value) or (rounded == 0) != (value == 0):
        raise Refusal("constant", f"takes {name} as {element}, which cannot hold {value:g}")
    return f"0x{to_bits(value, format):X}" if math.isinf(value) else float_attribute(value).partition(" ")[0]
