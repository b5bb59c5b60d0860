"""Softmax as front ends spell it, with near misses among the spellings."""

from __future__ import annotations

from .kernel import Kernel
from .linalg_ops import Read, axes_at, filled, indices, mapped, reduced, scalar_op, start, whole
from .program import UNIT, Program, Value

MINUS_INFINITY = {"f16": "0xFC00", "bf16": "0xFF80", "f32": "0xFF800000", "f64": "0xFFF0000000000000"}
LOWEST = {"f16": "0xFBFF", "bf16": "0xFF7F", "f32": "0xFF7FFFFF", "f64": "0xFFEFFFFFFFFFFFFF"}
NAN = {"f16": "0x7E00", "bf16": "0x7FC0", "f32": "0x7FC00000", "f64": "0x7FF8000000000000"}


def softmax_op(program: Program, source: Value) -> Value:
    axis = program.rng.randrange(len(source.axes))
    template = f"linalg.softmax dimension({axis}) ins({{0}} : {source.type}) outs({{1}} : {source.type})"
    operands = [source, program.empty(source.element, source.axes)]
    return program.op(f"{template} -> {source.type}", operands, source.element, source.axes)


def softmax_chain(program: Program, source: Value, *, near_misses: float = 0.04, reciprocal: bool = False) -> Value:
    """`near_misses` is the chance of a slip, at each place where there can be one."""
    return _Chain(program, source, near_misses).build(reciprocal=reciprocal)


