"""Guarded terms, and reads that drop the guards that they decide, against tensors in plain Python."""

import math
from collections.abc import Callable
from functools import reduce
from typing import NamedTuple

import pytest

from linalg_specialize.ir.types import Type
from linalg_specialize.terms.algebra import Algebra
from linalg_specialize.terms.digits import divide
from linalg_specialize.terms.equalities import Equalities
from linalg_specialize.terms.integers import ONE, ZERO, alone, integer
from linalg_specialize.terms.side import Side
from linalg_specialize.terms.tensors import Tensor, any_element, axes, loops_over
from linalg_specialize.terms.terms import ACCUMULATOR, GIVEN, POSITION, REDUCTION, WHERE

from .plain_integers import HOLE, M, N, Undefined, points, some_points, trials, value

TWO = integer(2)
EXTENTS = [ONE, TWO, integer(3), N, M, N + TWO, HOLE]


class Matrix(NamedTuple):
    tensor: Tensor
    element: Callable  # of a world, a row and a column


class Builder:
    """Movement ops and sums along the rows of a matrix. A transpose turns them to its columns."""

    def __init__(self):
        self.algebra = Algebra(frozenset())
        self.side = Side(self.algebra, Equalities(), is_original=True)

    def matrix(self, shape, term, element):
        """`term(i, j)` gives the element at two indices."""
        return Matrix(Tensor(Type("tensor", "f32", (None, None)), shape, term(*axes(shape))), element)

    def read(self, matrix, *indices):
        return self.side.read(matrix.tensor, indices)

    def given(self, name, *shape):
        return self.matrix(
            shape,
            lambda i, j: any_element(self.side.terms, GIVEN, "f32", name, shape),
            lambda world, *indices: (name, *(index for index, extent in zip(indices, shape) if extent is not ONE)),
        )

    def transposed(self, x):
        return self.matrix(x.tensor.shape[::-1], lambda i, j: self.read(x, j, i), lambda w, i, j: x.element(w, j, i))

    def joined(self, x, y):
        count, columns = x.tensor.shape
        return self.matrix(
            (count + y.tensor.shape[0], columns),
            lambda i, j: self.algebra.where(i, count, self.read(x, i, j), self.read(y, i - count, j)),
            lambda w, i, j: x.element(w, i, j) if i < value(count, w) else y.element(w, i - value(count, w), j),
        )

    def sliced(self, x, offset, stride, count):
        return self.matrix(
            (count, x.tensor.shape[1]),
            lambda i, j: self.read(x, offset + stride * i, j),
            lambda w, i, j: x.element(w, value(offset, w) + value(stride, w) * i, j),
        )

    def flattened(self, x):
        rows, columns = x.tensor.shape
        return self.matrix(
            (rows * columns, ONE),
            lambda i, j: self.read(x, *divide(i, columns)),
            lambda w, i, j: x.element(w, *divmod(i, value(columns, w))),
        )

    def less(self, x, y):
        return self.matrix(
            x.tensor.shape,
            lambda i, j: self.algebra.build("arith.subf", "f32", [self.read(x, i, j), self.read(y, i, j)]),
            lambda w, i, j: ("arith.subf", x.element(w, i, j), y.element(w, i, j)),
        )

    def reduced(self, x, start):
        """Each row is taken from its element of `start`, column by column."""
        rows, columns = x.tensor.shape
        if columns is ONE:
            return self.less(start, x)

        def term(i, j):
            running, loop = self.side.terms.accumulator(0, "f32"), axes(x.tensor.shape)[1].loop
            update = self.algebra.build("arith.subf", "f32", [running, self.read(x, i, alone(loop))])
            return self.algebra.reductions.reduced(0, [update], [self.read(start, i, j)], [loop], is_original=True)

        def element(world, i, j):
            row = [x.element(world, i, k) for k in range(value(columns, world))]
            return reduce(lambda running, each: ("arith.subf", running, each), row, start.element(world, i, j))

        return self.matrix((rows, ONE), term, element)

    def meaning(self, term, point, running=None):
        """The term as nested tuples, with its guards decided and its reductions unrolled."""
        node, indices = term.node, [value_if_any(index, point) for index in term.indices]
        within = point | {~at: index for at, index in enumerate(indices)}
        if node.op in (GIVEN, POSITION, ACCUMULATOR):
            return {GIVEN: (node.detail, *indices), POSITION: sum(indices), ACCUMULATOR: running}[node.op]
        if node.op == WHERE:
            tested = self.meaning(node.arguments[0], within)
            assert not math.isnan(tested)
            return self.meaning(node.arguments[1 if tested < 0 else 2], within)
        if node.op != REDUCTION:
            return (node.op, *(self.meaning(each, within, running) for each in node.arguments))
        (update, start), iteration = node.arguments, self.algebra.reductions._iterations[node]
        steps = sorted(points(node.detail, within), key=lambda step: value(iteration, step))
        return reduce(lambda running, step: self.meaning(update, step, running), steps, self.meaning(start, within))


def value_if_any(index, point):
    """An index may divide by zero where a guard keeps it from being used."""
    try:
        return value(index, point)
    except Undefined:
        return math.nan


def random_step(rng, build, x, name):
    rows, columns = x.tensor.shape
    extra = rng.choice(EXTENTS)
    other = build.given(name, extra, columns)
    return rng.choice(
        [
            lambda: build.transposed(x),
            lambda: build.joined(x, other),
            lambda: build.joined(other, x),
            lambda: build.sliced(build.joined(other, x), extra, ONE, rows),
            lambda: build.sliced(build.joined(x, other), *rng.choice([(ZERO, ONE, rows), (extra, ONE, rows)])),
            lambda: build.sliced(x, rows - ONE, -ONE, rows),
            lambda: build.sliced(x, ZERO, TWO, divide(rows + ONE, TWO)[0]),
            lambda: build.flattened(x),
            lambda: build.less(x, build.given(name, rows, columns)),
            lambda: build.reduced(x, build.given(name, rows, ONE)),
        ]
    )()


def test_each_element_is_the_one_that_plain_python_picks():
    guarded = 0
    for rng in trials(300):
        build = Builder()
        x = build.given("x", *rng.choices(EXTENTS, k=2))
        for number in range(rng.randint(2, 6)):
            x = random_step(rng, build, x, f"y{number}")
        guarded += bool(x.tensor.term.node.guards)
        for point in some_points(rng, loops_over(x.tensor.shape), 12):
            indices = [value(index, point) for index in axes(x.tensor.shape)]
            assert build.meaning(x.tensor.term, point) == x.element(point, *indices)
    assert guarded > 50


@pytest.mark.parametrize("rows", [ONE, integer(3), N, N + TWO])
@pytest.mark.parametrize("is_reduced", [False, True])
def test_a_read_on_one_side_of_a_guard_leaves_no_trace_of_the_other(rows, is_reduced):
    build = Builder()
    x, y = build.given("x", rows, HOLE), build.given("y", M, HOLE)
    both = build.joined(x, y)
    if is_reduced:
        first, second = build.given("u", rows, ONE), build.given("v", M, ONE)
        x, y, both = map(build.reduced, (x, y, both), (first, second, build.joined(first, second)))
    assert build.sliced(both, ZERO, ONE, rows).tensor == x.tensor
    assert build.sliced(both, rows, ONE, M).tensor == y.tensor
    assert build.sliced(both, ZERO, ONE, rows + ONE).tensor.term.node.guards


def test_a_guard_between_equal_terms_is_none():
    build = Builder()
    term = build.given("x", N, M).tensor.term
    assert build.algebra.where(term.indices[0], M, term, term) == term
