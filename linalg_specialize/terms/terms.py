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

from ..ir.constant import Constant, number, spelled
from ..ir.scalar_ops import COMMUTATIVE
from ..ir.types import Hole
from ..records import NamedTuple
from .digits import substituted
from .integers import ZERO, Integer, Loop, Symbol, alone, integer, loops_in

# The kinds of node that are no scalar op.
GIVEN = "given"  # an element of a value from outside; `detail` says which
CONSTANT = "constant"
UNDEFINED = "undefined"  # an element of tensor.empty
POSITION = "position"  # its one index, as a number
NUMBER = "number"  # `detail`, which is an integer with no loop
WHERE = "where"  # its second argument where its first is negative, and its third elsewhere
ACCUMULATOR = "accumulator"  # the running value of the output `detail`, within a reduction
REDUCTION = "reduction"
TABLE = "table"  # the element of the dense constant `detail` at a position in row-major order

FIRST_BOUND_LOOP = 1000  # a reduction's loops count from here, above those of any op and of any tensor's axes
# Missing a spelling of a very symmetric term can only lose a proof.
_MOST_ARRANGEMENTS = 16
# A deeper guard stays even where a slice decides it. Else slicing a network's result would build it all anew.
_DEEPEST_GUARD = 10


class Node:
    """`arguments` are terms over the parameters. `symmetries` are the orders of parameters that change nothing."""

    __slots__ = ("accumulators", "arguments", "constant", "detail", "guards", "op", "serial", "symmetries", "type")

    def __init__(self, op: str, type: str, detail: Hashable, serial: int) -> None:
        self.op = op
        self.type = type
        self.detail = detail
        self.serial = serial
        self.arguments: tuple[Term, ...] = ()
        self.symmetries: tuple[tuple[int, ...], ...] = ()
        self.constant: Constant | None = None
        self.accumulators: frozenset[int] = frozenset()  # the running values that it depends on
        self.guards: dict[int, int] = {}  # the parameters that a `where` near its top tests, and how deep that is

    def take_arguments(self, arguments: tuple[Term, ...]) -> None:
        self.arguments = arguments
        tested = [(each.indices[at], depth + 1) for each in arguments for at, depth in each.node.guards.items()]
        tested += [(arguments[0].indices[0], 0)] if self.op == WHERE else []
        for index, depth in sorted(tested, key=lambda pair: -pair[1]):
            if index.loop and index.loop.number < 0 and depth < _DEEPEST_GUARD:
                self.guards[~index.loop.number] = depth


class Term(NamedTuple):
    node: Node
    indices: tuple[Integer, ...] = ()

    def at(self, values: Mapping[int, Integer]) -> Term:
        """The term with other indices in place of its loops."""
        return Term(self.node, tuple([substituted(index, values) for index in self.indices]))

    @property
    def arguments(self) -> list[Term]:
        values = self._values
        return [argument.at(values) for argument in self.node.arguments]

    @property
    def loops(self) -> list[Loop]:
        """Those that a reduction binds, as `arguments` has them: with numbers that no index of the term uses."""
        if self.node.op != REDUCTION or not isinstance(self.node.detail, tuple):
            return []
        first = max([FIRST_BOUND_LOOP, *(loop.number + 1 for loop in loops_in(self.indices))])
        return [Loop(first + place, loop.extent) for place, loop in enumerate(self.node.detail)]

    @property
    def _values(self) -> dict[int, Integer]:
        values = {~position: index for position, index in enumerate(self.indices)}
        return values | {FIRST_BOUND_LOOP + place: alone(loop) for place, loop in enumerate(self.loops)}

    def within(self, index: Integer) -> Integer:
        """An index over the node's parameters and loops, as `arguments` would have it."""
        return substituted(index, self._values)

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
def parameter(position: int) -> Integer:
    return alone(Loop(~position, ZERO))


def arrangements(*orders: Sequence[Term]) -> Iterator[Sequence[Term]]:
    """The ways to spell a list of arguments, which may come in any of these orders."""
    spelled = (each for order in orders for each in product(*[term.spellings for term in order]))
    return islice(spelled, _MOST_ARRANGEMENTS)


