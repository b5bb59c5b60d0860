"""Binds loops, in a normal form that does not show how they were numbered, grouped or split."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from itertools import count, permutations
from typing import Any

from ..records import NamedTuple
from .digits import flattened, substituted, unflattened
from .integers import ONE, ZERO, Atom, Digit, Integer, Loop, alone, integer, loops_in, product, total
from .terms import FIRST_BOUND_LOOP, Term, arrangements, parameter


class Binding(NamedTuple):
    """Terms with their loops bound. What is left of their indices has become parameters."""

    arguments: tuple[Term, ...]
    loops: tuple[Loop, ...]
    iteration: Integer  # the number of each iteration, in the order that the op's own loops give
    indices: tuple[Integer, ...]  # one for each parameter
    origins: tuple[Integer, ...]  # each of its loops, in terms of the op's own

    @property
    def body(self) -> tuple[tuple[Term, ...], tuple[Loop, ...]]:
        """What it computes, in whatever order."""
        return self.arguments, self.loops


def bindings(terms: Sequence[Term], loops: Sequence[Loop], iteration: Integer | None = None) -> list[Binding]:
    """The normal form. There are several only if the terms are symmetric, and then they share one body."""
    nest = _Nest(terms, loops, iteration or flattened(list(map(alone, loops)), [loop.extent for loop in loops]))
    nest.normalize()
    found = [nest.binding(arrangement) for arrangement in arrangements(nest.terms)]
    if len(found) > 1:
        found.sort(key=_spelling)
    return [binding for binding in found if binding.body == found[0].body]


def _spelling(binding: Binding) -> list[Any]:
    """A key to sort by. Any will do that both sides of a proof work out alike."""
    indices = [index for term in binding.arguments for index in term.indices]
    return [each.key for each in (*indices, *map(alone, binding.loops), binding.iteration)]


class _Nest:
    """Terms within some loops. Merging and splitting the loops visits the same elements, in the same order."""

    def __init__(self, terms: Sequence[Term], loops: Sequence[Loop], iteration: Integer) -> None:
        self.terms = list(terms)
        self._loops = list(loops)
        self._iteration = iteration
        self._origins = {loop: alone(loop) for loop in loops}
        in_use = loops_in(index for term in terms for index in term.indices).union(loops)
        self._fresh_numbers = count(max([2 * FIRST_BOUND_LOOP, *(loop.number + 1 for loop in in_use)]))

    def normalize(self) -> None:
        while pair := self._pair_within_a_digit():
            self._merge(*pair)
        while cut := self._clean_cut():
            self._split(*cut)
        while pair := self._pair_that_never_parts():
            self._merge(*pair)

    def _sums(self) -> list[Integer]:
        return [each for term in self.terms for index in term.indices for each in index.sums()]

    def _digits(self) -> list[Digit]:
        return [digit for each in self._sums() for digit in each.digits]

    def _pair_within_a_digit(self) -> tuple[Loop, Loop] | None:
        """The `i` and `j` of `(3*i + j) floordiv 2`."""
        for source in (digit.source for digit in self._digits() if not digit.source.atom):
            for outer, inner in permutations(self._loops, 2):
                if inner in source.atoms and _count_as_one(source, outer, inner):
                    return outer, inner
        return None

    def _clean_cut(self) -> tuple[Loop, Integer] | None:
        """A loop, and a place between its digits that no other digit of it straddles."""
        places: dict[Loop | None, set[Integer]] = {}
        for source, stride, size in self._digits():
            places.setdefault(source.loop, set()).update([stride, stride * (size or ONE)])
        for loop in self._loops:
            for place in sorted(places.get(loop, set()) - {ONE, loop.extent}, key=lambda place: place.key):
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
        merged, extents = Loop(next(self._fresh_numbers), outer.extent * inner.extent), [outer.extent, inner.extent]
        self._loops[self._loops.index(outer)] = merged
        self._loops.remove(inner)
        self._origins[merged] = flattened([self._origins[outer], self._origins[inner]], extents)
        self._substitute(dict(zip((outer.number, inner.number), unflattened(alone(merged), extents))))

    def _split(self, loop: Loop, inner_extent: Integer) -> None:
        extents = [loop.extent.over(inner_extent) or ONE, inner_extent]
        parts = [Loop(next(self._fresh_numbers), extent) for extent in extents]
        place = self._loops.index(loop)
        self._loops[place : place + 1] = parts
        self._origins.update(zip(parts, unflattened(self._origins[loop], extents)))
        self._substitute({loop.number: flattened(list(map(alone, parts)), extents)})

    def _substitute(self, values: Mapping[int, Integer]) -> None:
        self.terms = [term.at(values) for term in self.terms]
        self._iteration = substituted(self._iteration, values)

    def binding(self, terms: Sequence[Term]) -> Binding:
        """Numbers the loops by where they appear in the terms."""
        indices = [index for term in terms for index in term.indices]
        order = sorted(self._loops, key=lambda loop: (list(_appearances(loop, indices)), loop.extent.key))
        names = {loop: Loop(FIRST_BOUND_LOOP + place, loop.extent) for place, loop in enumerate(order)}
        parameters: dict[Integer, int] = {}

        def is_free(whole: Integer) -> bool:
            return whole.loops.isdisjoint(names)

        def abstracted(index: Integer) -> Integer:
            """The parts with no bound loop become one parameter."""
            if index is not ZERO and is_free(index):
                return parameter(parameters.setdefault(index, len(parameters)))
            free = total(part for part in index.parts if is_free(total([part])))
            result = free if free is ZERO else abstracted(free)
            for atoms, factor in (index - free).parts:
                result += product([integer(factor), *map(renamed, atoms)])
            return result

        def renamed(atom: Atom) -> Integer:
            if isinstance(atom, Loop) and atom in names:
                return alone(names[atom])
            if isinstance(atom, Digit) and not is_free(atom.source):
                return alone(atom._replace(source=abstracted(atom.source)))
            return abstracted(alone(atom)) if alone(atom).loops else alone(atom)

        arguments = tuple(Term(term.node, tuple(map(abstracted, term.indices))) for term in terms)
        origins = tuple(self._origins[loop] for loop in order)
        return Binding(arguments, tuple(names.values()), abstracted(self._iteration), tuple(parameters), origins)


def _count_as_one(index: Integer, outer: Loop, inner: Loop) -> bool:
    """Whether one step of the outer loop moves the index as far as all steps of the inner one."""
    if outer not in index.atoms or inner not in index.atoms:
        return outer not in index.atoms and inner not in index.atoms
    return index.weight_of(outer) is index.weight_of(inner) * inner.extent


def _appearances(loop: Loop, indices: Sequence[Integer]) -> Iterator[tuple[int, list[Any]]]:
    for position, index in enumerate(indices):
        if loop in index.loops:
            yield position, sorted(each.weight_of(loop).key for each in index.sums() if loop in each.atoms)
