"""Which values may share memory, and where memory may be written.

Two memrefs may overlap if both derive from one value or one global, through any op or region. Others are assumed apart,
as two arguments are. Unknown ops have no types here, so in doubt a result derives from all that its op mentions.
"""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Hashable, Iterator, Sequence
from functools import cached_property

from ..catalog.other_ops import (
    ALLOCATIONS,
    BUFFERIZATION_DIALECT,
    GET_GLOBAL,
    OPEN_DIALECTS,
    READ_ONLY_OPS,
    VALUE_DIALECTS,
)
from ..ir.storage import ANY_GLOBAL, Storage, may_overlap
from .nodes import Block, Gap, Site, Variable

_Origin = Variable | str  # a value, or the name of a global


class Memory:
    """Answers for some sites and gaps of one source. Nothing is worked out until it is asked for."""

    def __init__(self, sites: Sequence[Site], gaps: Sequence[Gap]) -> None:
        self._sites = sites
        self._gaps = gaps
        self._storage: dict[Variable, Storage] = {}

    def storage(self, variable: Variable) -> Storage:
        if variable not in self._storage:
            self._storage[variable] = self._traced([variable])
        return self._storage[variable]

    def views_a_buffer(self, tensor: Variable) -> bool:
        """Whether a write to a buffer may change what the tensor holds."""
        storage = self.storage(tensor)
        return any(map(_is_from_unknown_dialect, storage)) or may_overlap(storage, self._handed_to_bufferization)

    def is_stale_at(self, tensor: Variable, offset: int) -> bool:
        """Whether a buffer that a `bufferization` op ties to the tensor may have been written since it was made."""
        maker = tensor.definer.site if tensor.definer else tensor.owner
        has_writes = maker is not None and self.writes_before(offset) > self.writes_before(maker.start + 1)
        return has_writes and may_overlap(self.storage(tensor), self._handed_to_bufferization)

    def writes_before(self, offset: int) -> int:
        """How many ops before this place may write to a buffer, or free one."""
        return bisect_left(self._writes, offset)

    def may_change(self, operands: Sequence[Variable], start: int, end: int) -> bool:
        """Whether these tensors may hold something else at the end of a span of one block than at its start."""
        has_writes = bisect_left(self._writes, start) != bisect_left(self._writes, end)
        return has_writes and any(map(self.views_a_buffer, operands))

    @cached_property
    def _writes(self) -> list[int]:
        known = [site.start for site in self._sites if site.kernel and site.kernel.writes_memory]
        return sorted([*known, *(gap.start for gap in self._gaps if _may_write(gap))])

    @cached_property
    def has_bufferization(self) -> bool:
        return any(BUFFERIZATION_DIALECT in gap.plain_name for gap in self._gaps)

    @cached_property
    def _handed_to_bufferization(self) -> Storage:
        return self._traced(self._operands_of([gap for gap in self._gaps if BUFFERIZATION_DIALECT in gap.plain_name]))

    @cached_property
    def _stored(self) -> list[Variable]:
        """What a load may give back, as a memref can be an element of another."""
        return self._operands_of(list(filter(_may_write, self._gaps)))

    def _operands_of(self, gaps: list[Gap]) -> list[Variable]:
        return [operand for gap in gaps for operand in gap.operands if not is_number(operand)]

    def _traced(self, variables: list[Variable]) -> Storage:
        origins: set[Hashable] = set()
        pending, seen = list(variables), set(variables)
        while pending:
            variable = pending.pop()
            if variable in self._storage:
                origins |= self._storage[variable]
                continue
            sources = [each for each in self.sources(variable) if isinstance(each, str) or not is_number(each)]
            if not sources or isinstance(variable.owner, Block) or _is_from_unknown_dialect(variable):
                origins.add(variable)
            for each in sources:
                if isinstance(each, str):
                    origins.add(each)
                elif each not in seen:
                    seen.add(each)
                    pending.append(each)
        return frozenset(origins)

    def sources(self, variable: Variable) -> Iterator[_Origin]:
        """What a value may be a view of, one step back."""
        if variable.definer:
            viewed, results = variable.definer.viewed, variable.definer.results
            yield from [viewed[results.index(variable)]] if len(results) > 1 and variable in results else viewed
        elif isinstance(variable.owner, Gap):
            yield from self._sources_of_result(variable.owner)
        elif variable.owner:
            yield from self._sources_of_argument(variable.owner)

    def _sources_of_result(self, gap: Gap) -> Iterator[_Origin]:
        name = gap.plain_name
        if name.endswith("load"):
            yield from self._stored
        if name == GET_GLOBAL:
            yield from gap.symbols or [ANY_GLOBAL]
        elif name.startswith("memref.") and not gap.regions and sum(each.pack_size for each in gap.packs) == 1:
            yield from gap.operands[: name not in ALLOCATIONS]  # the other operands are sizes and offsets
        else:
            yield from self._all_mentioned(gap)

    def _sources_of_argument(self, block: Block) -> Iterator[_Origin]:
        region = block.region
        if region.owner and region.owner.is_function:
            yield from () if block.is_entry else _passed_on(region.blocks)
            return
        yield from (argument.head for argument in region.arguments)  # what those names are outside
        yield from self._all_mentioned(region.owner) if region.owner else _passed_on(region.blocks)

    def _all_mentioned(self, first: Gap) -> Iterator[_Origin]:
        """The operands and the symbols of an unknown op, and what its regions yield."""
        for gap in first.with_continuations():
            yield from gap.operands
            yield from _passed_on([block for region in gap.regions for block in region.blocks])
            if not gap.plain_name.startswith(OPEN_DIALECTS) and _may_name_a_symbol(gap):
                yield ANY_GLOBAL


def _may_name_a_symbol(gap: Gap) -> bool:
    return bool(gap.symbols) or any(region.holds_ops for region in gap.regions)


def _passed_on(blocks: Sequence[Block]) -> Iterator[Variable]:
    """The operands of the blocks' terminators."""
    for block in blocks:
        for gap in block.last_op.with_continuations() if block.last_op else ():
            yield from gap.operands


def is_number(variable: Variable) -> bool:
    """Whether it is a size or a scalar constant, which holds no address."""
    op = variable.definer
    if op is None:
        return False
    return op.name.endswith(".dim") or (op.name == "arith.constant" and not op.site.text_ends_with(b">"))


def _is_from_unknown_dialect(origin: Hashable) -> bool:
    owner = origin.owner if isinstance(origin, Variable) else None
    return isinstance(owner, Gap) and not owner.plain_name.startswith((*VALUE_DIALECTS, "memref."))


def _may_write(gap: Gap) -> bool:
    """Whether an unknown op may write to a buffer, or free one. The ops in its regions answer for themselves."""
    name = gap.plain_name
    if name.startswith("linalg."):
        return not gap.packs and name != "linalg.yield"
    return name not in READ_ONLY_OPS and not name.startswith(VALUE_DIALECTS) and not gap.is_function
