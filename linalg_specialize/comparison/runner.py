"""Runs the known ops of one spine through the evaluator, each once the ops that it needs have run."""

from __future__ import annotations

from collections.abc import Iterable

from ..graph.nodes import Block, Op, Variable
from ..ir.payload import Value
from ..ir.reason import Refusal
from ..ir.types import Type
from ..proof.evaluator import Evaluator
from ..terms.algebra import Algebra
from ..terms.loop_nest import IRREGULAR
from ..terms.risks import Risk, compares_sizes
from ..terms.side import Side, Write
from ..terms.tensors import Tensor, any_element, given
from ..terms.terms import GIVEN, Node, nodes_in
from .constants import Table
from .spine import Spine


class Unproved(Exception):
    """An op cannot be followed, or needs what the original does not show."""

    def __init__(self, op: Op, message: str) -> None:
        super().__init__(message)
        self.op = op
        self.message = message


def live_ops(roots: Iterable[Op]) -> set[Op]:
    """The ops with a step that the roots depend on, the roots included."""
    live: set[Op] = set()
    pending = list(roots)
    while pending:
        op = pending.pop()
        if op not in live and op.step:
            live.add(op)
            pending += _definers(op)
    return live


def _definers(op: Op) -> list[Op]:
    return [operand.definer for operand in op.operands if operand.definer]


class Runner:
    """Where the result of one of the `sealable` ops has digits, no later op sees into it."""

    def __init__(self, spine: Spine, algebra: Algebra, sealable: frozenset[Op]) -> None:
        self.spine = spine
        self.values = Evaluator(self.unknown)
        self.writes: dict[Op, list[Write]] = {}
        self.risk_takers: dict[Risk, Op] = {}
        self.names: dict[Node, tuple[str, Tensor]] = {}  # for messages: the first value that has each node
        self.has_checked_sizes = False  # in a payload
        self._algebra = algebra
        self._terms = algebra.terms
        self._sealable = sealable
        self._done: set[Op] = set()
        self._makers: dict[int, Op] = {}  # by the serial of a node

    def run(self, side: Side, ops: list[Op], needed_too: list[Op]) -> None:
        """Runs the ops of a stretch anew, in order.

        An op from later in the text runs when it is needed. That is forgotten afterwards, as its term may rest on
        extents that are equal only here.
        """
        self._done.difference_update(ops)
        # A stack in place of recursion, as chains of ops may be deep.
        pending = [*(op for op in needed_too if op.step), *reversed(ops)]
        waiting: set[Op] = set()  # for their definers; in a cycle, an op is not waited for twice
        ran = set()
        while pending:
            op = pending.pop()
            if op in self._done:
                continue
            needed = [each for each in _definers(op) if each.step and each not in self._done and each not in waiting]
            if needed and op not in waiting:
                waiting.add(op)
                pending += [op, *needed]
            else:
                self._run_op(side, op)
                ran.add(op)
        self._done -= ran.difference(ops)

    def _run_op(self, side: Side, op: Op) -> None:
        assert op.step
        known_nodes, known_risks, known_checks = len(self._terms), len(side.risks), len(side.checks)
        tensors = self.values.tensors
        side.effects = self.spine.positions.get(op, 0)
        try:
            self.values.run(side, op.step, [self._operand(op, value) for value in op.step.operands], op.results)
        except Refusal as refusal:
            raise Unproved(op, refusal.reason.message) from None
        self.writes[op] = side.writes[-1]
        if op.kernel.writes_memory:
            side.risks[known_risks:] = [self._timed(each, side.effects) for each in side.risks[known_risks:]]
            side.checks[known_checks:] = [self._timed(each, side.effects) for each in side.checks[known_checks:]]
        self.has_checked_sizes |= any(map(compares_sizes, side.checks[known_checks:]))
        self.risk_takers.update(dict.fromkeys(side.risks[known_risks:] + side.checks[known_checks:], op))
        self._makers.update(dict.fromkeys(range(known_nodes, len(self._terms)), op))
        self._done.add(op)
        for variable in op.results:
            tensor = tensors[variable]
            # A view must show which memref it is a view of.
            if (
                op in self._sealable
                and tensor.type.kind == "tensor"
                and any(each.digits for each in tensor.term.indices)
            ):
                sealed = any_element(self._terms, GIVEN, tensor.type.element, tensor, tensor.shape)
                tensors[variable] = tensor._replace(term=sealed)
            self.names.setdefault(tensors[variable].term.node, (str(variable), tensors[variable]))

    def _timed(self, risk: Risk, position: int) -> Risk:
        """A memref's term is what it holds at one op, so a risk that reads one is another risk at another op."""
        reads = (node in self._algebra.storage or node.op == IRREGULAR for node in nodes_in(risk.terms))
        return risk._replace(cases=(position, risk.cases)) if any(reads) else risk

    def _operand(self, op: Op, value: Value) -> Tensor:
        variable = op.variable(value)
        tensor = self.values.tensor_of(variable, value.type.filled(op.site.extents))
        return self.as_read_at(op.site.start, op.site.block, variable, tensor)

    def unknown(self, variable: Variable, type: Type) -> Tensor:
        """A tensor that is known only by where it comes from."""
        identity = self.spine.identity(variable)
        table = identity[0]
        if isinstance(table, Table):
            tensor = self._algebra.tables.tensor(table.values, table.type)
        else:
            tensor = given(self._terms, identity, type)
        if type.kind == "memref":
            self._algebra.storage.setdefault(tensor.term.node, self.spine.program.memory.storage(variable))
        self.names.setdefault(tensor.term.node, (str(variable), tensor))
        return tensor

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

    def maker_of(self, node: Node) -> Op | None:
        """The op that first computed a node, unless the other spine had it before."""
        return self._makers.get(node.serial)
