"""`linalg.softmax`, the one named op that is read though it has no formula in the catalog."""

from __future__ import annotations

from collections.abc import Sequence

from ..analysis.work import times
from ..catalog.other_ops import SOFTMAX_OP
from ..ir.constant import has_infinity_and_nan
from ..ir.payload import Value
from ..printing.printer import Printer
from ..syntax.op_ends import linalg_end
from ..syntax.op_syntax import OpSyntax
from ..syntax.tree import fail, nodes, type_list
from ..terms.integers import ZERO
from ..terms.side import Side
from ..terms.softmax import softmax
from ..terms.tensors import Tensor, axes
from .step import Step, are_compatible


class Softmax(Step):
    names = (SOFTMAX_OP,)
    inherent = ("dimension",)
    find_end = linalg_end

    def __init__(self, result: Value, source: Value, output: Value, axis: int) -> None:
        super().__init__(SOFTMAX_OP, [result], [source, output])
        self.axis = axis

    @property
    def output(self) -> Value:
        return self.operands[1]

    @property
    def flops(self) -> int | None:
        """Each element goes through a maximum, a difference, an exponential, a sum and a quotient."""
        shapes = (value.type.shape for value in self.operands)
        return times(5, [second if first is None else first for first, second in zip(*shapes)])

    @classmethod
    def read(cls, op: OpSyntax) -> Step:
        written = [each for part in nodes(op.tree, "ins", "outs", "result_types") for each in type_list(part)]
        types = op.types if op.is_quoted else list(map(op.attributes.type, written))
        if len(types) not in (2, 3) or len(op.written_uses) != 2:  # on memrefs it has no result
            raise fail(op.tree, f"{SOFTMAX_OP} takes one input and one output")
        result, (source, output) = op.signature(types[-1], *types[:2])
        return cls(result, source, output, op.integer("dimension"))

    def is_well_typed(self) -> bool:
        source, output = self.source.type, self.output.type
        return (
            source._replace(shape=output.shape) == output == self.result.type
            and source.kind == "tensor"
            and are_compatible(source.shape, output.shape)
            and 0 <= self.axis < source.rank
            and has_infinity_and_nan(source.element)
        )

    def evaluate(self, side: Side, *operands: Tensor) -> Sequence[Tensor]:
        source, output = operands
        for first, second in zip(source.shape, output.shape):
            side.need_equal(first, second)
        source = side.resolved(source)
        if ZERO in source.shape:
            return [output]
        row = list(axes(source.shape)[self.axis].loops)
        return [Tensor(output.type, source.shape, softmax(side.algebra, source.term, row))]

    def printed(self, printer: Printer) -> str:
        ins, outs = (printer.typed([value]) for value in self.operands)
        clauses = f"dimension({self.axis}) ins({ins}) outs({outs}) -> {printer.type(self.result)}"
        custom = f" {printer.attributes} {clauses}" if printer.attributes else f" {clauses}"
        return printer.op(self.name, self.operands, self.result, custom, f"dimension = {self.axis} : i64")

    @property
    def viewed(self) -> Sequence[Value]:
        return [self.output]
