"""Terms: the value of one element, as a function of its indices.

Each scalar op is a node of its own, whatever linalg op it stood in, so fused and split payloads meet in one form.
A node is a function of numbered parameters, and a term is a node with an index for each parameter:

    exp(x[i, j]) + y[j]    is the node  add(exp(x[p0, p1]), y[p1])  at  (i, j)

Equal nodes are one object. Transposes, broadcasts and reshapes change only a term's indices, and so leave no node.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from functools import cache
from itertools import islice, product
from typing import NamedTuple

from ..ir.constant import Constant, number
from ..ir.scalar_ops import COMMUTATIVE
from .equalities import ONE, Extent
from .integers import Index, Loop, Part, substituted

# The kinds of node that are no scalar op.
GIVEN = "given"  # an element of a value from outside; `detail` says which
CONSTANT = "constant"
UNDEFINED = "undefined"  # an element of tensor.empty
POSITION = "position"  # its one index, as a number
EXTENT = "extent"  # `detail`, as a number
ACCUMULATOR = "accumulator"  # the running value of the output `detail`, within a reduction
REDUCTION = "reduction"

# Missing a spelling of a very symmetric term can only lose a proof.
_MOST_ARRANGEMENTS = 16
_ANY_EXTENT = Extent(1, (-1,))


class Node:
    """`arguments` are terms over the parameters. `symmetries` are the orders of parameters that change nothing."""

    __slots__ = ("accumulators", "arguments", "constant", "detail", "op", "serial", "symmetries", "type")

    def __init__(self, op: str, type: str, detail: Hashable, serial: int) -> None:
        self.op = op
        self.type = type
        self.detail = detail
        self.serial = serial
        self.arguments: tuple[Term, ...] = ()
        self.symmetries: tuple[tuple[int, ...], ...] = ()
        self.constant: Constant | None = None
        self.accumulators: frozenset[int] = frozenset()  # the running values that it depends on


class Term(NamedTuple):
    node: Node
    indices: tuple[Index, ...] = ()

    def at(self, values: Mapping[int, Index]) -> Term:
        """The term with other indices in place of its loops."""
        return Term(self.node, tuple([substituted(index, values) for index in self.indices]))

    @property
    def arguments(self) -> list[Term]:
        values = {~position: index for position, index in enumerate(self.indices)}
        return [argument.at(values) for argument in self.node.arguments]

    @property
    def spellings(self) -> list[Term]:
        """The term, and the equal ones that a symmetric node gives, as `x[i] * x[j]` is `x[j] * x[i]`."""
        spellings = [self]
        for order in self.node.symmetries:
            spellings.append(Term(self.node, tuple(self.indices[at] for at in order)))
        return spellings

    def equals(self, other: Term) -> bool:
        return self.node is other.node and other in self.spellings


@cache
def parameter(position: int) -> Index:
    """Parameters are loops with negative numbers, of which nothing is known."""
    return (Part(Loop(~position, _ANY_EXTENT), ONE),)


def arrangements(*orders: Sequence[Term]) -> Iterator[Sequence[Term]]:
    """The ways to spell a list of arguments, which may come in any of these orders."""
    spelled = (each for order in orders for each in product(*[term.spellings for term in order]))
    return islice(spelled, _MOST_ARRANGEMENTS)


class Terms:
    """Makes each node once. Only terms of one table can be compared."""

    def __init__(self) -> None:
        self._by_key: dict[Hashable, Node] = {}
        self._by_serial: list[Node] = []

    def __len__(self) -> int:
        return len(self._by_serial)

    def node(self, op: str, type: str, detail: Hashable = "", wiring: Hashable = ()) -> Node:
        key = (op, type, detail, wiring)
        if (node := self._by_key.get(key)) is None:
            node = self._by_key[key] = Node(op, type, detail, len(self._by_serial))
            self._by_serial.append(node)
        return node

    def constant(self, constant: Constant, type: str) -> Term:
        """Its term. Forgiven: how it is spelled, and whether it is in the payload, captured or an operand."""
        node = self.node(CONSTANT, type, constant.identity)
        node.constant = constant
        return Term(node)

    def accumulator(self, output: int, type: str) -> Term:
        node = self.node(ACCUMULATOR, type, output)
        node.accumulators = frozenset([output])
        return Term(node)

    def applied(self, op: str, type: str, arguments: Sequence[Term], detail: Hashable = "") -> Term:
        """One scalar op, as it is. Forgiven: the order of commutative operands."""
        if op in COMMUTATIVE:
            arguments = sorted(arguments, key=lambda term: term.node.serial)
        may_swap = op in COMMUTATIVE and arguments[0].node is arguments[1].node
        orders = [arguments, arguments[::-1]] if may_swap else [arguments]
        readings = [_wired(arrangement) for arrangement in arrangements(*orders)]
        wiring, indices = min(readings, key=lambda reading: reading[0])
        node = self.node(op, type, detail, wiring)
        if not node.arguments:
            node.arguments = tuple(
                Term(self._by_serial[serial], tuple(map(parameter, positions))) for serial, positions in wiring
            )
            node.symmetries = symmetries(indices, [others for same, others in readings if same == wiring])
            node.accumulators = frozenset().union(*[argument.node.accumulators for argument in arguments])
        return Term(node, indices)

    def replaced(self, roots: Sequence[Term], change: Callable[[Node], Term]) -> list[Term]:
        """The terms with each running value changed. It does not recurse, as payloads can be very deep."""
        done: dict[Term, Term] = {}
        pending = list(roots)
        while pending:
            term = pending[-1]
            arguments = term.arguments if term.node.accumulators else []
            if missing := [argument for argument in arguments if argument not in done]:
                pending += missing
            elif arguments:
                node = pending.pop().node
                done[term] = self.applied(node.op, node.type, [done[each] for each in arguments], node.detail)
            else:
                done[pending.pop()] = change(term.node) if term.node.accumulators else term
        return [done[root] for root in roots]

    def size_of(self, extent: Extent) -> Term:
        """An extent as a value of type index."""
        if not extent.symbols:
            return self.constant(number(str(extent.factor), "index"), "index")
        if extent.factor == 1 and len(extent.symbols) == 1:
            return Term(self._by_serial[extent.symbols[0]])
        return Term(self.node(EXTENT, "index", extent))

    def extent_of(self, size: Term) -> Extent:
        """A value of type index as an extent. It undoes `size_of`."""
        node = size.node
        if node.constant and isinstance(node.constant.value, int):
            return Extent(node.constant.value)
        return node.detail if isinstance(node.detail, Extent) else Extent(1, (node.serial,))


Wiring = tuple[tuple[int, tuple[int, ...]], ...]  # for each argument: its node's serial, and its parameters


def _wired(arguments: Sequence[Term]) -> tuple[Wiring, tuple[Index, ...]]:
    """Each distinct index becomes a parameter, numbered in order of appearance."""
    positions: dict[Index, int] = {}
    wiring = [
        (node.serial, tuple([positions.setdefault(index, len(positions)) for index in indices]))
        for node, indices in arguments
    ]
    return tuple(wiring), tuple(positions)


def symmetries(indices: tuple[Index, ...], others: Iterable[tuple[Index, ...]]) -> tuple[tuple[int, ...], ...]:
    """The orders that turn `indices` into each of the others, which give the same node."""
    return tuple(dict.fromkeys(tuple(map(indices.index, other)) for other in others if other != indices))
