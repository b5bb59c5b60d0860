"""The ops that ask for sizes, that make a tensor from them, and that state them."""

from __future__ import annotations

import math
from collections.abc import Sequence

from ..ir.payload import Value
from ..ir.types import INDEX, scalar
from ..printing.printer import Printer
from ..syntax.op_syntax import OpSyntax
from ..terms.digits import flattened
from ..terms.integers import integer
from ..terms.side import Side
from ..terms.tensors import MOST_INDICES, Tensor, axes, kept_small
from ..terms.terms import UNDEFINED, Term
from .step import Step, are_compatible, are_plain_tensors


class Dim(Step):
    names = ("tensor.dim", "memref.dim")

    def __init__(self, result: Value, source: Value, axis: Value) -> None:
        super().__init__(f"{source.type.kind}.dim", [result], [source, axis])

    @classmethod
    def read(cls, op: OpSyntax) -> Step:
        result, operands = op.signature(INDEX, op.types[0], INDEX)
        return cls(result, *operands[:2])

    def is_well_typed(self) -> bool:
        return self.source.type.kind != "scalar" and self.operands[1].type == INDEX == self.result.type

    def evaluate(self, side: Side, *operands: Tensor) -> Sequence[Tensor]:
        source, axis = operands
        sizes, number = list(map(side.terms.number, source.shape)), side.integer(axis.term).value
        is_known = number is not None and 0 <= number < len(sizes)
        size = sizes[number or 0] if is_known else side.terms.applied("tensor.dim", "index", [axis.term, *sizes])
        return [Tensor(INDEX, (), size)]

    def printed(self, printer: Printer) -> str:
        custom = f" {printer.names(self.operands)} : {printer.type(self.source)}"
        return printer.op(self.name, self.operands, self.result, custom)


class Empty(Step):
    """Its operands are the dynamic extents."""

    names = ("tensor.empty",)

    def __init__(self, result: Value, sizes: Sequence[Value]) -> None:
        super().__init__(self.names[0], [result], sizes)

    @classmethod
    def read(cls, op: OpSyntax) -> Step:
        return cls(*op.signature(op.types[-1]))

    def is_well_typed(self) -> bool:
        type = self.result.type
        return type.kind == "tensor" and [size.type for size in self.operands] == [INDEX] * type.shape.count(None)

    def evaluate(self, side: Side, *operands: Tensor) -> Sequence[Tensor]:
        type = self.result.type
        # An encoding may define what an empty tensor holds: a sparse one holds zeros.
        element = Term(side.terms.node(UNDEFINED, type.element, type.layout))
        return [Tensor(type, side.integers(type.shape, operands), element)]

    def printed(self, printer: Printer) -> str:
        custom = f"({printer.names(self.operands)}) : {printer.type(self.result)}"
        return printer.op(self.name, self.operands, self.result, custom)

    @property
    def viewed(self) -> Sequence[Value]:
        return ()


class Cast(Step):
    """It says that some dynamic extents are static, or forgets that some are."""

    names = ("tensor.cast",)

    def __init__(self, result: Value, source: Value) -> None:
        super().__init__(self.names[0], [result], [source])

    @classmethod
    def read(cls, op: OpSyntax) -> Step:
        result, operands = op.signature(op.types[-1], op.types[0])
        return cls(result, operands[0])

    def is_well_typed(self) -> bool:
        return are_plain_tensors(self.source, self.result) and are_compatible(
            self.source.type.shape, self.result.type.shape
        )

    def evaluate(self, side: Side, *operands: Tensor) -> Sequence[Tensor]:
        return [side.typed(self.result.type, operands[0].shape, operands[0].term)]

    def printed(self, printer: Printer) -> str:
        custom = f" {printer.typed(self.operands)} to {printer.type(self.result)}"
        return printer.op(self.name, self.operands, self.result, custom)


class FromElements(Step):
    names = ("tensor.from_elements",)

    def __init__(self, result: Value, elements: Sequence[Value]) -> None:
        super().__init__(self.names[0], [result], elements)

    @classmethod
    def read(cls, op: OpSyntax) -> Step:
        type = op.types[-1]
        return cls(*op.signature(type, *[scalar(type.element)] * len(op.written_uses)))

    def is_well_typed(self) -> bool:
        type = self.result.type
        count = math.prod(extent or 0 for extent in type.shape)
        has_elements = count == len(self.operands) and {each.type for each in self.operands} == {scalar(type.element)}
        return are_plain_tensors(self.result) and has_elements

    def evaluate(self, side: Side, *operands: Tensor) -> Sequence[Tensor]:
        shape = side.integers(self.result.type.shape, ())
        position, element = flattened(axes(shape), shape), operands[0].term
        if len(operands) > MOST_INDICES:  # with a guard for each it would be sealed too, after quadratic work
            listed = side.terms.node("listed", element.node.type, tuple(each.term for each in operands))
            return [Tensor(self.result.type, shape, Term(listed, (position,)))]
        for place, operand in enumerate(operands[1:], start=1):
            element = side.algebra.where(position, integer(place), element, operand.term)
        return [kept_small(side.terms, Tensor(self.result.type, shape, element))]

    def printed(self, printer: Printer) -> str:
        custom = f" {printer.names(self.operands)} : {printer.type(self.result)}"
        return printer.op(self.name, self.operands, self.result, custom)

    @property
    def viewed(self) -> Sequence[Value]:
        return self.operands
