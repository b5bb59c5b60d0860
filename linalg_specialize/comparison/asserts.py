"""Runs a stretch of two texts from one assert to the next. What follows an assert may rely on its condition."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from ..graph.nodes import Op
from ..ops.scalars import Assert
from ..proof.evaluator import settled
from ..terms.algebra import Algebra
from ..terms.equalities import Equalities
from ..terms.index_arithmetic import cannot_wrap
from ..terms.integers import Integer, Symbol, alone
from ..terms.risks import Risk, compares_sizes
from ..terms.side import Side
from ..terms.terms import NUMBER, Term, is_true
from .difference import Difference, Spot
from .runner import Runner, Unproved
from .spine import Spine

_MOST_CONDITIONS = 64  # that are joined in one assert


class Walk:
    """One text's ops in a stretch. It gathers their risks and the asserts of their payloads."""

    def __init__(self, runner: Runner, ops: Sequence[Op], checked: list[Op], side: Side) -> None:
        self._runner = runner
        self._ops = ops
        self._checked = checked  # they may stand elsewhere, and run last
        self._next = 0
        self.side = side

    def to_next_assert(self, passed: set[Term]) -> tuple[Op, Term] | None:
        """Runs up to the next assert that may fail, and returns it with its condition. At the end, None."""
        start, known = self._next, self.side.equalities.solved
        marks = len(self.side.risks), len(self.side.checks)
        while True:
            first = self._next
            asserts = (at for at in range(first, len(self._ops)) if self._ops[at].step_if(Assert))
            last = next(asserts, len(self._ops))
            self._next = last + 1
            self._run(first)
            if self._may_fail(passed) is not False and first > start and known != self.side.equalities.solved:
                del self.side.risks[marks[0] :], self.side.checks[marks[1] :]
                self._run(start)  # so that all its terms spell the extents alike
                passed.update(self._conditions_within(start, last))
            if last == len(self._ops):
                return None
            if self._may_fail(passed):
                return self._ops[last], self.side.asserted[-1]

    def _conditions_within(self, start: int, last: int) -> list[Term]:
        """Of asserts that have just run again. They hold, though `n * m >= 0` no longer shows that as `n * n >= 0`."""
        count = sum(bool(op.step_if(Assert)) for op in self._ops[start:last])
        end = len(self.side.asserted) - (last < len(self._ops))
        return self.side.asserted[end - count : end]

    def _may_fail(self, passed: set[Term]) -> bool | None:
        """Of the assert that ran last. None at the end."""
        if self._next > len(self._ops):
            return None
        return not is_true(self.side.asserted[-1]) and self.side.asserted[-1] not in passed

    def again(self) -> None:
        """Runs the ops so far once more, with the equalities that the asserts have shown."""
        self.side.checks.clear()
        self._run(0)

    def _run(self, start: int) -> None:
        side, ops = self.side, list(self._ops[start : self._next])
        needed_too = self._checked if self._next > len(self._ops) else []
        with _as_difference(is_first=side.is_original):
            settled(side, lambda: self._runner.run(side, ops, needed_too))


@contextmanager
def _as_difference(*, is_first: bool) -> Iterator[None]:
    try:
        yield
    except Unproved as problem:
        spot = Spot(problem.op.site.name_start)
        which, spots = ("first", (spot, Spot())) if is_first else ("second", (Spot(), spot))
        raise Difference(f"of the {problem.op.name} of the {which} text, {problem.message}", *spots) from None


def checks_of_sizes(spine: Spine, ops: Sequence[Op], algebra: Algebra, *, is_first: bool) -> dict[Risk, Op]:
    """What the payloads of these ops assert of sizes. It runs no later op, as that may assume just what they check."""
    runner, side = Runner(spine, algebra, frozenset()), Side(algebra, Equalities(), is_original=True)
    with _as_difference(is_first=is_first):
        runner.run(side, [op for op in ops if op.step and op.step.asserts], [])
    return {check: runner.risk_takers[check] for check in side.checks if compares_sizes(check)}


def learn_from(side: Side, condition: Term) -> None:
    """Past an assert that two sizes are equal, they are."""
    pending = [condition]
    for term in pending:
        if term.node.op == "arith.andi":
            pending += term.arguments if len(pending) < _MOST_CONDITIONS else []
        elif (term.node.op, term.node.detail) == ("arith.cmpi", "eq"):
            left, right = (_size_in(side, each) for each in term.arguments)
            if left and right and (left.atoms or right.atoms) and _are_equal_as_numbers(left, right):
                side.need_equal(left, right)


def _are_equal_as_numbers(left: Integer, right: Integer) -> bool:
    """Given that they are equal in 64 bits. `n == 4 * k` does not make `k` a quarter of `n` if that may wrap around."""
    if all(isinstance(each.atom, Symbol) or cannot_wrap(each) for each in (left, right)):
        return True
    # `k + 1 == n` is `k == n - 1`.
    difference = left - right
    symbols = [alone(atom) for atom in difference.atoms if isinstance(atom, Symbol)]
    return any(cannot_wrap(difference - each) or cannot_wrap(difference + each) for each in symbols)


def _size_in(side: Side, term: Term) -> Integer | None:
    is_size = term.node.type == "index" or (term.node.type == "i64" and (term.node.constant or term.node.op == NUMBER))
    return side.integer(term) if is_size else None
