"""The normal form over the reals has the value of the expression that it was made from."""

import math
import random
from itertools import product

import pytest

from linalg_specialize.ir.reason import Refusal
from linalg_specialize.reals.domain import Domain, odd_function, where
from linalg_specialize.reals.forms import EXP, GROUP, LOG, READ, SUM, WHERE, Atom, alone, constant
from linalg_specialize.reals.numbers import Number, literal
from linalg_specialize.reals.signs import is_positive

EXTENTS = (2, 3)
TENSORS = ((0, 1), (0,), (1,), (0, 1))  # the indices of each
CONDITION = 3
PLACES = list(product(*map(range, EXTENTS)))
NUMBERS = (1, 2, -1, 0.5, 3, -0.25)
POWERS = (2, 3, -1, -2, 0.5, -0.5, 1.5)
UNDEFINED = (ValueError, ZeroDivisionError)
FUNCTIONS = {EXP: math.exp, LOG: math.log, "tanh": math.tanh, "erf": math.erf}


def random_tree(rng, depth):
    """Few leaves and repeated operands, so that much cancels."""
    if depth == 0:
        return ("read", rng.randrange(CONDITION)) if rng.random() < 0.75 else ("number", rng.choice(NUMBERS))
    kind = rng.choice(["+", "-", "*", "*", "/", "**", "**", "sum", "sum", "where", "exp", *FUNCTIONS])
    first, second = (random_tree(rng, rng.randrange(depth)) for _ in range(2))
    if kind in ("**", "sum"):
        return kind, rng.choice(POWERS if kind == "**" else [(0,), (1,), (0, 1)]), first
    if kind in FUNCTIONS:
        return kind, first
    return kind, first, (rng.choice("+*"), second, first) if rng.random() < 0.3 else second


def form_of(tree, domain):
    match tree:
        case "read", name:
            return alone(Atom(READ, name=name, indices=TENSORS[name]))
        case "number", value:
            return constant(Number(value))
        case "**", exponent, base:
            return domain.power(form_of(base, domain), Number(exponent))
        case "sum", indices, summand:
            return domain.sum(frozenset(indices), form_of(summand, domain))
        case "where", *branches:
            return where(form_of(("read", CONDITION), domain), *(form_of(each, domain) for each in branches))
        case "exp" | "log" as name, argument:
            return getattr(domain, name)(form_of(argument, domain))
        case name, argument:
            return odd_function(name, form_of(argument, domain))
    first, second = (form_of(each, domain) for each in tree[1:])
    if tree[0] == "/":
        return domain.quotient(first, second)
    return first * second if tree[0] == "*" else first + second if tree[0] == "+" else first - second


def along(indices, at):
    return [own for own in PLACES if all(own[index] == at[index] for index in (0, 1) if index not in indices)]


def element(data, name, at):
    return data[name][tuple(at[index] if index in TENSORS[name] else 0 for index in (0, 1))]


def tree_value(tree, data, at):
    """Raises OverflowError where doubles are too coarse to tell it."""
    match tree:
        case "read", name:
            return element(data, name, at)
        case "number", value:
            return value
        case "**", exponent, base:
            value = math.pow(tree_value(base, data, at), exponent)
        case "sum", indices, summand:
            value = math.fsum(tree_value(summand, data, own) for own in along(indices, at))
        case name, argument:
            value = FUNCTIONS[name](tree_value(argument, data, at))
        case kind, left, right:
            first, second = tree_value(left, data, at), tree_value(right, data, at)
            chosen = first if element(data, CONDITION, at) > 0 else second
            results = {"+": first + second, "-": first - second, "*": first * second, "where": chosen}
            value = first / second if kind == "/" else results[kind]
    if value and not 1e-3 < abs(value) < 1e3:
        raise OverflowError
    return value


def form_value(form, data, at):
    return math.fsum(
        float(factor.value) * math.prod(math.pow(atom_value(atom, data, at), power.value) for atom, power in factors)
        for factors, factor in form.terms.items()
    )


def atom_value(atom, data, at):
    if atom.kind == READ:
        return element(data, atom.name, at)
    if atom.kind == SUM:
        return math.fsum(form_value(atom.args[0], data, own) for own in along(atom.indices, at))
    if atom.kind == WHERE:
        return form_value(atom.args[1 if form_value(atom.args[0], data, at) > 0 else 2], data, at)
    value = form_value(atom.args[0], data, at)
    return value if atom.kind == GROUP else FUNCTIONS[atom.kind](value)


def new_domain():
    return Domain({index: constant(Number(extent)) for index, extent in enumerate(EXTENTS)})


@pytest.mark.parametrize("seed", range(4))
def test_a_form_has_the_value_the_sign_and_the_domain_of_its_expression(seed):
    rng, compared, undefined = random.Random(seed), 0, 0
    for _ in range(400):
        tree, domain = random_tree(rng, 4), new_domain()
        try:
            form = form_of(tree, domain)
        except Refusal:
            continue
        for low in (-2, -2, 0.1):
            data, at = [{at: rng.uniform(low, 2) for at in PLACES} for _ in TENSORS], rng.choice(PLACES)
            try:
                wanted = tree_value(tree, data, at)
            except OverflowError:
                continue
            except UNDEFINED:
                assert domain.beyond(new_domain()) is not None, tree
                undefined += 1
                continue
            assert form_value(form, data, at) == pytest.approx(wanted, rel=1e-6, abs=1e-6), tree
            assert wanted > 0 or not is_positive(form), tree
            assert wanted >= 0 or not domain.is_not_negative(form), tree
            compared += 1
    assert compared > 700
    assert undefined > 50


X, Y = ("read", 0), ("read", 1)
ONE = ("number", 1)


def exp(tree):
    return "exp", tree


def row_sum(tree):
    return "sum", (1,), tree


def softmax(tree):
    return "/", exp(tree), row_sum(exp(tree))


@pytest.mark.parametrize(
    ("first", "second", "meet"),
    [
        (softmax(("-", X, Y)), softmax(X), True),
        (softmax(("-", X, ("read", 2))), softmax(X), False),
        (("/", exp(X), ("+", exp(X), ONE)), ("/", ONE, ("+", ONE, exp(("*", X, ("number", -1))))), True),
        (("log", softmax(X)), ("-", X, ("log", row_sum(exp(X)))), True),
        (row_sum(("*", X, Y)), ("*", Y, row_sum(X)), True),
        (row_sum(("*", X, X)), ("**", 2, row_sum(X)), False),
        (("**", 0.5, ("**", 2, X)), X, False),
        (("log", ("*", X, Y)), ("+", ("log", X), ("log", Y)), False),
    ],
)
def test_two_spellings_meet_only_if_they_are_equal_for_all_signs(first, second, meet):
    assert form_of(first, new_domain()).agrees_with(form_of(second, new_domain())) == meet


@pytest.mark.parametrize(
    ("value", "type", "meant", "agrees"),
    [
        (0.333251953125, "f16", 1 / 3, True),
        (0.33349609375, "f16", 1 / 3, False),
        (0.333251953125, "f32", 1 / 3, False),
        (2.0, "bf16", 2.001, False),
        (12.0, "bf16", 12.001, False),
    ],
)
def test_a_literal_stands_for_what_rounds_to_it_unless_it_is_plainly_exact(value, type, meant, agrees):
    assert literal(value, type).agrees_with(Number(meant)) == agrees
