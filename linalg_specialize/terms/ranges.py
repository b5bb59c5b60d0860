"""What is certain about the size of an integer.

An index matters only where its element exists. So the loops in it are taken to run at least once, and what it is
divided by to be positive: `j < n * m` follows from `j < n` in an index that also has a loop of extent `m`.
"""

from __future__ import annotations

from functools import lru_cache

from .integers import MOST_REMEMBERED, ONE, ZERO, Atom, Digit, Integer, Loop, Symbol, alone, integer, two_digits


@lru_cache(MOST_REMEMBERED)
def is_below(low: Integer, high: Integer, *positive: Integer) -> bool:
    """Whether `low < high` for certain, given that some other integers are positive."""
    difference = high - low
    if difference.value is not None:
        return difference.value > 0
    least = _Ranges([low, high], positive).least(difference)
    return least is not None and least > 0


def is_negative(whole: Integer) -> bool | None:
    """None if it may be either."""
    return is_below(whole, ZERO) or (False if is_below(-ONE, whole) else None)


def is_within(index: Integer, extent: Integer, *positive: Integer) -> bool:
    """Whether `0 <= index < extent` for certain."""
    return is_below(-ONE, index, *positive) and is_below(index, extent, *positive)


class _Ranges:
    """Bounds an integer by putting in, atom by atom, the end of its range that makes the whole least."""

    def __init__(self, integers: list[Integer], positive: tuple[Integer, ...]) -> None:
        self._floors: dict[Atom, int] = {}
        self._least: dict[Integer, int | None] = {}
        facts = list(positive)
        for atom in (atom for each in integers for inner in each.sums() for atom in inner.atoms):
            if isinstance(atom, Digit):
                facts += [atom.stride, atom.size or ONE]
            elif isinstance(atom, Loop) and atom.number >= 0:
                facts.append(atom.extent)
        for fact in sorted(facts, key=lambda fact: len(fact.atoms)):
            self._learn(fact)

    def _learn(self, positive: Integer) -> None:
        """`2*n - 5 > 0` gives `n >= 3`. `n*m > 0` gives `n >= 1` and `m >= 1`, unless both may be negative."""
        if len(positive.parts) != 1 + bool(positive.offset) or positive.parts[0][1] < 0:
            return
        atoms, factor = positive.parts[0]
        if len(atoms) == 1:
            self._raise_floor(atoms[0], -positive.offset // factor + 1)
        elif not positive.offset and sum(not self._is_never_negative(alone(atom)) for atom in atoms) < 2:
            for atom in atoms:
                self._raise_floor(atom, 1)

    def _raise_floor(self, atom: Atom, floor: int) -> None:
        known = self.least(alone(atom))
        self._floors[atom] = floor if known is None else max(floor, known)
        self._least.clear()

    def least(self, whole: Integer) -> int | None:
        if whole not in self._least:
            bound = self._lower_bound(whole, keeps_symbols=False)
            self._least[whole] = bound.value if bound else None
        return self._least[whole]

    def _is_never_negative(self, whole: Integer) -> bool:
        least = self.least(whole)
        return least is not None and least >= 0

    def _lower_bound(self, whole: Integer, *, keeps_symbols: bool) -> Integer | None:
        """Loops go first, as their bounds hold symbols that may cancel."""
        while whole.loops or (whole.atoms and not keeps_symbols):
            atom = next((atom for atom in whole.atoms if alone(atom).loops), whole.atoms[0])
            weight = whole.weight_of(atom)
            if self._is_never_negative(weight):
                end = self._lowest(atom)
            else:
                end = self._highest(atom) if self._is_never_negative(-weight) else None
            if end is None:
                return None
            whole += weight * (end - alone(atom))
        return whole

    def _lowest(self, atom: Atom) -> Integer | None:
        if atom in self._floors:
            return integer(self._floors[atom])
        if isinstance(atom, Symbol):
            return None if atom.least is None else integer(atom.least)
        if isinstance(atom, Loop):
            return None if atom.number < 0 else ZERO
        least = 0 if atom.size else self.least(atom.source)
        if least is None:
            return None
        return integer(least // atom.stride.value if atom.stride.value else min(least, 0))

    def _highest(self, atom: Atom) -> Integer | None:
        if isinstance(atom, Symbol):
            return None
        if isinstance(atom, Loop):
            return None if atom.number < 0 else atom.extent - ONE
        if atom.size:
            return atom.size - ONE
        negated = self._lower_bound(-atom.source, keeps_symbols=True) if atom.source.loops else None
        if negated is None:
            return atom.source if self._is_never_negative(atom.source) else None
        if count := (ONE - negated).over(atom.stride):
            return count - ONE
        if negated.value is not None and atom.stride.value:
            return integer(-negated.value // atom.stride.value)
        return two_digits(-negated, atom.stride)[0]
