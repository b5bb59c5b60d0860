"""The term of a reduction, and when the order of its elements is forgiven."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from functools import partial

from ..ir.scalar_ops import COMMUTATIVE, EXACT_IN_ANY_ORDER
from .integers import Integer, Loop
from .loops import Binding, bindings
from .terms import ACCUMULATOR, REDUCTION, Node, Term, Terms, rewritten, symmetries


class Reductions:
    """Makes reduction nodes. Their arguments are the update of each running value, then the start of each.

    Forgiven: the order of the elements, where the original feeds one commutative combiner from several loops. A
    combiner that rounds needs `may_round_otherwise` too. One loop has one order.
    """

    def __init__(self, terms: Terms, *, may_round_otherwise: bool) -> None:
        self._terms = terms
        self._may_round_otherwise = may_round_otherwise
        self._in_order: dict[Hashable, Node] = {}
        self._in_any_order: dict[Hashable, Node] = {}  # the original's reductions whose order is open
        self._ordered: set[Node] = set()  # those that the original also computes where the order is not open
        self._iterations: dict[Node, Integer] = {}
        self.reordered: set[Node] = set()  # those that were also seen in another order

    def reordered_against_one_loop(self) -> list[Node]:
        """The reordered values that could stand for a reduction whose order is fixed, as the two share a node."""
        return list(filter(rounds, self.reordered & self._ordered))

    def reduced(
        self, output: int, updates: Sequence[Term], starts: Sequence[Term], loops: Sequence[Loop], *, is_original: bool
    ) -> Term:
        """The final value of one output. Each update gives the next running value of its output."""
        needed = _needed_outputs(output, updates)
        own_updates = [updates[each] for each in needed]
        if needed != list(range(len(needed))):
            renumbered = partial(self._renumbered, needed)
            own_updates = rewritten(own_updates, lambda term: bool(term.node.accumulators), renumbered)
        is_open = len(loops) > 1 and len(needed) == 1 and _is_combiner(own_updates[0].node)
        return self._term(bindings([*own_updates, *(starts[each] for each in needed)], loops), is_open, is_original)

    def with_arguments(self, reduction: Term, arguments: Sequence[Term], *, is_original: bool) -> Term:
        """The reduction with arguments that are equal to its own, but simpler."""
        if reduction.node in self.reordered:
            return reduction  # the node stands for several orders
        spellings = bindings(arguments, reduction.loops, reduction.within(self._iterations[reduction.node]))
        return self._term(spellings, reduction.node not in self._ordered and self._was_open(reduction), is_original)

    def _was_open(self, reduction: Term) -> bool:
        return (reduction.node.arguments, reduction.node.detail) in self._in_any_order

    def _term(self, spellings: Sequence[Binding], is_open: bool, is_original: bool) -> Term:
        binding, *others = spellings
        node = self._in_order.get((binding.body, binding.iteration))
        if node is None and (is_open or not is_original) and (node := self._in_any_order.get(binding.body)):
            self.reordered.add(node)
        node = node or self._new_node(binding, others)
        if is_original:
            if is_open and (self._may_round_otherwise or not rounds(node)):
                self._in_any_order.setdefault(binding.body, node)
            else:
                self._ordered.add(node)
        return Term(node, binding.indices)

    def _new_node(self, binding: Binding, other_spellings: Sequence[Binding]) -> Node:
        key = (binding.body, binding.iteration)
        node = self._in_order[key] = self._terms.node(REDUCTION, binding.arguments[0].node.type, binding.loops, key)
        node.take_arguments(binding.arguments)
        self._iterations[node] = binding.iteration
        in_the_same_order = [other.indices for other in other_spellings if other.iteration == binding.iteration]
        node.symmetries = symmetries(binding.indices, in_the_same_order)
        return node

    def _renumbered(self, needed: list[int], term: Term, arguments: list[Term]) -> Term:
        node = term.node
        if arguments:
            return self._terms.applied(node.op, node.type, arguments, node.detail)
        return self._terms.accumulator(needed.index(min(node.accumulators)), node.type)


def rounds(reduction: Node) -> bool:
    """Whether another order of its elements may give other bits."""
    return reduction.arguments[0].node.op not in (*EXACT_IN_ANY_ORDER, "arith.subi")


def _needed_outputs(output: int, updates: Sequence[Term]) -> list[int]:
    """The output, then those whose running values it depends on."""
    needed = [output]
    for each in needed:
        needed += sorted(updates[each].node.accumulators.difference(needed))
    return needed


def _is_combiner(update: Node) -> bool:
    running = [argument.node for argument in update.arguments if argument.node.accumulators]
    subtracts = update.op in ("arith.subf", "arith.subi") and update.arguments[0].node.op == ACCUMULATOR  # adds -x
    return (update.op in COMMUTATIVE or subtracts) and len(running) == 1 and running[0].op == ACCUMULATOR
