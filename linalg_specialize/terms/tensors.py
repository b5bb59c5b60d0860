"""A tensor as the term of its elements, and the ways to move them."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from functools import lru_cache
from itertools import count
from typing import NamedTuple

from ..ir.types import Type
from .equalities import EMPTY, ONE, Extent
from .integers import ZERO, Index, Loop, flattened, index_of, lone_loop, sums_in, unflattened
from .terms import GIVEN, Term, Terms

# Past these, a term is sealed. Without that, each shuffle in a long chain could double the size of an index.
_MOST_INDICES = 96
_MOST_DIGITS = 24
_MOST_SHAPES = 256


class Tensor(NamedTuple):
    """The term's loops are those of `axes(shape)`. A memref's term is the element that it views."""

    type: Type
    shape: tuple[Extent, ...]
    term: Term

    def read(self, indices: Sequence[Index]) -> Term:
        long_axes = [index for index, extent in zip(indices, self.shape) if extent != ONE]
        return self.term if long_axes == _long_axes(self.shape) else self.term.at(dict(enumerate(long_axes)))

    def with_shape(self, shape: tuple[Extent, ...]) -> Tensor:
        """The same tensor, with other spellings of its extents."""
        return self if shape == self.shape else Tensor(self.type, shape, self.read(axes(shape)))

    def regrouped(self, shape: tuple[Extent, ...], groups: Sequence[tuple[Sequence[int], Sequence[int]]]) -> Term:
        """The term over new axes. Each group pairs some old axes with the new ones that hold the same elements."""
        if EMPTY in shape or EMPTY in self.shape:
            return self.term
        old_indices = [ZERO] * len(self.shape)
        new_indices = axes(shape)
        for old, new in groups:
            position = flattened([new_indices[axis] for axis in new], [shape[axis] for axis in new])
            for axis, index in zip(old, unflattened(position, [self.shape[axis] for axis in old])):
                old_indices[axis] = index
        return self.read(old_indices)


@lru_cache(_MOST_SHAPES)
def axes(shape: tuple[Extent, ...]) -> tuple[Index, ...]:
    """The index of each axis. Axes of extent 1 have no loop, and the loops of the others are numbered from 0."""
    numbers = count()
    return tuple([ZERO if extent == ONE else index_of(Loop(next(numbers), extent)) for extent in shape])


@lru_cache(_MOST_SHAPES)
def _long_axes(shape: tuple[Extent, ...]) -> list[Index]:
    return [index for index in axes(shape) if index]


def loops_over(shape: tuple[Extent, ...]) -> list[Loop]:
    return list(filter(None, map(lone_loop, _long_axes(shape))))


def given(terms: Terms, identity: Hashable, type: Type) -> Tensor:
    """A value of which nothing is known but its type."""
    shape = [
        terms.extent_of(Term(terms.node(GIVEN, "index", (identity, axis)))) if extent is None else Extent(extent)
        for axis, extent in enumerate(type.shape)
    ]
    return Tensor(type, tuple(shape), any_element(terms, GIVEN, type.element, identity, tuple(shape)))


def any_element(terms: Terms, op: str, type: str, detail: Hashable, shape: tuple[Extent, ...]) -> Term:
    """A term that depends on every axis."""
    indices = tuple(_long_axes(shape))
    return Term(terms.node(op, type, detail, len(indices)), indices)


def is_too_large(term: Term) -> bool:
    compound = [index for index in term.indices if len(index) > 1 or (index and not isinstance(index[0].atom, Loop))]
    return len(term.indices) > _MOST_INDICES or any(len(list(sums_in(index))) > _MOST_DIGITS for index in compound)


def kept_small(terms: Terms, tensor: Tensor) -> Tensor:
    """Seals a large term in a node of its own. It then equals only a tensor of the same shape with the same term."""
    if not is_too_large(tensor.term):
        return tensor
    identity = (tensor.shape, tensor.term)
    return tensor._replace(term=any_element(terms, "sealed", tensor.type.element, identity, tensor.shape))
