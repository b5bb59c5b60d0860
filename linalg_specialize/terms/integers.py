"""Integers whose value may be known only at run time: extents, indices, and values of type `index`.

An integer is a polynomial over three kinds of atom. A symbol is one number for the whole run, a loop takes each value
of a range, and a digit is a quotient or a remainder that does not fold away:

    n + 2        4 * i + j        (k floordiv n) mod 3

Equal polynomials are one object, so `0 + i` is `i`. `ranges.py` bounds them, and `digits.py` divides them.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from functools import lru_cache
from threading import Lock
from typing import Any
from weakref import WeakValueDictionary

from ..records import NamedTuple

MOST_REMEMBERED = 2**12  # results of each operation on integers


class Symbol(NamedTuple):
    number: int
    least: int | None = None  # 0 for an extent


class Loop(NamedTuple):
    """It runs from 0 to just below its extent. One with a negative number is a parameter, and may be anything."""

    number: int
    extent: Integer


class Digit(NamedTuple):
    """`(source floordiv stride) mod size`. The leading digit has no size. No loop is part of a stride or a size."""

    source: Integer
    stride: Integer
    size: Integer | None


Atom = Symbol | Loop | Digit
Part = tuple[tuple[Atom, ...], int]  # some atoms, and the number that their product is multiplied by


class Integer:
    """A sum of parts. Only `total` makes one."""

    __slots__ = ("__weakref__", "atom", "atoms", "digits", "key", "loop", "loops", "parts", "value")

    def __init__(self, parts: Iterable[Part]) -> None:
        keyed = sorted([((len(atoms), *map(_key, atoms), factor), (atoms, factor)) for atoms, factor in parts])[::-1]
        self.parts: tuple[Part, ...] = tuple([part for _, part in keyed])  # the highest degree first
        self.key: tuple[Any, ...] = tuple([key for key, _ in keyed])  # to sort by, alike in every run
        self.atoms: tuple[Atom, ...] = tuple(dict.fromkeys(atom for atoms, _ in self.parts for atom in atoms))
        self.value: int | None = None if self.atoms else sum(factor for _, factor in self.parts)
        self.atom = self.atoms[0] if self.parts == ((self.atoms[:1], 1),) and self.atoms else None  # if it is no more
        self.loop = self.atom if isinstance(self.atom, Loop) else None
        self.digits: tuple[Digit, ...] = tuple([atom for atom in self.atoms if isinstance(atom, Digit)])
        own_loops = frozenset([atom for atom in self.atoms if isinstance(atom, Loop)])
        self.loops: frozenset[Loop] = own_loops.union(*[digit.source.loops for digit in self.digits])

    def __add__(self, other: Integer) -> Integer:
        return total([*self.parts, *other.parts])

    def __neg__(self) -> Integer:
        return total([(atoms, -factor) for atoms, factor in self.parts])

    def __sub__(self, other: Integer) -> Integer:
        return self + -other

    def __mul__(self, other: Integer) -> Integer:
        if self is ONE or other is ONE:
            return other if self is ONE else self
        return total(
            (tuple(sorted(atoms + others, key=_key, reverse=True)), factor * by)
            for atoms, factor in self.parts
            for others, by in other.parts
        )

    @property
    def offset(self) -> int:
        """The part that has no atom."""
        return sum(factor for atoms, factor in self.parts[-1:] if not atoms)

    def weight_of(self, atom: Atom) -> Integer:
        """What the atom is multiplied by: `4 * n` for `i` in `4 * n * i + j`."""
        return total((rest, factor) for atoms, factor in self.parts if (rest := _without(atoms, [atom])) is not None)

    @lru_cache(MOST_REMEMBERED)  # noqa: B019  (equal integers are one object, and the cache is bounded)
    def over(self, divisor: Integer) -> Integer | None:
        """The quotient, if the division is exact whatever the atoms are."""
        if divisor is ZERO:
            return None
        leading_atoms, leading_factor = divisor.parts[0]
        quotient, rest = ZERO, self
        while rest is not ZERO:
            atoms, factor = rest.parts[0]
            if factor % leading_factor or (others := _without(atoms, leading_atoms)) is None:
                return None
            step = total([(others, factor // leading_factor)])
            quotient, rest = quotient + step, rest - step * divisor
        return quotient

    def sums(self) -> Iterator[Integer]:
        """The integer, and the source of each digit in it, however deep."""
        yield self
        for digit in self.digits:
            yield from digit.source.sums()


def _key(atom: Atom) -> tuple[Any, ...]:
    if isinstance(atom, Digit):
        return 2, atom.source.key, atom.stride.key, atom.size.key if atom.size else ()
    return (1, atom.number, atom.extent.key) if isinstance(atom, Loop) else (0, atom.number, repr(atom.least))


def _without(atoms: tuple[Atom, ...], removed: Iterable[Atom]) -> tuple[Atom, ...] | None:
    rest = list(atoms)
    for atom in removed:
        if atom not in rest:
            return None
        rest.remove(atom)
    return tuple(rest)


_INTEGERS: WeakValueDictionary[frozenset[Part], Integer] = WeakValueDictionary()
_LOCK = Lock()


def total(parts: Iterable[Part]) -> Integer:
    factors: dict[tuple[Atom, ...], int] = {}
    for atoms, factor in parts:
        factors[atoms] = factors.get(atoms, 0) + factor
    return _interned(frozenset([part for part in factors.items() if part[1]]))


@lru_cache(MOST_REMEMBERED)  # keeps those in use alive from one proof to the next
def _interned(parts: frozenset[Part]) -> Integer:
    with _LOCK:
        return _INTEGERS.get(parts) or _INTEGERS.setdefault(parts, Integer(parts))


@lru_cache(MOST_REMEMBERED)
def integer(value: int) -> Integer:
    return total([((), int(value))])


ZERO = integer(0)
ONE = integer(1)


@lru_cache(MOST_REMEMBERED)
def alone(atom: Atom) -> Integer:
    """The integer that is one atom. A loop of extent 1 is the number 0, so unit axes never show in a term."""
    return ZERO if isinstance(atom, Loop) and atom.extent is ONE else total([((atom,), 1)])


def product(factors: Iterable[Integer]) -> Integer:
    result = ONE
    for factor in factors:
        result *= factor
    return result


def two_digits(source: Integer, divisor: Integer) -> tuple[Integer, Integer]:
    """The quotient and the remainder as atoms. Of `(i + 5) floordiv 4`, 1 is taken out."""
    whole = integer(source.offset // divisor.value if divisor.value else 0)
    source -= whole * divisor
    return whole + alone(Digit(source, divisor, None)), alone(Digit(source, ONE, divisor))


def loops_in(integers: Iterable[Integer]) -> frozenset[Loop]:
    return frozenset().union(*[each.loops for each in integers])
