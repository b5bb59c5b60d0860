"""Random programs, built from the result backwards: each producer asks for operands of the types that it needs."""

from __future__ import annotations

import math
from random import Random

from .kernel import FLOATS, Index, Kernel
from .linalg_ops import Read, axes_at, filled, finish, mapped, reduced, scalar_op, whole
from .program import UNIT, Axes, Extent, Program, Value, static, tensor_type
from .scalars import NAMED_UNARY, castable_type, combiner, literal, named_binary
from .softmax import softmax_chain, softmax_op, unit_groups

_NARROWER = {"f64": ("f32", "f16", "i16"), "f32": ("f16", "bf16", "i8"), "i32": ("i8", "i16"), "i64": ("i32", "i8")}
_MOST_AXES = 4


def any_program(rng: Random, release: int) -> Program:
    grower = Grower(rng, release)
    element = rng.choice(("f32", "f32", "f32", "f64", "f16", "bf16", "i32", "i32", "i64"))
    axes = grower.axes(rng.choice((0, 1, 2, 2, 2, 2, 3, 3)))
    roots = [grower.elementwise, grower.contraction, grower.contraction, grower.reduction, grower.transpose]
    root = rng.choice([*roots, grower.produced, *[grower.softmax] * (element in FLOATS)])
    return grower.finished(root(element, axes, 2) or grower.elementwise(element, axes, 2))


def softmax_program(rng: Random, release: int, **spelling) -> Program:
    """A chain by itself. The keywords are those of `softmax_chain`."""
    grower = Grower(rng, release)
    axes = grower.axes(rng.randint(1, 4))
    source = grower.program.argument(rng.choice(FLOATS), axes if set(axes) != {UNIT} else (*axes[1:], Extent(2)))
    grower.program.give(softmax_chain(grower.program, source, **spelling))
    grower.program.interleave()
    return grower.program


