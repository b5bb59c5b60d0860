"""A lit test that passed on its old release passes on the new one after --update-checks, or has a warning."""

import shutil
import subprocess

import pytest

import linalg_specialize as ls

from .mlir import driver

T = "tensor<4x4xf32>"
BINARY = f"ins(%a, %b : {T}, {T}) outs(%a : {T}) -> {T}"
UNARY = f"ins(%a : {T}) outs(%a : {T}) -> {T}"
PACK = f"%a inner_dims_pos = [0, 1] inner_tiles = [2, 2] into %p : {T} -> tensor<2x2x2x2xf32>"
TRANSPOSED = "indexing_maps = [affine_map<(i, j) -> (j, i)>, affine_map<(i, j) -> (i, j)>]"
LONG = "linalg.elementwise kind=#linalg.elementwise_kind"
MUL_AND_SUB = [f"linalg.elemwise_binary {{fun = #linalg.binary_fn<{each}>}} {BINARY}" for each in ("mul", "sub")]


def lit_test(ops, checks):
    body = "".join(f"  %{number} = {op}\n" for number, op in enumerate(ops))
    function = f"func.func @f(%a: {T}, %b: {T}, %p: tensor<2x2x2x2xf32>) {{\n{body}  return\n}}\n"
    return (
        "// RUN: opt %s | FileCheck %s --check-prefixes=CHECK,gpu\n"
        + "".join(f"// {each}\n" for each in checks)
        + function
    )


def passes(release, text, folder):
    (path := folder / "test.mlir").write_text(text)
    printed = subprocess.run([driver(release), path], capture_output=True, check=True).stdout
    checker = shutil.which("FileCheck-22") or "FileCheck"
    command = [checker, path, "--check-prefixes=CHECK,gpu", "--allow-unused-prefixes"]
    return subprocess.run(command, input=printed, capture_output=True).returncode == 0


# fmt: off
CERTAIN = {
    "named": (22, 24, [f"linalg.add {BINARY}"], ["CHECK: %[[R:.+]] = linalg.add ins(%{{.+}}, %{{.+}} :"]),
    "a kind with another name": (22, 24, [f"linalg.max {BINARY}"], ["CHECK: linalg.max", "CHECK-SAME: ins("]),
    "own prefix": (22, 24, [f"linalg.exp {UNARY}"] * 2, ["gpu-COUNT-2: linalg.exp ins"]),
    "two in a line": (22, 24, [f"linalg.sub {BINARY}"], ["CHECK: linalg.sub{{.*}}outs", "CHECK-NOT: linalg.sub"]),
    "attributes": (22, 24, [f"linalg.mul {{note}} {BINARY}"], ["CHECK: linalg.mul {note} ins("]),
    "transposed": (21, 22, [f"linalg.matmul_transpose_b {BINARY}"], ["CHECK: linalg.matmul_transpose_b ins("]),
    "function": (20, 24, MUL_AND_SUB,
                 [f"CHECK: linalg.elemwise_binary {{fun = #linalg.binary_fn<{f}>}} ins" for f in ("mul", "sub")]),
    "long kind": (22, 24, [f"{LONG}<exp> {TRANSPOSED} {UNARY}"], [f"CHECK: {LONG}<exp> indexing_maps = ["]),
    "kind on its own": (22, 24, [f"{LONG}<exp> {UNARY}"],
                        ["CHECK: linalg.elementwise", "CHECK-SAME: kind=#linalg.elementwise_kind<exp>"]),
    "short kind": (24, 22, [f"linalg.elementwise <exp> {UNARY}"], ["CHECK: linalg.elementwise <exp> ins"]),
    "down to a name": (24, 20, [f"linalg.elementwise <add> {BINARY}"], ["CHECK: linalg.elementwise <add> ins"]),
    "pack": (20, 22, [f"tensor.pack {PACK}"], ["CHECK: tensor.pack %{{.*}} inner_dims_pos"]),
}
DOUBTFUL = {
    "literal": (21, 22, [f"linalg.matmul_transpose_b {BINARY}"], ["CHECK{LITERAL}: linalg.matmul_transpose_b ins("]),
    "several ops": (22, 20, [f"{LONG}<exp> {TRANSPOSED} {UNARY}"], [f"CHECK: {LONG}<exp>"]),
    "two functions": (20, 22, MUL_AND_SUB,
                      ["CHECK: linalg.elemwise_binary"]),
    "a kind further on": (24, 20, [f"linalg.elementwise <add> {BINARY}"],
                          ["CHECK: linalg.elementwise", "CHECK-SAME: <add>"]),
    "a regex": (22, 24, [f"linalg.add {BINARY}"], ["CHECK: linalg.{{add|sub}}"]),
    "an escaped dot": (22, 24, [f"linalg.add {BINARY}"], [r"CHECK: {{linalg\.add}}"]),
    "within a regex": (21, 22, [f"linalg.matmul_transpose_b {BINARY}"], ["CHECK: {{x|linalg.matmul_transpose_b}}"]),
    "part of a name": (21, 22, [f"linalg.matmul_transpose_b {BINARY}"], ["CHECK: linalg.matmul_transpose"]),
    "part of a kind": (22, 24, [f"{LONG}<exp> {UNARY}"], ["CHECK: {{.*}}kind<exp>"]),
    "an op that a pass may make": (22, 24, [f"linalg.add {BINARY}"], ["CHECK-NOT: linalg.mul"]),
    "against the new name": (22, 24, [f"linalg.add {BINARY}"], ["CHECK-NOT: linalg.elementwise"]),
    "against one of two that meet": (21, 22, [f"linalg.matmul_transpose_{x} {BINARY}" for x in "ba"],
                                     ["CHECK-NOT: linalg.matmul_transpose_a", "CHECK: func.func"]),
    "an undeclared prefix": (22, 24, [f"linalg.add {BINARY}"], ["BUG: linalg.add crashed here", "CHECK: return"]),
    "a command": (22, 24, [f"linalg.add {BINARY}"], ["RUN: FileCheck --implicit-check-not=linalg.add", "CHECK: @f"]),
}
# fmt: on


