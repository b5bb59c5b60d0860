"""Runs steps on numbers. A structured op runs loop by loop, and any other by the term that its definition gives."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from itertools import product

from ..ir.affine import AffineExpr, constant
from ..ir.dense import Dense
from ..ir.payload import CAPTURE, GATHER, INIT, INPUT, Expr, Value, walk
from ..ir.reason import Refusal
from ..ir.scalar_ops import MAY_TRAP
from ..ir.structured import StructuredOp
from ..ir.types import Type, bit_width, element_class
from ..ops.linalg import Linalg
from ..ops.scalars import Scalar
from ..ops.step import Step
from ..records import NamedTuple
from ..terms.algebra import Algebra
from ..terms.equalities import Equalities
from ..terms.flags import is_flag
from ..terms.integers import Atom, Integer, Loop, Symbol
from ..terms.side import Side
from ..terms.tables import DenseTerms
from ..terms.tensors import Tensor, given, loops_over
from ..terms.terms import (
    ACCUMULATOR,
    FIRST_BOUND_LOOP,
    GIVEN,
    POSITION,
    REDUCTION,
    UNDEFINED,
    WHERE,
    Node,
    Term,
    Terms,
)
from .enclosures import Drift, Enclosure, applied

_COST_OF_A_NODE = 2  # of a term, at one element, in scalar ops


class Stuck(Exception):
    """The run has no certain result: an assert fails, an index is out of bounds, or it would take too long."""


class Array(NamedTuple):
    """A tensor, a scalar or a memref. Its elements are `cells[place]` for each place, so that views can share them."""

    type: Type  # with no dynamic extent
    cells: list[Enclosure]
    places: Sequence[int]

    @staticmethod
    def of(type: Type, elements: list[Enclosure]) -> Array:
        return Array(type, elements, range(len(elements)))

    @property
    def extents(self) -> list[int]:
        return [extent or 0 for extent in self.type.shape]

    @property
    def elements(self) -> list[Enclosure]:
        return [self.cells[place] for place in self.places]

    def place(self, indices: Sequence[int]) -> int:
        position = 0
        for index, extent in zip(indices, self.extents):
            if not 0 <= index < extent:
                raise Stuck
            position = position * extent + index
        return self.places[position]


class Machine:
    """`spend` is told of the scalar ops ahead, and may stop them.

    With `junk`, it makes one run, in which that gives what `tensor.empty` holds. Without, its values enclose all the
    runs that count as equal: with anything in an empty tensor, and with several reduction loops in any order.
    """

    def __init__(
        self, fastmath: frozenset[str], spend: Callable[[int], None], junk: Callable[[str], Enclosure] | None = None
    ) -> None:
        self._fastmath = fastmath - {"reassoc"}  # that only frees the order of loops
        self._junk = junk
        self.spend = spend
        self._known: dict[tuple[Node, tuple[int, ...]], Enclosure] = {}

    def run(self, step: Step, operands: Sequence[Array]) -> list[Array]:
        if isinstance(step, Linalg):
            return self._loop_nest(step.op, dict(zip(step.operands, operands)))
        if isinstance(step, Scalar) and not step.result.type.rank:
            values: dict[Expr, Enclosure] = {}
            for node in walk([step.expr]):
                values[node] = self._node(
                    node, [values[each] for each in node.args], (), dict(zip(step.operands, operands))
                )
            return [Array.of(step.result.type, [values[step.expr]])]
        if step.asserts:
            _require_true(operands[0].elements[0])
            return []
        side = Side(Algebra(frozenset()), Equalities(), is_original=False)
        tensors = [self._tensor(side.terms, at, array) for at, array in enumerate(operands)]
        try:
            results = step.evaluate(side, *tensors)
        except Refusal:
            raise Stuck from None
        if not all(map(is_flag, side.risks)):  # a flag can only make poison, but the rest may end the run
            raise Stuck
        self._known.clear()
        try:
            return [self._array(tensor, operands, is_flagged=bool(side.risks)) for tensor in results]
        except RecursionError:  # a region of hundreds of ops in a chain
            raise Stuck from None

    def _tensor(self, terms: Terms, position: int, array: Array) -> Tensor:
        """Sizes and indices must be known to the definition. Other elements are looked up afterwards."""
        if array.type.element == "index" or (array.type.rank == 1 and element_class(array.type.element) == "int"):
            elements = [each for each in array.elements if isinstance(each, int)]
            if len(elements) == len(array.places):
                size = (bit_width(array.type.element) + 7) // 8
                data = b"".join(
                    (each % (1 << bit_width(array.type.element))).to_bytes(size, "little") for each in elements
                )
                return DenseTerms(terms).tensor(Dense(array.type.element, data), array.type)
        return given(terms, position, array.type)

    def _array(self, tensor: Tensor, operands: Sequence[Array], *, is_flagged: bool) -> Array:
        extents = [extent.value for extent in tensor.shape]
        if any(extent is None or extent < 0 for extent in extents):
            raise Stuck
        type = tensor.type._replace(shape=tuple(extents))
        self.spend(work_for([extent or 0 for extent in extents]))
        points = [
            dict(enumerate(point))
            for point in product(*(range(loop.extent.value or 0) for loop in loops_over(tensor.shape)))
        ]
        if type.kind == "memref":
            places = [
                operands[0].place(_spread([_number(index, point) for index in tensor.term.indices], operands[0]))
                for point in points
            ]
            return Array(type, operands[0].cells, places)
        return Array.of(type, [None if is_flagged else self._value(tensor.term, point, operands) for point in points])

    def _value(
        self, term: Term, point: dict[int, int], operands: Sequence[Array], running: Enclosure = None
    ) -> Enclosure:
        node, indices = term.node, tuple(_number(index, point) for index in term.indices)
        if node.accumulators or node.op == UNDEFINED:
            return self._computed(term, indices, operands, running)
        if (node, indices) not in self._known:  # parts are shared, and a tree of them may be huge
            self._known[node, indices] = self._computed(term, indices, operands, running)
        return self._known[node, indices]

    def _computed(self, term: Term, indices: Sequence[int], operands: Sequence[Array], running: Enclosure) -> Enclosure:
        node = term.node
        self.spend(_COST_OF_A_NODE + len(indices))
        if node.op == GIVEN and isinstance(node.detail, int):
            return operands[node.detail].cells[operands[node.detail].place(_spread(indices, operands[node.detail]))]
        if isinstance(node.detail, Dense):
            return node.detail.element(indices[0]).value
        if node.op == UNDEFINED:
            return self._junk(node.type) if self._junk else None
        if node.constant or node.op in (POSITION, ACCUMULATOR):
            return node.constant.value if node.constant else indices[0] if indices else running
        inner = {~position: index for position, index in enumerate(indices)}
        if node.op == WHERE:
            guard, below, otherwise = node.arguments
            return self._value(below if _number(guard.indices[0], inner) < 0 else otherwise, inner, operands)
        if node.op == REDUCTION:  # of a softmax, along one loop
            (update, start), (loop,) = node.arguments, term.loops
            running = self._value(start, inner, operands)
            for index in range(loop.extent.value or 0):
                running = self._value(update, {**inner, FIRST_BOUND_LOOP: index}, operands, running)
            return running
        if not node.arguments or node.op == GATHER:
            return None
        op = Expr(
            node.op, node.type, [Expr(CAPTURE, each.node.type) for each in node.arguments], detail=str(node.detail)
        )
        return applied(op, [self._value(each, inner, operands, running) for each in node.arguments], self._fastmath)

    def _loop_nest(self, op: StructuredOp, arrays: dict[Value, Array]) -> list[Array]:
        inputs = [arrays[value] for value in op.inputs]
        outputs = [
            each if each.type.kind == "memref" else Array.of(each.type, each.elements)
            for each in map(arrays.__getitem__, op.outputs)
        ]
        extents = _loop_extents(op, inputs + outputs)
        self.spend(work_for(extents) * (len(op.nodes) + len(op.maps)))
        points = list(product(*map(range, extents)))
        accesses = [
            [array.place([_at(index, point) for index in indexing.results]) for point in points]
            for array, indexing in zip(inputs + outputs, op.maps)
        ]
        drifts = [
            Drift(result, [] if self._junk else [extents[loop] for loop in op.reduction_loops]) for result in op.yields
        ]
        for point, places in zip(points, zip(*accesses)):
            values: dict[Expr, Enclosure] = {}
            for node in op.nodes:
                if node.op in (INPUT, INIT):
                    position = node.position + len(inputs) * (node.op == INIT)
                    values[node] = (inputs + outputs)[position].cells[places[position]]
                else:
                    values[node] = self._node(node, [values[each] for each in node.args], point, arrays)
            for check in op.payload.checks:
                _require_true(values[check])
            for output, place, result, drift in zip(outputs, places[len(inputs) :], op.yields, drifts):
                drift.note(place, output.cells[place], values[result])
                output.cells[place] = values[result]
        for output, drift in zip(outputs, drifts):
            drift.widen(output.cells)
        return [output for output in outputs if output.type.kind == "tensor"]

    def _node(
        self, node: Expr, operands: list[Enclosure], point: Sequence[int], arrays: dict[Value, Array]
    ) -> Enclosure:
        if node.value:
            indices = [*(point[loop] for loop in node.loops), *(each for each in operands if isinstance(each, int))]
            if len(indices) != arrays[node.value].type.rank:
                raise Stuck
            return arrays[node.value].cells[arrays[node.value].place(indices)]
        if not operands:
            return node.literal.value if node.literal else point[node.position]
        result = applied(node, operands, self._fastmath)
        if result is None and (node.op in MAY_TRAP or node.op.startswith("affine.")):
            raise Stuck
        return result


def work_for(extents: Sequence[int]) -> int:
    """Of a walk over all indices. Where one extent is 0, the others are still counted through."""
    return math.prod(max(extent, 1) for extent in extents)


def _loop_extents(op: StructuredOp, arrays: Sequence[Array]) -> list[int]:
    extents: dict[int, int] = {}
    for array, loops in zip(arrays, op.loops_of_axes):
        for loop, extent in zip(loops, array.extents):
            if loop is not None and extents.setdefault(loop, extent) != extent:
                raise Stuck
    return [extents[loop] for loop in range(op.loop_count)]


def _require_true(condition: Enclosure) -> None:
    if condition != -1:
        raise Stuck


def _at(index: AffineExpr, point: Sequence[int]) -> int:
    return point[loop] if (loop := index.loop) is not None else index.substituted(list(map(constant, point))).offset


def _number(index: Integer, point: dict[int, int]) -> int:
    def value(atom: Atom) -> int:
        if isinstance(atom, Symbol):
            raise Stuck
        if isinstance(atom, Loop):
            return point[atom.number]
        quotient = _number(atom.source, point) // _number(atom.stride, point)
        return quotient % _number(atom.size, point) if atom.size else quotient

    return sum(factor * math.prod(map(value, atoms)) for atoms, factor in index.parts)


def _spread(long_indices: Sequence[int], array: Array) -> list[int]:
    """A term has no index for an axis of extent 1."""
    indices = iter(long_indices)
    return [0 if extent == 1 else next(indices) for extent in array.extents]
