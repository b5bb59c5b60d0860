"""Random integers of the prover, each beside the same in plain Python.

A world gives each symbol its number, and a point gives each loop its value. One dictionary holds both.
With PROPERTY_SCALE=100, the tests that use this try a hundred times as many cases.
"""

import ast
import itertools
import operator
import os
from collections.abc import Callable
from random import Random
from typing import NamedTuple

from linalg_specialize.ir import affine
from linalg_specialize.terms.digits import divide, flattened, from_affine, unflattened
from linalg_specialize.terms.integers import Digit, Integer, Loop, Symbol, alone, integer, product

# Two extents, a hole, and two values of unknown sign. Their numbers are above those that `Terms` gives out.
RANGES = {
    Symbol(100, 0): range(5),
    Symbol(101, 0): range(4),
    Symbol(102, 2): range(2, 5),
    Symbol(103): range(-3, 5),
    Symbol(104): range(-4, 4),
}
N, M, HOLE, S, T = map(alone, RANGES)
STATIC = [integer(extent) for extent in (1, 2, 2, 3, 4, 6)]
DYNAMIC = [*STATIC[:4], N, M, integer(2) * N]
SUMS = [*DYNAMIC, N + integer(2), N + M, HOLE, HOLE - integer(1), S, N - M]
ANY_EXTENT = [*SUMS, N * M, S * T, integer(2) * S - integer(3), integer(3) - S, divide(N + integer(1), integer(2))[0]]
DIVISIONS = {"floordiv": operator.floordiv, "mod": operator.mod, "ceildiv": lambda a, b: -(-a // b)}


class Undefined(Exception):
    """Something is divided by a number that is not positive."""


class Pair(NamedTuple):
    whole: Integer
    plain: Callable  # of a point


def trials(count):
    """A generator for each case, so that a case can be run alone."""
    return map(Random, range(count * int(os.environ.get("PROPERTY_SCALE", "1"))))


def plain_divmod(dividend, divisor):
    if divisor < 1:
        raise Undefined
    return divmod(dividend, divisor)


def value(whole, point):
    result = 0
    for atoms, factor in whole.parts:
        for atom in atoms:
            factor *= _value_of_atom(atom, point)
        result += factor
    return result


def _value_of_atom(atom, point):
    if not isinstance(atom, Digit):
        return point[atom.number if isinstance(atom, Loop) else atom]
    quotient, _ = plain_divmod(value(atom.source, point), value(atom.stride, point))
    return plain_divmod(quotient, value(atom.size, point))[1] if atom.size else quotient


def worlds(rng, count):
    return [{symbol: rng.choice(numbers) for symbol, numbers in RANGES.items()} for _ in range(count)]


def points(loops, world):
    """In the order of a loop nest."""
    ranges = [range(value(loop.extent, world)) for loop in loops]
    return [world | dict(zip([loop.number for loop in loops], each)) for each in itertools.product(*ranges)]


def some_points(rng, loops, count=24):
    """Of several worlds. Half of the values are at an end of their range, where a wrong bound would show."""
    for world in worlds(rng, count):
        extents = [value(loop.extent, world) for loop in loops]
        if min(extents, default=1) > 0:
            values = [rng.choice([0, extent - 1, *rng.choices(range(extent), k=2)]) for extent in extents]
            yield world | dict(zip([loop.number for loop in loops], values))


def defined(pair, points):
    """Each point at which the pair has a value, and that value."""
    for point in points:
        try:
            found = pair.plain(point)
        except Undefined:
            continue
        yield point, found


def random_loops(rng, extents, count):
    return [Loop(number, rng.choice(extents)) for number in range(count)]


def leaf(whole):
    return Pair(whole, lambda point: value(whole, point))


def combined(operation, first, second):
    return Pair(operation(first.whole, second.whole), lambda point: operation(first.plain(point), second.plain(point)))


def divided(dividend, divisor):
    """The quotient and the remainder."""
    return [
        Pair(whole, lambda point, at=at: plain_divmod(dividend.plain(point), value(divisor, point))[at])
        for at, whole in enumerate(divide(dividend.whole, divisor))
    ]


def random_factor(rng, loops):
    """Mostly made of the loops' extents, as only those let a division fold."""
    return product(rng.choices([*STATIC, *(loop.extent for loop in loops * 4), *SUMS[4:]], k=rng.choice([1, 1, 2])))


def random_index(rng, loops, depth=2):
    """A sum of loops and divisions, with weights and an offset that may be symbolic or negative."""
    offset = rng.choice([integer(rng.choice([0, 0, 0, 1, 5, -1, -3]))] * 3 + [random_factor(rng, loops), T, -N])
    summands = [leaf(alone(loop)) for loop in loops if rng.random() < 0.7]
    for _ in range(rng.choice([0, 1, 1, 2]) if depth else 0):
        summands.append(rng.choice(divided(random_index(rng, loops, depth - 1), random_factor(rng, loops))))
    result = leaf(offset)
    for summand in summands:
        weight = integer(rng.choice([1, 1, 1, -1])) * rng.choice([integer(1), random_factor(rng, loops)])
        result = combined(operator.add, result, combined(operator.mul, leaf(weight), summand))
    return result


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
    indices, reshapes = list(map(alone, loops)), []
    for _ in range(rng.randint(1, 3)):
        order = rng.sample(range(len(shape)), len(shape))
        before = [indices[axis] for axis in order], [shape[axis] for axis in order]
        shape = random_shape()
        indices = unflattened(flattened(*before), shape)
        reshapes.append((before, (indices, shape)))
    return loops, reshapes


def written(text, *extents, numbers=(0, 1, 2)):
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

    loops = [alone(Loop(number, integer(extent))) for number, extent in zip(numbers, extents)]
    return from_affine(expr(ast.parse(text, mode="eval").body), loops)
