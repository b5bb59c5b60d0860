"""Which extents are known to be equal."""

from __future__ import annotations

import math

from ..ir.reason import Refusal
from .digits import rebuilt
from .integers import ZERO, Atom, Integer, Loop, Symbol, alone, integer


class Equalities:
    """The extents that the original ops need to be equal. Where they are not, those ops have no defined result."""

    def __init__(self, outer: Equalities | None = None) -> None:
        self._values: dict[Atom, Integer] = dict(outer._values) if outer else {}
        self._zeros: set[Integer] = set(outer._zeros) if outer else set()  # that no symbol could be solved from
        self._resolved: dict[Integer, Integer] = {}

    @property
    def solved(self) -> int:
        """How many symbols have been solved for."""
        return len(self._values)

    def resolved(self, whole: Integer) -> Integer:
        """One spelling for all the integers that are known to equal this one."""
        if not self._values or not whole.atoms:
            return whole
        if whole not in self._resolved:
            try:
                self._resolved[whole] = rebuilt(whole, self._value_of)
            except Refusal:
                return whole  # it divides by an extent that is 0, so no element has this index
        return self._resolved[whole]

    def _value_of(self, atom: Symbol | Loop) -> Integer:
        if isinstance(atom, Loop):
            return alone(Loop(atom.number, self.resolved(atom.extent)))
        return self.resolved(self._values[atom]) if atom in self._values else alone(atom)

    def resolved_shape(self, shape: tuple[Integer, ...]) -> tuple[Integer, ...]:
        return tuple(map(self.resolved, shape)) if self._values else shape

    def hold(self, first: Integer, second: Integer) -> bool:
        if first is second:
            return True
        difference = self._in_lowest_terms(first - second)
        zeros = [ZERO, *map(self._in_lowest_terms, self._zeros)]
        return difference in zeros or any(difference.over(zero) for zero in zeros if zero.atoms)

    def assume(self, first: Integer, second: Integer) -> None:
        zero = self._in_lowest_terms(first - second)
        # Atoms come latest first. A later symbol may be computed from an earlier one, so the later one gives way.
        for atom in zero.atoms:
            weight = zero.weight_of(atom)
            value = alone(atom) - weight * zero
            if isinstance(atom, Symbol) and weight.value in (1, -1) and not _mentions(value, atom):
                self._values[atom] = value
                self._resolved.clear()
                return
        self._zeros.add(zero)

    def _in_lowest_terms(self, zero: Integer) -> Integer:
        """Only numbers cancel, as a symbol may be 0."""
        zero = self.resolved(zero)
        if zero is ZERO:
            return zero
        common = math.gcd(*(factor for _, factor in zero.parts)) if zero.atoms else 1
        return zero.over(integer(common if zero.parts[0][1] > 0 else -common)) or zero


def _mentions(whole: Integer, symbol: Symbol) -> bool:
    inner = (part for digit in whole.digits for part in digit if part)
    return symbol in whole.atoms or any(_mentions(part, symbol) for part in inner)
