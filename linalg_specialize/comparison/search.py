"""Looks for inputs on which two functions differ. It tries a few seeded ones, within a bound on its work."""

from __future__ import annotations

import math
from collections.abc import Sequence
from contextlib import suppress
from itertools import cycle, product
from random import Random
from typing import Any

from ..catalog.views import may_overlap_itself
from ..execution.enclosures import Enclosure, Span, are_apart
from ..execution.machine import Array, Machine, Stuck, work_for
from ..graph.functions import header_of
from ..graph.nodes import Variable
from ..ir.arithmetic import wrapped
from ..ir.constant import lowest_finite
from ..ir.dense import Dense
from ..ir.floats import FLOAT_FORMATS, STANDARD_FLOATS, nearest
from ..ir.types import Type, bit_width, element_class
from .constants import Table
from .runner import live_ops
from .spine import Spine
from .verdicts import Counterexample

# In scalar ops and accesses, of which a second holds about half a million.
_MOST_WORK = 300_000
_WORK_FOR_EACH_FUNCTION = 20_000  # so that a file of many small functions does not run out
_COST_OF_AN_INPUT = 3  # for each element
_MOST_BITS = 128  # of an integer that is shown in decimal
_SPECIALS = (math.nan, math.nan, math.inf, -math.inf, 0.0, -0.0)
# Small whole numbers come first, as they make the plainest example. Each kind is tried with some dynamic extents.
_KINDS = ("whole", "small", "fine", "special", "zeros", "wide", "special", "negative", "huge") * 3
_EXTENTS = (3, 2, 4, 5, 6)


class Search:
    def __init__(self, fastmath: frozenset[str]) -> None:
        self._fastmath = fastmath
        self._work_left = _MOST_WORK
        self._is_exhausted = False

    def counterexample(self, first: Spine, second: Spine) -> Counterexample | None:
        """The two must have one signature."""
        if not (first.function and _is_plain(first) and _is_plain(second)):
            return None
        program = first.program
        header = header_of(program.source, program.kernels.attributes, first.function.gap)
        types = [program.kernels.attributes.type(each.type) for each in header.arguments] if header else []
        if len(types) != len(first.arguments) or any(
            (type.layout and type.kind == "tensor") or may_overlap_itself(type) for type in types
        ):
            return None
        self._work_left += _WORK_FOR_EACH_FUNCTION
        self._is_exhausted = False
        for seed, (kind, extent) in enumerate(zip(_KINDS, cycle(_EXTENTS))):
            with suppress(Stuck):
                if found := self._try(first, second, types, _Numbers(seed, kind), extent):
                    return found
            if self._is_exhausted:
                break
        return None

    def _spend(self, work: int) -> None:
        self._is_exhausted = work > self._work_left
        if self._is_exhausted:
            raise Stuck
        self._work_left -= work

    def _try(
        self, first: Spine, second: Spine, types: Sequence[Type], numbers: _Numbers, extent: int
    ) -> Counterexample | None:
        shapes = [tuple(extent if each is None else each for each in type.shape) for type in types]
        self._spend(_COST_OF_AN_INPUT * sum(map(work_for, shapes)))
        inputs = [
            Array.of(type._replace(shape=shape), [numbers.next(type.element) for _ in range(math.prod(shape))])
            for type, shape in zip(types, shapes)
        ]
        old = outputs_of(first, inputs, Machine(self._fastmath, self._spend))
        new = outputs_of(second, inputs, Machine(self._fastmath, self._spend, junk=numbers.next))
        names = [str(argument) for argument in first.arguments]
        labels = [f"result {place}" for place in range(len(old) - len(inputs))] + names
        for label, before, after in zip(labels, old, new):
            if difference := _difference(before, after):
                given = {name: _nested(array.elements, array.extents) for name, array in zip(names, inputs)}
                return Counterexample(given, label, *difference)
        return None


