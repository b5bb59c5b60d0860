"""Finds the composites of one graph."""

from __future__ import annotations

from collections.abc import Iterator, Sequence, Set
from functools import cache
from itertools import groupby

from ..composites.composite import Composite
from ..graph.nodes import Graph, Op
from .arguments import argument_lists, broadcast_choices
from .bodies import Body
from .candidates import Candidate, Claims, body_of
from .flow import Flow
from .matching import Matcher
from .near_misses import Miss, blocked, different
from .parts import part_of
from .places import Places, obstacle_to_calls
from .windows import Sieve, Window, windows

# A near miss is only a hint, and a tangle of ops has thousands of windows. So the ops analysed for them are bounded.
_WORK_FOR_NEAR_MISSES = 1000
_WORK_FOR_EACH_OP = 8


class Search:
    """One for all the graphs of a file, which share its answers."""

    def __init__(self, composites: Sequence[Composite], places: Places) -> None:
        # Of two with the same ops, the one that is more specific wins.
        ranked = sorted(composites, key=lambda each: (-len(each.tensors), len(each.constants)))
        self._sieve = Sieve(ranked, keeps_near_misses=False)
        self._wide_sieve = Sieve(ranked, keeps_near_misses=True)
        self._places = places
        self._matcher = Matcher()
        self._part_of = cache(part_of)

    def flow(self, graph: Graph) -> Flow:
        return Flow(graph, self._part_of)

    def composites(self, flow: Flow) -> list[Candidate]:
        """In the order of the text. Of two that overlap, the one with more ops wins."""
        taken: set[Op] = set()
        claims, found = Claims(), []
        for window, composites in self._windows(flow, self._sieve, taken):
            if obstacle_to_calls(window.root.site.block):
                continue
            for _, _, candidate in self._attempts(flow, window, composites):
                if candidate and candidate.settle(claims):
                    taken |= window.ops
                    found.append(candidate)
                    break
        # A reshape between two composites is of more use to the one with more indices.
        for candidate in sorted(found, key=lambda each: -len(each.composite.letters)):
            candidate.spread(claims)
        return sorted(found, key=lambda each: each.window.root.site.start)

    def near_misses(self, flow: Flow, found: Sequence[Candidate]) -> list[Miss]:
        """Among the ops that are left. Of two that overlap, only one is told."""
        taken = {op for each in found for op in each.window.ops}
        misses = []
        limit = self._matcher.work + _WORK_FOR_NEAR_MISSES + _WORK_FOR_EACH_OP * len(flow.inputs)
        for window, composites in self._windows(flow, self._wide_sieve, taken):
            if self._matcher.work > limit:
                break
            obstacle = obstacle_to_calls(window.root.site.block)
            own = [
                blocked(flow, self._matcher, candidate, obstacle)
                if candidate
                else different(self._matcher, body, composite)
                for composite, body, candidate in self._attempts(flow, window, composites)
            ]
            if miss := min(filter(None, own), key=lambda miss: miss.distance, default=None):
                taken |= window.ops
                misses.append(miss)
        return sorted(misses, key=lambda miss: miss.window.root.site.start)

    def _windows(self, flow: Flow, sieve: Sieve, taken: Set[Op]) -> Iterator[tuple[Window, list[Composite]]]:
        """The largest first, but for those that hold an op which has been taken by then."""
        roots = [op for op in flow.inputs if len(op.results) == 1 and op not in taken]
        found = [
            each
            for root in roots
            if not self._places.is_tagged(root.site.block)
            for each in windows(flow, root, sieve, taken)
        ]
        found.sort(key=lambda each: -len(each[0].ops))
        return (each for each in found if taken.isdisjoint(each[0].ops))

    def _attempts(
        self, flow: Flow, window: Window, composites: Sequence[Composite]
    ) -> Iterator[tuple[Composite, Body, Candidate | None]]:
        for count, alike in groupby(composites, key=lambda each: len(each.tensors)):
            for body, composite in _pairs(_bodies(flow, window, count), list(alike)):
                match = self._matcher.match(body, composite)
                yield composite, body, match and Candidate(flow, self._matcher, body, composite, match)


def _pairs(bodies: Iterator[Body], composites: list[Composite]) -> Iterator[tuple[Body, Composite]]:
    """Unlike `product`, it makes a body only when its turn comes."""
    return ((body, composite) for body in bodies for composite in composites)


def _bodies(flow: Flow, window: Window, count: int) -> Iterator[Body]:
    for arguments in argument_lists(flow, window, count):
        for choice in broadcast_choices(flow, arguments):
            if body := body_of(flow, window, choice, window.root.results[0]):
                yield body
