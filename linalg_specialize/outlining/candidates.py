"""A window that is a composite, and the search for the views that it takes in."""

from __future__ import annotations

import sys
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import takewhile

from ..composites.composite import Composite
from ..graph.nodes import Variable
from ..ir.reason import Refusal
from .arguments import Argument, result_chain
from .bodies import Body
from .flow import Flow
from .matching import Match, Matcher, Tag
from .windows import Window

Depths = tuple[int, ...]  # in the chain of each argument, and in that of the result
_Chains = list[list[Variable]]


class Claims:
    """A value that one composite is passed must not vanish into another, between that one's root and its result."""

    def __init__(self) -> None:
        self.passed: Counter[Variable] = Counter()
        self.swallowed: set[Variable] = set()


class Candidate:
    """It has a `tag` once that has been proved for its `body`."""

    def __init__(self, flow: Flow, matcher: Matcher, body: Body, composite: Composite, match: Match) -> None:
        self.window = body.window
        self.composite = composite
        self.match = match
        self.tag: Tag | None = None
        self._flow = flow
        self._matcher = matcher
        self._arguments = [body.arguments[place] for place in match.order]
        self._results = result_chain(flow, body.window.root)
        self._depths: Depths = (0,) * (len(self._arguments) + 1)
        self.body = Body(flow, self.window, self._arguments, body.result)

    def settle(self, claims: Claims) -> bool:
        """Takes in the fewest views that make the layout sayable. Returns whether its tag is proved then."""
        self._move(self._fewest, self._free_chains(claims), claims)
        return self.tag is not None

    def spread(self, claims: Claims) -> None:
        """Takes in all the views that keep it sayable. A kernel can often do without them."""
        *arguments, results = self._free_chains(claims)
        self._move(self._most, [*map(self._worthwhile, arguments), results], claims)

    def _free_chains(self, claims: Claims) -> _Chains:
        """The chains, as far as no other composite is in the way."""
        arguments = [list(takewhile(lambda each: each not in claims.swallowed, each.chain)) for each in self._arguments]
        unneeded = list(takewhile(lambda each: not claims.passed[each], self._results))
        return [*arguments, list(self._results[: len(unneeded) + 1])]

    def _worthwhile(self, chain: list[Variable]) -> list[Variable]:
        """A copy of a transpose that others use, or of a view from outside a loop, would be more work."""
        flow, window = self._flow, self.window
        for depth, view in enumerate(chain[:-1]):
            is_outside = view.definer is not None and view.definer.site.block is not window.root.site.block
            if is_outside or (flow.part_behind(view).reorders and not flow.readers(view) <= window.ops):
                return chain[: depth + 1]
        return chain

    def _move(self, choose: Callable[[_Chains], Depths], chains: _Chains, claims: Claims) -> None:
        views = [chain[:-1] for chain in chains[:-1]] + [chains[-1][1:]]
        kinds = tuple([tuple([(op.kernel, op.site.extents) for view in own if (op := view.definer)]) for own in views])
        key = (self.tag is None, self.body.key, self.composite, self._depths, kinds)
        depths = self._matcher.kept(key, partial(choose, chains)) if all(chains) else None
        if depths is None or (self.tag and depths == self._depths):
            return
        body = self._body(depths)
        if body and not body.obstacle() and (tag := self._matcher.tag(body, self.composite, self.match)):
            claims.passed.subtract(each.variable for each in self.body.arguments if self.tag)
            claims.passed.update(each.variable for each in body.arguments)
            claims.swallowed.update(self._results[: depths[-1]])
            self._depths, self.body, self.tag = depths, body, tag

    def _fewest(self, chains: _Chains) -> Depths:
        depths, flaws = self._depths, self._flaws(self._depths)
        for place in 2 * list(range(len(depths))):  # one tensor's word may need another's first
            for deeper in _deeper(depths, place, chains) if flaws[0] else ():
                if (fewer := self._flaws(deeper))[0] < flaws[0]:
                    depths, flaws = deeper, fewer
                    break
        return depths

    def _most(self, chains: _Chains) -> Depths:
        depths, flaws = self._depths, self._flaws(self._depths)
        deepest = tuple([max(len(chain) - 1, depth) for chain, depth in zip(chains, depths)])
        if self._flaws(deepest) <= flaws:
            return deepest
        for place in range(len(depths)):
            for deeper in reversed(list(_deeper(depths, place, chains))):
                if (same := self._flaws(deeper)) <= flaws:
                    depths, flaws = deeper, same
                    break
        return depths

    def _flaws(self, depths: Depths) -> tuple[int, int]:
        body = self._body(depths)
        return (body and self._matcher.flaws(body, self.composite)) or (sys.maxsize, 0)

    def _body(self, depths: Depths) -> Body | None:
        if depths == self._depths:
            return self.body
        arguments = [argument._replace(depth=depth) for argument, depth in zip(self._arguments, depths)]
        return body_of(self._flow, self.window, arguments, self._results[depths[-1]])


def _deeper(depths: Depths, place: int, chains: _Chains) -> Iterator[Depths]:
    return ((*depths[:place], depth, *depths[place + 1 :]) for depth in range(depths[place] + 1, len(chains[place])))


def body_of(flow: Flow, window: Window, arguments: Sequence[Argument], result: Variable) -> Body | None:
    try:
        return Body(flow, window, arguments, result)
    except Refusal:
        return None
