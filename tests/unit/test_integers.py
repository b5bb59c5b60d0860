"""The prover's integers, against plain ones at the points of small random cases."""

import itertools
import operator

import pytest

from linalg_specialize.ir.reason import Refusal
from linalg_specialize.terms.digits import divide, divide_up, flattened, from_affine, joined, substituted, unflattened
from linalg_specialize.terms.integers import ONE, ZERO, Loop, alone, integer, product
from linalg_specialize.terms.ranges import is_below, is_negative, is_within

from .plain_integers import (
    ANY_EXTENT,
    DYNAMIC,
    HOLE,
    STATIC,
    SUMS,
    M,
    N,
    S,
    T,
    combined,
    defined,
    divided,
    leaf,
    points,
    random_affine,
    random_factor,
    random_index,
    random_loops,
    random_shuffle,
    some_points,
    trials,
    value,
    written,
)


def random_polynomial(rng, loops, depth=3):
    if not depth or rng.random() < 0.2:
        return leaf(rng.choice([N, M, S, T, *map(alone, loops), integer(rng.randint(-4, 4))]))
    operation = rng.choice([operator.add, operator.sub, operator.mul])
    return combined(operation, *(random_polynomial(rng, loops, depth - 1) for _ in range(2)))


def test_sums_and_products_keep_their_value_and_have_one_form():
    for rng in trials(200):
        loops = random_loops(rng, SUMS, 2)
        pairs = [random_polynomial(rng, loops) for _ in range(3)]
        for point in some_points(rng, loops, 6):
            assert [value(pair.whole, point) for pair in pairs] == [pair.plain(point) for pair in pairs]
        a, b, c = (pair.whole for pair in pairs)
        assert a + b is b + a and (a + b) + c is a + (b + c) and a + ZERO is a and a - a is ZERO
        assert a * b is b * a and (a * b) * c is a * (b * c) and a * ONE is a and a * ZERO is ZERO
        assert a * (b - c) is a * b - a * c


def test_over_finds_just_the_exact_quotients():
    for rng in trials(300):
        loops = random_loops(rng, SUMS, 1)
        a, b = (random_polynomial(rng, loops, 2).whole for _ in range(2))
        assert (a * b).over(b) is (None if b is ZERO else a)
        if quotient := a.over(b):
            assert all(value(quotient, at) * value(b, at) == value(a, at) for at in some_points(rng, loops, 6))


def test_division_is_exact_with_any_weights_offsets_and_divisors():
    checked = 0
    for rng in trials(600):
        loops = random_loops(rng, rng.choice([STATIC, DYNAMIC, ANY_EXTENT]), rng.randint(1, 3))
        dividend, divisor = random_index(rng, loops, rng.choice([0, 0, 1, 2])), random_factor(rng, loops)
        quotient, remainder = divided(dividend, divisor)
        again, rounded_up = joined(quotient.whole * divisor + remainder.whole), divide_up(dividend.whole, divisor)
        for point, expected in defined(quotient, some_points(rng, loops)):
            checked += 1
            assert (value(quotient.whole, point), value(remainder.whole, point)) == (expected, remainder.plain(point))
            assert value(again, point) == dividend.plain(point)
            assert value(rounded_up, point) == expected + bool(remainder.plain(point))
    assert checked > 3000


def test_no_bound_is_claimed_that_fails_where_the_loops_run_and_the_divisors_are_positive():
    claims = 0
    for rng in trials(600):
        loops = random_loops(rng, rng.choice([STATIC, DYNAMIC, ANY_EXTENT]), rng.randint(0, 2))
        pair = random_index(rng, loops, rng.randint(0, 2)) if rng.random() < 0.8 else random_polynomial(rng, loops, 2)
        positive = rng.sample(ANY_EXTENT, rng.choice([0, 0, 1, 2]))
        found = list(defined(pair, some_points(rng, loops, 40)))
        sign = is_negative(pair.whole)
        assert sign is None or all((number < 0) == sign for _, number in found)
        found = [(point, number) for point, number in found if all(value(each, point) > 0 for each in positive)]
        # The least and the greatest value are the bounds that only just fail.
        numbers = sorted(number for _, number in found)
        for bound in [*map(integer, numbers[:1] + numbers[-1:]), -ONE, *(random_factor(rng, loops) for _ in range(3))]:
            values = [(number, value(bound, point)) for point, number in found]
            for claim, holds in [
                (is_below(pair.whole, bound, *positive), operator.lt),
                (is_below(bound, pair.whole, *positive), operator.gt),
                (is_within(pair.whole, bound, *positive), lambda number, limit: 0 <= number < limit),
            ]:
                claims += claim and bool(values)
                assert not claim or all(itertools.starmap(holds, values))
    assert claims > 400


