"""Small changes to what a program computes. They keep every type, so a mutant can be compared with its original."""

from __future__ import annotations

import re
from random import Random

from . import mutate
from .kernel import FLOATS
from .program import Program, Statement
from .scalars import literal
from .softmax import LOWEST, MINUS_INFINITY, NAN

_ATTEMPTS = 100
_IN_PAYLOAD = (mutate.change_cast, mutate.change_op, mutate.change_constant, mutate.swap_operands, mutate.insert_op)


def mutate_program(rng: Random, program: Program) -> None:
    """Applies one mutation, of those that find something to change. A lone transpose may offer none."""
    statements = [each for statement in program.statements for each in statement.nested()]
    varied = [each for each in statements if each.variants]
    if varied and rng.random() < 0.7:
        statement = rng.choice(varied)
        statement.template = rng.choice(statement.variants)
        return
    for _ in range(_ATTEMPTS):
        statement = rng.choice(statements)
        before = repr(statement)
        rng.choice(_MUTATIONS)(rng, program, statement)
        if repr(statement) != before:
            return


def _change_payload(rng: Random, program: Program, statement: Statement) -> None:
    if statement.kernel:
        rng.choice(_IN_PAYLOAD)(rng, statement.kernel)


def _swap_equal_axes(rng: Random, program: Program, statement: Statement) -> None:
    if not statement.kernel:
        return
    value, operand = rng.choice(list(zip(statement.operands, statement.kernel.operands)))
    if len(operand.indices) > 1:
        first, second = rng.sample(range(len(operand.indices)), 2)
        if value.axes[first] == value.axes[second]:
            operand.indices[first], operand.indices[second] = operand.indices[second], operand.indices[first]


def _rewire(rng: Random, program: Program, statement: Statement) -> None:
    """Makes one operand another value of the same type and extents."""
    if statement.operands and any(statement is each for each in program.statements):
        earlier = program.statements[: program.statements.index(statement)]
        position = rng.randrange(len(statement.operands))
        old = statement.operands[position]
        visible = [*program.arguments, *(result for each in earlier for result in each.results)]
        alike = [each for each in visible if each._replace(name=old.name) == old and each not in program.undefined]
        if alike and old.element != "index":
            statement.operands[position] = rng.choice(alike)


def _change_constant(rng: Random, program: Program, statement: Statement) -> None:
    if statement.template.startswith("arith.constant") and (element := statement.results[0].element) != "index":
        is_special = element in FLOATS and rng.random() < 0.5
        new = rng.choice((LOWEST, MINUS_INFINITY, NAN))[element] if is_special else literal(rng, element)
        statement.template = re.sub(r"(constant (?:dense<)?)[^ >]+", rf"\g<1>{new}", statement.template)


def _change_softmax_axis(rng: Random, program: Program, statement: Statement) -> None:
    if statement.template.startswith("linalg.softmax"):
        axis = rng.randrange(len(statement.results[0].axes))
        statement.template = re.sub(r"dimension\(\d+\)", f"dimension({axis})", statement.template)


_MUTATIONS = (_change_payload, _swap_equal_axes, _swap_equal_axes, _rewire, _change_constant, _change_softmax_axis)
