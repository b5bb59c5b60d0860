"""Valid input that few people write, where the obvious rewrite is wrong or the obvious reading refuses it."""

import pytest

from linalg_specialize import SpecializeError, specialize

from .ops import EXP, MULTIPLY_ADD, TWO_RESULTS, fate, function, generic
from .programs import program


def copy_through(index, source, output):
    return function(generic("i", [f"{source}: {index}"], f"{output}: i", "", result="%a", kind="memref"))


@pytest.mark.parametrize("index", ["3 - (3 - i)", "-(-1 - i) - 1", "(i * 2 - 1) ceildiv 2", "i * 2 - i"])
@pytest.mark.parametrize("extents", [("?", "?"), ("8", "4")])
def test_an_index_that_mlir_may_not_fold_need_not_cover_its_axis(index, extents):
    assert fate(copy_through(index, *extents)) == "maps"


@pytest.mark.parametrize("index", ["(i + 1) - 1", "(i * 2) floordiv 2", "1 * i + 0"])
def test_an_index_that_mlir_folds_covers_its_axis(index):
    assert fate(copy_through(index, "?", "?")) == "linalg.copy"


def test_an_index_that_overflows_is_refused():
    with pytest.raises(SpecializeError, match="overflows"):
        specialize(copy_through(f"i * {2**62} * 4 + i", "?", "?"))


@pytest.mark.parametrize(
    ("kind", "loops", "expected"),
    [("memref", "ijk", "linalg.matmul"), ("memref", "kij", "operands"), ("tensor", "kij", "linalg.matmul")],
)
def test_a_buffer_that_is_read_while_it_is_written_keeps_its_order_of_loops(kind, loops, expected):
    op = generic(loops, ["3x3: i, k", "3x3: k, j"], "3x3: i, j", MULTIPLY_ADD, kind=kind)
    text = function(op._replace(text=op.text.replace("%A", "%O")))
    assert fate(text, skip="contract") == expected


@pytest.mark.parametrize("spelling", ["%O#0", "%O #0", "%O#00"])
def test_a_buffer_is_known_under_every_spelling_of_its_name(spelling):
    op = generic("kij", ["3x3: i, k", "3x3: k, j"], "3x3: i, j", MULTIPLY_ADD, kind="memref")
    assert fate(op.text.replace("%A", spelling), skip="contract") == "operands"
    assert fate(op.text.replace("%A", "%O#1"), skip="contract") == "linalg.matmul"


@pytest.mark.parametrize(
    ("source", "output", "body"),
    [
        ("3x1x3: i, 0, j", "3x1x3: j, u, i", "%r = math.exp %a : f32"),
        ("1x3x1x3: 0, i, u, j", "1x3x1x3: u, j, 0, i", ""),
    ],
)
def test_a_collapsed_view_does_not_hide_that_a_buffer_is_read_while_it_is_written(source, output, body):
    op = generic("uij", [source], output, body, result="%r" if body else "%a", kind="memref")
    assert fate(op.text, emit="best").startswith("linalg.")
    in_place = op.text.replace("%A", "%O")
    if body:  # linalg.elementwise can keep the loops as they are
        assert "affine_map<(d0, d1, d2) -> (d2, d0, d1)>] ins(%O" in specialize(in_place, emit="best").text
    else:
        assert fate(in_place, emit="best") == "operands"


def test_an_update_in_place_may_run_in_any_order():
    op = generic("ij", ["3x3: j, i"], "3x3: j, i", "%r = math.exp %a : f32", kind="memref")
    assert fate(function(op._replace(text=op.text.replace("%A", "%O")))) == "linalg.exp"


def test_a_strided_collapse_is_not_reused_for_other_extents():
    def matvec(columns):
        op = generic("ik", [f"1x{columns}: 0, k", f"3x{columns}: i, k"], "3: i", MULTIPLY_ADD, kind="memref")
        return function(op).replace(f"<1x{columns}xf32>", f"<1x{columns}xf32, strided<[8, 1]>>")

    report = specialize(matvec(8) + matvec(4), target=19).report
    assert [op.result for op in report.ops] == [
        "linalg.matvec",
        "linalg.matmul_transpose_b",
    ]  # which needs no view of %A


