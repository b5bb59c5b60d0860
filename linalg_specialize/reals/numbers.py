"""Exact numbers that know how far rounding may have taken them from what was meant."""

from __future__ import annotations

import math
from fractions import Fraction

from ..ir.floats import FLOAT_FORMATS
from ..ir.reason import Refusal

OWN_ROUNDING = 2.0**-48  # roots, logarithms and pi are worked out in doubles
_MOST_ROUNDINGS = 4  # of its coarsest literal that a number is allowed, or a long product could pass for anything
_MOST_BITS = 8192  # repeated squaring would fill memory


class Number:
    """`slack` is the relative error that the rounding of its literals allows. Numbers are equal if their values are."""

    __slots__ = ("_hash", "_rounding", "slack", "value")

    def __init__(self, value: Fraction | float, slack: float = 0.0, *made_from: Number) -> None:
        self.value = Fraction(value)
        self._rounding: float = max(each._rounding for each in made_from) if made_from else slack
        self.slack = min(slack, _MOST_ROUNDINGS * self._rounding)
        self._hash = hash(self.value.as_integer_ratio())
        if self.value.numerator.bit_length() + self.value.denominator.bit_length() > _MOST_BITS:
            raise Refusal("size", "a number grows too long")

    def __hash__(self) -> int:
        return self._hash

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Number) and self.value == other.value

    def __add__(self, other: Number) -> Number:
        total, widest = self.value + other.value, max(self.slack, other.slack)
        if not (total and widest):
            return Number(total)
        # A sum is never allowed more than its widest summand, or large numbers that cancel would pass for anything.
        error = abs(self.value) * Fraction(self.slack) + abs(other.value) * Fraction(other.slack)
        return Number(total, float(min(error / abs(total), Fraction(widest))), self, other)

    def __neg__(self) -> Number:
        return Number(-self.value, self.slack, self)

    def __abs__(self) -> Number:
        return Number(abs(self.value), self.slack, self)

    def __mul__(self, other: Number) -> Number:
        if self is ONE or other is ONE:
            return other if self is ONE else self
        return Number(self.value * other.value, self.slack + other.slack, self, other)

    def __pow__(self, exponent: Number) -> Number:
        """Of a positive number, or to a whole power."""
        if self.value == 1 and not self.slack:
            return self
        power = _double(exponent.value)
        if exponent.is_whole and abs(power) <= 64:
            return Number(self.value ** int(power), self.slack * abs(power), self)
        logarithm = power * math.log(_double(abs(self.value)))
        if abs(logarithm) > 600:
            raise Refusal("size", "a number grows too long")
        return Number(_double(self.value) ** power, self.slack * abs(power) + exponent.slack, self, exponent)

    def log(self) -> Number:
        logarithm = math.log(_double(self.value))
        return Number(logarithm, self.slack / max(abs(logarithm), 1), self)

    @property
    def is_whole(self) -> bool:
        return self.value.denominator == 1

    def agrees_with(self, other: Number) -> bool:
        slack = Fraction(self.slack + other.slack + OWN_ROUNDING)
        return abs(self.value - other.value) <= slack * abs(self.value)

    def __str__(self) -> str:
        """To the digits that its literals hold."""
        return f"{self.shortest(self.slack):.15g}" if abs(self.value) < 1e300 else "a huge number"

    def shortest(self, slack: float) -> float:
        """The decimal with the fewest digits that lies within a relative distance."""
        value = float(self.value)
        decimals = (float(f"{value:.{digits}e}") for digits in range(17))
        return next(each for each in decimals if abs(each - value) <= (slack + OWN_ROUNDING / 4) * abs(value))


ONE = Number(1)
MINUS_ONE = Number(-1)
HALF = Number(0.5)


def _double(value: Fraction) -> float:
    if not 1e-300 < abs(value) < 1e300:
        raise Refusal("size", "a number grows too long")
    return float(value)


def literal(value: float, type: str) -> Number:
    """A finite float literal, which stands for whatever rounds to it.

    A power of two stands only for itself, and so does an integer whose type holds its neighbours too.
    """
    format = FLOAT_FORMATS[type]
    fraction, exponent = math.frexp(value)
    half_step = math.ldexp(1, exponent - format.fraction_bits - 2)  # a subnormal is allowed no more than others
    is_exact = abs(fraction) in (0, 0.5) or (value.is_integer() and half_step <= 0.5)
    return Number(value, 0.0 if is_exact else half_step / abs(value))
