"""Two extents count as equal only if that follows from what the original ops need."""

import itertools

from linalg_specialize.terms.digits import divide
from linalg_specialize.terms.equalities import Equalities
from linalg_specialize.terms.integers import ONE, ZERO, integer

from .plain_integers import HOLE, RANGES, SUMS, M, N, S, T, defined, points, random_index, random_loops, trials, value

PRODUCTS = [integer(factor) * each for factor in (1, 2, 4) for each in (ONE, N, M, S, N * M)]
EXTENTS = [ZERO, *PRODUCTS, N + ONE, N + M, M + integer(2), S - N, N * N, N * M + N, divide(N + M, integer(2))[0]]
WORLDS = [dict(zip(RANGES, (n, m, 2, s, -1))) for n, m, s in itertools.product(range(5), range(5), range(-2, 5))]


def random_equalities(rng):
    """Some equalities, and the worlds in which they hold."""
    equalities, assumed = Equalities(), [rng.sample(EXTENTS, 2) for _ in range(rng.randint(1, 3))]
    for first, second in assumed:
        if not equalities.hold(first, second):
            equalities.assume(first, second)
        if not (first.digits or second.digits):  # a quotient may have two forms
            assert equalities.hold(first, second) and Equalities(equalities).hold(second, first)
    return equalities, [world for world in WORLDS if all(value(a, world) == value(b, world) for a, b in assumed)]


def test_extents_are_equal_only_if_that_follows_from_what_was_assumed():
    for rng in trials(100):
        equalities, possible = random_equalities(rng)
        for first, second in itertools.combinations(rng.sample(EXTENTS, 12), 2):
            if equalities.hold(first, second):
                assert all(value(first, world) == value(second, world) for world in possible)


def test_an_index_keeps_its_value_in_the_spelling_that_equal_extents_share():
    checked = 0
    for rng in trials(200):
        equalities, possible = random_equalities(rng)
        loops = random_loops(rng, SUMS, 2)
        index = random_index(rng, loops, 1)
        resolved = equalities.resolved(index.whole)
        for world in rng.sample(possible, min(len(possible), 4)):
            for point, expected in defined(index, points(loops, world)):
                checked += 1
                assert value(resolved, point) == expected
    assert checked > 500


def test_a_later_symbol_gives_way_and_numbers_cancel():
    for pair in itertools.permutations((N * integer(6), M * integer(6))):
        equalities = Equalities()
        equalities.assume(*pair)
        assert equalities.resolved(M) is N
    assert Equalities().hold(ZERO, ZERO) and not Equalities().hold(S, N)


def test_a_symbol_does_not_cancel_as_it_may_be_zero():
    equalities = Equalities()
    equalities.assume(N * M, N * HOLE)
    assert equalities.hold(N * M * S, N * HOLE * S) and not equalities.hold(M, HOLE)


def test_what_is_known_of_products_of_extents_is_known_within():
    outer, products = Equalities(), (N * M, S * T)
    assert not Equalities(outer).hold(*products)
    outer.assume(*products)
    assert Equalities(outer).hold(*products)
