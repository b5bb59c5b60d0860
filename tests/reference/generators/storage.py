"""Chooses what holds a kernel's operands: tensors or memrefs, static or dynamic, dense or strided."""

from __future__ import annotations

from random import Random

from .kernel import Kernel


def choose_storage(rng: Random, kernel: Kernel, *, memrefs: float = 0.3, mixed_extents: float = 0.1) -> None:
    """The keywords are the chances of memrefs, and of a loop that is `?` in one operand and static in another."""
    if rng.random() < memrefs:
        kernel.container = "memref"
        if rng.random() < 0.5:
            for operand in kernel.operands:
                operand.step, operand.dynamic_strides = rng.choice((0, 1, 2)), rng.random() < 0.3
    if rng.random() < mixed_extents:
        for operand in kernel.operands:
            operand.dynamic = {axis for axis in range(len(operand.indices)) if rng.random() < 0.4}
    elif rng.random() < 0.3:
        hide_extents(kernel, {loop for loop in kernel.loops if rng.random() < 0.6})


def hide_extents(kernel: Kernel, loops: set[int]) -> None:
    """Makes every axis that depends on one of these loops dynamic."""
    for operand in kernel.operands:
        operand.dynamic |= {axis for axis, index in enumerate(operand.indices) if loops & dict(index.terms).keys()}
