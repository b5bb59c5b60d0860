"""The terms of a structured op."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Sequence
from itertools import combinations

from ..catalog.views import may_overlap_itself
from ..ir.affine import AffineExpr, AffineMap
from ..ir.payload import INIT, INPUT, LOOP_INDEX, Expr, Value
from ..ir.reason import Refusal
from ..ir.storage import APART, may_overlap
from ..ir.structured import PARALLEL, StructuredOp
from ..records import NamedTuple
from .digits import from_affine
from .integers import ONE, ZERO, Integer
from .payloads import PayloadTerms
from .side import Side
from .tensors import MOST_INDICES, Extents, Tensor, any_element, axes, kept_small, loops_over
from .terms import ACCUMULATOR, Term, is_true

IRREGULAR = "loop nest"  # the kind of node for an op in which iterations may see each other's writes
# Passes fuse and split elementwise ops, but keep reductions. So two texts seal alike if they seal there first.
_MOST_INDICES_OF_A_REDUCTION = MOST_INDICES // 4


class _Access(NamedTuple):
    """The element of an operand that one iteration touches."""

    tensor: Tensor
    indices: tuple[Integer, ...]
    element: Term


def outputs_after(side: Side, op: StructuredOp, tensor_of: Callable[[Value], Tensor]) -> list[Tensor]:
    """What each output holds once the op has run."""
    if op.payload.unreadable:
        raise Refusal(*op.payload.unreadable)
    tensors = list(map(tensor_of, op.inputs + op.outputs))
    extents = _loop_extents(side, op, tensors)
    if ZERO in extents:
        return tensors[len(op.inputs) :]
    return _LoopNest(side, op, tensors, extents, tensor_of).outputs()


def _loop_extents(side: Side, op: StructuredOp, tensors: Sequence[Tensor]) -> Extents:
    """All the axes that a loop indexes by itself must have its extent."""
    extents: dict[int, Integer] = {}
    for tensor, loops in zip(tensors, op.loops_of_axes):
        for extent, loop in zip(tensor.shape, loops):
            if loop is not None and extents.setdefault(loop, extent) != extent:
                side.need_equal(extents[loop], extent)
    if len(extents) < op.loop_count:
        raise Refusal("maps", "no operand gives one of its loops an extent")
    return side.equalities.resolved_shape(tuple([extents[loop] for loop in range(op.loop_count)]))


class _LoopNest:
    """Evaluates one structured op. An output's *update* is what the payload yields for it.

    Forgiven: how loops are numbered, loops of extent 1, the order of inputs, and whatever no yield reaches.
    """

    def __init__(
        self,
        side: Side,
        op: StructuredOp,
        tensors: Sequence[Tensor],
        extents: Extents,
        tensor_of: Callable[[Value], Tensor],
    ) -> None:
        self._side = side
        self._op = op
        self._tensor_of = tensor_of
        self._indices = axes(extents)  # of all the op's loops
        self._loops = loops_over(extents)  # those that run more than once
        self._reduced = [
            index.loop for index, kind in zip(self._indices, op.iterators) if index.loop and kind != PARALLEL
        ]
        self._accesses = list(map(self._operand_access, tensors, op.maps, op.loops_of_axes))
        self._outputs = self._accesses[len(op.inputs) :]
        self._starts = [output.element for output in self._outputs]
        # An output is regular if each of its elements belongs to one iteration of the parallel loops.
        self._is_regular = list(map(self._covers_once, self._outputs))
        if self._reads_what_it_writes():
            self._is_regular = [False] * len(self._outputs)

    def _operand_access(self, tensor: Tensor, indexing: AffineMap, loops: Sequence[int | None]) -> _Access:
        """The element that an iteration touches. An axis that a loop indexes by itself cannot be overrun."""
        indices = [
            self._checked_index(result, extent) if loop is None else self._indices[loop]
            for result, loop, extent in zip(indexing.results, loops, tensor.shape)
        ]
        return _Access(tensor, tuple(indices), self._side.read(tensor, indices))

    def _checked_index(self, result: AffineExpr, extent: Integer) -> Integer:
        index = from_affine(result, self._indices)
        self._side.note_access(index, extent, self._loops)
        return index

    def _covers_once(self, output: _Access) -> bool:
        parallel = {loop for loop in self._loops if loop not in self._reduced}
        for index, extent in zip(output.indices, output.tensor.shape):
            if index == ZERO and self._side.equalities.hold(extent, ONE):
                continue
            loop = index.loop
            if loop is None or loop not in parallel or not self._side.equalities.hold(loop.extent, extent):
                return False
            parallel.remove(loop)
        return not parallel

    def _reads_what_it_writes(self) -> bool:
        """Whether one iteration may see what another wrote to a memref."""
        written = [output.element for output in self._outputs if output.tensor.type.kind == "memref"]
        if not written:
            return False
        overlaps_itself = any(may_overlap_itself(output.tensor.type) for output in self._outputs)
        if overlaps_itself or any(self._may_overlap(*pair) for pair in combinations(written, 2)):
            return True
        reads = [self._accesses[node.position].element for node in self._op.nodes if node.op == INPUT]
        return any(
            self._may_overlap(read, output.element) and (read != output.element or self._reduced or not covers_once)
            for output, covers_once in zip(self._outputs, self._is_regular)
            if output.tensor.type.kind == "memref"
            for read in reads
        )

    def _may_overlap(self, first: Term, second: Term) -> bool:
        storage = self._side.algebra.storage
        return first.node is second.node or may_overlap(storage.get(first.node, APART), storage.get(second.node, APART))

    def outputs(self) -> list[Tensor]:
        side, payload = self._side, PayloadTerms(self._side, self._tensor_of, self._loops, self._leaf, self._starts)
        terms = payload.of(self._op.nodes)
        updates = [terms[result] for result in self._op.yields]
        payload.note_risks(lambda term: self._settled(term, updates))
        for condition in (terms[check] for check in self._op.payload.checks if not is_true(terms[check])):
            side.checks.append(side.risk("it asserts a condition", self._settled(condition, updates), self._loops))
        return [self._output(position, updates) for position in range(len(updates))]

    def _leaf(self, node: Expr) -> Term:
        algebra = self._side.algebra
        if node.op == LOOP_INDEX:
            return algebra.terms.number(self._indices[node.position])
        if node.op == INPUT:
            return self._accesses[node.position].element
        if node.op == INIT:
            # Only an element that is visited once still has its initial value when the payload reads it.
            if self._is_regular[node.position] and not self._reduced:
                return self._outputs[node.position].element
            return algebra.terms.accumulator(node.position, node.type)
        captured = self._op.operand_of(node)
        assert captured
        tensor = self._tensor_of(captured.value)
        return self._side.read(tensor, list(map(self._checked_index, captured.map.results, tensor.shape)))

    def _output(self, position: int, updates: Sequence[Term]) -> Tensor:
        terms, output = self._side.algebra.terms, self._outputs[position]
        tensor, update = output.tensor, updates[position]
        if (update.node.op, update.node.detail) == (ACCUMULATOR, position):
            return tensor
        if not self._is_regular[position] or (update.node.accumulators and not all(self._is_regular)):
            identity = (position, self._in_order(updates))
            return tensor._replace(term=any_element(terms, IRREGULAR, update.node.type, identity, tensor.shape))
        if self._reduced:
            update = self._reduction(position, updates, self._starts)
        if output.indices != axes(tensor.shape):
            pairs = zip(output.indices, axes(tensor.shape))
            update = update.at({index.loop.number: axis for index, axis in pairs if index.loop})
        most_indices = _MOST_INDICES_OF_A_REDUCTION if self._reduced else MOST_INDICES
        return kept_small(terms, Tensor(tensor.type, tensor.shape, update), most_indices)

    def _reduction(self, position: int, updates: Sequence[Term], starts: Sequence[Term]) -> Term:
        side = self._side
        return side.algebra.reductions.reduced(position, updates, starts, self._reduced, is_original=side.is_original)

    def _in_order(self, updates: Sequence[Term]) -> Hashable:
        """All that there is to an irregular op. It equals only an op with the same loops in the same order."""
        outputs = tuple(
            (output.tensor.term, *(axis for axis in zip(output.indices, output.tensor.shape) if axis != (ZERO, ONE)))
            for output in self._outputs
        )
        return tuple(self._loops), tuple(self._reduced), outputs, tuple(updates)

    def _settled(self, term: Term, updates: Sequence[Term]) -> Term:
        """A term of running values is known by the whole run that leads up to it."""
        terms = self._side.algebra.terms
        if not term.node.accumulators:
            return term
        if all(self._is_regular):
            # It is run as one more output. Nothing reads that output, so any start will do.
            return self._reduction(len(updates), [*updates, term], [*self._starts, terms.number(ZERO)])
        return Term(terms.node(IRREGULAR, term.node.type, self._in_order([*updates, term])))
