"""Everything that builds terms, under one set of fast-math flags."""

from __future__ import annotations

from collections.abc import Hashable, Sequence

from ..ir.payload import Expr
from ..ir.storage import Storage
from .axioms import AXIOMS, Top, simplified
from .index_arithmetic import index_arithmetic
from .integers import Integer
from .ranges import is_negative
from .reductions import Reductions
from .terms import WHERE, Node, Term, Terms


class Algebra:
    """The `Language` of terms. Both sides of a proof share one.

    With `has_flags_in_terms`, an op with flags counts as an op of another name, of which nothing is known.
    """

    def __init__(
        self, fastmath: frozenset[str], *, has_flags_in_terms: bool = False, forgives_order: bool = False
    ) -> None:
        self.fastmath = fastmath
        self.has_flags_in_terms = has_flags_in_terms
        self.terms = Terms()
        self.reductions = Reductions(self.terms, may_round_otherwise=forgives_order or "reassoc" in fastmath)
        self.storage: dict[Node, Storage] = {}  # of the memrefs that may overlap others
        self.original_ops: list[tuple[Expr, Node]] = []  # each scalar op of the original, and its value

    def look(self, expression: Term) -> Top[Term]:
        node = expression.node
        return Top(node.op, node.type, expression.arguments, node.detail, node.constant)

    def are_equal(self, first: Term, second: Term) -> bool:
        return first.equals(second)

    def computed(self, op: Expr, arguments: Sequence[Term]) -> Term:
        name = f"{op.op} {op.flags}" if op.flags and self.has_flags_in_terms else op.op
        return self.build(name, op.type, arguments, op.detail)

    def build(self, op: str, type: str, arguments: Sequence[Term], detail: Hashable = "") -> Term:
        """One scalar op, or what an axiom makes of it. Its flags are no part of the term, but a risk."""
        simpler = index_arithmetic(self.terms, op, arguments) if type == "index" else None
        simpler = simpler or simplified(self, Top(op, type, arguments, detail), AXIOMS)
        return simpler or self.terms.applied(op, type, arguments, detail)

    def where(self, index: Integer, bound: Integer, below: Term, otherwise: Term) -> Term:
        """The guarded term: `below` where `index < bound`, and `otherwise` elsewhere."""
        answer = is_negative(index - bound)
        if answer is not None or below.equals(otherwise):
            return below if answer else otherwise
        return self.terms.applied(WHERE, below.node.type, [self.terms.position(index - bound), below, otherwise])
