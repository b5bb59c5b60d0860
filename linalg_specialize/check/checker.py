"""The last word on every proposal: it must be legal in the release, and compute what the op did."""

from __future__ import annotations

from collections.abc import Iterable

from ..analysis.invariants import require_consistent, require_in_bounds
from ..analysis.patterns import read_while_written
from ..catalog.entry import Call
from ..catalog.expand import expand
from ..catalog.legality import require_writable
from ..ir.reason import Refusal
from ..ir.structured import StructuredOp
from .equivalence import require_same


def require_legal(call: Call, release: int) -> StructuredOp:
    """Returns what the call means in the release."""
    require_writable(call, release)
    expanded = expand(call, release)
    require_consistent(expanded)
    require_in_bounds(expanded)
    return expanded


def check(op: StructuredOp, call: Call, release: int) -> bool:
    """Raises a `Refusal` unless the call may replace the op. Returns whether reduction loops trade places."""
    expanded = require_legal(call, release)
    loops = require_same(op, expanded)
    if (buffer := read_while_written(op)) and _is_shuffled(
        loops[loop] for loop in sorted(loops) if op.extents(loops[loop]) != {1}
    ):
        raise Refusal(
            "operands", f"{buffer.name} is read while it is written, and the loops would run in another order"
        )
    return _is_shuffled(loops[loop] for loop in expanded.reduction_loops if loop in loops)


def _is_shuffled(loops: Iterable[int]) -> bool:
    order = list(loops)
    return order != sorted(order)
