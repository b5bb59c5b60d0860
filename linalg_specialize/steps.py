"""What a rewrite may write: calls of catalog ops, and the few other ops that prepare their operands."""

from __future__ import annotations

from typing import NamedTuple

from .catalog.entry import Call
from .ir.payload import Expr, Value

# Stands in new values' names for a number that the printer makes unique in the file. No decoded text holds it.
FRESH = "\ud800"


class LinalgStep(NamedTuple):
    results: tuple[Value, ...]
    call: Call
    reorders_reductions: bool = False

    @property
    def operands(self) -> tuple[Value, ...]:
        return self.call.inputs + self.call.outputs


class ScalarStep(NamedTuple):
    """A constant, or one payload op whose operands are values."""

    result: Value
    expr: Expr

    @property
    def operands(self) -> tuple[Value, ...]:
        return tuple(arg.value for arg in self.expr.args if arg.value)


class DimStep(NamedTuple):
    result: Value
    source: Value
    axis: Value

    @property
    def operands(self) -> tuple[Value, ...]:
        return (self.source, self.axis)


class EmptyStep(NamedTuple):
    result: Value
    operands: tuple[Value, ...]  # the dynamic extents


class ReshapeStep(NamedTuple):
    """`collapse_shape` or `expand_shape`, as the ranks say. `sizes` are an expansion's dynamic extents."""

    result: Value
    source: Value
    groups: tuple[tuple[int, ...], ...]
    sizes: tuple[Value, ...] = ()

    @property
    def operands(self) -> tuple[Value, ...]:
        return (self.source, *self.sizes)


Step = LinalgStep | ScalarStep | DimStep | EmptyStep | ReshapeStep
