"""A kernel for any op of the catalog.

It reads the entries as data and leaves the tool's expander alone. A wrong entry still shows: the kernel follows the
entry, while real MLIR runs the op of that name.
"""

from __future__ import annotations

from random import Random

from linalg_specialize.catalog.entry import OpDef
from linalg_specialize.catalog.formula import OUTPUT, Subscript
from linalg_specialize.catalog.functions import FUNCTIONS
from linalg_specialize.catalog.ops import OPS
from linalg_specialize.terms.terms import Term

from .kernel import COMPLEX, FLOATS, INTEGERS, Index, Kernel, along, element_class
from .scalars import castable_type, combiner, number_type

EMITTED_OPS = [op for op in OPS.values() if op.emitted and op.form != "generic"]

_ELEMENTS = {"float": FLOATS * 3, "int": INTEGERS * 2, "bool": ("i1",), "complex": (COMPLEX,)}


def extents(rng: Random, count: int) -> list[int]:
    """Often all equal, since a mixed-up axis then still verifies and only running shows it."""
    if rng.random() < 0.35:
        return [2 if count > 4 else 3] * count
    return [rng.choice((2, 2, 3) if count > 4 else (2, 3, 4, 5)) for _ in range(count)]


def some_loops(rng: Random, count: int, least: int = 0, most: int | None = None) -> list[int]:
    """Distinct loops in any order."""
    return rng.sample(range(count), rng.randint(least, count if most is None else most))


def catalog_kernel(rng: Random, op: OpDef, release: int) -> Kernel:
    """A kernel that `op` can express in `release`."""
    if op.name in _OPEN_ENDED:
        return _OPEN_ENDED[op.name](rng, release)
    formula = op.formula
    kernel = Kernel(extents(rng, len(op.loops) or rng.randint(1, 3)))
    strides = [(rng.randint(1, 3), rng.randint(1, 2)) for _ in range(formula.stride_count)]

    def index(axis: Subscript) -> Index:
        if axis.window is None:
            return Index(((axis.loop, 1),))
        stride, dilation = strides.pop() if axis.strided else (1, 1)
        return Index(((axis.loop, stride), (axis.window, dilation)), spare=rng.choice((0, 0, 1)))

    def indices(axes: tuple[Subscript, ...]) -> list[Index]:
        return [index(axis) for axis in axes] if op.loops else along(kernel.loops)

    names = formula.term.names
    element = _element(rng, [name for name in names if name in FUNCTIONS])
    casts = ("cast" in names or "ucast" in names) and rng.random() < 0.5
    values = {}
    for position, (name, axes) in enumerate(formula.inputs.items()):
        is_cast = casts and not op.skips_cast(name, release)
        source = castable_type(rng, element) if is_cast else element
        source = "i1" if "select" in names and position == 0 else source
        values[name] = kernel.input(source, indices(axes), scalar=name in formula.scalars)
    values[OUTPUT] = kernel.output(element, indices(formula.output))
    kernel.reductions = set(kernel.loops) - {index.loop for index in kernel.outputs[0].indices}
    unsigned = release in op.unsigned_cast and rng.random() < 0.3

    def evaluate(term: Term) -> str:
        args = [evaluate(arg) for arg in term.args]
        if term.name in ("cast", "ucast"):
            return kernel.cast(args[0], element, unsigned=unsigned or term.name == "ucast")
        return _apply(rng, kernel, term.name, args) if args else values[term.name]

    kernel.yields.append(evaluate(formula.term))
    return kernel


def _element(rng: Random, functions: list[str]) -> str:
    """An element type for which every release has all of these functions."""
    classes = [
        name
        for name in _ELEMENTS
        if all(name in FUNCTIONS[each].ops and name not in FUNCTIONS[each].limited for each in functions)
    ]
    return rng.choice([element for name in classes for element in _ELEMENTS[name]])


