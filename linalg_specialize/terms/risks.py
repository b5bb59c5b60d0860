"""What can go wrong while an op runs: a division that traps, a read outside a tensor, or a flag that does not hold."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from typing import NamedTuple

from .integers import Loop, loops_in
from .loops import bindings
from .terms import Term


class Occasion(NamedTuple):
    """A risk is taken only if none of `symbols` is 0, and only after `effects` ops with side effects."""

    symbols: frozenset[int]
    effects: int

    def follows_from(self, other: Occasion) -> bool:
        return self.symbols <= other.symbols and self.effects <= other.effects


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
    symbols = frozenset(symbol for loop in loops for symbol in loop.extent.symbols)
    return Risk(what, (cases.body, cases.indices, binding.indices), Occasion(symbols, effects))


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
