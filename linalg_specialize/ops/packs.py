"""Pack and unpack, which cut some axes into tiles and join them again. They moved from the tensor dialect to linalg."""

from __future__ import annotations

from collections.abc import Sequence

from ..catalog.other_ops import PACK_OPS
from ..catalog.releases import since, until
from ..ir.payload import Value
from ..ir.types import Shape, Type
from ..syntax.op_syntax import OpSyntax
from ..syntax.tree import node, nodes
from ..terms.digits import divide
from ..terms.integers import ONE, ZERO, Integer
from ..terms.side import Side
from ..terms.tensors import Extents, Tensor, axes, kept_small, loops_over
from ..terms.terms import Term
from .step import Step, are_plain_tensors

_LISTS = ("outer_dims_perm", "inner_dims_pos", "static_inner_tiles")
_DIALECTS = {"tensor": until(20), "linalg": since(21)}
_ON_MEMREFS = since(23)
_SPARE_TILES = until(21)  # the packed side may have more tiles than the elements need
_TILES_UNLIKE_TYPE = until(19)  # a tile's size may be static where its extent in the type is not, or the reverse


class Pack(Step):
    """`packed[outer..., inner...] = unpacked[tile * outer + inner]`, and the padding beyond that.

    Its operands are the source, the destination, any padding, and the dynamic tile sizes.
    """

    names = PACK_OPS
    inherent = (*_LISTS, "operandSegmentSizes")

    def __init__(self, name: str, result: Value, operands: Sequence[Value], lists: Sequence[Shape]) -> None:
        super().__init__(name, [result], operands)
        order, tiled_axes, self.tiles = lists
        self.unpacks = "unpack" in name
        self.tiled_axes = [-1 if axis is None else axis for axis in tiled_axes]
        self.outer_order = [-1 if axis is None else axis for axis in order or range(self._sides[0].rank)]

    @property
    def _sides(self) -> tuple[Type, Type]:
        """The unpacked type, and the packed one."""
        source, destination = self.operands[0].type, self.operands[1].type
        return (destination, source) if self.unpacks else (source, destination)

    @classmethod
    def read(cls, op: OpSyntax) -> Pack:
        uses, padding = op.written_uses, node(op.tree, "padding_value")
        padding_types = [op.attributes.type(padding.children[-2])] if padding else []
        result, operands = op.signature(
            op.types[-1], op.types[0], op.types[-1], *padding_types, uses=[*uses[:1], *uses[-1:], *uses[1:-1]]
        )
        clauses = {str(clause.children[0]): node(clause, "mixed_list") for clause in nodes(op.tree, "pack_clause")}
        return cls(
            op.name, result, operands, [op.mixed(name, clauses.get(name.removeprefix("static_"))) for name in _LISTS]
        )

    def name_in(self, release: int) -> str:
        return pack_name_in(self.name, release)

    def why_refused(self, release: int) -> str | None:
        """Why a release would reject the op even under the right name."""
        unpacked, packed = self._sides
        if "memref" in (unpacked.kind, packed.kind) and release not in _ON_MEMREFS:
            return f"it takes memrefs only from LLVM {_ON_MEMREFS[0]} on"
        if self.tiles != packed.shape[unpacked.rank :] and release not in _TILES_UNLIKE_TYPE:
            return f"its inner_tiles must be the last extents of {packed}, as written"
        tiles, extents = dict(zip(self.tiled_axes, self.tiles)), dict(enumerate(unpacked.shape))
        for axis, count in zip(self.outer_order, packed.shape):
            extent, tile = extents.get(axis), tiles.get(axis, 1)
            if extent is not None and tile and count and (count - 1) * tile >= extent and release not in _SPARE_TILES:
                return f"{packed} has more tiles than {unpacked} needs"
        return None

    def is_well_typed(self) -> bool:
        unpacked, packed = self._sides
        all_axes = list(range(unpacked.rank))
        return (
            are_plain_tensors(*self.operands[:2], self.result)
            and self.result.type == self.operands[1].type
            and sorted(self.outer_order) == all_axes
            and len(set(self.tiled_axes) & set(all_axes)) == len(self.tiled_axes) == len(self.tiles)
            and packed.rank == unpacked.rank + len(self.tiles)
            and len(self.operands) - self.tiles.count(None) in ((2,) if self.unpacks else (2, 3))
            and all(tile is None or tile > 0 for tile in self.tiles)
        )

    def evaluate(self, side: Side, *operands: Tensor) -> Sequence[Tensor]:
        first_tile = len(operands) - self.tiles.count(None)
        source, destination, *padding = operands[:first_tile]
        unpacked, packed = (destination, source) if self.unpacks else (source, destination)
        tiles = dict(zip(self.tiled_axes, side.integers(self.tiles, operands[first_tile:])))
        for tile, extent in zip(tiles.values(), packed.shape[len(unpacked.shape) :]):
            side.need_equal(tile, extent)
        for axis, count in zip(self.outer_order, packed.shape):
            if axis not in tiles or not (padding or self.unpacks):
                side.need_equal(unpacked.shape[axis], count * tiles.get(axis, ONE))
        source, destination = side.resolved(source), side.resolved(destination)
        tiles = {axis: side.equalities.resolved(tile) for axis, tile in tiles.items()}
        if ZERO in destination.shape:
            return [destination]
        if self.unpacks:
            element = side.read(source, self._packed_indices(side, destination.shape, source.shape, tiles))
        else:
            self._packed_indices(side, source.shape, destination.shape, tiles)  # each element needs its place
            element = self._packed_element(side, source, axes(destination.shape), tiles, padding)
        return [kept_small(side.terms, destination._replace(term=element))]

    def _packed_indices(
        self, side: Side, unpacked: Extents, packed: Extents, tiles: dict[int, Integer]
    ) -> list[Integer]:
        digits = [divide(index, tiles.get(axis, ONE)) for axis, index in enumerate(axes(unpacked))]
        for axis, count in zip(self.outer_order, packed):
            side.note_access(digits[axis][0], count, loops_over(unpacked))
        return [*(digits[axis][0] for axis in self.outer_order), *(digits[axis][1] for axis in tiles)]

    def _packed_element(
        self, side: Side, source: Tensor, packed: Sequence[Integer], tiles: dict[int, Integer], padding: list[Tensor]
    ) -> Term:
        indices = [packed[self.outer_order.index(axis)] for axis in range(len(source.shape))]
        for (axis, tile), inner in zip(tiles.items(), packed[len(indices) :]):
            indices[axis] = tile * indices[axis] + inner
        element = side.read(source, indices)
        for axis in sorted(tiles, reverse=True) if padding else ():
            element = side.algebra.where(indices[axis], source.shape[axis], element, padding[0].term)
        return element

    @property
    def viewed(self) -> Sequence[Value]:
        return self.operands[1:2]


def pack_name_in(name: str, release: int) -> str:
    dialect = next(dialect for dialect, releases in _DIALECTS.items() if release in releases)
    return f"{dialect}.{name.partition('.')[2]}"
