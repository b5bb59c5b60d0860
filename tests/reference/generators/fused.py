"""Payloads of several ops, as fusion leaves them: the inputs of `--split-payloads`."""

from __future__ import annotations

from random import Random

from .catalog import extents, some_loops
from .kernel import FLOATS, Index, Kernel, along
from .scalars import NAMED_UNARY, castable_type, combiner, literal, named_binary, number_type
from .storage import choose_storage


def chain(rng: Random) -> Kernel:
    kernel = Kernel(extents(rng, rng.randint(1, 3)))
    element = number_type(rng)
    value = _expression(rng, kernel, element, rng.randint(2, 4))
    if rng.random() < 0.2:
        value = kernel.cast(value, number_type(rng))
    if rng.random() < 0.2:
        kernel.yields.append(named_binary(rng, kernel, value, kernel.output(kernel.types[value])))
    else:
        kernel.give(value, _any_order(rng, kernel))
    return _stored(rng, kernel)


def producer_and_reduction(rng: Random) -> Kernel:
    rank = rng.randint(1, 3)
    kernel = Kernel(extents(rng, rank), set(some_loops(rng, rank, least=1)))
    # Reordering a sum of narrow floats loses too much to compare.
    element = rng.choice(("f32", "f32", "f64", "i32", "i8"))
    indices = _any_order(rng, kernel)
    if rng.random() < 0.2:
        indices.append(Index())
    kernel.accumulate(combiner(rng, element), _expression(rng, kernel, element, rng.randint(1, 2)), indices)
    return _stored(rng, kernel)


def independent_results(rng: Random) -> Kernel:
    rank = rng.randint(1, 3)
    kernel = Kernel(extents(rng, rank), {rng.randrange(rank)} if rng.random() < 0.3 else set())
    element = number_type(rng)
    value = _expression(rng, kernel, element, 1)
    for _ in range(rng.randint(2, 3)):
        if kernel.reductions:
            kernel.accumulate(combiner(rng, element), value, _any_order(rng, kernel))
        else:
            kernel.give(value, _any_order(rng, kernel))
        # The next result may share work with this one or, as a near miss, read its init.
        shared = rng.choices([value, kernel.inputs[0].name, kernel.outputs[-1].name], [4, 4, 1])[0]
        value = named_binary(rng, kernel, shared, _leaf(rng, kernel, element))
    return _stored(rng, kernel)


def combined_movement(rng: Random) -> Kernel:
    """A transpose with a broadcast, a cast, or both."""
    rank = rng.randint(2, 4)
    kernel = Kernel(extents(rng, rank))
    element = number_type(rng)
    source = castable_type(rng, element) if rng.random() < 0.6 else element
    value = kernel.input(source, along(some_loops(rng, rank, least=rank - 2)))
    kernel.give(kernel.cast(value, element, unsigned=rng.random() < 0.3), _any_order(rng, kernel))
    return _stored(rng, kernel)


def _expression(rng: Random, kernel: Kernel, element: str, length: int) -> str:
    values = [kernel.input(element)]
    for _ in range(length):
        if element in FLOATS and rng.random() < 0.35:
            values.append(kernel.apply(rng.choice(NAMED_UNARY), values[-1]))
        else:
            other = rng.choice(values) if rng.random() < 0.3 else _leaf(rng, kernel, element)
            values.append(named_binary(rng, kernel, values[-1], other))
    return values[-1]


def _leaf(rng: Random, kernel: Kernel, element: str) -> str:
    match rng.choice(("input", "input", "moved", "cast", "constant", "captured")):
        case "moved":
            return kernel.input(element, along(some_loops(rng, len(kernel.loops))))
        case "cast":
            return kernel.cast(kernel.input(castable_type(rng, element)), element, unsigned=rng.random() < 0.3)
        case "constant":
            return kernel.constant(literal(rng, element), element, outside=rng.random() < 0.5)
        case "captured":
            return kernel.capture(element)
    return kernel.input(element)


def _any_order(rng: Random, kernel: Kernel) -> list[Index]:
    loops = [loop for loop in kernel.loops if loop not in kernel.reductions]
    return along(rng.sample(loops, len(loops)) if rng.random() < 0.3 else loops)


def _stored(rng: Random, kernel: Kernel) -> Kernel:
    choose_storage(rng, kernel, memrefs=0.08)
    return kernel