def test_a_batch_matmul_in_the_generic_form_fits_llvm_20_without_maps():
    text = """
    "linalg.batch_matmul"(%A, %A, %O) <{operandSegmentSizes = array<i32: 2, 1>}> ({
    ^bb0(%a: f32, %b: f32, %o: f32):
      %p = arith.mulf %a, %b : f32
      %r = arith.addf %o, %p : f32
      linalg.yield %r : f32
    }) : (memref<2x3x3xf32>, memref<2x3x3xf32>, memref<2x3x3xf32>) -> ()"""
    assert fate(text, retarget=True, target=20) == "unchanged"


@pytest.mark.parametrize(("target", "expected"), [(22, "release"), (23, "linalg.generic"), (24, "unchanged")])
def test_retargeting_writes_no_payload_op_that_the_target_lacks(target, expected):
    text = "linalg.copy ins(%a : memref<3xf16>) outs(%b : memref<3xbf16>)"
    assert fate(text, retarget=True, target=target) == expected
    assert bool(specialize(text, retarget=True, target=target).report.warnings) == (expected == "release")


@pytest.mark.parametrize("shape", ["vector<4x{}>", "vector<{}>", "vector<2x[4]x{}>", "tensor<?x{}>"])
def test_a_comparison_of_shaped_values_gives_shaped_booleans(shape):
    indices, booleans = shape.format("index"), shape.format("i1")
    dead = f"%c = arith.cmpi eq, %v, %v : {indices}; %d = arith.select %c, %v, %v : {booleans}, {indices}"
    assert fate(function(generic("i", ["4: i"], "4: i", dead, result="%a"))) == "linalg.copy"


def test_a_width_with_a_leading_zero_is_that_width():
    assert fate(function(generic("i", ["4xi01: i"], "4xi01: i", "%r = arith.addi %a, %a : i01"))) == "payload"
    assert fate(function(generic("i", ["4xi08: i"], "4xi8: i", "", result="%a"))) == "linalg.copy"


def test_an_iter_arg_of_the_same_name_does_not_hide_a_later_use():
    earlier = """scf.execute_region {
      %l = scf.for %i = %n to %n step %n iter_args(%r = %x) -> tensor<4xf32> { scf.yield %r : tensor<4xf32> }
      "test.use"(%r#1) : (tensor<4xf32>) -> ()
    }
    """
    assert fate(TWO_RESULTS) == "linalg.exp"
    assert fate(earlier + TWO_RESULTS) == "several-results"


def test_a_mended_use_does_not_run_into_the_next_word():
    text = TWO_RESULTS.replace("%r#0", "%r#1") + "my.move %r#1into %r#1[%i]"
    assert specialize(text).text.endswith("my.move %r into %r[%i]")


def test_a_use_is_not_mended_inside_an_attribute():
    attribute = "mine = #my.note<%r#1>"
    user = generic("i", ["4: i"], "4: i", "%e = math.exp %a : f32", result="%e", attributes=f", {attribute}")
    output = specialize(TWO_RESULTS.replace("%r#0", "%x") + user.text.replace("%A", "%r#1")).text
    assert f"linalg.exp {{{attribute}}} ins(%r :" in output


def test_an_op_that_uses_its_own_result_stays():
    assert fate(TWO_RESULTS.replace("ins(%x", "ins(%r#1"), split_payloads=True) == "several-results"


def test_a_result_count_may_be_hexadecimal():
    text = TWO_RESULTS.replace("%r:2", "%r:0x2")
    assert specialize(text).text == specialize(TWO_RESULTS).text


