"""What the variables of one spine hold."""

from __future__ import annotations

from collections.abc import Iterable

from ..graph.nodes import Block, Op, Variable
from ..ir.payload import Value, split_use
from ..ir.reason import Refusal
from ..ir.types import Type
from ..proof.evaluation import Write, evaluate
from ..steps import EmptyStep, KnownStep
from ..syntax.source import decode
from ..terms.algebra import Algebra
from ..terms.risks import Risk
from ..terms.side import Side
from ..terms.tensors import Tensor, any_element, given
from ..terms.terms import GIVEN, Node
from .spine import Spine


class Unproved(Exception):
    """An op cannot be followed, or needs what the original does not show."""

    def __init__(self, op: Op, message: str) -> None:
        super().__init__(message)
        self.op = op
        self.message = message


def step_of(op: Op) -> KnownStep | None:
    """What an op of a spine does. Weights, and ops that cannot be read, have none."""
    return op.kernel.step if op.kernel else None


def live_ops(roots: Iterable[Op]) -> set[Op]:
    """The ops with a step that the roots depend on, the roots included."""
    live: set[Op] = set()
    pending = list(roots)
    while pending:
        op = pending.pop()
        if op not in live and step_of(op):
            live.add(op)
            pending += _definers(op)
    return live


def _definers(op: Op) -> list[Op]:
    return [operand.definer for operand in op.operands if operand.definer]


class Values:
    """Runs the known ops of one spine, and keeps the term of each result.

    The result of a `sealed` op is equal only to another sealed one with the same term. No later op sees into it.
    """

    def __init__(self, spine: Spine, algebra: Algebra, sealed: frozenset[Op]) -> None:
        self.spine = spine
        self.writes: dict[Op, list[Write]] = {}
        self.risk_takers: dict[Risk, Op] = {}
        self.names: dict[Node, str] = {}  # for messages
        self._terms = algebra.terms
        self._storage = algebra.storage
        self._sealed = sealed
        self._tensors: dict[Variable, Tensor] = {}
        self._done: set[Op] = set()
        self._makers: dict[int, Op] = {}  # by the serial of a node

    def run(self, side: Side, ops: list[Op], needed_too: list[Op]) -> None:
        """Runs the ops of a stretch anew, in order.

        An op from later in the text runs when it is needed. That is forgotten afterwards, as its term may rest on
        extents that are equal only here.
        """
        self._done.difference_update(ops)
        # A stack in place of recursion, as chains of ops may be deep.
        pending = [*filter(step_of, needed_too), *reversed(ops)]
        waiting: set[Op] = set()  # for their definers; in a cycle, an op is not waited for twice
        ran = set()
        while pending:
            op = pending.pop()
            if op in self._done:
                continue
            needed = [
                each for each in _definers(op) if step_of(each) and each not in self._done and each not in waiting
            ]
            if needed and op not in waiting:
                waiting.add(op)
                pending += [op, *needed]
            else:
                self._run_op(side, op)
                ran.add(op)
        self._done -= ran.difference(ops)

    def _run_op(self, side: Side, op: Op) -> None:
        kernel = op.kernel
        assert kernel and kernel.step
        operands = dict(zip(map(split_use, kernel.operands), op.operands))

        def lookup(value: Value) -> Tensor:
            operand = operands[split_use(value.name)]
            tensor = self.tensor_of(operand, value.type)
            if (tensor.type.kind, tensor.type.shape) != (value.type.kind, value.type.shape):
                raise Refusal("operands", f"{decode(operand.spelling)} is {tensor.type}, but is used as {value.type}")
            return self.as_read_at(op.site.start, op.site.block, operand, tensor)

        known_nodes, known_risks = len(self._terms), len(side.risks)
        side.effects = self.spine.positions.get(op, 0)
        try:
            results, self.writes[op] = evaluate(side, kernel.step, lookup)
        except Refusal as refusal:
            raise Unproved(op, refusal.reason.message) from None
        self.risk_takers.update(dict.fromkeys(side.risks[known_risks:], op))
        self._makers.update(dict.fromkeys(range(known_nodes, len(self._terms)), op))
        self._done.add(op)
        for variable, tensor in zip(op.results, results):
            # An encoding may define what an empty tensor holds: a sparse one holds zeros.
            if op in self._sealed or (isinstance(kernel.step, EmptyStep) and tensor.type.layout):
                tensor = self._seal(tensor)
            self._tensors[variable] = tensor
            self.names.setdefault(tensor.term.node, decode(variable.spelling))

    def as_read_at(self, offset: int, block: Block, variable: Variable, tensor: Tensor) -> Tensor:
        """A tensor that views a buffer holds something else after each op that may write."""
        memory, maker = self.spine.program.memory, variable.definer.site if variable.definer else variable.owner
        if tensor.type.kind != "tensor" or maker is None or not memory.writes_before(self.spine.program.source.size):
            return tensor
        home, before = maker if isinstance(maker, Block) else maker.block, memory.writes_before(maker.start + 1)
        # Another block may run again after any write that follows.
        is_elsewhere = block is not home and not (block.is_entry and block.region is home.region)
        last = home.region.end if is_elsewhere and home.region.is_closed else offset
        if memory.writes_before(last) <= before or not memory.views_a_buffer(variable):
            return tensor
        when = (memory.writes_before(offset) - before, self.spine.block_starts.get(block) if is_elsewhere else None)
        return tensor._replace(term=self._terms.applied("tensor.reread", tensor.type.element, [tensor.term], when))

    def _seal(self, tensor: Tensor) -> Tensor:
        """A tensor of which nothing is known but the tensor that it stands for."""
        if tensor.type.kind == "memref":  # a view must show which memref it is a view of
            return tensor
        return tensor._replace(term=any_element(self._terms, GIVEN, tensor.type.element, tensor, tensor.shape))

    def type_of(self, variable: Variable) -> Type | None:
        """None unless a known op computes it."""
        return self._tensors[variable].type if variable in self._tensors else None

    def tensor_of(self, variable: Variable, type: Type) -> Tensor:
        """What a known op computed, or else a tensor that is known only by where it comes from."""
        if tensor := self._tensors.get(variable):
            return tensor
        tensor = given(self._terms, self.spine.identity(variable), type)
        if type.kind == "memref":
            self._storage.setdefault(tensor.term.node, self.spine.program.memory.storage(variable))
        self.names.setdefault(tensor.term.node, decode(variable.spelling))
        return tensor

    def maker_of(self, node: Node) -> Op | None:
        """The op that first computed a node, unless the other spine had it before."""
        return self._makers.get(node.serial)
