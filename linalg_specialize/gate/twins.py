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
        self._texts: dict[Op, bytes] = {}
        self._by_likeness: dict[Hashable, Op] = {}

    def __iter__(self) -> Iterator[Op]:
        return (op for op in self._texts if not op.is_erased)

    def __contains__(self, op: Op) -> bool:
        return op in self._texts

    def add(self, op: Op, kernel: AddedKernel) -> None:
        self._texts[op] = kernel.text.without_names(op.site.words)
        self._by_likeness[op.site.block, self._texts[op], op.operands] = op

    def earlier_twin(self, site: Site, kernel: AddedKernel, operands: tuple[Variable, ...]) -> Op | None:
        """A helper that makes it needless to add this one at the site."""
        twin = self._by_likeness.get((site.block, kernel.text.without_names(site.words), operands))
        is_usable = twin and not twin.is_erased and twin.site.start < site.start and twin.operands == operands
        return twin if twin and is_usable and self._serves_at(twin, site) else None

    def repeats(self) -> Iterator[tuple[Op, Op]]:
        """Each helper that has an earlier twin, with that twin. Merging one pair may make twins of later helpers."""
        first_ops: dict[Hashable, Op] = {}
        for op in sorted(self, key=attrgetter("position")):
            likeness = (op.site.block, self._texts[op], op.operands)
            if not op.is_erased and (first := first_ops.setdefault(likeness, op)) is not op:
                if self._serves_at(first, op.site):
                    yield op, first
                else:
                    first_ops[likeness] = op

    def _serves_at(self, twin: Op, site: Site) -> bool:
        return not (twin.kernel.reads_tensors and self._memory.may_change(twin.operands, twin.site.start, site.start))
