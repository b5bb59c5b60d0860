"""What can go wrong while an op runs: a division that traps, a read outside a tensor, or a flag that does not hold."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Sequence

from ..records import NamedTuple
from .integers import ZERO, Integer, Loop, alone, loops_in
from .loops import bindings
from .ranges import is_below
from .terms import Term, nodes_in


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
    terms: tuple[Term, ...] = ()  # those within the cases


def risk(what: str, terms: Sequence[Term], loops: Sequence[Loop], effects: int) -> Risk:
    """The risk of these terms, over all iterations, in whatever order.

    Loops that the terms do not depend on only repeat the risk, so they matter only for being empty.
    """
    binding = bindings(terms, loops, iteration=ZERO)[0]
    used = loops_in(index for term in binding.arguments for index in term.indices)
    # Unused loops come first in a binding, so the others are numbered anew without them.
    cases = bindings(binding.arguments, [loop for loop in binding.loops if loop in used], iteration=ZERO)[0]
    sizes = frozenset(factor for loop in loops for factor in _factors(loop.extent) if not is_below(ZERO, factor))
    return Risk(what, (cases.body, cases.indices, binding.indices), Occasion(sizes, effects), cases.arguments)


def compares_sizes(check: Risk) -> bool:
    """Whether its condition holds a comparison of integers that are the same in all iterations."""
    logic = nodes_in(check.terms, lambda node: node.type == "i1")
    return any(node.op == "arith.cmpi" and not any(each.indices for each in node.arguments) for node in logic)


def _factors(extent: Integer) -> list[Integer]:
    """An extent that several axes were collapsed into is positive where all of theirs are."""
    is_product = len(extent.parts) == 1 and extent.parts[0][1] > 0
    return list(map(alone, extent.atoms)) if is_product else [extent]


class Risks:
    """Those that the original takes."""

    def __init__(self, risks: Iterable[Risk] = ()) -> None:
        self._occasions: dict[Hashable, set[Occasion]] = {}
        self.add(risks)

    def add(self, risks: Iterable[Risk]) -> None:
        for each in risks:
            self._occasions.setdefault(each.cases, set()).add(each.occasion)

    def lacking(self, risks: Iterable[Risk]) -> list[Risk]:
        """Those that it does not take, or not on all their occasions."""
        taken = self._occasions
        return [each for each in risks if not any(own.follows_from(each.occasion) for own in taken.get(each.cases, ()))]
