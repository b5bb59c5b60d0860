"""MLIR's float formats, and exact conversions into them. A result is None where no Python float is certainly it."""

from __future__ import annotations

import math
import struct
from typing import TYPE_CHECKING, Literal

from ..records import NamedTuple

if TYPE_CHECKING:
    from fractions import Fraction

# The bit patterns that are no numbers:
#   "ieee"           the highest exponent holds the infinities and the NaNs
#   "all ones"       the highest magnitude is NaN
#   "negative zero"  the pattern of -0.0 is NaN
#   "none"           every pattern is a number
Specials = Literal["ieee", "all ones", "negative zero", "none"]


class FloatFormat(NamedTuple):
    exponent_bits: int
    fraction_bits: int
    bias: int
    specials: Specials
    is_signed: bool = True
    has_subnormals: bool = True  # and with them a zero
    stores_leading_bit: bool = False

    @property
    def magnitude_bits(self) -> int:
        return self.exponent_bits + self.stores_leading_bit + self.fraction_bits

    @property
    def largest_pattern(self) -> int:
        """The bits of the largest finite value."""
        all_ones = (1 << self.magnitude_bits) - 1
        if self.specials == "ieee":
            return all_ones - (1 << (self.stores_leading_bit + self.fraction_bits))
        return all_ones - 1 if self.specials == "all ones" else all_ones


# fmt: off
FLOAT_FORMATS = {
    "f4E2M1FN":      FloatFormat(2,  1,   1,     "none"),
    "f6E2M3FN":      FloatFormat(2,  3,   1,     "none"),
    "f6E3M2FN":      FloatFormat(3,  2,   3,     "none"),
    "f8E3M4":        FloatFormat(3,  4,   3,     "ieee"),
    "f8E4M3":        FloatFormat(4,  3,   7,     "ieee"),
    "f8E4M3FN":      FloatFormat(4,  3,   7,     "all ones"),
    "f8E4M3FNUZ":    FloatFormat(4,  3,   8,     "negative zero"),
    "f8E4M3B11FNUZ": FloatFormat(4,  3,   11,    "negative zero"),
    "f8E5M2":        FloatFormat(5,  2,   15,    "ieee"),
    "f8E5M2FNUZ":    FloatFormat(5,  2,   16,    "negative zero"),
    "f8E5M3FNU":     FloatFormat(5,  3,   15,    "all ones", is_signed=False),
    "f8E8M0FNU":     FloatFormat(8,  0,   127,   "all ones", is_signed=False, has_subnormals=False),
    "bf16":          FloatFormat(8,  7,   127,   "ieee"),
    "f16":           FloatFormat(5,  10,  15,    "ieee"),
    "tf32":          FloatFormat(8,  10,  127,   "ieee"),
    "f32":           FloatFormat(8,  23,  127,   "ieee"),
    "f64":           FloatFormat(11, 52,  1023,  "ieee"),
    "f80":           FloatFormat(15, 63,  16383, "ieee", stores_leading_bit=True),
    "f128":          FloatFormat(15, 112, 16383, "ieee"),
}
# fmt: on

# The formats that the machine rounds to.
_PACKERS = {FLOAT_FORMATS[name]: struct.Struct(code) for name, code in (("f16", "<e"), ("f32", "<f"), ("f64", "<d"))}
_ROUNDS_TO_FINITE = dict(zip(_PACKERS, (65504.0, 3.4e38, math.inf)))
STANDARD_FLOATS = frozenset({"f16", "bf16", "f32", "f64"})
_LONGEST_DECIMAL = 4000  # Python refuses to read much longer integers
_FARTHEST_POWER = 10_000  # of ten; beyond it, such a literal overflows or vanishes in every format


class _Magnitude(NamedTuple):
    """`significand * 2**power`. The values of one format sort as these tuples do."""

    power: int
    significand: int

    def as_float(self) -> float | None:
        try:
            value = math.ldexp(self.significand, self.power)
        except OverflowError:
            return None
        numerator, denominator = _scaled(*value.as_integer_ratio(), -self.power)
        return value if numerator == self.significand * denominator else None


def from_bits(bits: int, format: FloatFormat) -> float | None:
    sign, pattern = divmod(bits, 1 << format.magnitude_bits)
    if sign not in ((0, 1) if format.is_signed else (0,)):
        return None
    magnitude = _decoded(pattern, format)
    is_normal = pattern >> (format.fraction_bits + 1) != 0
    if format.stores_leading_bit and (pattern >> format.fraction_bits) % 2 != is_normal:
        return None  # the leading bit contradicts the exponent
    if format.specials == "negative zero" and sign and not pattern:
        return math.nan
    if pattern <= format.largest_pattern:
        value = magnitude.as_float()
    else:
        is_infinite = format.specials == "ieee" and pattern % (1 << format.fraction_bits) == 0
        value = math.inf if is_infinite else math.nan
    return -value if sign and value is not None else value


