"""out[...] = in[...], perhaps cast  ->  fill, copy, transpose or broadcast"""

from __future__ import annotations

from collections.abc import Iterator

from ..analysis.patterns import added_axes, operands_read, permutation_between
from ..catalog.entry import Call
from ..catalog.ops import OPS
from ..ir.scalar_ops import CONVERSIONS
from ..ir.structured import StructuredOp
from .signs import with_signs

_CAST_OPS = CONVERSIONS | {"complex.create", "complex.re", "complex.im"}


def named(op: StructuredOp) -> Iterator[Call]:
    if len(op.outputs) != 1:
        return
    if op.yields[0].is_init():
        yield Call(OPS["copy"], op.outputs, op.outputs)
    if op.reduction_loops or any(node.op not in _CAST_OPS for node in op.nodes if node.args):
        return
    reads = operands_read(op, with_inits=True)
    if not reads:
        return
    source, output = reads[0], op.outs[0]
    inputs = (source.value,)
    is_scalar = source.value.type.kind == "scalar"
    if is_scalar:
        yield Call(OPS["fill"], inputs, op.outputs)
    if is_scalar or source.map == output.map:
        yield from with_signs(op, Call(OPS["copy"], inputs, op.outputs))
    elif order := permutation_between(source, output):
        yield Call(OPS["transpose"], inputs, op.outputs, axes=order)
    elif added := added_axes(source, output):
        yield Call(OPS["broadcast"], inputs, op.outputs, axes=added)
