"""What a scalar op may give on any machine.

A value is a number, a `Span` where library functions or the order of a sum leave some room, or None where nothing is
certain. Two values differ only if no machine could make them equal.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from itertools import product

from ..ir.arithmetic import ON_INTEGERS, Number, result_of
from ..ir.floats import FLOAT_FORMATS, STANDARD_FLOATS, nearest
from ..ir.payload import Expr
from ..ir.scalar_ops import COMMUTATIVE, EXACT_IN_ANY_ORDER
from ..records import NamedTuple


class Span(NamedTuple):
    """The floats from one to another, but no NaN. It holds both zeros or neither."""

    low: float
    high: float


Enclosure = Number | Span | None

_LIBRARY_ERROR = 8  # in units of the last place; far more than any library in use has
_RISING = (
    "exp",
    "exp2",
    "expm1",
    "log",
    "log2",
    "log10",
    "log1p",
    "tanh",
    "erf",
    "sinh",
    "asinh",
    "atan",
    "asin",
    "cbrt",
)
_LIBRARY: dict[str, Callable[..., float]] = {
    **{
        f"math.{name}": getattr(math, name)
        for name in (*_RISING, "erfc", "sin", "cos", "tan", "acos", "cosh", "acosh", "atanh", "atan2")
    },
    "math.rsqrt": lambda value: 1 / math.sqrt(value),
    "math.powf": math.pow,
    "math.fpowi": math.pow,
}
# Over a span that has no zero within it, these are least and greatest at its ends.
_MONOTONIC = frozenset(
    [
        f"math.{name}"
        for name in (*_RISING, "erfc", "rsqrt", "sqrt", "absf", "floor", "ceil", "trunc", "round", "roundeven", "fma")
    ]
    + [
        f"arith.{name}"
        for name in ("addf", "subf", "mulf", "divf", "negf", "extf", "truncf", "fptosi", "fptoui", "cmpf")
    ]
    + [f"arith.{extreme}{kind}f" for extreme in ("max", "min") for kind in ("imum", "num", "imumnum")]
)
_TURN_AT_ZERO = ("arith.divf", "math.absf", "math.rsqrt")
_FREE_REIN = frozenset({"reassoc", "contract", "afn", "exact", "nneg"})  # a compiler may then do almost anything


def applied(node: Expr, operands: Sequence[Enclosure], fastmath: frozenset[str]) -> Enclosure:
    """`fastmath` are the flags that count for every op."""
    if node.op == "arith.select":
        return None if operands[0] is None else operands[1 if operands[0] else 2]
    flags = fastmath.union(node.single_flags) if node.flags else fastmath
    if None in operands or not _FREE_REIN.isdisjoint(flags):
        return None
    numbers = [each for each in operands if isinstance(each, int | float)]
    result = _on_numbers(node, numbers) if len(numbers) == len(operands) else _on_spans(node, operands)
    return _under_flags(node, operands, result, flags) if flags else result


def _on_numbers(node: Expr, operands: Sequence[Number]) -> Enclosure:
    if node.op not in _LIBRARY:
        return result_of(node.op, node.detail, node.args[0].type, node.type, operands)
    if node.type not in STANDARD_FLOATS or (node.op == "math.fpowi" and abs(operands[1]) > _LIBRARY_ERROR):
        return None
    try:
        exact = _LIBRARY[node.op](*operands)
    except (ValueError, ArithmeticError):
        return None
    return exact if math.isnan(exact) else widened(exact, abs(exact) * _LIBRARY_ERROR, node.type)


def _on_spans(node: Expr, operands: Sequence[Enclosure]) -> Enclosure:
    ends = [each if isinstance(each, Span) else (each,) for each in operands if each is not None]
    spans_zero = isinstance(last := operands[-1], Span) and last.low <= 0 <= last.high
    is_infinite = any(isinstance(each, Span) for each in operands) and not all(
        math.isfinite(end) for each in ends for end in each
    )
    overlap = node.op == "arith.cmpf" and not are_apart(*operands)
    if node.op not in _MONOTONIC or (spans_zero and node.op in _TURN_AT_ZERO) or is_infinite or overlap:
        return None
    if node.op == "arith.divf" and operands[1] == 0:
        return None
    corners = [_on_numbers(node, corner) for corner in product(*ends)]
    if isinstance(corners[0], int):
        return corners[0] if len(set(corners)) == 1 else None
    bounds = [
        end for each in corners for end in (each if isinstance(each, Span) else [math.nan if each is None else each])
    ]
    return None if any(map(math.isnan, bounds)) else Span(min(bounds), max(bounds))


def _under_flags(node: Expr, operands: Sequence[Enclosure], result: Enclosure, flags: frozenset[str]) -> Enclosure:
    """A flag that does not hold makes poison, and one that does may leave some room."""
    floats = [
        end
        for each in (*operands, result)
        for end in (each if isinstance(each, Span) else [each])
        if isinstance(end, float)
    ]
    if not all(map(math.isfinite, floats)) or (
        "nsz" in flags and node.op in ("arith.divf", "math.copysign", "math.atan2") and 0 in floats
    ):
        return None
    if isinstance(result, int) and flags & {"nsw", "nuw"}:
        whole = [each for each in operands if isinstance(each, int)]
        return (
            result
            if ON_INTEGERS[node.op](*whole) == result and ("nuw" not in flags or min(result, *whole) >= 0)
            else None
        )
    if floats and not isinstance(result, int) and result is not None and flags & {"nsz", "arcp"}:
        return widened(result, abs(floats[-1]) * 2 * ("arcp" in flags), node.type)
    return result


def widened(value: float | Span, scale: float, type: str) -> Span | None:
    """The value, give or take the rounding error of a number of this size, and whatever may be flushed to zero."""
    format = FLOAT_FORMATS[type]
    low, high = value if isinstance(value, Span) else (value, value)
    room = math.ldexp(scale, -format.fraction_bits) + math.ldexp(1, 1 - format.bias)
    ends = [nearest(end, format) for end in (low - room, high + room)]
    return None if ends[0] is None or ends[1] is None or math.isnan(ends[0] + ends[1]) else Span(ends[0], ends[1])


def are_apart(first: Enclosure, second: Enclosure) -> bool:
    """Whether the two certainly differ. One NaN is as good as another, and the two zeros differ."""
    if first is None or second is None:
        return False
    if not isinstance(first, Span) and not isinstance(second, Span):
        return first != second if isinstance(first, int) else repr(first) != repr(second)
    (low, high), (other_low, other_high) = _ends(first), _ends(second)
    return not (low <= other_high and other_low <= high)


class Drift:
    """How far another order of several reduction loops, of these extents, could move each element of an output."""

    def __init__(self, update: Expr, extents: Sequence[int]) -> None:
        rounds = update.op in (*COMMUTATIVE, "arith.subf") and update.op not in EXACT_IN_ANY_ORDER
        self._update = update if rounds and sum(extent > 1 for extent in extents) > 1 else None
        self._count = math.prod(extents)
        self._sizes: dict[int, float] = {}  # of all that was added up, by the element's place

    def note(self, place: int, before: Enclosure, after: Enclosure) -> None:
        if self._update:
            (low, high), (new_low, new_high) = _ends(before), _ends(after)
            step = max(abs(new_high - low), abs(new_low - high))
            self._sizes[place] = self._sizes.get(place, max(abs(low), abs(high))) + step

    def widen(self, cells: list[Enclosure]) -> None:
        for place, size in self._sizes.items():
            assert self._update
            op, type, value = self._update.op, self._update.type, cells[place]
            cells[place] = None
            if op != "arith.mulf" and type in STANDARD_FLOATS and isinstance(value, float | Span):
                may_overflow = not math.isfinite(nearest(2 * size, FLOAT_FORMATS[type]) or 0)
                scale = 2 * size * self._count if op in ("arith.addf", "arith.subf") else 0
                cells[place] = None if may_overflow else widened(value, scale, type)


def _ends(value: Enclosure) -> tuple[float, float]:
    return value if isinstance(value, Span) else (math.nan, math.nan) if value is None else (value, value)
