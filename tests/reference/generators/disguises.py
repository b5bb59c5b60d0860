"""Plain ops as front ends write them, with near misses among them: one generator for each normalizing pass."""

from __future__ import annotations

from random import Random

from linalg_specialize.catalog.ops import NAMED_ELEMENTWISE, OPS
from linalg_specialize.catalog.windows import WINDOW_OPS

from .catalog import catalog_kernel, elementwise_kernel, extents, some_loops
from .kernel import FLOATS, INTEGERS, Index, Kernel, along
from .respell import add_unused_input
from .scalars import NAMED_UNARY, castable_type, combiner, literal, named_binary, number_type
from .storage import choose_storage, hide_extents
from .text import FLOAT_PREDICATES, INTEGER_PREDICATES

_PLAIN_OPS = ("add", "sub", "exp", "select", "copy", "transpose", "broadcast", "reduce", "reduce", "matmul", "matvec")


def plain_kernel(rng: Random) -> Kernel:
    return catalog_kernel(rng, OPS[rng.choice(_PLAIN_OPS)], 22)


def unused_operands(rng: Random) -> Kernel:
    """Extra inputs and results. On memrefs every output is written, so none is unused."""
    kernel = _max_and_argmax(rng) if rng.random() < 0.3 else plain_kernel(rng)
    for _ in range(rng.randint(1, 2)):
        element, indices = number_type(rng), list(kernel.outputs[0].indices)
        value = kernel.input(element)
        if kernel.reductions:
            kernel.accumulate(combiner(rng, element), value, indices)
        else:
            kernel.give(named_binary(rng, kernel, value, value), indices)
        kernel.outputs[-1].used = rng.random() < 0.15
    if rng.random() < 0.15:
        _read_last_output(rng, kernel)
    if rng.random() < 0.5:
        add_unused_input(rng, kernel)
    order = rng.sample(range(len(kernel.outputs)), len(kernel.outputs))
    kernel.outputs, kernel.yields = [kernel.outputs[i] for i in order], [kernel.yields[i] for i in order]
    choose_storage(rng, kernel, memrefs=0.1)
    return kernel


def _max_and_argmax(rng: Random) -> Kernel:
    kernel = Kernel(extents(rng, rng.randint(1, 3)), {0})
    value = kernel.input(rng.choice(FLOATS))
    kernel.accumulate("maximumf", value)
    is_larger = kernel.compare("ogt", value, kernel.outputs[0].name)
    position = kernel.cast(kernel.apply("linalg.index", element="index"), "i64")
    kernel.yields.append(kernel.apply("select", is_larger, position, kernel.output("i64")))
    kernel.outputs[1].used = rng.random() < 0.1
    return kernel


def _read_last_output(rng: Random, kernel: Kernel) -> None:
    """The last result may be unused, yet the first now depends on its running value."""
    element = kernel.types[kernel.yields[0]]
    if element in FLOATS + INTEGERS:
        running = kernel.cast(kernel.outputs[-1].name, element)
        kernel.yields[0] = named_binary(rng, kernel, kernel.outputs[0].name, running)


def reads_init(rng: Random) -> Kernel:
    rank = rng.randint(1, 3)
    kernel = Kernel(extents(rng, rank))
    element = number_type(rng)
    # An output that lacks a loop is read after it was written, so there the init is no plain input.
    init = kernel.output(element, along(some_loops(rng, rank, least=rank - (rng.random() < 0.15))))
    if element in FLOATS and rng.random() < 0.3:
        kernel.yields.append(kernel.apply(rng.choice(NAMED_UNARY), init))
        kernel.input(element)
    else:
        indices = list(kernel.outputs[0].indices) if len(kernel.outputs[0].indices) == rank else None
        other = kernel.input(element, along(some_loops(rng, rank)) if indices and rng.random() < 0.3 else indices)
        kernel.yields.append(named_binary(rng, kernel, init, other))
    choose_storage(rng, kernel)
    return kernel


def loop_invariants(rng: Random) -> Kernel:
    if rng.random() < 0.25:
        return _invariant_division(rng)
    kernel = Kernel(extents(rng, rng.randint(1, 3)))
    element = number_type(rng)

    def leaf() -> str:
        source = castable_type(rng, element) if rng.random() < 0.6 else element
        if rng.random() < 0.4:
            # An unsigned conversion of a negative constant would be poison.
            return kernel.cast(kernel.constant(literal(rng, source), source, outside=rng.random() < 0.7), element)
        value = kernel.capture(source) if rng.random() < 0.7 else kernel.input(source, scalar=True)
        return kernel.cast(value, element, unsigned=rng.random() < 0.3)

    invariant = leaf()
    for _ in range(rng.randint(0, 2)):
        invariant = named_binary(rng, kernel, invariant, leaf())
    match rng.choice(("binary", "binary", "select", "fill")):
        case "binary":
            kernel.give(named_binary(rng, kernel, kernel.input(element), invariant))
        case "select":
            kernel.give(kernel.apply("select", kernel.input("i1"), *rng.sample([kernel.input(element), invariant], 2)))
        case "fill":
            kernel.give(invariant)
    choose_storage(rng, kernel, memrefs=0.2)
    return kernel


