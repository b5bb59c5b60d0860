"""The flat buffers that compiled functions read and write, and the data that fills them."""

from __future__ import annotations

import math
import random
import re
import struct
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from typing import Literal

# whole: small whole numbers. fine: fractions, and integers of full width. wide: magnitudes that overflow narrow types.
# special: whole, with NaN, infinities and zeros among them. grid: each pair of edge values across the first two slots.
Trial = Literal["whole", "fine", "wide", "special", "grid"]

# Integers that make no division trap, or that are too small for a sum of their products to overflow f16.
Integers = Literal["any", "divisors", "tiny"]

EPSILON = {"f16": 2**-10, "bf16": 2**-7, "f32": 2**-23, "f64": 2**-52}
SPECIALS = (math.nan, math.inf, -math.inf, 0.0, -0.0)
GRID_SIZE = 14

_SMALL = (-4, -3, -2, -1, 1, 2, 3, 4)
_SUBNORMAL = {"f16": 2**-24, "bf16": 2**-133, "f32": 2**-149, "f64": 2**-1074}
_HUGE = {"f16": 6e4, "bf16": 3e38, "f32": 3e38, "f64": 1e308}
_FLOAT_CODES = {"f16": "<e", "f32": "<f", "f64": "<d"}
_POOL_SIZE = 1024
_MAX_ELEMENTS = 200_000


class Unsupported(Exception):
    """This harness cannot run the function, which says nothing about its correctness."""


@dataclass(frozen=True)
class Slot:
    """An argument or a result. A complex number takes two elements."""

    type: str
    kind: str  # tensor, memref or scalar
    buffer: str  # the memref type that holds it
    scalar: str
    count: int

    @staticmethod
    def of(text: str) -> Slot:
        shaped = re.fullmatch(r"(tensor|memref)<(.*)>", text)
        kind, inner = shaped.groups() if shaped else ("scalar", text)
        found = re.fullmatch(r"((?:\d+x)*)(?:(b?f16|f32|f64|index|i(?:1|8|16|32|64))|complex<(f32|f64)>)", inner)
        if not found:
            raise Unsupported(f"no buffer holds {text}")
        extents, plain, part = found.groups()
        count = math.prod(map(int, re.findall(r"\d+", extents))) * (2 if part else 1)
        if count > _MAX_ELEMENTS:
            raise Unsupported(f"{text} is too large")
        # A type without elements has no static strides, so a bare pointer cannot pass it.
        return Slot(text, kind, f"memref<{inner}>" if count else "memref<0xi8>", plain or part, count)

    @property
    def size(self) -> int:
        return self.count * _width(self.scalar)

    def draw(
        self, rng: random.Random, trial: Trial, position: int, integers: Integers = "any", *, nans: bool = True
    ) -> bytes:
        """Data for the argument at `position`."""
        pool = _pool(self.scalar, trial, integers, nans)
        if trial == "grid" and position < 2:
            return b"".join(pool[i // GRID_SIZE**position % GRID_SIZE] for i in range(self.count))
        return b"".join(rng.choices(pool, k=self.count))

    def write(self, elements: Iterable[float]) -> bytes:
        return b"".join(_encode(self.scalar, each) for each in elements)

    def read(self, raw: bytes) -> list[float]:
        width = _width(self.scalar)
        return [_decode(self.scalar, raw[start : start + width]) for start in range(0, self.size, width)]


def _bits(scalar: str) -> int:
    return 64 if scalar == "index" else int(scalar.lstrip("bfi"))


@cache
def _width(scalar: str) -> int:
    return (_bits(scalar) + 7) // 8


def _encode(scalar: str, value: float) -> bytes:
    if scalar == "bf16":
        return struct.pack("<f", value)[2:]
    if scalar in _FLOAT_CODES:
        return struct.pack(_FLOAT_CODES[scalar], value)
    return (int(value) % 2 ** _bits(scalar)).to_bytes(_width(scalar), "little")


def _decode(scalar: str, raw: bytes) -> float:
    if scalar == "bf16":
        return struct.unpack("<f", b"\0\0" + raw)[0]
    if scalar in _FLOAT_CODES:
        return struct.unpack(_FLOAT_CODES[scalar], raw)[0]
    return int.from_bytes(raw, "little") % 2 ** _bits(scalar)


@cache
def _pool(scalar: str, trial: Trial, integers: Integers, nans: bool) -> list[bytes]:
    """Encoded values to choose from: choosing is far quicker than making each anew."""
    rng = random.Random(f"{scalar} {trial}")
    values = _floats(rng, scalar, trial) if scalar in EPSILON else _integers(rng, _bits(scalar), trial, integers)
    return [_encode(scalar, value if nans or not math.isnan(value) else 0.5) for value in values]


def _floats(rng: random.Random, scalar: str, trial: Trial) -> list[float]:
    match trial:
        case "whole":
            return [*_SMALL]
        case "special":
            return [*SPECIALS, 0.0, -0.0, *_SMALL * 3]
        case "grid":
            return [*SPECIALS, 1.0, -1.0, 0.1, -2.5, 6.0, 7.0, _SUBNORMAL[scalar], -_SUBNORMAL[scalar], _HUGE[scalar]]
    limit = 3 if trial == "fine" else 300
    return [rng.uniform(-limit, limit) for _ in range(_POOL_SIZE)]


def _integers(rng: random.Random, bits: int, trial: Trial, integers: Integers) -> list[float]:
    lowest = 2 ** (bits - 1)
    if integers == "tiny":
        return [1, 2, 3, 4]
    if trial == "grid":
        values = [0, 1, -1, 2, -2, 4, 5, 6, -4, -5, -6, lowest, lowest + 1, lowest - 1]
    elif trial in ("whole", "special"):
        values = [*_SMALL, 0]
    else:
        values = [rng.getrandbits(bits) for _ in range(_POOL_SIZE)]
    return [3 if integers == "divisors" and bits > 1 and value % lowest == 0 else value for value in values]
