"""One side of a proof: what its ops need and risk, apart from what they compute."""

from __future__ import annotations

from collections.abc import Sequence

from ..ir.payload import Expr
from ..ir.reason import Refusal
from .algebra import Algebra
from .equalities import Equalities, Extent
from .flags import flag_risk
from .integers import Index, Loop, lone_loop, upper_bound
from .risks import Risk, risk
from .terms import POSITION, Term


class Side:
    """What is gathered while the steps of one side are evaluated.

    The original's ops may assume that extents are equal. The other side may need only what follows from that.
    """

    def __init__(self, algebra: Algebra, equalities: Equalities, *, is_original: bool) -> None:
        self.algebra = algebra
        self.equalities = equalities
        self.risks: list[Risk] = []
        self.effects = 0  # how many ops with side effects have run
        self.is_original = is_original

    def need_equal(self, first: Extent, second: Extent) -> None:
        if self.equalities.hold(first, second):
            return
        if not self.is_original:
            raise Refusal("shape", "it needs two extents to be equal, and they may differ")
        self.equalities.assume(first, second)

    def note_trap(self, division: Term, loops: Sequence[Loop]) -> None:
        self.risks.append(risk("it may divide by zero", [division], loops, self.effects))

    def note_flags(self, op: Expr, arguments: Sequence[Term], value: Term, starts: Sequence[Term] = ()) -> None:
        """Records an op's flags as risks. `starts` are the initial values of the outputs of the op around it.

        Forgiven: a flag that is dropped, or that `--fastmath` names.
        """
        if self.is_original:
            self.algebra.original_ops.append((op, value.node))
        if op.flags and not self.algebra.has_flags_in_terms:
            written = self.algebra.terms.applied(op.op, op.type, arguments, op.detail).node
            flags = [flag for flag in op.single_flags if flag not in self.algebra.fastmath]
            own_starts = frozenset(starts[output].node for output in written.accumulators)
            self.risks += [flag_risk(flag, written, value.node, own_starts) for flag in flags]

    def note_access(self, index: Index, extent: Extent, loops: Sequence[Loop]) -> None:
        """An access is a risk unless it is plainly within its axis."""
        loop = lone_loop(index)
        if loop and self.equalities.hold(loop.extent, extent):
            return
        limit = upper_bound(index)
        if limit and not limit.symbols and not extent.symbols and limit.factor <= extent.factor:
            return
        position = Term(self.algebra.terms.node(POSITION, "index", extent), (index,))
        self.risks.append(risk("it may read outside an operand", [position], loops, self.effects))