class Grower:
    """Each producer makes a tensor of the given type from operands up to `depth` ops deep, or gives None."""

    def __init__(self, rng: Random, release: int) -> None:
        self.program = Program(rng, release)
        self._rng = rng
        # With few distinct extents a mixed-up axis still verifies, and values of one type meet.
        sizes = rng.choice([(2,), (3,), (2, 3), (2, 3, 4), (1, 2, 3)])
        self._extents = [Extent(size) for size in sizes]
        if rng.random() < 0.3:
            self._extents += [Extent(rng.choice((0, 1, 2, 2, 3, 3)), is_dynamic=True) for _ in range(rng.randint(1, 2))]

    def axes(self, rank: int) -> Axes:
        return tuple(self._rng.choices(self._extents, k=rank))

    def finished(self, result: Value) -> Program:
        """Some of the values on the way get a second use."""
        program, rng = self.program, self._rng
        computed = [
            each for each in program.tensors if each not in (*program.arguments, result) and each.element != "i1"
        ]
        program.give(result)
        if computed and rng.random() < 0.35:
            shared = rng.choice(computed)
            uses = [lambda: shared, lambda: self._consumer(shared), lambda: self._consumer(shared)]
            uses += [lambda: self._copied_by_gap(shared), lambda: program.in_region(lambda: self._consumer(shared))]
            program.give(rng.choice(uses)())
        if rng.random() < 0.3:
            program.interleave()
        return program

    def _consumer(self, value: Value) -> Value:
        reads = [whole(value), self._operand(value.element, value.axes, 0)]
        if value.axes and self._rng.random() < 0.4:
            return self._contracted(value.element, value.axes, reads, range(len(value.axes) - 1), 0)
        return mapped(self.program, value.axes, reads, self._binary)

    def _copied_by_gap(self, value: Value) -> Value:
        template = f"bufferization.alloc_tensor() copy({{0}}) : {value.type}"
        return self.program.op(template, [value], value.element, value.axes)

    def _binary(self, kernel: Kernel, left: str, right: str) -> str:
        return named_binary(self._rng, kernel, left, right)

    def tensor(self, element: str, axes: Axes, depth: int) -> Value:
        alike = [each for each in self.program.tensors if (each.element, each.axes) == (element, axes)]
        if alike and self._rng.random() < 0.25:
            return self._rng.choice(alike)
        if depth <= 0 or self._rng.random() < 0.2:
            return self.program.argument(element, axes)
        return self.produced(element, axes, depth - 1)

    def produced(self, element: str, axes: Axes, depth: int) -> Value:
        weights = {
            **{self.transpose: 7, self.broadcast: 5, self.fill: 1.5, self.cast: 4, self.unit_reshape: 3},
            **{self.elementwise: 3, self.contraction: 1.5, self.reduction: 1, self.convolution: 0.7},
            **{self.collapse: 0.8, self.expand: 0.8, self.gap: 0.7, self.region: 0.4, self.softmax: 0.3},
        }
        while True:
            (producer,) = self._rng.choices(list(weights), list(weights.values()))
            if value := producer(element, axes, depth):
                return value

    def _read(self, element: str, extents: Axes, loops: list[int | None], depth: int) -> Read:
        return Read(self.tensor(element, axes_at(extents, loops), depth), loops)

    def _operand(self, element: str, axes: Axes, depth: int) -> Read:
        """Mostly of the op's own shape."""
        loops: list[int | None] = list(range(len(axes)))
        if self._rng.random() < 0.2:
            loops = self._rng.sample(loops, self._rng.randint(0, len(loops)))
            if self._rng.random() < 0.3:
                loops.insert(self._rng.randint(0, len(loops)), None)
        return self._read(element, axes, loops, depth)

    def transpose(self, element: str, axes: Axes, depth: int) -> Value | None:
        if len(axes) < 2:
            return None
        loops = self._rng.sample(range(len(axes)), len(axes))
        if loops == sorted(loops) and self._rng.random() < 0.9:
            loops.reverse()
        return mapped(self.program, axes, [self._read(element, axes, loops, depth)])

    def broadcast(self, element: str, axes: Axes, depth: int) -> Value | None:
        if not axes:
            return None
        loops = sorted(self._rng.sample(range(len(axes)), self._rng.choice((len(axes) - 1, len(axes) // 2))))
        if self._rng.random() < 0.25:
            loops = [loop if loop in loops else None for loop in range(len(axes))]
        return mapped(self.program, axes, [self._read(element, axes, loops, depth)])

    def fill(self, element: str, axes: Axes, depth: int) -> Value:
        if self._rng.random() < 0.3:
            return filled(self.program, self.program.argument(element), axes)
        return filled(self.program, self.program.constant(literal(self._rng, element), element), axes)

    def _cast_source(self, element: str) -> str:
        is_widening = element in _NARROWER and self._rng.random() < 0.8
        return self._rng.choice(_NARROWER[element]) if is_widening else castable_type(self._rng, element)

    def cast(self, element: str, axes: Axes, depth: int) -> Value:
        source, unsigned = self.tensor(self._cast_source(element), axes, depth), self._rng.random() < 0.3
        return mapped(self.program, axes, [whole(source)], lambda kernel, x: kernel.cast(x, element, unsigned=unsigned))

    def elementwise(self, element: str, axes: Axes, depth: int) -> Value:
        reads = [self._operand(element, axes, depth)]
        if element in FLOATS and self._rng.random() < 0.3:
            return mapped(self.program, axes, reads, scalar_op(self._rng.choice(NAMED_UNARY)))
        reads.append(self._operand(element, axes, depth - self._rng.randint(0, 1)))
        if self._rng.random() < 0.1:
            return mapped(self.program, axes, [self._operand("i1", axes, 0), *reads], scalar_op("select"))
        return mapped(self.program, axes, reads, self._binary)

    def _init(self, element: str, extents: Axes, loops: list[int], depth: int) -> Read:
        if self._rng.random() < 0.5:
            return Read(self.fill(element, axes_at(extents, loops), 0), loops)
        return self._read(element, extents, loops, depth if self._rng.random() < 0.2 else 0)

    def _contracted(self, element: str, extents: Axes, reads: list[Read], kept: range, depth: int) -> Value:
        suffix, unsigned = "f" if element in FLOATS else "i", self._rng.random() < 0.2

        def product(kernel: Kernel, *factors: str) -> str:
            return kernel.apply(f"mul{suffix}", *(kernel.cast(each, element, unsigned=unsigned) for each in factors))

        init = self._init(element, extents, list(kept), depth)
        return reduced(self.program, extents, reads, init, f"add{suffix}", product)

    def contraction(self, element: str, axes: Axes, depth: int) -> Value | None:
        rng, rank = self._rng, len(axes)
        if rank > 3:
            return None
        extents = axes + self.axes(rng.choice((1, 1, 1, 1, 2)))
        summed = list(range(rank, len(extents)))
        # The usual order of a matmul's axes, with batches first.
        batches, rows, columns = list(range(rank - 2)), list(range(rank))[-2:-1], list(range(rank))[-1:]
        sides = [batches + rows + summed, batches + summed + columns]
        if rng.random() < 0.3:
            owners = rng.choices(("l", "r", "lr"), k=rank)
            sides = [[loop for loop in range(rank) if side in owners[loop]] + summed for side in "lr"]
            for side in sides:
                rng.shuffle(side)
        source = self._cast_source(element) if rng.random() < 0.15 else element
        reads = [self._read(source, extents, side, depth) for side in sides]
        return self._contracted(element, extents, reads, range(rank), depth)

    def reduction(self, element: str, axes: Axes, depth: int) -> Value | None:
        if len(axes) >= _MOST_AXES:
            return None
        rng, kept = self._rng, list(range(len(axes)))
        extents = axes + self.axes(rng.choice((1, 1, 1, 2)))
        loops = list(kept)
        for loop in range(len(axes), len(extents)):
            loops.insert(rng.randint(0, len(loops)), loop)
        source_axes, suffix = axes_at(extents, loops), "f" if element in FLOATS else "i"
        if rng.random() < 0.4:
            factors = [self._operand(element, source_axes, depth - 1) for _ in range(2)]
            source, step = mapped(self.program, source_axes, factors, scalar_op(f"mul{suffix}")), f"add{suffix}"
        else:
            source, step = self.tensor(element, source_axes, depth), combiner(rng, element)
        return reduced(self.program, extents, [Read(source, loops)], self._init(element, extents, kept, depth), step)

    def convolution(self, element: str, axes: Axes, depth: int) -> Value | None:
        """Along the first axis, with the others as the channels of a depthwise convolution or a pooling."""
        if not 1 <= len(axes) <= 3 or axes[0].size == 0:
            return None
        rng, rank, suffix = self._rng, len(axes), "f" if element in FLOATS else "i"
        window, others = Extent(rng.randint(1, 2)), list(range(1, rank))
        kernel = Kernel([extent.size for extent in (*axes, window)], {rank})
        sliding = Index(((0, rng.randint(1, 2)), (rank, 1)))
        channels = [Index(((loop, 1),)) for loop in others]
        image_axes = (axes[0]._replace(size=sliding.extent(kernel.extents)), *axes[1:])
        operands = [self.tensor(element, image_axes, depth)]
        value = kernel.input(element, [sliding, *channels])
        if rng.random() < 0.6:
            operands.append(self.tensor(element, (window, *axes[1:]), depth))
            weight = kernel.input(element, [Index(((rank, 1),)), *channels])
            kernel.accumulate(f"add{suffix}", kernel.apply(f"mul{suffix}", value, weight))
        else:
            operands.append(self.program.empty(element, (window,)))
            kernel.input(element, [Index(((rank, 1),))])
            kernel.accumulate(combiner(rng, element), value)
        return finish(self.program, kernel, [*operands, self._init(element, axes, list(range(rank)), 0).value])

    def softmax(self, element: str, axes: Axes, depth: int) -> Value | None:
        if element not in FLOATS or not axes:
            return None
        source = self.tensor(element, axes, min(depth, self._rng.randint(0, 1)))
        return (softmax_op if self._rng.random() < 0.15 else softmax_chain)(self.program, source)

    def unit_reshape(self, element: str, axes: Axes, depth: int) -> Value | None:
        """A reshape is free, so its source may be as deep as it is."""
        if UNIT in axes and self._rng.random() < 0.7:
            unit = axes.index(UNIT)
            source = self.tensor(element, axes[:unit] + axes[unit + 1 :], depth + 1)
            return self.program.expand(source, axes, unit_groups(len(axes), unit))
        if len(axes) >= _MOST_AXES:
            return None
        unit = self._rng.randint(0, len(axes))
        source = self.tensor(element, (*axes[:unit], UNIT, *axes[unit:]), depth + 1)
        return self.program.collapse(source, axes, unit_groups(len(axes) + 1, unit))

    def collapse(self, element: str, axes: Axes, depth: int) -> Value | None:
        splits = [
            (axis, factor)
            for axis, extent in enumerate(axes)
            for factor in (2, 3)
            if extent.size % factor == 0 and (extent.is_dynamic or extent.size > factor)
        ]
        if not splits or len(axes) >= _MOST_AXES:
            return None
        axis, factor = self._rng.choice(splits)
        parts = self._rng.sample([Extent(factor), axes[axis]._replace(size=axes[axis].size // factor)], 2)
        source = self.tensor(element, (*axes[:axis], *parts, *axes[axis + 1 :]), depth + 1)
        return self.program.collapse(source, axes, unit_groups(len(axes) + 1, axis + 1))

    def expand(self, element: str, axes: Axes, depth: int) -> Value | None:
        # MLIR's lowering cannot expand into two dynamic axes.
        pairs = [axis for axis in range(len(axes) - 1) if not (axes[axis].is_dynamic and axes[axis + 1].is_dynamic)]
        if not pairs:
            return None
        axis = self._rng.choice(pairs)
        first, second = axes[axis : axis + 2]
        joined = Extent(first.size * second.size, first.is_dynamic or second.is_dynamic)
        source = self.tensor(element, (*axes[:axis], joined, *axes[axis + 2 :]), depth + 1)
        return self.program.expand(source, axes, unit_groups(len(axes), axis + 1))

    def gap(self, element: str, axes: Axes, depth: int) -> Value | None:
        """An op that the tool does not look into, or a change between static and dynamic extents."""
        program, sizes = self.program, [extent.size for extent in axes]
        match self._rng.choice(("copy", "cast", "reshape")):
            case "cast":
                other = tuple(Extent(size, self._rng.random() < 0.5) for size in sizes)
                return program.cast(self.tensor(element, other, depth + 1), axes) if other != axes else None
            case "reshape" if axes and axes == static(axes) and math.prod(sizes):
                source, shape_axes = self.tensor(element, axes[::-1], depth + 1), (Extent(len(axes)),)
                shape = program.op(
                    f"arith.constant dense<{sizes}> : tensor<{len(axes)}xindex>", [], "index", shape_axes
                )
                program.tensors.remove(shape)
                types = f"({source.type}, {shape.type}) -> {tensor_type(element, axes)}"
                return program.op(f"tensor.reshape {{0}}({{1}}) : {types}", [source, shape], element, axes)
        return self._copied_by_gap(self.tensor(element, axes, depth + 1))

    def region(self, element: str, axes: Axes, depth: int) -> Value:
        return self.program.in_region(lambda: self.produced(element, axes, depth))
