"""A small, mutable model of a function of several ops on tensors. `producers.py` fills it at random."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from random import Random
from typing import NamedTuple

from .forms import op_lines
from .kernel import Kernel
from .text import generic_lines


class Extent(NamedTuple):
    size: int  # at run time
    is_dynamic: bool = False

    def __str__(self) -> str:
        return "?" if self.is_dynamic else str(self.size)


UNIT = Extent(1)
Axes = tuple[Extent, ...]


class Value(NamedTuple):
    name: str
    element: str
    axes: Axes | None = None  # None for a scalar

    @property
    def type(self) -> str:
        return self.element if self.axes is None else tensor_type(self.element, self.axes)


def tensor_type(element: str, axes: Axes) -> str:
    return f"tensor<{''.join(f'{extent}x' for extent in axes)}{element}>"


def static(axes: Axes) -> Axes:
    return tuple(Extent(extent.size) for extent in axes)


@dataclass
class Statement:
    """One op: a kernel, or else a template in which `{0}` is the first operand."""

    results: list[Value]
    operands: list[Value]
    template: str = ""
    kernel: Kernel | None = None
    region: list[Statement] = field(default_factory=list)  # takes the place of `{region}`
    is_generic: bool = False  # otherwise a kernel may be written as a named or category op
    variants: list[str] = field(default_factory=list)  # other templates of the same types, for mutants
    spelling: float = 0  # a seed, so that a mutant differs from its original in one place only

    def nested(self) -> list[Statement]:
        return [*(each for statement in self.region for each in statement.nested()), self]

    def lines(self, release: int) -> list[str]:
        rng = Random(self.spelling)
        names = [operand.name for operand in self.operands]
        types = [operand.type for operand in self.operands]
        if self.kernel and self.is_generic:
            lines = generic_lines(rng, self.kernel, names, types, generic_form=False)
        elif self.kernel:
            lines = op_lines(rng, self.kernel, names, types, release)
        else:
            region = "\n".join(f"  {line}" for statement in self.region for line in statement.lines(release))
            lines = self.template.format(*names, region=region).split("\n")
        if len(self.results) > 1:
            lines[0] = f"{self.results[0].name.partition('#')[0]}:{len(self.results)} = {lines[0]}"
        elif self.results:
            lines[0] = f"{self.results[0].name} = {lines[0]}"
        if rng.random() < 0.1:
            lines[-1] += f' loc("layer{rng.randrange(9)}")'
        return [f"// note {rng.randrange(1000)}"] * (rng.random() < 0.1) + lines


class Program:
    """Its arguments and results are static. Dynamic extents are made inside, by casts."""

    def __init__(self, rng: Random, release: int) -> None:
        self.rng = rng
        self.release = release
        self.arguments: list[Value] = []
        self.statements: list[Statement] = []
        self.returned: list[Value] = []
        self.tensors: list[Value] = []  # those in scope whose elements are defined
        self.undefined: set[Value] = set()
        self._reusable: dict[tuple[str, tuple[Value, ...]], Value] = {}
        self._count = 0

    def text(self) -> str:
        parameters = ", ".join(f"{value.name}: {value.type}" for value in self.arguments)
        names, types = (", ".join(getattr(value, part) for value in self.returned) for part in ("name", "type"))
        lines = [line for statement in self.statements for line in statement.lines(self.release)]
        body = "".join(f"  {line}\n" for line in [*lines, f"return {names} : {types}"])
        return f"func.func @program({parameters}) -> ({types}) {{\n{body}}}\n"

    def _name(self) -> str:
        self._count += 1
        return f"%t{self._count}"

    def argument(self, element: str, axes: Axes | None = None) -> Value:
        value = Value(self._name(), element, axes and static(axes))
        self.arguments.append(value)
        if axes is None:
            return value
        self.tensors.append(value)
        return self.cast(value, axes)

    def give(self, value: Value) -> None:
        self.returned.append(value if value.axes is None else self.cast(value, static(value.axes)))

    def op(self, template: str, operands: Sequence[Value], element: str, axes: Axes | None = None) -> Value:
        result = Value(self._name(), element, axes)
        self.statements.append(Statement([result], list(operands), template, spelling=self.rng.random()))
        if axes is not None:
            self.tensors.append(result)
        return result

    def effect(self, template: str, operands: Sequence[Value]) -> None:
        self.statements.append(Statement([], list(operands), template))

    def _helper(self, template: str, operands: Sequence[Value], element: str, axes: Axes | None = None) -> Value:
        """Front ends share some of their constants, sizes and empty tensors, and repeat others."""
        key = (template, tuple(operands))
        if key not in self._reusable or self.rng.random() < 0.3:
            self._reusable[key] = self.op(template, operands, element, axes)
            if axes is not None:
                self.undefined.add(self.tensors.pop())
        return self._reusable[key]

    def constant(self, literal: str, element: str) -> Value:
        return self._helper(f"arith.constant {literal} : {element}", [], element)

    def number(self, number: int) -> Value:
        return self.constant(str(number), "index")

    def size(self, extent: Extent) -> Value:
        places = [(each, axis) for each in self.tensors for axis, own in enumerate(each.axes) if own == extent]
        if not places or self.rng.random() < 0.1:
            return self.constant(str(extent.size), "index")
        tensor, axis = self.rng.choice([places[0], *places[-2:]])
        operands = [tensor, self.constant(str(axis), "index")]
        return self._helper(f"tensor.dim {{0}}, {{1}} : {tensor.type}", operands, "index")

    def empty(self, element: str, axes: Axes) -> Value:
        sizes = [self.size(extent) for extent in axes if extent.is_dynamic]
        places = ", ".join(f"{{{place}}}" for place in range(len(sizes)))
        return self._helper(f"tensor.empty({places}) : {tensor_type(element, axes)}", sizes, element, axes)

    def cast(self, value: Value, axes: Axes) -> Value:
        if value.axes == axes:
            return value
        template = f"tensor.cast {{0}} : {value.type} to {tensor_type(value.element, axes)}"
        return self.op(template, [value], value.element, axes)

    def collapse(self, value: Value, axes: Axes, groups: list[list[int]]) -> Value:
        template = f"tensor.collapse_shape {{0}} {groups} : {value.type} into {tensor_type(value.element, axes)}"
        return self.op(template, [value], value.element, axes)

    def expand(self, value: Value, axes: Axes, groups: list[list[int]]) -> Value:
        sizes, places = [self.size(extent) for extent in axes if extent.is_dynamic], itertools.count(1)
        shape = ", ".join(f"{{{next(places)}}}" if extent.is_dynamic else str(extent) for extent in axes)
        types = f"{value.type} into {tensor_type(value.element, axes)}"
        template = f"tensor.expand_shape {{0}} {groups} output_shape [{shape}] : {types}"
        return self.op(template, [value, *sizes], value.element, axes)

    def linalg(self, kernel: Kernel, operands: Sequence[Value]) -> list[Value]:
        """`operands` are the kernel's inputs, then its outputs."""
        name, inits = self._name(), operands[len(kernel.inputs) :]
        names = [f"{name}#{position}" for position in range(len(inits))] if len(inits) > 1 else [name]
        results = [init._replace(name=name) for init, name in zip(inits, names)]
        self.statements.append(Statement(results, list(operands), kernel=kernel, spelling=self.rng.random()))
        self.tensors += results
        return results

    def in_region(self, build: Callable[[], Value]) -> Value:
        """What `build` adds goes into the region of an `scf` op, from which it may use all earlier values."""
        outer = self.statements, self.tensors, self._reusable
        self.statements, self.tensors, self._reusable = [], list(self.tensors), dict(self._reusable)
        value = build()
        region = [*self.statements, Statement([], [value], f"scf.yield {{0}} : {value.type}")]
        self.statements, self.tensors, self._reusable = outer
        if self.rng.random() < 0.5:
            template, operands = f"scf.execute_region -> {value.type} {{{{\n{{region}}\n}}}}", []
        else:
            otherwise = f"else {{{{\n  scf.yield {{1}} : {value.type}\n}}}}"
            template = f"scf.if {{0}} -> ({value.type}) {{{{\n{{region}}\n}}}} {otherwise}"
            operands = [self.argument("i1"), self.argument(value.element, value.axes)]
        result = self.op(template, operands, value.element, value.axes)
        self.statements[-1].region = region
        return result

    def interleave(self) -> None:
        """Swaps some neighbours that do not depend on each other."""
        for _ in range(3 * (len(self.statements) - 1)):
            place = self.rng.randrange(len(self.statements) - 1)
            first, second = self.statements[place : place + 2]
            if not any(operand in first.results for each in second.nested() for operand in each.operands):
                self.statements[place : place + 2] = second, first