@pytest.mark.parametrize("mask", ["vector.mask %k {", '"vector.mask"(%k) ({', "vector.mask %k // lanes: 4\n{"])
def test_no_op_is_added_inside_a_mask(mask):
    fill = generic("i", [], "4: i", "%r = arith.constant 1.0 : f32")
    end = "})" if '"' in mask else "}"
    assert fate(f"{mask} {fill.text} {end}", target=19) == "one-to-one"
    assert fate(f"{mask} {EXP.text} {end}", target=19) == "linalg.exp"
    assert fate(f"{mask} {end}\nscf.if %c {{ {fill.text} }}", target=19) == "linalg.fill"


def test_a_comment_that_names_a_mask_is_no_mask():
    fill = generic("i", [], "4: i", "%r = arith.constant 1.0 : f32")
    assert fate(f"scf.execute_region // as vector.mask %k\n{{ {fill.text} }}", target=19) == "linalg.fill"


def test_a_less_than_sign_in_the_last_line_is_no_sign_of_truncation():
    text = "func.func @f(%a: i32) { my.assert %a < %a return }"
    assert specialize(text).text == text


@pytest.mark.parametrize("use", ["%r#1", "%r#01", "%r #1", "%r // why\n#1"])
@pytest.mark.parametrize("name", ["%r", "%r" + "e" * 300], ids=["short", "long"])
@pytest.mark.parametrize("gap", [0, 300_000])
def test_a_use_counts_however_it_is_spelled_and_however_far_it_is(use, name, gap):
    text = f'{TWO_RESULTS}{" " * gap}"test.use"({use}) : (tensor<4xf32>) -> ()'
    assert fate(text.replace("%r", name)) == "several-results"


def test_a_use_in_the_next_function_is_of_another_value():
    text = f"func.func @f() {{ {TWO_RESULTS} }}\nfunc.func @g() {{ %r:2 = my.pair my.use %r#1 }}"
    assert fate(text) == "linalg.exp"


@pytest.mark.parametrize("matcher", ["operation", "pdl.operation"])
def test_a_pdl_pattern_that_names_a_generic_is_no_generic(matcher):
    pattern = f'pdl.pattern : benefit(1) {{ %0 = {matcher} "linalg.generic"(%args : !pdl.range<value>) }}\n'
    assert [op.result for op in specialize(pattern + function(EXP)).report.ops] == ["linalg.exp"]


def test_llvm_19_gets_the_attributes_before_the_operands():
    operands = "ins(%a : memref<3xi8>) outs(%b : memref<3xi32>)"
    text = f"linalg.copy {operands} {{mine}}"
    assert specialize(text, retarget=True, target=19).text == f"linalg.copy {{mine}} {operands}"
    assert specialize(text, retarget=True, target=20).text == text


@pytest.mark.parametrize(
    "options", [{"sources": "all", "emit": "best"}, {"sources": "category", "emit": "named", "retarget": True}]
)
def test_one_run_reaches_a_named_op_of_another_function(options):
    text = """%one = arith.constant 1.0 : f32
    linalg.elemwise_binary {fun = #linalg.binary_fn<div>} ins(%one, %a : f32, memref<3xf32>) outs(%b : memref<3xf32>)"""
    assert fate(text, target=22, **options) == "linalg.reciprocal"


def test_a_kind_may_be_the_whole_attribute_with_no_keyword():
    text = "linalg.elementwise #linalg.elementwise_kind<exp> ins(%a : memref<3xf32>) outs(%b : memref<3xf32>)"
    assert specialize(text, retarget=True, target=24).text == text
    assert specialize(text, retarget=True, target=23).text == text.replace("#", "kind=#")


def test_a_transpose_of_unit_axes_does_not_hide_a_named_op():
    text = program("a c: tensor<1x1x5xi32>", "r = c[i, j, k] <- addi(a[j, i, k], a[i, j, k])")
    assert "linalg.add\nins(%a, %a" in specialize(text, emit="best", verify=True).text
    longer = text.replace("1x1x5", "2x2x5")
    assert "linalg.elementwise" in specialize(longer, emit="best", verify=True).text
