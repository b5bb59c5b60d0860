"""Ops on values of type `index` are folded to what a machine with 64 bits computes, in one form."""

import operator

import pytest

from linalg_specialize.terms.axioms import Top
from linalg_specialize.terms.index_arithmetic import index_arithmetic, size_term
from linalg_specialize.terms.integers import alone, integer
from linalg_specialize.terms.terms import Terms

from .plain_integers import DIVISIONS, HOLE, RANGES, SUMS, M, N, S, T, random_loops, some_points, trials, value
from .rows import AXES, dim, each, row


def signed(number):
    return (number + 2**63) % 2**64 - 2**63


def unsigned(operation):
    return lambda a, b: operation(a % 2**64, b % 2**64)


def toward_zero(a, b):
    return abs(a) // abs(b) * (1 if (a < 0) == (b < 0) else -1)


RING = {"addi": operator.add, "subi": operator.sub, "muli": operator.mul}
MACHINE = RING | {
    "divsi": toward_zero,
    "divui": unsigned(operator.floordiv),
    "floordivsi": operator.floordiv,
    "remsi": lambda a, b: a - b * toward_zero(a, b),
    "remui": unsigned(operator.mod),
    "ceildivsi": DIVISIONS["ceildiv"],
    "ceildivui": unsigned(DIVISIONS["ceildiv"]),
    "maxsi": max,
    "maxui": unsigned(max),
    "minsi": min,
    "minui": unsigned(min),
}


def require_the_machine_s(name, found, lefts, rights):
    """`n * m / m` is `n`, as the machine has no result where `m` is 0."""
    defined = [each for each in zip(found, lefts, rights) if each[2] or name != "divsi"]
    assert [own for own, *_ in defined] == [signed(MACHINE[name](*pair)) for _, *pair in defined], name


def test_what_is_folded_is_what_the_machine_computes():
    folded = set()
    for rng in trials(300):
        terms, loops = Terms(), random_loops(rng, SUMS, 2)
        # No extent here is made of the last symbol, so it can be large enough to wrap around.
        points = [point | {list(RANGES)[-1]: rng.choice([-1, 2**62, -(2**63)])} for point in some_points(rng, loops)]
        leaves = [N, M, HOLE, S, T, *map(alone, loops * 2), *map(integer, (0, 1, 2, 3, -1, 2**30, 2**62))]
        known = [(terms.number(whole), [value(whole, point) for point in points]) for whole in leaves]
        for _ in range(30):
            name = rng.choice([*MACHINE, *RING])
            (left, lefts), (right, rights) = rng.choice(known), rng.choice(known)
            if result := index_arithmetic(terms, Top(f"arith.{name}", "index", [left, right])):
                folded.add(name)
                found = [signed(value(terms.integer_of(result), point)) for point in points]
                require_the_machine_s(name, found, lefts, rights)
                known.append((result, found))
    assert folded == set(MACHINE)


def test_what_is_folded_in_i64_is_what_the_machine_computes():
    folded = set()
    for rng in trials(200):
        terms, points = Terms(), some_points(rng, [])
        leaves = [N, M, HOLE, N * M, *map(integer, (0, 1, 6, -1, 2**30))]
        known = [(size_term(terms, whole, "i64"), [value(whole, point) for point in points]) for whole in leaves]
        for _ in range(30):
            name = rng.choice([*MACHINE, *RING])
            (left, lefts), (right, rights) = rng.choice(known), rng.choice(known)
            if result := index_arithmetic(terms, Top(f"arith.{name}", "i64", [left, right])):
                folded.add(name)
                found = [value(terms.integer_of(result), point) for point in points]
                require_the_machine_s(name, found, lefts, rights)
                assert result.node.type == "i64"
                known.append((result, found))
    assert folded == set(MACHINE)


def computed(*lines):
    """Each line is such as `r addi n c1`."""
    return "; ".join("%{} = arith.{} %{}, %{} : index".format(*line.split()) for line in lines)


def doubled_in(type):
    cast = f"%a = arith.index_cast %d : index to {type}"
    return f"{cast}; %b = arith.addi %a, %a : {type}; %r = arith.index_cast %b : {type} to index"


def sized(lines):
    return f"{lines}; %e = tensor.empty(%size) : tensor<?xf32>; r = e[i] <- s"


