"""The ops that read and write single elements, and that make a tensor element by element."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Self

from ..ir.payload import Change, Expr, Value, captured, captures, walk, with_captures
from ..ir.types import INDEX, scalar
from ..syntax.op_syntax import OpSyntax
from ..terms.digits import divide
from ..terms.integers import ONE, ZERO, Integer
from ..terms.payloads import PayloadTerms
from ..terms.ranges import is_below
from ..terms.side import Side
from ..terms.tensors import Extents, Tensor, any_element, axes, kept_small, loops_over
from ..terms.terms import UNDEFINED, Term
from .step import Step, are_plain_tensors


class Extract(Step):
    names = ("tensor.extract",)

    @classmethod
    def read(cls, op: OpSyntax) -> Step:
        result, operands = op.signature(scalar(op.types[0].element), op.types[0])
        return cls(op.name, [result], operands)

    def is_well_typed(self) -> bool:
        type = self.source.type
        types = [each.type for each in (self.result, *self.operands[1:])]
        return are_plain_tensors(self.source) and types == [scalar(type.element), *[INDEX] * type.rank]

    def evaluate(self, side: Side, *operands: Tensor) -> Sequence[Tensor]:
        payload = PayloadTerms(side, dict(zip(self.operands, operands)).__getitem__)
        return [Tensor(self.result.type, (), payload.gathered(operands[0], [index.term for index in operands[1:]]))]


class Insert(Step):
    """Its operands are the element, the tensor, and the indices."""

    names = ("tensor.insert",)

    @classmethod
    def read(cls, op: OpSyntax) -> Step:
        type = op.types[-1]
        result, operands = op.signature(type, scalar(type.element), type)
        return cls(op.name, [result], operands)

    def is_well_typed(self) -> bool:
        type = self.result.type
        types = [each.type for each in self.operands]
        return are_plain_tensors(self.result) and types == [scalar(type.element), type, *[INDEX] * type.rank]

    def evaluate(self, side: Side, *operands: Tensor) -> Sequence[Tensor]:
        element, whole, *written = operands
        indices, ones = [side.integer(index.term) for index in written], (ONE,) * len(written)
        for index, extent in zip(indices, whole.shape):
            side.note_access(index, extent, ())
        return [side.typed(whole.type, whole.shape, placed(side, element._replace(shape=ones), whole, indices, ones))]

    @property
    def viewed(self) -> Sequence[Value]:
        return self.operands[1::-1]


class Generate(Step):
    """`tensor.generate` or `tensor.splat`. Its operands are the dynamic extents, and what gives the elements."""

    names = ("tensor.generate",)
    has_region = True

    def __init__(self, name: str, result: Value, sizes: Sequence[Value], body: Expr) -> None:
        super().__init__(name, [result], [*sizes, *captures([body])])
        self._fits = [size.type for size in sizes] == [INDEX] * result.type.shape.count(None)
        self.body = body

    @classmethod
    def read(cls, op: OpSyntax) -> Step:
        result, sizes = op.signature(op.types[-1])
        return cls(op.name, result, sizes, op.body(result.type.rank, result.type.element))

    def is_well_typed(self) -> bool:
        return are_plain_tensors(self.result) and self._fits and self.body.type == self.result.type.element

    def evaluate(self, side: Side, *operands: Tensor) -> Sequence[Tensor]:
        return [generated(side, self, operands, self.body, side.integers(self.result.type.shape, operands))]

    @property
    def viewed(self) -> Sequence[Value]:
        return ()

    def with_values(self, change: Change) -> Self:
        changed = super().with_values(change)
        (changed.body,) = with_captures([self.body], change)
        return changed


class Splat(Generate):
    names = ("tensor.splat",)
    has_region = False

    @classmethod
    def read(cls, op: OpSyntax) -> Step:
        result, (element, *sizes) = op.signature(op.types[-1], scalar(op.types[-1].element))
        return cls(op.name, result, sizes, captured(element))


def generated(side: Side, step: Step, operands: Sequence[Tensor], body: Expr, shape: Extents) -> Tensor:
    """The step's result, with what its region yields at each index."""
    tensors, indices = dict(zip(step.operands, operands)), axes(shape)

    def leaf(node: Expr) -> Term:
        return tensors[node.value].term if node.value else side.terms.number(indices[node.position])

    payload = PayloadTerms(side, tensors.__getitem__, loops_over(shape), leaf)
    if ZERO in shape:
        return Tensor(step.result.type, shape, Term(side.terms.node(UNDEFINED, body.type)))
    term = payload.of(walk([body]))[body]
    payload.note_risks()
    return kept_small(side.terms, Tensor(step.result.type, shape, term))


def placed(side: Side, part: Tensor, whole: Tensor, offsets: Sequence[Integer], strides: Sequence[Integer]) -> Term:
    """The element of the whole, once `part[i]` has been put at `offset + stride * i`."""
    if ZERO in part.shape or ZERO in whole.shape:
        return whole.term
    strides = [ONE if size is ONE else stride for size, stride in zip(part.shape, strides)]
    if not all(is_below(ZERO, stride) for stride in strides):
        identity = (part.shape, part.term, whole.term, *offsets, *strides)
        return any_element(side.terms, "scattered", whole.type.element, (whole.shape, identity), whole.shape)
    distances = [index - offset for index, offset in zip(axes(whole.shape), offsets)]
    element = side.read(part, [divide(distance, stride)[0] for distance, stride in zip(distances, strides)])
    where = side.algebra.where
    for distance, size, stride in reversed(list(zip(distances, part.shape, strides))):
        element = where(divide(distance, stride)[1], ONE, element, whole.term)
        element = where(distance, ZERO, whole.term, where(distance, size * stride, element, whole.term))
    return element
