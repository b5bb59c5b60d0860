"""The scalar functions that formulas use, and the payload op that each release builds for each element class."""

from __future__ import annotations

from collections.abc import Sequence
from typing import get_args

from ..ir.constant import number
from ..ir.payload import CONSTANT, Expr
from ..ir.reason import Refusal
from ..ir.scalar_ops import CONVERSIONS
from ..ir.types import ElementClass, bit_width, complex_part, element_class
from ..records import NamedTuple
from .releases import RELEASES, SAME_WIDTH_FLOAT_CAST, since, until

_NARROW_TF32 = since(20)  # before, it counts as 32 bits wide


class ScalarFunction(NamedTuple):
    """A scalar function, and the payload op that it is for each element class."""

    arity: int
    ops: dict[str, str]  # by element class
    limited: dict[str, range]  # the classes that only some releases take, and those releases
    kind_releases: range = since(21)  # where it is a kind of linalg.elementwise


def _unary(op: str, kind_releases: range = since(21)) -> ScalarFunction:
    return ScalarFunction(1, {"float": op}, {}, kind_releases)


def _binary(columns: str, **limited: range) -> ScalarFunction:
    """A function whose `columns` name the op for float, int, bool, index and complex elements; "-" is none."""
    names = zip(("float", "int", "bool", "index", "complex"), columns.split())
    ops = {kind: op if "." in op else f"arith.{op}" for kind, op in names if op != "-"}
    return ScalarFunction(2, ops, {"index": until(20), **limited})


_MATH_KINDS = ("exp", "log", "ceil", "floor", "round", "sqrt", "rsqrt", "tanh", "erf")
_NEWER_KINDS = ("sin", "cos", "tan", "asin", "acos", "atan", "asinh", "acosh", "atanh", "log2", "log10", "log1p")

# fmt: off
FUNCTIONS = {
    **{name: _unary(f"math.{name}") for name in _MATH_KINDS},
    "abs":          _unary("math.absf"),
    "negf":         _unary("arith.negf"),
    "reciprocal":   _unary("arith.divf"),
    "square":       _unary("arith.mulf"),
    **{name: _unary(f"math.{name}", since(23)) for name in _NEWER_KINDS},
    "add":          _binary("addf      addi  ori   addi  complex.add"),
    "sub":          _binary("subf      subi  subi  subi  complex.sub", bool=until(20)),
    "mul":          _binary("mulf      muli  andi  muli  complex.mul"),
    "div":          _binary("divf      divsi divsi divsi complex.div", bool=until(20)),
    "div_unsigned": _binary("-         divui divui divui -", bool=until(19), index=until(19)),
    "max_signed":   _binary("maximumf  maxsi maxsi maxsi -"),
    "min_signed":   _binary("minimumf  minsi minsi minsi -"),
    "max_unsigned": _binary("maximumf  maxui maxui maxui -", float=until(21), bool=until(21)),
    "min_unsigned": _binary("minimumf  minui minui minui -", float=until(21), bool=until(21)),
    "powf":         _binary("math.powf -     -     -     -"),
    "select":       ScalarFunction(3, dict.fromkeys(get_args(ElementClass), "arith.select"), {}),
}
# fmt: on


def apply(name: str, args: Sequence[Expr], release: int) -> Expr:
    """The payload that `release` builds for a function. It never casts."""
    function = FUNCTIONS[name]
    element = args[-1].type
    expected = ["i1", element, element] if name == "select" else [element] * function.arity
    if [arg.type for arg in args] != expected:
        raise Refusal("element-type", f"it does not cast, and is given {', '.join(arg.type for arg in args)}")
    kind = element_class(element)
    if kind not in function.ops or release not in function.limited.get(kind, RELEASES):
        raise Refusal("element-type", f"LLVM {release} has no {name} on {element} elements")
    if name == "reciprocal":
        args = (Expr(CONSTANT, element, literal=number("1.0", element)), *args)
    elif name == "square":
        args = (*args, *args)
    return Expr(function.ops[kind], element, args)


def is_computed(node: Expr) -> bool:
    """Whether some release has a cast or a function that is this payload op."""
    kind = element_class(node.type)
    return node.op in CONVERSIONS or any(function.ops.get(kind) == node.op for function in FUNCTIONS.values())


def cast(source: Expr, element: str, release: int, *, unsigned: bool) -> Expr:
    """The conversion that `release` builds from a value to an element type."""
    if source.type == element:
        return source
    if element_class(element) == "complex":
        part = complex_part(element)
        if element_class(source.type) == "complex":
            halves = [Expr(op, complex_part(source.type), (source,)) for op in ("complex.re", "complex.im")]
        else:
            halves = [source, Expr(CONSTANT, part, literal=number("0.0", part))]
        real = halves[0].type
        if real == part or _conversion(real, part, release, unsigned) not in (None, "convertf"):
            return Expr("complex.create", element, [cast(half, part, release, unsigned=unsigned) for half in halves])
    elif op := _conversion(source.type, element, release, unsigned):
        return Expr(f"arith.{op}", element, (source,))
    raise Refusal("element-type", f"LLVM {release} has no cast from {source.type} to {element} in named ops")


def _conversion(source: str, result: str, release: int, unsigned: bool) -> str | None:
    """The name of the arith op that converts between two different element types, if a release has one."""

    def width(element: str) -> int:
        return 19 if element == "tf32" and release in _NARROW_TF32 else bit_width(element)

    match [element_class(element).replace("bool", "int") for element in (source, result)]:
        case ["int", "int"] if width(result) < width(source):
            return "trunci"
        case ["int", "int"]:
            return "extui" if unsigned else "extsi"
        case ["int", "float"]:
            return "uitofp" if unsigned else "sitofp"
        case ["float", "int"]:
            return "fptoui" if unsigned else "fptosi"
        case ["float", "float"] if width(result) != width(source):
            return "extf" if width(result) > width(source) else "truncf"
        case ["float", "float"] if release in SAME_WIDTH_FLOAT_CAST:
            return "convertf"
        case ["index", "int"]:
            return "index_cast"
    return None