ARGUMENTS = "n m: index; x: tensor<4x4xindex>; u: tensor<?xf32>; s: f32"
SIZE = f"{AXES}; {dim('d', 'u', 0, '?')}"
HASH = "muli(muli(muli(index(0), index(0)), index(0)), large)"
ROWS = {
    "0 + d0": row(
        ARGUMENTS,
        *each("r = x[i, j] <- $", "index(0)", "addi(c0, index(0))", "addi(c1, index(0))", "addi(c0, index(1))"),
        setup=AXES,
    ),
    "1 + 1": row(
        ARGUMENTS, "%r = arith.constant 2 : index", *map(computed, ["r addi c1 c1", "r muli c1 c1"]), setup=AXES
    ),
    "n + 1 + 1": row(
        ARGUMENTS,
        computed("r addi n c2"),
        computed("a addi n c1", "r addi c1 a"),
        computed("a addi n c1", "r addi a c2"),
        computed("a addi m c1", "r addi a c1"),
        setup=AXES,
    ),
    "n + 1 + 1 as an extent": row(
        ARGUMENTS,
        sized(computed("size addi d c2")),
        sized(computed("a addi d c1", "size addi a c1")),
        sized(computed("size addi d c1")),
        setup=SIZE,
    ),
    "a product of a sum": row(
        ARGUMENTS,
        computed("a addi n c1", "r muli a m"),
        computed("a muli m n", "r addi m a"),
        computed("a muli m n", "r addi n a"),
        setup=AXES,
    ),
    "half of twice an extent": row(
        ARGUMENTS, computed("a muli d c2", "r divui a c2"), computed("r addi d c0"), computed("r addi d c1"), setup=SIZE
    ),
    "a hash of a position, which wraps around": row(
        "x: tensor<4096xindex>",
        *each("r = x[i] <- $", *[f"maxsi({HASH}, c0)"] * 2, HASH),
        setup=f"{AXES}; %large = arith.constant 1103515245 : index",
    ),
    "the same of a position that is too small to wrap around": row(
        "x: tensor<16xindex>",
        *each("r = x[i] <- $", f"maxsi({HASH}, c0)", HASH),
        setup=f"{AXES}; %large = arith.constant 1103515245 : index",
    ),
    "the cube of an extent, which may wrap around": row(
        ARGUMENTS,
        *[computed("r maxsi cube c0")] * 2,
        computed("r addi cube c0"),
        setup=f"{SIZE}; {computed('square muli d d', 'cube muli square d')}",
    ),
    "an extent by way of i64": row(
        ARGUMENTS,
        computed("r muli d c2"),
        *(doubled_in(type) for type in ("i64", "i32")),
        setup=SIZE,
    ),
    "twice the square of an extent by way of i64": row(
        ARGUMENTS,
        computed("square muli d d", "r muli square c2"),
        *(doubled_in(type).replace("%d ", "%area ") for type in ("i64", "i32")),
        setup=f"{SIZE}; {computed('area muli d d')}",
    ),
    "extents that were computed in 8 bits, and may have wrapped around": row(
        "x: tensor<?xf32>; a: i8",
        computed("r muli rows c12"),
        computed("half muli rows c2", "r muli half c6"),
        computed("r muli columns c2"),
        setup="; ".join(
            [
                AXES,
                *(f"%c{each} = arith.constant {each} : index" for each in (6, 12)),
                "%six = arith.constant 6 : i8; %b = arith.muli %a, %six : i8",
                "%shape = tensor.from_elements %a, %b : tensor<2xi8>",
                "%t = tensor.reshape %x(%shape) : (tensor<?xf32>, tensor<2xi8>) -> tensor<?x?xf32>",
                dim("rows", "t", 0, "?x?"),
                dim("columns", "t", 1, "?x?"),
            ]
        ),
    ),
    "a division that cancels, but may trap": row(
        ARGUMENTS,
        *[computed("r addi c2 c0")] * 2,
        computed("a muli d c2", "r divsi a d"),
        setup=SIZE,
    ),
    "half of twice a number that may wrap around": row(
        ARGUMENTS,
        computed("a muli n c2", "r divsi a c2"),
        computed("a addi n n", "r divsi a c2"),
        computed("r addi n c0"),
        setup=AXES,
    ),
}


@pytest.mark.parametrize("name", ROWS)
def test_the_same_is_proved(name):
    assert not ROWS[name].why_not_the_same()


@pytest.mark.parametrize("name", [name for name in ROWS if ROWS[name].others])
def test_a_near_miss_is_not_proved(name):
    assert not ROWS[name].proved_others()