def test_the_sign_of_a_symbol_is_known_only_as_far_as_it_is_given():
    assert [is_negative(each) for each in (N, -N, -N - ONE, S, S * T, N - M)] == [False, None, True, None, None, None]
    assert is_below(ONE, HOLE) and not is_below(integer(2), HOLE)
    assert is_below(ZERO, S, S * N) and not is_below(ZERO, S, S * T)
    assert is_negative(alone(Loop(-1, ZERO))) is None, "a parameter may be anything"


def test_an_affine_expression_keeps_its_value_and_its_bounds():
    tight = 0
    for rng in trials(500):
        loops = random_loops(rng, STATIC, rng.randint(1, 3))
        expr, function = random_affine(rng, len(loops))
        index = from_affine(expr, list(map(alone, loops)))
        values = [function(point) for point in points(loops, {})]
        assert [value(index, point) for point in points(loops, {})] == values, expr
        assert not is_below(index, integer(max(values))) and not is_below(integer(min(values)), index), expr
        tight += is_within(index, integer(max(values) + 1))
    assert tight > 100


@pytest.mark.parametrize(
    ("text", "plainly"),
    [
        ("i // 1", "i"),
        ("i // 2 // 3", "i // 6"),
        ("i % 12 % 4", "i % 4"),
        ("i % 12 // 4", "i // 4 % 3"),
        ("(2 * i) // 4", "i // 2"),
        ("(4 * i + 9) // 4", "i + 2"),
        ("(8 * i + 3) // 4", "2 * i"),
        ("(4 * i + j) // 8", "i // 2"),
        ("(4 * i + 6) // 8", "(i + 1) // 2"),
        ("(4 * i + 4 * k + j) // 8", "(i + k) // 2"),
        ("(i % 3) // 3 + j // 4", "0"),
        ("i // 6 // 4", "0"),
        ("(i + k) % 5 // 5", "0"),
        ("(i + k) // 5 // 6", "0"),
    ],
)
def test_an_index_has_one_spelling(text, plainly):
    assert written(text, 24, 4, 6) == written(plainly, 24, 4, 6)


@pytest.mark.xfail(strict=True, reason="a weight is not reduced by the divisor, which can only lose a proof")
def test_a_weight_above_the_divisor_is_taken_out():
    assert divide(integer(3) * N, integer(2))[0] is N + divide(N, integer(2))[0]


@pytest.mark.parametrize("divisor", [ZERO, -ONE, alone(Loop(1, N))])
def test_a_division_by_what_may_not_be_positive_is_refused(divisor):
    with pytest.raises(Refusal):
        divide(alone(Loop(0, N)), divisor)


def test_a_division_by_zero_is_refused():
    with pytest.raises(Refusal):
        written("i // 0", 4)


def test_bounds_are_tight_where_reshapes_need_them():
    shape = [integer(3), N, integer(5), integer(2), M]
    loops = [alone(Loop(number, extent)) for number, extent in enumerate(shape)]
    for order in itertools.permutations(range(5), 4):
        extents = [shape[axis] for axis in order]
        assert is_within(flattened([loops[axis] for axis in order], extents), product(extents))
        assert all(map(is_within, unflattened(alone(Loop(0, product(extents))), extents), extents))
    assert is_within(written("i // 4", 10), integer(3))


def test_substitution_composes_indices():
    for rng in trials(200):
        loops = random_loops(rng, rng.choice([STATIC, SUMS]), 2)
        outer = random_index(rng, loops, 1)
        inner = [divided(random_index(rng, loops, 0), loop.extent)[1] for loop in loops]  # within the loops' extents
        composed = substituted(outer.whole, {number: each.whole for number, each in enumerate(inner)})
        for point, _ in defined(outer, some_points(rng, loops)):
            moved = point | {number: each.plain(point) for number, each in enumerate(inner)}
            assert value(composed, point) == outer.plain(moved)


def position(indices, shape, point):
    found = 0
    for index, extent in zip(indices, shape):
        assert 0 <= value(index, point) < value(extent, point)
        found = found * value(extent, point) + value(index, point)
    return found


def test_a_reshape_keeps_each_element_in_its_place():
    for rng in trials(240):
        loops, reshapes = random_shuffle(rng, rng.choice([STATIC, DYNAMIC, SUMS[:-2]]))
        for (before, after), point in itertools.product(reshapes, some_points(rng, loops)):
            assert position(*before, point) == position(*after, point)


def test_a_reshape_that_is_undone_leaves_no_trace():
    for shape in itertools.product([*DYNAMIC, N + integer(2), HOLE], repeat=3):
        indices = [alone(Loop(number, extent)) for number, extent in enumerate(shape)]
        assert unflattened(flattened(indices, shape), shape) == indices
        whole = alone(Loop(0, product(shape)))
        assert flattened(unflattened(whole, shape), shape) == whole
