"""The payload ops that the tool understands. All are free of side effects; any other op is opaque."""

from __future__ import annotations

from typing import Literal

from ..records import NamedTuple

# How the types after the colon of the custom form relate to the operands and the result.
Signature = Literal["same", "cast", "compare", "select", "mixed", "part", "create"]


class ScalarOp(NamedTuple):
    arity: int
    signature: Signature


def _ops(dialect: str, arity: int, signature: Signature, names: str) -> dict[str, ScalarOp]:
    return dict.fromkeys((f"{dialect}.{name}" for name in names.split()), ScalarOp(arity, signature))


def _names(dialect: str, names: str) -> frozenset[str]:
    return frozenset(f"{dialect}.{name}" for name in names.split())


SCALAR_OPS = {
    **_ops("arith", 1, "same", "negf"),
    **_ops("arith", 2, "same", "addf subf mulf divf remf maximumf minimumf maxnumf minnumf maximumnumf minimumnumf"),
    **_ops("arith", 2, "same", "addi subi muli divsi divui remsi remui ceildivsi ceildivui floordivsi"),
    **_ops("arith", 2, "same", "maxsi minsi maxui minui andi ori xori shli shrsi shrui"),
    **_ops("arith", 1, "cast", "extf truncf convertf extsi extui trunci sitofp uitofp fptosi fptoui"),
    **_ops("arith", 1, "cast", "index_cast index_castui bitcast"),
    **_ops("arith", 2, "compare", "cmpf cmpi"),
    **_ops("arith", 3, "select", "select"),
    **_ops("math", 1, "same", "absf absi ceil floor round roundeven trunc sqrt rsqrt cbrt erf erfc ctlz cttz ctpop"),
    **_ops("math", 1, "same", "exp exp2 expm1 log log2 log10 log1p"),
    **_ops("math", 1, "same", "sin cos tan asin acos atan sinh cosh tanh asinh acosh atanh"),
    **_ops("math", 2, "same", "powf ipowi atan2 copysign"),
    **_ops("math", 2, "mixed", "fpowi"),
    **_ops("math", 3, "same", "fma"),
    **_ops("complex", 1, "same", "neg conj exp expm1 log log1p sqrt rsqrt sin cos tan tanh sign"),
    **_ops("complex", 2, "same", "add sub mul div pow atan2"),
    **_ops("complex", 1, "part", "re im abs angle"),
    **_ops("complex", 2, "create", "create"),
}

SCALAR_DIALECTS = ("arith.", "math.", "complex.")  # every op of these is in this file
CONSTANT_OPS = ("arith.constant", "complex.constant")

# No named op holds these, so it only matters that they have no side effects: one whose results are unused can go.
OTHER_PURE_OPS = (
    _names("affine", "apply min max")
    | _names("arith", "addui_extended subui_extended mulsi_extended mului_extended")
    | _names("arith", "flush_denormals scaling_extf scaling_truncf")
    | _names("complex", "eq neq powi bitcast")
    | _names("index", "add sub mul divs divu ceildivs ceildivu floordivs rems remu maxs maxu mins minu")
    | _names("index", "shl shrs shru and or xor casts castu cmp constant bool.constant sizeof")
    | _names("math", "isnan isinf isfinite isnormal clampf sincos")
    | _names("ub", "poison")
)

COMMUTATIVE = (
    _names("arith", "addf mulf maximumf minimumf maxnumf minnumf maximumnumf minimumnumf")
    | _names("arith", "addi muli maxsi minsi maxui minui andi ori xori")
    | _names("complex", "add mul")
)

# The combiners whose reduction has the same bits in any order. maxnumf is none, as it may pick either of two zeros.
EXACT_IN_ANY_ORDER = COMMUTATIVE - _names("arith", "addf mulf maxnumf minnumf") - _names("complex", "add mul")
MAY_TRAP = _names("arith", "divsi divui remsi remui ceildivsi ceildivui floordivsi") | {"math.ipowi"}

# Casts that convert a value, as opposed to reinterpreting its bits.
CONVERSIONS = frozenset(name for name, op in SCALAR_OPS.items() if op.signature == "cast") - {"arith.bitcast"}

UNSIGNED_CASTS = _names("arith", "extui uitofp fptoui")

# Keywords in the order of their numbers in the generic op form.
PREDICATES = {
    "arith.cmpi": ("eq", "ne", "slt", "sle", "sgt", "sge", "ult", "ule", "ugt", "uge"),
    "arith.cmpf": (
        *("false", "oeq", "ogt", "oge", "olt", "ole", "one", "ord"),
        *("ueq", "ugt", "uge", "ult", "ule", "une", "uno", "true"),
    ),
}
ROUNDING_MODES = ("to_nearest_even", "downward", "upward", "toward_zero", "to_nearest_away")

# A flag's keyword in the custom form, and its attribute's name in the generic form.
FLAG_ATTRIBUTES = {"fastmath": "fastmath", "overflow": "overflowFlags", "exact": "isExact", "nneg": "nonNeg"}
KEYWORD_ATTRIBUTES = FLAG_ATTRIBUTES | dict.fromkeys(ROUNDING_MODES, "roundingmode")
UNIT_FLAGS = ("exact", "nneg")  # the others list their cases, as in overflow<nsw>

FAST = ("reassoc", "nnan", "ninf", "nsz", "arcp", "contract", "afn")  # what fastmath<fast> stands for

# The fast-math flags that a proof can use.
FASTMATH_FLAGS = ("nnan", "nsz", "arcp", "reassoc")
