"""Whatever unfolding or splitting makes of one op, --raise makes one op of again, for good and without litter."""

import re
from itertools import islice
from random import Random

import pytest

from linalg_specialize import specialize
from linalg_specialize.catalog.ops import OPS
from linalg_specialize.catalog.windows import WINDOW_OPS

from ..reference.generators import disguises
from ..reference.generators.catalog import catalog_kernel, matmul_with_maps
from ..reference.generators.kernel import Kernel, along, bits
from ..reference.generators.respell import renumber_loops
from ..reference.generators.storage import choose_storage
from ..reference.generators.text import function_text, is_cast
from ..reference.litter import litter

LINALG_OP = re.compile(r'= "?linalg\.(?!index)(\w+)')
CONTRACTIONS = ["dot", "matvec", "vecmat", "matmul", "batch_matvec", "batch_matmul", "mmt4d"]
CASES_PER_TEST = 10


def stored(rng, kernel):
    choose_storage(rng, kernel, memrefs=0)
    return kernel


# Each gives a kernel, and what to skip so that it comes apart.


def permuted_and_broadcast_operands(rng):
    return disguises.unfolding(rng), ()


def scalar_operands(rng):
    return disguises.loop_invariants(rng), ()


def init_as_operand(rng):
    return disguises.reads_init(rng), ()


def unit_axes(rng):
    kernel = disguises.unfolding(rng)
    kernel.extents[rng.choice(kernel.loops)] = 1
    return kernel, ()


def transposed_factors(rng):
    return stored(rng, matmul_with_maps(rng, OPS["matmul"], 22)), ("*<maps>",)


def transposed_result(rng):
    kernel = catalog_kernel(rng, OPS["matmul"], 22)
    kernel.outputs[0].indices.reverse()
    return stored(rng, kernel), ("*<maps>",)


def widening_casts(rng):
    """A narrowing cast is left where it is: folded, it would make the sum read more bytes."""
    op = rng.choice([OPS["reduce"], rng.choice(WINDOW_OPS), OPS[rng.choice(CONTRACTIONS)]])
    while True:
        kernel = catalog_kernel(rng, op, 22)
        casts = [(kernel.types[step.args[0]], kernel.types[step.name]) for step in kernel.body if is_cast(step)]
        if casts and len(kernel.outputs) == 1 and all(bits(source) <= bits(result) for source, result in casts):
            return stored(rng, kernel), tuple(f"{name}<cast>" for name in OPS if name != "copy")


def product_and_sum(rng):
    rank = rng.randint(1, 3)
    kernel = Kernel([rng.randint(2, 3) for _ in range(rank)], {rng.randrange(rank)})
    factors = [kernel.input("f32"), kernel.input("f32", along(rng.sample(kernel.loops, rank)))]
    kernel.accumulate("addf", kernel.apply("mulf", *factors))
    return stored(rng, kernel), tuple(name for name in OPS if name not in ("mul", "reduce", "transpose"))


@pytest.mark.parametrize(
    "generator",
    [
        permuted_and_broadcast_operands,
        scalar_operands,
        init_as_operand,
        unit_axes,
        transposed_factors,
        transposed_result,
        widening_casts,
        product_and_sum,
    ],
)
def test_what_came_apart_is_one_op_again(generator):
    cases = list(islice(taken_apart(generator), CASES_PER_TEST))
    assert len(cases) == CASES_PER_TEST
    for text, parts, target in cases:
        options = {"emit": "best", "raise_": True, "target": target}
        raised = specialize(parts, verify=True, **options).text
        story = f"{text}\ncame apart as\n{parts}\nand was raised to\n{raised}"
        assert len(LINALG_OP.findall(raised)) == 1, story
        assert specialize(raised, **options).text == raised, story
        assert litter(text, raised, main_ops=()) is None, story


def taken_apart(generator):
    """Generics for which one op exists and that came apart into several, each with its parts and its target."""
    for seed in range(20 * CASES_PER_TEST):
        rng = Random(seed)
        kernel, skip = generator(rng)
        renumber_loops(rng, kernel)
        text, target = function_text(rng, kernel), rng.choice((21, 22, 23, 24))
        at_best = LINALG_OP.findall(specialize(text, emit="best", target=target).text)
        parts = specialize(text, split_payloads=True, skip=skip, target=target).text
        if len(at_best) == 1 and at_best != ["generic"] and len(LINALG_OP.findall(parts)) > 1:
            yield text, parts, target
