"""Makes steps and values to hand to the prover directly."""

from functools import cache

import pytest

from linalg_specialize import parse
from linalg_specialize.ir.constant import number
from linalg_specialize.ir.payload import CONSTANT, Expr, Value, captured
from linalg_specialize.ir.reason import Refusal
from linalg_specialize.ir.types import Type, scalar
from linalg_specialize.ops.linalg import Linalg
from linalg_specialize.ops.scalars import Scalar

from .programs import program

ONE = number("1.0", "f32")
_value = cache(Value)


def value(name, element="f32", constant=None):
    return Value(name, scalar(element), constant)


def tensor(*shape, element="f32", kind="tensor", layout=""):
    return Value("%t", Type(kind, element, shape, layout))


def applied(result, op, *operands, flags=""):
    return Scalar(result, Expr(op, result.type.element, list(map(captured, operands)), flags=flags))


def literal(result):
    return Scalar(result, Expr(CONSTANT, "f32", literal=ONE))


def linked(op):
    """The op with one value for each name and type, so that ops of two texts can read the same tensor."""
    return op.with_values(lambda own: _value(own.name, own.type, own.constant))


def structured(arguments, *lines):
    """The one structured op of a program."""
    (found,) = parse(program(arguments, *lines))
    return linked(found)


def step(arguments, *lines):
    return Linalg(structured(arguments, *lines))


def refusal(function, *arguments):
    with pytest.raises(Refusal) as raised:
        function(*arguments)
    return raised.value.reason.message
