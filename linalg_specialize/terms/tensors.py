"""A tensor as the term of its elements."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from functools import lru_cache
from itertools import count, islice

from ..ir.types import Type
from ..records import NamedTuple
from .integers import MOST_REMEMBERED, ONE, ZERO, Integer, Loop, alone, loops_in
from .loops import bindings
from .terms import GIVEN, Term, Terms

# Past these, a term is sealed. Without that, each shuffle in a long chain could double the size of an index.
MOST_INDICES = 96
_MOST_DIGITS = 24

Extents = tuple[Integer, ...]


class Tensor(NamedTuple):
    """The term's loops are those of `axes(shape)`. A memref's term is the element that it views."""

    type: Type
    shape: Extents
    term: Term

    def at(self, indices: Sequence[Integer]) -> Term:
        """The element at some indices. `Algebra.read` also drops the guards that those decide."""
        long_axes = [index for index, extent in zip(indices, self.shape) if extent is not ONE]
        return self.term if long_axes == _long_axes(self.shape) else self.term.at(dict(enumerate(long_axes)))

    def with_shape(self, shape: Extents) -> Tensor:
        """The same tensor, with other spellings of its extents."""
        return self if shape == self.shape else Tensor(self.type, shape, self.at(axes(shape)))


@lru_cache(MOST_REMEMBERED)
def axes(shape: Extents) -> tuple[Integer, ...]:
    """The index of each axis. Axes of extent 1 have no loop, and the loops of the others are numbered from 0."""
    numbers = count()
    return tuple([ZERO if extent is ONE else alone(Loop(next(numbers), extent)) for extent in shape])


@lru_cache(MOST_REMEMBERED)
def _long_axes(shape: Extents) -> list[Integer]:
    return [index for index in axes(shape) if index is not ZERO]


def loops_over(shape: Extents) -> list[Loop]:
    return [index.loop for index in axes(shape) if index.loop]


def given(terms: Terms, identity: Hashable, type: Type) -> Tensor:
    """A value of which nothing is known but its type."""
    shape = tuple(
        terms.symbol(Term(terms.node(GIVEN, "index", (identity, axis))), least=0)
        if extent is None
        else terms.static(extent)
        for axis, extent in enumerate(type.shape)
    )
    return Tensor(type, shape, any_element(terms, GIVEN, type.element, identity, shape))


def any_element(terms: Terms, op: str, type: str, detail: Hashable, shape: Extents) -> Term:
    """A term that depends on every axis."""
    indices = tuple(_long_axes(shape))
    return Term(terms.node(op, type, detail, len(indices)), indices)


def is_too_large(term: Term, most_indices: int = MOST_INDICES) -> bool:
    is_tangled = (any(islice(index.sums(), _MOST_DIGITS, None)) for index in term.indices if index.digits)
    return len(term.indices) > most_indices or any(is_tangled)


def kept_small(terms: Terms, tensor: Tensor, most_indices: int = MOST_INDICES) -> Tensor:
    """Seals a large term in a node of its own. That is the same for any transpose or reshape of the tensor."""
    if not is_too_large(tensor.term, most_indices):
        return tensor
    used = loops_in(tensor.term.indices)
    binding = bindings([tensor.term], [loop for loop in loops_over(tensor.shape) if loop in used])[0]
    sealed = Term(terms.node("sealed", tensor.type.element, (binding.body, binding.indices)), binding.origins)
    if is_too_large(sealed):
        sealed = any_element(terms, "sealed", tensor.type.element, (tensor.shape, tensor.term), tensor.shape)
    return tensor._replace(term=sealed)
