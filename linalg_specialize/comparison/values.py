"""What the variables of one outline hold."""

from __future__ import annotations

from collections.abc import Iterable

from ..graph.nodes import Op, Variable
from ..ir.payload import Value, split_use
from ..ir.reason import Refusal
from ..ir.types import Type
from ..proof.algebra import Algebra
from ..proof.evaluation import Write, evaluate
from ..proof.risks import Risk
from ..proof.side import Side
from ..proof.tensors import Tensor, any_element, given
from ..proof.terms import GIVEN, Node
from ..steps import EmptyStep, KnownStep
from ..syntax.source import decode
from .outline import Outline


class Unproved(Exception):
    """An op cannot be followed, or needs what the original does not show."""

    def __init__(self, op: Op, message: str) -> None:
        super().__init__(message)
        self.op = op
        self.message = message


def step_of(op: Op) -> KnownStep | None:
    """What an op of an outline does. Weights, and ops that cannot be read, have none."""
    return op.kernel.step if op.kernel else None


class Values:
    """The result of a `sealed` op is equal only to another sealed one with the same term. No later op sees into it."""

    def __init__(self, outline: Outline, algebra: Algebra, sealed: frozenset[Op]) -> None:
        self.outline = outline
        self.writes: dict[Op, list[Write]] = {}
        self.risk_takers: dict[Risk, Op] = {}
        self.names: dict[Node, str] = {}  # for messages
        self._terms = algebra.terms
        self._sealed = sealed
        self._tensors: dict[Variable, Tensor] = {}
        self._done: set[Op] = set()
        self._makers: dict[int, Op] = {}  # by the serial of a node

    def live_ops(self, roots: Iterable[Op | None]) -> set[Op]:
        live: set[Op] = set()
        pending = list(roots)
        while pending:
            if (op := pending.pop()) and op not in live and step_of(op):
                live.add(op)
                pending += [operand.definer for operand in op.operands]
        return live

    def run(self, side: Side, ops: list[Op], needed_too: list[Op | None]) -> None:
        """Runs the ops of a stretch anew, in order.

        An op from later in the text runs when it is needed. That is forgotten afterwards, as its term may rest on
        extents that are equal only here.
        """
        self._done.difference_update(ops)
        pending = [*(op for op in needed_too if op and step_of(op)), *reversed(ops)]
        waiting: set[Op] = set()
        ran = set()
        while pending:
            op = pending[-1]
            definers = [each.definer for each in op.operands if each.definer and each.definer not in self._done]
            needed = [each for each in definers if each not in waiting and step_of(each)]
            if op not in self._done and op not in waiting and needed:
                waiting.add(op)
                pending += needed
            elif pending.pop() not in self._done:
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
            return tensor

        known_nodes, known_risks = len(self._terms), len(side.risks)
        side.effects = self.outline.positions.get(op, 0)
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

    def _seal(self, tensor: Tensor) -> Tensor:
        """A view stays as it is, since it must show which memref it is a view of."""
        if tensor.type.kind == "memref":
            return tensor
        return tensor._replace(term=any_element(self._terms, GIVEN, tensor.type.element, tensor, tensor.shape))

    def type_of(self, variable: Variable) -> Type | None:
        """Only known ops tell their results' types."""
        return self._tensors[variable].type if variable in self._tensors else None

    def tensor_of(self, variable: Variable, type: Type) -> Tensor:
        if tensor := self._tensors.get(variable):
            return tensor
        tensor = given(self._terms, self.outline.identity(variable), type)
        self.names.setdefault(tensor.term.node, decode(variable.spelling))
        return tensor

    def maker_of(self, node: Node) -> Op | None:
        """The op that first computed a node, unless the other outline had it before."""
        return self._makers.get(node.serial)
