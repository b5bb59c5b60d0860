"""Payloads that spell one op in another way. Each row is exact for every input, NaN and both zeros included."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import NamedTuple

from ..ir.payload import Expr, transform
from ..ir.structured import StructuredOp
from ..ir.types import element_class

_STANDARD_FLOATS = {"f16", "bf16", "f32", "f64"}
_WIDENINGS = {
    ("arith.extsi", "arith.extsi"),
    ("arith.extui", "arith.extui"),
    ("arith.extsi", "arith.extui"),
    ("arith.extf", "arith.extf"),
}


class _Choice(NamedTuple):
    """`select(first <order> second, first, second)`"""

    family: str  # s or u for integers; o or u for floats, where u is true on NaN
    order: str  # gt, ge, lt or le
    first: Expr
    second: Expr


def _same(op: StructuredOp, one: Expr, other: Expr) -> bool:
    constants = op.constant_of(one), op.constant_of(other)
    if constants[0] and constants[1]:
        return one.type == other.type and constants[0].identity == constants[1].identity
    return one is other


def _choices(op: StructuredOp, node: Expr, comparison: str) -> list[_Choice]:
    """Both ways to read a select between the two operands of its own comparison."""
    if node.op != "arith.select" or node.args[0].op != comparison:
        return []
    condition, first, second = node.args
    family, order = condition.detail[0], condition.detail[1:]
    if order not in ("gt", "ge", "lt", "le"):
        return []
    mirrored = {"g": "l", "l": "g"}[order[0]] + order[1]
    if _same(op, condition.args[0], second) and _same(op, condition.args[1], first):
        order = mirrored
    elif not (_same(op, condition.args[0], first) and _same(op, condition.args[1], second)):
        return []
    # Not (a > b) is b >= a, and for floats it flips the answer on NaN.
    other_family = {"o": "u", "u": "o"}[family] if comparison == "arith.cmpf" else family
    other_order = order[0] + {"t": "e", "e": "t"}[order[1]]
    return [_Choice(family, order, first, second), _Choice(other_family, other_order, second, first)]


def _square(op: StructuredOp, node: Expr) -> Expr | None:
    """fpowi(x, 2) -> mulf(x, x). An integer power is repeated multiplication, and here there is one."""
    exponent = op.constant_of(node.args[1]) if node.op == "math.fpowi" else None
    if exponent and exponent.value == 2:
        return Expr("arith.mulf", node.type, [node.args[0]] * 2, label=node.label)
    return None


def _float_clamp(op: StructuredOp, node: Expr) -> Expr | None:
    """select(x ugt c, x, c) -> maximumf(x, c), and its kin, for a constant c that is a number.

    An unordered comparison picks a NaN x, as maximumf does. On a tie the two differ only if they are zeros of
    opposite signs, so the zero that the tie picks must be the one that maximumf or minimumf would.
    """
    for family, order, value, bound in _choices(op, node, "arith.cmpf"):
        constant = op.constant_of(bound)
        if family != "u" or not constant or constant.value is None or math.isnan(constant.value):
            continue
        is_max, tie_picks_bound = order[0] == "g", order[1] == "t"
        bound_wins = (math.copysign(1, constant.value) > 0) == is_max
        if node.type in _STANDARD_FLOATS and (constant.value or tie_picks_bound == bound_wins):
            return Expr("arith.maximumf" if is_max else "arith.minimumf", node.type, [value, bound], label=node.label)
    return None


def _integer_extreme(op: StructuredOp, node: Expr) -> Expr | None:
    """select(a sgt b, a, b) -> maxsi(a, b), and its kin. Integers that tie are equal, so sge does the same."""
    for family, order, first, second in _choices(op, node, "arith.cmpi"):
        name = f"arith.{'max' if order[0] == 'g' else 'min'}{family}i"
        return Expr(name, node.type, [first, second], label=node.label)
    return None


def _one_widening(op: StructuredOp, node: Expr) -> Expr | None:
    """extsi(extsi(x)) -> extsi(x), and its kin. Widening loses nothing, and after extui the sign bit is clear."""
    if not node.args or (node.op, (inner := node.args[0]).op) not in _WIDENINGS:
        return None
    types = {node.type, inner.type, inner.args[0].type}
    if types <= _STANDARD_FLOATS or {element_class(each) for each in types} <= {"int", "bool"}:
        return Expr(inner.op, node.type, inner.args, label=node.label)
    return None


IDIOMS: tuple[Callable[[StructuredOp, Expr], Expr | None], ...] = (
    _square,
    _float_clamp,
    _integer_extreme,
    _one_widening,
)


def apply_idioms(op: StructuredOp) -> StructuredOp:
    def simplify(node: Expr) -> Expr:
        return next(filter(None, (idiom(op, node) for idiom in IDIOMS)), node) if node.args else node

    yields = transform(op.yields, simplify)
    return op if yields == op.yields else op.with_yields(yields)
