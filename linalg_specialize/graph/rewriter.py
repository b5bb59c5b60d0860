"""Changes the graph. Nothing else does, and it commits only what has been proved."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from contextlib import suppress
from typing import NamedTuple

from ..ir.payload import INIT
from ..ir.reason import Refusal
from ..options.choices import Options
from ..steps import StructuredStep, with_values
from .helpers import Helpers
from .kernel import AddedKernel, LinalgKernel
from .kernels import Kernels
from .nodes import Op, Site, Variable, replace_operand
from .proofs import Attempt, Proved, Replacement, Rule, attempt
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
    def __init__(self, kernels: Kernels, options: Options) -> None:
        self.kernels = kernels
        self.options = options
        self.history = History()
        self.helpers = Helpers()
        self._attempts: dict[Hashable, Attempt] = {}
        self._size = 0

    def start_graph(self) -> None:
        self.history, self.helpers = History(), Helpers()

    def propose(self, rule: Rule, ops: Sequence[Op]) -> Proposal:
        """Tries a rule on some ops, of which it may replace the last. Windows with equal keys share one proof."""
        window = Window(self.kernels, ops)
        outcome = self._attempts.get((rule, window.key))
        if outcome is None:
            if self._size > CAPACITY:
                self._attempts, self._size = {}, 0
                self.kernels.forget_families()  # the attempts on their first ops are gone
            outcome = self._attempts[rule, window.key] = self._attempt(rule, window)
            self._size += len(ops)
        return Proposal(window, outcome)

    def _attempt(self, rule: Rule, window: Window) -> Attempt:
        """An op that differs from an earlier one only in its extents first tries what the earlier one became."""
        view, kernel = window.view(), window.last.kernel
        model = kernel.model if isinstance(kernel, LinalgKernel) else None
        earlier = self._attempts.get((rule, window.key_with(model.kernel))) if model else None
        if model and earlier and earlier.proved and _suits_any_extents(earlier.proved):
            steps, results, main = earlier.proved.replacement
            resized_steps = tuple(with_values(step, model.resizing) for step in steps)
            resized_results = {position: model.resizing(value) for position, value in results.items()}
            with suppress(Refusal):
                return Attempt(view, Proved(view, Replacement(resized_steps, resized_results, main), self.options))
        return attempt(rule, view, self.options)

    def commit(self, proposal: Proposal) -> list[Op]:
        """Puts the new ops of a proved proposal in place of the old one, and returns them."""
        old, proved = proposal.window.last, proposal.attempt.proved
        assert proved
        variables, site, new_ops = list(proposal.window.variables), old.site, []
        for new in proved.new_ops:
            kernel, operands = new.kernel, tuple(map(variables.__getitem__, new.operands))
            # A linalg op with several users is harder to raise, so it is shared only afterwards.
            may_share = new.is_helper and not (kernel.is_linalg and self.options.raise_)
            if may_share and (twin := self.helpers.earlier_twin(site, kernel, operands)):
                variables += twin.results
                continue
            op = Op(site, kernel, operands)
            for position in new.results:
                result = Variable(b"") if position is None else old.results[position]
                result.definer = op
                op.results += (result,)
            if op.results and not op.results[0].name and (not kernel.is_main or old in self.helpers):
                self.helpers.add(op)
            variables += op.results
            new_ops.append(op)
        for position, place in proved.forwarded.items():
            _move_uses(old.results[position], variables[place])
        place = site.ops.index(old)
        site.ops[place:place] = new_ops
        self.history.proofs[site] = (*self.history.proofs.get(site, ()), proved)
        self._erase(old)
        return new_ops

    def merge_twins(self) -> None:
        """Merges the helpers that are alike: those added out of the text's order, or whose operands changed."""
        for op, first in self.helpers.repeats():
            for result, shared in zip(op.results, first.results):
                _move_uses(result, shared)
            self._erase(op)

    def may_erase(self, op: Op) -> bool:
        """Whether an op may go once its results are unused. Of the user's, only one that can be read, under --raise."""
        is_helper = isinstance(op.kernel, AddedKernel) and not op.kernel.is_main
        return (is_helper or self.options.raise_) and self.kernels.of(op).step is not None and not writes_memory(op)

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


def _suits_any_extents(proved: Proved) -> bool:
    """The ops added around one that accumulates are chosen by their sizes, so other extents may want others."""
    old = proved.view.steps[-1]
    accumulates = isinstance(old, StructuredStep) and any(node.op == INIT for node in old.op.nodes)
    return len(proved.replacement.steps) == 1 or not accumulates


def writes_memory(op: Op) -> bool:
    step = op.kernel and op.kernel.step
    return isinstance(step, StructuredStep) and any(output.type.kind == "memref" for output in step.op.outputs)


def _move_uses(old: Variable, new: Variable) -> None:
    assert not old.name, "the user's text would have to change"
    for user in list(old.uses):
        replace_operand(user, old, new)
