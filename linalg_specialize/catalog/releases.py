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
MAPS_PRINTED_UNREADABLY = {20}  # a matmul's indexing_maps come after its result type, where no release reads them
UNARY_ON_VECTORS = {19, 20, 24}  # exp and its kin, on elements that are vectors
NO_INLINE_IS_HEEDED = since(20)  # on a func.func
TO_BUFFER = since(21)  # before, bufferization.to_buffer is called to_memref
BUFFER_OPS_HAVE_TWO_TYPES = since(
    20
)  # `: tensor<...> to memref<...>`; before, to_memref and to_tensor have the memref's
WINOGRAD_FMR = since(21)  # the Winograd ops take fmr(F_4_3); before, m(4) r(3)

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
    "alias where a list is needed",
    "attributes before the maps",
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
    "alias where a list is needed": NEVER,  # the same on elementwise and the batch matmuls
    "attributes before the maps": NEVER,  # linalg.matmul {note} indexing_maps = [...]
    "keyword in quotes": since(22),  # #linalg.type_fn<"cast_unsigned">
    "type before elements": since(23),  # dense<tensor<2xi64> : 1 : i64>
}
MAPS_BY_ALIAS = ("matmul", "contract")

# Linalg ops that the tool does not read, and that some release lacks. `ops/packs.py` has those that moved.
OTHER_OPS = {"linalg.scaled_contract": since(23)}
# Payload ops that some release lacks.
NEWER_SCALAR_OPS = {
    **dict.fromkeys(["math.erfc", "math.isnan", "math.isinf", "math.isfinite", "math.isnormal"], since(21)),
    **dict.fromkeys(["math.clampf", "math.sincos", "complex.powi"], since(22)),
    **dict.fromkeys(["arith.convertf", "arith.flush_denormals"], since(23)),
    **dict.fromkeys(["arith.maximumnumf", "arith.minimumnumf"], since(24)),
}
NEWER_TYPES = {
    **dict.fromkeys(["f4E2M1FN", "f6E2M3FN", "f6E3M2FN", "f8E3M4", "f8E8M0FNU"], since(20)),
    "f8E5M3FNU": since(23),
}


def describe(releases: range) -> str:
    if releases == RELEASES:
        return "all"
    return str(releases[0]) if len(releases) == 1 else f"{releases[0]} to {releases[-1]}"
