"""Changes to a kernel that keep what it computes. `text.py` adds the spellings of maps and the generic op form."""

from __future__ import annotations

from random import Random

from .catalog import some_loops
from .kernel import COMPLEX, FLOATS, Kernel, along, element_class
from .scalars import BINARY, COMMUTATIVE, number_type


def respell(rng: Random, kernel: Kernel, *, keep_sum_order: bool = False) -> None:
    if rng.random() < 0.8:
        renumber_loops(rng, kernel, keep_sum_order=keep_sum_order)
    if rng.random() < 0.2:
        add_unused_input(rng, kernel)
    if rng.random() < 0.2:
        add_dead_op(rng, kernel)
    rng.shuffle(kernel.inputs)
    for step in kernel.body:
        if step.op in COMMUTATIVE:
            rng.shuffle(step.args)


def renumber_loops(rng: Random, kernel: Kernel, *, keep_sum_order: bool = False) -> None:
    """Reduction loops that trade places make a float sum round otherwise, so that it is no longer the same op."""
    numbers = rng.sample(kernel.loops, len(kernel.loops))
    if keep_sum_order and any(kernel.types[output.name] in (*FLOATS, COMPLEX) for output in kernel.outputs):
        summed = sorted(kernel.reductions)
        for loop, number in zip(summed, sorted(numbers[loop] for loop in summed)):
            numbers[loop] = number
    give_loop_numbers(kernel, numbers)


def give_loop_numbers(kernel: Kernel, numbers: list[int]) -> None:
    kernel.extents = [kernel.extents[numbers.index(loop)] for loop in kernel.loops]
    kernel.reductions = {numbers[loop] for loop in kernel.reductions}
    for operand in kernel.operands:
        operand.indices = [index.renumbered(numbers) for index in operand.indices]


def add_unused_input(rng: Random, kernel: Kernel) -> None:
    rank = len(kernel.loops)
    kernel.input(number_type(rng), along(some_loops(rng, rank, most=min(rank, 3))), scalar=rng.random() < 0.2)


def add_dead_op(rng: Random, kernel: Kernel) -> None:
    value = rng.choice(kernel.operands).name
    kernel.apply(rng.choice(BINARY[element_class(kernel.types[value])]), value, value)
