"""Everything that builds terms, under one set of fast-math flags."""

from __future__ import annotations

from collections.abc import Hashable, Sequence

from ..ir.payload import Expr
from ..ir.scalar_ops import PREDICATES
from ..ir.storage import Storage
from .axioms import AXIOMS, Top, simplified
from .identities import by_identity
from .index_arithmetic import index_arithmetic
from .integers import ONE, ZERO, Integer, integer
from .ranges import is_below, is_negative
from .reductions import Reductions
from .tables import DenseTerms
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
        self.tables = DenseTerms(self.terms)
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
        top = _with_one_predicate(Top(op, type, arguments, detail))
        simpler = (
            index_arithmetic(self.terms, top) or by_identity(self, self.terms, top) or simplified(self, top, AXIOMS)
        )
        return simpler or self.terms.applied(*top[:4])

    def as_index(self, size: Term) -> Term:
        """A size of any integer type."""
        return size if size.node.type == "index" else self.build("arith.index_cast", "index", [size])

    def where(self, index: Integer, bound: Integer, below: Term, otherwise: Term) -> Term:
        """The guarded term: `below` where `index < bound`, and `otherwise` elsewhere."""
        guard = index - bound
        if (answer := is_negative(guard)) is not None:
            return below if answer else otherwise
        below, otherwise = _given(below, -guard), _given(otherwise, guard + ONE)
        if below.equals(otherwise):
            return below
        if below.node.op == WHERE:
            # The lower of two bounds on one index is tested first.
            position, lowest, between = below.arguments
            if is_below(guard, position.indices[0]) and position.indices[0].loops == guard.loops:
                return self.where(position.indices[0], ZERO, lowest, self.where(guard, ZERO, between, otherwise))
        if otherwise.node.op == WHERE:
            position, between, _ = otherwise.arguments
            if between.equals(below) and is_below(position.indices[0], guard):
                return otherwise
        return self.terms.applied(WHERE, below.node.type, [self.terms.position(guard), below, otherwise])


def _given(term: Term, positive: Integer) -> Term:
    """The term without its outer guards, as far as they are decided where an integer is positive."""
    while term.node.op == WHERE:
        position, below, otherwise = term.arguments
        guard = position.indices[0]
        if is_below(guard + positive, ONE):
            term = below
        elif is_below(positive, guard + integer(2)):
            term = otherwise
        else:
            break
    return term


def _with_one_predicate(top: Top[Term]) -> Top[Term]:
    """`a > b` is `b < a`, and `a == b` is `b == a`. A constant comes last, and else the older node first."""
    if top.op not in PREDICATES:
        return top
    left, right = ((each.node.constant is not None, each.node.serial) for each in top.arguments)
    if left <= right:
        return top
    predicate = str(top.detail)
    mirrored = {"gt": "lt", "ge": "le", "lt": "gt", "le": "ge"}.get(predicate[1:])
    return top._replace(arguments=top.arguments[::-1], detail=predicate[0] + mirrored if mirrored else predicate)
