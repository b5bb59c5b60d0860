"""Finds the op in a payload that no named or category op computes, which splitting the payload would not cure."""

from __future__ import annotations

from ..catalog.functions import FUNCTIONS, is_computed
from ..ir.payload import Expr, operations
from ..ir.structured import StructuredOp
from ..ir.types import element_class
from ..records import NamedTuple

# For a payload op: the linalg op that a user may take it for, and the difference.
_LOOK_ALIKES = {
    "arith.maxnumf": ("linalg.max", "drops a NaN operand, which linalg.max passes on"),
    "arith.minnumf": ("linalg.min", "drops a NaN operand, which linalg.min passes on"),
    "math.roundeven": ("linalg.round", "rounds ties to even, and linalg.round rounds them away from zero"),
    "math.absi": ("linalg.abs", "is on integers, and linalg.abs takes only floats"),
    "arith.bitcast": ("linalg.copy", "reinterprets bits, and linalg.copy converts values"),
    "math.fma": ("", "rounds once, where a named op rounds the product and then the sum"),
}
_ORDERINGS = ("ogt", "oge", "olt", "ole", "ugt", "uge", "ult", "ule")


class Lack(NamedTuple):
    """What is wrong with one payload op, and the linalg op that it resembles, if any."""

    problem: str
    resembles: str = ""

    def __str__(self) -> str:
        return f"not {self.resembles}: {self.problem}" if self.resembles else self.problem


def why_no_function(op: StructuredOp) -> Lack | None:
    """The first payload op that no linalg op computes. A maximum by select comes last, as --fastmath may cure it."""
    steps = operations(op.yields)
    comparisons = [step.args[0] for step in steps if is_extremum(op, step)]
    for step in steps:
        if step not in comparisons and (lack := lack_of(step)):
            return lack
    if comparisons:
        problem = f"{comparisons[0]} with a select differs from a maximum or a minimum on NaN or signed zeros"
        return Lack(problem, "linalg.max or min")
    return None


def lack_of(node: Expr) -> Lack | None:
    """None if some named or category op computes this payload op."""
    if node.op in _LOOK_ALIKES:
        resembles, difference = _LOOK_ALIKES[node.op]
        return Lack(f"{node} {difference}", resembles)
    if is_computed(node):
        return None
    kind = element_class(node.type)
    if kind == "bool" and node.op == FUNCTIONS["add"].ops["int"]:
        return Lack(f"{node} wraps around on i1, where linalg.add is {FUNCTIONS['add'].ops[kind]}", "linalg.add")
    is_computed_on_other_types = any(node.op in function.ops.values() for function in FUNCTIONS.values())
    on_type = f" on {node.type}" if is_computed_on_other_types else ""
    return Lack(f"no named or category op computes {node}{on_type}")


def is_extremum(op: StructuredOp, node: Expr) -> bool:
    """Whether it selects the larger or the smaller of the two floats that it compares."""
    if node.op != "arith.select":
        return False
    comparison, *choices = node.args

    def identity(value: Expr) -> object:
        constant = op.constant_of(value)
        return constant.identity if constant else value

    is_ordering = comparison.op == "arith.cmpf" and comparison.detail in _ORDERINGS
    return is_ordering and set(map(identity, comparison.args)) == set(map(identity, choices))
