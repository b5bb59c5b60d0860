"""Operand types, and the classes of their elements."""

from __future__ import annotations

import math
import re
from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import Literal

from ..records import NamedTuple
from .floats import FLOAT_FORMATS

Shape = tuple[int | None, ...]
ElementClass = Literal["float", "int", "bool", "index", "complex", "other"]


class Hole(int):
    """A static extent of an op that stands for all with its pattern of extents, where it may be any from 2 up.

    Holes with one `number` are equal. As an `int` it is the extent of the first such op.
    """

    LEAST = 2
    number: int

    @staticmethod
    def of(extent: int, number: int) -> Hole:
        hole = Hole(extent)
        hole.number = number
        return hole


class Type(NamedTuple):
    """A ranked tensor, a ranked memref or, for everything else, a scalar. `None` is a dynamic extent."""

    kind: Literal["tensor", "memref", "scalar"]
    element: str
    shape: Shape = ()
    layout: str = ""  # a memref's layout or a tensor's encoding
    space: str = ""

    @property
    def rank(self) -> int:
        return len(self.shape)

    @property
    def has_holes(self) -> bool:
        return Hole in map(type, self.shape)

    def filled(self, extents: Sequence[bytes]) -> Type:
        """The type with one op's extents in its holes."""
        if not self.has_holes:
            return self
        return self._replace(shape=tuple(int(extents[at.number]) if isinstance(at, Hole) else at for at in self.shape))

    def __str__(self) -> str:
        return self.spelled(int.__repr__)

    def spelled(self, spell_extent: Callable[[int], str]) -> str:
        if self.kind == "scalar":
            return self.element
        extents = "".join(["?x" if extent is None else f"{spell_extent(extent)}x" for extent in self.shape])
        suffix = "".join([f", {part}" for part in (self.layout, self.space) if part])
        return f"{self.kind}<{extents}{self.element}{suffix}>"


def scalar(element: str) -> Type:
    return Type("scalar", element)


INDEX = scalar("index")


@lru_cache(maxsize=256)
def element_class(element: str) -> ElementClass:
    """The class of an element type. Signed and unsigned integers are "other", as arith takes only signless ones."""
    if element == "i1":
        return "bool"
    if element == "index":
        return "index"
    if element.startswith("complex<"):
        return "complex" if element_class(complex_part(element)) == "float" else "other"
    if element[0] == "i" and element[1:].isdigit() and element != "i0":
        return "int"
    return "float" if element[0] == "f" or element in FLOAT_FORMATS else "other"


def complex_part(element: str) -> str:
    return element.removeprefix("complex<").removesuffix(">")


def bit_width(element: str) -> int:
    """The width of an integer or float type: the first number in its name."""
    return 64 if element == "index" else int(re.findall(r"\d+", element)[0])


def types_differ(first: str, second: str) -> bool:
    """Whether two types certainly differ. A dialect's type has several spellings, and so has a memref's layout."""
    if first == second or ("!" in first and "!" in second):
        return False
    return not first.startswith("memref<") or len({each.partition(",")[0].rstrip(">") for each in (first, second)}) > 1


def byte_size(type: Type) -> int:
    """The bytes that a tensor of static shape takes, and 0 where that is not known."""
    kind = element_class(type.element)
    if None in type.shape or kind == "other":
        return 0
    parts, element = (2, complex_part(type.element)) if kind == "complex" else (1, type.element)
    bytes_per_part = (bit_width(element) + 7) // 8
    return math.prod(extent or 0 for extent in type.shape) * parts * bytes_per_part
