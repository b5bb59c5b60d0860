"""Small changes to what a kernel computes. The result may be another op, no op at all, or invalid."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from random import Random

from .kernel import FLOATS, Index, Kernel, Step, along, element_class
from .scalars import BINARY, UNARY, literal, number_type
from .text import FLOAT_PREDICATES, INTEGER_PREDICATES, is_cast

_OTHER_SIGN = {"extsi": "extui", "sitofp": "uitofp", "fptosi": "fptoui"}
_OTHER_SIGN |= {unsigned: signed for signed, unsigned in _OTHER_SIGN.items()}


def mutate(rng: Random, kernel: Kernel) -> None:
    """Applies one mutation, of those that find something to change."""
    unchanged = repr(kernel)
    while repr(kernel) == unchanged:
        rng.choice(MUTATIONS)(rng, kernel)


def permute_axes(rng: Random, kernel: Kernel) -> None:
    indices = rng.choice(kernel.operands).indices
    if len(indices) > 1:
        first, second = rng.sample(range(len(indices)), 2)
        indices[first], indices[second] = indices[second], indices[first]


def add_or_drop_axis(rng: Random, kernel: Kernel) -> None:
    operand = rng.choice(kernel.operands)
    if operand.indices and rng.random() < 0.5:
        del operand.indices[rng.randrange(len(operand.indices))]
    elif not operand.scalar:
        added = rng.choice([Index(), Index(spare=1), *along(rng.sample(kernel.loops, min(len(kernel.loops), 1)))])
        operand.indices.insert(rng.randint(0, len(operand.indices)), added)


def change_index(rng: Random, kernel: Kernel) -> None:
    indices = rng.choice(kernel.operands).indices
    if not (indices and kernel.loops):
        return
    axis, other = rng.randrange(len(indices)), rng.choice(kernel.loops)
    index = indices[axis]
    choices = [
        *along([other]),
        Index(offset=rng.randint(0, 1), spare=rng.randint(0, 1)),
        replace(index, offset=index.offset + 1),
        replace(index, terms=(*index.terms, (other, 1))),
    ]
    if index.terms:
        (loop, factor), *rest = rng.sample(index.terms, len(index.terms))
        choices.append(replace(index, halving=rng.choice(("floordiv", "mod"))))
        choices.append(replace(index, terms=((loop, factor + 1), *rest)))
        if factor > 0:
            backwards = index.offset + factor * (kernel.extents[loop] - 1)
            choices.append(replace(index, terms=((loop, -factor), *rest), offset=backwards))
    indices[axis] = rng.choice(choices)


def shrink_loop(rng: Random, kernel: Kernel) -> None:
    if loops := [loop for loop in kernel.loops if kernel.extents[loop] > 1]:
        kernel.extents[rng.choice(loops)] = 1


def flip_iterator(rng: Random, kernel: Kernel) -> None:
    if kernel.loops:
        kernel.reductions ^= {rng.choice(kernel.loops)}


def change_cast(rng: Random, kernel: Kernel) -> None:
    if step := _pick(rng, kernel, is_cast):
        name = step.op.removeprefix("arith.")
        if name == "truncf":
            step.suffix = rng.choice(("downward", "toward_zero"))
        step.op = f"arith.{_OTHER_SIGN.get(name, name)}"


def change_op(rng: Random, kernel: Kernel) -> None:
    if step := _pick(rng, kernel, lambda step: step.op != "arith.constant" and not is_cast(step)):
        kind = element_class(kernel.types[step.name])
        if step.literal:
            step.literal = rng.choice(FLOAT_PREDICATES if step.op == "arith.cmpf" else INTEGER_PREDICATES)
        elif len(step.args) in (1, 2) and step.op != "math.fpowi":
            step.op = rng.choice((UNARY, BINARY)[len(step.args) - 1].get(kind, [step.op]))
            step.suffix = ""


def change_constant(rng: Random, kernel: Kernel) -> None:
    if constants := [step for step in kernel.prelude + kernel.body if step.op == "arith.constant"]:
        step = rng.choice(constants)
        step.literal = literal(rng, kernel.types[step.name])


def add_flags(rng: Random, kernel: Kernel) -> None:
    if step := _pick(rng, kernel, lambda step: step.op[6:] in ("addf", "mulf", "divf", "addi", "muli", "subi")):
        flags = ("fastmath<fast>", "fastmath<nnan>") if step.op.endswith("f") else ("overflow<nsw>", "overflow<nuw>")
        step.suffix = rng.choice(flags)


def swap_operands(rng: Random, kernel: Kernel) -> None:
    if step := _pick(rng, kernel, lambda step: len(step.args) > 1 and step.op != "math.fpowi"):
        step.args[-2:] = step.args[-1], step.args[-2]


def swap_maps(rng: Random, kernel: Kernel) -> None:
    if len(shaped := [operand for operand in kernel.operands if not operand.scalar]) > 1:
        first, second = rng.sample(shaped, 2)
        first.indices, second.indices = second.indices, first.indices


def rewire(rng: Random, kernel: Kernel) -> None:
    """Makes one use read another value of the same type."""
    uses, position, before = _a_use(rng, kernel)
    visible = [operand.name for operand in kernel.operands] + [step.name for step in kernel.body[:before]]
    uses[position] = rng.choice(
        [uses[position], *(v for v in visible if kernel.types[v] == kernel.types[uses[position]])]
    )


def insert_op(rng: Random, kernel: Kernel) -> None:
    """Sends one use through another op: a function, a constant, a narrow type or the loop's index."""
    uses, position, before = _a_use(rng, kernel)
    value = uses[position]
    element = kernel.types[value]
    if (kind := element_class(element)) not in UNARY:
        return
    kernel.body, rest = kernel.body[:before], kernel.body[before:]
    match rng.choice(("unary", "unary", "constant", "constant", "round trip", "index")):
        case "unary":
            uses[position] = kernel.apply(rng.choice(UNARY[kind]), value)
        case "constant":
            constant = kernel.constant(literal(rng, element), element, outside=rng.random() < 0.5)
            uses[position] = kernel.apply(rng.choice(BINARY[kind]), value, constant)
        case "round trip":
            uses[position] = kernel.cast(kernel.cast(value, number_type(rng)), element, unsigned=rng.random() < 0.5)
        case "index" if kernel.loops:
            count = kernel.cast(kernel.apply("linalg.index", element="index"), "i32")
            uses[position] = kernel.apply(BINARY[kind][0], value, kernel.cast(count, element))
    kernel.body += rest


