"""Which of a graph's sizes and dynamic extents are equal, or products of one another, by how they are computed.

A reshape of `?x?` elements into `?x4x?` says nothing of which size is which. The ops that computed its sizes do.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from contextlib import suppress

from ..graph.memory import Memory
from ..graph.nodes import Op, Variable
from ..ir.payload import Value
from ..ir.reason import Refusal
from ..ir.types import Type
from ..ops.linalg import Linalg
from ..ops.sizes import FromElements
from ..ops.softmax import Softmax
from ..records import NamedTuple
from ..terms.algebra import Algebra
from ..terms.equalities import Equalities
from ..terms.index_arithmetic import SIZE_TYPES, cannot_wrap
from ..terms.integers import Integer, Symbol, alone, integer, product
from ..terms.ranges import is_negative
from ..terms.side import Side
from ..terms.tensors import Tensor, any_element, given
from ..terms.terms import GIVEN, Term, Terms


class Size(NamedTuple):
    """A number times some unknown sizes, which are numbered as they come."""

    factor: int
    unknowns: tuple[Symbol, ...]

    def whole(self, terms: Terms) -> Integer:
        symbols = (terms.symbol(Term(terms.node(GIVEN, "index", (Size, each))), each.least) for each in self.unknowns)
        return product([integer(self.factor), *symbols])


class KnownSizes:
    def __init__(self, ops: Iterable[Op], memory: Memory) -> None:
        self._memory = memory
        self._algebra = Algebra(frozenset())
        self._terms = self._algebra.terms
        self._tensors: dict[Variable, Tensor] = {}
        for op in ops:
            with suppress(Refusal):
                self._add(op)

    def of(self, values: Iterable[tuple[Variable, Type]]) -> tuple[tuple[Size, ...], ...]:
        """For each value, its dynamic extents, or else the size that it is."""
        tensors = [self._tensor(*value) for value in values]
        extents = {extent for tensor in tensors for extent in tensor.shape}
        unknowns: dict[Integer, Symbol] = {}

        def unknown(whole: Integer) -> Symbol:
            is_natural = whole in extents or (cannot_wrap(whole) and is_negative(whole) is False)
            return unknowns.setdefault(whole, Symbol(len(unknowns), 0 if is_natural else None))

        def size(whole: Integer) -> Size:
            if len(whole.parts) != 1 or whole.parts[0][1] < 0:
                return Size(1, (unknown(whole),))
            atoms, factor = whole.parts[0]
            return Size(factor, tuple(sorted(unknown(alone(atom)) for atom in atoms)))

        return tuple([tuple(map(size, self._wholes(tensor))) for tensor in tensors])

    def _wholes(self, tensor: Tensor) -> list[Integer]:
        if tensor.type.kind == "scalar" and tensor.type.element in SIZE_TYPES:
            return list(filter(None, [self._terms.integer_of(self._algebra.as_index(tensor.term))]))
        return [extent for extent, static in zip(tensor.shape, tensor.type.shape) if static is None]

    def _tensor(self, variable: Variable, type: Type) -> Tensor:
        known = self._tensors.get(variable)
        return known if known and known.type == type else given(self._terms, variable, type)

    def _operand(self, op: Op, value: Value) -> Tensor:
        """A tensor that views a buffer may hold something else for each op that reads it."""
        variable = op.variable(value)
        type, shape, term = self._tensor(variable, value.type.filled(op.site.extents))
        if type.kind != "scalar" and self._memory.views_a_buffer(variable):
            term = any_element(self._terms, GIVEN, type.element, (variable, op), shape)
        return Tensor(type, shape, term)

    def _add(self, op: Op) -> None:
        step = op.step
        if step is None:
            return
        types = [each.type.filled(op.site.extents) for each in step.results]
        holds_sizes = isinstance(step, FromElements) or any(each.kind == "scalar" for each in types)
        if not (holds_sizes or any(None in each.shape for each in types)):
            return
        is_structured = isinstance(step, Linalg | Softmax)
        operands = step.viewed if is_structured else step.operands
        results: Sequence[Tensor] = [self._operand(op, each) for each in operands]
        if not is_structured:
            # What this op needs to be equal is forgotten, as it holds only where the op has run.
            results = step.evaluate(Side(self._algebra, Equalities(), is_original=True), *results)
        for variable, (type, shape, term) in zip(op.results, results):
            own = term if holds_sizes else any_element(self._terms, GIVEN, type.element, variable, shape)
            self._tensors[variable] = Tensor(type, shape, own)
