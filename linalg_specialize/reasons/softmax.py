"""Says how a chain of ops differs from a softmax."""

from __future__ import annotations

import math

from ..gate.proved import Attempt, attempt
from ..ir.constant import lowest_finite
from ..ir.reason import Reason
from ..ir.scalar_ops import CONVERSIONS
from ..options.choices import Options
from ..proof.prover import evaluated
from ..rules.softmax import raise_softmax
from ..terms.algebra import Algebra
from ..terms.softmax import MAXIMA
from ..terms.terms import REDUCTION, Node


def why_no_softmax(failed: Attempt, options: Options) -> Reason:
    """Why a chain of ops that looks like a softmax was not raised."""
    if failed.proved:
        return Reason("softmax", "it ends a linalg.softmax, but its steps are used elsewhere too, so no op would go")
    unrestricted = Options(target=options.target, fastmath=options.fastmath)
    if failed.reason and attempt(raise_softmax, failed.view, unrestricted).proved:
        return Reason(failed.reason.code, f"it ends a linalg.softmax, but {failed.reason.message}")
    if attempt(raise_softmax, failed.view, unrestricted._replace(fastmath=frozenset(["arcp"]))).proved:
        difference = "it multiplies by the reciprocal of the sum, which rounds differently"
        return Reason("softmax", f"not linalg.softmax: {difference}; --fastmath arcp would raise it")
    _, tensors = evaluated(Algebra(frozenset()), failed.view.steps)
    return Reason("softmax", f"not linalg.softmax: {_difference(tensors[failed.view.steps[-1].result].term.node)}")


def _parts(node: Node) -> list[Node]:
    return [argument.node for argument in node.arguments]


def _difference(last: Node) -> str:
    """The first way in which a term is not `exp(x - max(x)) / sum(exp(x - max(x)))`, from the outside in."""
    if last.op == "math.log":
        return "it takes a logarithm, as a log-softmax does"
    if last.op != "arith.divf":
        return f"it ends in {last.op}, and not in a division"
    numerator, total = _parts(last)
    if total.op in CONVERSIONS:
        return f"it sums in {_parts(total)[0].type}, and divides in {last.type}"
    if numerator.op != "math.exp" or total.op != REDUCTION or _step_of(total).op != "arith.addf":
        return "it does not divide the exponentials by their sum"
    if (start := _start_of(total)) != 0:
        return f"its sum starts from {_spelled(start)}, and not from 0"
    (shifted,) = _parts(numerator)
    if shifted.op != "arith.subf":
        return f"it takes the exponential of {shifted.op}, and not of a difference"
    element, peak = _parts(shifted)
    if _is_maximum(element) and not _is_maximum(peak):
        return "it subtracts the input from the maximum, and not the maximum from the input"
    if not _is_maximum(peak):
        return "what it subtracts is not the maximum itself"
    step, start = _step_of(peak), _start_of(peak)
    skips_the_seed = start is not None and math.isnan(start) and step.op != "arith.maximumf"
    if start not in (-math.inf, lowest_finite(peak.type)) and not skips_the_seed:
        return f"its maximum starts from {_spelled(start)}, which may exceed a whole row"
    if element not in _parts(step):
        return "it subtracts the maximum of another tensor"
    if numerator not in _parts(_step_of(total)):
        return "it sums other values than those that it divides"
    return "its maximum, its sum and its result do not all run along one axis of one tensor"


def _is_maximum(node: Node) -> bool:
    return node.op == REDUCTION and _step_of(node).op in MAXIMA


def _step_of(reduction: Node) -> Node:
    """The op that gives its next running value."""
    return _parts(reduction)[0]


def _start_of(reduction: Node) -> float | None:
    """Its first running value, if that is a known constant."""
    constant = _parts(reduction)[-1].constant
    return constant.value if constant else None


def _spelled(start: float | None) -> str:
    return "a value that is not known" if start is None else f"{start:g}"
