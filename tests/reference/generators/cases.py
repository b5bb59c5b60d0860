"""Turns kernels into cases: picks a target and options, respells, mutates and writes the text."""

from __future__ import annotations

from collections.abc import Callable
from copy import deepcopy
from random import Random
from typing import Any

import linalg_specialize
from linalg_specialize.catalog.entry import OpDef
from linalg_specialize.catalog.functions import FUNCTIONS

from ..differential import Case
from ..mlir import RELEASES
from . import disguises, fused
from .catalog import EMITTED_OPS, catalog_kernel, elementwise_kernel, matmul_with_maps
from .kernel import Kernel
from .mutate import mutate
from .respell import respell
from .storage import choose_storage
from .text import function_text

KernelGenerator = Callable[[Random], Kernel]

DISGUISES: tuple[KernelGenerator, ...] = (
    *(disguises.unused_operands, disguises.reads_init, disguises.loop_invariants, disguises.unit_dims),
    *(disguises.folded_batch, disguises.unfolding, disguises.compare_and_select, disguises.cast_chains),
)
FUSED: tuple[KernelGenerator, ...] = (
    *(fused.chain, fused.producer_and_reduction, fused.independent_results, fused.combined_movement),
)

KINDS = tuple(FUNCTIONS)

_CATEGORY_RELEASES = range(21, RELEASES.stop)
_OPS_WITH_MAPS = [op for op in EMITTED_OPS if op.map_choices]


def any_options(rng: Random, target: int | None = None, *, split_payloads: bool = False) -> dict[str, Any]:
    target = target or rng.choice(RELEASES)
    modes = ["named", "named", "best", "best"] + ["category"] * (target in _CATEGORY_RELEASES)
    return {
        "emit": rng.choice(modes),
        "target": target,
        "split_payloads": split_payloads or rng.random() < 0.2,
        "one_to_one": not split_payloads and rng.random() < 0.1,
        "keep_flags": rng.random() < 0.1,
    }


def respelled(rng: Random, op: OpDef) -> Case:
    """A catalog op in another spelling, which must be recovered."""
    target = rng.choice(op.releases)
    kernel = catalog_kernel(rng, op, target)
    respell(rng, kernel)
    choose_storage(rng, kernel, mixed_extents=0)
    emit = "category" if op.form == "category" else rng.choice(("named", "best"))
    # Where a matmul takes maps, it says the same as its transposed kin.
    names = {op.name, op.name.partition("_transpose_")[0]}
    options = {"emit": emit, "target": target, "one_to_one": rng.random() < 0.3}
    return Case(function_text(rng, kernel), options, frozenset(f"linalg.{name}" for name in names))


def respelled_kind(rng: Random, kind: str) -> Case:
    target = rng.choice(FUNCTIONS[kind].kind_releases)
    kernel = elementwise_kernel(rng, target, kind)
    respell(rng, kernel)
    choose_storage(rng, kernel)
    return Case(function_text(rng, kernel), {"emit": "category", "target": target}, frozenset(["linalg.elementwise"]))


def mutated(rng: Random, op: OpDef) -> Case:
    """A near miss of a catalog op."""
    target = rng.choice(op.releases)
    kernel = catalog_kernel(rng, op, target)
    choose_storage(rng, kernel)
    return _mutant(rng, kernel, any_options(rng, target))


def with_maps(rng: Random) -> Case:
    """A matmul with transposed or broadcast operands, for any release, whether or not that one takes maps."""
    options = any_options(rng)
    kernel = matmul_with_maps(rng, rng.choice(_OPS_WITH_MAPS), options["target"])
    respell(rng, kernel)
    choose_storage(rng, kernel)
    return Case(function_text(rng, kernel), options)


def disguised(rng: Random, generator: KernelGenerator) -> Case:
    kernel = generator(rng)
    respell(rng, kernel)
    return Case(function_text(rng, kernel), any_options(rng, split_payloads=generator in FUSED))


def mutated_disguise(rng: Random) -> Case:
    generator = rng.choice(DISGUISES + FUSED)
    return _mutant(rng, generator(rng), any_options(rng, split_payloads=generator in FUSED))


def lookalikes(rng: Random) -> Case:
    """A kernel and its mutants in one file, with the same names and spelling, where a memo could confuse them."""
    kernel = rng.choice(DISGUISES)(rng)
    kernels = [kernel, deepcopy(kernel), deepcopy(kernel), deepcopy(kernel)]
    # One change is far from the op, where only its results' uses or a captured constant show it.
    rng.choice(kernels[1].outputs).used ^= len(kernel.outputs) > 1
    for step in kernels[1].prelude:
        if step.literal in ("0.0", "1.0", "1"):
            step.literal = f"-{step.literal}"
    for copy in kernels[2:]:
        mutate(rng, copy)
    spelling = rng.random()
    text = "".join(function_text(Random(spelling), each, f"kernel{number}") for number, each in enumerate(kernels))
    return Case(text, any_options(rng))


def morphed(rng: Random, op: OpDef) -> Case:
    """A named or category op as the input, to be expanded, moved to the other form, or moved to another release."""
    generic = respelled(rng, op)
    text = linalg_specialize.specialize(generic.text, **generic.options).text
    release = generic.options["target"]
    options = any_options(rng, release) | {"sources": ("generic", "named", "category")}
    match rng.choice(("expand", "morph", "retarget")):
        case "expand":
            options["emit"] = "generic"
        case "retarget" if op.releases != RELEASES or op.map_choices:
            options = {"target": rng.choice(RELEASES), "retarget": True}
    return Case(text, options, release=release)


def any_mutant(rng: Random) -> Case:
    """The campaign's mix."""
    match rng.choices(("catalog", "contraction", "disguise"), (5, 1, 4))[0]:
        case "catalog":
            return mutated(rng, rng.choice(EMITTED_OPS))
        case "contraction":
            options = any_options(rng)
            kernel = matmul_with_maps(rng, rng.choice(_OPS_WITH_MAPS), options["target"])
            choose_storage(rng, kernel)
            return _mutant(rng, kernel, options)
    return mutated_disguise(rng)


def _mutant(rng: Random, kernel: Kernel, options: dict[str, Any]) -> Case:
    for _ in range(rng.choice((1, 1, 1, 2))):
        mutate(rng, kernel)
    respell(rng, kernel)
    return Case(function_text(rng, kernel), options)
