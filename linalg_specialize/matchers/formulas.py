"""Ops whose formula fixes their maps: contractions, convolutions and pooling.

Each loop is read off the first axis that it indexes, so no permutation of loops is ever tried.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import islice, product

from ..analysis.patterns import operands_read
from ..catalog.entry import Call, OpDef
from ..catalog.formula import Subscript
from ..catalog.ops import FORMULA_OPS
from ..ir.affine import AffineExpr
from ..ir.structured import Operand, StructuredOp
from .contraction import with_own_maps
from .signs import with_signs

_MOST_ASSIGNMENTS = 1024


def named(op: StructuredOp) -> Iterator[Call]:
    if len(op.outputs) != 1 or not op.reduction_loops:
        return
    reads = operands_read(op)
    has_window = any(len(result.terms) > 1 for read in reads for result in read.map.results)
    for entry in FORMULA_OPS:
        if len(entry.loops) != op.loop_count or entry.formula.has_window != has_window:
            continue
        for operands in _assignments(op, entry, reads):
            if call := _fit(op, entry, operands):
                yield from with_signs(op, call)
        if entry.map_choices:
            yield from with_own_maps(op, entry)


def _assignments(op: StructuredOp, entry: OpDef, reads: list[Operand]) -> Iterator[tuple[Operand, ...]]:
    """The ways to give each of the formula's inputs an operand of its rank, such that everything read is used."""
    formula = entry.formula
    names_read = formula.reads
    if len(formula.output) != op.outputs[0].type.rank or len(reads) > len(names_read):
        return
    choices = [
        [operand for operand in (reads if name in names_read else op.ins) if operand.value.type.rank == len(axes)]
        for name, axes in formula.inputs.items()
    ]
    for operands in islice(product(*choices), _MOST_ASSIGNMENTS):
        if {operand for name, operand in zip(formula.inputs, operands) if name in names_read} == set(reads):
            yield operands


def _fit(op: StructuredOp, entry: OpDef, operands: Sequence[Operand]) -> Call | None:
    """The call with these inputs, if the op indexes them and its output as the formula does."""
    formula = entry.formula
    indices: list[tuple[Subscript, AffineExpr]] = []  # each axis of the formula, with the op's index on it
    for axes, operand in zip((*formula.inputs.values(), formula.output), (*operands, op.outs[0])):
        indices += zip(axes, operand.map.results)

    loops: dict[int, int] = {}  # the op's loop for each loop of the formula
    for axis, index in indices:
        if axis.window is None:
            loop = index.loop
            if loop is None or loops.setdefault(axis.loop, loop) != loop:
                return None

    strides, dilations = [], []
    for axis, index in indices:
        if axis.window is not None:
            factors = index.coefficients or {}
            if factors.keys() != {loops[axis.loop], loops[axis.window]}:
                return None
            strides.append(factors[loops[axis.loop]])
            dilations.append(factors[loops[axis.window]])

    def attribute(factors: list[int]) -> tuple[int, ...]:
        """An op without the attribute needs none for ones. Other factors stay, so that the call is refused."""
        return tuple(factors) if formula.stride_count or set(factors) - {1} else ()

    inputs = tuple(operand.value for operand in operands)
    return Call(entry, inputs, op.outputs, strides=attribute(strides), dilations=attribute(dilations))
