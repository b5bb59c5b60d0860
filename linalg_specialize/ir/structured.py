"""The structured op: what a linalg.generic says, and what every named and category op expands to."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import cached_property

from ..records import NamedTuple
from .affine import ZERO, AffineMap
from .constant import Constant
from .payload import CAPTURE, EXTRACT, INIT, INPUT, Change, Expr, Payload, Value, walk, with_captures

PARALLEL = "parallel"
REDUCTION = "reduction"


class Operand(NamedTuple):
    """A value, and the element of it that each iteration touches."""

    value: Value
    map: AffineMap

    @property
    def unit_axes(self) -> tuple[int, ...]:
        """The axes of static extent 1 read at 0. A constant index on any other extent is a slice."""
        pairs = zip(self.map.results, self.value.type.shape)
        return tuple(axis for axis, (result, extent) in enumerate(pairs) if extent == 1 and result == ZERO)

    @property
    def whole_loops(self) -> tuple[int, ...] | None:
        """The loop of each axis that is not a unit axis, if these touch every element and no loop repeats."""
        loops = self.map.projection(allow_zeros=True)
        return loops if loops is not None and len(loops) + len(self.unit_axes) == self.value.type.rank else None


class StructuredOp:
    """A nest of loops around a payload.

    `maps` holds one map per input, then one per output. `iterators` are "parallel" or "reduction".
    """

    # Not a dataclass: that module is slow to import.
    def __init__(
        self,
        inputs: tuple[Value, ...],
        outputs: tuple[Value, ...],
        maps: tuple[AffineMap, ...],
        iterators: tuple[str, ...],
        payload: Payload,
    ) -> None:
        self.inputs = inputs
        self.outputs = outputs
        self.maps = maps
        self.iterators = iterators
        self.payload = payload

    @staticmethod
    def of(
        ins: Sequence[Operand], outs: Sequence[Operand], iterators: Iterable[str], yields: Iterable[Expr]
    ) -> StructuredOp:
        operands = (*ins, *outs)
        return StructuredOp(
            tuple(operand.value for operand in ins),
            tuple(operand.value for operand in outs),
            tuple(operand.map for operand in operands),
            tuple(iterators),
            Payload(tuple(operand.value.type.element for operand in operands), tuple(yields)),
        )

    @cached_property
    def operands(self) -> tuple[Operand, ...]:
        return tuple(map(Operand, self.inputs + self.outputs, self.maps))

    @property
    def ins(self) -> tuple[Operand, ...]:
        return self.operands[: len(self.inputs)]

    @property
    def outs(self) -> tuple[Operand, ...]:
        return self.operands[len(self.inputs) :]

    @property
    def yields(self) -> tuple[Expr, ...]:
        return self.payload.yields

    @property
    def loop_count(self) -> int:
        return len(self.iterators)

    @property
    def is_on_plain_tensors(self) -> bool:
        """Whether new tensors may join its operands: a memref would need an allocation, and an encoding be lost."""
        return all(value.type.kind != "memref" and not value.type.layout for value in self.inputs + self.outputs)

    @cached_property
    def reduction_loops(self) -> tuple[int, ...]:
        return tuple(loop for loop, kind in enumerate(self.iterators) if kind != PARALLEL)

    @cached_property
    def nodes(self) -> list[Expr]:
        """All that the yields and the asserts reach, operands first."""
        return walk(self.yields + self.payload.checks)

    @cached_property
    def loops_of_axes(self) -> tuple[tuple[int | None, ...], ...]:
        """For each operand, the loop that indexes each axis by itself, if one does."""
        return tuple([tuple([result.loop for result in indexing.results]) for indexing in self.maps])

    @cached_property
    def axes_of_loops(self) -> tuple[tuple[tuple[Value, int], ...], ...]:
        """For each loop, the `(value, axis)` pairs that it indexes alone. These give the loop its extent."""
        found: list[list[tuple[Value, int]]] = [[] for _ in self.iterators]
        for value, loops in zip(self.inputs + self.outputs, self.loops_of_axes):
            for axis, loop in enumerate(loops):
                if loop is not None:
                    found[loop].append((value, axis))
        return tuple(map(tuple, found))

    def extents(self, loop: int) -> set[int | None]:
        """Every extent that an operand's type gives the loop."""
        return {value.type.shape[axis] for value, axis in self.axes_of_loops[loop]}

    def operand_of(self, leaf: Expr) -> Operand | None:
        """What a leaf reads; a captured scalar counts as an operand with the map `()`.

        So does the tensor of an extract, with its indices as the map. Unlike an operand, it may outsize the loops.
        """
        if leaf.op == INPUT:
            return self.operands[leaf.position]
        if leaf.op == INIT:
            return self.outs[leaf.position]
        if leaf.op in (CAPTURE, EXTRACT) and leaf.value:
            return Operand(leaf.value, AffineMap.of(self.loop_count, leaf.loops))
        return None

    def constant_of(self, node: Expr) -> Constant | None:
        if node.op in (INPUT, CAPTURE) and (operand := self.operand_of(node)):
            return operand.value.constant
        return node.literal

    def has_the_loops_of(self, other: StructuredOp) -> bool:
        """Of two ops that compute the same, whether each loop has the same number in both."""
        if self.iterators != other.iterators or not set(self.maps[len(self.inputs) :]) <= set(
            other.maps[len(other.inputs) :]
        ):
            return False
        # The outputs tell the parallel loops apart, and only the inputs the others.
        return len(self.reduction_loops) < 2 or set(self.ins) <= set(other.ins)

    @cached_property
    def values(self) -> tuple[Value, ...]:
        """The inputs, the outputs, and then what the payload uses from outside."""
        return (*self.inputs, *self.outputs, *[node.value for node in self.nodes if node.value])

    def with_values(self, change: Change) -> StructuredOp:
        if tuple(map(change, self.values)) == self.values:
            return self
        roots, count = with_captures(self.yields + self.payload.checks, change), len(self.yields)
        payload = self.payload._replace(yields=roots[:count], checks=roots[count:])
        inputs, outputs = tuple(map(change, self.inputs)), tuple(map(change, self.outputs))
        return StructuredOp(inputs, outputs, self.maps, self.iterators, payload)

    def with_yields(self, yields: Iterable[Expr]) -> StructuredOp:
        return StructuredOp.of(self.ins, self.outs, self.iterators, yields)

    def with_operands(self, operands: Sequence[Operand], iterators: Iterable[str] | None = None) -> StructuredOp:
        """The same payload over other operands, position for position."""
        split = len(self.inputs)
        loops = self.iterators if iterators is None else iterators
        return StructuredOp.of(operands[:split], operands[split:], loops, self.yields)


def input_leaves(ins: Sequence[Operand]) -> list[Expr]:
    return [Expr(INPUT, operand.value.type.element, position=position) for position, operand in enumerate(ins)]
