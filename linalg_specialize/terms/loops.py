"""Binds loops, in a normal form that does not show how they were numbered, grouped or split."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from itertools import count, permutations
from typing import NamedTuple

from .equalities import ONE, Extent
from .integers import (
    Digit,
    Index,
    Loop,
    Part,
    flattened,
    index_of,
    lone_loop,
    loops_in,
    substituted,
    sums_in,
    unflattened,
)
from .terms import Term, arrangements, parameter

FIRST_BOUND_LOOP = 1000  # above the numbers of an op's loops and of a tensor's axes


class Binding(NamedTuple):
    """Terms with their loops bound. What is left of their indices has become parameters."""

    arguments: tuple[Term, ...]
    loops: tuple[Loop, ...]
    iteration: Index  # the number of each iteration, in the order that the op's own loops give
    indices: tuple[Index, ...]  # one for each parameter

    @property
    def body(self) -> tuple[tuple[Term, ...], tuple[Loop, ...]]:
        """What it computes, in whatever order."""
        return self.arguments, self.loops


def bindings(terms: Sequence[Term], loops: Sequence[Loop]) -> list[Binding]:
    """The normal form. There are several only if the terms are symmetric, and then they share one body."""
    nest = _Nest(terms, loops)
    nest.normalize()
    found = [nest.binding(arrangement) for arrangement in arrangements(nest.terms)]
    if len(found) > 1:
        found.sort(key=_spelling)
    return [binding for binding in found if binding.body == found[0].body]


def _spelling(binding: Binding) -> tuple[str, str]:
    """A key to sort by. Any will do that both sides of a proof work out alike."""
    return repr([term.indices for term in binding.arguments]), repr((binding.loops, binding.iteration))


class _Nest:
    """Terms within some loops. Merging and splitting the loops visits the same elements, in the same order."""

    def __init__(self, terms: Sequence[Term], loops: Sequence[Loop]) -> None:
        self.terms = list(terms)
        self._loops = list(loops)
        self._iteration = flattened([index_of(loop) for loop in loops], [loop.extent for loop in loops])
        self._fresh_numbers = count(2 * FIRST_BOUND_LOOP)

    def normalize(self) -> None:
        while pair := self._pair_within_a_digit():
            self._merge(*pair)
        while cut := self._clean_cut():
            self._split(*cut)
        while pair := self._pair_that_never_parts():
            self._merge(*pair)

    def _sums(self) -> list[Index]:
        return [each for term in self.terms for index in term.indices for each in sums_in(index)]

    def _digits(self) -> list[Digit]:
        return [atom for each in self._sums() for atom, _ in each if isinstance(atom, Digit)]

    def _pair_within_a_digit(self) -> tuple[Loop, Loop] | None:
        """The `i` and `j` of `(3*i + j) floordiv 2`."""
        for source in (digit.source for digit in self._digits() if len(digit.source) > 1):
            for outer, inner in permutations(self._loops, 2):
                if _weight(source, inner) and _count_as_one(source, outer, inner):
                    return outer, inner
        return None

    def _clean_cut(self) -> tuple[Loop, Extent] | None:
        """A loop, and a place between its digits that no other digit of it straddles."""
        places: dict[Loop | None, set[Extent]] = {}
        for source, stride, size in self._digits():
            places.setdefault(lone_loop(source), set()).update([stride, stride.times(size or ONE)])
        for loop in self._loops:
            for place in sorted(places.get(loop, set()) - {ONE, loop.extent}):
                if loop.extent.over(place) and all(place.over(other) or other.over(place) for other in places[loop]):
                    return loop, place
        return None

    def _pair_that_never_parts(self) -> tuple[Loop, Loop] | None:
        """The `i` and `j` of `x[4*i + j]`, for j below 4, if nothing else tells them apart."""
        sums = self._sums() if len(self._loops) > 1 else []
        for outer, inner in permutations(self._loops, 2):
            if all(_count_as_one(each, outer, inner) for each in sums):
                return outer, inner
        return None

    def _merge(self, outer: Loop, inner: Loop) -> None:
        merged = Loop(next(self._fresh_numbers), outer.extent.times(inner.extent))
        self._loops[self._loops.index(outer)] = merged
        self._loops.remove(inner)
        high, low = unflattened(index_of(merged), [outer.extent, inner.extent])
        self._substitute({outer.number: high, inner.number: low})

    def _split(self, loop: Loop, inner_extent: Extent) -> None:
        extents = [loop.extent.over(inner_extent) or ONE, inner_extent]
        parts = [Loop(next(self._fresh_numbers), extent) for extent in extents]
        place = self._loops.index(loop)
        self._loops[place : place + 1] = parts
        self._substitute({loop.number: flattened([index_of(part) for part in parts], extents)})

    def _substitute(self, values: Mapping[int, Index]) -> None:
        self.terms = [term.at(values) for term in self.terms]
        self._iteration = substituted(self._iteration, values)

    def binding(self, terms: Sequence[Term]) -> Binding:
        """Numbers the loops by where they appear in the terms."""
        indices = [index for term in terms for index in term.indices]
        order = sorted(self._loops, key=lambda loop: (list(_appearances(loop, indices)), loop.extent))
        names = {loop: Loop(FIRST_BOUND_LOOP + place, loop.extent) for place, loop in enumerate(order)}
        parameters: dict[Index, int] = {}

        def abstracted(index: Index) -> Index:
            """The parts with no bound loop become one parameter."""
            free = tuple(part for part in index if names.keys().isdisjoint(loops_in([(part,)])))
            parts = list(parameter(parameters.setdefault(free, len(parameters)))) if free else []
            for atom, weight in (part for part in index if part not in free):
                if isinstance(atom, Digit):
                    parts.append(Part(atom._replace(source=abstracted(atom.source)), weight))
                elif atom:
                    parts.append(Part(names[atom], weight))
            return tuple(sorted(parts, key=repr)) if len(parts) > 1 else tuple(parts)

        arguments = tuple(Term(term.node, tuple(map(abstracted, term.indices))) for term in terms)
        return Binding(arguments, tuple(names.values()), abstracted(self._iteration), tuple(parameters))


def _weight(index: Index, loop: Loop) -> list[Extent]:
    return [weight for atom, weight in index if atom == loop]


def _count_as_one(index: Index, outer: Loop, inner: Loop) -> bool:
    """Whether one step of the outer loop moves the index as far as all steps of the inner one."""
    return _weight(index, outer) == [weight.times(inner.extent) for weight in _weight(index, inner)]


def _appearances(loop: Loop, indices: Sequence[Index]) -> Iterator[tuple[int, list[Extent]]]:
    for position, index in enumerate(indices):
        if weights := sorted(weight for each in sums_in(index) for weight in _weight(each, loop)):
            yield position, weights
