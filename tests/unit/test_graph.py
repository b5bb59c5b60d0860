"""Names, scopes and the text around an op, where a guess from patterns would disagree with MLIR."""

import pytest

from linalg_specialize import parse, specialize

from .ops import MULTIPLY_ADD, TWO_RESULTS, fate, function, generic

RECIPROCAL = generic("i", ["4: i"], "4: i", "%r = arith.divf %one, %a : f32").text
FILL = generic("i", [], "4: i", "%r = arith.constant 1.0 : f32", kind="memref")
ONE = "%one = arith.constant 1.0 : f32\n"


@pytest.mark.parametrize(
    ("before", "expected"),
    [
        ("vector.print", "one-to-one"),
        ('gpu.printf "hi"', "one-to-one"),
        ("vector.print // of nothing : f32", "one-to-one"),
        ("vector.print %s : f32", "linalg.fill"),
        ("vector.print loc(unknown)", "linalg.fill"),
        ('"test.op"() : () -> ()', "linalg.fill"),
    ],
)
def test_an_added_op_does_not_become_the_operand_of_the_op_before(before, expected):
    assert fate(function(FILL._replace(text=f"{before}\n{FILL.text}"))) == expected


@pytest.mark.parametrize("name", ["linalg.generic", "linalg.matmul", "arith.constant"])
@pytest.mark.parametrize("result", ["%r = ", ""])
def test_a_string_before_the_operands_of_another_op_is_no_op(name, result):
    text = f'func.func @f(%a: f32) {{\n  {result}emitc.call_opaque "{name}"(%a) : (f32) -> f32\n  return\n}}\n'
    result = specialize(text, sources="all")
    assert (result.text, result.report.ops, result.report.warnings) == (text, (), ())


@pytest.mark.parametrize(
    ("opening", "expected"),
    [
        ("scf.if %flag {", "linalg.reciprocal"),
        ("test.region {", "linalg.reciprocal"),
        ("test.isolated(%x) = (%one: f32) {", "linalg.div"),
        ("test.isolated(%x) attributes {tensor.tag} = (%one: f32) {", "linalg.div"),
        ("test.isolated %one {", "linalg.div"),
        ("test.isolated {\n^bb0(%one: f32):", "linalg.div"),
        ("func.func @inner(%one: f32) {", "linalg.div"),
    ],
)
def test_a_constant_is_unknown_in_a_region_that_may_bind_its_name(opening, expected):
    assert fate(f"func.func @f() {{\n{ONE}{opening}\n{RECIPROCAL}\n}}\nreturn\n}}\n") == expected


@pytest.mark.parametrize(
    ("operand", "constant", "expected"),
    [
        ("4: i", "dense<1.0> : tensor<4xf32>", "linalg.reciprocal"),
        (":", "dense<1.0> : tensor<f32>", "linalg.reciprocal"),
        ("4: i", "dense<[1.0, 1.0, 1.0, 2.0]> : tensor<4xf32>", "linalg.div"),
        ("4: i", "dense<2.0> : tensor<4xf32>", "linalg.div"),
    ],
)
def test_a_splat_or_a_rank_0_tensor_is_a_known_constant(operand, constant, expected):
    op = generic("i", [operand, "4: i"], "4: i", "%r = arith.divf %a, %b : f32")
    assert fate(f"%A = arith.constant {constant}\n{op.text}\n") == expected


@pytest.mark.parametrize("alias", ["#0", "#a", "#a-1", "#$"])
def test_an_alias_that_is_defined_anew_means_the_new_thing(alias):
    op = generic("ij", ["2x2: j, i"], "2x2: i, j", "", result="%a")
    text = function(op).replace("affine_map<(i, j) -> (j, i)>", alias)
    parts = [f"{alias} = affine_map<(i, j) -> ({results})>\n{text}" for results in ("i, j", "j, i")]
    ops = specialize("// -----\n".join(parts)).report.ops
    assert [op.result for op in ops] == ["linalg.copy", "linalg.transpose"]


@pytest.mark.parametrize("note", ["#note", '"was %A"'])
def test_a_name_within_a_string_is_not_renamed(note):
    first = generic("i", ["4: i"], "4: i", "", result="%a", kind="memref", attributes=f", note = {note}").text
    second = first.replace("ins(%A", "ins(%X")
    output = specialize(f'#note = "was %A"\n{first}\n{second}\n').text
    assert "linalg.generic" not in output
    assert output.count(f"{{note = {note}}}") == 2


