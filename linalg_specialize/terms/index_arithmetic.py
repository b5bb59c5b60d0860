"""The ops on values of type `index`, as operations on integers: `0 + i` is `i`, and `n + 1 + 1` is `n + 2`.

Sums and products agree with the machine's even where they wrap around. Divisions and comparisons do not, so they are
followed only on numbers that are built from extents, loops and small constants, which are taken not to overflow.
"""

from __future__ import annotations

import operator
from collections.abc import Callable, Sequence
from itertools import islice

from .digits import divide, divide_up, joined
from .integers import ONE, ZERO, Integer
from .ranges import is_below
from .terms import Term, Terms

_LARGEST_FACTOR = 2**31
_MOST_ATOMS = 32  # in all parts together, as repeated squaring would fill memory

_RING: dict[str, Callable[[Integer, Integer], Integer]] = {
    "arith.addi": operator.add,
    "arith.subi": operator.sub,
    "arith.muli": operator.mul,
}
_DIVISIONS: dict[str, Callable[[Integer, Integer], Integer]] = {
    **dict.fromkeys(("arith.divsi", "arith.divui", "arith.floordivsi"), lambda *pair: divide(*pair)[0]),
    **dict.fromkeys(("arith.remsi", "arith.remui"), lambda *pair: divide(*pair)[1]),
    **dict.fromkeys(("arith.ceildivsi", "arith.ceildivui"), divide_up),
}
_EXTREMES = {"arith.maxsi": 1, "arith.maxui": 1, "arith.minsi": 0, "arith.minui": 0}  # the place among the two, sorted


def index_arithmetic(terms: Terms, op: str, arguments: Sequence[Term]) -> Term | None:
    if op not in _RING and op not in _DIVISIONS and op not in _EXTREMES:
        return None
    left, right = map(terms.integer_of, arguments)
    result = _result(op, left, right) if left and right else None
    return terms.number(joined(result)) if result and _is_small(result) else None


def _result(op: str, left: Integer, right: Integer) -> Integer | None:
    if op in _RING:
        return _RING[op](left, right)
    if not (is_natural(left) and is_natural(right)):
        return None
    if op in _DIVISIONS:
        return _DIVISIONS[op](left, right) if not right.loops and is_below(ZERO, right) else None
    return next(
        (pair[_EXTREMES[op]] for pair in ((left, right), (right, left)) if is_below(pair[0], pair[1] + ONE)), None
    )


def is_natural(whole: Integer) -> bool:
    """Whether it is neither negative nor so large as to wrap around."""
    return _is_small(whole) and is_below(-ONE, whole)


def _is_small(whole: Integer) -> bool:
    parts = [part for each in islice(whole.sums(), _MOST_ATOMS + 1) for part in each.parts]
    return sum(len(atoms) for atoms, _ in parts) <= _MOST_ATOMS and all(abs(by) < _LARGEST_FACTOR for _, by in parts)
