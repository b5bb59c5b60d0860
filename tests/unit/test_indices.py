"""The index arithmetic of the prover, against plain integers at every point of small random cases."""

import ast
import itertools
import math
import operator
from random import Random

import pytest

from linalg_specialize.ir import affine
from linalg_specialize.ir.reason import Refusal
from linalg_specialize.terms.digits import divide, flattened, from_affine, substituted, unflattened
from linalg_specialize.terms.equalities import Equalities
from linalg_specialize.terms.integers import ONE, Digit, Loop, Part, product, total
from linalg_specialize.terms.loops import bindings
from linalg_specialize.terms.terms import GIVEN, Term, Terms

DIVISIONS = {"floordiv": operator.floordiv, "mod": operator.mod, "ceildiv": lambda a, b: -(-a // b)}
STATIC = [Extent(factor) for factor in (1, 2, 2, 3, 4, 6)]
DYNAMIC = [*STATIC[:4], Extent(1, (0,)), Extent(1, (1,)), Extent(2, (0,))]
SYMBOLS = [(1, 3), (2, 1), (3, 2)]  # what the two symbols stand for. With a 0 there would be no points.
NODES = [Terms().node(GIVEN, "f32", name) for name in "xyz"]


def size(extent, symbols):
    return extent.factor * math.prod(symbols[symbol] for symbol in extent.symbols)


def value(index, point, symbols=()):
    """`point` gives each loop's value by its number."""

    def of(atom):
        if not isinstance(atom, Digit):
            return 1 if atom is None else point[atom.number]
        quotient = value(atom.source, point, symbols) // size(atom.stride, symbols)
        return quotient % size(atom.size, symbols) if atom.size else quotient

    return sum(of(atom) * size(weight, symbols) for atom, weight in index)


def points(loops, symbols=()):
    """In the order of a loop nest."""
    ranges = [range(size(loop.extent, symbols)) for loop in loops]
    return [dict(zip([loop.number for loop in loops], each)) for each in itertools.product(*ranges)]


def random_loops(rng, extents, count):
    return [Loop(number, rng.choice(extents)) for number in range(count)]


def random_affine(rng, loop_count, depth=2):
    """An expression, and the same as a Python function of a point."""
    offset = rng.choice([0, 0, 0, 1, 2, 5, -1, -3])
    parts = [(affine.constant(offset), lambda point: offset, 1)]
    for loop in rng.sample(range(loop_count), rng.randint(1, loop_count)):
        parts.append((affine.dim(loop), operator.itemgetter(loop), rng.choice([1, 1, 1, 2, 3, 4, 6, 12, -1, -2])))
    for _ in range(rng.choice([0, 1, 1, 2]) if depth else 0):
        parts.append((*random_division(rng, loop_count, depth - 1), rng.choice([1, 1, 2, 4, -1])))
    expr = affine.total(part.times(factor) for part, _, factor in parts)
    return expr, lambda point: sum(function(point) * factor for _, function, factor in parts)


def random_division(rng, loop_count, depth):
    dividend, function = random_affine(rng, loop_count, depth)
    name, divisor = rng.choice([*DIVISIONS]), rng.choice([1, 2, 3, 4, 6, 8])
    return dividend.divided(name, divisor), lambda point: DIVISIONS[name](function(point), divisor)


def random_shuffle(rng, extents):
    """Loops, and the transposes and reshapes that they read through: `(indices, shape)` before and after each."""
    factors = [rng.choice(extents) for _ in range(rng.randint(2, 4))]

    def random_shape():
        rng.shuffle(factors)
        cuts = sorted(rng.sample(range(1, len(factors)), rng.randrange(len(factors))))
        return [product(factors[low:high]) for low, high in itertools.pairwise([0, *cuts, len(factors)])]

    shape = random_shape()
    loops = [Loop(number, extent) for number, extent in enumerate(shape)]
    indices, reshapes = list(map(index_of, loops)), []
    for _ in range(rng.randint(1, 3)):
        order = rng.sample(range(len(shape)), len(shape))
        before = [indices[axis] for axis in order], [shape[axis] for axis in order]
        shape = random_shape()
        indices = unflattened(flattened(*before), shape)
        reshapes.append((before, (indices, shape)))
    return loops, reshapes


def test_an_affine_expression_keeps_its_value_and_its_bound():
    rng, bounded = Random(0), 0
    for _ in range(500):
        loops = random_loops(rng, STATIC, rng.randint(1, 3))
        expr, function = random_affine(rng, len(loops))
        index = from_affine(expr, list(map(index_of, loops)))
        values = [function(point) for point in points(loops)]
        assert [value(index, point) for point in points(loops)] == values, expr
        if limit := upper_bound(index):
            bounded += 1
            assert min(values) >= 0 and max(values) < limit.factor, expr
    assert bounded > 100


def test_division_is_exact_with_dynamic_weights_and_offsets():
    rng = Random(5)
    for _ in range(400):
        loops = [loop for loop in random_loops(rng, DYNAMIC, 2) if loop.extent != ONE]
        index = total(Part(atom, rng.choice(DYNAMIC)) for atom in [None, *loops] if rng.random() < 0.7)
        divisor = rng.choice(DYNAMIC)
        divided = divide(index, divisor)
        for symbols in SYMBOLS:
            for point in points(loops, symbols):
                values = tuple(value(each, point, symbols) for each in divided)
                assert values == divmod(value(index, point, symbols), size(divisor, symbols)), (index, divisor)
                for each, found in zip(divided, values):
                    assert not (limit := upper_bound(each)) or found < size(limit, symbols)


def read(text, *extents, numbers=(0, 1, 2)):
    """The index that an affine expression of the loops i, j and k stands for. `//` and `%` are as in Python."""

    def expr(node):
        match node:
            case ast.Name(name):
                return affine.dim("ijk".index(name))
            case ast.Constant(number):
                return affine.constant(number)
            case ast.BinOp(left, ast.Add(), right):
                return affine.total([expr(left), expr(right)])
            case ast.BinOp(ast.Constant(factor), ast.Mult(), right):
                return expr(right).times(factor)
            case ast.BinOp(left, operation, ast.Constant(divisor)):
                # Built by hand, so that nothing is simplified before the prover sees it.
                name = "mod" if isinstance(operation, ast.Mod) else "floordiv"
                return affine.AffineExpr(((affine.Division(name, expr(left), divisor), 1),), 0)

    loops = [index_of(Loop(number, Extent(extent))) for number, extent in zip(numbers, extents)]
    return from_affine(expr(ast.parse(text, mode="eval").body), loops)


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
    assert read(text, 24, 4, 6) == read(plainly, 24, 4, 6)


def test_a_division_by_zero_is_refused():
    with pytest.raises(Refusal):
        read("i // 0", 4)


def test_bounds_are_tight_where_reshapes_need_them():
    n, m = Extent(1, (0,)), Extent(1, (1,))
    shape = [Extent(3), n, Extent(5), Extent(2), m]
    loops = [index_of(Loop(number, extent)) for number, extent in enumerate(shape)]
    for order in itertools.permutations(range(5), 4):
        extents = [shape[axis] for axis in order]
        assert upper_bound(flattened([loops[axis] for axis in order], extents)) == product(extents)
        assert list(map(upper_bound, unflattened(index_of(Loop(0, product(extents))), extents))) == extents
    assert upper_bound(read("i // 4", 10)) == Extent(3)


def test_substitution_composes_indices():
    rng = Random(1)
    for _ in range(150):
        loops = random_loops(rng, STATIC, 2)
        inner = [from_affine(random_affine(rng, 2, 1)[0], list(map(index_of, loops))) for _ in range(2)]
        inner = [divide(index, loop.extent)[1] for index, loop in zip(inner, loops)]  # within the loops' extents
        outer = from_affine(random_affine(rng, 2)[0], list(map(index_of, loops)))
        composed = substituted(outer, dict(enumerate(inner)))
        for point in points(loops):
            assert value(composed, point) == value(outer, [value(index, point) for index in inner])


def position(indices, shape, point, symbols):
    found = 0
    for index, extent in zip(indices, shape):
        assert 0 <= value(index, point, symbols) < size(extent, symbols)
        found = found * size(extent, symbols) + value(index, point, symbols)
    return found


def test_a_reshape_keeps_each_element_in_its_place():
    rng = Random(2)
    for extents, choices in [(STATIC[:5], [()]), (DYNAMIC, SYMBOLS)] * 100:
        loops, reshapes = random_shuffle(rng, extents)
        for (before, after), symbols in itertools.product(reshapes, choices):
            everywhere = points(loops, symbols)
            for point in rng.sample(everywhere, min(len(everywhere), 24)):
                assert position(*before, point, symbols) == position(*after, point, symbols)
                for index in after[0]:
                    assert not (limit := upper_bound(index)) or value(index, point, symbols) < size(limit, symbols)


def test_a_reshape_that_is_undone_leaves_no_trace():
    for shape in itertools.product(DYNAMIC, repeat=3):
        indices = [index_of(Loop(number, extent)) for number, extent in enumerate(shape)]
        assert unflattened(flattened(indices, shape), shape) == indices
        whole = index_of(Loop(0, product(shape)))
        assert flattened(unflattened(whole, shape), shape) == whole


def visits(terms, loops, point, symbols):
    """What each iteration reads, in order."""
    return [
        [(term.node, [value(index, point | each, symbols) for index in term.indices]) for term in terms]
        for each in points(loops, symbols)
    ]


def assert_binding_visits_the_same(terms, free, bound_loops, symbols):
    for binding in bindings(terms, bound_loops):
        steps = [value(binding.iteration, each, symbols) for each in points(binding.loops, symbols)]
        assert sorted(steps) == list(range(len(steps)))
        for point in points(free, symbols)[-2:]:
            parameters = {~at: value(index, point, symbols) for at, index in enumerate(binding.indices)}
            by_step = dict(zip(steps, visits(binding.arguments, binding.loops, parameters, symbols)))
            assert [by_step[step] for step in sorted(steps)] == visits(terms, bound_loops, point, symbols)


def test_bound_loops_visit_the_same_elements_and_know_their_order():
    """So equal bindings mean equal elements, and equal steps mean one order."""
    rng, table = Random(3), Terms()
    x, y = table.node(GIVEN, "f32", "x"), table.node(GIVEN, "f32", "y")
    for extents, choices in [(STATIC[:5], [()]), (DYNAMIC[:6], SYMBOLS[1:])] * 80:
        loops, reshapes = random_shuffle(rng, extents)
        terms = [Term(x, tuple(reshapes[-1][1][0]))]
        if rng.random() < 0.4:
            terms.append(Term(y, (from_affine(random_affine(rng, len(loops), 1)[0], list(map(index_of, loops))),)))
        loops = [loop for loop in rng.sample(loops, len(loops)) if loop.extent != ONE]
        cut = rng.choice([0, 0, 1])
        for symbols in choices:
            assert_binding_visits_the_same(terms, loops[:cut], loops[cut:], symbols)


def binding_of(texts, extents, order=(0, 1, 2)):
    """The loops are numbered, and nested, in that order."""
    numbers = [order.index(loop) for loop in range(len(extents))]
    terms = [Term(node, (read(text, *extents, numbers=numbers),)) for node, text in zip(NODES, texts.split(", "))]
    return bindings(terms, sorted(Loop(number, Extent(extent)) for number, extent in zip(numbers, extents)))[0]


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
def test_an_outline_does_not_show_how_the_loops_were_numbered(texts, extents):
    assert binding_of(texts, extents, (0, 1)).outline == binding_of(texts, extents, (1, 0)).outline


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
    assert sorted(loop.extent.factor for loop in binding_of(texts, extents).loops) == expected


def test_extents_have_one_spelling():
    n, m = Extent(1, (0,)), Extent(1, (1,))
    assert n.times(m) == m.times(n)
    assert n.times(EMPTY) == EMPTY
    assert n.over(EMPTY) is None


def test_a_later_symbol_gives_way_and_numbers_cancel():
    n, m, k = (Extent(1, (symbol,)) for symbol in range(3))
    for pair in itertools.permutations((n.times(Extent(6)), m.times(Extent(6)))):
        equalities = Equalities()
        equalities.assume(*pair)
        assert equalities.resolved(m) == n
    assert Equalities().hold(EMPTY, EMPTY) and not Equalities().hold(k, n)


def test_extents_are_equal_only_if_that_follows_from_what_was_assumed():
    rng = Random(4)
    extents = [
        Extent(0),
        *(Extent(factor, symbols) for factor in (1, 2, 4) for symbols in [(), (0,), (1,), (2,), (0, 1)]),
    ]
    worlds = list(itertools.product((0, 1, 2, 4), repeat=3))
    for _ in range(150):
        equalities, assumed = Equalities(), [rng.sample(extents, 2) for _ in range(rng.randint(1, 2))]
        for first, second in assumed:
            if not equalities.hold(first, second):
                equalities.assume(first, second)
            assert equalities.hold(first, second) and Equalities(equalities).hold(second, first)
        possible = [world for world in worlds if all(size(a, world) == size(b, world) for a, b in assumed)]
        for first, second in itertools.combinations(extents, 2):
            if equalities.hold(first, second):
                assert all(size(first, world) == size(second, world) for world in possible), (assumed, first, second)
