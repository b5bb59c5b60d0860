"""Contractions, convolutions and poolings that need reshapes or transposes to reach a named op."""

from __future__ import annotations

from random import Random

from linalg_specialize.catalog.entry import OpDef
from linalg_specialize.catalog.windows import WINDOW_OPS

from .catalog import catalog_kernel
from .kernel import FLOATS, Index, Kernel, along
from .scalars import castable_type
from .storage import choose_storage, hide_extents


def einsum(rng: Random) -> Kernel:
    """Up to six batch, row, column and summed loops, in any order."""
    # Each loop is in the left input, the right input or the output, as its letters say.
    roles = ["lr", *rng.choices(["lr", "lo", "lo", "ro", "ro", "lro"], k=rng.randint(1, 5))]
    sizes = rng.choice([(2,), (2, 3), (1, 2, 2, 3)])
    kernel = Kernel(rng.choices(sizes, k=len(roles)), {loop for loop, role in enumerate(roles) if "o" not in role})
    keeps_groups = rng.random() < 0.5

    def indices(letter: str) -> list[Index]:
        loops = [loop for loop, role in enumerate(roles) if letter in role]
        order = rng.sample(sorted(set(roles)), len(set(roles)))
        if keeps_groups:
            return along(sorted(loops, key=lambda loop: order.index(roles[loop])))
        return along(rng.sample(loops, len(loops)))

    # Reordering a sum of narrow floats loses too much to compare.
    element = rng.choice(("f32", "f32", "f64", "i32", "i8"))
    casts, unsigned, suffix = rng.random() < 0.3, rng.random() < 0.2, "f" if element in FLOATS else "i"
    factors = [kernel.input(castable_type(rng, element) if casts else element, indices(side)) for side in "lr"]
    product = kernel.apply(f"mul{suffix}", *(kernel.cast(factor, element, unsigned=unsigned) for factor in factors))
    kernel.accumulate(f"add{suffix}", product, indices("o"))
    choose_storage(rng, kernel, memrefs=0.25, mixed_extents=0.05)
    _shrink_hidden_loops(rng, kernel)
    return kernel


def with_unit_axes(rng: Random, op: OpDef) -> Kernel:
    kernel = catalog_kernel(rng, op, op.releases[-1])
    for loop in rng.sample(kernel.loops, rng.randint(1, max(1, len(kernel.loops) // 2))):
        kernel.extents[loop] = 1
    if rng.random() < 0.2:
        kernel.container = "memref"
    if rng.random() < 0.3:
        hide_extents(kernel, {loop for loop in kernel.loops if kernel.extents[loop] > 1 and rng.random() < 0.4})
        _shrink_hidden_loops(rng, kernel)
    return kernel


def shuffled_window_op(rng: Random) -> Kernel:
    """A convolution or a pooling in a layout that no op has."""
    op = rng.choice(WINDOW_OPS)
    kernel = with_unit_axes(rng, op) if rng.random() < 0.5 else catalog_kernel(rng, op, op.releases[-1])
    rng.shuffle(rng.choice([operand for operand in kernel.operands if not operand.scalar]).indices)
    return kernel


def must_be_named(kernel: Kernel) -> bool:
    """Whether it still sums over something, on tensors, which can be transposed, with extents that are all known."""
    is_static = not any(operand.dynamic for operand in kernel.operands)
    return kernel.container == "tensor" and is_static and any(kernel.extents[loop] > 1 for loop in kernel.reductions)


def _shrink_hidden_loops(rng: Random, kernel: Kernel) -> None:
    """A dynamic extent may be 0 or 1 at run time. MLIR reads no window of an image that has no elements."""
    for loop in kernel.loops:
        places = [
            (index, axis in operand.dynamic and not operand.step)
            for operand in kernel.operands
            for axis, index in enumerate(operand.indices)
            if loop in dict(index.terms)
        ]
        if all(is_hidden for _, is_hidden in places) and rng.random() < 0.3:
            kernel.extents[loop] = rng.randint(0, 1) if all(index.loop == loop for index, _ in places) else 1
