"""Scalar constants, with the value that MLIR gives their literal."""

from __future__ import annotations

import math
import struct
from typing import NamedTuple

from .types import bit_width, element_class

_FLOAT_FORMATS = {"f16": "e", "f32": "f", "f64": "d"}


class Constant(NamedTuple):
    """`text` is the attribute as MLIR reads it. `value` is None where the number is not certain."""

    text: str
    value: int | float | None = None

    @property
    def identity(self) -> str:
        """Equal for equal constants of one type. Unlike `==` on floats, it tells the two zeros apart."""
        return self.text if self.value is None else repr(self.value)


def number(literal: str, element: str) -> Constant:
    if literal in ("true", "false"):
        return Constant(literal, -(literal == "true"))
    try:
        value = _value(literal, element)
    except (ValueError, OverflowError, struct.error):
        value = None
    return Constant(f"{literal} : {element}", value)


def _value(literal: str, element: str) -> int | float | None:
    kind = element_class(element)
    is_hex = "x" in literal
    if kind in ("int", "bool", "index"):
        half = 1 << (min(bit_width(element), 4096) - 1)
        return (int(literal, 16 if is_hex else 10) + half) % (2 * half) - half
    if kind != "float":
        return None
    if element == "bf16":
        return _from_bits(int(literal, 16) << 16, "f") if is_hex else _if_exact_in_bf16(float(literal))
    if code := _FLOAT_FORMATS.get(element):
        return _from_bits(int(literal, 16), code) if is_hex else _rounded(float(literal), code)
    # One is the only number that every narrow float format holds.
    return 1.0 if not is_hex and float(literal) == 1.0 else None


def _from_bits(bits: int, code: str) -> float:
    return float(struct.unpack(f"<{code}", bits.to_bytes(struct.calcsize(code), "little"))[0])


def _rounded(value: float, code: str) -> float:
    return float(struct.unpack(f"<{code}", struct.pack(f"<{code}", value))[0])


def _if_exact_in_bf16(value: float) -> float | None:
    return (
        value
        if _rounded(value, "f") == value
        and (math.frexp(value)[0] * 256).is_integer()
        and (not value or abs(value) >= 2.0**-126)
        else None
    )