class _Numbers:
    """Seeded values of one kind."""

    def __init__(self, seed: int, kind: str) -> None:
        self._random = Random(seed)
        self._kind = kind

    def next(self, element: str) -> Enclosure:
        random, kind = self._random, self._kind
        whole = random.randint(*{"small": (1, 2), "zeros": (0, 0), "negative": (-9, -1)}.get(kind, (-4, 4)))
        if element_class(element) in ("int", "bool", "index"):
            is_wide = kind in ("wide", "special") and element != "index"
            return wrapped(
                random.getrandbits(bit_width(element)) if is_wide else abs(whole) if element == "index" else whole,
                element,
            )
        if element not in STANDARD_FLOATS:
            return None
        if kind == "zeros" or (kind == "special" and random.random() < 0.3):
            return random.choice(_SPECIALS[-2:] if kind == "zeros" else _SPECIALS)
        largest = -(lowest_finite(element) or 0)
        scale = {"fine": 1.0, "wide": 2.0 ** random.randint(-12, 12), "huge": largest / 2 ** random.randint(1, 40)}.get(
            kind
        )
        return nearest(random.uniform(-2, 2) * scale if scale else float(whole), FLOAT_FORMATS[element])


def _is_plain(spine: Spine) -> bool:
    """Whether the function has only known ops, and a return."""
    unknown = [owner for owner in spine.owners if owner.reason and spine.items[owner.position].kind != "write"]
    return len(spine.ops) <= 1 and not unknown and not any(item.kind == "label" for item in spine.items)


def outputs_of(spine: Spine, inputs: Sequence[Array], machine: Machine) -> list[Array]:
    """The results, and then the arguments as they are afterwards."""
    arguments = [Array.of(each.type, each.elements) for each in inputs]
    arrays = dict(zip(spine.arguments, arguments))

    def array_of(variable: Variable) -> Array:
        table = None if variable in arrays else spine.identity(variable)[0]
        if isinstance(table, Table) and isinstance(values := table.values, Dense):
            extents = [extent or 0 for extent in table.type.shape]
            machine.spend(work_for(extents))
            elements: list[Enclosure] = [values.element(place).value for place in range(values.length)]
            arrays[variable] = Array.of(table.type, elements * (math.prod(extents) if values.length == 1 else 1))
        if variable not in arrays:
            raise Stuck  # weights whose values are not known
        return arrays[variable]

    returned = [item.subject for item in spine.items if isinstance(item.subject, Variable)]
    roots = [*(item.op for item in spine.items if item.op), *spine.asserting]
    live = live_ops(roots)
    for op in (op for op in spine.positions if op in live):
        assert op.step
        operands = [array_of(op.variable(value)) for value in op.step.operands]
        for array, value in zip(operands, op.step.operands):
            if (array.type.rank, array.type.element) != (value.type.rank, value.type.element):
                raise Stuck  # the text is invalid
        arrays.update(zip(op.results, machine.run(op.step, operands)))
    return [*map(array_of, returned), *arguments]


def _difference(first: Array, second: Array) -> tuple[tuple[int, ...], Any, Any] | None:
    """The first element that differs, and its two values. Where the shapes differ, those."""
    if first.extents != second.extents:
        return (), f"of shape {first.extents}", f"of shape {second.extents}"
    for indices, old, new in zip(product(*map(range, first.extents)), first.elements, second.elements):
        if are_apart(old, new):
            return indices, _plain(old), _plain(new)
    return None


def _plain(value: Enclosure) -> Any:
    """As JSON can hold it. A span is shown by its middle."""
    number = (value.low + value.high) / 2 if isinstance(value, Span) else value
    if isinstance(number, int):
        return number if number.bit_length() <= _MOST_BITS else hex(number)
    return number if number is None or math.isfinite(number) else repr(number)


def _nested(elements: list[Enclosure], extents: Sequence[int]) -> Any:
    if not extents:
        return _plain(elements[0])
    size = math.prod(extents[1:])
    return [_nested(elements[row * size : (row + 1) * size], extents[1:]) for row in range(extents[0])]
