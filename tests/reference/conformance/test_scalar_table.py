"""The table of scalar ops is what the drivers answer, and --retarget warns of the payloads that they reject."""

from __future__ import annotations

import mmap
import re
import subprocess
from collections.abc import Iterable
from functools import cache

import pytest

from linalg_specialize import specialize
from linalg_specialize.catalog.releases import NEWER_SCALAR_OPS, NEWER_TYPES
from linalg_specialize.catalog.scalar_attributes import attribute_releases
from linalg_specialize.cli.probe import probe_release
from linalg_specialize.ir.scalar_ops import CONSTANT_OPS, OTHER_PURE_OPS, PREDICATES, SCALAR_DIALECTS, SCALAR_OPS

from ..mlir import RELEASES, driver, opt_each
from .scalars import signature_of
from .test_payload_ops import in_payload

TABLE = {name for name in (*SCALAR_OPS, *OTHER_PURE_OPS, *CONSTANT_OPS) if name.startswith(SCALAR_DIALECTS)}


def names_in_program(release: int) -> set[str]:
    """No driver lists its ops. But their names are among the strings of the program, or of its MLIR library."""
    linked = subprocess.run(["ldd", driver(release).resolve()], capture_output=True, text=True, check=True).stdout
    names = set()
    for path in [driver(release), *re.findall(r"=> (\S*/lib(?:MLIR|IREECompiler)\.so\S*)", linked)]:
        with open(path, "rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data:
            for dialect in SCALAR_DIALECTS:
                names.update(map(bytes.decode, re.findall(re.escape(dialect).encode() + rb"[a-z0-9_]+", data)))
    return names


@pytest.mark.parametrize("release", RELEASES)
def test_the_table_has_every_op_of_the_driver_and_no_other(release: int) -> None:
    found = names_in_program(release)
    assert len(found & TABLE) > 100
    answers = opt_each(release, {name: f"{name} ?" for name in found | TABLE})
    known = {name for name, answer in answers.items() if "is unknown" not in str(answer)}
    assert known == {name for name in TABLE if release in NEWER_SCALAR_OPS.get(name, RELEASES)}


_COMPLEX = "complex<f32>"
# The operands, the results, and the types of the custom form.
_SIGNATURES = {
    **dict.fromkeys(["arith.addui_extended", "arith.subui_extended"], (("i32", "i32"), ("i32", "i1"), "{0}, i1")),
    **dict.fromkeys(["arith.mulsi_extended", "arith.mului_extended"], (("i32", "i32"), ("i32", "i32"), "{0}")),
    **dict.fromkeys(["complex.eq", "complex.neq"], ((_COMPLEX, _COMPLEX), ("i1",), "{0}")),
    **{f"math.is{what}": (("f32",), ("i1",), "{0}") for what in ("nan", "inf", "finite", "normal")},
    "arith.flush_denormals": (("f32",), ("f32",), "{0}"),
    "arith.scaling_extf": (("f16", "f16"), ("f32",), "{0}, {1} to {result}"),
    "arith.scaling_truncf": (("f32", "f32"), ("f16",), "{0}, {1} to {result}"),
    "complex.powi": ((_COMPLEX, "i32"), (_COMPLEX,), "{0}, {1}"),
    "complex.bitcast": ((_COMPLEX,), ("i64",), "{0} to {result}"),
    "math.clampf": (("f32", "f32", "f32"), ("f32",), "{0}"),
    "math.sincos": (("f32",), ("f32", "f32"), "{0}"),
}
_TYPES = {"cast": "{0} to {result}", "mixed": "{0}, {1}", "select": "{result}", "create": "{result}"}
# As a keyword, and as an entry.
_ATTRIBUTES = {
    "fastmath": ("fastmath<nnan>", "fastmath = #arith.fastmath<nnan>"),
    "overflowFlags": ("overflow<nsw>", "overflowFlags = #arith.overflow<nsw>"),
    "isExact": ("exact", "isExact"),
    "nonNeg": ("nneg", "nonNeg"),
    "roundingmode": ("upward", "roundingmode = 2 : i32"),
}


def payload(op: str, arguments: str = "%x: f32") -> str:
    return in_payload(op, arguments, "%old", "f32")


def with_op(name: str, words: str = "", old: str = "", new: str = "") -> str:
    """The op in the custom form, with `words` after its operands, and the type `new` in place of `old`."""
    if name in SCALAR_OPS:
        operands, result = signature_of(name)
        results, types = (result,), _TYPES.get(SCALAR_OPS[name].signature, "{0}")
    else:
        operands, results, types = _SIGNATURES[name]
    operands, results = ([new if each == old else each for each in part] for part in (operands, results))
    values = [f"%x{place}" for place in range(len(operands))]
    written = "%x0 to [%x1, %x2]" if name == "math.clampf" else ", ".join(values)
    predicate = "ult, " * (name in PREDICATES)
    op = f"%r:{len(results)} = {name} {predicate}{written} {words} : {types.format(*operands, result=results[0])}"
    return payload(op, ", ".join(map("{}: {}".format, values, operands)))


def on_tensors(op: str, source: str, result: str) -> str:
    operands = f"ins(%a : tensor<4x{source}>) outs(%b : tensor<4x{result}>)"
    return f"func.func @f(%a: tensor<4x{source}>, %b: tensor<4x{result}>) {{\n%0 = {op.format(operands)}\nreturn\n}}\n"


@cache
def payloads() -> list[str]:
    """Each is valid in some release."""
    texts = []
    for name in sorted(TABLE - set(CONSTANT_OPS)):
        texts += [with_op(name), with_op(name, old="i32", new="i0")]
        for attribute, (keyword, entry) in _ATTRIBUTES.items():
            if attribute_releases(name, attribute):
                texts += [with_op(name, keyword), with_op(name, f"{{{entry}}}")]
    texts += [with_op("arith.negf", old="f32", new=type) for type in NEWER_TYPES]
    texts += [
        "!none = vector<2xi0>\n" + with_op("arith.xori", old="i32", new="!none"),
        "#flags = #arith.fastmath<nsz>\n" + with_op("arith.remf", "{fastmath = #flags}"),
        with_op("arith.truncf", "{fastmath = #arith.fastmath<nsz>, roundingmode = 1 : i32}"),
        with_op("arith.remf", "{fastmath = #arith.fastmath<nsz>, mine}"),
        with_op("arith.bitcast", old="f32", new="tf32"),
        with_op("arith.extf", old="f16", new="tf32"),
        payload("%r = arith.constant dense<1> : vector<2xsi8>"),
        payload('%r = "arith.fptosi"(%x) : (f32) -> i0'),
        payload('%r = "arith.extui"(%x) <{nonNeg}> : (i8) -> i32', "%x: i8"),
        payload('"my.region"() ({ %r = math.erfc %x : f32 }) : () -> ()'),
        on_tensors("linalg.map {{ arith.extsi }} {}", "vector<2xi0>", "vector<2xi8>"),
        on_tensors("linalg.map {{ arith.extf }} {}", "tf32", "f32"),
        on_tensors("linalg.copy {} -> tensor<4xi8>", "i0", "i8"),
        on_tensors("linalg.copy {} -> tensor<4xi0>", "i0", "i0"),
    ]
    return sorted(accepted(22, texts) | accepted(24, texts) | accepted(19, texts))


def accepted(release: int, texts: Iterable[str]) -> set[str]:
    answers = opt_each(release, {text: text for text in texts})
    return {text for text, answer in answers.items() if isinstance(answer, str)}


@pytest.mark.parametrize("release", RELEASES)
def test_a_payload_gets_a_warning_just_if_the_target_rejects_it(release: int) -> None:
    target = probe_release(str(driver(release)))
    results = {text: specialize(text, retarget=True, target=target) for text in payloads()}
    assert len(results) > 300
    valid = accepted(release, [*results, *(result.text for result in results.values())])
    assert not [text for text, result in results.items() if text in valid and result.text != text]
    assert not [text for text, result in results.items() if (result.text in valid) == bool(result.report.warnings)]


def test_flags_in_braces_become_keywords_for_any_build_of_23() -> None:
    text = with_op("arith.remf", "{fastmath = #arith.fastmath<nnan>}")
    assert not specialize(text, target=23, only="exp").report.warnings
    result = specialize(text, retarget=True, target=23, verify=True)
    assert result.text == with_op("arith.remf", "fastmath<nnan>")
    assert all(accepted(release, [result.text]) for release in (22, 23))


@pytest.mark.parametrize(
    "text",
    [
        with_op("arith.negf", old="f32", new="f8E5M3FNU"),
        with_op("math.isnan", "fastmath<nsz>"),
        "func.func @f(%a: memref<4xf32>) {\nlinalg.scaled_contract ins(%a : memref<4xf32>)\nreturn\n}\n",
    ],
    ids=["a type", "a keyword", "an op"],
)
def test_what_came_after_the_branch_is_in_23_only_for_a_program_that_has_it(text: str) -> None:
    targets = (23, probe_release(str(driver(23))), 24)
    assert [len(specialize(text, retarget=True, target=each).report.warnings) for each in targets] == [1, 0, 0]


def test_a_rounding_mode_that_the_target_lacks_is_a_warning_and_no_fault_of_the_rewrite() -> None:
    text = with_op("arith.addf", "upward")
    result = specialize(text, retarget=True, target=22, verify=True)
    assert result.text == text
    assert ["'roundingmode' on arith.addf" in each.message for each in result.report.warnings] == [True]


def test_arithmetic_on_vectors_gets_a_warning_where_a_named_op_refuses_it() -> None:
    type = "memref<4xvector<2xi8>>"
    text = f"func.func @f(%a: {type}) {{\nlinalg.add ins(%a, %a : {type}, {type}) outs(%a : {type})\nreturn\n}}\n"
    for release in (20, 21):
        is_warned = bool(specialize(text, retarget=True, target=release).report.warnings)
        assert is_warned == (not accepted(release, [text])) == (release == 21)
