"""Adds one linalg op to a program. An operand is a value, with the loop that indexes each of its axes."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import NamedTuple

from .kernel import Index, Kernel
from .program import UNIT, Axes, Program, Value
from .respell import renumber_loops

Loops = Sequence[int | None]  # None reads an axis of extent 1 at 0
Payload = Callable[..., str]  # from a kernel and the inputs' elements, to the new element


class Read(NamedTuple):
    value: Value
    loops: Loops


def whole(value: Value) -> Read:
    return Read(value, range(len(value.axes or ())))


def axes_at(extents: Axes, loops: Loops) -> Axes:
    return tuple(UNIT if loop is None else extents[loop] for loop in loops)


def indices(loops: Loops) -> list[Index]:
    return [Index() if loop is None else Index(((loop, 1),)) for loop in loops]


def scalar_op(name: str) -> Payload:
    return lambda kernel, *elements: kernel.apply(name, *elements)


def unchanged(kernel: Kernel, element: str) -> str:
    return element


def start(extents: Axes, reads: Sequence[Read]) -> tuple[Kernel, list[str]]:
    """A kernel with these inputs, and their elements."""
    kernel = Kernel([extent.size for extent in extents])
    return kernel, [kernel.input(value.element, indices(loops), scalar=value.axes is None) for value, loops in reads]


def finish(program: Program, kernel: Kernel, operands: Sequence[Value]) -> Value:
    if program.rng.random() < 0.2:
        renumber_loops(program.rng, kernel)
    return program.linalg(kernel, operands)[0]


def mapped(program: Program, axes: Axes, reads: Sequence[Read], payload: Payload = unchanged) -> Value:
    """An op without reductions. Now and then it overwrites a tensor that holds something."""
    kernel, elements = start(axes, reads)
    kernel.give(payload(kernel, *elements))
    element = kernel.types[kernel.yields[0]]
    alike = [each for each in program.tensors if (each.element, each.axes) == (element, axes)]
    init = program.rng.choice(alike) if alike and program.rng.random() < 0.08 else program.empty(element, axes)
    return finish(program, kernel, [*(read.value for read in reads), init])


def filled(program: Program, scalar: Value, axes: Axes) -> Value:
    return mapped(program, axes, [whole(scalar)])


def reduced(
    program: Program, extents: Axes, reads: Sequence[Read], init: Read, combiner: str, payload: Payload = unchanged
) -> Value:
    kernel, elements = start(extents, reads)
    kernel.reductions = set(kernel.loops) - set(init.loops)
    kernel.accumulate(combiner, payload(kernel, *elements), indices(init.loops))
    program.rng.shuffle(kernel.body[-1].args)
    return finish(program, kernel, [*(read.value for read in reads), init.value])