def _apply(rng: Random, kernel: Kernel, function: str, args: list[str]) -> str:
    element = kernel.types[args[-1]]
    if function == "square":
        args = args * 2
    elif function == "reciprocal":
        args = [kernel.constant("1.0", element, outside=rng.random() < 0.5), *args]
    return kernel.apply(FUNCTIONS[function].ops[element_class(element)], *args)


def _transpose(rng: Random, release: int) -> Kernel:
    kernel = Kernel(extents(rng, rng.randint(2, 4)))
    order = list(kernel.loops)
    while order == sorted(order):
        rng.shuffle(order)
    kernel.give(kernel.input(_element(rng, []), along(order)))
    return kernel


def _broadcast(rng: Random, release: int) -> Kernel:
    rank = rng.randint(1, 4)
    kernel = Kernel(extents(rng, rank))
    kernel.give(kernel.input(_element(rng, []), along(sorted(some_loops(rng, rank, most=rank - 1)))))
    return kernel


def _reduce(rng: Random, release: int) -> Kernel:
    rank = rng.randint(1, 4)
    kernel = Kernel(extents(rng, rank), set(some_loops(rng, rank, least=1)))
    for _ in range(rng.choice((1, 1, 2))):
        element = number_type(rng)
        source = kernel.input(castable_type(rng, element) if rng.random() < 0.3 else element)
        kernel.accumulate(combiner(rng, element), kernel.cast(source, element, unsigned=rng.random() < 0.3))
    return kernel


def _contract(rng: Random, release: int) -> Kernel:
    # Each loop is in the left input, the right input or the output, as its letters say.
    roles = ["lr", *rng.choices(["lr", "lo", "ro", "lro"], k=rng.randint(1, 3))]
    kernel = Kernel(extents(rng, len(roles)), {loop for loop, role in enumerate(roles) if "o" not in role})

    def indices(letter: str) -> list[Index]:
        loops = [loop for loop, role in enumerate(roles) if letter in role]
        return along(rng.sample(loops, len(loops)))

    element = _element(rng, ["add", "mul"])
    casts, unsigned = rng.random() < 0.5, rng.random() < 0.3
    factors = [kernel.input(castable_type(rng, element) if casts else element, indices(side)) for side in "lr"]
    product = _apply(rng, kernel, "mul", [kernel.cast(factor, element, unsigned=unsigned) for factor in factors])
    kernel.yields.append(_apply(rng, kernel, "add", [kernel.output(element, indices("o")), product]))
    return kernel


def elementwise_kernel(rng: Random, release: int, kind: str = "") -> Kernel:
    """One scalar function of inputs that may be permuted, broadcast or scalar."""
    kinds = [name for name, function in FUNCTIONS.items() if release in function.kind_releases]
    kind = kind or rng.choice(kinds)
    rank = rng.randint(1, 3)
    kernel = Kernel(extents(rng, rank))
    elements = [_element(rng, [kind])] * FUNCTIONS[kind].arity
    if kind == "select":
        elements[0] = "i1"
    args = [
        kernel.input(element, along(some_loops(rng, rank, least=rng.choice((0, rank)))), scalar=rng.random() < 0.15)
        for element in elements
    ]
    kernel.give(_apply(rng, kernel, kind, args))
    return kernel


def matmul_with_maps(rng: Random, op: OpDef, release: int) -> Kernel:
    """A kernel that needs the op's `indexing_maps`, or a transposed op in the releases that lack them."""
    assert op.map_choices
    kernel = catalog_kernel(rng, op, release)
    for operand, choices in zip(kernel.inputs, (op.map_choices.lhs, op.map_choices.rhs)):
        operand.indices = along(op.loops.index(letter) for letter in rng.choice(choices.split()))
    if not any(index.loop == 0 for operand in kernel.operands for index in operand.indices):
        kernel.inputs[0].indices.insert(0, *along([0]))  # a loop in no operand has no extent
    return kernel


# Ops whose maps come from attributes, not from their formula.
_OPEN_ENDED = {
    "transpose": _transpose,
    "broadcast": _broadcast,
    "reduce": _reduce,
    "contract": _contract,
    "elementwise": elementwise_kernel,
}
