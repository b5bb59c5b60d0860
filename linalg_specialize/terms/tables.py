"""The terms of dense constants. A constant is read at its position in row-major order, so a reshape does not show."""

from __future__ import annotations

import math
from collections.abc import Hashable, Iterator, Sequence
from itertools import permutations, product

from ..ir.dense import Dense
from ..ir.types import Type
from .digits import flattened, unflattened
from .integers import Integer, integer
from .tensors import Tensor, axes
from .terms import TABLE, Term, Terms

_MOST_AXES = 5  # of a constant that may be seen as a transpose of another


class DenseTerms:
    def __init__(self, terms: Terms) -> None:
        self._terms = terms
        self._by_elements: dict[Hashable, list[tuple[Dense, Sequence[int]]]] = {}  # whatever their order

    def tensor(self, values: Dense | bytes, type: Type) -> Tensor:
        """`values` are just a digest for weights."""
        extents = [extent or 0 for extent in type.shape]
        shape = tuple(map(integer, extents))
        position = flattened(axes(shape), shape)
        if isinstance(values, Dense) and values.length == 1:
            return Tensor(type, shape, self._terms.constant(values.element(0), type.element))
        if isinstance(values, Dense) and values.length:
            values, position = self._as_first_seen(values, [extent for extent in extents if extent != 1], position)
        return Tensor(type, shape, Term(self._terms.node(TABLE, type.element, values), (position,)))

    def _as_first_seen(self, dense: Dense, extents: Sequence[int], position: Integer) -> tuple[Dense, Integer]:
        """An earlier constant that this is a transpose of, and the position in that."""
        own = _elements(dense)
        earlier = self._by_elements.setdefault((dense.element_type, *sorted(own)), [])
        for other, other_extents in earlier:
            theirs = _elements(other)
            for order in _orders(extents):
                if _transposed(own, extents, order) == theirs:
                    return other, _moved(position, extents, order)
            for order in _orders(other_extents):
                if _transposed(theirs, other_extents, order) == own:
                    inverse = [order.index(axis) for axis in range(len(order))]
                    return other, _moved(position, [other_extents[axis] for axis in order], inverse)
        earlier.append((dense, extents))
        return dense, position


def _elements(dense: Dense) -> list[bytes]:
    return [dense.data[start : start + dense.size] for start in range(0, len(dense.data), dense.size)]


def _orders(extents: Sequence[int]) -> Iterator[tuple[int, ...]]:
    all_axes = tuple(range(len(extents)))
    return permutations(all_axes) if len(extents) <= _MOST_AXES else iter([all_axes])


def _transposed(elements: list[bytes], extents: Sequence[int], order: Sequence[int]) -> list[bytes]:
    strides = [math.prod(extents[axis + 1 :]) for axis in order]
    steps = [range(0, extents[axis] * stride, stride) for axis, stride in zip(order, strides)]
    return [elements[sum(offsets)] for offsets in product(*steps)]


def _moved(position: Integer, extents: Sequence[int], order: Sequence[int]) -> Integer:
    """Where an element is once its tensor has been transposed."""
    shape = list(map(integer, extents))
    indices = unflattened(position, shape)
    return flattened([indices[axis] for axis in order], [shape[axis] for axis in order])
