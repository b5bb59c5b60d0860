"""What can go wrong while an op runs: a division that traps, a read outside a tensor, or a flag that does not hold."""

from __future__ import annotations

from collections.abc import Hashable, Sequence

from ..records import NamedTuple
from .integers import ZERO, Integer, Loop, alone, loops_in
from .loops import bindings
from .ranges import is_below
from .terms import Term


class Occasion(NamedTuple):
    """A risk is taken only if all of `sizes` are positive, and only after `effects` ops with side effects."""

    sizes: frozenset[Integer]
    effects: int

    def follows_from(self, other: Occasion) -> bool:
        return self.sizes <= other.sizes and self.effects <= other.effects


class Risk(NamedTuple):
    what: str  # for messages
    cases: Hashable  # the terms at risk, over all iterations
    occasion: Occasion


def risk(what: str, terms: Sequence[Term], loops: Sequence[Loop], effects: int) -> Risk:
    """The risk of these terms, over all iterations.

    Loops that the terms do not depend on only repeat the risk, so they matter only for being empty.
    """
    binding = bindings(terms, loops)[0]
    used = loops_in(index for term in binding.arguments for index in term.indices)
    # Unused loops come first in a binding, so the others are numbered anew without them.
    cases = bindings(binding.arguments, [loop for loop in binding.loops if loop in used])[0]
    sizes = frozenset(factor for loop in loops for factor in _factors(loop.extent) if not is_below(ZERO, factor))
    return Risk(what, (cases.body, cases.indices, binding.indices), Occasion(sizes, effects))


def _factors(extent: Integer) -> list[Integer]:
    """An extent that several axes were collapsed into is positive where all of theirs are."""
    is_product = len(extent.parts) == 1 and extent.parts[0][1] > 0
    return list(map(alone, extent.atoms)) if is_product else [extent]


def new_risks(old: Sequence[Risk], new: Sequence[Risk]) -> list[Risk]:
    """Those that the old ops did not take too."""
    occasions: dict[Hashable, set[Occasion]] = {}
    for each in old:
        occasions.setdefault(each.cases, set()).add(each.occasion)
    return [
        each
        for each in new
        if not any(earlier.follows_from(each.occasion) for earlier in occasions.get(each.cases, ()))
    ]
