"""The LLVM releases, and the changes of syntax and behaviour that belong to no single op."""

from __future__ import annotations

from collections.abc import Container, Iterable
from typing import Literal, Self

RELEASES = range(19, 25)
DEFAULT_RELEASE = 23
NEVER = range(0)


def since(release: int) -> range:
    return range(release, RELEASES.stop)


def until(release: int) -> range:
    return range(RELEASES.start, release + 1)


class Build(int):
    """The release of a probed program, with the examples of `AFTER_THE_BRANCH` that the program takes."""

    takes: frozenset[str]

    def __new__(cls, release: int, takes: Iterable[str] = ()) -> Self:
        build = super().__new__(cls, release)
        build.takes = frozenset(takes)
        return build


class AfterTheBranch:
    """The releases that have a change made soon after 23 branched: 24 on, and a build of 23 that takes the example."""

    def __init__(self, example: str) -> None:
        self.example = example

    def __contains__(self, release: object) -> bool:
        return release in since(BRANCHED + 1) or (isinstance(release, Build) and self.example in release.takes)


BRANCHED = 23  # builds of the main branch went on answering the probes as this release does
_SCALED_CONTRACT = AfterTheBranch(
    """func.func @probe(%a: memref<2x2xf8E5M2>, %s: memref<2xf8E8M0FNU>, %c: memref<2x2xf32>) {
  linalg.scaled_contract indexing_maps = [affine_map<(i, j, k) -> (i, k)>, affine_map<(i, j, k) -> (i)>,
      affine_map<(i, j, k) -> (j, k)>, affine_map<(i, j, k) -> (j)>, affine_map<(i, j, k) -> (i, j)>]
    ins(%a, %s, %a, %s : memref<2x2xf8E5M2>, memref<2xf8E8M0FNU>, memref<2x2xf8E5M2>, memref<2xf8E8M0FNU>)
    outs(%c : memref<2x2xf32>)
  return
}"""
)
_UNSIGNED_E5M3 = AfterTheBranch("func.func private @probe(f8E5M3FNU)")
# The custom form of a scalar op has a keyword for each of its attributes, and refuses them in braces.
KEYWORDS_ONLY = AfterTheBranch("func.func @probe(%x: f32) { %0 = math.isnan %x fastmath<nsz> : f32 return }")
AFTER_THE_BRANCH = (_SCALED_CONTRACT, _UNSIGNED_E5M3, KEYWORDS_ONLY)


def strictest_build(release: int) -> int:
    """A number stands for any build of its release. So words are respelled for the one that takes the fewest."""
    if release != BRANCHED or isinstance(release, Build):
        return release
    return Build(release, [KEYWORDS_ONLY.example])


CATEGORY_OPS = since(21)
NAMED_ELEMENTWISE_OPS = until(23)
ARITHMETIC_ON_VECTORS = until(20)  # in a named op, and only on integers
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
OTHER_OPS = {"linalg.scaled_contract": _SCALED_CONTRACT}
# Payload ops that some release lacks.
NEWER_SCALAR_OPS = {
    **dict.fromkeys(["math.erfc", "math.isnan", "math.isinf", "math.isfinite", "math.isnormal"], since(21)),
    **dict.fromkeys(["arith.scaling_extf", "arith.scaling_truncf"], since(21)),
    **dict.fromkeys(["math.clampf", "math.sincos", "complex.powi"], since(22)),
    **dict.fromkeys(["arith.convertf", "arith.flush_denormals", "arith.subui_extended"], since(23)),
    **dict.fromkeys(["arith.maximumnumf", "arith.minimumnumf"], since(24)),
}
NEWER_TYPES: dict[str, Container[int]] = {
    **dict.fromkeys(["f4E2M1FN", "f6E2M3FN", "f6E3M2FN", "f8E3M4", "f8E8M0FNU"], since(20)),
    "f8E5M3FNU": _UNSIGNED_E5M3,
}


def describe(releases: Container[int]) -> str:
    known = [release for release in RELEASES if release in releases]
    if len(known) == len(RELEASES):
        return "all"
    return str(known[0]) if len(known) == 1 else f"{known[0]} to {known[-1]}"
