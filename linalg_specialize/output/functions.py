"""The text of new functions and of their calls, in either op form."""

from __future__ import annotations

import math
import re
from collections.abc import Iterable, Mapping, Sequence
from itertools import count

from ..ir.constant import number
from ..ir.payload import CONSTANT, Expr, Value, captured
from ..ir.types import INDEX, Type, scalar
from ..ops.scalars import Scalar
from ..ops.sizes import Cast, Dim, Empty
from ..ops.step import Step
from ..printing.printer import Printer, dictionary, quoted
from ..records import NamedTuple
from ..syntax.source import decode, encode
from ..syntax.tokens import WORD


class Dialect(NamedTuple):
    """How the function around some ops is written. New ones are written alike."""

    name: str  # func or util
    is_quoted: bool

    def call(self, symbol: str, operands: Sequence[Value], results: Sequence[Type], carried: Sequence[str] = ()) -> str:
        """From its name on. `carried` are its discardable attributes."""
        names, types = _names(operands), _types(operands)
        returned = str(results[0]) if len(results) == 1 else f"({', '.join(map(str, results))})"
        if self.is_quoted:
            return quoted(
                f"{self.name}.call", names, [f"callee = {reference(symbol)}"], types, returned, dictionary(carried)
            )
        head = f"{self.name}.call {reference(symbol)}({names}) {dictionary(carried)}".rstrip()
        return f"{head} : ({types}) -> {returned}"

    def function(
        self,
        symbol: str,
        arguments: Sequence[Value],
        result: Value,
        attributes: Mapping[str, str],
        body: Iterable[str],
        indent: str,
    ) -> list[str]:
        """Its lines. `indent` is one step of indentation."""
        entries = dictionary([f"{key} = {value}" for key, value in attributes.items()])
        typed = ", ".join(f"{each.name}: {each.type}" for each in arguments)
        lines = [indent + line if line else line for line in (*body, self.returned(result))]
        if not self.is_quoted:
            return [
                f"{self.name}.func private @{symbol}({typed}) -> {result.type} attributes {entries} {{",
                *lines,
                "}",
            ]
        properties = (
            f'function_type = ({_types(arguments)}) -> {result.type}, sym_name = "{symbol}", sym_visibility = "private"'
        )
        return [f'"{self.name}.func"() <{{{properties}}}> ({{', f"^bb0({typed}):", *lines, f"}}) {entries} : () -> ()"]

    def returned(self, result: Value) -> str:
        name = f"{self.name}.return"
        if self.is_quoted:
            return quoted(name, result.name, (), str(result.type), "()")
        return f"{name.removeprefix('func.')} {result.name} : {result.type}"


def reference(symbol: str) -> str:
    if re.fullmatch(WORD, encode(symbol)):
        return f"@{symbol}"
    return '@"' + decode(re.sub(rb'[^ -~]|["\\]', lambda found: b"\\%02X" % ord(found[0]), encode(symbol))) + '"'


def located(lines: Iterable[str], location: str) -> list[str]:
    """Each op of a `Listing` with a location, which has a space before it. The ops within regions get none."""
    return [line if line.startswith((" ", "^")) or line.endswith("{") else line + location for line in lines]


def _names(values: Iterable[Value]) -> str:
    return ", ".join(value.name for value in values)


def _types(values: Iterable[Value]) -> str:
    return ", ".join(str(value.type) for value in values)


def float_attribute(value: float) -> str:
    """MLIR has no decimal for an infinity, so that is a string."""
    if math.isinf(value):
        return f'"{value}"'
    digits, mark, exponent = repr(value).partition("e")
    return f"{digits if '.' in digits else digits + '.0'}{mark}{int(exponent) if mark else ''} : f64"


class _NamingPrinter(Printer):
    def name(self, value: Value) -> str:
        return value.name


class Listing:
    """The lines of a new body. Its values get names that are not among those `taken`."""

    def __init__(self, release: int, taken: Iterable[str], *, is_quoted: bool) -> None:
        self.lines: list[str] = []
        self.steps: list[Step] = []
        self.release = release
        self._printer = _NamingPrinter(release, (), {}, (), is_quoted=is_quoted)
        self._taken = set(taken)
        self._known: dict[object, Value] = {}

    def value(self, stem: str, type: Type) -> Value:
        name = next(
            each for suffix in count() if (each := f"%{stem}_{suffix}" if suffix else f"%{stem}") not in self._taken
        )
        self._taken.add(name)
        return Value(name, type)

    def add(self, step: Step) -> Value:
        step.require_writable(self.release)
        self.steps.append(step)
        self.lines += f"{step.result.name} = {step.printed(self._printer)}".split("\n")
        return step.result

    def add_effect(self, step: Step) -> None:
        """An op with no result."""
        step.require_writable(self.release)
        self.steps.append(step)
        self.lines += step.printed(self._printer).split("\n")

    def constant(self, literal: str, element: str, stem: str) -> Value:
        if (literal, element) not in self._known:
            expr = Expr(CONSTANT, element, literal=number(literal, element))
            self._known[literal, element] = self.add(Scalar(self.value(stem, scalar(element)), expr))
        return self._known[literal, element]

    def index(self, whole: int) -> Value:
        return self.constant(str(whole), "index", f"c{whole}")

    def extent(self, shaped: Value, axis: int) -> Value:
        if (static := shaped.type.shape[axis]) is not None:
            return self.index(static)
        if (shaped, axis) not in self._known:
            position = self.index(axis)
            self._known[shaped, axis] = self.add(Dim(self.value("dim", INDEX), shaped, position))
        return self._known[shaped, axis]

    def product(self, factor: int, sizes: Sequence[Value]) -> Value:
        result, *others = [*sizes, self.index(factor)] if factor != 1 or not sizes else sizes
        for size in others:
            if (result, size) not in self._known:
                expr = Expr("arith.muli", "index", [captured(result), captured(size)])
                self._known[result, size] = self.add(Scalar(self.value("size", INDEX), expr))
            result = self._known[result, size]
        return result

    def cast(self, tensor: Value, type: Type) -> Value:
        return tensor if tensor.type == type else self.add(Cast(self.value("cast", type), tensor))

    def size_as(self, size: Value, type: Type) -> Value:
        if type != size.type and (size, type) not in self._known:
            expr = Expr("arith.index_cast", type.element, [captured(size)])
            self._known[size, type] = self.add(Scalar(self.value("size", type), expr))
        return self._known.get((size, type), size)

    def empty(self, type: Type, sizes: Sequence[Value]) -> Value:
        return self.add(Empty(self.value("empty", type), sizes))
