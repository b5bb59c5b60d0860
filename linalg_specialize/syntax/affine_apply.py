"""Reads the map of an `affine.apply`, which may have symbols, and multiply or divide by them."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from ..ir.constant import number
from ..ir.payload import CONSTANT, Expr
from .attributes import map_results
from .tree import Branch, Token, Tree, fail, integer, nodes, tokens

_OPS = {"+": "arith.addi", "-": "arith.subi", "*": "arith.muli"}


def affine_result(affine_map: Tree, operands: Sequence[Expr]) -> Expr | None:
    """The one result, as ops on the operands. It is a new node even where it is just one of them."""
    names = [name for part in nodes(affine_map, "dimensions", "symbols") for name in tokens(part, "ID")]
    results = map_results(affine_map)
    if len(results) != 1 or len(set(names)) != len(operands):
        return None
    return Expr("arith.addi", "index", [_expression(results[0], dict(zip(names, operands))), _number(0)])


def _number(value: int) -> Expr:
    return Expr(CONSTANT, "index", literal=number(str(value), "index"))


def _expression(branch: Branch, values: Mapping[Token, Expr]) -> Expr:
    if isinstance(branch, Token):
        if branch.type != "INT" and branch not in values:
            raise fail(branch, f"the map has no operand called {branch}")
        return values.get(branch) or _number(integer(branch, branch.start))
    children = branch.children
    if branch.rule == "factor":
        inner = _expression(children[-2] if children[-1] == ")" else children[-1], values)
        return Expr("arith.subi", "index", [_number(0), inner]) if len(tokens(branch, "MINUS")) % 2 else inner
    result = _expression(children[0], values)
    for operator, operand in zip(map(str, children[1::2]), children[2::2]):
        result = Expr(_OPS.get(operator, f"affine.{operator}"), "index", [result, _expression(operand, values)])
    return result