@pytest.mark.parametrize(("old", "new", "ops", "checks"), CERTAIN.values(), ids=CERTAIN)
def test_a_certain_check_is_respelled(old, new, ops, checks, tmp_path):
    text = lit_test(ops, checks)
    assert passes(old, text, tmp_path)
    assert not passes(new, ls.specialize(text, retarget=True, target=new).text, tmp_path)
    result = ls.specialize(text, retarget=True, target=new, update_checks=True, verify=True)
    assert not result.report.warnings
    assert passes(new, result.text, tmp_path)
    assert ls.specialize(result.text, retarget=True, target=new, update_checks=True).text == result.text


@pytest.mark.parametrize(("old", "new", "ops", "checks"), DOUBTFUL.values(), ids=DOUBTFUL)
def test_a_doubtful_check_keeps_its_words_and_its_warning(old, new, ops, checks, tmp_path):
    text = lit_test(ops, checks)
    assert passes(old, text, tmp_path)
    result = ls.specialize(text, retarget=True, target=new, update_checks=True)
    assert [warning.line for warning in result.report.warnings] == [2]
    assert result.text.splitlines()[1] == text.splitlines()[1]


def test_a_check_may_stand_in_another_part():
    text = lit_test([], ["CHECK: linalg.sub"]) + "// -----\n" + lit_test([f"linalg.sub {BINARY}"], [])
    assert "CHECK: linalg.elementwise <sub>" in ls.specialize(text, retarget=True, target=24, update_checks=True).text


def test_checks_that_come_to_read_alike_are_respelled_with_a_warning(tmp_path):
    names = [f"linalg.matmul_transpose_{each}" for each in "ab"]
    text = lit_test([f"{name} {BINARY}" for name in names], [f"CHECK: {name}" for name in names])
    result = ls.specialize(text, retarget=True, target=22, update_checks=True)
    assert passes(22, result.text, tmp_path)
    assert ["now also matches" in each.message for each in result.report.warnings] == [True, True]