def change_element_type(rng: Random, kernel: Kernel) -> None:
    """Gives one operand another type, and casts where the payload meets it."""
    operand = rng.choice(kernel.operands)
    old, new = kernel.types[operand.name], rng.choice([number_type(rng)] * 5 + ["i1"])
    if element_class(old) in ("complex", "index") or old == new:
        return
    unsigned = rng.random() < 0.4
    kernel.types[operand.name] = new
    kernel.body, rest = [], kernel.body
    converted = kernel.cast(operand.name, old, unsigned=unsigned)
    for uses in [*(step.args for step in rest), kernel.yields]:
        uses[:] = [converted if value == operand.name else value for value in uses]
    kernel.body += rest
    if operand in kernel.outputs:
        position = kernel.outputs.index(operand)
        kernel.yields[position] = kernel.cast(kernel.yields[position], new, unsigned=unsigned)


def change_integer_type(rng: Random, kernel: Kernel) -> None:
    """The same integer ops on `i1` or `index`, where named ops mean something else or do not exist."""
    elements = set(kernel.types.values())
    is_plain = all(step.op.startswith("arith.") and "div" not in step.op for step in kernel.prelude + kernel.body)
    if len(elements) == 1 and not elements & {*FLOATS, "complex<f32>"} and is_plain:
        kernel.types = dict.fromkeys(kernel.types, rng.choice(("i1", "index")))


def _pick(rng: Random, kernel: Kernel, fits: Callable[[Step], bool]) -> Step | None:
    steps = [step for step in kernel.body if fits(step)]
    return rng.choice(steps) if steps else None


def _a_use(rng: Random, kernel: Kernel) -> tuple[list[str], int, int]:
    """A list of arguments, a position in it, and how many steps come before the user."""
    users = [*(step.args for step in kernel.body), kernel.yields]
    return rng.choice([(uses, position, before) for before, uses in enumerate(users) for position in range(len(uses))])


MUTATIONS = (
    *(permute_axes, add_or_drop_axis, change_index, swap_maps, shrink_loop, flip_iterator),
    *(change_cast, change_op, change_constant, add_flags, swap_operands, rewire, insert_op),
    *(change_element_type, change_integer_type),
)
