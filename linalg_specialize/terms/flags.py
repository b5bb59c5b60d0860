"""Flags such as nsw. One that does not hold makes poison, so the new ops may have only those of the original.

Flags are no part of a term, so a proof cannot tell which of two equal ops a value came from. A flag is therefore safe
only if the original has it on the same op, and computes that value nowhere without it.
"""

from __future__ import annotations

from collections.abc import Hashable, Iterable

from ..ir.payload import Expr
from ..records import NamedTuple
from .risks import Occasion, Risk
from .terms import Node

_ALWAYS = Occasion(frozenset(), 0)


class _Flagged(NamedTuple):
    flag: str
    written: Hashable  # the op as it stands, as an axiom may give it other operands
    value: Hashable  # what the axioms make of it
    starts: frozenset[Node]  # of the running values that it depends on, as the softmax axiom forgives other starts


def flag_risk(flag: str, written: Node, value: Node, starts: frozenset[Node]) -> Risk:
    return Risk(f"{written.op} has the flag {flag}", _Flagged(flag, _key(written), _key(value), starts), _ALWAYS)


def is_flag(risk: Risk) -> bool:
    return isinstance(risk.cases, _Flagged)


def _key(node: Node) -> Hashable:
    """A node without its running values, as those are numbered by their outputs, which a rewrite may drop."""
    if not node.accumulators:
        return node
    return node.op, node.type, frozenset(each.node for each in node.arguments if not each.node.accumulators)


def spreading_flags(original_ops: Iterable[tuple[Expr, Node]], risks: Iterable[Risk]) -> list[Risk]:
    """The risks of flags on a value that one of the original's ops computes without that flag."""
    flagged = [(risk, risk.cases) for risk in risks if isinstance(risk.cases, _Flagged)]
    if not flagged:
        return []
    common_flags: dict[Hashable, set[str]] = {}
    for op, value in original_ops:
        common_flags.setdefault(_key(value), set(op.single_flags)).intersection_update(op.single_flags)
    return [risk for risk, case in flagged if case.flag not in common_flags.get(case.value, ())]
