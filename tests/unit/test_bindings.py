"""Loops that are bound, for a reduction, a risk or a seal, visit what they did, in an order that is known."""

import pytest

from linalg_specialize.terms.integers import ONE, Loop, integer
from linalg_specialize.terms.loops import bindings
from linalg_specialize.terms.terms import GIVEN, Term, Terms

from .plain_integers import (
    DYNAMIC,
    STATIC,
    SUMS,
    defined,
    points,
    random_index,
    random_shuffle,
    some_points,
    trials,
    value,
    written,
)

NODES = [Terms().node(GIVEN, "f32", name) for name in "xyz"]


def reads(terms, point):
    return [(term.node, [value(index, point) for index in term.indices]) for term in terms]


def assert_visits_the_same(binding, terms, loops, outside):
    """`outside` gives the symbols, and the loops that stay free."""
    parameters = {~at: value(index, outside) for at, index in enumerate(binding.indices)}
    own_points = sorted(points(binding.loops, outside | parameters), key=lambda own: value(binding.iteration, own))
    assert len(own_points) == len(points(loops, outside))
    for step, (own, point) in enumerate(zip(own_points, points(loops, outside))):
        assert value(binding.iteration, own) == step
        assert reads(binding.arguments, own) == reads(terms, point)
        assert [value(origin, point) for origin in binding.origins] == [own[loop.number] for loop in binding.loops]


def test_bound_loops_visit_the_same_elements_and_know_their_order_and_origins():
    """So equal bindings mean equal elements, and equal iterations mean one order."""
    checked = 0
    for rng in trials(200):
        loops, reshapes = random_shuffle(rng, rng.choice([STATIC[:5], DYNAMIC[:6], SUMS[:-2]]))
        other = random_index(rng, loops, rng.choice([0, 1]))
        terms = [Term(NODES[0], tuple(reshapes[-1][1][0])), Term(NODES[1], (other.whole,))][: rng.choice([1, 1, 2])]
        bound = [loop for loop in rng.sample(loops, len(loops)) if loop.extent is not ONE][rng.choice([0, 0, 1]) :]
        outsides = [point for point, _ in defined(other, some_points(rng, loops, 4))]
        for binding in bindings(terms, bound):
            for outside in outsides[:2]:
                checked += 1
                assert_visits_the_same(binding, terms, bound, outside)
    assert checked > 200


def binding_of(texts, extents, order=(0, 1, 2)):
    """The loops are numbered, and nested, in that order."""
    numbers = [order.index(loop) for loop in range(len(extents))]
    terms = [Term(node, (written(text, *extents, numbers=numbers),)) for node, text in zip(NODES, texts.split(", "))]
    return bindings(terms, [Loop(number, integer(extent)) for number, extent in sorted(zip(numbers, extents))])[0]


@pytest.mark.parametrize(
    ("texts", "extents"),
    [
        ("i, j", (3, 3)),
        ("i + 2 * j", (3, 3)),
        ("i + j", (2, 3)),
        ("i + j, i", (3, 3)),
        ("(2 * i + j) // 3 + (i + 3 * j) // 5", (7, 7)),
    ],
)
def test_a_body_does_not_show_how_the_loops_were_numbered(texts, extents):
    assert binding_of(texts, extents, (0, 1)).body == binding_of(texts, extents, (1, 0)).body


@pytest.mark.parametrize(
    ("texts", "extents", "expected"),
    [
        ("i % 4", (12,), [3, 4]),
        ("i // 4", (10,), [10]),
        ("i // 2, i // 3", (12,), [12]),
        ("i // 2, i // 4, i % 3", (24,), [24]),
        ("i // 6, i // 2 % 3, i % 2", (24,), [2, 3, 4]),
        ("(3 * i + j) // 2, (3 * i + j) % 2", (4, 3), [2, 6]),
        ("(i + j) // 2", (4, 3), [3, 4]),
        ("(i + 1) // 2, j, k", (4, 3, 5), [3, 4, 5]),
    ],
)
def test_loops_are_cut_just_where_their_digits_part_cleanly(texts, extents, expected):
    assert sorted(loop.extent.value for loop in binding_of(texts, extents).loops) == expected
