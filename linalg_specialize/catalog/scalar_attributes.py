"""The attributes of payload ops, and the releases in which each op has them.

Anywhere else such a name is only a discardable attribute: MLIR does not obey it, and has no keyword for it.
"""

from __future__ import annotations

from collections.abc import Collection, Iterable

from ..ir.reason import Refusal
from ..ir.scalar_ops import PREDICATES, SCALAR_OPS
from .releases import NEVER, NEWER_SCALAR_OPS, RELEASES, since

_WITHOUT_FASTMATH = ("math.absi", "math.ctlz", "math.cttz", "math.ctpop", "math.ipowi", "complex.create")


def _arith(names: str) -> list[str]:
    return [f"arith.{name}" for name in names.split()]


_FLOAT_OPS = [
    *_arith("negf addf subf mulf divf remf extf truncf convertf cmpf"),
    *_arith("maximumf minimumf maxnumf minnumf maximumnumf minimumnumf"),
    *(name for name in SCALAR_OPS if not name.startswith("arith.") and name not in _WITHOUT_FASTMATH),
]

# Each row: the attribute, the releases that have it, and the ops that have it there.
# fmt: off
ATTRIBUTE_ROWS: list[tuple[str, range, Collection[str]]] = [
    ("predicate",     RELEASES,  PREDICATES),
    ("fastmath",      RELEASES,  _FLOAT_OPS),
    ("overflowFlags", RELEASES,  _arith("addi subi muli shli")),
    ("overflowFlags", since(21), _arith("trunci")),
    ("isExact",       since(22), _arith("divsi divui shrsi shrui")),
    ("nonNeg",        since(23), _arith("extui uitofp index_castui")),
    ("roundingmode",  RELEASES,  _arith("truncf convertf")),
    ("roundingmode",  since(23), [*_arith("addf subf mulf divf"), "math.fma"]),
]
# fmt: on
_RELEASES = {(op, attribute): releases for attribute, releases, ops in ATTRIBUTE_ROWS for op in ops}


def attribute_releases(op: str, attribute: str) -> range:
    """The releases in which an op obeys an attribute, if they have the op at all."""
    return _RELEASES.get((op, attribute), NEVER)


def require_scalar_op(op: str, attributes: Iterable[str], release: int) -> None:
    if release not in NEWER_SCALAR_OPS.get(op, RELEASES):
        raise Refusal("release", f"LLVM {release} lacks {op}")
    for attribute in attributes:
        if release not in attribute_releases(op, attribute):
            raise Refusal("release", f"{op} has no '{attribute}' in LLVM {release}")
