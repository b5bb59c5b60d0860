"""One generic, with the ops that canonicalization folds it with: fills, constants and moves, before it and after."""

from __future__ import annotations

import math
from collections.abc import Sequence
from random import Random

from linalg_specialize.catalog.ops import OPS

from . import disguises, heavy
from .catalog import EMITTED_OPS, catalog_kernel, extents, matmul_with_maps
from .kernel import FLOATS, INTEGERS, Kernel, Operand
from .linalg_ops import Read, filled, finish, mapped, start, whole
from .producers import Grower
from .program import UNIT, Axes, Extent, Program, Value, static, tensor_type
from .scalars import castable_type, literal, number_type
from .softmax import unit_groups
from .storage import choose_storage

_MOST_AXES = 5
_MOST_LISTED_ELEMENTS = 64


def program_with_neighbours(rng: Random, release: int) -> Program:
    neighbours, kernel = Neighbours(rng, release), _kernel(rng, release)
    program = neighbours.program
    results = program.linalg(kernel, [neighbours.operand(kernel, operand) for operand in kernel.operands])
    program.statements[-1].is_generic = True
    for value in results:
        for _ in range(rng.choice((0, 1, 1, 2, 2, 3))):
            value = neighbours.consumed(value) if value.axes is not None else value
        program.give(value)
    return program


def _kernel(rng: Random, release: int) -> Kernel:
    """Mostly a move, as those have the most folds."""
    ops = [op for op in EMITTED_OPS if release in op.releases]
    makers = {
        lambda: _conversion(rng): 5,
        lambda: catalog_kernel(rng, OPS[rng.choice(("fill", "fill", "transpose", "broadcast", "reduce"))], release): 6,
        lambda: catalog_kernel(rng, rng.choice(ops), release): 2,
        lambda: matmul_with_maps(rng, rng.choice([op for op in ops if op.map_choices]), release): 1,
        lambda: rng.choice((disguises.unit_dims, disguises.unfolding, heavy.einsum))(rng): 4,
    }
    while True:
        kernel = rng.choices(list(makers), list(makers.values()))[0]()
        choose_storage(rng, kernel, memrefs=0)
        if _takes_neighbours(kernel):
            return kernel


def _takes_neighbours(kernel: Kernel) -> bool:
    has_numbers = all(kernel.types[operand.name] in FLOATS + INTEGERS for operand in kernel.operands)
    uses_only_operands = not (kernel.prelude or kernel.captured)
    may_trap = any(step.op in ("arith.divsi", "arith.divui") for step in kernel.body)  # a neighbour may give it a 0
    is_on_full_tensors = kernel.container == "tensor" and 0 not in kernel.extents
    return has_numbers and uses_only_operands and is_on_full_tensors and not may_trap


def _conversion(rng: Random) -> Kernel:
    kernel, element = Kernel(extents(rng, rng.randint(0, 3))), number_type(rng)
    source = kernel.input(castable_type(rng, element), scalar=rng.random() < 0.2)
    kernel.give(kernel.cast(source, element, unsigned=rng.random() < 0.5))
    return kernel


def _is_overwritten(kernel: Kernel, operand: Operand) -> bool:
    """Whether it is an output of which every element is written, and none is read."""
    is_read = operand.name in (*kernel.yields, *(arg for step in kernel.body for arg in step.args))
    return operand in kernel.outputs and not is_read and math.prod(kernel.shape(operand)) == math.prod(kernel.extents)


def _resized(axes: Axes, axis: int, size: int) -> Axes:
    return (*axes[:axis], axes[axis]._replace(size=size), *axes[axis + 1 :])


def _only_at(axis: int, rank: int, number: int, others: int = 0) -> list[int]:
    return [number if each == axis else others for each in range(rank)]


