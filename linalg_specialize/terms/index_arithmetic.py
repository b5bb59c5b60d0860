"""The ops on values of type `index`, as operations on integers: `0 + i` is `i`, and `n + 1 + 1` is `n + 2`.

Sums and products agree with the machine's even where they wrap around. Divisions and comparisons do not, so they are
followed only on numbers that are built from extents, loops and constants, and that fit in 64 bits. For that, a product
of distinct dynamic extents is taken to be below 2^31.

Torch computes sizes as `i64`. An index that has no loop is followed there too, as both types have 64 bits.
"""

from __future__ import annotations

import math
import operator
from collections import Counter
from collections.abc import Callable, Sequence
from itertools import islice

from .axioms import Top
from .digits import divide, divide_up, joined
from .integers import ONE, ZERO, Atom, Integer, Loop, Symbol
from .ranges import is_below, is_negative, is_within
from .terms import NUMBER, Term, Terms

SIZE_TYPES = ("index", "i64")
_LARGEST_FACTOR = 2**31
_BITS_OF_A_SIZE = 31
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
_AFFINE_DIVISIONS = {
    "affine.floordiv": "arith.floordivsi",
    "affine.ceildiv": "arith.ceildivsi",
    "affine.mod": "arith.remui",
}
_EXTREMES = {"arith.maxsi": 1, "arith.maxui": 1, "arith.minsi": 0, "arith.minui": 0}  # the place among the two, sorted
_OPS = frozenset([*_RING, *_DIVISIONS, *_AFFINE_DIVISIONS, *_EXTREMES, "arith.cmpi", "arith.index_cast"])


def index_arithmetic(terms: Terms, top: Top[Term]) -> Term | None:
    op = top.op
    if op == "arith.select" and top.type == "index":
        return _without_broadcast(terms, *top.arguments)
    if op not in _OPS or not _are_sizes(top.arguments):
        return None
    wholes = [whole for each in top.arguments if (whole := terms.integer_of(each))]
    if len(wholes) < len(top.arguments):
        return None
    if op == "arith.index_cast":
        return size_term(terms, wholes[0], top.type) if top.type in SIZE_TYPES and not wholes[0].loops else None
    if op == "arith.cmpi":
        answer = _compared(str(top.detail), *wholes)
        return None if answer is None else terms.literal(-answer, "i1")
    result = _result(op, *wholes)
    return size_term(terms, joined(result), top.type) if result and _is_small(result) else None


def _are_sizes(arguments: Sequence[Term]) -> bool:
    """Whether they are indices, or else sizes in `i64` and constants."""
    nodes = [each.node for each in arguments]
    return nodes[0].type == "index" or (
        any(node.op == NUMBER for node in nodes) and all(node.op == NUMBER or node.constant for node in nodes)
    )


def size_term(terms: Terms, whole: Integer, type: str) -> Term:
    """An integer as a value of one of the `SIZE_TYPES`. As an `i64`, it must have no loop."""
    if type == "index":
        return terms.number(whole)
    return Term(terms.node(NUMBER, type, whole)) if whole.value is None else terms.literal(whole.value, type)


def _without_broadcast(terms: Terms, condition: Term, first: Term, second: Term) -> Term | None:
    """`select(n == 1, 0, i)` is `i` if that is below `n`. So torch reads an axis that may have been broadcast."""
    if (condition.node.op, condition.node.detail) != ("arith.cmpi", "eq") or not _are_sizes(condition.arguments):
        return None
    extent, one, zero, index = map(terms.integer_of, (*condition.arguments, first, second))
    return second if extent and index and (one, zero) == (ONE, ZERO) and is_within(index, extent) else None


def _compared(predicate: str, left: Integer, right: Integer) -> bool | None:
    """None unless ranges decide it."""
    if left is right:
        return predicate[-2:] in ("eq", "le", "ge")
    if not (_is_natural(left) and _is_natural(right)):
        return None
    if predicate in ("eq", "ne"):
        return predicate == "ne" if is_below(left, right) or is_below(right, left) else None
    return is_negative(
        {"lt": left - right, "le": left - right - ONE, "gt": right - left, "ge": right - left - ONE}[predicate[1:]]
    )


def _result(op: str, left: Integer, right: Integer) -> Integer | None:
    if op in _RING:
        return _RING[op](left, right)
    # Affine divisions round down, so they take negative numbers too.
    is_affine = op in _AFFINE_DIVISIONS and cannot_wrap(left)
    if not ((is_affine or _is_natural(left)) and _is_natural(right)):
        return None
    op = _AFFINE_DIVISIONS.get(op, op)
    if op in _DIVISIONS:
        if is_below(ZERO, right):
            return None if right.loops else _DIVISIONS[op](left, right)
        # So torch infers an extent. Dividing by 0 is undefined, and is noted as a risk.
        return left.over(right) if op == "arith.divsi" and not (left.loops or right.loops) else None
    return next(
        (pair[_EXTREMES[op]] for pair in ((left, right), (right, left)) if is_below(pair[0], pair[1] + ONE)), None
    )


def _is_natural(whole: Integer) -> bool:
    return cannot_wrap(whole) and is_below(-ONE, whole)


def cannot_wrap(whole: Integer) -> bool:
    atoms = (atom for each in whole.sums() for atom in each.atoms)
    if not _is_small(whole) or any(isinstance(atom, Symbol) and atom.least is None for atom in atoms):
        return False
    factor, powers = _magnitude(whole)
    return factor << _BITS_OF_A_SIZE * max(powers.values(), default=0) < 1 << 63


def _magnitude(whole: Integer) -> tuple[int, Counter[Symbol]]:
    """It is no larger than this number times these powers of symbols, where each symbol counts as at least 1."""
    number, powers = 0, Counter[Symbol]()
    for atoms, factor in whole.parts:
        bounds = list(map(_magnitude_of_atom, atoms))
        number += abs(factor) * math.prod(each for each, _ in bounds)
        powers |= sum((each for _, each in bounds), Counter())
    return number, powers


def _magnitude_of_atom(atom: Atom) -> tuple[int, Counter[Symbol]]:
    if isinstance(atom, Symbol):
        return 1, Counter([atom])
    return _magnitude(atom.extent if isinstance(atom, Loop) else atom.size or atom.source)


def _is_small(whole: Integer) -> bool:
    parts = [part for each in islice(whole.sums(), _MOST_ATOMS + 1) for part in each.parts]
    return sum(len(atoms) for atoms, _ in parts) <= _MOST_ATOMS and all(abs(by) < _LARGEST_FACTOR for _, by in parts)
