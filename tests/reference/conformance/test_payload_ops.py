"""What the tool believes of payload ops: the attributes that each obeys, and which have no side effects."""

from __future__ import annotations

import re

import pytest

from linalg_specialize import specialize
from linalg_specialize.catalog.releases import NEWER_SCALAR_OPS
from linalg_specialize.catalog.scalar_attributes import attribute_releases
from linalg_specialize.ir.scalar_ops import OTHER_PURE_OPS, PREDICATES, SCALAR_OPS

from ..mlir import RELEASES, opt, opt_each
from .scalars import signature_of

_GENERIC_FORM = "--mlir-print-op-generic"
_ATTRIBUTES = {
    "fastmath": "fastmath = #arith.fastmath<nnan>",
    "overflowFlags": "overflowFlags = #arith.overflow<nsw>",
    "isExact": "isExact",
    "nonNeg": "nonNeg",
    "roundingmode": "roundingmode = 1 : i32",
}


def in_payload(op: str, arguments: str, result: str, element: str) -> str:
    return f"""func.func @f({arguments}, %out: memref<4x{element}>) {{
  linalg.generic {{indexing_maps = [affine_map<(i) -> (i)>], iterator_types = ["parallel"]}}
      outs(%out : memref<4x{element}>) {{
  ^bb0(%old: {element}):
    {op}
    linalg.yield {result} : {element}
  }}
  return
}}
"""


def with_attribute(name: str, attribute: str) -> str:
    """The op on captured scalars, so that it is hoisted. The attribute is in braces, which every op takes."""
    operands, result = signature_of(name)
    names = [f"%x{position}" for position in range(len(operands))]
    entries = "predicate = 1, " * (name in PREDICATES) + _ATTRIBUTES[attribute]
    op = f'%r = "{name}"({", ".join(names)}) {{{entries}}} : ({", ".join(operands)}) -> {result}'
    return in_payload(op, ", ".join(f"{name}: {type}" for name, type in zip(names, operands)), "%r", result)


@pytest.mark.parametrize("release", RELEASES)
def test_attributes_are_obeyed_where_the_catalog_says(release: int) -> None:
    names = [name for name in SCALAR_OPS if release in NEWER_SCALAR_OPS.get(name, RELEASES)]
    cases = {f"{name} {attribute}": with_attribute(name, attribute) for name in names for attribute in _ATTRIBUTES}
    quoted = opt_each(release, cases, _GENERIC_FORM)
    obeyed = [case for case, text in quoted.items() if re.search(r"<\{[^}]*" + case.split()[1], str(text))]
    assert obeyed == [case for case in cases if release in attribute_releases(*case.split())]

    inputs = [*cases.values(), *(quoted[case] for case in obeyed)]
    inputs += opt_each(release, {case: cases[case] for case in obeyed}).values()
    results = [specialize(text, target=release, only="fill") for text in inputs]
    reasons = [result.report.ops[0].reason for result in results[len(cases) :]]
    assert "unknown-attribute" not in {reason.code for reason in reasons if reason}
    changed = {str(at): result.text for at, result in enumerate(results) if result.text != inputs[at]}
    assert len(changed) > len(obeyed)
    assert not [error for error in opt_each(release, changed).values() if not isinstance(error, str)]


_ON_TWO_INDICES = (
    "add sub mul divs divu ceildivs ceildivu floordivs rems remu maxs maxu mins minu shl shrs shru and or xor"
)
PURE_OPS = [
    "%d = affine.apply affine_map<(d)[s] -> (d + s)>(%n)[%n]",
    "%d = affine.min affine_map<(d) -> (d, 3)>(%n) {mine}",
    "%d = affine.max affine_map<()[s] -> (s, 3)>()[%n]",
    "%d, %e = arith.addui_extended %i, %i : i32, i1",
    "%d, %e = arith.subui_extended %i, %i : i32, i1",
    "%d = arith.scaling_extf %x, %x : f32, f32 to f64",
    "%d = arith.scaling_truncf %x, %x upward : f32, f32 to f16",
    "%d:2 = arith.mulsi_extended %i, %i : i32",
    "%d:2 = arith.mului_extended %i, %i : i32",
    "%d = arith.flush_denormals %x : f32",
    "%d = complex.eq %c, %c : complex<f32>",
    "%d = complex.neq %c, %c : complex<f32>",
    "%d = complex.powi %c, %i : complex<f32>, i32",
    "%d = complex.bitcast %c : complex<f32> to i64",
    *(f"%d = index.{name} %n, %n" for name in _ON_TWO_INDICES.split()),
    "%d = index.casts %n : index to i32",
    "%d = index.castu %i : i32 to index",
    "%d = index.cmp slt(%n, %n)",
    "%d = index.constant -1",
    "%d = index.bool.constant true",
    "%d = index.sizeof",
    *(f"%d = math.{name} %x : f32" for name in ("isnan", "isinf", "isfinite", "isnormal")),
    "%d = math.clampf %x to [%x, %x] : f32",
    "%d, %e = math.sincos %x fastmath<nsz> : f32",
    "%d = ub.poison : f32",
    "%d = ub.poison <#ub.poison> : f32",
    "%d = tensor.extract %t[%n] : tensor<4xf32>",
]


def test_dead_pure_ops_go_as_they_do_in_mlir() -> None:
    assert {op.split(" = ")[1].split()[0] for op in PURE_OPS} == OTHER_PURE_OPS | {"tensor.extract"}
    arguments = "%x: f32, %i: i32, %n: index, %c: complex<f32>, %t: tensor<4xf32>"
    # IREE's builds lack the index dialect, so 22 answers for all that it has.
    newer = [op for op in PURE_OPS if 22 not in NEWER_SCALAR_OPS.get(op.split(" = ")[1].split()[0], RELEASES)]
    for release, ops in ((22, [op for op in PURE_OPS if op not in newer]), (24, newer)):
        custom = "".join(in_payload(op, arguments, "%x", "f32").replace("@f", f"@f{at}") for at, op in enumerate(ops))
        assert set(re.findall(r"\b[a-z]+\.[a-z_]+", opt(release, custom, "--cse"))) == {
            "func.func",
            "linalg.generic",
            "linalg.yield",
        }
        for text in (custom, opt(release, custom), opt(release, custom, _GENERIC_FORM)):
            result = specialize(text, target=release)
            assert [op.result for op in result.report.ops] == ["linalg.fill"] * len(ops)
            opt(release, result.text)
