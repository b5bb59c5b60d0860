"""Random programs of slices, pads, packs, gathers, asserts and their kin, among the ops of `producers.py`.

Each op comes with variants: other spellings of the same types, which stay in bounds and mostly compute something else.
"""

from __future__ import annotations

import math
import re
from collections.abc import Callable, Sequence
from random import Random

from .kernel import FLOATS
from .producers import Grower
from .program import UNIT, Axes, Extent, Program, Value, static, tensor_type
from .scalars import literal

LAYOUT_OPS = (
    *("extract_slice", "insert_slice", "pad", "concat", "extract_and_splat", "insert", "generate", "pack", "unpack"),
    *("gather", "flip", "asserted", "table"),
)
_LAST_RELEASE_OF_TENSOR_PACKS = 20
_MOST_ELEMENTS = 64  # of a result that a larger operand is grown for


def layout_program(rng: Random, program: Program, op: str = "", *, is_dynamic: bool | None = None) -> Program:
    """Fills the program: with the op that is named and little else, or with several."""
    grower = _LayoutGrower(rng, program, rng.random() < 0.4 if is_dynamic is None else is_dynamic)
    while True:
        element = rng.choice(("f32", "f32", "f16", "i32", "i8"))
        producer = getattr(grower, op or rng.choice((*LAYOUT_OPS, *["elementwise", "contraction", "reduction"] * 6)))
        axes = grower.axes(rng.choice((1, 2, 2, 3)))
        if (not is_dynamic or axes != static(axes)) and (result := producer(element, axes, 0 if op else 2)):
            program.give(result)
            return program


def _sized(axes: Axes, axis: int, size: int) -> Axes:
    return (*axes[:axis], axes[axis]._replace(size=size), *axes[axis + 1 :])


def _changed(numbers: Sequence[str], axis: int, new: int) -> list[str]:
    return [*numbers[:axis], str(new), *numbers[axis + 1 :]]


def _lists(*lists: Sequence[object]) -> str:
    return " ".join(f"[{', '.join(map(str, each))}]" for each in lists)


def _block(rank: int) -> str:
    return f"^bb0({', '.join(f'%i{axis}: index' for axis in range(rank))}):"


def _from_index(name: str, element: str) -> str:
    """Defines `%element`."""
    if element not in FLOATS:
        return f"%element = arith.index_cast {name} : index to {element}"
    return f"%whole = arith.index_cast {name} : index to i32\n%element = arith.sitofp %whole : i32 to {element}"


class _Operands:
    """Those of one op. Its text has `$0` for the first."""

    def __init__(self, program: Program, is_dynamic: bool) -> None:
        self._program = program
        self._is_dynamic = is_dynamic
        self._values: list[Value] = []

    def add(self, value: Value) -> str:
        self._values.append(value)
        return f"${len(self._values) - 1}"

    def index(self, number: int) -> str:
        return self.add(self._program.number(number))

    def mixed(self, number: int) -> str:
        return self.index(number) if self._is_dynamic and self._program.rng.random() < 0.3 else str(number)

    def size(self, extent: Extent) -> str:
        return self.add(self._program.size(extent)) if extent.is_dynamic else str(extent.size)

    def dynamic_sizes(self, axes: Axes) -> str:
        return ", ".join(self.size(extent) for extent in axes if extent.is_dynamic)

    def op(self, texts: Sequence[str], element: str, axes: Axes | None) -> Value:
        """The first text is the op, and the others are its variants."""
        escaped = [re.sub(r"\$(\d+)", r"{\1}", text.replace("{", "{{").replace("}", "}}")) for text in texts]
        result = self._program.op(escaped[0], self._values, element, axes)
        self._program.statements[-1].variants = escaped[1:]
        return result


