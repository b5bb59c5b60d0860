"""The term of a reduction, and when the order of its elements is forgiven."""

from __future__ import annotations

from collections.abc import Hashable, Sequence

from ..ir.scalar_ops import COMMUTATIVE
from .indices import Loop
from .loops import Binding, bindings
from .terms import ACCUMULATOR, REDUCTION, Node, Term, Terms, symmetries


class Reductions:
    """Makes reduction nodes. Their arguments are the update of each running value, then the start of each.

    Forgiven: the order of the elements, where the original feeds one commutative combiner from several loops, as linalg
    leaves it open. One loop has one order.
    """

    def __init__(self, terms: Terms) -> None:
        self._terms = terms
        self._in_order: dict[Hashable, Node] = {}
        self._in_any_order: dict[Hashable, Node] = {}  # the original's reductions whose order is open
        self.orders_seen: set[tuple[Node, Hashable]] = set()

    def reduced(
        self, output: int, updates: Sequence[Term], starts: Sequence[Term], loops: Sequence[Loop], *, is_original: bool
    ) -> Term:
        """The final value of one output. Each update gives the next running value of its output."""
        needed = _needed_outputs(output, updates)
        own_updates = [updates[each] for each in needed]
        if needed != list(range(len(needed))):
            own_updates = self._terms.replaced(own_updates, lambda node: self._renumbered(node, needed))
        binding, *others = bindings([*own_updates, *(starts[each] for each in needed)], loops)
        is_open = is_original and len(loops) > 1 and len(needed) == 1 and _is_combiner(own_updates[0].node)
        node = self._in_order.get((binding.outline, binding.iteration))
        if node is None and (is_open or not is_original):
            node = self._in_any_order.get(binding.outline)
        if node is None:
            node = self._new_node(binding, others)
        if is_open:
            self._in_any_order.setdefault(binding.outline, node)
        self.orders_seen.add((node, binding.iteration))
        return Term(node, binding.indices)

    def _new_node(self, binding: Binding, other_spellings: Sequence[Binding]) -> Node:
        key = (binding.outline, binding.iteration)
        node = self._in_order[key] = self._terms.node(REDUCTION, binding.arguments[0].node.type, binding.loops, key)
        node.arguments = binding.arguments
        in_the_same_order = [other.indices for other in other_spellings if other.iteration == binding.iteration]
        node.symmetries = symmetries(binding.indices, in_the_same_order)
        return node

    def has_other_orders_than(self, orders: set[tuple[Node, Hashable]]) -> bool:
        """Whether one of those reductions has since been seen with its elements in another order."""
        nodes = {node for node, _ in orders}
        return any(node in nodes for node, _ in self.orders_seen - orders)

    def _renumbered(self, accumulator: Node, needed: list[int]) -> Term:
        (output,) = accumulator.accumulators
        return self._terms.accumulator(needed.index(output), accumulator.type)


def _needed_outputs(output: int, updates: Sequence[Term]) -> list[int]:
    """The output, then those whose running values it depends on."""
    needed = [output]
    for each in needed:
        needed += sorted(updates[each].node.accumulators.difference(needed))
    return needed


def _is_combiner(update: Node) -> bool:
    running = [argument.node for argument in update.arguments if argument.node.accumulators]
    return update.op in COMMUTATIVE and len(running) == 1 and running[0].op == ACCUMULATOR
