"""Division of integers, in a normal form in which a reshape that is undone leaves no trace.

Expanding an axis of 12 into 3x4 turns its index into `4*i + j`. Collapsing 3x4 turns their indices into the digits
`k floordiv 4` and `k mod 4`. `divide` takes sums apart into digits, and `joined` puts neighbouring ones together again.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache
from itertools import permutations

from ..ir.affine import AffineExpr
from ..ir.reason import Refusal
from .integers import (
    MOST_REMEMBERED,
    ONE,
    ZERO,
    Atom,
    Digit,
    Integer,
    Loop,
    Symbol,
    alone,
    integer,
    product,
    total,
    two_digits,
)
from .ranges import is_below, is_within

Summand = tuple[Integer, Integer]  # what varies, and its weight


def joined(whole: Integer) -> Integer:
    """`k mod 4 + 4 * (k floordiv 4)` is `k`."""
    for low, high in permutations(whole.digits, 2):
        if low.size and high.source is low.source and high.stride is low.stride * low.size:
            weight = whole.weight_of(low)
            if whole.weight_of(high) is weight * low.size:
                both = digit(low.source, low.stride, high.size and high.size * low.size)
                return joined(whole + weight * (both - alone(low) - low.size * alone(high)))
    return whole


def digit(source: Integer, stride: Integer, size: Integer | None) -> Integer:
    quotient, _ = divide(source, stride)
    return divide(quotient, size)[1] if size else quotient


@lru_cache(MOST_REMEMBERED)
def divide(whole: Integer, divisor: Integer) -> tuple[Integer, Integer]:
    """The quotient, rounded down, and the remainder. The divisor has no loop, and is positive where they matter."""
    if divisor.loops or (divisor.value is not None and divisor.value < 1):
        raise Refusal("maps", "an index is divided by what may not be a positive number")
    if divided := _divide_summands(whole, divisor):
        return divided
    exact, rest = ZERO, ZERO
    for varying, weight in _summands(whole, divisor):
        multiple = weight.over(divisor)
        exact, rest = (exact + multiple * varying, rest) if multiple else (exact, rest + weight * varying)
    # In `(4*i + j) floordiv 8` with j below 4, only `i floordiv 2` matters.
    steps = {weight for varying, weight in _summands(rest, divisor) if is_below(ZERO, weight, divisor)} - {ONE}
    for step in sorted(steps, key=lambda step: step.key, reverse=True):
        if (count := divisor.over(step)) and (divided := _divide_summands(rest, step)):
            high, low = divide(divided[0], count)
            return joined(exact + high), joined(low * step + divided[1])
    high, low = two_digits(rest, divisor)
    return joined(exact + high), low


def _summands(whole: Integer, divisor: Integer) -> list[Summand]:
    """Each loop or digit with its weight. What has no loop is the weight of 1, if the divisor goes into it."""
    weights: dict[Integer, Integer] = {}
    fixed = total(part for part in whole.parts if not total([part]).loops)
    for atoms, factor in whole.parts:
        varying = product(each for each in map(alone, atoms) if each.loops)
        if varying is ONE and not fixed.over(divisor):
            varying = product(alone(atom) for atom in atoms if atom not in divisor.atoms)
        weights[varying] = weights.get(varying, ZERO) + (total([(atoms, factor)]).over(varying) or ZERO)
    return list(weights.items())


def _divide_summands(whole: Integer, divisor: Integer) -> tuple[Integer, Integer] | None:
    """Works if what the summands leave over adds up to less than the divisor."""
    quotient = ZERO
    for varying, weight in _summands(whole, divisor):
        if multiple := weight.over(divisor):
            quotient += multiple * varying
        elif varying is ONE and weight.value and divisor.value:
            quotient += integer(weight.value // divisor.value)
        elif (count := divisor.over(weight)) and is_below(ZERO, weight, divisor) and (cut := _cut(varying, count)):
            quotient += cut[0]
            whole += weight * (cut[1] + count * cut[0] - varying)
    remainder = joined(whole - divisor * quotient)
    return (joined(quotient), remainder) if is_within(remainder, divisor, divisor) else None


def _cut(lone: Integer, divisor: Integer) -> tuple[Integer, Integer] | None:
    """Cuts an atom into two digits, unless it is below the divisor or does not cut cleanly."""
    if lone.atom is None or is_within(lone, divisor, divisor):
        return None
    source, stride, size = lone.atom if isinstance(lone.atom, Digit) else (lone, ONE, None)
    high_size = size and size.over(divisor)
    if size and not high_size:
        return None
    return alone(Digit(source, stride * divisor, high_size)), alone(Digit(source, stride, divisor))


def divide_up(whole: Integer, divisor: Integer) -> Integer:
    return divide(whole + divisor - ONE, divisor)[0]


def rebuilt(whole: Integer, change: Callable[[Symbol | Loop], Integer]) -> Integer:
    """The integer with each symbol and each loop changed."""

    def new(atom: Atom) -> Integer:
        if not isinstance(atom, Digit):
            return change(atom)
        size = atom.size and rebuilt(atom.size, change)
        return digit(rebuilt(atom.source, change), rebuilt(atom.stride, change), size)

    summands = [product([integer(factor), *map(new, atoms)]) for atoms, factor in whole.parts]
    return joined(total(part for summand in summands for part in summand.parts))


def substituted(whole: Integer, values: Mapping[int, Integer]) -> Integer:
    """The integer with `values[n]` in place of the loop with the number n."""
    if whole.loop:
        return values.get(whole.loop.number, whole)
    return _substituted(whole, frozenset((loop, values[loop.number]) for loop in whole.loops if loop.number in values))


@lru_cache(MOST_REMEMBERED)
def _substituted(whole: Integer, pairs: frozenset[tuple[Atom, Integer]]) -> Integer:
    values = dict(pairs)
    return rebuilt(whole, lambda atom: values.get(atom) or alone(atom)) if values else whole


def flattened(indices: Sequence[Integer], extents: Sequence[Integer]) -> Integer:
    """The position of an element in row-major order."""
    position = ZERO
    for index, extent in zip(indices, extents):
        position = index if position is ZERO else joined(position * extent + index)
    return position


def unflattened(position: Integer, extents: Sequence[Integer]) -> list[Integer]:
    """The indices of the element at a position in row-major order."""
    indices = [ZERO] * len(extents)
    long_axes = [axis for axis, extent in enumerate(extents) if extent is not ONE]
    for axis in reversed(long_axes[1:]):
        position, indices[axis] = divide(position, extents[axis])
    if long_axes:
        indices[long_axes[0]] = position
    return indices


def from_affine(expr: AffineExpr, dimensions: Sequence[Integer]) -> Integer:
    result = integer(expr.offset)
    for atom, coefficient in expr.terms:
        if isinstance(atom, int):
            summand = dimensions[atom]
        else:
            rounding = integer(atom.divisor - 1 if atom.operator == "ceildiv" else 0)
            quotient, remainder = divide(from_affine(atom.dividend, dimensions) + rounding, integer(atom.divisor))
            summand = remainder if atom.operator == "mod" else quotient
        result += integer(coefficient) * summand
    return joined(result)
