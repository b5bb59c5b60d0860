"""What becomes of the ops around the calls."""

from __future__ import annotations

import heapq
from collections.abc import Sequence

from ..graph.nodes import Gap, Op, Variable
from ..ops.linalg import Linalg
from ..ops.softmax import Softmax
from .candidates import Candidate
from .flow import Flow


class Removal:
    """`gone` are the ops that moved, and the constants, views and sizes that only those used.

    An op that stays may still take the shape of a value that moved. It gets that value's destination in its place.
    """

    def __init__(self, flow: Flow, found: Sequence[Candidate]) -> None:
        self.gone: set[Op] = set()
        self._flow = flow
        self._stand_ins: dict[Variable, Variable] = {}
        self._heirs: dict[Variable, list[Op | Gap]] = {}  # the users that a stand-in has gained
        self._passed = {variable for each in found for variable in passed_values(each)}
        self._called = {each.body.result.definer for each in found}
        self._moved = {op for each in found for op, _ in each.body.items if each.body.is_moved(op)}
        # Users come later than what they use, so the latest op is decided first.
        ops = {op.site.start: op for op in (*self._moved, *self._other_views())}
        pending = sorted(-start for start in ops)
        while pending:
            op = ops[-heapq.heappop(pending)]
            if self._goes(op):
                self.gone.add(op)
                for definer in (each.definer for each in op.operands):
                    if definer and definer.site.start not in ops:
                        ops[definer.site.start] = definer
                        heapq.heappush(pending, -definer.site.start)

    def _other_views(self) -> list[Op]:
        """Those of the values that moved. One that nothing uses goes too."""
        values = [result for op in self._moved - self._called for result in op.results]
        for value in values:
            users = (user for user in self._flow.direct_readers(value) if isinstance(user, Op))
            values += [view.results[0] for view in users if view not in self._moved]
        return [value.definer for value in values if value.definer]

    def _goes(self, op: Op) -> bool:
        if op in self._called:
            return True
        users = [self._users(result) for result in op.results]
        if op not in self._moved:
            is_helper = (
                self._flow.parts[op].kind == "view" or not op.kernel.reads_tensors or op.results[0] in self._flow.made
            )
            is_unused = not any(users) and self._passed.isdisjoint(op.results)
            return is_helper and is_unused and (op.is_pure or not op.operands) and not op.site.holds_weights
        if not isinstance(op.step, Linalg | Softmax):
            return not any(users)
        for result, destination, own in zip(op.results, op.viewed, users):
            if own:
                self._stand_ins[result] = destination
                self._heirs.setdefault(destination, []).extend(own)
        return True

    def _users(self, variable: Variable) -> list[Op | Gap]:
        return [user for user in (*variable.uses, *self._heirs.get(variable, ())) if user not in self.gone]

    def renamings(self) -> dict[Op, dict[Variable, Variable]]:
        """For each op that stays, what stands in for its operands."""
        renamings: dict[Op, dict[Variable, Variable]] = {}
        for variable in self._stand_ins:
            stand_in = variable
            while stand_in in self._stand_ins:
                stand_in = self._stand_ins[stand_in]
            for user in variable.uses:
                if isinstance(user, Op) and user not in self.gone:
                    renamings.setdefault(user, {})[variable] = stand_in
        return renamings


def passed_values(candidate: Candidate) -> list[Variable]:
    """The operands of its call."""
    assert candidate.tag
    body = candidate.body
    return [
        *(argument.variable for argument in body.arguments),
        *map(body.outside.__getitem__, candidate.tag.sizes.passed),
    ]
