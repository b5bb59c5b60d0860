"""Operand types, and the classes of their elements."""

from __future__ import annotations

import math
import re
from functools import lru_cache
from typing import Literal, NamedTuple

from .floats import FLOAT_FORMATS

Shape = tuple[int | None, ...]
ElementClass = Literal["float", "int", "bool", "index", "complex", "other"]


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

    def __str__(self) -> str:
        if self.kind == "scalar":
            return self.element
        extents = "".join(["?x" if extent is None else f"{extent}x" for extent in self.shape])
        suffix = "".join([f", {part}" for part in (self.layout, self.space) if part])
        return f"{self.kind}<{extents}{self.element}{suffix}>"


def scalar(element: str) -> Type:
    return Type("scalar", element)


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
    """Whether two types certainly differ. A dialect's type can have several spellings."""
    return first != second and not ("!" in first and "!" in second)


def byte_size(type: Type) -> int:
    """The bytes that a tensor of static shape takes, and 0 where that is not known."""
    kind = element_class(type.element)
    if None in type.shape or kind == "other":
        return 0
    parts, element = (2, complex_part(type.element)) if kind == "complex" else (1, type.element)
    bytes_per_part = (bit_width(element) + 7) // 8
    return math.prod(extent or 0 for extent in type.shape) * parts * bytes_per_part
