"""The bodies that call an implementation: for a composite, and for a named op."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Literal

from ..catalog.entry import Call
from ..ir.payload import Value
from ..ir.reason import Refusal
from ..ops.linalg import LinalgCall
from ..outlining.sizes import recipe_for
from ..output.functions import Dialect, Listing
from ..records import NamedTuple
from ..terms.integers import Integer
from .buffers import may_hide_gaps
from .calling import Caller
from .fits import fitted_axes, literal_of
from .implementations import Implementation
from .rearranging import Axis, Rearranger, tensor_type
from .tagged import Tagged

# What may carry an op's init from one turn of a loop to the next: a loop around it, one that is not known, or none.
Carrier = Literal["loop", "unknown"] | None


class Adapter(NamedTuple):
    """`passed` go to the implementation, after a cast or as buffers, and `received` is its result."""

    listing: Listing
    passed: Sequence[Value]
    received: Value
    result: Value
    axes: Sequence[Sequence[Axis]] = ()  # for a composite: of each of `passed`, and last of `received`
    tensors: Sequence[Value] = ()  # for a composite: the function's own, or their copies without gaps
    copied: int = 0  # bytes

    @property
    def linalg_ops(self) -> list[Call]:
        return [step.call for step in self.listing.steps if isinstance(step, LinalgCall)]


def composite_adapter(
    tagged: Tagged, implementation: Implementation, symbol: str, release: int, dialect: Dialect
) -> Adapter:
    listing = Listing(release, (each.name for each in tagged.arguments), is_quoted=dialect.is_quoted)

    def size_of(extent: Integer) -> Value:
        return _size(listing, tagged, extent)

    fitted, own, rearranger = fitted_axes(tagged, implementation), tagged.axes, Rearranger(listing, size_of)
    caller = Caller(listing, implementation, symbol, dialect)
    tensors = [
        caller.without_gaps(argument, declared, is_reshaped=old != new)
        for argument, declared, old, new in zip(tagged.arguments, implementation.shaped, own[:-1], fitted)
    ]
    passed = list(map(rearranger.rearranged, tensors, own, fitted))
    operands = _with_constants(listing, tagged, implementation, passed)
    dynamic = [axis.extent for axis in fitted[-1] if axis.extent.value is None]
    sizes = list(map(size_of, dynamic)) if implementation.is_on_buffers else []
    received = caller.call(operands, tensor_type(tagged.result_type.element, fitted[-1]), sizes)
    result = listing.cast(rearranger.rearranged(received, fitted[-1], own[-1]), tagged.result_type)
    return Adapter(listing, passed, received, result, fitted, tensors, rearranger.copied)


def _with_constants(
    listing: Listing, tagged: Tagged, implementation: Implementation, tensors: Sequence[Value]
) -> list[Value]:
    """Each constant goes where the implementation has a number."""
    operands = list(tensors)
    # A result on buffers is passed too, but is no operand yet.
    inputs = [type for place, type in enumerate(implementation.parameters) if place != implementation.result_place]
    places = [place for place, type in enumerate(inputs) if type.kind == "scalar"]
    for place, (name, value) in zip(places, tagged.constants.items()):
        element = inputs[place].element
        operands.insert(
            place, listing.constant(literal_of(name, value, element, tagged.result_type.element), element, name)
        )
    return operands


def _size(listing: Listing, tagged: Tagged, extent: Integer) -> Value:
    """From the extents of the function's tensors, and from the sizes that it is passed."""
    known: dict[tuple[int, int], Integer] = {}
    for place, (value, tensor) in enumerate(zip(tagged.arguments, map(tagged.side.resolved, tagged.given))):
        known |= {(place, axis): size for axis, size in enumerate(tensor.shape) if value.type.shape[axis] is None}
        if value.type.kind == "scalar":
            known[place, -1] = tagged.side.integer(tensor.term)
    if (recipe := recipe_for(extent, known)) is None:
        raise Refusal("shape", "needs a size that is no product of the function's extents")
    arguments = tagged.arguments
    sizes = [arguments[place] if axis < 0 else listing.extent(arguments[place], axis) for place, axis in recipe.extents]
    return listing.product(recipe.factor, sizes)


def op_adapter(
    listing: Listing,
    operands: Sequence[Value],
    implementation: Implementation,
    symbol: str,
    dialect: Dialect,
    carrier: Carrier,
) -> Adapter:
    """`operands` are the op's inputs and its init. One-shot bufferization wants a loop's result in its init."""
    *inputs, init = operands
    caller = Caller(listing, implementation, symbol, dialect)
    received = caller.call(list(map(caller.without_gaps, inputs, implementation.parameters)), init.type, (), init)
    result = listing.cast(received, init.type)
    if carrier and implementation.is_on_buffers:
        if not may_hide_gaps(init.type):  # or else the caller would get it back as row-major
            result = caller.buffers.written_to(init, result)
        elif carrier == "loop":
            raise Refusal("shape", f"cannot write in place to the {init.type} that a loop carries")
    return Adapter(listing, operands, received, result)
