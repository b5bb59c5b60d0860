"""Turns kernels into cases: picks a target and options, respells, mutates and writes the text."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from copy import deepcopy
from dataclasses import replace
from random import Random
from typing import Any

import linalg_specialize
from linalg_specialize.catalog.entry import OpDef
from linalg_specialize.catalog.functions import FUNCTIONS

from ..comparisons import Trial
from ..differential import Case
from ..mlir import COMPILER_RELEASE, RELEASES, MlirError, opt_each
from ..passes import PASSES
from . import disguises, fused, heavy
from .catalog import EMITTED_OPS, catalog_kernel, elementwise_kernel, matmul_with_maps
from .kernel import Kernel
from .layouts import layout_program
from .mutate import mutate
from .mutate_program import mutate_program
from .neighbours import program_with_neighbours
from .producers import any_program, softmax_program
from .program import OpenProgram, Program
from .respell import give_loop_numbers, respell
from .storage import choose_storage
from .text import function_text

KernelGenerator = Callable[[Random], Kernel]

DISGUISES: tuple[KernelGenerator, ...] = (
    *(disguises.unused_operands, disguises.reads_init, disguises.loop_invariants, disguises.unit_dims),
    *(disguises.folded_batch, disguises.unfolding, disguises.compare_and_select, disguises.cast_chains),
    *(disguises.extracts, heavy.einsum, heavy.shuffled_window_op),
)
FUSED: tuple[KernelGenerator, ...] = (
    *(fused.chain, fused.producer_and_reduction, fused.independent_results, fused.combined_movement),
)

KINDS = tuple(FUNCTIONS)

_NAMED_OPS = frozenset(f"linalg.{op.name}" for op in EMITTED_OPS if op.form == "named")
_CATEGORY_RELEASES = range(21, RELEASES.stop)
_FOLD_UNIT_AXES = "--linalg-fold-unit-extent-dims"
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


def respelled(rng: Random, op: OpDef, *, reassoc: bool = False) -> Case:
    """A catalog op in another spelling, which must be recovered. With `reassoc` it may sum in another order."""
    target = rng.choice(op.releases)
    kernel = catalog_kernel(rng, op, target)
    if op.older_loops:
        give_loop_numbers(kernel, list(op.loop_numbers(target).values()))
    respell(rng, kernel, keep_sum_order=not reassoc)
    choose_storage(rng, kernel, mixed_extents=0)
    emit = "category" if op.form == "category" else rng.choice(("named", "best"))
    # Where a matmul takes maps, it says the same as its transposed kin.
    names = {op.name, op.name.partition("_transpose_")[0]}
    options = {"emit": emit, "target": target, "one_to_one": rng.random() < 0.3}
    options["fastmath"] = ("reassoc",) if reassoc else ()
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


def folded(rng: Random, ops: Sequence[OpDef]) -> list[Case]:
    """Ops with unit axes, after real MLIR has folded those away. On tensors each must come back as a named op."""
    kernels = [heavy.with_unit_axes(rng, op) for op in ops]
    for operand in (operand for kernel in kernels for operand in kernel.operands):
        # MLIR folds `h + p` to `h` even where the image is longer than the loop, and then rejects its own output.
        operand.indices = [replace(index, spare=0) for index in operand.indices]
    texts = {str(number): function_text(rng, kernel) for number, kernel in enumerate(kernels)}
    cases = []
    for op, kernel, text in zip(ops, kernels, opt_each(COMPILER_RELEASE, texts, _FOLD_UNIT_AXES).values()):
        if isinstance(text, MlirError):
            raise text
        options = {"emit": "named", "target": rng.choice(op.releases)}
        cases.append(Case(text, options, _NAMED_OPS if heavy.must_be_named(kernel) else frozenset()))
    return cases


def named_einsum(rng: Random) -> Case:
    kernel = heavy.einsum(rng)
    respell(rng, kernel)
    options = {"emit": "named", "target": rng.choice(RELEASES)}
    return Case(function_text(rng, kernel), options, _NAMED_OPS if heavy.must_be_named(kernel) else frozenset())


def under_fastmath(rng: Random) -> Case:
    """It is run on data that avoids only what the report says the rewrite needed."""
    kernel = rng.choice((disguises.clamps, disguises.clamps, disguises.compare_and_select))(rng)
    respell(rng, kernel)
    flags = rng.choice([("nnan",), ("nsz",), ("nnan", "nsz"), ("nnan", "nsz"), ("nnan", "nsz", "arcp")])
    return Case(function_text(rng, kernel), any_options(rng, split_payloads=True) | {"fastmath": flags})


def raising_options(rng: Random) -> dict[str, Any]:
    options = any_options(rng) | {"raise_": rng.random() < 0.92}
    if rng.random() < 0.2:
        options["sources"] = ("generic", "named", "category")
    if rng.random() < 0.1:
        options["skip"] = tuple(rng.sample(("matmul", "fill", "transpose", "broadcast", "copy", "reduce", "mul"), 2))
    if rng.random() < 0.04:
        options |= {"emit": "generic", "sources": ("named", "category")}
    return options


def several_ops(rng: Random, *, mutants: float = 0.4) -> Case:
    """A program of several ops or, with the given chance, a mutant of one."""
    options = raising_options(rng)
    program = (softmax_program if rng.random() < 0.1 else any_program)(rng, options["target"])
    original = ""
    if rng.random() < mutants:
        original = program.text()
        mutate_program(rng, program)
    return Case(program.text(), options, release=options["target"], original=original)


def among_layouts(rng: Random) -> Case:
    """A program with slices, pads, packs and gathers, or a mutant of one."""
    options = raising_options(rng)
    program, original = layout_program(rng, Program(rng, options["target"])), ""
    if rng.random() < 0.5:
        original = program.text()
        mutate_program(rng, program)
    return Case(program.text(), options, release=options["target"], original=original)


def after_a_pass(rng: Random) -> Trial:
    """A program, and a pass to run on it or on a mutant of it."""
    if rng.random() < 0.2:
        program = any_program(rng, COMPILER_RELEASE)
    else:
        program = layout_program(rng, OpenProgram(rng, COMPILER_RELEASE))
    first = program.text()
    if rng.random() < 0.5:
        mutate_program(rng, program)
    return Trial(first, program.text(), rng.choice(list(PASSES)))


def among_neighbours(rng: Random) -> Case:
    """An op between the ops that canonicalization may fold it with."""
    options = any_options(rng) | {"raise_": rng.random() < 0.25}
    if rng.random() < 0.05:
        options |= {"emit": "generic", "sources": ("named", "category")}
    return Case(program_with_neighbours(rng, options["target"]).text(), options, release=options["target"])


def softmax(rng: Random) -> Case:
    """A softmax by itself, of which one linalg.softmax must remain."""
    target, reciprocal = rng.choice(RELEASES), rng.random() < 0.2
    program = softmax_program(rng, target, near_misses=0, reciprocal=reciprocal)
    options = {"emit": rng.choice(("named", "best")), "target": target, "raise_": True}
    options["fastmath"] = ("arcp",) if reciprocal else ()
    return Case(program.text(), options, leaves=("linalg.softmax",), release=target)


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
