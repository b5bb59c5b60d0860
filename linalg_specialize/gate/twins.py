"""The added ops that only other added ops can use, as their results have no name in the user's text.

Two are twins if they stand in one block, print alike and read the same values. The first can serve for both.
"""

from __future__ import annotations

from collections.abc import Hashable, Iterator
from operator import attrgetter

from ..graph.memory import Memory
from ..graph.nodes import Op, Site, Variable
from ..kernels.kernel import AddedKernel


class Twins:
    def __init__(self, memory: Memory) -> None:
        self._memory = memory
        self._ops: dict[Op, None] = {}
        self._by_likeness: dict[Hashable, Op] = {}

    def __iter__(self) -> Iterator[Op]:
        return (op for op in self._ops if not op.is_erased)

    def __contains__(self, op: Op) -> bool:
        return op in self._ops

    def add(self, op: Op) -> None:
        self._ops[op] = None
        self._by_likeness[self._likeness_of(op)] = op

    def earlier_twin(self, site: Site, kernel: AddedKernel, operands: tuple[Variable, ...]) -> Op | None:
        """A helper that makes it needless to add this one at the site."""
        twin = self._by_likeness.get(self._likeness(site, kernel, operands))
        is_usable = twin and not twin.is_erased and twin.site.start < site.start and twin.operands == operands
        return twin if is_usable else None

    def repeats(self) -> Iterator[tuple[Op, Op]]:
        """Each helper that has an earlier twin, with that twin. Merging one pair may make twins of later helpers."""
        first_ops: dict[Hashable, Op] = {}
        for op in sorted(self, key=attrgetter("position")):
            if not op.is_erased and (first := first_ops.setdefault(self._likeness_of(op), op)) is not op:
                yield op, first

    def _likeness_of(self, op: Op) -> Hashable:
        assert isinstance(op.kernel, AddedKernel)
        return self._likeness(op.site, op.kernel, op.operands)

    def _likeness(self, site: Site, kernel: AddedKernel, operands: tuple[Variable, ...]) -> Hashable:
        epoch = self._memory.epoch(operands, site.start) if kernel.reads_tensors else 0
        numbers = [b"%d" % number for number in range(len(operands))]
        return site.block, kernel.text.fill(numbers, b"", b"", [*site.aliases, *site.extents]), operands, epoch
