"""Counts the linalg ops that raising would save."""

from __future__ import annotations

from collections.abc import Sequence

from ..gate.rewriter import Proposal
from ..graph.nodes import Op, Variable


def linalg_ops_saved(proposals: Sequence[Proposal]) -> int:
    """How many fewer linalg ops there would be, once all of these proved proposals were committed."""
    written = 0
    still_needed: set[Variable] = set()
    for window, attempt in proposals:
        assert attempt.proved
        for new_op in attempt.proved.new_ops:
            written += new_op.kernel.is_linalg
            still_needed.update(window.variables[place] for place in new_op.operands if place < len(window.variables))
    removed = _with_ops_left_unused({proposal.window.last for proposal in proposals}, still_needed)
    return sum(op.name.startswith("linalg.") for op in removed) - written


def _with_ops_left_unused(replaced: set[Op], still_needed: set[Variable]) -> set[Op]:
    """These ops and all that only they use, also by way of the `tensor.dim` and `tensor.empty` behind an init."""
    removed = set(replaced)

    def loses_all_uses(result: Variable) -> bool:
        return result not in still_needed and all(user in removed for user in result.uses)

    pending = list(removed)
    for op in pending:
        for definer in (operand.definer for operand in op.operands):
            if definer and definer not in removed and definer.is_pure and all(map(loses_all_uses, definer.results)):
                removed.add(definer)
                pending.append(definer)
    return removed
