"""The ops that take a part of a tensor, or put tensors side by side."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from itertools import accumulate
from typing import Self

from ..ir.payload import GATHER, Change, Expr, Value, captures, walk, with_captures
from ..ir.scalar_ops import MAY_TRAP
from ..ir.types import INDEX, Shape
from ..syntax.op_syntax import OpSyntax
from ..syntax.tree import fail
from ..terms.integers import ONE, ZERO, Integer
from ..terms.side import Side
from ..terms.tensors import MOST_INDICES, Extents, Tensor, any_element, axes, loops_over
from ..terms.terms import UNDEFINED, Term
from .elements import generated, placed
from .step import Step, are_plain_tensors

_LISTS = ("static_offsets", "static_sizes", "static_strides")
_AMOUNTS = ("static_low", "static_high")


class _Slice(Step):
    """An op on the elements `whole[offset + stride * i]`. The part that holds them may leave out axes of size 1."""

    inherent = (*_LISTS, "operandSegmentSizes")

    def __init__(self, result: Value, operands: Sequence[Value], lists: Sequence[Shape]) -> None:
        super().__init__(self.names[0], [result], operands)
        self.lists = lists  # the offsets, the sizes and the strides

    def _fits(self, whole: Value, part: Value, dynamic: Sequence[Value]) -> bool:
        return (
            are_plain_tensors(whole, part)
            and {len(each) for each in self.lists} == {whole.type.rank}
            and [each.type for each in dynamic] == [INDEX] * sum(each.count(None) for each in self.lists)
            and all(size is None or size >= 0 for size in self.lists[1])
            and len(self._kept_axes(part)) == part.type.rank
            and all(size == 1 or axis in self._kept_axes(part) for axis, size in enumerate(self.lists[1]))
        )

    def _kept_axes(self, part: Value) -> list[int]:
        kept: list[int] = []
        for axis, size in enumerate(self.lists[1]):
            if part.type.shape[len(kept) : len(kept) + 1] == (size,):
                kept.append(axis)
        return kept

    def _placing(self, side: Side, whole: Tensor, dynamic: Iterable[Tensor]) -> tuple[list[Extents], list[Integer]]:
        """The three lists, and the indices into the whole."""
        values = iter(dynamic)
        offsets, sizes, strides = lists = [side.integers(each, values) for each in self.lists]
        indices = [offset + stride * index for offset, stride, index in zip(offsets, strides, axes(sizes))]
        for index, extent in zip(indices, whole.shape) if ZERO not in sizes else ():
            side.note_access(index, extent, loops_over(sizes))
        return lists, indices


class ExtractSlice(_Slice):
    names = ("tensor.extract_slice",)

    @classmethod
    def read(cls, op: OpSyntax) -> Step:
        return cls(*op.signature(op.types[-1], op.types[0]), op.lists(*_LISTS))

    def is_well_typed(self) -> bool:
        return self._fits(self.source, self.result, self.operands[1:])

    def evaluate(self, side: Side, *operands: Tensor) -> Sequence[Tensor]:
        (_, sizes, _), indices = self._placing(side, operands[0], operands[1:])
        shape = tuple(sizes[axis] for axis in self._kept_axes(self.result))
        return [side.typed(self.result.type, shape, side.read(operands[0], indices))]


class InsertSlice(_Slice):
    """Its operands are the part, the whole, and the dynamic numbers of its lists."""

    names = ("tensor.insert_slice",)

    @classmethod
    def read(cls, op: OpSyntax) -> Step:
        return cls(*op.signature(op.types[-1], op.types[0], op.types[-1]), op.lists(*_LISTS))

    def is_well_typed(self) -> bool:
        return self.result.type == self.operands[1].type and self._fits(self.result, self.source, self.operands[2:])

    def evaluate(self, side: Side, *operands: Tensor) -> Sequence[Tensor]:
        part, whole, *dynamic = operands
        sizes = side.integers(self.lists[1], dynamic[self.lists[0].count(None) :])
        for axis, extent in zip(self._kept_axes(self.source), part.shape):
            side.need_equal(sizes[axis], extent)
        part, whole = side.resolved(part), side.resolved(whole)
        (offsets, sizes, strides), _ = self._placing(side, whole, dynamic)
        part = Tensor(part.type, sizes, part.at([axes(sizes)[axis] for axis in self._kept_axes(self.source)]))
        return [side.typed(whole.type, whole.shape, placed(side, part, whole, offsets, strides))]

    @property
    def viewed(self) -> Sequence[Value]:
        return self.operands[1::-1]


class Pad(Step):
    """Its operands are the source, the dynamic amounts, and what its region uses."""

    names = ("tensor.pad",)
    inherent = (*_AMOUNTS, "operandSegmentSizes")
    has_region = True

    def __init__(self, result: Value, operands: Sequence[Value], amounts: Sequence[Shape], body: Expr) -> None:
        super().__init__(self.names[0], [result], [*operands, *captures([body])])
        self.amounts = amounts  # before and after each axis
        self.body = body

    @classmethod
    def read(cls, op: OpSyntax) -> Step:
        result, operands = op.signature(op.types[-1], op.types[0])
        amounts = op.lists(*_AMOUNTS)
        if len(operands) != 1 + sum(each.count(None) for each in amounts):
            raise fail(op.tree, "the operands of tensor.pad do not fit its amounts")
        return cls(result, operands, amounts, op.body(result.type.rank, result.type.element))

    def is_well_typed(self) -> bool:
        ranks = {self.source.type.rank, self.result.type.rank, *map(len, self.amounts)}
        crops = any(amount is not None and amount < 0 for each in self.amounts for amount in each)
        # The region runs only for some elements, which risks cannot say.
        has_risks = any(
            node.flags or node.op in (*MAY_TRAP, GATHER) or "affine" in node.op for node in walk([self.body])
        )
        return are_plain_tensors(self.source, self.result) and len(ranks) == 1 and not (has_risks or crops)

    def evaluate(self, side: Side, *operands: Tensor) -> Sequence[Tensor]:
        source, values = operands[0], iter(operands[1:])
        low, high = (side.integers(each, values) for each in self.amounts)
        for amount in (*low, *high):
            side.note_amount(amount)
        shape = tuple(before + extent + after for before, extent, after in zip(low, source.shape, high))
        shape = side.typed(self.result.type, shape, source.term._replace(indices=())).shape
        padding = generated(side, self, operands, self.body, shape)
        source, low = side.resolved(source), side.equalities.resolved_shape(low)
        return [side.typed(padding.type, shape, placed(side, source, padding, low, [ONE] * len(low)))]

    def with_values(self, change: Change) -> Self:
        changed = super().with_values(change)
        (changed.body,) = with_captures([self.body], change)
        return changed


class Concat(Step):
    names = ("tensor.concat",)
    inherent = ("dim",)

    def __init__(self, result: Value, parts: Sequence[Value], axis: int) -> None:
        super().__init__(self.names[0], [result], parts)
        self.axis = axis

    @classmethod
    def read(cls, op: OpSyntax) -> Step:
        return cls(*op.signature(op.types[-1], op.types[0]), op.integer("dim"))

    def is_well_typed(self) -> bool:
        has_one_rank = {each.type.rank for each in self.operands} == {self.result.type.rank}
        return (
            are_plain_tensors(self.result, *self.operands) and has_one_rank and 0 <= self.axis < self.result.type.rank
        )

    def evaluate(self, side: Side, *operands: Tensor) -> Sequence[Tensor]:
        shape = list(operands[0].shape)
        for part in operands:
            for axis in set(range(len(shape))) - {self.axis}:
                side.need_equal(shape[axis], part.shape[axis])
        ends = list(accumulate(part.shape[self.axis] for part in operands))
        shape[self.axis] = ends[-1]
        result = side.typed(self.result.type, tuple(shape), Term(side.terms.node(UNDEFINED, self.result.type.element)))
        if len(operands) > MOST_INDICES:  # with a guard for each it would be sealed too, after quadratic work
            parts = (self.axis, *map(side.resolved, operands))
            return [result._replace(term=any_element(side.terms, "joined", result.type.element, parts, result.shape))]
        element, indices = None, list(axes(result.shape))
        position = indices[self.axis]
        for part, end in reversed(list(zip(map(side.resolved, operands), map(side.equalities.resolved, ends)))):
            if ZERO not in part.shape:
                indices[self.axis] = position - end + part.shape[self.axis]
                own = side.read(part, indices)
                element = side.algebra.where(position, end, own, element) if element else own
        return [side.typed(result.type, result.shape, element or result.term)]

    @property
    def viewed(self) -> Sequence[Value]:
        return self.operands
