"""Constants, and the ops of a payload where they stand outside one."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Self

from ..catalog.other_ops import CONSTANT_OP
from ..catalog.scalar_attributes import require_scalar_op
from ..ir.payload import CAPTURE, CONSTANT, NEW, Change, Expr, Value, captures, walk, with_captures
from ..ir.reason import Refusal
from ..ir.scalar_ops import SCALAR_OPS
from ..ir.types import scalar
from ..printing.printer import Printer
from ..printing.scalars import spell_scalar
from ..syntax.op_ends import apply_end, assert_end, constant_end
from ..syntax.op_syntax import OpSyntax
from ..syntax.payload_reader import PayloadReader
from ..syntax.tree import Token, fail, node
from ..terms.payloads import PayloadTerms
from ..terms.side import Side
from ..terms.tensors import Tensor
from .step import Step


class Scalar(Step):
    """One payload op whose operands are values, or a constant. A constant tensor has one value throughout."""

    names = ("complex.constant", *SCALAR_OPS)

    def __init__(self, result: Value, expr: Expr, name: str = "") -> None:
        super().__init__(name or spell_scalar(expr, ["%"] * len(expr.args)).name, [result], captures([expr]))
        self.expr = expr

    @classmethod
    def read(cls, op: OpSyntax) -> Step:
        expr = PayloadReader(op.attributes, op.uses, 0).read_alone(op.operation)
        if any(each.type.startswith(("tensor<", "memref<")) for each in (expr, *expr.args)):
            raise fail(op.tree, f"this {op.name} is on whole tensors")
        return cls(Value(NEW, scalar(expr.type)), expr, op.name)

    def is_well_typed(self) -> bool:
        type = self.result.type
        is_splat = self.expr.literal is not None and type.kind == "tensor" and None not in type.shape
        has_scalar_operands = all(operand.type.kind == "scalar" for operand in self.operands)
        return type.element == self.expr.type and (type.kind == "scalar" or is_splat) and has_scalar_operands

    def require_writable(self, release: int) -> None:
        super().require_writable(release)
        if not all(argument.op == CAPTURE for argument in self.expr.args):
            raise Refusal("payload", f"{self.expr} cannot stand outside a payload")
        require_scalar_op(self.expr.op, self.expr.attributes, release)

    def evaluate(self, side: Side, *operands: Tensor) -> Sequence[Tensor]:
        payload = PayloadTerms(side, dict(zip(self.operands, operands)).__getitem__)
        term = payload.of(walk([self.expr]))[self.expr]
        payload.note_risks()
        return [Tensor(self.result.type, side.integers(self.result.type.shape, ()), term)]

    def printed(self, printer: Printer) -> str:
        return printer.scalar(
            self.expr, [printer.name(argument.value) for argument in self.expr.args if argument.value]
        )

    @property
    def viewed(self) -> Sequence[Value]:
        return self.operands

    def with_values(self, change: Change) -> Self:
        changed = super().with_values(change)
        (changed.expr,) = with_captures([self.expr], change)
        return changed


class ArithConstant(Scalar):
    names = (CONSTANT_OP,)
    inherent = ("value",)
    find_end = constant_end

    @classmethod
    def read(cls, op: OpSyntax) -> Step:
        value = op.attributes.resolve(op.attribute("value") if op.is_quoted else op.tree.children[-1])
        if isinstance(value, Token) or not (constant := op.attributes.splat(value)):
            return super().read(op)
        typed = node(value, "typed_elements")
        type = op.attributes.type(typed.children[0] if typed else value.children[-1])
        return (
            Scalar(Value(NEW, type), Expr(CONSTANT, type.element, literal=constant))
            if type.kind == "tensor"
            else super().read(op)
        )


class AffineApply(Scalar):
    names = ("affine.apply",)
    find_end = apply_end


class Assert(Step):
    """It ends the program unless its operand is true."""

    names = ("cf.assert",)
    find_end = assert_end

    @classmethod
    def read(cls, op: OpSyntax) -> Step:
        return cls(op.name, [], [op.uses.value(use, scalar("i1")) for use in op.written_uses])

    def is_well_typed(self) -> bool:
        return len(self.operands) == 1

    def evaluate(self, side: Side, *operands: Tensor) -> Sequence[Tensor]:
        side.asserted.append(operands[0].term)
        return []

    @property
    def asserts(self) -> bool:
        return True
