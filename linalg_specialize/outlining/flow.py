"""How data flows through a graph, once views and constants are out of the way."""

from __future__ import annotations

from collections.abc import Callable
from functools import cache, cached_property

from ..graph.memory import Memory
from ..graph.nodes import Gap, Graph, Op, Variable
from ..ir.types import Type
from ..kernels.kernel import Kernel
from .known_sizes import KnownSizes
from .parts import Part

Use = tuple[Op, int]  # an op, and the position of one of its operands
_LONGEST_CHAIN = 24  # of views


class Flow:
    """A value is data unless it is a size, or is *made* from constants and sizes alone, as a fill is.

    The *origin* of a value is what it is a view of, through any number of views.
    """

    def __init__(self, graph: Graph, part_of: Callable[[Kernel], Part]) -> None:
        self.memory = Memory(graph.sites, graph.gaps)
        self.parts: dict[Op, Part] = {}
        self.made: set[Variable] = set()
        self.inputs: dict[Op, list[Variable]] = {}  # of each op that computes with data: the origins of that data
        self._origins: dict[Variable, Variable] = {}
        self.readers = cache(self._readers)
        self.all_readers = cache(self._all_readers)
        for site in graph.sites:
            if site.original:
                self._add(site.original, part_of(site.original.kernel))

    def _add(self, op: Op, part: Part) -> None:
        # In a graph region, and across blocks, a use may come first.
        is_early = any(operand.definer and operand.definer not in self.parts for operand in op.operands)
        self.parts[op] = part = part._replace(kind="other") if is_early or not op.site.packs else part
        if part.kind == "other":
            return
        read = [op.operands[position] for position in part.reads]
        if part.kind == "view" and read:
            self._origins[op.results[0]] = self.origin(read[0])
        data = [self.origin(variable) for variable in read if variable not in self.made]
        if not data and op.is_pure:
            self.made.update(op.results)
        elif part.kind == "computes":
            self.inputs[op] = data

    @cached_property
    def sizes(self) -> KnownSizes:
        """Only dynamic shapes ask for them."""
        return KnownSizes(self.parts, self.memory)

    def origin(self, variable: Variable) -> Variable:
        return self._origins.get(variable, variable)

    def is_view(self, variable: Variable) -> bool:
        return variable in self._origins

    def viewed(self, variable: Variable) -> Variable:
        """What the result of a view is a view of."""
        assert variable.definer
        return variable.definer.operands[self.parts[variable.definer].reads[0]]

    def chain(self, variable: Variable) -> list[Variable]:
        """The value, what it is a view of, and so on."""
        chain = [variable]
        while self.is_view(chain[-1]) and len(chain) < _LONGEST_CHAIN:
            chain.append(self.viewed(chain[-1]))
        return chain

    def part_behind(self, variable: Variable) -> Part:
        assert variable.definer
        return self.parts[variable.definer]

    def direct_readers(self, variable: Variable) -> list[Op | Gap]:
        """Its users, but for those that take only its shape."""
        return [
            user
            for user in variable.uses
            if isinstance(user, Gap)
            or (self.parts[user].kind == "other" and not user.name.endswith(".dim"))
            or any(user.operands[position] is variable for position in self.parts[user].reads)
        ]

    def _readers(self, origin: Variable) -> frozenset[Op | Gap]:
        """Those of a value and of its views."""
        found: set[Op | Gap] = set()
        values = [origin]
        for value in values:
            for user in self.direct_readers(value):
                if isinstance(user, Op) and self.parts[user].kind == "view":
                    values.append(user.results[0])
                else:
                    found.add(user)
        return frozenset(found)

    def _all_readers(self, op: Op) -> frozenset[Op | Gap]:
        return frozenset().union(*map(self.readers, op.results))


def type_at(op: Op, position: int) -> Type:
    """That of an operand."""
    return op.kernel.operands[position].type.filled(op.site.extents)


def type_of(variable: Variable) -> Type:
    """That of a known op's result."""
    op = variable.definer
    assert op
    assert op.step
    return op.step.results[op.results.index(variable)].type.filled(op.site.extents)