def test_a_block_argument_of_an_earlier_op_is_no_use_of_a_later_result():
    earlier = """%m = linalg.map ins(%x : tensor<4xf32>) outs(%x : tensor<4xf32>) (%r: f32, %init: f32) {
      %e = math.exp %r : f32
      linalg.yield %e : f32
    }\n"""
    assert fate(earlier + TWO_RESULTS.replace("%r#0", "%r#1"), sources="all") == "linalg.copy"


def test_the_result_that_remains_is_used_without_a_number():
    assert '"test.use"(%r)' in specialize(TWO_RESULTS).text
    assert '"test.use"(%r)' in specialize(TWO_RESULTS.replace("%r#0", "%r#1")).text


def test_a_loop_may_start_from_a_value_that_is_defined_later_in_the_text():
    loop = "%w = affine.for %j = 0 to 4 iter_args(%k = %r#1) -> tensor<4xf32> { affine.yield %r#1 : tensor<4xf32> }"
    definition = TWO_RESULTS.partition('"test.use"')[0]
    text = f"func.func @f() {{\ncf.br ^define\n^use:\n{loop}\nreturn\n^define:\n{definition}\ncf.br ^use\n}}"
    assert loop.replace("%r#1", "%r") in specialize(text, verify=True).text


def test_a_result_whose_only_user_drops_it_is_unused_in_the_same_run():
    user = generic("i", ["4: i", "4: i"], "4: i", "%t = math.tanh %a : f32", result="%t").text.replace("%B", "%r#1")
    text = f'{TWO_RESULTS}{user}\n"test.use"(%0) : (tensor<4xf32>) -> ()\n'
    assert [op.result for op in specialize(text).report.ops] == ["linalg.exp", "linalg.tanh"]


def test_an_idiom_keeps_its_spelling_on_a_tensor_with_an_encoding():
    body = "%z = arith.constant 0.0 : f32; %c = arith.cmpf ugt, %a, %z : f32; %r = arith.select %c, %a, %z : f32"
    dense = function(generic("i", ["4: i"], "4: i", body))
    sparse = "#sparse = #sparse_tensor.encoding<{map = (i) -> (i : compressed)}>\n"
    sparse += dense.replace("4xf32>", "4xf32, #sparse>")
    assert fate(dense, emit="best") == "linalg.elementwise"
    assert specialize(sparse, emit="best").text == sparse


@pytest.mark.parametrize("rows", ["?", "0"])
def test_a_split_reads_a_row_that_may_be_missing_only_within_the_loop_over_rows(rows):
    body = "%e = math.exp %a : f32; %r = arith.subf %o, %e : f32"
    text = function(generic("ij", [f"{rows}x5: 0, j"], f"{rows}x5: i, j", body))
    exp, _ = parse(specialize(text, emit="best", split_payloads=True).text)
    assert len(exp.iterators) == 2


@pytest.mark.parametrize("only", [[], ["mul,reduce,broadcast,transpose"]])
def test_a_contraction_is_never_split_into_a_product_and_a_sum(only):
    op = generic("btkhd", ["8x5x9: b, t, d", "9x2x3: d, k, h"], "8x5x2x3: b, t, k, h", MULTIPLY_ADD)
    result = specialize(function(op), split_payloads=True, only=only)
    assert result.report.ops[0].result == (None if only else "linalg.matmul")


def test_an_idiom_is_found_over_two_inputs_that_read_the_same_element():
    body = "%x = arith.cmpi sgt, %a, %b : i32; %r = arith.select %x, %c, %b : i32"
    text = generic("i", ["4xi32: i"] * 3, "4xi32: i", body).text
    assert fate(text.replace("%C", "%A")) == "linalg.max"
    assert fate(text) == "several-ops"


def test_an_idiom_is_found_over_a_repeated_cast():
    casts = "%e = arith.extsi %a : i8 to i32; %f = arith.extsi %a : i8 to i32"
    body = f"{casts}; %x = arith.cmpi sgt, %e, %o : i32; %r = arith.select %x, %f, %o : i32"
    op = generic("nwck", ["1x4x2xi8: n, w + k, c", "2xi8: k"], "1x3x2xi32: n, w, c", body)
    assert fate(function(op)) == "linalg.pooling_nwc_max"
