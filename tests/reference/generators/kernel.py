"""A small, mutable model of a function around one linalg.generic. Shapes follow from the loops and the maps."""

from __future__ import annotations

import itertools
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace

FLOATS = ("f32", "f32", "f64", "f16", "bf16")
INTEGERS = ("i32", "i32", "i8", "i16", "i64")
COMPLEX = "complex<f32>"


def element_class(element: str) -> str:
    if element in FLOATS:
        return "float"
    return {"i1": "bool", "index": "index", COMPLEX: "complex"}.get(element, "int")


def bits(element: str) -> int:
    return int(element.lstrip("bfi"))


@dataclass(frozen=True)
class Index:
    """A sum of (loop, factor) terms and an offset, perhaps under a `floordiv` or `mod` by two."""

    terms: tuple[tuple[int, int], ...] = ()
    offset: int = 0
    halving: str = ""
    spare: int = 0  # elements of the axis past the last one that is read

    @property
    def loop(self) -> int | None:
        """The loop, if the index is one loop and nothing else."""
        is_bare = len(self.terms) == 1 and self.terms[0][1] == 1 and not self.offset and not self.halving
        return self.terms[0][0] if is_bare else None

    def extent(self, extents: Sequence[int]) -> int:
        if self.loop is not None:
            return extents[self.loop]
        last = self.offset + sum(max(factor * (extents[loop] - 1), 0) for loop, factor in self.terms)
        return {"": last, "floordiv": last // 2, "mod": min(last, 1)}[self.halving] + 1 + self.spare

    def renumbered(self, numbers: Sequence[int]) -> Index:
        return replace(self, terms=tuple((numbers[loop], factor) for loop, factor in self.terms))


def along(loops: Iterable[int]) -> list[Index]:
    return [Index(((loop, 1),)) for loop in loops]


@dataclass
class Operand:
    name: str  # of its element in the payload
    indices: list[Index]
    scalar: bool = False
    dynamic: set[int] = field(default_factory=set)  # axes
    step: int = 0  # a memref with a step is a view of every step-th element of a larger one
    dynamic_strides: bool = False
    extracted: bool = False  # whether the payload captures this input, and reads it with tensor.extract
    margin: int = 0  # elements of each axis that no loop reaches
    used: bool = True  # whether the function returns this output's result


@dataclass
class Step:
    """One scalar op."""

    name: str
    op: str
    args: list[str]
    literal: str = ""  # a constant's value or a comparison's predicate
    suffix: str = ""  # flags or a rounding mode, in the custom form


@dataclass
class Kernel:
    extents: list[int]
    reductions: set[int] = field(default_factory=set)
    inputs: list[Operand] = field(default_factory=list)
    outputs: list[Operand] = field(default_factory=list)
    captured: list[str] = field(default_factory=list)  # scalar arguments of the function
    prelude: list[Step] = field(default_factory=list)  # ahead of the generic
    body: list[Step] = field(default_factory=list)
    yields: list[str] = field(default_factory=list)
    types: dict[str, str] = field(default_factory=dict)  # of every scalar value
    container: str = "tensor"

    @property
    def loops(self) -> range:
        return range(len(self.extents))

    @property
    def operands(self) -> list[Operand]:
        return self.inputs + self.outputs

    def shape(self, operand: Operand) -> list[int]:
        return [index.extent(self.extents) + operand.margin for index in operand.indices]

    def value(self, stem: str, element: str) -> str:
        name = next(name for number in itertools.count() if (name := f"%{stem}{number}") not in self.types)
        self.types[name] = element
        return name

    def input(self, element: str, indices: list[Index] | None = None, *, scalar: bool = False) -> str:
        """Adds an input, by default over all loops in order, and returns its element."""
        indices = [] if scalar else along(self.loops) if indices is None else indices
        self.inputs.append(Operand(self.value("in", element), indices, scalar))
        return self.inputs[-1].name

    def output(self, element: str, indices: list[Index] | None = None) -> str:
        """Adds an output, by default over the parallel loops in order, and returns its element."""
        if indices is None:
            indices = along(loop for loop in self.loops if loop not in self.reductions)
        self.outputs.append(Operand(self.value("out", element), indices))
        return self.outputs[-1].name

    def capture(self, element: str) -> str:
        self.captured.append(self.value("s", element))
        return self.captured[-1]

    def constant(self, literal: str, element: str, *, outside: bool = False) -> str:
        return self.apply("arith.constant", element=element, literal=literal, outside=outside)

    def apply(self, op: str, *args: str, element: str = "", literal: str = "", outside: bool = False) -> str:
        """Adds a scalar op, whose type is by default its last argument's. A bare name is an op of arith."""
        name = self.value("v", element or self.types[args[-1]])
        step = Step(name, op if "." in op else f"arith.{op}", list(args), literal)
        (self.prelude if outside else self.body).append(step)
        return name

    def compare(self, predicate: str, left: str, right: str) -> str:
        op = "cmpf" if self.types[left] in FLOATS else "cmpi"
        return self.apply(op, left, right, element="i1", literal=predicate)

    def cast(self, value: str, element: str, *, unsigned: bool = False) -> str:
        source = self.types[value]
        if source == element:
            return value
        if source in FLOATS and element in FLOATS and bits(source) == bits(element):
            return self.cast(self.cast(value, "f32"), element)
        sign = "u" if unsigned else "s"
        if "index" in (source, element):
            op = "index_castui" if unsigned else "index_cast"
        elif source in FLOATS and element in FLOATS:
            op = "extf" if bits(element) > bits(source) else "truncf"
        elif source in FLOATS or element in FLOATS:
            op = f"fpto{sign}i" if source in FLOATS else f"{sign}itofp"
        else:
            op = f"ext{sign}i" if bits(element) > bits(source) else "trunci"
        return self.apply(op, value, element=element)

    def give(self, value: str, indices: list[Index] | None = None) -> None:
        """Yields a value into a new output that the payload does not read."""
        self.output(self.types[value], indices)
        self.yields.append(value)

    def accumulate(self, combiner: str, value: str, indices: list[Index] | None = None) -> None:
        """Combines a value into a new output."""
        self.yields.append(self.apply(combiner, self.output(self.types[value], indices), value))
