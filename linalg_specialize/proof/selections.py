"""Reads the terms that choose between values: maxima, and the guards of a softmax."""

from __future__ import annotations

import math

from ..records import NamedTuple
from ..terms.integers import Loop
from ..terms.terms import ACCUMULATOR, REDUCTION, Node, Term, is_true

EXTREMES = {
    **dict.fromkeys(("arith.maximumf", "arith.maxnumf", "arith.maximumnumf"), "max"),
    **dict.fromkeys(("arith.minimumf", "arith.minnumf", "arith.minimumnumf"), "min"),
}


class Guard(NamedTuple):
    """It gives 0 where `row` is minus infinity all along some loops or, with no row, where `otherwise` is NaN."""

    otherwise: Term
    row: Term | None = None
    loops: tuple[Loop, ...] = ()


def float_of(node: Node) -> float:
    """A float constant's value, or else NaN."""
    return node.constant.value if node.constant and isinstance(node.constant.value, float) else math.nan


def as_extreme(term: Term) -> tuple[str, Term, Term] | None:
    """Of a maximum or a minimum, also where a select spells it."""
    node = term.node
    if node.op in EXTREMES:
        first, second = term.arguments
        return EXTREMES[node.op], first, second
    if node.op == "arith.select":
        test, chosen, otherwise = term.arguments
        order = str(test.node.detail)[1:] if test.node.op == "arith.cmpf" else ""
        for (left, right), orders in (((chosen, otherwise), ("gt", "ge")), ((otherwise, chosen), ("lt", "le"))):
            if order in ("gt", "ge", "lt", "le") and all(map(Term.equals, (left, right), test.arguments)):
                return "max" if order in orders else "min", chosen, otherwise
    return None


def guard_of(condition: Term, chosen: Term, otherwise: Term) -> Guard | None:
    test, agrees = without_negations(condition)
    is_any = test.node.op == REDUCTION and test.node.arguments[0].node.op == "arith.ori"
    if agrees == is_any:
        chosen, otherwise = otherwise, chosen
    if float_of(chosen.node) != 0:
        return None
    if (
        test.node.op == "arith.cmpf"
        and test.node.detail in ("uno", "une")
        and all(map(otherwise.equals, test.arguments))
    ):
        return Guard(otherwise)
    return Guard(otherwise, row, tuple(test.loops)) if (row := _masked_row(test)) else None


def without_negations(condition: Term) -> tuple[Term, bool]:
    """The test within a condition, and whether the two agree. Torch negates by comparing a float with 0."""
    agrees = True
    while len(condition.node.arguments) == 2:
        node, (value, other) = condition.node, sorted(condition.arguments, key=lambda term: bool(term.node.constant))
        is_float_test = (node.op, node.detail, value.node.op) == ("arith.cmpf", "oeq", "arith.uitofp")
        if node.op == "arith.xori" and is_true(other):
            condition = value
        elif is_float_test and float_of(other.node) == 0 and value.arguments[0].node.type == "i1":
            condition = value.arguments[0]
        else:
            break
        agrees = not agrees
    return condition, agrees


def _masked_row(test: Term) -> Term | None:
    """The `x` of `all(x == -inf)`, or of `any(x != -inf)`."""
    if test.node.op != REDUCTION or len(test.node.arguments) != 2:
        return None
    update, start = test.arguments
    is_all = update.node.op == "arith.andi"
    if not (is_all or update.node.op == "arith.ori") or not start.node.constant or is_true(start) != is_all:
        return None
    running, element = sorted(update.arguments, key=lambda term: term.node.op != ACCUMULATOR)
    comparison, agrees = without_negations(element)
    predicates = ("oeq", "ueq") if is_all == agrees else ("one", "une")
    if running.node.op != ACCUMULATOR or element.node.accumulators or comparison.node.detail not in predicates:
        return None
    value, limit = comparison.arguments
    return value if comparison.node.op == "arith.cmpf" and float_of(limit.node) == -math.inf else None
