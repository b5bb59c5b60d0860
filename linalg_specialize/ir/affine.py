"""Affine index expressions in a normal form, so that equal sums are equal values however they were spelled."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from functools import cache

from ..records import NamedTuple


class Division(NamedTuple):
    """A `floordiv`, `ceildiv` or `mod` that does not fold away."""

    operator: str
    dividend: AffineExpr
    divisor: int


class AffineExpr(NamedTuple):
    """A sum of `(atom, coefficient)` terms and an offset. An atom is a loop's number or a division."""

    terms: tuple[tuple[int | Division, int], ...]
    offset: int = 0

    @property
    def loop(self) -> int | None:
        """The loop, if the expression is one loop and nothing else."""
        if len(self.terms) == 1 and not self.offset:
            atom, coefficient = self.terms[0]
            if coefficient == 1 and isinstance(atom, int):
                return atom
        return None

    @property
    def loops(self) -> frozenset[int]:
        return frozenset(
            loop for atom, _ in self.terms for loop in ((atom,) if isinstance(atom, int) else atom.dividend.loops)
        )

    @property
    def coefficients(self) -> dict[int, int] | None:
        """Each loop's factor, if the expression is a sum of multiples of loops with no offset."""
        found = {atom: factor for atom, factor in self.terms if isinstance(atom, int)}
        return found if len(found) == len(self.terms) and not self.offset else None

    def times(self, factor: int) -> AffineExpr:
        if factor == 0:
            return ZERO
        return AffineExpr(tuple((atom, coefficient * factor) for atom, coefficient in self.terms), self.offset * factor)

    def divided(self, operator: str, divisor: int) -> AffineExpr:
        """The `floordiv`, `ceildiv` or `mod`. It folds away where the divisor divides every coefficient."""
        is_defined = divisor > 0 or (divisor < 0 and operator != "mod")  # as MLIR folds them
        if not is_defined or any(coefficient % divisor for _, coefficient in self.terms):
            return AffineExpr(((Division(operator, self, divisor), 1),))
        if operator == "mod":
            return constant(self.offset % divisor)
        offset = self.offset // divisor if operator == "floordiv" else -(-self.offset // divisor)
        return AffineExpr(tuple((atom, coefficient // divisor) for atom, coefficient in self.terms), offset)

    def substituted(self, values: Sequence[AffineExpr]) -> AffineExpr:
        """The expression with `values[n]` in place of loop `n`."""
        if (only := self.loop) is not None:
            return values[only]
        parts = [constant(self.offset)]
        for atom, coefficient in self.terms:
            if isinstance(atom, int):
                parts.append(values[atom].times(coefficient))
            else:
                parts.append(atom.dividend.substituted(values).divided(atom.operator, atom.divisor).times(coefficient))
        return total(parts)

    def spelled(self, names: Sequence[str]) -> str:
        parts = []
        for atom, coefficient in self.terms:
            if isinstance(atom, int):
                text = names[atom]
            else:
                dividend = atom.dividend.spelled(names)
                text = dividend if atom.dividend.loop is not None else f"({dividend})"
                text = f"{text} {atom.operator} {atom.divisor}"
                text = text if coefficient == 1 else f"({text})"
            text = text if abs(coefficient) == 1 else f"{text} * {abs(coefficient)}"
            parts.append(f"-{text}" if coefficient < 0 else text)
        if self.offset or not parts:
            parts.append(str(self.offset))
        return " + ".join(parts).replace("+ -", "- ")

    def __str__(self) -> str:
        return self.spelled([f"d{loop}" for loop in range(max(self.loops, default=0) + 1)])

    def __repr__(self) -> str:
        return f"<{self}>"


def constant(value: int) -> AffineExpr:
    return AffineExpr((), value)


ZERO = constant(0)


@cache
def dim(loop: int) -> AffineExpr:
    """The expression that is one bare loop."""
    return AffineExpr(((loop, 1),))


def total(parts: Iterable[AffineExpr]) -> AffineExpr:
    """The sum, in normal form: the loops by number, then the divisions."""
    sums: dict[int | Division, int] = {}
    offset = 0
    for part in parts:
        offset += part.offset
        for atom, coefficient in part.terms:
            sums[atom] = sums.get(atom, 0) + coefficient
    order = sorted(sums, key=lambda atom: (0, atom, "") if isinstance(atom, int) else (1, 0, repr(atom)))
    return AffineExpr(tuple((atom, sums[atom]) for atom in order if sums[atom]), offset)


class AffineMap(NamedTuple):
    """One index expression per axis of an operand, over `loop_count` loops."""

    loop_count: int
    results: tuple[AffineExpr, ...]

    @staticmethod
    def of(loop_count: int, loops: Iterable[int]) -> AffineMap:
        """The map whose results are these bare loops."""
        return AffineMap(loop_count, tuple(map(dim, loops)))

    @staticmethod
    def identity(rank: int) -> AffineMap:
        return AffineMap.of(rank, range(rank))

    @property
    def loops(self) -> frozenset[int]:
        """Every loop that the map depends on."""
        return frozenset(loop for result in self.results for loop in result.loops)

    def projection(self, *, allow_zeros: bool = False) -> tuple[int, ...] | None:
        """The loops in order, if each result is a different bare loop: a projected permutation."""
        loops = []
        for result in self.results:
            if (loop := result.loop) is not None:
                loops.append(loop)
            elif not (allow_zeros and result == ZERO):
                return None
        return tuple(loops) if len(set(loops)) == len(loops) else None

    @property
    def is_permutation(self) -> bool:
        return len(self.results) == self.loop_count and self.projection() is not None

    def renumbered(self, numbers: Mapping[int, int], loop_count: int | None = None) -> AffineMap:
        """The map with loop `n` called `numbers[n]`. A loop with no new number is fixed at zero."""
        values = [dim(numbers[loop]) if loop in numbers else ZERO for loop in range(self.loop_count)]
        results = tuple([result.substituted(values) for result in self.results])
        return AffineMap(self.loop_count if loop_count is None else loop_count, results)

    def spelled(self, names: Sequence[str] = ()) -> str:
        """The results alone, with the loops called `names` or `d0`, `d1` and so on."""
        names = names or [f"d{loop}" for loop in range(self.loop_count)]
        return ", ".join(result.spelled(names) for result in self.results)

    def __str__(self) -> str:
        return f"affine_map<({AffineMap.identity(self.loop_count).spelled()}) -> ({self.spelled()})>"


def positions(loops: Iterable[int]) -> dict[int, int]:
    """The numbering in which these loops come in this order."""
    return {loop: position for position, loop in enumerate(loops)}
