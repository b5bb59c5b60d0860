"""Matchers guess which calls an op might be. They only propose: the prover has the last word."""

from __future__ import annotations

from collections.abc import Iterator

from ..catalog.entry import Call, Form
from ..ir.structured import StructuredOp
from . import contraction, elementwise, formulas, movement, reduction

_MATCHERS = {
    "named": (movement.named, elementwise.named, formulas.named, reduction.named),
    "category": (elementwise.category, contraction.category),
}


def proposals(op: StructuredOp, form: Form) -> Iterator[Call]:
    """The calls of one form that an op might be, the most specific first."""
    for matcher in _MATCHERS[form]:
        yield from matcher(op)
