"""Runs the passes over a graph, in order."""

from __future__ import annotations

from ..catalog.other_ops import SOFTMAX_OP
from ..gate.proved import Attempt
from ..gate.rewriter import History, Rewriter
from ..graph.memory import Memory
from ..graph.nodes import Graph, Op, Site
from ..ir.reason import Reason
from ..kernels.kernel import LinalgKernel
from ..ops.reshapes import FlatReshape, Reshape
from ..options.choices import Options
from ..records import NamedTuple
from ..rules.one_op import rewrite_alone
from ..rules.read_through import read_through
from ..syntax.source import Source
from .context import sizes_for_extracts, sizes_for_reshape
from .surroundings import why_no_room

_SOFTMAX = SOFTMAX_OP.encode()


class Fates(NamedTuple):
    """What happened to the sites of a graph."""

    history: History
    stays: dict[Site, Attempt | Reason]  # the ops that were tried by themselves in vain
    near_softmaxes: dict[Site, Attempt]


class Pipeline:
    def __init__(self, source: Source, options: Options) -> None:
        self._source = source
        self._options = options
        self._rewriter = Rewriter(options)
        self._stays: dict[Site, Attempt | Reason] = {}

    def run(self, graph: Graph) -> Fates:
        options, rewriter = self._options, self._rewriter
        rewriter.start_graph(graph, Memory(graph.linalg_sites, graph.gaps))
        self._stays = {}
        chosen = [site.original for site in graph.linalg_sites if site.original and is_chosen(site, options)]
        left = [op for op in chosen if len(op.results) > 1 or not self._rewrite_alone(op)]
        waiting = self._rewrite_waiting([op for op in reversed(left) if len(op.results) > 1 or self._fears_a_fold(op)])
        self._read_through_reshapes()
        near_softmaxes = self._raise(graph, waiting) if options.raise_ and options.emit != "generic" else {}
        rewriter.merge_twins()
        return Fates(rewriter.history, self._stays, near_softmaxes)

    def _raise(self, graph: Graph, waiting: list[Op]) -> dict[Site, Attempt]:
        """Raising and tidying each make work for the other, so they take turns. Returns the near softmaxes."""
        from .raising import Raiser  # most runs never raise, and start-up counts

        raiser = Raiser(self._rewriter)
        raiser.raise_all(graph)
        while True:
            remaining = self._rewrite_waiting(waiting)  # raising may have taken a use away
            rewired = self._read_through_reshapes()
            if remaining != waiting:
                waiting = remaining
                raiser.raise_all(graph)
            elif rewired:
                raiser.revisit(rewired)
            elif any(self._rewriter.helpers.repeats()):
                self._rewriter.merge_twins()
                raiser.revisit([])
            else:
                return raiser.near_softmaxes

    def _rewrite_waiting(self, ops: list[Op]) -> list[Op]:
        """Goes on until no rewrite helps, and returns the rest.

        Each may leave a result of another op unused, or take away the neighbour that a fold would break.
        """
        while True:
            if any(map(self._fears_a_fold, ops)):
                self._rewriter.folds.forget()
            remaining = [op for op in ops if not op.is_erased and not self._rewrite_alone(op)]
            if len(remaining) == len(ops):
                return remaining
            ops = remaining

    def _fears_a_fold(self, op: Op) -> bool:
        stay = self._stays.get(op.site)
        return isinstance(stay, Attempt) and stay.is_kept_by_a_fold

    def _rewrite_alone(self, op: Op) -> bool:
        if op.is_erased:
            return False
        if isinstance(op.kernel, LinalgKernel):
            sizes = sizes_for_extracts(op) if op.kernel.has_extracts else []
            proposal = self._rewriter.propose(rewrite_alone, [*sizes, op])
        elif op.step:
            from ..rules.softmax_expansion import expand_softmax

            proposal = self._rewriter.propose(expand_softmax, [op])
        else:
            return False
        proved = proposal.attempt.proved
        obstacle = why_no_room(self._source, op.site) if proved and len(proved.new_ops) > 1 else None
        if obstacle or not proved:
            self._stays[op.site] = obstacle or proposal.attempt
            return False
        self._rewriter.commit(proposal)
        return True

    def _read_through_reshapes(self) -> list[Op]:
        """Drops each added reshape that undoes another. Returns the ops that used one."""
        rewired = []
        for op in self._rewriter.helpers:
            first = op.operands[0].definer if op.step_if(Reshape) else None
            if first and (first.step_if(Reshape) or first.step_if(FlatReshape)) and first.precedes(op):
                proposal = self._rewriter.propose(read_through, [*sizes_for_reshape(first), first, op])
                if proposal.attempt.proved:
                    rewired += [user for user in op.results[0].uses if isinstance(user, Op)]
                    self._rewriter.commit(proposal)
        return rewired


def is_chosen(site: Site, options: Options) -> bool:
    """Whether the options ask for this op to be looked at by itself."""
    if site.form:
        return site.form in options.sources or (options.retarget and site.form != "generic")
    return site.name == _SOFTMAX and options.emit == "generic" and "named" in options.sources
