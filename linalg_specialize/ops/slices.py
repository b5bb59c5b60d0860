"""The ops that take a part of a tensor."""

from __future__ import annotations

from collections.abc import Sequence

from ..ir.payload import Value
from ..ir.types import Shape
from ..syntax.op_syntax import OpSyntax
from ..terms.side import Side
from ..terms.tensors import Tensor, axes, kept_small, loops_over
from .step import Step, are_plain_tensors


class ExtractSlice(Step):
    """`result[i] = source[offset + stride * i]`. The result may leave out axes of size 1."""

    names = ("tensor.extract_slice",)

    def __init__(self, result: Value, operands: Sequence[Value], lists: Sequence[Shape]) -> None:
        super().__init__(self.names[0], [result], operands)
        self.lists = lists  # the offsets, the sizes and the strides

    @classmethod
    def read(cls, op: OpSyntax) -> Step:
        return cls(
            *op.signature(op.types[-1], op.types[0]), op.lists("static_offsets", "static_sizes", "static_strides")
        )

    def is_well_typed(self) -> bool:
        return (
            are_plain_tensors(self.source, self.result)
            and {len(each) for each in self.lists} == {self.source.type.rank}
            and len(self.operands) == 1 + sum(each.count(None) for each in self.lists)
            and kept_axes(self.lists[1], self.result.type.shape) is not None
        )

    def evaluate(self, side: Side, *operands: Tensor) -> Sequence[Tensor]:
        source, dynamic = operands[0], iter(operands[1:])
        offsets, sizes, strides = (side.integers(each, dynamic) for each in self.lists)
        indices = [offset + stride * index for offset, stride, index in zip(offsets, strides, axes(sizes))]
        for index, extent in zip(indices, source.shape):
            side.note_access(index, extent, loops_over(sizes))
        shape = tuple(sizes[axis] for axis in kept_axes(self.lists[1], self.result.type.shape) or ())
        return [kept_small(side.terms, Tensor(self.result.type, shape, side.read(source, indices)))]


def kept_axes(sizes: Shape, shape: Shape) -> list[int] | None:
    """The axes of a slice that a tensor of this shape has. None unless all others are of size 1."""
    kept: list[int] = []
    for axis, size in enumerate(sizes):
        if shape[len(kept) : len(kept) + 1] == (size,):
            kept.append(axis)
        elif size != 1:
            return None
    return kept if len(kept) == len(shape) else None
