"""The exact identities that `--canonicalize` uses. Each is trusted, and a test runs each under real MLIR.

An identity is read from left to right. A letter is any value, and `c` and `d` are constants. The operands of a
commutative op match in either order. It applies where both sides have one type, which is an integer or a standard
float. An op on constants alone is folded, if `ir/arithmetic.py` knows its one result.
"""

from __future__ import annotations

import ast
import math
from collections.abc import Iterator, Sequence
from functools import cache
from typing import Any

from ..ir.floats import STANDARD_FLOATS
from ..ir.scalar_ops import COMMUTATIVE
from ..ir.types import element_class
from .axioms import Language, Top
from .terms import Term, Terms

# fmt: off
IDENTITIES = [
    # Negation only flips the sign bit, and IEEE 754 defines a - b as a + -b.
    "negf(negf(x)) = x",
    "addf(negf(x), negf(y)) = addf(negf(x), negf(y))",  # stays, or the next would single one out
    "addf(x, negf(y)) = subf(x, y)",
    "subf(x, negf(y)) = addf(x, y)",
    "subf(x, c) = addf(x, negf(c))",
    "subf(negf(x), y) = addf(negf(x), negf(y))",
    "mulf(negf(x), negf(y)) = mulf(x, y)",
    "divf(negf(x), negf(y)) = divf(x, y)",
    # These change no number, and keep the sign of a zero: x + 0.0 would not.
    "addf(x, -0.0) = x",
    "mulf(x, 1.0) = x",
    "divf(x, 1.0) = x",
    "maximumf(x, -inf) = x",
    "minimumf(x, inf) = x",
    # Integers that wrap around are a ring.
    "addi(x, 0) = x",
    "muli(x, 1) = x",
    "muli(x, 0) = 0",
    "subi(x, x) = 0",
    "subi(x, c) = addi(x, subi(0, c))",
    "addi(addi(x, c), d) = addi(x, addi(c, d))",
    "addi(subi(c, x), d) = subi(addi(c, d), x)",
    "subi(d, addi(x, c)) = subi(subi(d, c), x)",
    "subi(d, subi(c, x)) = addi(x, subi(d, c))",
    "muli(muli(x, c), d) = muli(x, muli(c, d))",
    "addi(subi(x, y), y) = x",
    "subi(addi(x, y), y) = x",
    "addi(x, muli(y, -1)) = subi(x, y)",
    "divsi(x, 1) = x",
    "divui(x, 1) = x",
    # Bit by bit. -1 has all bits set, and is also `true`.
    "andi(x, 0) = 0",
    "andi(x, -1) = x",
    "andi(x, x) = x",
    "ori(x, 0) = x",
    "ori(x, -1) = -1",
    "ori(x, x) = x",
    "xori(x, 0) = x",
    "xori(xori(x, y), y) = x",
    "shli(x, 0) = x",
    "shrsi(x, 0) = x",
    "shrui(x, 0) = x",
    "select(-1, x, y) = x",
    "select(0, x, y) = y",
    "select(xori(p, -1), x, y) = select(p, y, x)",
    "select(p, -1, 0) = p",
    # Widening loses nothing, so narrowing back undoes it.
    "truncf(extf(x)) = x",
    "trunci(extsi(x)) = x",
    "trunci(extui(x)) = x",
]
# fmt: on
_CONSTANT_NAMES = ("c", "d")
_Bindings = dict[str, Term]


@cache
def _identities_of(op: str) -> list[tuple[ast.expr, ast.expr]]:
    texts = [text.split(" = ") for text in IDENTITIES if text.startswith(f"{op.removeprefix('arith.')}(")]
    return [(ast.parse(left, mode="eval").body, ast.parse(right, mode="eval").body) for left, right in texts]


def by_identity(language: Language[Term], terms: Terms, top: Top[Term]) -> Term | None:
    """What folding, or the first identity that applies, makes of an op."""
    if folded := _folded(terms, top):
        return folded
    if top.detail or not (top.type in STANDARD_FLOATS or element_class(top.type) in ("int", "bool", "index")):
        return None
    for left, right in _identities_of(top.op):
        assert isinstance(left, ast.Call)
        for found in _match_operands(left.args, top.op, top.arguments, {}):
            if ast.dump(left) == ast.dump(right):
                return None
            result = _built(language, terms, right, top.type, found)
            if result.node.type == top.type:
                return result
    return None


def _folded(terms: Terms, top: Top[Term]) -> Term | None:
    values = [each.node.constant.value for each in top.arguments if each.node.constant]
    numbers = [value for value in values if value is not None]
    if len(numbers) < len(top.arguments) or not isinstance(top.detail, str):
        return None
    from ..ir.arithmetic import result_of  # few rewrites fold, and start-up counts

    result = result_of(top.op, top.detail, top.arguments[0].node.type, top.type, numbers)
    return None if result is None or result != result else terms.literal(result, top.type)


def _match_operands(
    patterns: Sequence[ast.expr], op: str, operands: Sequence[Term], known: _Bindings
) -> Iterator[_Bindings]:
    for order in (operands, operands[::-1]) if op in COMMUTATIVE else (operands,):
        ways = [known]
        for pattern, operand in zip(patterns, order):
            ways = [found for way in ways for found in _match(pattern, operand, way)]
        yield from ways


def _match(pattern: ast.expr, term: Term, known: _Bindings) -> Iterator[_Bindings]:
    node = term.node
    value = node.constant.value if node.constant else None
    match pattern:
        case ast.Call(ast.Name(name), patterns):
            if node.op == f"arith.{name}" and not node.detail:
                yield from _match_operands(patterns, node.op, term.arguments, known)
        case ast.Name(name) if name != "inf":
            is_number = value is not None and not math.isnan(value)
            if (is_number or name not in _CONSTANT_NAMES) and known.get(name, term).equals(term):
                yield {**known, name: term}
        case _ if value is not None and repr(value) == repr(_number(pattern)):
            yield known


def _number(pattern: Any) -> int | float:
    if isinstance(pattern, ast.UnaryOp):
        return -_number(pattern.operand)
    number: int | float = math.inf if isinstance(pattern, ast.Name) else pattern.value
    return number


def _built(language: Language[Term], terms: Terms, pattern: ast.expr, type: str, known: _Bindings) -> Term:
    match pattern:
        case ast.Call(ast.Name(name), patterns):
            return language.build(
                f"arith.{name}", type, [_built(language, terms, each, type, known) for each in patterns]
            )
        case ast.Name(name):
            return known[name]
    return terms.literal(_number(pattern), type)
