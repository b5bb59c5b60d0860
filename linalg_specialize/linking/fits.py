"""Whether an implementation fits a composite, and with which extents."""

from __future__ import annotations

import math

from ..composites.composite import UNIT
from ..ir.floats import FLOAT_FORMATS, nearest, to_bits
from ..ir.reason import Refusal
from ..ir.types import Type
from ..output.functions import float_attribute
from ..terms.integers import ONE, Integer, integer, product
from .implementations import Implementation
from .rearranging import Axis
from .tagged import Tagged


def require_elements(name: str, own: Type, theirs: Type) -> None:
    if own.element != theirs.element:
        raise Refusal("element-type", f"takes {theirs.element} for {name}, not {own.element}")


def require_extents(name: str, own: Type, theirs: Type) -> None:
    if any(static not in (None, extent) for extent, static in zip(own.shape, theirs.shape)):
        raise Refusal("shape", f"takes {theirs} for {name}, not {own}")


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
    statics, own = _static_extents(implementation, letter, count), _own_split(tagged, letter, count)
    if all(static in (None, extent.value) for static, extent in zip(statics, own)):
        return own
    # The first dynamic axis takes what the static ones leave.
    rest = whole.over(product(integer(static) for static in statics if static))
    split = [integer(static) if static else ONE for static in statics]
    if rest and None in statics:
        split[statics.index(None)] = rest
    return split if product(split) is whole else own


def _static_extents(implementation: Implementation, letter: str, count: int) -> list[int | None]:
    """What the implementation's types demand of a letter, where that has so many axes."""
    assert implementation.layout
    statics: list[int | None] = [None] * count
    for word, type in zip(implementation.layout.words, implementation.shaped):
        extents = [extent for each, extent in zip(word, type.shape) if each == letter]
        if len(extents) == count:
            statics = [old or new for old, new in zip(statics, extents)]
    return statics


def _own_split(tagged: Tagged, letter: str, count: int) -> list[Integer]:
    """The composite's own axes for a letter, which need no copy. The outer ones are merged, or 1s put before them."""
    splits = ([axis.extent for axis in axes if axis.letter == letter] for axes in reversed(tagged.axes))
    extents = [ONE] * count + next(filter(None, splits), [])
    return [product(extents[: 1 - count]), *extents[1 - count :]]


def literal_of(name: str, value: float, element: str, computed_in: str) -> str:
    """A constant as a literal of the implementation's type, which must hold it as well as f32 and the tensors' do."""
    error = _rounding_error(value, element)
    if math.isinf(error) or error > min(_rounding_error(value, each) for each in ("f32", computed_in)):
        raise Refusal("constant", f"takes {name} as {element}, which cannot hold {value:g}")
    if math.isinf(value):
        return f"0x{to_bits(value, FLOAT_FORMATS[element]):X}"
    return float_attribute(value).partition(" ")[0]


def _rounding_error(value: float, element: str) -> float:
    """Infinite if nothing like the value is left."""
    rounded = nearest(value, FLOAT_FORMATS[element]) if element in FLOAT_FORMATS else None
    if rounded == value:
        return 0
    return abs(rounded - value) if rounded else math.inf
