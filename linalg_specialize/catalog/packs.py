"""The pack and unpack ops, which moved from the tensor dialect to linalg. The tool renames them, and no more."""

from __future__ import annotations

from typing import NamedTuple

from ..ir.types import Shape, Type
from .releases import since, until

_DIALECTS = {"tensor": until(20), "linalg": since(21)}
_ON_MEMREFS = since(23)
_SPARE_TILES = until(21)  # the packed side may have more tiles than the elements need
_TILES_UNLIKE_TYPE = until(19)  # a tile's size may be static where its extent in the type is not, or the reverse


class Pack(NamedTuple):
    """A pack or an unpack, as far as the releases' verifiers differ on it."""

    unpacked: Type
    packed: Type
    tiled_axes: tuple[int, ...]
    tiles: Shape
    outer_order: tuple[int, ...]  # empty for the identity


def pack_name(name: str, release: int) -> str:
    """What a release calls the op that `name` is in some release."""
    dialect = next(dialect for dialect, releases in _DIALECTS.items() if release in releases)
    return f"{dialect}.{name.partition('.')[2]}"


def why_refused(pack: Pack, release: int) -> str | None:
    """Why a release would reject the op even under the right name."""
    if "memref" in (pack.unpacked.kind, pack.packed.kind) and release not in _ON_MEMREFS:
        return f"it takes memrefs only from LLVM {_ON_MEMREFS[0]} on"
    if pack.tiles != pack.packed.shape[pack.unpacked.rank :] and release not in _TILES_UNLIKE_TYPE:
        return f"its inner_tiles must be the last extents of {pack.packed}, as written"
    if _has_spare_tiles(pack) and release not in _SPARE_TILES:
        return f"{pack.packed} has more tiles than {pack.unpacked} needs"
    return None


def _has_spare_tiles(pack: Pack) -> bool:
    tiles = dict(zip(pack.tiled_axes, pack.tiles))
    extents = dict(enumerate(pack.unpacked.shape))
    for axis, tile_count in zip(pack.outer_order or extents, pack.packed.shape):
        extent, tile = extents.get(axis), tiles.get(axis, 1)
        if extent is not None and tile and tile_count and (tile_count - 1) * tile >= extent:
            return True
    return False
