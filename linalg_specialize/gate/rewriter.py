"""Changes the graph. Nothing else does, and it commits only what has been proved."""

from __future__ import annotations

from collections.abc import Hashable, Iterator, Sequence
from contextlib import contextmanager

from ..graph.memory import Memory
from ..graph.nodes import Graph, Op, Site, Variable, replace_operand
from ..ir.reason import Reason
from ..kernels.kernel import Kernel
from ..options.choices import Options
from ..records import NamedTuple
from .folds import Folds
from .proved import Attempt, Proved, Rule, attempt
from .twins import Twins
from .window import Window

# Past this many steps in its attempts the memo starts anew, which bounds memory.
CAPACITY = 2**10


class Proposal(NamedTuple):
    """An attempt, and the ops of the graph that it is about."""

    window: Window
    attempt: Attempt


class History:
    """What has happened to the sites of one graph."""

    def __init__(self) -> None:
        self.proofs: dict[Site, tuple[Proved, ...]] = {}
        self.absorbed: dict[Site, Site] = {}  # each site that lost a linalg op, and the site whose rewrite took it


class Rewriter:
    def __init__(self, options: Options) -> None:
        self.options = options
        self._attempts: dict[Hashable, Attempt] = {}
        self._size = 0

    def start_graph(self, graph: Graph, memory: Memory) -> None:
        self.folds = Folds(graph, memory)
        self.memory, self.history, self.helpers = memory, History(), Twins(memory)

    def propose(self, rule: Rule, ops: Sequence[Op]) -> Proposal:
        """Tries a rule on some ops, of which it may replace the last.

        A lone op is first tried with its holes. What is proved so holds for all ops of its pattern.
        """
        window = Window(self.memory, ops)
        has_holes = len(ops) == 1 and window.last.site.extents
        outcome = self._attempt(rule, window, None) if has_holes else None
        if outcome is None or not outcome.proved:
            outcome = self._attempt(rule, window, window.extents)
        if outcome.proved and (reason := self._obstacle_nearby(window, outcome.proved)):
            outcome = Attempt(outcome.view, reason=reason)
        return Proposal(window, outcome)

    def _obstacle_nearby(self, window: Window, proved: Proved) -> Reason | None:
        """What rules a proved replacement out in this place, though the window does not show it."""
        if len(window.ops) > 1 and self._reads_across_a_write(window.ops):
            return Reason("operands", "a buffer that it reads may be written between its ops")
        old = window.last
        # Else --cse would share the read with an earlier one, or a fold would move it past the write.
        if self.memory.has_bufferization and (len(proved.new_ops) > 1 or proved.moves_a_result):
            earlier = (each for operand in old.operands if operand.definer for each in operand.definer.operands)
            if any(self.memory.is_stale_at(each, old.site.start) for each in (*old.operands, *earlier)):
                return Reason("operands", "it reads a tensor whose buffer may have been written since it was made")
        if not (proved.may_arm_a_fold or (proved.moves_a_result and old.results[0] in self.folds.waiting)):
            return None
        with _tentative_ops(window, proved) as ops:
            # An op that is only spelled anew arms nothing that the user's did not.
            for op in (op for op in ops if op.name != old.name or len(window.ops) > 1):
                for fold in self.folds.armed_by(op):
                    readers = self.options.readers if fold.is_silent else ()
                    if release := next((each for each in (self.options.target, *readers) if each in fold.releases), 0):
                        return Reason(
                            "fold", f"it needs {op.name}, and under LLVM {release}'s --canonicalize, {fold.harm}"
                        )
        return None

    def _reads_across_a_write(self, ops: Sequence[Op]) -> bool:
        """Whether an earlier op reads a tensor that may hold something else by the time that the last op runs."""
        readers = (op for op in ops[:-1] if op.kernel.reads_tensors)
        return any(self.memory.may_change(op.operands, op.site.start, ops[-1].site.start) for op in readers)

    def _attempt(self, rule: Rule, window: Window, extents: Hashable) -> Attempt:
        """Windows with equal keys share one attempt. Without extents, it is made with the holes."""
        key = (rule, window.key, extents)
        outcome = self._attempts.get(key)
        if outcome is None:
            if self._size > CAPACITY:
                self._attempts, self._size = {}, 0
            outcome = self._attempts[key] = attempt(rule, window.view(keeps_holes=extents is None), self.options)
            self._size += len(window.ops)
        return outcome

    def commit(self, proposal: Proposal) -> list[Op]:
        """Puts the new ops of a proved proposal in place of the old one, and returns them."""
        old, proved = proposal.window.last, proposal.attempt.proved
        assert proved
        variables, site, new_ops = list(proposal.window.variables), old.site, []
        for kernel, places, taken_over, is_helper in proved.new_ops:
            operands = tuple([variables[place] for place in places])
            # A linalg op with several users is harder to raise, so it is shared only afterwards.
            may_share = is_helper and not (self.options.raise_ and kernel.is_linalg)
            op = self.helpers.earlier_twin(site, kernel, operands) if may_share else None
            if op is None:
                new_ops.append(op := _wired(old, kernel, operands, taken_over))
                if (not kernel.is_main or old in self.helpers) and op.gives_only_new_values:
                    self.helpers.add(op, kernel)
            variables += op.results
        for position, place in proved.forwarded.items():
            _move_uses(old.results[position], variables[place])
        place = site.ops.index(old)
        site.ops[place:place] = new_ops
        self.history.proofs[site] = (*self.history.proofs.get(site, ()), proved)
        self._erase(old)
        for op in new_ops if proved.may_arm_a_fold else ():
            self.folds.watch(op)
        return new_ops

    def merge_twins(self) -> None:
        """Merges the helpers that are alike: those added out of the text's order, or whose operands changed."""
        for op, first in self.helpers.repeats():
            for result, shared in zip(op.results, first.results):
                _move_uses(result, shared)
            self._erase(op)

    def may_erase(self, op: Op) -> bool:
        """Whether an op may go once its results are unused. Of the user's, only one that can be read, under --raise."""
        is_helper = op.is_added and not op.is_main
        return (is_helper or self.options.raise_) and op.is_pure

    def _erase(self, first: Op) -> None:
        """Removes an op, and whatever that leaves unused."""
        pending = [first]
        while pending:
            op = pending.pop()
            op.erase()
            if op.site is not first.site:
                self.history.absorbed.setdefault(op.site, first.site)
            for operand in op.operands:
                if operand.uses or (definer := operand.definer) is None or definer.is_erased or definer in pending:
                    continue
                if not any(result.uses for result in definer.results) and self.may_erase(definer):
                    pending.append(definer)


@contextmanager
def _tentative_ops(window: Window, proved: Proved) -> Iterator[list[Op]]:
    """The new ops, wired into the graph until the block ends."""
    old, variables, ops = window.last, list(window.variables), []
    for new in proved.new_ops:
        ops.append(_wired(old, new.kernel, tuple([variables[place] for place in new.operands]), new.results))
        variables += ops[-1].results
    try:
        yield ops
    finally:
        for op in ops:
            op.unwire()
        for result in old.results:
            result.definer = old


def _wired(old: Op, kernel: Kernel, operands: tuple[Variable, ...], taken_over: Sequence[int | None]) -> Op:
    """A new op, which takes over its share of the old one's results."""
    op = Op(old.site, kernel, operands)
    for position in taken_over:
        result = Variable(b"") if position is None else old.results[position]
        result.definer = op
        op.results += (result,)
    return op


def _move_uses(old: Variable, new: Variable) -> None:
    assert not old.name, "the user's text would have to change"
    for user in list(old.uses):
        replace_operand(user, old, new)
