"""Applies the idioms of `terms/axioms.py` to a payload, so that the matchers see one op where it has several."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from copy import copy

from ..ir.payload import INIT, Expr, transform
from ..ir.structured import StructuredOp
from ..options.choices import Options
from ..terms.axioms import IDIOMS, Top, simplified


class _Payloads:
    """One op's payload as a `Language` of the axioms. Nodes that compute the same become one object."""

    def __init__(self, op: StructuredOp, fastmath: frozenset[str]) -> None:
        self.fastmath = fastmath
        self._op = op
        self._nodes: dict[Hashable, Expr] = {}

    def look(self, expression: Expr) -> Top[Expr]:
        constant = self._op.constant_of(expression)
        return Top(expression.op, expression.type, expression.args, expression.detail, constant)

    def are_equal(self, first: Expr, second: Expr) -> bool:
        constants = self._op.constant_of(first), self._op.constant_of(second)
        if constants[0] and constants[1]:
            return first.type == second.type and constants[0].identity == constants[1].identity
        return first is second

    def build(self, op: str, type: str, arguments: Sequence[Expr]) -> Expr:
        return self.simplified(Expr(op, type, arguments))

    def simplified(self, node: Expr) -> Expr:
        if node.args and (idiom := simplified(self, self.look(node), IDIOMS)):
            idiom.label = idiom.label or node.label
            return idiom
        return self._shared(node)

    def _shared(self, node: Expr) -> Expr:
        """The one node that stands for all that compute what this one does."""
        read = self._op.operand_of(node) if node.op != INIT else None
        key = read or (node.op, node.type, node.args, node.detail, node.position, node.literal)
        # A node with flags is copied, as it may lose them below.
        shared = self._nodes.setdefault(key, copy(node) if node.flags else node)
        if shared.flags != node.flags:
            shared.flags = ""  # it stands for both ops, and neither may gain a flag
        return shared


def fastmath_attempts(options: Options) -> list[frozenset[str]]:
    """The flags to try in turn. None come first, so that they are used only where an op needs them."""
    for_idioms = options.fastmath - {"reassoc"}
    return [frozenset(), for_idioms] if for_idioms else [frozenset()]


def apply_idioms(op: StructuredOp, fastmath: frozenset[str]) -> StructuredOp:
    if any(value.type.kind == "tensor" and value.type.layout for value in op.inputs + op.outputs):
        return op  # the sparsifier knows a ReLU only as a comparison and a select
    yields = transform(op.yields, _Payloads(op, fastmath).simplified)
    return op if yields == op.yields else op.with_yields(yields)
