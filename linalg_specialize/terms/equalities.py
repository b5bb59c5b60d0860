"""The extents of axes and loops, dynamic ones as symbols, and which of them are known to be equal."""

from __future__ import annotations

import math
from collections.abc import Iterable
from typing import NamedTuple


class Extent(NamedTuple):
    """A number times some symbols. Each symbol stands for one value that is known only at run time."""

    factor: int
    symbols: tuple[int, ...] = ()

    def times(self, other: Extent) -> Extent:
        factor = self.factor * other.factor
        return Extent(factor, tuple(sorted(self.symbols + other.symbols)) if factor else ())

    def over(self, divisor: Extent) -> Extent | None:
        """The quotient, if the division is exact whatever the symbols are."""
        if divisor.factor <= 0 or self.factor % divisor.factor:
            return None
        symbols = list(self.symbols)
        for symbol in divisor.symbols:
            if symbol not in symbols:
                return None
            symbols.remove(symbol)
        return Extent(self.factor // divisor.factor, tuple(symbols))

    def is_at_most(self, other: Extent) -> bool:
        """Whether it is certainly no larger, given that no symbol is 0, as in any tensor that is read from."""
        return self.factor <= other.factor and Extent(1, other.symbols).over(Extent(1, self.symbols)) is not None


EMPTY = Extent(0)
ONE = Extent(1)


def product(extents: Iterable[Extent]) -> Extent:
    result = ONE
    for extent in extents:
        result = result.times(extent)
    return result


class Equalities:
    """The extents that the original ops need to be equal. Where they are not, those ops have no defined result."""

    def __init__(self, outer: Equalities | None = None) -> None:
        self._values: dict[int, Extent] = dict(outer._values) if outer else {}
        self._unsolved: set[tuple[Extent, Extent]] = set(outer._unsolved) if outer else set()

    @property
    def solved(self) -> int:
        """How many symbols have been solved for."""
        return len(self._values)

    def resolved(self, extent: Extent) -> Extent:
        """One spelling for all the extents that are known to equal this one."""
        while not self._values.keys().isdisjoint(extent.symbols):
            factors = [self._values.get(symbol, Extent(1, (symbol,))) for symbol in extent.symbols]
            extent = product([Extent(extent.factor), *factors])
        return extent

    def resolved_shape(self, shape: tuple[Extent, ...]) -> tuple[Extent, ...]:
        return tuple(map(self.resolved, shape)) if self._values else shape

    def hold(self, first: Extent, second: Extent) -> bool:
        if first == second:
            return True
        first, second = self._in_lowest_terms(first, second)
        return first == second or any(self._is_multiple(first, second, *pair) for pair in self._unsolved)

    def _is_multiple(self, first: Extent, second: Extent, left: Extent, right: Extent) -> bool:
        """Whether `first == second` is `left == right`, with both sides times one extent."""
        left, right = self._in_lowest_terms(left, right)
        factors = [factor for side in (left, right) if (factor := first.over(side))]
        pairs = [{left.times(factor), right.times(factor)} for factor in [ONE, *factors]]
        return {first, second} in pairs

    def assume(self, first: Extent, second: Extent) -> None:
        first, second = self._in_lowest_terms(first, second)
        if first.symbols == second.symbols and len(first.symbols) == 1 and first != second:
            self._values[first.symbols[0]] = EMPTY  # 3n is n only if n is 0
            return
        # A later symbol may be computed from an earlier one, so the later one gives way.
        later, earlier = sorted((first, second), key=lambda extent: extent.symbols[-1:], reverse=True)
        for unknown, value in ((later, earlier), (earlier, later)):
            if unknown.factor == 1 and len(unknown.symbols) == 1 and unknown.symbols[0] not in value.symbols:
                self._values[unknown.symbols[0]] = value
                return
        self._unsolved.add((first, second))

    def _in_lowest_terms(self, first: Extent, second: Extent) -> tuple[Extent, Extent]:
        """Both, divided by their common factor. Only numbers cancel, as a symbol may be 0."""
        first, second = self.resolved(first), self.resolved(second)
        common = math.gcd(first.factor, second.factor) or 1
        return Extent(first.factor // common, first.symbols), Extent(second.factor // common, second.symbols)
