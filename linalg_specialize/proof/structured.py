"""The terms of a structured op."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Sequence
from typing import NamedTuple

from ..ir.payload import INIT, LOOP_INDEX, Expr, Value, walk
from ..ir.reason import Refusal
from ..ir.scalar_ops import MAY_TRAP
from ..ir.structured import PARALLEL, Operand, StructuredOp
from .extents import EMPTY, ONE, Extent
from .indices import ZERO, Index, Loop, from_affine, index_of, lone_loop
from .side import Side
from .softmax import as_softmax
from .tensors import Tensor, any_element, axes, kept_small
from .terms import POSITION, Term


class _Access(NamedTuple):
    """The element of an operand that one iteration touches."""

    tensor: Tensor
    indices: tuple[Index, ...]
    element: Term


def outputs_after(side: Side, op: StructuredOp, tensor_of: Callable[[Value], Tensor]) -> list[Tensor]:
    """What each output holds once the op has run."""
    if op.payload.unreadable:
        raise Refusal(*op.payload.unreadable)
    extents = [_loop_extent(side, [tensor_of(value).shape[axis] for value, axis in each]) for each in op.axes_of_loops]
    if EMPTY in extents:
        return [tensor_of(output) for output in op.outputs]
    return _LoopNest(side, op, tensor_of, extents).outputs()


def _loop_extent(side: Side, axes: Sequence[Extent]) -> Extent:
    for other in axes[1:]:
        side.need_equal(axes[0], other)
    return side.equalities.resolved(axes[0])


class _LoopNest:
    """Forgiven: how loops are numbered, loops of extent 1, the order of inputs, and whatever no yield reaches."""

    def __init__(
        self, side: Side, op: StructuredOp, tensor_of: Callable[[Value], Tensor], extents: Sequence[Extent]
    ) -> None:
        self._side = side
        self._op = op
        self._tensor_of = tensor_of
        self._indices: list[Index] = []  # of all the op's loops
        self._loops: list[Loop] = []  # those that run more than once
        self._parallel: set[Loop] = set()
        for extent, iterator in zip(extents, op.iterators):
            loop = Loop(len(self._loops), extent)
            self._indices.append(index_of(loop))
            if extent != ONE:
                self._loops.append(loop)
                self._parallel.update([loop] if iterator == PARALLEL else [])
        self._reduced = [loop for loop in self._loops if loop not in self._parallel]
        self._nodes = walk(op.yields)
        self._accesses = {operand: self._access(operand) for operand in op.operands}
        self._outputs = [self._accesses[output] for output in op.outs]
        in_order = self._reads_what_it_writes()
        # An output is regular if each of its elements belongs to one iteration of the parallel loops.
        self._is_regular = [not in_order and self._covers_once(output) for output in self._outputs]

    def _access(self, operand: Operand) -> _Access:
        tensor = self._tensor_of(operand.value)
        indices = tuple([from_affine(result, self._indices) for result in operand.map.results])
        for index, extent in zip(indices, tensor.shape):
            self._side.note_access(index, extent, self._loops)
        return _Access(tensor, indices, tensor.read(indices))

    def _covers_once(self, output: _Access) -> bool:
        loops = [lone_loop(index) for index in output.indices if index != ZERO]
        extents = [
            extent for index, extent in zip(output.indices, output.tensor.shape) if index != ZERO or extent != ONE
        ]
        if len(loops) != len(self._parallel) or set(loops) != self._parallel or len(extents) != len(loops):
            return False
        return all(loop and self._side.equalities.hold(loop.extent, extent) for loop, extent in zip(loops, extents))

    def _reads_what_it_writes(self) -> bool:
        """Whether one iteration may see what another wrote to a memref. Different memrefs are taken not to overlap."""
        written = [output for output in self._outputs if output.tensor.type.kind == "memref"]
        if not written:
            return False
        if len({output.element.node for output in written}) < len(written):
            return True
        operands = [self._op.operand_of(node) for node in self._nodes if node.op != INIT]
        reads = [self._accesses[operand].element for operand in operands if operand and operand in self._accesses]
        return any(
            read.node is output.element.node
            and (read != output.element or self._reduced or not self._covers_once(output))
            for output in written
            for read in reads
        )

    def outputs(self) -> list[Tensor]:
        terms: dict[Expr, Term] = {}
        for node in self._nodes:
            terms[node] = self._term(node, [terms[argument] for argument in node.args])
        steps = [terms[result] for result in self._op.yields]
        for node in self._nodes:
            if node.op in MAY_TRAP:
                self._note_trap(terms[node], steps)
        return [self._output(position, steps) for position in range(len(steps))]

    def _term(self, node: Expr, arguments: list[Term]) -> Term:
        algebra = self._side.algebra
        if arguments:
            term = algebra.build(node.op, node.type, arguments, node.detail)
            return as_softmax(algebra, term, self._loops) or term
        if node.literal:
            return algebra.terms.constant(node.literal, node.type)
        if node.op == LOOP_INDEX:
            index = self._indices[node.position]
            return Term(algebra.terms.node(POSITION, node.type), (index,)) if index else algebra.terms.size_of(EMPTY)
        # Only an element that is visited once still has its initial value when the payload reads it.
        if node.op == INIT and (self._reduced or not self._is_regular[node.position]):
            return algebra.terms.accumulator(node.position, node.type)
        operand = self._op.operand_of(node)
        assert operand
        return (self._accesses.get(operand) or self._access(operand)).element

    def _output(self, position: int, steps: Sequence[Term]) -> Tensor:
        terms, output = self._side.algebra.terms, self._outputs[position]
        tensor, step = output.tensor, steps[position]
        if step.node is terms.accumulator(position, step.node.type).node:
            return tensor
        if not self._is_regular[position] or (step.node.accumulators and not all(self._is_regular)):
            identity = (position, self._in_order(steps))
            return tensor._replace(term=any_element(terms, "loop nest", step.node.type, identity, tensor.shape))
        if self._reduced:
            step = self._side.algebra.reductions.reduced(position, steps, self._starts, self._reduced)
        loops = map(lone_loop, output.indices)
        term = step.at({loop.number: axis for loop, axis in zip(loops, axes(tensor.shape)) if loop})
        return kept_small(terms, tensor._replace(term=term))

    @property
    def _starts(self) -> list[Term]:
        return [output.element for output in self._outputs]

    def _in_order(self, steps: Sequence[Term]) -> Hashable:
        """All that there is to an irregular op. It equals only an op with the same loops in the same order."""
        outputs = tuple((output.indices, output.tensor.term) for output in self._outputs)
        return tuple(self._loops), tuple(self._reduced), outputs, tuple(steps)

    def _note_trap(self, division: Term, steps: Sequence[Term]) -> None:
        """A division of running values is known by the whole run that leads up to it."""
        algebra = self._side.algebra
        if division.node.accumulators and all(self._is_regular):
            division = algebra.reductions.reduced(
                len(steps), [*steps, division], [*self._starts, division], self._reduced
            )
        elif division.node.accumulators:
            division = Term(algebra.terms.node("loop nest", division.node.type, self._in_order([*steps, division])))
        self._side.note_trap(division, self._loops)
