"""The terms of a payload's nodes, in whatever op the payload stands."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence

from ..ir.payload import CAPTURE, GATHER, Expr, Value
from ..ir.scalar_ops import MAY_TRAP
from .integers import ZERO, Integer, Loop, loops_in
from .side import Side
from .softmax import as_softmax
from .tensors import Tensor, axes
from .terms import UNDEFINED, Term

_DIVIDES = "it may divide by zero"
_GATHERS = "it may read outside a tensor"


class PayloadTerms:
    """`leaf` gives the terms of block arguments and loop indices. `starts` are the first values of running ones."""

    def __init__(
        self,
        side: Side,
        tensor_of: Callable[[Value], Tensor],
        loops: Sequence[Loop] = (),
        leaf: Callable[[Expr], Term] | None = None,
        starts: Sequence[Term] = (),
    ) -> None:
        self._side = side
        self._tensor_of = tensor_of
        self._loops = loops
        self._leaf = leaf
        self._starts = starts
        self._at_risk: list[tuple[str, Term]] = []

    def of(self, nodes: Iterable[Expr]) -> dict[Expr, Term]:
        """The nodes must come after their operands."""
        terms: dict[Expr, Term] = {}
        for node in nodes:
            terms[node] = self._term(node, [terms[argument] for argument in node.args])
        return terms

    def note_risks(self, settled: Callable[[Term], Term] = lambda term: term) -> None:
        """`settled` gives a term with no running values for one that may have some."""
        for what, term in self._at_risk:
            self._side.risks.append(self._side.risk(what, settled(term), self._loops))

    def _term(self, node: Expr, arguments: list[Term]) -> Term:
        algebra = self._side.algebra
        if node.op == GATHER and node.value:
            return self.gathered(self._tensor_of(node.value), arguments)
        if arguments:
            term = algebra.computed(node, arguments)
            term = as_softmax(algebra, term, self._loops) or term
            self._side.note_flags(node, arguments, term, self._starts)
            if _may_trap(node.op, arguments[-1]):
                self._at_risk.append((_DIVIDES, algebra.terms.applied(node.op, node.type, arguments)))
            return term
        if node.literal:
            return algebra.terms.constant(node.literal, node.type)
        if node.op == CAPTURE and node.value:
            return self._tensor_of(node.value).term
        assert self._leaf
        return self._leaf(node)

    def gathered(self, tensor: Tensor, indices: Sequence[Term]) -> Term:
        """The element at indices that are values. Those that are read from other tensors hide what it is."""
        side, used = self._side, loops_in(tensor.term.indices)
        known: dict[int, Integer] = {}
        for axis, (index, extent, loop) in enumerate(zip(indices, tensor.shape, axes(tensor.shape))):
            if whole := side.terms.integer_of(index):
                known[axis] = side.equalities.resolved(whole)
                side.note_access(known[axis], extent, self._loops)
            else:
                self._at_risk.append((_GATHERS, side.terms.applied("index.within", "i1", [index], extent)))
                if loop.loop not in used:  # all along this axis, the elements are equal
                    known[axis] = ZERO
        if ZERO in tensor.shape:
            return Term(side.terms.node(UNDEFINED, tensor.type.element))
        if len(known) == len(indices):
            return side.read(tensor, list(known.values()))
        rows = Term(
            side.terms.node("rows", tensor.type.element, (tensor.shape, tensor.term, *known)), tuple(known.values())
        )
        return side.terms.applied(
            GATHER, rows.node.type, [rows, *(each for at, each in enumerate(indices) if at not in known)]
        )


def _may_trap(op: str, divisor: Term) -> bool:
    constant = divisor.node.constant
    is_safe = constant is not None and constant.value is not None and constant.value > 0
    return op == "math.ipowi" or (not is_safe and (op in MAY_TRAP or op.startswith("affine.")))
