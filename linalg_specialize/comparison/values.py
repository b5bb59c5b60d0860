"""What the variables of one outline hold."""

from __future__ import annotations

from collections.abc import Hashable, Iterable

from ..graph.nodes import Op, Variable
from ..ir.payload import Value, split_use
from ..ir.reason import Refusal
from ..ir.types import Type
from ..proof.algebra import Algebra
from ..proof.evaluation import Write, evaluate
from ..proof.side import Side
from ..proof.tensors import Tensor, given
from ..proof.terms import Node
from ..syntax.source import decode
from .outline import Outline
from .words import words


class Unproved(Exception):
    """An op cannot be followed, or needs what the original does not show."""

    def __init__(self, op: Op, message: str) -> None:
        super().__init__(message)
        self.op = op
        self.message = message


class Values:
    def __init__(self, outline: Outline, algebra: Algebra) -> None:
        self.outline = outline
        self.writes: dict[Op, list[Write]] = {}
        self.risk_takers: dict[Hashable, Op] = {}
        self.names: dict[Node, str] = {}  # for messages
        self._terms = algebra.terms
        self._tensors: dict[Variable, Tensor] = {}
        self._identities: dict[Variable, Hashable] = {}
        self._done: set[Op] = set()
        self._makers: dict[int, Op] = {}  # by the serial of a node

    def live_ops(self, roots: Iterable[Op | None]) -> set[Op]:
        live: set[Op] = set()
        pending = list(roots)
        while pending:
            if (op := pending.pop()) and op not in live and self._is_followed(op):
                live.add(op)
                pending += [operand.definer for operand in op.operands]
        return live

    def _is_followed(self, op: Op) -> bool:
        return self.outline.program.kernels.of(op).step is not None

    def run(self, side: Side, ops: list[Op], needed_too: list[Op | None]) -> None:
        """Runs the ops anew, in order. An op from later in the text runs when it is first needed."""
        self._done.difference_update(ops)
        pending = [*(op for op in needed_too if op and self._is_followed(op)), *reversed(ops)]
        waiting: set[Op] = set()
        while pending:
            op = pending[-1]
            definers = [each.definer for each in op.operands if each.definer and each.definer not in self._done]
            needed = [each for each in definers if each not in waiting and self._is_followed(each)]
            if op not in self._done and op not in waiting and needed:
                waiting.add(op)
                pending += needed
            elif pending.pop() not in self._done:
                self._run_op(side, op)

    def _run_op(self, side: Side, op: Op) -> None:
        kernel = self.outline.program.kernels.of(op)
        assert kernel.step
        operands = dict(zip(map(split_use, kernel.operands), op.operands))

        def lookup(value: Value) -> Tensor:
            tensor = self.tensor_of(operands[split_use(value.name)], value.type)
            if (tensor.type.kind, tensor.type.shape) != (value.type.kind, value.type.shape):
                raise Refusal("operands", f"its operand is {tensor.type}, but is used as {value.type}")
            return tensor

        known_nodes = len(self._terms)
        side.effects, known_risks = self.outline.effects_before.get(op, 0), len(side.risks)
        try:
            results, self.writes[op] = evaluate(side, kernel.step, lookup)
        except Refusal as refusal:
            raise Unproved(op, refusal.reason.message) from None
        self.risk_takers.update(dict.fromkeys(side.risks[known_risks:], op))
        self._makers.update(dict.fromkeys(range(known_nodes, len(self._terms)), op))
        self._tensors.update(zip(op.results, results))
        self._done.add(op)
        for variable, tensor in zip(op.results, results):
            self.names.setdefault(tensor.term.node, decode(variable.spelling))

    def type_of(self, variable: Variable) -> Type | None:
        """Only known ops tell their results' types."""
        return self._tensors[variable].type if variable in self._tensors else None

    def tensor_of(self, variable: Variable, type: Type) -> Tensor:
        if tensor := self._tensors.get(variable):
            return tensor
        tensor = given(self._terms, self.identity(variable), type)
        self.names.setdefault(tensor.term.node, decode(variable.spelling))
        return tensor

    def identity(self, variable: Variable) -> Hashable:
        """Equal in both outlines for values that unknown ops define alike, and for weights that are written alike."""
        if variable not in self._identities:
            self._identities[variable] = self._identity(variable)
        return self._identities[variable]

    def _identity(self, variable: Variable) -> Hashable:
        origins, definer = self.outline.origins, variable.definer
        if origin := origins.get(variable) or origins.get(variable.head):
            return origin[0], origin[1] + variable.number
        if definer is None or definer.operands:
            return variable.name, variable.number  # it is defined nowhere, or by itself
        text = list(words(self.outline.program, definer.site.name_start, definer.site.end))
        if text[0].startswith(b'"') and b"value" in text:
            closer = len(text) - 1 - text[::-1].index(b"}")
            return tuple(text[text.index(b"value") + 2 : closer])
        return tuple(text[1:])

    def maker_of(self, node: Node) -> Op | None:
        """The op that first computed a node, unless the other outline had it before."""
        return self._makers.get(node.serial)
