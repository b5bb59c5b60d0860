"""Index expressions in a normal form, in which a reshape that is undone leaves no trace.

An index is a sum of parts. Each part is a weight times a loop, a digit or the number 1. Expanding an axis of 12 into
3x4 turns its index into `4*i + j`. Collapsing 3x4 turns their indices into the digits `k floordiv 4` and `k mod 4`.
`divide` takes digits of sums apart, and `total` puts neighbouring digits together again.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from ..ir.affine import AffineExpr
from ..ir.reason import Refusal
from .equalities import ONE, Extent


class Loop(NamedTuple):
    """A variable that runs from 0 to just below its extent."""

    number: int
    extent: Extent


class Digit(NamedTuple):
    """`(source floordiv stride) mod size`. The leading digit has no size."""

    source: Index
    stride: Extent
    size: Extent | None


class Part(NamedTuple):
    atom: Loop | Digit | None  # None is the number 1
    weight: Extent


Index = tuple[Part, ...]
ZERO: Index = ()


def index_of(loop: Loop) -> Index:
    """The index that is one loop. A loop of extent 1 is the number 0, so unit axes never show in a term."""
    return ZERO if loop.extent == ONE else (Part(loop, ONE),)


def lone_loop(index: Index) -> Loop | None:
    if len(index) == 1:
        atom, weight = index[0]
        if weight == ONE and type(atom) is Loop:
            return atom
    return None


def sums_in(index: Index) -> Iterator[Index]:
    """The index, and the source of each digit in it, however deep."""
    yield index
    for atom, _ in index:
        if isinstance(atom, Digit):
            yield from sums_in(atom.source)


def loops_in(indices: Iterable[Index]) -> set[Loop]:
    return {atom for index in indices for each in sums_in(index) for atom, _ in each if isinstance(atom, Loop)}


def scaled(index: Index, factor: Extent) -> list[Part]:
    return [Part(atom, weight.times(factor)) for atom, weight in index]


def total(parts: Iterable[Part]) -> Index:
    factors: dict[tuple[Loop | Digit | None, tuple[int, ...]], int] = {}
    for atom, weight in parts:
        factors[atom, weight.symbols] = factors.get((atom, weight.symbols), 0) + weight.factor
    merged = [Part(atom, Extent(factor, symbols)) for (atom, symbols), factor in factors.items() if factor]
    return _with_digits_joined(merged) if len(merged) > 1 else tuple(merged)


def _with_digits_joined(parts: list[Part]) -> Index:
    """`k mod 4 + 4 * (k floordiv 4)` is `k`."""
    digits = [(atom, weight) for atom, weight in parts if isinstance(atom, Digit)]
    for low, low_weight in digits:
        for high, high_weight in digits:
            if (
                low.size
                and high.source == low.source
                and high.stride == low.stride.times(low.size)
                and high_weight == low_weight.times(low.size)
            ):
                joined = digit(low.source, low.stride, high.size and high.size.times(low.size))
                others = [part for part in parts if part not in ((low, low_weight), (high, high_weight))]
                return total([*others, *scaled(joined, low_weight)])
    return tuple(sorted(parts, key=repr))


def upper_bound(index: Index) -> Extent | None:
    """An extent that the index stays below. None if there is no simple one, or if the index may be negative."""
    limit = ONE
    for atom, weight in sorted(index, key=lambda part: (len(part.weight.symbols), part.weight.factor)):
        count = Extent(2) if atom is None else _count_of(atom)
        if count is None or weight.factor < 0:
            return None
        if not (limit.symbols or weight.symbols or count.symbols):
            limit = Extent(limit.factor + weight.factor * (count.factor - 1))
        elif limit.is_at_most(weight):
            limit = weight.times(count)  # the smaller parts fit within one step of this one
        else:
            return None
    return limit


def _count_of(atom: Loop | Digit) -> Extent | None:
    """How many values the atom takes, from 0 up."""
    if isinstance(atom, Loop):
        return atom.extent
    if atom.size:
        return atom.size
    limit = upper_bound(atom.source)
    if limit is None or limit.symbols or atom.stride.symbols:
        return limit and limit.over(atom.stride)
    return Extent(-(-limit.factor // atom.stride.factor))


def _is_below(index: Index, extent: Extent) -> bool:
    limit = upper_bound(index)
    return limit is not None and limit.is_at_most(extent)


def digit(source: Index, stride: Extent, size: Extent | None) -> Index:
    quotient, _ = divide(source, stride)
    return divide(quotient, size)[1] if size else quotient


def divide(index: Index, divisor: Extent) -> tuple[Index, Index]:
    """The quotient, rounded down, and the remainder."""
    if divided := _divide_part_by_part(index, divisor):
        return divided
    whole = [Part(atom, quotient) for atom, weight in index if (quotient := weight.over(divisor))]
    rest = tuple(part for part in index if not part.weight.over(divisor))
    # In `(4*i + j) floordiv 8` with j below 4, only `i floordiv 2` matters.
    for step in sorted({part.weight for part in rest if part.weight != ONE}, reverse=True):
        if (steps := divisor.over(step)) and (divided := _divide_part_by_part(rest, step)):
            high, low = divide(divided[0], steps)
            return total([*whole, *high]), total([*scaled(low, step), *divided[1]])
    return total([*whole, Part(Digit(rest, divisor, None), ONE)]), (Part(Digit(rest, ONE, divisor), ONE),)


def _divide_part_by_part(index: Index, divisor: Extent) -> tuple[Index, Index] | None:
    """Works if what the parts leave over adds up to less than the divisor."""
    quotient: list[Part] = []
    remainder: list[Part] = []
    for atom, weight in index:
        if multiple := weight.over(divisor):
            quotient.append(Part(atom, multiple))
        elif atom is None and not weight.symbols and not divisor.symbols:
            quotient.append(Part(None, Extent(weight.factor // divisor.factor)))
            remainder.append(Part(None, Extent(weight.factor % divisor.factor)))
        elif atom and (steps := divisor.over(weight)) and (divided := _divide_atom(atom, steps)):
            quotient += divided[0]
            remainder += scaled(divided[1], weight)
        else:
            remainder.append(Part(atom, weight))
    left_over = total(remainder)
    return (total(quotient), left_over) if _is_below(left_over, divisor) else None


def _divide_atom(atom: Loop | Digit, divisor: Extent) -> tuple[Index, Index] | None:
    """Cuts a loop or a digit into two digits, unless it is below the divisor or does not cut cleanly."""
    alone = (Part(atom, ONE),)
    if _is_below(alone, divisor):
        return None
    source, stride, size = (alone, ONE, None) if isinstance(atom, Loop) else atom
    high_size = size and size.over(divisor)
    if size and not high_size:
        return None
    high, low = Digit(source, stride.times(divisor), high_size), Digit(source, stride, divisor)
    return (Part(high, ONE),), (Part(low, ONE),)


def substituted(index: Index, values: Mapping[int, Index]) -> Index:
    """The index with `values[n]` in place of the loop with the number n."""
    if loop := lone_loop(index):
        return values.get(loop.number, index)
    parts: list[Part] = []
    for atom, weight in index:
        if isinstance(atom, Digit):
            parts += scaled(digit(substituted(atom.source, values), atom.stride, atom.size), weight)
        elif atom and atom.number in values:
            parts += scaled(values[atom.number], weight)
        else:
            parts.append(Part(atom, weight))
    return total(parts)


def flattened(indices: Sequence[Index], extents: Sequence[Extent]) -> Index:
    """The position of an element in row-major order."""
    position = ZERO
    for index, extent in zip(indices, extents):
        position = total([*scaled(position, extent), *index]) if position else index
    return position


def unflattened(position: Index, extents: Sequence[Extent]) -> list[Index]:
    """The indices of the element at a position in row-major order."""
    indices = [ZERO] * len(extents)
    long_axes = [axis for axis, extent in enumerate(extents) if extent != ONE]
    for axis in reversed(long_axes[1:]):
        position, indices[axis] = divide(position, extents[axis])
    if long_axes:
        indices[long_axes[0]] = position
    return indices


def from_affine(expr: AffineExpr, loops: Sequence[Index]) -> Index:
    if (loop := expr.loop) is not None:
        return loops[loop]
    parts = [Part(None, Extent(expr.offset))]
    for atom, coefficient in expr.terms:
        if isinstance(atom, int):
            parts += scaled(loops[atom], Extent(coefficient))
            continue
        if atom.divisor < 1:
            raise Refusal("maps", f"an index is divided by {atom.divisor}")
        rounding = Part(None, Extent(atom.divisor - 1 if atom.operator == "ceildiv" else 0))
        quotient, remainder = divide(total([*from_affine(atom.dividend, loops), rounding]), Extent(atom.divisor))
        parts += scaled(remainder if atom.operator == "mod" else quotient, Extent(coefficient))
    return total(parts)