class _LayoutGrower(Grower):
    def __init__(self, rng: Random, program: Program, is_dynamic: bool) -> None:
        super().__init__(rng, program.release)
        self.program = program
        self._is_dynamic = is_dynamic
        self._extents = [Extent(size) for size in rng.choice([(2, 4), (3,), (2, 3, 4), (1, 2, 4)])]
        self._extents += [Extent(rng.randint(2, 4), is_dynamic=True) for _ in range(2 * is_dynamic)]

    def _operands(self) -> _Operands:
        return _Operands(self.program, self._is_dynamic)

    def produced(self, element: str, axes: Axes, depth: int) -> Value:
        fits = axes and 0 < math.prod(extent.size for extent in axes) <= _MOST_ELEMENTS and element != "i1"
        while fits and self._rng.random() < 0.75:
            if value := getattr(self, self._rng.choice(LAYOUT_OPS))(element, axes, depth):
                return value
        return super().produced(element, axes, depth)

    def _scalar(self, element: str) -> Value:
        is_given = self._rng.random() < 0.5
        return (
            self.program.argument(element) if is_given else self.program.constant(literal(self._rng, element), element)
        )

    def _slicings(self, operands: _Operands, part: Axes, whole: Axes) -> list[str]:
        """The three lists of a slice, and of others of the same size."""
        rng = self._rng
        strides = [rng.choice((1, 2)) if 2 * own.size <= of.size + 1 else 1 for own, of in zip(part, whole)]
        room = [of.size - 1 - (own.size - 1) * stride for own, of, stride in zip(part, whole, strides)]
        offsets, steps = [operands.mixed(rng.randint(0, each)) for each in room], list(map(operands.mixed, strides))
        sizes = list(map(operands.size, part))
        moved = [_lists(_changed(offsets, at, rng.randint(0, room[at])), sizes, steps) for at in range(len(part))]
        denser = [_lists(offsets, sizes, _changed(steps, at, 1)) for at in range(len(part)) if strides[at] > 1]
        return [_lists(offsets, sizes, steps), *moved, *denser]

    def extract_slice(self, element: str, axes: Axes, depth: int) -> Value:
        rng, operands, unit = self._rng, self._operands(), self._rng.randint(0, len(axes))
        part = (*axes[:unit], *[UNIT] * (len(axes) < 3 and rng.random() < 0.3), *axes[unit:])
        whole = tuple(extent._replace(size=extent.size + rng.choice((0, 1, 3))) for extent in part)
        source = self.tensor(element, whole, depth)
        head, types = f"tensor.extract_slice {operands.add(source)}", f"{source.type} to {tensor_type(element, axes)}"
        texts = [f"{head}{lists} : {types}" for lists in self._slicings(operands, part, whole)]
        return operands.op(texts, element, axes)

    def insert_slice(self, element: str, axes: Axes, depth: int) -> Value:
        rng, operands = self._rng, self._operands()
        part = tuple(extent._replace(size=rng.randint(1, extent.size)) for extent in axes)
        # MLIR's bufferization may crash where only some of the unit axes are left out.
        kept = rng.choice([part, tuple(extent for extent in part if extent != UNIT)])
        source, whole = self.tensor(element, kept, depth), self.tensor(element, axes, depth)
        head = f"tensor.insert_slice {operands.add(source)} into {operands.add(whole)}"
        texts = [f"{head}{lists} : {source.type} into {whole.type}" for lists in self._slicings(operands, part, axes)]
        return operands.op(texts, element, axes)

    def pad(self, element: str, axes: Axes, depth: int) -> Value:
        rng, operands = self._rng, self._operands()
        inner = tuple(extent._replace(size=rng.randint(1, extent.size)) for extent in axes)
        source, low, high = self.tensor(element, inner, depth), [], []
        for own, extent in zip(inner, axes):
            before, spelled = rng.randint(0, extent.size - own.size), operands.mixed if extent.is_dynamic else str
            low.append(spelled(before))
            high.append(spelled(extent.size - own.size - before))
        body = f"tensor.yield {operands.add(self._scalar(element))}"
        if rng.random() < 0.2:
            body = f"{_from_index(f'%i{rng.randrange(len(axes))}', element)}\ntensor.yield %element"
        head = f"tensor.pad {operands.add(source)} {'nofold ' * (rng.random() < 0.1)}"
        tail = f"{{\n{_block(len(axes))}\n{body} : {element}\n}} : {source.type} to {tensor_type(element, axes)}"
        texts = [
            f"{head}low{_lists(first)} high{_lists(second)} {tail}" for first, second in ((low, high), (high, low))
        ]
        return operands.op(texts, element, axes)

    def concat(self, element: str, axes: Axes, depth: int) -> Value | None:
        rng, operands, axis = self._rng, self._operands(), self._rng.randrange(len(axes))
        if (size := axes[axis].size) < 2:
            return None
        cuts = sorted(rng.sample(range(1, size), rng.randint(1, min(size - 1, 2))))
        sizes = [end - start for start, end in zip([0, *cuts], [*cuts, size])]
        parts = [self.tensor(element, _sized(axes, axis, each), depth) for each in sizes]
        named, texts = [(operands.add(part), part.type) for part in parts], []
        for order in (named, named[::-1]):
            names, types = map(", ".join, zip(*order))
            texts.append(f"tensor.concat dim({axis}) {names} : ({types}) -> {tensor_type(element, axes)}")
        return operands.op(texts, element, axes)

    def _places(self, operands: _Operands, axes: Axes) -> list[str]:
        return [_lists([operands.index(self._rng.randrange(extent.size)) for extent in axes]) for _ in range(2)]

    def extract_and_splat(self, element: str, axes: Axes, depth: int) -> Value:
        operands, source = self._operands(), self.tensor(element, self.axes(self._rng.randint(0, 2)), depth)
        head = f"tensor.extract {operands.add(source)}"
        texts = [f"{head}{place} : {source.type}" for place in self._places(operands, source.axes)]
        scalar, operands = operands.op(texts, element, None), self._operands()
        sizes = "" if axes == static(axes) else f"[{operands.dynamic_sizes(axes)}]"
        return operands.op(
            [f"tensor.splat {operands.add(scalar)}{sizes} : {tensor_type(element, axes)}"], element, axes
        )

    def insert(self, element: str, axes: Axes, depth: int) -> Value:
        operands, whole = self._operands(), self.tensor(element, axes, depth)
        head = f"tensor.insert {operands.add(self._scalar(element))} into {operands.add(whole)}"
        return operands.op([f"{head}{place} : {whole.type}" for place in self._places(operands, axes)], element, axes)

    def generate(self, element: str, axes: Axes, depth: int) -> Value:
        rng, operands = self._rng, self._operands()
        head = f"tensor.generate {operands.dynamic_sizes(axes)} {{\n{_block(len(axes))}"
        tail = f"{_from_index('%k', element)}\ntensor.yield %element : {element}\n}} : {tensor_type(element, axes)}"
        uses = f"(%i0, %i{len(axes) - 1})[{operands.index(rng.randint(0, 3))}]"
        maps = [
            f"(a * {rng.randint(1, 3)} - b + s) {rng.choice(('floordiv', 'ceildiv', 'mod'))} {rng.randint(2, 3)} + b"
            for _ in range(2)
        ]
        texts = [f"{head}\n%k = affine.apply affine_map<(a, b)[s] -> ({each})>{uses}\n{tail}" for each in maps]
        return operands.op(texts, element, axes)

    def _tiling(self, name: str, order: list[int], axis: int, tile: str) -> Callable[[str, str], str]:
        dialect = "tensor" if self.program.release <= _LAST_RELEASE_OF_TENSOR_PACKS else "linalg"
        permutation = f"outer_dims_perm = {order} " * (order != sorted(order) or self._rng.random() < 0.3)
        clauses = f"{permutation}inner_dims_pos = [{axis}] inner_tiles = [{tile}]"
        return lambda source, rest: f"{dialect}.{name} {source} {clauses} into {rest}"

    def pack(self, element: str, axes: Axes, depth: int) -> Value | None:
        rng, operands, (*outer, tile) = self._rng, self._operands(), axes
        if not outer or tile.is_dynamic:
            return None
        order, axis = rng.sample(range(len(outer)), len(outer)), rng.randrange(len(outer))
        counts, missing = tuple(outer[order.index(each)] for each in range(len(outer))), rng.randrange(tile.size)
        source = self.tensor(element, _sized(counts, axis, counts[axis].size * tile.size - missing), depth)
        name, into = operands.add(source), operands.add(self.program.empty(element, axes))
        paddings = [""]
        if missing or rng.random() < 0.3:
            paddings = [f" padding_value({operands.add(self._scalar(element))} : {element})" for _ in range(2)]
        spelled = self._tiling("pack", order, axis, str(tile))
        texts = [spelled(name + each, f"{into} : {source.type} -> {tensor_type(element, axes)}") for each in paddings]
        return operands.op(texts, element, axes)

    def unpack(self, element: str, axes: Axes, depth: int) -> Value:
        rng, operands, tile = self._rng, self._operands(), self._rng.randint(1, 3)
        order, axis = rng.sample(range(len(axes)), len(axes)), rng.randrange(len(axes))
        counts = _sized(axes, axis, math.ceil(axes[axis].size / tile))
        source = self.tensor(element, (*(counts[each] for each in order), Extent(tile)), depth)
        name, into = operands.add(source), operands.add(self.program.empty(element, axes))
        # The reverse order has the same type where the counts are symmetric.
        orders = [order, *[order[::-1]] * (source.axes[:-1] == source.axes[-2::-1])]
        rest = f"{into} : {source.type} -> {tensor_type(element, axes)}"
        return operands.op(
            [self._tiling("unpack", each, axis, str(tile))(name, rest) for each in orders], element, axes
        )

    def _gathered(self, source: Value, axis: int, keys: Value | None, bodies: Sequence[str]) -> Value:
        """Each body defines `%k`, the index along that axis, from `%key`, `%size` and the loops' `%i0` and so on."""
        operands, element, axes = self._operands(), source.element, (keys or source).axes
        loops = ", ".join(f"d{each}" for each in range(len(axes)))
        maps = ", ".join([f"affine_map<({loops}) -> ({loops})>"] * (1 + bool(keys)))
        iterators, type = ", ".join(['"parallel"'] * len(axes)), tensor_type(element, axes)
        head = [
            f"linalg.generic {{indexing_maps = [{maps}], iterator_types = [{iterators}]}}",
            *([f"ins({operands.add(keys)} : {keys.type})"] if keys else []),
            f"outs({operands.add(self.program.empty(element, axes))} : {type}) {{",
            f"^bb0({'%key: i32, ' * bool(keys)}%out: {element}):",
            *(f"%i{each} = linalg.index {each} : index" for each in range(len(axes))),
        ]
        place = _lists(["%k" if each == axis else f"%i{each}" for each in range(len(axes))])
        tail = [f"%element = tensor.extract {operands.add(source)}{place} : {source.type}"]
        tail += [f"linalg.yield %element : {element}", f"}} -> {type}"]
        size = operands.add(self.program.size(source.axes[axis]))
        return operands.op(["\n".join([*head, each.replace("%size", size), *tail]) for each in bodies], element, axes)

    def gather(self, element: str, axes: Axes, depth: int) -> Value:
        axis = self._rng.randrange(len(axes))
        source = self.tensor(element, _sized(axes, axis, self._rng.randint(2, 4)), depth)
        bodies = [
            f"%wide = arith.{cast} %key : i32 to index\n%k = arith.remui %wide, %size : index"
            for cast in ("index_castui", "index_cast")
        ]
        if self._rng.random() < 0.5:
            check = '\n%ok = arith.cmpi ult, %k, %size : index\ncf.assert %ok, "out of range"'
            bodies = [each + check for each in bodies] + [bodies[0], bodies[0] + check.replace("ult", "ugt")]
        return self._gathered(source, axis, self.tensor("i32", axes, min(depth, 1)), bodies)

    def flip(self, element: str, axes: Axes, depth: int) -> Value:
        axis = self._rng.randrange(len(axes))
        results = self._rng.sample(("n - 1 - i", "i floordiv 2", "(n - 1 - i) ceildiv 2", "i - i mod 2"), 2)
        bodies = [f"%k = affine.apply affine_map<(i)[n] -> ({each})>(%i{axis})[%size]" for each in results]
        return self._gathered(self.tensor(element, axes, depth), axis, None, bodies)

    def asserted(self, element: str, axes: Axes, depth: int) -> Value:
        """A tensor whose size is checked against another's."""
        value, axis, operands = self.tensor(element, axes, depth), self._rng.randrange(len(axes)), self._operands()
        other, position = self.program.argument(element, axes), self.program.constant(str(axis), "index")
        sizes = [
            self.program.op(f"tensor.dim {{0}}, {{1}} : {value.type}", [each, position], "index")
            for each in (value, other)
        ]
        names = ", ".join(map(operands.add, sizes))
        predicates = [self._rng.choice(("eq", "eq", "sle")), "sge", "ne"]
        condition = operands.op([f"arith.cmpi {each}, {names} : index" for each in predicates], "i1", None)
        self.program.effect('cf.assert {0}, "the sizes differ"', [condition])
        return value

    def table(self, element: str, axes: Axes, depth: int) -> Value:
        def listed(axes: Axes) -> str:
            return (
                f"[{', '.join(listed(axes[1:]) for _ in range(axes[0].size))}]" if axes else literal(self._rng, element)
            )

        texts = [f"arith.constant dense<{listed(axes)}> : {tensor_type(element, static(axes))}" for _ in range(2)]
        return self.program.cast(self._operands().op(texts, element, static(axes)), axes)
