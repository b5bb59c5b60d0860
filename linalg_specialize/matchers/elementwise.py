"""out[...] = f(a[...], b[...])  ->  a named elementwise op, or linalg.elementwise"""

from __future__ import annotations

from collections.abc import Iterator
from functools import lru_cache

from ..analysis.patterns import is_one
from ..catalog.entry import Call
from ..catalog.functions import FUNCTIONS
from ..catalog.ops import NAMED_ELEMENTWISE, OPS
from ..ir.affine import positions
from ..ir.structured import Operand, StructuredOp
from ..ir.types import ElementClass, element_class


def applications(op: StructuredOp) -> Iterator[tuple[str, list[Operand]]]:
    """Each function that the payload may be, with its operands. A reciprocal comes before a division."""
    if len(op.outputs) != 1 or op.reduction_loops:
        return
    result = op.yields[0]
    for name in _functions_of(result.op, element_class(result.type)):
        function = FUNCTIONS[name]
        reads = [op.operand_of(arg) for arg in result.args]
        if name == "reciprocal" and not is_one(op, result.args[0]):
            continue
        if name == "square" and reads[0] != reads[1]:
            continue
        # Those two have one operand fewer than their scalar op: its last.
        operands = [read for read in reads[-function.arity :] if read]
        if len(operands) == function.arity:
            yield name, operands


@lru_cache(2**8)
def _functions_of(scalar_op: str, kind: ElementClass) -> list[str]:
    return [name for name, function in FUNCTIONS.items() if function.ops.get(kind) == scalar_op]


def named(op: StructuredOp) -> Iterator[Call]:
    for name, operands in applications(op):
        if name in NAMED_ELEMENTWISE and all(_is_aligned(operand, op.outs[0]) for operand in operands):
            yield Call(NAMED_ELEMENTWISE[name], tuple(operand.value for operand in operands), op.outputs)


def _is_aligned(operand: Operand, output: Operand) -> bool:
    """Whether it is read where the output is written. On an axis of extent 1, any index gives the same element."""
    if operand.map == output.map:
        return True
    shape = output.value.type.shape
    axes = zip(operand.map.results, output.map.results, shape)
    return operand.value.type.shape == shape and all(read == written or extent == 1 for read, written, extent in axes)


def category(op: StructuredOp) -> Iterator[Call]:
    for name, operands in applications(op):
        # The loops are numbered as the output has them, or else they keep their numbers.
        orders = [op.maps[-1].projection() or (), tuple(range(op.loop_count))] if op.maps[-1].is_permutation else []
        for order in dict.fromkeys(orders):
            maps = tuple(operand.map.renumbered(positions(order)) for operand in (*operands, op.outs[0]))
            yield Call(OPS["elementwise"], tuple(operand.value for operand in operands), op.outputs, name, maps)
