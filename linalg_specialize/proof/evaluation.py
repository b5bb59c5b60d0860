"""What each kind of step computes."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Sequence
from typing import NamedTuple

from ..ir.payload import Value
from ..ir.reason import Refusal
from ..ir.scalar_ops import MAY_TRAP
from ..ir.types import Type
from ..steps import (
    DimStep,
    EmptyStep,
    FlatReshapeStep,
    KnownStep,
    ReshapeStep,
    ScalarStep,
    ShapeStep,
    SoftmaxStep,
    StructuredStep,
)
from ..terms.equalities import EMPTY, Extent, product
from ..terms.integers import Part, loops_in, total
from ..terms.loop_nest import outputs_after
from ..terms.loops import bindings
from ..terms.side import Side
from ..terms.softmax import softmax
from ..terms.tensors import Tensor, axes, is_too_large, kept_small, loops_over
from ..terms.terms import GIVEN, POSITION, UNDEFINED, Term, Terms

_ONE_OF = "tensor.from_elements"  # of its arguments, the one at the position that the last gives


class Write(NamedTuple):
    """A memref, and what it holds afterwards. Within `contents`, a memref stands for what it held before."""

    memref: Tensor
    contents: Tensor

    @property
    def effect(self) -> Hashable:
        """Equal for writes that leave the same in memory, through whatever views."""
        if EMPTY in self.memref.shape or self.contents.term == self.memref.term:
            return None
        binding = bindings([self.memref.term, self.contents.term], loops_over(self.memref.shape))[0]
        return binding.body, binding.indices


class Outcome(NamedTuple):
    results: list[Tensor]
    writes: list[Write]


def evaluate(side: Side, step: KnownStep, lookup: Callable[[Value], Tensor]) -> Outcome:
    def tensor_of(value: Value) -> Tensor:
        return resolved(side, lookup(value))

    match step:
        case StructuredStep(_, op):
            after = outputs_after(side, op, tensor_of)
            writes = [Write(tensor_of(out), each) for out, each in zip(op.outputs, after) if out.type.kind == "memref"]
            return Outcome([each for each in after if each.type.kind == "tensor"], writes)
        case SoftmaxStep():
            result = _softmax(side, tensor_of(step.source), tensor_of(step.output), step.axis)
        case ScalarStep():
            result = _scalar(side, step, tensor_of)
        case DimStep():
            # Not resolved: the size may feed the very check that keeps unequal extents from a later op.
            result = Tensor(step.result.type, (), _size(side, lookup(step.source), tensor_of(step.axis).term))
        case EmptyStep():
            shape = _shape(side, step.result.type, [tensor_of(size) for size in step.sizes])
            result = Tensor(step.result.type, shape, Term(side.algebra.terms.node(UNDEFINED, step.result.type.element)))
        case ReshapeStep():
            result = _reshaped(side, step, tensor_of(step.source), [tensor_of(size) for size in step.sizes])
        case ShapeStep():
            result = _from_elements(side, step.result.type, [tensor_of(size).term for size in step.sizes])
        case FlatReshapeStep():
            result = _flat_reshaped(side, step.result.type, tensor_of(step.source), tensor_of(step.shape))
    return Outcome([result], [])


def resolved(side: Side, tensor: Tensor) -> Tensor:
    """The tensor with the one spelling that equal extents share."""
    return tensor.with_shape(side.equalities.resolved_shape(tensor.shape))


def are_equal(side: Side, first: Tensor, second: Tensor) -> bool:
    first, second = resolved(side, first), resolved(side, second)
    if first.type != second.type or not all(map(side.equalities.hold, first.shape, second.shape)):
        return False
    return EMPTY in first.shape or first.term.equals(second.with_shape(first.shape).term)


def _shape(side: Side, type: Type, sizes: Sequence[Tensor]) -> tuple[Extent, ...]:
    dynamic = iter([side.equalities.resolved(side.algebra.terms.extent_of(size.term)) for size in sizes])
    return tuple(next(dynamic) if extent is None else Extent(extent) for extent in type.shape)


def _size(side: Side, tensor: Tensor, axis: Term) -> Term:
    number = side.algebra.terms.extent_of(axis)
    if number.symbols or not 0 <= number.factor < len(tensor.shape):
        return side.algebra.terms.applied("tensor.dim", "index", [axis, *map(side.algebra.terms.size_of, tensor.shape)])
    return side.algebra.terms.size_of(tensor.shape[number.factor])


def _scalar(side: Side, step: ScalarStep, tensor_of: Callable[[Value], Tensor]) -> Tensor:
    expr, type = step.expr, step.result.type
    if expr.literal:
        return Tensor(type, _shape(side, type, ()), side.algebra.terms.constant(expr.literal, expr.type))
    arguments = [tensor_of(argument.value).term for argument in expr.args if argument.value]
    if len(arguments) != len(expr.args) or not arguments:
        raise Refusal("payload", f"{expr} cannot stand outside a payload")
    term = side.algebra.computed(expr, arguments)
    if expr.op in MAY_TRAP:
        side.note_trap(term, [])
    side.note_flags(expr, arguments, term)
    return Tensor(type, (), term)


def _reshaped(side: Side, step: ReshapeStep, source: Tensor, sizes: Sequence[Tensor]) -> Tensor:
    pairs: list[tuple[Sequence[int], Sequence[int]]]
    if step.collapses:
        shape = tuple(product(source.shape[axis] for axis in group) for group in step.groups)
        pairs = [(group, (axis,)) for axis, group in enumerate(step.groups)]
    else:
        shape = _shape(side, step.result.type, sizes)
        pairs = [((axis,), group) for axis, group in enumerate(step.groups)]
        for extent, group in zip(source.shape, step.groups):
            side.need_equal(extent, product(shape[axis] for axis in group))
    view = Tensor(step.result.type, shape, source.regrouped(shape, pairs))
    if view.type.kind == "memref" and is_too_large(view.term):
        raise Refusal("shape", "its views are too tangled to tell which memref they show")
    return kept_small(side.algebra.terms, view)


def _from_elements(side: Side, type: Type, elements: Sequence[Term]) -> Tensor:
    shape = (Extent(len(elements)),)
    position = Term(side.algebra.terms.node(POSITION, "index"), axes(shape))
    return Tensor(type, shape, side.algebra.build(_ONE_OF, "index", [*elements, position]))


def _extent_at(terms: Terms, sizes: Tensor, axis: int) -> Extent:
    """One element of the shape operand of `tensor.reshape`."""
    position = total([Part(None, Extent(axis))])
    size = sizes.read([position])
    if size.node.op == _ONE_OF and size.indices == (position,) and axis < len(size.node.arguments) - 1:
        return terms.extent_of(size.arguments[axis])
    # A symbol has no indices, so an element that has some gets a node of its own.
    return terms.extent_of(Term(terms.node(GIVEN, "index", size)) if size.indices else size)


def _flat_reshaped(side: Side, type: Type, source: Tensor, sizes: Tensor) -> Tensor:
    terms, shape = side.algebra.terms, []
    for axis, static in enumerate(type.shape):
        extent = _extent_at(terms, sizes, axis)
        if static is not None:
            side.need_equal(extent, Extent(static))
        shape.append(side.equalities.resolved(extent) if static is None else Extent(static))
    side.need_equal(product(source.shape), product(shape))
    term = source.regrouped(tuple(shape), [(range(len(source.shape)), range(len(shape)))])
    return kept_small(terms, Tensor(type, tuple(shape), term))


def _softmax(side: Side, source: Tensor, output: Tensor, axis: int) -> Tensor:
    for first, second in zip(source.shape, output.shape):
        side.need_equal(first, second)
    source = resolved(side, source)
    if EMPTY in source.shape:
        return output
    row = list(loops_in([axes(source.shape)[axis]]))
    return Tensor(output.type, source.shape, softmax(side.algebra, source.term, row))
