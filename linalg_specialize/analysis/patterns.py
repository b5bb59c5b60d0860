"""The shapes of payloads and maps that both the matchers and the public questions look for."""

from __future__ import annotations

from ..ir.payload import INIT, Expr, Value, walk
from ..ir.scalar_ops import CONVERSIONS
from ..ir.structured import Operand, StructuredOp


def uncast(node: Expr) -> Expr:
    """The value beneath any conversions."""
    while node.op in CONVERSIONS:
        node = node.args[0]
    return node


def accumulated(result: Expr, position: int = 0) -> Expr | None:
    """The `x` of a yield `combine(accumulator, x)` or `combine(x, accumulator)`."""
    others = [arg for arg in result.args if not arg.is_init(position)]
    return others[0] if len(result.args) == 2 and len(others) == 1 else None


def operands_read(op: StructuredOp, *, with_inits: bool = False) -> list[Operand]:
    """The distinct operands and captured scalars that the yields depend on, in order of use."""
    leaves = (node for node in walk(op.yields) if with_inits or node.op != INIT)
    return list(dict.fromkeys(filter(None, map(op.operand_of, leaves))))


def read_while_written(op: StructuredOp) -> Value | None:
    """An output memref that is an input too, such that one iteration may read what another wrote."""
    for output in op.outs:
        if output.value.type.kind == "memref" and output.value in op.inputs:
            for read in operands_read(op):
                if output.value is read.value and (read.map != output.map or op.reduction_loops):
                    return output.value
    return None


def is_one(op: StructuredOp, node: Expr) -> bool:
    constant = op.constant_of(node)
    return constant is not None and constant.value == 1


def permutation_between(source: Operand, output: Operand) -> tuple[int, ...] | None:
    """For each output axis, the source axis that it copies."""
    if not (source.map.is_permutation and output.map.is_permutation):
        return None
    return tuple(map(source.map.results.index, output.map.results))


def added_axes(source: Operand, output: Operand) -> tuple[int, ...] | None:
    """The output axes that the source lacks, if its own axes keep their order."""
    kept = tuple(result for result in output.map.results if result in source.map.results)
    if not output.map.is_permutation or kept != source.map.results:
        return None
    return tuple(axis for axis, result in enumerate(output.map.results) if result not in kept)