class OpenProgram(Program):
    """Its arguments and results keep their dynamic extents, and some of its indices are arguments too.

    So a proof about `@program` is over symbols. A static `@main` calls it, and can be run.
    """

    def __init__(self, rng: Random, release: int) -> None:
        super().__init__(rng, release)
        self._numbers: dict[Value, int] = {}  # what `@main` passes for some arguments

    def argument(self, element: str, axes: Axes | None = None) -> Value:
        self.arguments.append(Value(self._name(), element, axes))
        self.tensors += self.arguments[-1:] * (axes is not None)
        return self.arguments[-1]

    def number(self, number: int) -> Value:
        if self.rng.random() < 0.7:
            return super().number(number)
        self._numbers[self.argument("index")] = number
        return self.arguments[-1]

    def give(self, value: Value) -> None:
        self.returned.append(value)

    def text(self) -> str:
        main, (result,) = Program(Random(0), self.release), self.returned
        operands = [
            main.number(self._numbers[each]) if each in self._numbers else main.argument(each.element, each.axes)
            for each in self.arguments
        ]
        places, types = ", ".join(f"{{{at}}}" for at in range(len(operands))), ", ".join(each.type for each in operands)
        call = f"func.call @callee({places}) : ({types}) -> {result.type}"
        main.give(main.op(call, operands, result.element, result.axes))
        return super().text() + main.text().replace("@program", "@main").replace("@callee", "@program")
