"""The ops that the tool understands, each as one step from some values to others. Rewrites are made of them."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from .catalog.entry import Call
from .ir.payload import Expr, Value, transform, walk
from .ir.structured import StructuredOp

# Marks the names that the tool makes up. No name in a file can hold it.
FRESH = "@"

Groups = tuple[tuple[int, ...], ...]


class LinalgStep(NamedTuple):
    """A call of a catalog op, as a rule proposes it."""

    results: tuple[Value, ...]
    call: Call


class StructuredStep(NamedTuple):
    """A linalg op, as a release reads it."""

    results: tuple[Value, ...]
    op: StructuredOp


class SoftmaxStep(NamedTuple):
    result: Value
    source: Value
    output: Value
    axis: int


class ScalarStep(NamedTuple):
    """One payload op whose operands are values, or a constant. A constant tensor has one value throughout."""

    result: Value
    expr: Expr


class DimStep(NamedTuple):
    result: Value
    source: Value
    axis: Value


class EmptyStep(NamedTuple):
    result: Value
    sizes: tuple[Value, ...]  # the dynamic extents


class ReshapeStep(NamedTuple):
    """`collapse_shape` or `expand_shape`, as the ranks say. `sizes` are an expansion's dynamic extents."""

    result: Value
    source: Value
    groups: Groups
    sizes: tuple[Value, ...] = ()

    @property
    def collapses(self) -> bool:
        return self.result.type.rank < self.source.type.rank


class ShapeStep(NamedTuple):
    """`tensor.from_elements`, of the extents for a `FlatReshapeStep`."""

    result: Value
    sizes: tuple[Value, ...]


class FlatReshapeStep(NamedTuple):
    """`tensor.reshape`, which stands in for an `expand_shape` that MLIR cannot lower."""

    result: Value
    source: Value
    shape: Value


PlainStep = SoftmaxStep | ScalarStep | DimStep | EmptyStep | ReshapeStep | ShapeStep | FlatReshapeStep
Step = LinalgStep | PlainStep  # what can be printed
KnownStep = StructuredStep | PlainStep  # what can be evaluated


def results_of(step: Step | KnownStep) -> tuple[Value, ...]:
    return step.results if isinstance(step, LinalgStep | StructuredStep) else (step.result,)


def operands_of(step: Step | KnownStep) -> tuple[Value, ...]:
    """Every value that the step uses, also from within a payload."""
    match step:
        case LinalgStep(_, call):
            return (*call.inputs, *call.outputs, *_captures(call.body.yields if call.body else ()))
        case StructuredStep(_, op):
            return (*op.inputs, *op.outputs, *[node.value for node in op.nodes if node.value])
        case SoftmaxStep():
            return (step.source, step.output)
        case ScalarStep():
            return _captures([step.expr])
        case DimStep():
            return (step.source, step.axis)
        case EmptyStep() | ShapeStep():
            return step.sizes
        case FlatReshapeStep():
            return (step.source, step.shape)
        case ReshapeStep():
            return (step.source, *step.sizes)


def _captures(roots: Iterable[Expr]) -> tuple[Value, ...]:
    return tuple([node.value for node in walk(roots) if node.value])


Change = Callable[[Value], Value]


def with_values(step: Step, change: Change) -> Step:
    """The step with each value that it uses or defines changed."""
    if isinstance(step, LinalgStep):
        return LinalgStep(tuple(map(change, step.results)), call_with_values(step.call, change))
    return _plain_with_values(step, change)


def known_with_values(step: KnownStep, change: Change) -> KnownStep:
    if not isinstance(step, StructuredStep):
        return _plain_with_values(step, change)
    return StructuredStep(tuple(map(change, step.results)), op_with_values(step.op, change))


def op_with_values(op: StructuredOp, change: Change) -> StructuredOp:
    inputs, outputs = tuple(map(change, op.inputs)), tuple(map(change, op.outputs))
    captures = (node.value for node in op.nodes if node.value)
    if (inputs, outputs) == (op.inputs, op.outputs) and all(change(value) == value for value in captures):
        return op
    payload = op.payload._replace(yields=_with_captures(op.yields, change))
    return StructuredOp(inputs, outputs, op.maps, op.iterators, payload)


def call_with_values(call: Call, change: Change) -> Call:
    body = call.body and call.body._replace(yields=_with_captures(call.body.yields, change))
    return call._replace(inputs=tuple(map(change, call.inputs)), outputs=tuple(map(change, call.outputs)), body=body)


def _plain_with_values(step: PlainStep, change: Change) -> PlainStep:
    result = change(step.result)
    match step:
        case SoftmaxStep():
            return SoftmaxStep(result, change(step.source), change(step.output), step.axis)
        case ScalarStep():
            return ScalarStep(result, *_with_captures([step.expr], change))
        case DimStep():
            return DimStep(result, change(step.source), change(step.axis))
        case EmptyStep() | ShapeStep():
            return step._replace(result=result, sizes=tuple(map(change, step.sizes)))
        case FlatReshapeStep():
            return FlatReshapeStep(result, change(step.source), change(step.shape))
        case ReshapeStep():
            return ReshapeStep(result, change(step.source), step.groups, tuple(map(change, step.sizes)))


def _with_captures(roots: Sequence[Expr], change: Change) -> tuple[Expr, ...]:
    if not _captures(roots):
        return tuple(roots)
    return transform(roots, lambda node: node.with_value(change(node.value)) if node.value else node)
