"""Scalar constants, with the value that every release of MLIR gives their literal."""

from __future__ import annotations

import math

from ..records import NamedTuple
from .floats import FLOAT_FORMATS, from_bits, from_decimal
from .types import bit_width, element_class

_MOST_DECIMAL_BITS = 1024


class Constant(NamedTuple):
    """`text` is the attribute as MLIR reads it. `value` is None where the number is not certain."""

    text: str
    value: int | float | None = None

    @property
    def identity(self) -> str:
        """A key that two constants of one type share only if their bits are equal. It tells zeros apart, and NaNs."""
        if isinstance(self.value, int):
            return hex(self.value)
        return self.text if self.value is None or math.isnan(self.value) else repr(self.value)


def number(literal: str, element: str) -> Constant:
    """The constant that a literal spells in an element type."""
    if literal in ("true", "false"):
        return Constant(literal, -1 if literal == "true" else 0)  # integers are held signed
    try:
        value = _value(literal, element)
    except ValueError:
        value = None
    return Constant(f"{literal} : {element}", value)


def spelled(value: int | float, element: str) -> Constant:
    """A constant that no text has spelled. Python refuses to write a very long integer in decimal."""
    is_long = isinstance(value, int) and value.bit_length() > _MOST_DECIMAL_BITS
    return Constant(f"{hex(int(value)) if is_long else repr(value)} : {element}", value)


def lowest_finite(element: str) -> float | None:
    """The lowest finite value of a float type, if a Python float holds it."""
    format = FLOAT_FORMATS.get(element)
    if format is None:
        return None
    sign_bit = 1 << format.magnitude_bits
    return from_bits(sign_bit + format.largest_pattern if format.is_signed else 0, format)


def has_infinity_and_nan(element: str) -> bool:
    return element in FLOAT_FORMATS and FLOAT_FORMATS[element].specials == "ieee"


def _value(literal: str, element: str) -> int | float | None:
    is_hex = "x" in literal
    if format := FLOAT_FORMATS.get(element):
        return from_bits(int(literal, 16), format) if is_hex else from_decimal(literal, format)
    if element_class(element) in ("int", "bool", "index"):
        return _signed(int(literal, 16 if is_hex else 10), bit_width(element))
    return None


def _signed(value: int, width: int) -> int | None:
    """The signed value of a literal, which may spell its bits either way. None if it fits neither way."""
    if value < 0:
        return value if (~value).bit_length() < width else None
    if value.bit_length() == width:
        return value - (1 << width)
    return value if value.bit_length() < width else None
