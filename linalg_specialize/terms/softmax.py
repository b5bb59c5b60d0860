"""The softmax axiom: `exp(x - max) / sum` does not depend on which of the usual maxima it is shifted by.

The maximum of a row may be `maximumf` or `maxnumf` from minus infinity or from the lowest finite number, or `maxnumf`
from NaN. These differ in three cases, and none shows in the result:

- The row holds a NaN. Its exponential is NaN, so the sum is, and so is the whole row.
- The row is all minus infinity. It gives `-inf - -inf`, or else `0 / 0`: NaN either way.
- The maximum is a zero. Its sign is lost in `exp`.

The sum may start at either zero, as no exponential is minus zero.
"""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from itertools import product

from ..ir.constant import Constant, has_infinity_and_nan, lowest_finite
from ..records import NamedTuple
from .algebra import Algebra
from .integers import Loop, loops_in
from .terms import REDUCTION, Term

_SKIPS_NAN = ("arith.maxnumf", "arith.maximumnumf")
MAXIMA = ("arith.maximumf", *_SKIPS_NAN)
_MINUS_INFINITY = Constant("-inf", -math.inf)
_ZERO = Constant("0.0", 0.0)


class _Seed(NamedTuple):
    """The constant that a reduction starts from."""

    combiner: str
    term: Term
    value: float


def softmax(algebra: Algebra, element: Term, row: Sequence[Loop]) -> Term:
    """The one form of a softmax along a loop. A row of one element has no loop."""
    type = element.node.type
    peak = _reduced(algebra, "arith.maximumf", algebra.terms.constant(_MINUS_INFINITY, type), element, row)
    exponential = algebra.build("math.exp", type, [algebra.build("arith.subf", type, [element, peak])])
    total = _reduced(algebra, "arith.addf", algebra.terms.constant(_ZERO, type), exponential, row)
    return algebra.build("arith.divf", type, [exponential, total])


def as_softmax(algebra: Algebra, quotient: Term, loops: Sequence[Loop]) -> Term | None:
    """That form, if the term is a softmax along one of these loops."""
    if not _is_plain(quotient, "arith.divf") or not _is_plain(quotient.node.arguments[0], "math.exp"):
        return None
    if quotient.node.accumulators or not has_infinity_and_nan(quotient.node.type):
        return None
    exponential, total = quotient.arguments
    other_loops = loops_in(total.indices)
    rows = [*([loop] for loop in loops if loop not in other_loops), []]
    for (element, peak), row in product(_as_difference(exponential.arguments[0]), rows):
        if _is_peak(algebra, peak, element, row) and _is_total(algebra, total, exponential, row):
            return softmax(algebra, element, row)
    return None


def _as_difference(term: Term) -> list[Sequence[Term]]:
    """Each `a` and `b` of which it is `a - b`. Identities make `-x + -b` of `-x - b`, and 0 of `c - c`."""
    if term.node.constant and term.node.constant.value == 0:
        return [(term, term)]
    if _is_plain(term, "arith.addf"):
        orders = (term.arguments, term.arguments[::-1])
        return [(first, *second.arguments) for first, second in orders if _is_plain(second, "arith.negf")]
    return [term.arguments] if _is_plain(term, "arith.subf") else []


def _is_plain(term: Term, op: str) -> bool:
    """Whether it is that op, with no rounding mode."""
    return term.node.op == op and not term.node.detail


def _is_peak(algebra: Algebra, peak: Term, element: Term, row: Sequence[Loop]) -> bool:
    if not row and peak.equals(element):  # an identity has dropped the seed, minus infinity
        return True
    spellings = [peak]
    # JAX takes the maximum of the result and minus infinity, which changes nothing.
    if peak.node.op == "arith.maximumf" and any(seed.value == -math.inf for seed in _seeds(peak)):
        spellings += peak.arguments
    return any(
        _is_usual_maximum(seed, algebra.fastmath)
        and _reduced(algebra, seed.combiner, seed.term, element, row).equals(spelling)
        for spelling in spellings
        for seed in _seeds(spelling)
    )


def _is_usual_maximum(seed: _Seed, fastmath: frozenset[str]) -> bool:
    if math.isnan(seed.value):
        # With these flags another axiom has made all the maxima one.
        return seed.combiner in (MAXIMA if fastmath >= {"nnan", "nsz"} else _SKIPS_NAN)
    return seed.combiner in MAXIMA and seed.value in (-math.inf, lowest_finite(seed.term.node.type))


def _is_total(algebra: Algebra, total: Term, exponential: Term, row: Sequence[Loop]) -> bool:
    if not row and total.equals(exponential):  # an identity has dropped the seed, minus zero
        return True
    zeros = [seed.term for seed in _seeds(total) if seed.value == 0]
    return any(_reduced(algebra, "arith.addf", zero, exponential, row).equals(total) for zero in zeros)


def _seeds(term: Term) -> Iterator[_Seed]:
    """Guesses at what a reduction starts from."""
    node = term.node
    combiner = node.arguments[0].node.op if node.op == REDUCTION else node.op
    for argument in node.arguments:
        constant = argument.node.constant
        if constant and isinstance(constant.value, float):
            yield _Seed(combiner, argument, constant.value)


def _reduced(algebra: Algebra, combiner: str, seed: Term, element: Term, row: Sequence[Loop]) -> Term:
    type = seed.node.type
    if not row:
        return algebra.build(combiner, type, [seed, element])
    update = algebra.build(combiner, type, [algebra.terms.accumulator(0, type), element])
    # As the original's single loop does, it stands for one order only.
    return algebra.reductions.reduced(0, [update], [seed], row, is_original=True)