class Terms:
    """Makes each node once. Only terms of one table can be compared."""

    def __init__(self) -> None:
        self._by_key: dict[Hashable, Node] = {}
        self._by_serial: list[Node] = []
        self._symbols: dict[Term, Integer] = {}
        self._meanings: dict[Integer, Term] = {}  # of the symbols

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
        node.constant = node.constant or constant
        return Term(node)

    def literal(self, value: int | float, type: str) -> Term:
        """A constant that no text has spelled."""
        return self.constant(spelled(value, type), type)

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
            node.take_arguments(
                tuple(Term(self._by_serial[serial], tuple(map(parameter, positions))) for serial, positions in wiring)
            )
            node.symmetries = symmetries(indices, [others for same, others in readings if same == wiring])
            node.accumulators = frozenset().union(*[argument.node.accumulators for argument in arguments])
        return Term(node, indices)

    def symbol(self, term: Term, least: int | None = None) -> Integer:
        """The symbol for a value of type index that has no loop."""
        if term not in self._symbols:
            self._symbols[term] = alone(Symbol(len(self._symbols), least))
            self._meanings[self._symbols[term]] = term
        return self._symbols[term]

    def static(self, extent: int) -> Integer:
        """An extent of a type. A hole is a symbol, so what is proved holds for whatever fills it."""
        if isinstance(extent, Hole):
            return self.symbol(Term(self.node(GIVEN, "index", (Hole, extent.number))), least=Hole.LEAST)
        return integer(extent)

    def number(self, whole: Integer) -> Term:
        """An integer as a value of type index."""
        if whole.value is not None:
            return self.constant(number(str(whole.value), "index"), "index")
        if whole.loops:
            return self.position(whole)
        return self._meanings.get(whole) or Term(self.node(NUMBER, "index", whole))

    def position(self, index: Integer) -> Term:
        return Term(self.node(POSITION, "index"), (index,))

    def integer_of(self, term: Term) -> Integer | None:
        """It undoes `number`. None for a value that differs from element to element, and is not computed from loops."""
        node = term.node
        if node.constant and isinstance(node.constant.value, int):
            return integer(node.constant.value)
        if node.op == POSITION:
            return term.indices[0]
        if node.op == NUMBER and isinstance(node.detail, Integer):
            return node.detail
        return None if node.type != "index" or node.accumulators or loops_in(term.indices) else self.symbol(term)


def nodes_in(roots: Iterable[Term], enters: Callable[[Node], bool] = lambda node: True) -> list[Node]:
    """Each node of the terms once, without the arguments of those that it does not enter."""
    nodes = list(dict.fromkeys(root.node for root in roots))
    seen = set(nodes)
    for node in nodes:  # the list grows
        for argument in node.arguments if enters(node) else ():
            if argument.node not in seen:
                seen.add(argument.node)
                nodes.append(argument.node)
    return nodes


def rewritten(
    roots: Sequence[Term], may_change: Callable[[Term], bool], change: Callable[[Term, list[Term]], Term]
) -> list[Term]:
    """The terms, with `change(part, its new arguments)` for each part that may change. They are too deep to recurse."""
    done: dict[Term, Term] = {}
    pending = list(roots)
    while pending:
        term = pending.pop()
        if term in done or not may_change(term):
            done.setdefault(term, term)
            continue
        arguments = term.arguments
        if missing := [argument for argument in arguments if argument not in done]:
            pending += [term, *missing]
        else:
            done[term] = change(term, [done[argument] for argument in arguments])
    return [done[root] for root in roots]


Wiring = tuple[tuple[int, tuple[int, ...]], ...]  # for each argument: its node's serial, and its parameters


def _wired(arguments: Sequence[Term]) -> tuple[Wiring, tuple[Integer, ...]]:
    """Each distinct index becomes a parameter, numbered in order of appearance."""
    positions: dict[Integer, int] = {}
    wiring = [
        (node.serial, tuple([positions.setdefault(index, len(positions)) for index in indices]))
        for node, indices in arguments
    ]
    return tuple(wiring), tuple(positions)


def symmetries(indices: tuple[Integer, ...], others: Iterable[tuple[Integer, ...]]) -> tuple[tuple[int, ...], ...]:
    """The orders that turn `indices` into each of the others, which give the same node."""
    return tuple(dict.fromkeys(tuple(map(indices.index, other)) for other in others if other != indices))


def is_true(condition: Term) -> bool:
    return condition.node.constant is not None and condition.node.constant.value == -1