def to_bits(value: float, format: FloatFormat) -> int:
    """The bits of a value of the format, which is no NaN."""
    sign = (math.copysign(1, value) < 0 and format.is_signed) << format.magnitude_bits
    leading_bit = 1 << format.fraction_bits
    if math.isinf(value):
        return (
            sign
            + ((1 << format.exponent_bits) - 1 << format.stores_leading_bit) * leading_bit
            + leading_bit * format.stores_leading_bit
        )
    power = max(math.frexp(value)[1] - 1 - format.fraction_bits, _decoded(0, format).power)
    significand = int(math.ldexp(abs(value), -power))
    exponent = power + format.fraction_bits + format.bias if significand >= leading_bit else 0
    return (
        sign
        + (exponent << format.stores_leading_bit) * leading_bit
        + significand % (leading_bit << format.stores_leading_bit)
    )


def nearest(value: float | Fraction, format: FloatFormat) -> float | None:
    """The value of the format that a number rounds to."""
    if isinstance(value, float) and (not math.isfinite(value) or not value):
        return value if format.specials == "ieee" else None
    if isinstance(value, float) and format in _PACKERS and abs(value) < _ROUNDS_TO_FINITE[format]:
        packer = _PACKERS[format]
        return float(packer.unpack(packer.pack(value))[0])
    numerator, denominator = value.as_integer_ratio()
    magnitude = _rounded(abs(numerator), denominator, format) if value > 0 or format.is_signed else None
    return None if magnitude is None else -magnitude if value < 0 else magnitude


def from_decimal(literal: str, format: FloatFormat) -> float | None:
    """The value of a decimal literal, if all releases agree on it.

    LLVM 24 rounds a literal straight to its type, and older releases round it to a double first.
    """
    digits = literal.removeprefix("-")
    is_negative = digits != literal
    if len(digits) > _LONGEST_DECIMAL or (is_negative and not format.is_signed):
        return None
    double = float(digits)
    below, above = (nearest(math.nextafter(double, end), format) for end in (0, math.inf))
    value = below
    if value is None or value != above:  # it is near a tie, or the format is as fine as a double
        value = _rounded(*_decimal_ratio(digits), format)
        through_double = double if math.isinf(double) else _rounded(*double.as_integer_ratio(), format)
        if value is None or value != through_double:
            return None
    has_no_sign = value == 0 and format.specials == "negative zero"
    return -value if is_negative and not has_no_sign else value


def _decoded(pattern: int, format: FloatFormat) -> _Magnitude:
    exponent = pattern >> (format.fraction_bits + format.stores_leading_bit)
    fraction = pattern % (1 << format.fraction_bits)
    if exponent == 0 and format.has_subnormals:
        return _Magnitude(1 - format.bias - format.fraction_bits, fraction)
    return _Magnitude(exponent - format.bias - format.fraction_bits, (1 << format.fraction_bits) + fraction)


def _decimal_ratio(digits: str) -> tuple[int, int]:
    """The numerator and the denominator of a decimal literal with no sign."""
    mantissa, _, exponent = digits.lower().partition("e")
    whole, _, fraction = mantissa.partition(".")
    power = int(exponent or 0) - len(fraction)
    scale = 10 ** min(abs(power), _FARTHEST_POWER)
    return (int(whole + fraction) * scale, 1) if power >= 0 else (int(whole + fraction), scale)


def _scaled(numerator: int, denominator: int, power: int) -> tuple[int, int]:
    """The ratio times `2**power`."""
    return (numerator << power, denominator) if power >= 0 else (numerator, denominator << -power)


def _floor_log2(numerator: int, denominator: int) -> int:
    estimate = numerator.bit_length() - denominator.bit_length()
    numerator, denominator = _scaled(numerator, denominator, -estimate)
    return estimate if numerator >= denominator else estimate - 1


def _rounded(numerator: int, denominator: int, format: FloatFormat) -> float | None:
    """The nearest value, with ties to even. IEEE 754 does not say how formats that lack zero or infinity round."""
    if numerator == 0:
        return 0.0 if format.has_subnormals else None
    power = max(_floor_log2(numerator, denominator) - format.fraction_bits, _decoded(0, format).power)
    numerator, denominator = _scaled(numerator, denominator, -power)
    significand, remainder = divmod(numerator, denominator)
    if remainder and not format.has_subnormals:
        return None
    if 2 * remainder > denominator or (2 * remainder == denominator and significand % 2):
        significand += 1
    nearest = _Magnitude(power, significand)
    if nearest > _decoded(format.largest_pattern, format):
        return math.inf if format.specials == "ieee" else None
    return nearest.as_float()
