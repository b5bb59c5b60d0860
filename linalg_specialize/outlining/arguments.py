"""Which values may be the tensors of a window, and at which of their views it may take them."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from itertools import combinations, islice, takewhile

from ..graph.nodes import Op, Variable
from ..records import NamedTuple
from .flow import Flow, Use, type_of
from .windows import Window

_MOST_CHOICES = 8  # of each kind
_DEEPEST = 6  # views that are taken in on one side


class Argument(NamedTuple):
    """Some uses of one origin. `chain` has the views that they all go through, from the nearest to the origin."""

    uses: tuple[Use, ...]
    chain: tuple[Variable, ...]
    depth: int = 0  # in the chain, of the value that is passed

    @property
    def variable(self) -> Variable:
        return self.chain[self.depth]


def argument_lists(flow: Flow, window: Window, count: int) -> Iterator[list[Argument]]:
    """Where the window has too few inputs, each use of one may be a tensor of its own, and so may a splat constant."""
    uses: dict[Variable, list[Use]] = {}
    for op in sorted(window.ops, key=lambda op: op.site.start):
        for position in flow.parts[op].reads:
            uses.setdefault(flow.origin(op.operands[position]), []).append((op, position))
    inputs = [origin for origin in uses if origin in window.inputs]
    missing = count - len(inputs)
    gains = {origin: len(uses[origin]) - 1 for origin in inputs if len(uses[origin]) > 1}
    gains |= {origin: 1 for origin in uses if missing and origin in flow.made and _is_splat(origin)}
    choices = (each for size in range(missing + 1) for each in combinations(gains, size))
    for chosen in islice((each for each in choices if sum(map(gains.__getitem__, each)) == missing), _MOST_CHOICES):
        groups = [
            group
            for origin, own in uses.items()
            if origin in inputs or origin in chosen
            for group in ([[use] for use in own] if origin in inputs and origin in chosen else [own])
        ]
        chains = [_common_chain(flow, group) for group in groups]
        if all(chains):
            yield list(map(Argument, map(tuple, groups), chains))


def _is_splat(variable: Variable) -> bool:
    return variable.constant is not None and math.prod(extent or 0 for extent in type_of(variable).shape) > 1


def _common_chain(flow: Flow, uses: Sequence[Use]) -> tuple[Variable, ...]:
    first, *others = (flow.chain(op.operands[position]) for op, position in uses)
    common = [variable for variable in first if all(variable in chain for chain in others)]
    certain = takewhile(lambda view: not flow.part_behind(view).is_doubtful, common[:-1])
    return tuple(common[: len(list(certain)) + 1])


def broadcast_choices(flow: Flow, arguments: Sequence[Argument]) -> Iterator[list[Argument]]:
    """A bias is taken before its broadcast, and keys that several heads share after theirs. Each way is tried."""
    broadcasts = [
        [depth for depth, view in enumerate(each.chain[:-1]) if flow.part_behind(view).broadcasts] for each in arguments
    ]
    places = [place for place, depths in enumerate(broadcasts) if depths]
    for stopped in islice(
        (each for size in range(len(places) + 1) for each in combinations(places, size)), _MOST_CHOICES
    ):
        yield [
            _trimmed(flow, argument, 0, depths[0])
            if place in stopped
            else _trimmed(flow, argument, depths[-1] + 1 if depths else 0, len(argument.chain))
            for place, (argument, depths) in enumerate(zip(arguments, broadcasts))
        ]


def _trimmed(flow: Flow, argument: Argument, first: int, last: int) -> Argument:
    """The chain between two depths. It ends at a cast from a wider type, which belongs to what was computed before."""
    chain = argument.chain[first : last + 1][: _DEEPEST + 1]
    views = takewhile(lambda view: flow.part_behind(view).widening >= 0, chain[:-1])
    return argument._replace(chain=chain[: len(list(views)) + 1])


def result_chain(flow: Flow, root: Op) -> tuple[Variable, ...]:
    """The root's result, and the views that follow it and may be taken in."""
    chain = [root.results[0]]
    while len(chain) <= _DEEPEST and len(readers := flow.direct_readers(chain[-1])) == 1:
        (view,) = readers
        if not isinstance(view, Op) or view.site.block is not root.site.block:
            break
        part = flow.parts[view]
        if part.kind != "view" or part.broadcasts or part.is_doubtful or part.widening > 0:
            break
        chain.append(view.results[0])
    return tuple(chain)