def test_checks_on_the_generic_form_are_left():
    text = lit_test([f"linalg.add {BINARY}"], ["CHECK: linalg.add"]).replace("opt %s", "opt --mlir-print-op-generic")
    result = ls.specialize(text, retarget=True, target=24, update_checks=True)
    assert "CHECK: linalg.add" in result.text
    assert len(result.report.warnings) == 1


def test_prose_is_no_check():
    text = lit_test([f"linalg.add {BINARY}"], ["Example: linalg.add", "NOTE: linalg.add", "see linalg.add"])
    assert ls.specialize(text, retarget=True, target=24, update_checks=True).text.count("linalg.add") == 3


def script(*names):
    listed = ", ".join(f'"{name}"' for name in names)
    return f"""module attributes {{transform.with_named_sequence}} {{
  transform.named_sequence @__transform_main(%root: !transform.any_op {{transform.readonly}}) {{
    %found = transform.structured.match ops{{[{listed}]}} in %root : (!transform.any_op) -> !transform.any_op
    transform.print %found : !transform.any_op
    transform.yield
  }}
}}
"""


@pytest.mark.parametrize("others", [[], [f"linalg.sub {BINARY}"]], ids=["alone", "beside another kind"])
def test_a_script_matches_the_same_ops(others):
    text = lit_test([f"linalg.add {BINARY}", *others], []) + script("linalg.add")
    result = ls.specialize(text, retarget=True, target=24, update_checks=True, verify=True)
    assert not result.report.warnings
    command = [driver(24), "--transform-interpreter", "-o", "/dev/null"]
    matched = subprocess.run(command, input=result.text, capture_output=True, text=True, check=True).stdout
    assert (matched.count("elementwise <add>"), matched.count("<sub>")) == (1, 0)


@pytest.mark.parametrize(
    ("other", "names"),
    [(f"{LONG}<add> {BINARY}", ["linalg.add"]), (f"linalg.sub {BINARY}", ["linalg.add", "linalg.fill"])],
    ids=["an op of its new kind", "a match of several names"],
)
def test_a_script_that_would_match_more_keeps_its_warning(other, names):
    text = lit_test([f"linalg.add {BINARY}", other], []) + script(*names)
    result = ls.specialize(text, retarget=True, target=24, update_checks=True)
    assert result.text.endswith(script(*names))
    assert ["this script still matches linalg.add" in each.message for each in result.report.warnings] == [True]


@pytest.mark.parametrize(
    ("op", "match", "words"),
    [
        (f"linalg.add {BINARY}", 'ops{["linalg.elementwise"]}', "now also the former linalg.add"),
        (f"linalg.add {BINARY}", 'attributes {tag = "linalg.add"}', "still matches"),
        (f"linalg.add {BINARY}", 'ops{["linalg.mul"]}', "which LLVM 24 lacks"),
        (f"linalg.matmul_transpose_a {BINARY}", 'ops{["linalg.matmul_transpose_a"]}', "still matches"),
        (MUL_AND_SUB[0], 'ops{["linalg.elemwise_binary"]} attributes {fun = #linalg.binary_fn<mul>}', "still matches"),
    ],
)
def test_a_match_that_cannot_stay_as_it_was_gets_a_warning(op, match, words):
    ending = script("x").replace('ops{["x"]}', match)
    result = ls.specialize(lit_test([op], []) + ending, retarget=True, target=24, update_checks=True)
    assert result.text.endswith(ending)
    assert [words in each.message for each in result.report.warnings] == [True]


def test_a_type_alias_is_respelled_with_its_match():
    typed = (
        script("linalg.add")
        .replace("-> !transform.any_op", "-> !add")
        .replace("%found : !transform.any_op", "%found : !add")
    )
    text = '!add = !transform.op<"linalg.add">\n' + lit_test([f"linalg.add {BINARY}"], []) + typed
    result = ls.specialize(text, retarget=True, target=24, update_checks=True)
    command = [driver(24), "--transform-interpreter", "-o", "/dev/null"]
    matched = subprocess.run(command, input=result.text, capture_output=True, text=True, check=True).stdout
    assert "elementwise <add>" in matched
