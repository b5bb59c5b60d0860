"""The index notation, in which both the catalog's ops and composites are defined.

It is a subset of Python, so Python parses it. Nothing in it is ever run.
"""

from __future__ import annotations

import ast
import sys
from collections.abc import Callable, Iterator

from ..records import NamedTuple

_OPERATORS = {ast.Add: "add", ast.Sub: "sub", ast.Mult: "mul", ast.Div: "div", ast.Pow: "pow"}


class Expression(NamedTuple):
    """A function of other expressions or, with no arguments, a name or a number."""

    name: str
    args: tuple[Expression, ...] = ()

    def parts(self) -> Iterator[Expression]:
        yield self
        for arg in self.args:
            yield from arg.parts()

    @property
    def names(self) -> list[str]:
        return [part.name for part in self.parts()]


class NotNotation(Exception):
    """Some Python that means nothing here."""

    def __init__(self, node: ast.stmt | ast.expr | ast.arg, message: str) -> None:
        super().__init__(message)
        self.node = node


def expression_of(node: ast.expr, meet: Callable[[ast.expr, Expression], None]) -> Expression:
    """`meet` is shown each part, operands first. An element goes by its tensor's name alone."""
    match node:
        case ast.BinOp(left, operator, right) if type(operator) in _OPERATORS:
            name, args = _OPERATORS[type(operator)], [left, right]
        case ast.UnaryOp(ast.USub(), operand):
            name, args = "neg", [operand]
        case ast.Call(ast.Name(name), args, []) if args:
            pass
        case ast.Subscript(ast.Name(name)) | ast.Name(name):
            args = []
        case ast.Constant(int() | float() as value) if not isinstance(value, bool):
            if value > sys.float_info.max:
                raise NotNotation(node, "this number is too large")
            name, args = repr(value), []
        case _:
            raise NotNotation(node, "this is outside the notation, which has numbers, names, + - * / ** and functions")
    expression = Expression(name, tuple([expression_of(arg, meet) for arg in args]))
    meet(node, expression)
    return expression


def subscripts_of(node: ast.expr) -> list[ast.expr]:
    if not isinstance(node, ast.Subscript):
        return []
    return node.slice.elts if isinstance(node.slice, ast.Tuple) else [node.slice]
