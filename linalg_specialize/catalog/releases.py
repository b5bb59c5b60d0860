"""The LLVM releases, and the changes of syntax and behaviour that belong to no single op."""

from __future__ import annotations

from collections.abc import Container
from typing import Literal

RELEASES = range(19, 25)
DEFAULT_RELEASE = 23
NEVER = range(0)


def since(release: int) -> range:
    return range(release, RELEASES.stop)


def until(release: int) -> range:
    return range(RELEASES.start, release + 1)


CATEGORY_OPS = since(21)
NAMED_ELEMENTWISE_OPS = until(23)
SAME_WIDTH_FLOAT_CAST = since(24)
COLLAPSE_IGNORES_UNIT_STRIDES = since(20)  # before, memref.collapse_shape wants even unit axes to be contiguous
IDENTITY_TRANSPOSE_COPIES = since(20)  # before, a transpose that moves no axis is folded away, even on memrefs

# Spellings that only some releases read.
Quirk = Literal[
    "long kind",
    "short kind",
    "maps left out",
    "maps after the result",
    "attributes after outs",
    "init argument",
    "no init argument",
    "alias for the maps",
    "keyword in quotes",
    "type before elements",
]
QUIRKS: dict[Quirk, Container[int]] = {
    "long kind": until(23),  # linalg.elementwise kind=#linalg.elementwise_kind<add>
    "short kind": since(24),  # linalg.elementwise <add>
    "maps left out": set(RELEASES) - {20},  # a generic-form matmul with no indexing_maps crashes 20
    "maps after the result": NEVER,  # 20 prints a matmul so, and cannot read it back
    "attributes after outs": since(20),
    "init argument": since(22),  # in the block of linalg.map
    "no init argument": until(21),
    "alias for the maps": since(21),  # linalg.matmul indexing_maps = #maps
    "keyword in quotes": since(22),  # #linalg.type_fn<"cast_unsigned">
    "type before elements": since(23),  # dense<tensor<2xi64> : 1 : i64>
}

# Linalg ops that are not structured ops of the catalog, and that some release lacks.
OTHER_OPS = {"pack": since(21), "unpack": since(21), "scaled_contract": since(23)}
# Payload ops that some release lacks.
NEWER_SCALAR_OPS = {
    "math.erfc": since(21),
    "arith.convertf": since(23),
    "arith.maximumnumf": since(24),
    "arith.minimumnumf": since(24),
}


def describe(releases: range) -> str:
    if releases == RELEASES:
        return "all"
    return str(releases[0]) if len(releases) == 1 else f"{releases[0]} to {releases[-1]}"