class Neighbours(Grower):
    """Producers make a tensor of a given type, and consumers take one. Either gives None where it does not fit."""

    def __init__(self, rng: Random, release: int) -> None:
        super().__init__(rng, release)
        self._scalars: dict[str, Value] = {}

    def scalar(self, element: str) -> Value:
        """Mostly the same one, as several folds need two ops to agree on a value."""
        program, rng = self.program, self._rng
        if element not in self._scalars or rng.random() < 0.15:
            is_known = rng.random() < 0.4
            made = program.constant(literal(rng, element), element) if is_known else program.argument(element)
            self._scalars[element] = made
        return self._scalars[element]

    def operand(self, kernel: Kernel, operand: Operand) -> Value:
        element = kernel.types[operand.name]
        if operand.scalar:
            return self.scalar(element)
        axes = tuple(Extent(size, axis in operand.dynamic) for axis, size in enumerate(kernel.shape(operand)))
        if _is_overwritten(kernel, operand) and self._rng.random() < 0.4:
            return self.program.empty(element, axes)
        return self.tensor(element, axes, 3)

    def produced(self, element: str, axes: Axes, depth: int) -> Value:
        weights = {
            **{self.fill: 10, self.splat: 2, self.dense: 1, self.transpose: 3, self.broadcast: 3, self.copy: 3},
            **{self.unit_reshape: 2, self.collapse: 1, self.expand: 2, self.gap: 1, self.shape_cast: 2},
            **{self.pad: 1.5, self.concat: 1, self.slice: 1},
        }
        # Reshapes do not count as depth, so they alone could go on for long.
        if len(self.program.statements) > 40 or self._rng.random() < 0.1:
            return self.program.argument(element, axes)
        while True:
            (producer,) = self._rng.choices(list(weights), list(weights.values()))
            if value := producer(element, axes, depth):
                return value

    def fill(self, element: str, axes: Axes, depth: int) -> Value:
        return filled(self.program, self.scalar(element), axes)

    def splat(self, element: str, axes: Axes, depth: int) -> Value:
        type = tensor_type(element, static(axes))
        if self._rng.random() < 0.3:
            value = self.program.op(f"tensor.splat {{0}} : {type}", [self.scalar(element)], element, static(axes))
            return self.program.cast(value, axes)
        return self._constant(literal(self._rng, element), element, axes)

    def dense(self, element: str, axes: Axes, depth: int) -> Value | None:
        def listed(rest: Axes) -> str:
            if not rest:
                return literal(self._rng, element)
            return f"[{', '.join(listed(rest[1:]) for _ in range(rest[0].size))}]"

        is_small = 0 < math.prod(extent.size for extent in axes) <= _MOST_LISTED_ELEMENTS
        return self._constant(listed(axes), element, axes) if is_small else None

    def _constant(self, elements: str, element: str, axes: Axes) -> Value:
        template = f"arith.constant dense<{elements}> : {tensor_type(element, static(axes))}"
        return self.program.cast(self.program.op(template, [], element, static(axes)), axes)

    def copy(self, element: str, axes: Axes, depth: int) -> Value:
        source = castable_type(self._rng, element) if self._rng.random() < 0.5 else element
        return self._copied(self.tensor(source, axes, depth), element)

    def _copied(self, value: Value, element: str) -> Value:
        program, rng = self.program, self._rng
        kernel, (source,) = start(value.axes, [whole(value)])
        kernel.give(kernel.cast(source, element, unsigned=rng.random() < 0.4))
        init = self.fill(element, value.axes, 0) if rng.random() < 0.3 else program.empty(element, value.axes)
        return finish(program, kernel, [value, init])

    def shape_cast(self, element: str, axes: Axes, depth: int) -> Value:
        return self.program.cast(self.tensor(element, self._blurred(axes), depth), axes)

    def _blurred(self, axes: Axes) -> Axes:
        return tuple(Extent(extent.size, self._rng.random() < 0.5) for extent in axes)

    def _long_axis(self, axes: Axes) -> int | None:
        long = [axis for axis, extent in enumerate(axes) if extent.size > 1]
        return self._rng.choice(long) if long else None

    def pad(self, element: str, axes: Axes, depth: int) -> Value | None:
        if (axis := self._long_axis(axes)) is None:
            return None
        return self._padded(self.tensor(element, _resized(axes, axis, axes[axis].size - 1), depth), axis)

    def _padded(self, value: Value, axis: int) -> Value:
        """One element longer, at either end."""
        rank, element, low = len(value.axes), value.element, int(self._rng.random() < 0.7)
        axes = _resized(value.axes, axis, value.axes[axis].size + 1)
        places = ", ".join(f"%place{each}: index" for each in range(rank))
        template = (
            f"tensor.pad {{0}} low{_only_at(axis, rank, low)} high{_only_at(axis, rank, 1 - low)} {{{{\n"
            f"^bb0({places}):\n  tensor.yield {{1}} : {element}\n}}}} : {value.type} to {tensor_type(element, axes)}"
        )
        return self.program.op(template, [value, self.scalar(element)], element, axes)

    def concat(self, element: str, axes: Axes, depth: int) -> Value | None:
        if (axis := self._long_axis(axes)) is None:
            return None
        parts = [self.tensor(element, _resized(axes, axis, size), depth) for size in (1, axes[axis].size - 1)]
        return self._joined(parts, axis, axes)

    def _joined(self, parts: Sequence[Value], axis: int, axes: Axes) -> Value:
        first, second = parts
        types = f"({first.type}, {second.type}) -> {tensor_type(first.element, axes)}"
        return self.program.op(f"tensor.concat dim({axis}) {{0}}, {{1}} : {types}", parts, first.element, axes)

    def slice(self, element: str, axes: Axes, depth: int) -> Value | None:
        if (axis := self._long_axis(axes)) is None:
            return None
        source = self.tensor(element, _resized(axes, axis, axes[axis].size + self._rng.randint(0, 1)), depth)
        return self.program.cast(self._sliced(source, static(axes)), axes)

    def _sliced(self, value: Value, axes: Axes) -> Value:
        """Its last elements."""
        offsets = [extent.size - part.size for extent, part in zip(value.axes, axes)]
        selection = f"{offsets} {[extent.size for extent in axes]} {[1] * len(axes)}"
        template = f"tensor.extract_slice {{0}}{selection} : {value.type} to {tensor_type(value.element, axes)}"
        return self.program.op(template, [value], value.element, axes)

    def consumed(self, value: Value) -> Value:
        weights = {
            **{self._then_copy: 4, self._then_transpose: 3, self._then_broadcast: 2, self._then_extract: 3},
            **{self._then_collapse: 3, self._then_expand: 2, self._then_cast: 2, self._then_pad: 1.5},
            **{self._then_concat: 2, self._then_slice: 1, self._then_insert: 2},
        }
        while True:
            (consumer,) = self._rng.choices(list(weights), list(weights.values()))
            if result := consumer(value):
                return result

    def _then_copy(self, value: Value) -> Value:
        return self._copied(value, castable_type(self._rng, value.element))

    def _then_transpose(self, value: Value) -> Value | None:
        rank = len(value.axes)
        loops = self._rng.sample(range(rank), rank)
        if loops == sorted(loops):
            return None
        return mapped(self.program, tuple(value.axes[loops.index(loop)] for loop in range(rank)), [Read(value, loops)])

    def _then_broadcast(self, value: Value) -> Value | None:
        rank = len(value.axes)
        if rank >= _MOST_AXES:
            return None
        added = self._rng.randint(0, rank)
        axes = (*value.axes[:added], Extent(2), *value.axes[added:])
        return mapped(self.program, axes, [Read(value, [loop for loop in range(rank + 1) if loop != added])])

    def _then_extract(self, value: Value) -> Value | None:
        """The element may go on to an op that takes any width, and so would not notice a wrong one."""
        program, element = self.program, value.element
        if any(extent.size == 0 for extent in value.axes):
            return None
        indices = [program.constant(str(self._rng.randrange(extent.size)), "index") for extent in value.axes]
        places = ", ".join(f"{{{place + 1}}}" for place in range(len(indices)))
        result = program.op(f"tensor.extract {{0}}[{places}] : {value.type}", [value, *indices], element)
        if element in INTEGERS and self._rng.random() < 0.5:
            return program.op(f"arith.sitofp {{0}} : {element} to f64", [result], "f64")
        return result

    def _then_collapse(self, value: Value) -> Value | None:
        axes = value.axes
        if len(axes) < 2:
            return None
        axis = self._rng.randrange(1, len(axes))
        first, second = axes[axis - 1 : axis + 1]
        joined = Extent(first.size * second.size, first.is_dynamic or second.is_dynamic)
        return self.program.collapse(
            value, (*axes[: axis - 1], joined, *axes[axis + 1 :]), unit_groups(len(axes), axis)
        )

    def _then_expand(self, value: Value) -> Value | None:
        axes = value.axes
        if len(axes) >= _MOST_AXES:
            return None
        unit = self._rng.randint(0, len(axes))
        return self.program.expand(value, (*axes[:unit], UNIT, *axes[unit:]), unit_groups(len(axes) + 1, unit))

    def _then_cast(self, value: Value) -> Value:
        return self.program.cast(value, self._blurred(value.axes))

    def _then_pad(self, value: Value) -> Value | None:
        return self._padded(value, self._rng.randrange(len(value.axes))) if value.axes else None

    def _then_concat(self, value: Value) -> Value | None:
        """The result's type may say less than the operands' do."""
        if (axis := self._long_axis(value.axes)) is None:
            return None
        axes = _resized(value.axes, axis, 2 * value.axes[axis].size)
        if self._rng.random() < 0.3:
            axes = (*axes[:axis], axes[axis]._replace(is_dynamic=True), *axes[axis + 1 :])
        return self._joined([value, self.tensor(value.element, value.axes, 1)], axis, axes)

    def _then_slice(self, value: Value) -> Value | None:
        if (axis := self._long_axis(value.axes)) is None:
            return None
        return self._sliced(value, _resized(static(value.axes), axis, value.axes[axis].size - 1))

    def _then_insert(self, value: Value) -> Value | None:
        """A padded tensor goes into the value, perhaps at every other place."""
        if (axis := self._long_axis(value.axes)) is None:
            return None
        rank, stride = len(value.axes), self._rng.randint(1, min(value.axes[axis].size - 1, 2))
        part = self._padded(self.program.argument(value.element, _resized(static(value.axes), axis, 1)), axis)
        selection = f"{[0] * rank} {[extent.size for extent in part.axes]} {_only_at(axis, rank, stride, others=1)}"
        template = f"tensor.insert_slice {{0}} into {{1}}{selection} : {part.type} into {value.type}"
        return self.program.op(template, [part, value], value.element, value.axes)
