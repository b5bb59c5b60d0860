"""A dense constant, as its values."""

from __future__ import annotations

from ..records import NamedTuple
from .constant import Constant, number, spelled
from .types import bit_width


class Dense(NamedTuple):
    """`data` holds the bits of each element in row-major order, in as many bytes as it needs, lowest first."""

    element_type: str
    data: bytes

    @property
    def size(self) -> int:
        return (bit_width(self.element_type) + 7) // 8

    @property
    def length(self) -> int:
        return len(self.data) // self.size

    def element(self, position: int) -> Constant:
        bits = self.data[position * self.size : (position + 1) * self.size][::-1]
        exact = number(f"0x{bits.hex().upper()}", self.element_type)
        return exact if exact.value is None or exact.value != exact.value else spelled(exact.value, self.element_type)
