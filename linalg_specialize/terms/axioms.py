"""Top identities that terms cannot show. Each is trusted, so each has its argument here, and a test under real MLIR.

Unless it names fast-math flags, an axiom holds for every input, NaN and both zeros included. The prover applies them
to every term, and the passes apply them to payloads, each through its own `Language`.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from typing import Any, Generic, NamedTuple, Protocol, TypeVar

from ..ir.constant import Constant
from ..ir.floats import STANDARD_FLOATS
from ..ir.types import element_class

T = TypeVar("T")


class Top(NamedTuple, Generic[T]):
    """The top of an expression."""

    op: str
    type: str
    arguments: Sequence[T]
    detail: object = ""
    constant: Constant | None = None


class Language(Protocol[T]):
    """How to take apart and build one kind of expression."""

    fastmath: frozenset[str]

    def look(self, expression: T) -> Top[T]: ...

    def are_equal(self, first: T, second: T) -> bool: ...

    def build(self, op: str, type: str, arguments: Sequence[T]) -> T: ...


class _Choice(NamedTuple, Generic[T]):
    """`select(first <order> second, first, second)`"""

    family: str  # s or u for integers; o or u for floats, where u is true on NaN
    order: str  # gt, ge, lt or le
    first: T
    second: T


def _choices(language: Language[T], select: Top[T], comparison: str) -> list[_Choice[T]]:
    """Both ways to read a select between the two operands of its own comparison."""
    condition = language.look(select.arguments[0])
    first, second = select.arguments[1:]
    family, order = str(condition.detail)[:1], str(condition.detail)[1:]
    if condition.op != comparison or order not in ("gt", "ge", "lt", "le"):
        return []
    left, right = condition.arguments
    if language.are_equal(left, second) and language.are_equal(right, first):
        order = {"gt": "lt", "ge": "le", "lt": "gt", "le": "ge"}[order]
    elif not (language.are_equal(left, first) and language.are_equal(right, second)):
        return []
    # Not (a > b) is b >= a, and for floats it flips the answer on NaN.
    other_family = {"o": "u", "u": "o"}[family] if comparison == "arith.cmpf" else family
    other_order = {"gt": "ge", "ge": "gt", "lt": "le", "le": "lt"}[order]
    return [_Choice(family, order, first, second), _Choice(other_family, other_order, second, first)]


def _square(language: Language[T], power: Top[T]) -> T | None:
    """fpowi(x, 2) -> mulf(x, x). An integer power is repeated multiplication, and here there is one."""
    base, exponent = power.arguments[0], language.look(power.arguments[1]).constant
    return language.build("arith.mulf", power.type, [base, base]) if exponent and exponent.value == 2 else None


def _float_extreme(language: Language[T], select: Top[T]) -> T | None:
    """select(x ugt c, x, c) -> maximumf(x, c), and its kin. The two can differ only on NaN and on a tie.

    NaN: an unordered comparison picks a NaN x, as maximumf does, so it is enough that c is a number. Else: nnan.
    A tie: only zeros of opposite signs differ, so c must be no zero, or the tie must pick as maximumf does. Else: nsz.
    """
    for family, order, value, limit in _choices(language, select, "arith.cmpf"):
        constant = language.look(limit).constant
        number = constant.value if constant and constant.value is not None else math.nan
        is_max, tie_picks_limit = order in ("gt", "ge"), order in ("gt", "lt")
        limit_wins_tie = (math.copysign(1, number) > 0) == is_max
        agrees_on_nan = family == "u" and not math.isnan(number)
        agrees_on_ties = not math.isnan(number) and (number != 0 or tie_picks_limit == limit_wins_tie)
        if (
            select.type in STANDARD_FLOATS
            and (agrees_on_nan or "nnan" in language.fastmath)
            and (agrees_on_ties or "nsz" in language.fastmath)
        ):
            return language.build("arith.maximumf" if is_max else "arith.minimumf", select.type, [value, limit])
    return None


def _integer_extreme(language: Language[T], select: Top[T]) -> T | None:
    """select(a sgt b, a, b) -> maxsi(a, b), and its kin. Integers that tie are equal, so sge does the same."""
    for family, order, first, second in _choices(language, select, "arith.cmpi"):
        extreme = "max" if order in ("gt", "ge") else "min"
        return language.build(f"arith.{extreme}{family}i", select.type, [first, second])
    return None


def _extreme_of_numbers(language: Language[T], extreme: Top[T]) -> T | None:
    """maxnumf(a, b) -> maximumf(a, b), and its kin, with nnan and nsz. They differ only on NaN and between zeros."""
    if not language.fastmath >= {"nnan", "nsz"}:
        return None
    name = "arith.maximumf" if extreme.op.startswith("arith.max") else "arith.minimumf"
    return language.build(name, extreme.type, extreme.arguments)


def _one_widening(language: Language[T], cast: Top[T]) -> T | None:
    """extsi(extsi(x)) -> extsi(x), and its kin. Widening loses nothing, and after extui the sign bit is clear."""
    inner = language.look(cast.arguments[0])
    if inner.detail or (inner.op != cast.op and (cast.op, inner.op) != ("arith.extsi", "arith.extui")):
        return None
    types = {cast.type, inner.type, language.look(inner.arguments[0]).type}
    if types <= STANDARD_FLOATS or {element_class(each) for each in types} <= {"int", "bool"}:
        return language.build(inner.op, cast.type, inner.arguments)
    return None


def _quotient(language: Language[T], product: Top[T]) -> T | None:
    """x * (1 / y) -> x / y, with arcp, which allows just that. Of two reciprocals, neither is singled out."""
    if "arcp" not in language.fastmath:
        return None
    left, right = product.arguments
    for factor, reciprocal in ((left, right), (right, left)):
        if _is_reciprocal(language, reciprocal) and not _is_reciprocal(language, factor):
            return language.build("arith.divf", product.type, [factor, language.look(reciprocal).arguments[1]])
    return None


def _product_of_reciprocals(language: Language[T], quotient: Top[T]) -> T | None:
    """(1 / x) / y -> (1 / x) * (1 / y), with arcp. It is the spelling that `_quotient` leaves."""
    dividend, divisor = quotient.arguments
    if "arcp" not in language.fastmath or not _is_reciprocal(language, dividend):
        return None
    one = language.look(dividend).arguments[0]
    return language.build(
        "arith.mulf", quotient.type, [dividend, language.build("arith.divf", quotient.type, [one, divisor])]
    )


def _is_reciprocal(language: Language[T], expression: T) -> bool:
    top = language.look(expression)
    dividend = language.look(top.arguments[0]).constant if top.op == "arith.divf" and not top.detail else None
    return dividend is not None and dividend.value == 1


def _no_choice(language: Language[T], choice: Top[T]) -> T | None:
    """select(c, x, x) -> x, and max(x, x) -> x. Else a choice of x and x would be both a maximum and a minimum."""
    first, second = choice.arguments[-2:]
    return first if language.are_equal(first, second) else None


Axioms = dict[str, tuple[Callable[[Language[Any], Top[Any]], Any], ...]]

# By the op at the top. These turn several ops into one that has a name, so the passes use them too.
IDIOMS: Axioms = {
    "math.fpowi": (_square,),
    "arith.select": (_float_extreme, _integer_extreme),
    "arith.mulf": (_quotient,),
    **dict.fromkeys(("arith.extsi", "arith.extui", "arith.extf"), (_one_widening,)),
    **dict.fromkeys(
        ("arith.maxnumf", "arith.minnumf", "arith.maximumnumf", "arith.minimumnumf"), (_extreme_of_numbers,)
    ),
}
_EXTREMES = ("arith.maximumf", "arith.minimumf", "arith.maxsi", "arith.minsi", "arith.maxui", "arith.minui")
AXIOMS: Axioms = {
    **IDIOMS,
    "arith.select": (_no_choice, *IDIOMS["arith.select"]),
    "arith.divf": (_product_of_reciprocals,),
    **dict.fromkeys(_EXTREMES, (_no_choice,)),
}


def simplified(language: Language[T], scalar: Top[T], axioms: Axioms) -> T | None:
    """What the first axiom that applies makes of an op. None applies to an op with a rounding mode."""
    if scalar.detail:
        return None
    for axiom in axioms.get(scalar.op, ()):
        result: T | None = axiom(language, scalar)
        if result is not None:
            return result
    return None
