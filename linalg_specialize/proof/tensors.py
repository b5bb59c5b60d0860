"""A tensor as the term of its elements, and the ways to move them."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from typing import NamedTuple

from ..ir.types import Type
from .extents import EMPTY, ONE, Extent
from .indices import Index, Loop, flattened, index_of, sums_in, unflattened
from .terms import GIVEN, Term, Terms

# Past these, a term is sealed. Without that, each shuffle in a long chain could double the size of an index.
_MOST_INDICES = 96
_MOST_DIGITS = 24


class Tensor(NamedTuple):
    """The term's loops have the numbers of the axes. A memref's term is the element that it views."""

    type: Type
    shape: tuple[Extent, ...]
    term: Term

    def read(self, indices: Sequence[Index]) -> Term:
        return self.term.at(dict(enumerate(indices)))

    def with_shape(self, shape: tuple[Extent, ...]) -> Tensor:
        """The same tensor, with other spellings of its extents."""
        return self if shape == self.shape else Tensor(self.type, shape, self.read(axes(shape)))

    def regrouped(self, shape: Sequence[Extent], groups: Sequence[tuple[Sequence[int], Sequence[int]]]) -> Term:
        """The term over new axes. Each group pairs some old axes with the new ones that hold the same elements."""
        if EMPTY in shape:
            return self.term
        old_indices: list[Index] = []
        new_indices = axes(shape)
        for old, new in groups:
            position = flattened([new_indices[axis] for axis in new], [shape[axis] for axis in new])
            old_indices += unflattened(position, [self.shape[axis] for axis in old])
        return self.read(old_indices)


def axes(shape: Sequence[Extent]) -> list[Index]:
    return [index_of(Loop(axis, extent)) for axis, extent in enumerate(shape)]


def given(terms: Terms, identity: Hashable, type: Type) -> Tensor:
    """A value of which nothing is known but its type."""
    shape = tuple(
        terms.extent_of(Term(terms.node(GIVEN, "index", (identity, axis)))) if extent is None else Extent(extent)
        for axis, extent in enumerate(type.shape)
    )
    return Tensor(type, shape, any_element(terms, GIVEN, type.element, identity, shape))


def any_element(terms: Terms, op: str, type: str, detail: Hashable, shape: Sequence[Extent]) -> Term:
    """A term that depends on every axis."""
    long_axes = [index for index, extent in zip(axes(shape), shape) if extent != ONE]
    return Term(terms.node(op, type, detail, len(long_axes)), tuple(long_axes))


def kept_small(terms: Terms, tensor: Tensor) -> Tensor:
    indices = tensor.term.indices
    nested = [index for index in indices if len(index) > 1 or (index and not isinstance(index[0].atom, Loop))]
    if len(indices) <= _MOST_INDICES and all(len(list(sums_in(index))) <= _MOST_DIGITS for index in nested):
        return tensor
    return tensor._replace(term=any_element(terms, "sealed", tensor.type.element, tensor[1:], tensor.shape))
