"""Finds the ops that may be a softmax."""

from __future__ import annotations

from collections.abc import Callable, Iterator

from ..graph.nodes import Op, Variable
from ..ir.scalar_ops import CONVERSIONS
from ..terms.softmax import MAXIMA
from .traits import Traits

_MOST_OPS = 40
# A logarithm ends a log-softmax, which is only explained.
_LAST_OPS = ("arith.divf", "arith.mulf", "math.log")
_AFTER_EXP = frozenset({"arith.divf", "arith.addf", *CONVERSIONS})
_BEFORE_EXP = frozenset({"arith.subf", *MAXIMA, *CONVERSIONS})
_ALL_STEPS = _AFTER_EXP | _BEFORE_EXP | {"math.exp"}

TraitsOf = Callable[[Op], Traits]


def softmax_chain(last: Op, traits_of: TraitsOf) -> list[Op] | None:
    """The ops from a maximum along rows to `last`, in order, if an exponential lies between."""
    if traits_of(last).kind != "elementwise" or traits_of(last).last_op not in _LAST_OPS:
        return None
    exponential = _nearest(last, traits_of, _has_exponential, passable=_AFTER_EXP)
    peak = exponential and _nearest(exponential, traits_of, _is_maximum, passable=_BEFORE_EXP)
    if not peak:
        return None
    views = _views_of_the_input(peak, traits_of)
    chain = [last]
    for op in chain:  # it grows as the loop runs
        for operand, producer in _producers(op, traits_of):
            is_step = operand not in views and traits_of(producer).scalar_ops <= _ALL_STEPS
            if is_step and producer not in chain and len(chain) < _MOST_OPS:
                chain.append(producer)
    # Where the steps read different views of the input, the ops between those views belong to the chain.
    read = {op.operands[position] for op in chain for position in traits_of(op).reads}
    earliest = max((depth for depth, view in enumerate(views) if view in read), default=0)
    chain += [view.definer for view in views[:earliest] if view.definer]
    return sorted(chain, key=lambda op: op.position)


def _producers(op: Op, traits_of: TraitsOf) -> Iterator[tuple[Variable, Op]]:
    """Each value whose elements an op reads, with its definer, where raising knows that one."""
    for position in traits_of(op).reads:
        operand = op.operands[position]
        if operand.definer and operand.definer.precedes(op) and traits_of(operand.definer).kind != "other":
            yield operand, operand.definer


def _nearest(
    start: Op, traits_of: TraitsOf, is_wanted: Callable[[Traits], bool], passable: frozenset[str]
) -> Op | None:
    """The nearest wanted op, searching backwards through ops that compute nothing but `passable` scalar ops."""
    queue = [start]
    for op in queue:
        traits = traits_of(op)
        if is_wanted(traits):
            return op
        adds_outside_a_sum = traits.kind != "reduction" and "arith.addf" in traits.scalar_ops
        may_pass = op is start or (traits.scalar_ops <= passable and not adds_outside_a_sum)
        if may_pass and len(queue) < _MOST_OPS:
            queue += [producer for _, producer in _producers(op, traits_of) if producer not in queue]
    return None


def _has_exponential(traits: Traits) -> bool:
    return "math.exp" in traits.scalar_ops


def _is_maximum(traits: Traits) -> bool:
    return traits.kind == "reduction" and not traits.scalar_ops.isdisjoint(MAXIMA)


def _views_of_the_input(peak: Op, traits_of: TraitsOf) -> list[Variable]:
    """What the maximum reads, then what that is a reshape or a move of, and so on."""
    inputs = [position for position in traits_of(peak).reads if position != traits_of(peak).init]
    if not inputs:
        return []
    views = [peak.operands[inputs[0]]]
    user = peak
    while (definer := views[-1].definer) and definer.precedes(user) and len(views) < _MOST_OPS:
        traits = traits_of(definer)
        if traits.kind not in ("unit reshape", "reshape", "move") or len(traits.reads) != 1:
            break
        views.append(definer.operands[traits.reads[0]])
        user = definer
    return views


def takes_sizes_from_its_chain(chain: list[Op], traits_of: TraitsOf) -> bool:
    """Whether the chain's destination is a new tensor whose sizes come from the chain."""
    op, seen = chain[-1], set()
    while op in chain and op not in seen:
        seen.add(op)
        pending = list(op.viewed[:1])
        op = pending[0].definer or op
    for variable in pending:
        definer = variable.definer
        if definer in chain:
            return True
        if definer and not definer.name.startswith("linalg.") and len(pending) < _MOST_OPS:
            pending += definer.operands
    return False
