"""out[kept] = combine(out[kept], in[all]), for each result  ->  linalg.reduce"""

from __future__ import annotations

from collections.abc import Iterator

from ..analysis.patterns import accumulated, uncast
from ..catalog.entry import Call
from ..catalog.ops import OPS
from ..ir.payload import INIT, INPUT, Expr, Payload
from ..ir.structured import StructuredOp


def named(op: StructuredOp) -> Iterator[Call]:
    if not op.reduction_loops:
        return
    sources, yields = [], []
    for position, result in enumerate(op.yields):
        term = accumulated(result, position)
        source = term and op.operand_of(uncast(term))
        if not (term and source and source.map.is_permutation):
            return
        element = Expr(INPUT, source.value.type.element, position=position)
        if term.args:  # the element is cast
            element = Expr(term.op, term.type, [element])
        accumulator = Expr(INIT, result.type, position=position)
        yields.append(Expr(result.op, result.type, [element if arg is term else accumulator for arg in result.args]))
        sources.append(source)
    inputs = tuple(source.value for source in sources)
    axes = tuple(axis for axis, index in enumerate(sources[0].map.results) if index.loop in op.reduction_loops)
    body = Payload(tuple(value.type.element for value in inputs + op.outputs), tuple(yields))
    yield Call(OPS["reduce"], inputs, op.outputs, axes=axes, body=body)
