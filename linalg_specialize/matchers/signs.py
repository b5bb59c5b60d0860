"""The choice between signed and unsigned casts."""

from __future__ import annotations

from collections.abc import Iterator

from ..catalog.entry import Call
from ..ir.payload import walk
from ..ir.scalar_ops import UNSIGNED_CASTS
from ..ir.structured import StructuredOp


def with_signs(op: StructuredOp, call: Call) -> Iterator[Call]:
    """The call with unsigned casts, if the payload has one and the catalog op can say so, and then as it is."""
    if call.op.unsigned_cast and any(node.op in UNSIGNED_CASTS for node in walk(op.yields)):
        yield call._replace(unsigned=True)
    yield call
