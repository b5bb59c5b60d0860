"""The attributes of payload ops and the types that they take, with the releases in which each op does.

Anywhere else an attribute's name is only a discardable attribute: MLIR does not obey it, and has no keyword for it.
"""

from __future__ import annotations

import re
from collections.abc import Collection, Container, Iterable

from ..ir.reason import Refusal
from ..ir.scalar_ops import CONSTANT_OPS, OTHER_PURE_OPS, PREDICATES, SCALAR_OPS
from ..records import NamedTuple
from .releases import KEYWORDS_ONLY, NEVER, NEWER_SCALAR_OPS, RELEASES, since, until

_WITHOUT_FASTMATH = ("math.absi", "math.ctlz", "math.cttz", "math.ctpop", "math.ipowi", "complex.create")


def _arith(names: str) -> list[str]:
    return [f"arith.{name}" for name in names.split()]


FLOAT_CLASS_TESTS = ("math.isnan", "math.isinf", "math.isfinite", "math.isnormal")
_FLOAT_OPS = [
    *(*FLOAT_CLASS_TESTS, "math.clampf", "math.sincos", "complex.powi"),
    *_arith("flush_denormals scaling_extf scaling_truncf"),
    *_arith("negf addf subf mulf divf remf extf truncf convertf cmpf"),
    *_arith("maximumf minimumf maxnumf minnumf maximumnumf minimumnumf"),
    *(name for name in SCALAR_OPS if not name.startswith("arith.") and name not in _WITHOUT_FASTMATH),
]

# Each row: the attribute, the releases that have it, and the ops that have it there.
# fmt: off
ATTRIBUTE_ROWS: list[tuple[str, range, Collection[str]]] = [
    ("value",         RELEASES,  CONSTANT_OPS),
    ("predicate",     RELEASES,  PREDICATES),
    ("fastmath",      RELEASES,  _FLOAT_OPS),
    ("overflowFlags", RELEASES,  _arith("addi subi muli shli")),
    ("overflowFlags", since(21), _arith("trunci")),
    ("isExact",       since(22), _arith("divsi divui shrsi shrui")),
    ("nonNeg",        since(23), _arith("extui uitofp index_castui")),
    ("roundingmode",  RELEASES,  _arith("truncf convertf scaling_truncf")),
    ("roundingmode",  since(23), [*_arith("addf subf mulf divf"), "math.fma"]),
]
# fmt: on
_RELEASES = {(op, attribute): releases for attribute, releases, ops in ATTRIBUTE_ROWS for op in ops}


def attribute_releases(op: str, attribute: str) -> range:
    """The releases in which an op obeys an attribute, if they have the op at all."""
    return _RELEASES.get((op, attribute), NEVER)


def keyword_releases(op: str, attribute: str) -> Container[int]:
    """The releases whose custom form of an op has a keyword for an attribute."""
    is_late = op in FLOAT_CLASS_TESTS and attribute == "fastmath"
    return KEYWORDS_ONLY if is_late else attribute_releases(op, attribute)


def has_properties(op: str, release: int) -> bool:
    """Whether the generic form of an op takes `<{...}>`. If so, it ignores the names in it that it does not know."""
    return any(release in releases and op in ops for _, releases, ops in ATTRIBUTE_ROWS)


class TypeRule(NamedTuple):
    """Only `releases` take one of the ops with all these element types. `si` and `ui` stand for any width."""

    releases: range
    ops: Collection[str]
    elements: tuple[str, ...]
    clue: str  # in the text of every such op


I0_ARITHMETIC = until(22)
_ARITHMETIC = {name for name in (*SCALAR_OPS, *OTHER_PURE_OPS) if name.startswith("arith.")} - {"arith.select"}
# fmt: off
TYPE_RULES = [
    TypeRule(I0_ARITHMETIC, _ARITHMETIC,           ("i0",),         "i0"),
    TypeRule(until(22),     _arith("constant"),    ("si",),         "dense"),
    TypeRule(until(22),     _arith("constant"),    ("ui",),         "dense"),
    TypeRule(until(19),     _arith("bitcast"),     ("index",),      "bitcast"),
    # To 19 a tf32 is 32 bits wide, and to the others 19.
    TypeRule(until(19),     _arith("bitcast"),     ("tf32", "i32"), "tf32"),
    TypeRule(until(19),     _arith("bitcast"),     ("tf32", "f32"), "tf32"),
    TypeRule(since(20),     _arith("bitcast"),     ("tf32", "i19"), "tf32"),
    TypeRule(since(20),     _arith("extf truncf"), ("tf32", "f32"), "tf32"),
]
# fmt: on


def refused_types(op: str, types: str, release: int) -> str | None:
    """What the release lacks, such as `arith.addi on i0`, if others take the op on the types in this text."""
    for rule in TYPE_RULES:
        may_apply = release not in rule.releases and op in rule.ops and rule.elements[0] in types
        if may_apply and _elements(types).issuperset(rule.elements):
            return f"{op} on {' and '.join(rule.elements)}"
    return None


def _elements(types: str) -> set[str]:
    """The element types that a `TypeRule` may name."""
    found = re.findall(r"(?<![a-wyz_])(?:([su]i)\d+|i0*(\d+)|(index|tf32|f32))\b", types)
    return {sign or name or f"i{width}" for sign, width, name in found}


def require_scalar_op(op: str, attributes: Iterable[str], release: int) -> None:
    if release not in NEWER_SCALAR_OPS.get(op, RELEASES):
        raise Refusal("release", f"LLVM {release} lacks {op}")
    for attribute in attributes:
        if release not in attribute_releases(op, attribute):
            raise Refusal("release", f"{op} has no '{attribute}' in LLVM {release}")