class _Chain:
    def __init__(self, program: Program, source: Value, near_misses: float) -> None:
        self._program = program
        self._rng = program.rng
        self._source = source
        self._axes = source.axes
        # A row of one element is left to the near misses: nothing but its spelling tells its axis.
        axes = [axis for axis, extent in enumerate(source.axes) if extent != UNIT or near_misses]
        self._axis = self._rng.choice(axes)
        self._near_misses = near_misses

    def _slips(self) -> bool:
        return self._rng.random() < self._near_misses

    def build(self, *, reciprocal: bool) -> Value:
        program, axes, element = self._program, self._axes, self._source.element
        shift = [whole(self._source), self._spread(self._peak())]
        if self._rng.random() < 0.4:
            exponentials = mapped(program, axes, shift, _shifted_exponential)
        else:
            shifted = mapped(program, axes, shift, scalar_op("subf"))
            exponentials = mapped(program, axes, [whole(shifted)], scalar_op("math.exp"))
        zero = self._rng.choice(("0.0", "0.0", "-0.0"))
        is_sum_fused = self._rng.random() < 0.1
        if self._slips() and element != "f64":
            wide = self._along_rows([whole(exponentials)], "addf", zero, "f64", lambda k, x: k.cast(x, "f64"))
            total = self._on_rows(wide, lambda kernel, x: kernel.cast(x, element))
        elif is_sum_fused:
            total = self._along_rows(shift, "addf", zero, element, _shifted_exponential)
        else:
            total = self._along_rows([whole(exponentials)], "addf", zero, element, lambda _, x: x)
        if reciprocal or self._slips():
            inverse = self._on_rows(total, lambda kernel, x: kernel.apply("divf", kernel.constant("1.0", element), x))
            return mapped(program, axes, self._rng.sample([whole(exponentials), self._spread(inverse)], 2), _PRODUCT)
        if self._slips():
            logarithm = self._spread(self._on_rows(total, scalar_op("math.log")))
            return mapped(program, axes, [*shift, logarithm], _shifted_twice)
        if self._rng.random() < 0.1 and not is_sum_fused:
            return mapped(program, axes, [*shift, self._spread(total)], _whole_quotient)
        return mapped(program, axes, [whole(exponentials), self._spread(total)], scalar_op("divf"))

    def _peak(self) -> Read:
        element = self._source.element
        usual = [("maximumf", MINUS_INFINITY)] * 3 + [("maximumf", LOWEST)]
        combiner, seeds = self._rng.choice([*usual, *(("maxnumf", each) for each in (MINUS_INFINITY, LOWEST, NAN))])
        seed = self._rng.choice(("0.0", "-65504.0", NAN[element])) if self._slips() else seeds[element]
        if self._rng.random() < 0.2:
            return self._peak_with_position(combiner, seed)
        peak = self._along_rows([whole(self._source)], combiner, seed, element, lambda _, x: x)
        if self._rng.random() < 0.15:
            floor = MINUS_INFINITY[element]
            return self._on_rows(peak, lambda kernel, x: kernel.apply("maximumf", kernel.constant(floor, element), x))
        return peak

    def _peak_with_position(self, combiner: str, seed: str) -> Read:
        program, loops = self._program, self._row_loops()
        kernel, (element,) = start(self._axes, [whole(self._source)])
        kernel.reductions = {self._axis}
        kernel.accumulate(combiner, element, indices(loops))
        is_larger = kernel.compare("ogt", element, kernel.outputs[0].name)
        position = kernel.cast(kernel.apply("linalg.index", element="index"), "i64")
        kernel.yields.append(kernel.apply("select", is_larger, position, kernel.output("i64", indices(loops))))
        seeds = [program.constant(seed, self._source.element), program.constant("0", "i64")]
        inits = [filled(program, each, axes_at(self._axes, loops)) for each in seeds]
        return Read(program.linalg(kernel, [self._source, *inits])[0], loops)

    def _row_loops(self) -> list[int | None]:
        """The reduced axis is dropped, or kept with an extent of 1."""
        loops = [None if loop == self._axis else loop for loop in range(len(self._axes))]
        return loops if self._rng.random() < 0.3 else [loop for loop in loops if loop is not None]

    def _along_rows(self, reads: list[Read], combiner: str, seed: str, element: str, payload) -> Read:
        program, loops = self._program, self._row_loops()
        axes = axes_at(self._axes, loops)
        if self._rng.random() < 0.15 and not any(extent.is_dynamic for extent in axes):
            shape = "".join(f"{extent}x" for extent in axes)
            init = program.op(f"arith.constant dense<{seed}> : tensor<{shape}{element}>", [], element, axes)
        else:
            init = filled(program, program.constant(seed, element), axes)
        return Read(reduced(program, self._axes, reads, Read(init, loops), combiner, payload), loops)

    def _on_rows(self, rows: Read, payload) -> Read:
        return rows._replace(value=mapped(self._program, rows.value.axes, [whole(rows.value)], payload))

    def _spread(self, rows: Read) -> Read:
        """The rows' values as an operand of an op over all axes: through a map, a reshape or a broadcast."""
        rank = len(self._axes)
        if len(rows.loops) < rank and self._rng.random() < 0.4:
            loops = [None if loop == self._axis else loop for loop in range(rank)]
            rows = Read(
                self._program.expand(rows.value, axes_at(self._axes, loops), unit_groups(rank, self._axis)), loops
            )
        return whole(mapped(self._program, self._axes, [rows])) if self._rng.random() < 0.35 else rows


def unit_groups(rank: int, unit: int) -> list[list[int]]:
    """The reshape groups that join one axis to a neighbour."""
    groups = [[axis] for axis in range(rank) if axis != unit]
    if groups:
        neighbour = groups[max(unit - 1, 0)]
        neighbour[:] = sorted([*neighbour, unit])
    return groups


_PRODUCT = scalar_op("mulf")


def _shifted_exponential(kernel: Kernel, element: str, peak: str) -> str:
    return kernel.apply("math.exp", kernel.apply("subf", element, peak))


def _shifted_twice(kernel: Kernel, element: str, peak: str, logarithm: str) -> str:
    return kernel.apply("subf", kernel.apply("subf", element, peak), logarithm)


def _whole_quotient(kernel: Kernel, element: str, peak: str, total: str) -> str:
    return kernel.apply("divf", _shifted_exponential(kernel, element, peak), total)
