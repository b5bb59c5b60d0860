"""A window that is a composite, and the search for the views that it takes in."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from ..composites.composite import Composite
from ..graph.nodes import Variable
from ..ir.reason import Refusal
from .arguments import Argument, result_chain
from .bodies import Body
from .flow import Flow
from .matching import Match, Matcher, Tag
from .windows import Window

Depths = tuple[int, ...]  # in the chain of each argument, and in that of the result


class Claims:
    """A value that one composite takes as an argument must not vanish into another."""

    def __init__(self) -> None:
        self._passed: dict[Variable, set[Candidate]] = {}
        self._swallowed: set[Variable] = set()

    def allow(self, candidate: Candidate, depths: Depths) -> bool:
        passed, swallowed = candidate.ends(depths)
        return self._swallowed.isdisjoint(passed) and not any(map(self._passed.get, swallowed))

    def move(self, candidate: Candidate, depths: Depths) -> None:
        for variable in candidate.ends(candidate.depths)[0]:
            self._passed.get(variable, set()).discard(candidate)
        passed, swallowed = candidate.ends(depths)
        for variable in passed:
            self._passed.setdefault(variable, set()).add(candidate)
        self._swallowed.update(swallowed)


class Candidate:
    """It has a `tag` once that has been proved for its `depths`."""

    def __init__(
        self,
        flow: Flow,
        matcher: Matcher,
        window: Window,
        composite: Composite,
        arguments: Sequence[Argument],
        match: Match,
    ) -> None:
        self.window = window
        self.composite = composite
        self.match = match
        self.depths: Depths = (0,) * (len(arguments) + 1)
        self.tag: Tag | None = None
        self._flow = flow
        self._matcher = matcher
        self._arguments = [arguments[place] for place in match.order]
        self._chains = [*(argument.chain for argument in self._arguments), result_chain(flow, window.root)]
        self._bodies: dict[Depths, Body | None] = {}

    @property
    def body(self) -> Body:
        body = self._body(self.depths)
        assert body
        return body

    def ends(self, depths: Depths) -> tuple[list[Variable], Sequence[Variable]]:
        """The values that it is passed, and those that vanish between its root and its result."""
        return [chain[depth] for chain, depth in zip(self._chains[:-1], depths)], self._chains[-1][: depths[-1]]

    def settle(self, claims: Claims) -> bool:
        """Takes in the fewest views that make the layout sayable. Returns whether its tag is proved then."""
        depths, flaws = self.depths, self._flaws(self.depths, claims)
        for place in 2 * list(range(len(depths))):  # one tensor's word may need another's first
            for deeper in self._deeper(depths, place, len(self._chains[place])) if flaws[0] else ():
                if (fewer := self._flaws(deeper, claims))[0] < flaws[0]:
                    depths, flaws = deeper, fewer
                    break
        self._prove(depths, claims)
        return self.tag is not None

    def spread(self, claims: Claims) -> None:
        """Takes in all the views that keep it sayable. A kernel can often do without them."""
        depths, flaws = self.depths, self._flaws(self.depths, claims)
        for place in range(len(depths)):
            for deeper in reversed(list(self._deeper(depths, place, self._worthwhile(place)))):
                if (same := self._flaws(deeper, claims)) <= flaws:
                    depths, flaws = deeper, same
                    break
        self._prove(depths, claims)

    def _deeper(self, depths: Depths, place: int, end: int) -> Iterator[Depths]:
        return ((*depths[:place], depth, *depths[place + 1 :]) for depth in range(depths[place] + 1, end))

    def _worthwhile(self, place: int) -> int:
        """Where a chain stops paying: a copy of a shared transpose, or of one outside a loop, would be more work."""
        chain, block = self._chains[place], self.window.root.site.block
        for depth, view in enumerate(chain[:-1] if place < len(self._arguments) else ()):
            is_shared = len(self._flow.readers(view) - self.window.ops) > 0
            if (view.definer and view.definer.site.block is not block) or (
                is_shared and self._flow.part_behind(view).reorders
            ):
                return depth + 1
        return len(chain)

    def _flaws(self, depths: Depths, claims: Claims) -> tuple[int, int]:
        body = self._allowed_body(depths, claims)
        return (body and self._matcher.flaws(body, self.composite)) or (len(depths) + 1, 0)

    def _prove(self, depths: Depths, claims: Claims) -> None:
        body = self._allowed_body(depths, claims)
        if body and (tag := self._matcher.tag(body, self.composite, self.match)):
            claims.move(self, depths)
            self.depths, self.tag = depths, tag

    def _allowed_body(self, depths: Depths, claims: Claims) -> Body | None:
        body = self._body(depths) if claims.allow(self, depths) else None
        return body if body and not body.obstacle() else None

    def _body(self, depths: Depths) -> Body | None:
        if depths not in self._bodies:
            arguments = [argument._replace(depth=depth) for argument, depth in zip(self._arguments, depths)]
            self._bodies[depths] = body_of(self._flow, self.window, arguments, self._chains[-1][depths[-1]])
        return self._bodies[depths]


def body_of(flow: Flow, window: Window, arguments: Sequence[Argument], result: Variable) -> Body | None:
    try:
        return Body(flow, window, arguments, result)
    except Refusal:
        return None