def _invariant_division(rng: Random) -> Kernel:
    """A division by zero in a loop that never runs, which traps once it is hoisted; or a harmless one."""
    never_runs = rng.random() < 0.7
    kernel = Kernel([0 if never_runs else 3])
    element = rng.choice(("i32", "i64"))
    dividend, divisor = kernel.capture(element), kernel.capture(element)
    if never_runs:
        # No argument is zero where a function divides, and no compiler can know that.
        zero = kernel.constant("0", element, outside=True)
        is_zero = kernel.apply("cmpi", divisor, zero, element="i1", literal="eq", outside=True)
        divisor = kernel.apply("extui", is_zero, element=element, outside=True)
    quotient = kernel.apply(rng.choice(("divsi", "divui", "remsi", "remui")), dividend, divisor)
    kernel.give(named_binary(rng, kernel, kernel.input(element), quotient))
    if rng.random() < 0.7:
        hide_extents(kernel, {0})
    return kernel


def unit_dims(rng: Random) -> Kernel:
    """Axes indexed by a constant. Only a static extent of 1 is a unit dim; any other is a slice."""
    kernel = plain_kernel(rng)
    shaped = [operand for operand in kernel.operands if not operand.scalar]
    if rng.random() < 0.3:
        kernel.extents.append(1)
        for operand in [*kernel.outputs, *(each for each in shaped if each in kernel.inputs and rng.random() < 0.5)]:
            operand.indices.insert(rng.randint(0, len(operand.indices)), *along(kernel.loops[-1:]))
    for operand in rng.choices(shaped, k=rng.randint(1, 3)):
        index = Index() if rng.random() < 0.85 else rng.choice([Index(spare=1), Index(offset=1)])
        operand.indices.insert(rng.randint(0, len(operand.indices)), index)
    choose_storage(rng, kernel, memrefs=0.4, mixed_extents=0.15)
    return kernel


def folded_batch(rng: Random) -> Kernel:
    """A convolution or a pooling without its batch loop, as folding unit dims leaves it."""
    kernel = catalog_kernel(rng, rng.choice([op for op in WINDOW_OPS if op.loops[0] == "n"]), 22)
    numbers = [loop - 1 for loop in kernel.loops]
    for operand in kernel.operands:
        operand.indices = [index.renumbered(numbers) for index in operand.indices if index.loop != 0]
    kernel.extents, kernel.reductions = kernel.extents[1:], {loop - 1 for loop in kernel.reductions}
    choose_storage(rng, kernel, memrefs=0.1, mixed_extents=0.15)
    return kernel


def unfolding(rng: Random) -> Kernel:
    """Permuted, broadcast and scalar operands of an op that has a name, and no maps to hold them."""
    kernel = elementwise_kernel(rng, 22, rng.choice([*NAMED_ELEMENTWISE, *["add", "sub", "div", "select"] * 4]))
    if rng.random() < 0.3:
        rng.shuffle(kernel.outputs[0].indices)
    choose_storage(rng, kernel, memrefs=0.1, mixed_extents=0.2)
    return kernel


def compare_and_select(rng: Random) -> Kernel:
    """Any predicate and either order of operands, alone or as a reduction's combiner."""
    element = rng.choice(FLOATS if rng.random() < 0.5 else INTEGERS)
    reduces = rng.random() < 0.2
    kernel = Kernel([4, 6], {1} if reduces else set())
    value, output = kernel.input(element), kernel.output(element)
    if reduces:
        other = output
    elif rng.random() < (0.8 if element in FLOATS else 0.4):
        other = kernel.constant(literal(rng, element), element, outside=rng.random() < 0.5)
    else:
        other = kernel.input(element)
    predicate = rng.choice(FLOAT_PREDICATES if element in FLOATS else INTEGER_PREDICATES)
    condition = kernel.compare(predicate, *rng.sample([value, other], 2))
    kernel.yields.append(kernel.apply("select", condition, *rng.sample([value, other], 2)))
    choose_storage(rng, kernel, memrefs=0.1)
    return kernel


def clamps(rng: Random) -> Kernel:
    """One or two bounds, by ops that are a maximum or a minimum only without NaN or signed zeros."""
    element = rng.choice(FLOATS)
    kernel = Kernel([14, 14])
    value = kernel.input(element)
    for _ in range(rng.randint(1, 2)):
        is_constant = rng.random() < 0.6
        bound = kernel.constant(rng.choice(("0.0", "-0.0", "6.0")), element) if is_constant else kernel.input(element)
        if rng.random() < 0.25:
            value = kernel.apply(rng.choice(("maxnumf", "minnumf")), *rng.sample([value, bound], 2))
        else:
            predicate = rng.choice("ou") + rng.choice(("gt", "ge", "lt", "le"))
            condition = kernel.compare(predicate, *rng.sample([value, bound], 2))
            value = kernel.apply("select", condition, *rng.sample([value, bound], 2))
    kernel.give(value)
    return kernel


def extracts(rng: Random) -> Kernel:
    """Inputs that the payload extracts from. One that is larger than the loops is a slice, and no operand."""
    kernel = plain_kernel(rng)
    choose_storage(rng, kernel, memrefs=0)
    for operand in kernel.inputs:
        others = {
            index.loop
            for each in kernel.operands
            if each is not operand and not each.extracted
            for index in each.indices
        }
        if not operand.scalar and others >= set(kernel.loops) and rng.random() < 0.8:
            operand.extracted, operand.margin = True, rng.random() < 0.15
    return kernel


def cast_chains(rng: Random) -> Kernel:
    """One or two casts. Only some pairs are one cast in disguise."""
    kernel = Kernel([4, 6])
    family = rng.choice((FLOATS, ("i1", *INTEGERS), FLOATS + INTEGERS))
    value = kernel.input(rng.choice(family))
    for _ in range(2):
        value = kernel.cast(value, rng.choice(family), unsigned=rng.random() < 0.4)
    kernel.give(value)
    choose_storage(rng, kernel)
    return kernel
