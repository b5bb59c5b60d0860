"""What the scalar ops give on numbers, where that is the same on every machine. Integers are held signed."""

from __future__ import annotations

import math
import operator
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from .floats import FLOAT_FORMATS, STANDARD_FLOATS, nearest
from .scalar_ops import MAY_TRAP, PREDICATES
from .types import bit_width, element_class

if TYPE_CHECKING:
    from fractions import Fraction

Number = int | float


def _divide(dividend: float, divisor: float) -> float:
    return dividend / divisor if divisor else dividend * math.copysign(math.inf, divisor)


def _extreme(pick: Callable[..., float], *, skips_nan: bool) -> Callable[[float, float], float | None]:
    def extreme(first: float, second: float) -> float | None:
        if math.isnan(first) or math.isnan(second):
            return (second if math.isnan(first) else first) if skips_nan else math.nan
        if skips_nan and first == second and math.copysign(1, first) != math.copysign(1, second):
            return None  # either zero
        return pick(first, second, key=lambda value: (value, math.copysign(1, value)))

    return extreme


def _whole(rounding: Callable[[float], int]) -> Callable[[float], float]:
    return lambda value: math.copysign(rounding(value), value) if math.isfinite(value) else value


def _fused(left: float, right: float, addend: float) -> float | Fraction:
    from fractions import Fraction  # few runs need it, and start-up counts

    if not all(map(math.isfinite, (left, right, addend))):
        return (left * right if not math.isfinite(left) or not math.isfinite(right) else 0.0) + addend
    return Fraction(left) * Fraction(right) + Fraction(addend) or left * right + addend


def _towards_zero(dividend: int, divisor: int) -> int:
    return abs(dividend) // abs(divisor) * (1 if (dividend < 0) == (divisor < 0) else -1)


# Each is exact before it is rounded to its type, or rounds the same by way of a double.
ON_FLOATS: dict[str, Callable[..., float | Fraction | None]] = {
    "arith.addf": operator.add,
    "arith.subf": operator.sub,
    "arith.mulf": operator.mul,
    "arith.divf": _divide,
    "arith.negf": operator.neg,
    "arith.remf": lambda a, b: math.fmod(a, b) if b and math.isfinite(a) else math.nan,
    "arith.maximumf": _extreme(max, skips_nan=False),
    "arith.minimumf": _extreme(min, skips_nan=False),
    **dict.fromkeys(("arith.maxnumf", "arith.maximumnumf"), _extreme(max, skips_nan=True)),
    **dict.fromkeys(("arith.minnumf", "arith.minimumnumf"), _extreme(min, skips_nan=True)),
    **dict.fromkeys(("arith.extf", "arith.truncf", "arith.convertf"), float),
    **dict.fromkeys(("arith.sitofp", "arith.uitofp"), int),
    "math.absf": abs,
    "math.sqrt": lambda a: math.sqrt(a) if a >= 0 else math.nan,
    "math.floor": _whole(math.floor),
    "math.ceil": _whole(math.ceil),
    "math.trunc": _whole(math.trunc),
    "math.roundeven": _whole(round),
    "math.round": _whole(lambda a: math.floor(abs(a)) + (abs(a) % 1 >= 0.5)),
    "math.copysign": lambda a, b: None if math.isnan(b) else math.copysign(a, b),
    "math.fma": _fused,
}
# Before they wrap around. An op whose name says so gets its operands unsigned.
ON_INTEGERS: dict[str, Callable[..., int]] = {
    "arith.addi": operator.add,
    "arith.subi": operator.sub,
    "arith.muli": operator.mul,
    "arith.andi": operator.and_,
    "arith.ori": operator.or_,
    "arith.xori": operator.xor,
    "arith.shli": operator.lshift,
    **dict.fromkeys(("arith.shrsi", "arith.shrui"), operator.rshift),
    **dict.fromkeys(("arith.divsi", "arith.divui"), _towards_zero),
    **dict.fromkeys(("arith.remsi", "arith.remui"), lambda a, b: a - b * _towards_zero(a, b)),
    **dict.fromkeys(("arith.floordivsi", "affine.floordiv"), operator.floordiv),
    **dict.fromkeys(("arith.ceildivsi", "arith.ceildivui", "affine.ceildiv"), lambda a, b: -(-a // b)),
    "affine.mod": operator.mod,
    **dict.fromkeys(("arith.maxsi", "arith.maxui"), max),
    **dict.fromkeys(("arith.minsi", "arith.minui"), min),
    **dict.fromkeys(("arith.extsi", "arith.extui", "arith.trunci", "arith.index_cast", "arith.index_castui"), int),
    **dict.fromkeys(("arith.fptosi", "arith.fptoui"), math.trunc),
    "math.absi": abs,
}
_ORDERS = {
    "eq": operator.eq,
    "ne": operator.ne,
    "gt": operator.gt,
    "ge": operator.ge,
    "lt": operator.lt,
    "le": operator.le,
}
_SHIFTS = ("arith.shli", "arith.shrsi", "arith.shrui")


def result_of(op: str, detail: str, operand_type: str, type: str, operands: Sequence[Number]) -> Number | None:
    """None where the op traps, gives poison, leaves a choice, or is not known here."""
    takes_unsigned = op.endswith(("ui", "uitofp")) and op != "arith.fptoui"
    if takes_unsigned or (op == "arith.cmpi" and detail[0] == "u"):
        operands = [int(each) % (1 << bit_width(operand_type)) for each in operands]
    if op in PREDICATES:
        return -_compared(op, detail, *operands)
    if op in ON_FLOATS and not detail and type in STANDARD_FLOATS:
        exact = ON_FLOATS[op](*operands)
        return None if exact is None else _rounded(exact, type)
    if op in ON_INTEGERS and element_class(type) in ("int", "bool", "index") and _is_defined(op, type, operands):
        return wrapped(ON_INTEGERS[op](*operands), type)
    return None


def _rounded(exact: float | Fraction, type: str) -> float | None:
    """A machine without arithmetic of 16 bits goes by way of f32, and so may round twice."""
    result = nearest(exact, FLOAT_FORMATS[type])
    if type not in ("f16", "bf16") or (single := nearest(exact, FLOAT_FORMATS["f32"])) is None:
        return result
    return result if repr(nearest(single, FLOAT_FORMATS[type])) == repr(result) else None


def wrapped(value: int, type: str) -> int:
    half = 1 << bit_width(type) - 1
    return (value + half) % (2 * half) - half


def _compared(op: str, predicate: str, left: Number, right: Number) -> bool:
    if predicate in ("true", "false"):
        return predicate == "true"
    if op == "arith.cmpf" and (math.isnan(left) or math.isnan(right)):
        return predicate[0] == "u"
    return predicate == "ord" if predicate in ("ord", "uno") else bool(_ORDERS[predicate[-2:]](left, right))


def _is_defined(op: str, type: str, operands: Sequence[Number]) -> bool:
    first, last, half = operands[0], operands[-1], 1 << bit_width(type) - 1
    if op in ("arith.fptosi", "arith.fptoui"):
        return -half - 1 < first < half if op == "arith.fptosi" else -1 < first < 2 * half
    if op in _SHIFTS:
        return 0 <= last < bit_width(type)
    if op.startswith("affine."):
        return last > 0
    return op not in MAY_TRAP or (last != 0 and (first, last) != (-half, -1))
