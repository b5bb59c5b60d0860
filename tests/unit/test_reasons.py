"""A reason names the real obstacle, in the user's own names, and suggests only what works."""

import pytest

from linalg_specialize import specialize

from .. import corpus
from .ops import MULTIPLY_ADD, function, generic

CHAIN = generic("i", ["4: i"], "4: i", "%e = math.exp %a : f32; %r = arith.negf %e : f32")
BIAS = generic("ij", ["2x4: i, j", "4: j"], "2x4: i, j", "%r = arith.addf %a, %b : f32")
ADD_TWO = "%two = arith.constant 2.0 : f32; %r = arith.addf %a, %two : f32"
RELU = "%t = arith.cmpf ugt, %a, %s : f32; %r = arith.select %t, %a, %s : f32"
SUM = "%r = arith.addf %o, %a : f32"


def reason(op, **options):
    return specialize(function(op), **options).report.ops[0].reason.message


@pytest.mark.parametrize(
    ("op", "options", "clue"),
    [
        (CHAIN, {}, "--split-payloads would convert it"),
        (BIAS, {"only": "add"}, "it needs linalg.broadcast,"),
        (generic("i", ["4: i"], "4: i", ADD_TWO, kind="memref"), {}, "it reads a scalar"),
        (generic("i", ["4: i"], "4: i", RELU), {}, "differs from a maximum or a minimum on NaN"),
        (generic("ijk", ["2x3x4: i, j, k"], "3x2: j, i", SUM, kind="memref"), {}, "into %O[d1, d0]"),
        (
            generic("ick", ["2x9: c, i * 2 + k", "3x2: k, c"], "4x2: i, c", MULTIPLY_ADD, kind="memref"),
            {},
            "the layout",
        ),
    ],
)
def test_it_names_the_obstacle(op, options, clue):
    assert clue in reason(op, **options)


@pytest.mark.parametrize("options", [{"one_to_one": True}, {"only": "exp"}])
def test_it_suggests_no_flag_that_another_defeats(options):
    assert "would convert" not in reason(CHAIN, **options)


def elementwise(body, types=("f32", "f32"), **settings):
    *inputs, output = (f"4x{each}: i" for each in types)
    return generic("i", inputs, output, body, **settings)


def row_sum(body, input_count=1):
    return generic("ij", ["2x4: i, j"] * input_count, "2: i", f"{body}; %r = arith.addf %o, %t : f32")


def matmul(body):
    return generic("ijk", ["2x4: i, k", "4x3: k, j"], "2x3: i, j", body)


AT_LEAST = "%t = arith.cmpf olt, %a, %s : f32; %r = arith.select %t, %s, %a : f32"
CLAMP = AT_LEAST.replace("%r", "%m") + "; %u = arith.cmpf ogt, %m, %b : f32; %r = arith.select %u, %b, %m : f32"
QUANTIZE = "%d = arith.divf %a, %s : f32; %e = math.roundeven %d : f32; %r = arith.fptosi %e : f32 to i8"
COMPARE_CAST = "%w = arith.extf %a : f16 to f32; %r = arith.cmpf oeq, %w, %s : f32"
INT4_MASK = "%m = arith.constant 15 : i8; %r = arith.andi %a, %m : i8"
CONVOLUTION = generic("ik", ["9: i * 2 + k", "3: k"], "4: i", MULTIPLY_ADD)


@pytest.mark.parametrize(
    ("op", "options", "code", "message"),
    [
        (
            elementwise(QUANTIZE, ("f32", "i8")),
            {},
            "several-ops",
            "%e = math.roundeven rounds ties to even, and linalg.round rounds them away from zero,"
            " so its chain of 3 ops cannot be split",
        ),
        (
            elementwise(COMPARE_CAST, ("f16", "i1")),
            {},
            "several-ops",
            "no named or category op computes %r = arith.cmpf oeq, so its chain of 2 ops cannot be split",
        ),
        (
            elementwise(COMPARE_CAST, ("f16", "i1"), kind="memref"),
            {},
            "several-ops",
            "no named or category op computes %r = arith.cmpf oeq",
        ),
        (elementwise(INT4_MASK, ("i8", "i8")), {}, "payload", "no named or category op computes %r = arith.andi on i8"),
        (
            matmul(MULTIPLY_ADD.replace("addf", "subf")),
            {},
            "payload",
            "not linalg.matmul: %r = arith.subf would have to be arith.addf",
        ),
        (
            matmul("%p = arith.mulf %a, %b : f32; %q = arith.mulf %p, %a : f32; %r = arith.addf %o, %q : f32"),
            {},
            "payload",
            "not linalg.matmul: %p = arith.mulf stands between %B and the product",
        ),
        (
            row_sum("%t = arith.negf %a : f32"),
            {},
            "several-ops",
            "it accumulates %t = arith.negf, and no single op both computes and reduces that;"
            " --split-payloads would convert it",
        ),
        (
            row_sum("%d = arith.subf %a, %b : f32; %t = math.exp %d : f32", input_count=2),
            {},
            "several-ops",
            "it accumulates %t = math.exp, and no single op both computes and reduces that;"
            " --split-payloads would convert it",
        ),
        (
            generic("i", ["4xindex: i"] * 2, "4xindex: i", "%r = arith.addi %a, %b : index"),
            {"target": 24},
            "element-type",
            "not linalg.elementwise add: LLVM 24 has no add on index elements; --target 20 would convert it",
        ),
    ],
)
def test_it_blames_the_op_that_is_in_the_way(op, options, code, message):
    assert specialize(function(op), **options).report.ops[0].reason == (code, message)


def test_it_blames_the_mode_where_nothing_else_is_in_the_way():
    message = reason(CONVOLUTION, emit="category")
    assert message.startswith("it needs linalg.depthwise_conv_1d_nwc_wc,")
    assert message.endswith("which --emit category does not write; --emit best would convert it")


@pytest.mark.parametrize(
    ("op", "options"),
    [(elementwise(AT_LEAST), {}), (elementwise(CLAMP, ["f32"] * 3), {"split_payloads": True})],
)
def test_a_clamp_names_the_fast_math_that_converts_it(op, options):
    flags = "--fastmath nnan,nsz" + " --split-payloads" * bool(options)
    assert reason(op).endswith(f"; {flags} would convert it")
    assert specialize(function(op), fastmath="nnan,nsz", **options).report.ops[0].result


def test_a_relu_on_sparse_tensors_blames_their_encoding():
    relu = elementwise("%z = arith.constant 0.0 : f32; " + RELU.replace("%s", "%z"))
    text = function(relu).replace("tensor<4xf32>", 'tensor<4xf32, "sparse">')
    assert "on tensors with an encoding" in specialize(text).report.ops[0].reason.message


def test_a_named_op_without_a_formula_has_a_reason():
    text = """func.func @noise(%low: f64, %high: f64, %seed: i32, %m: memref<2x3xf32>) {
      linalg.fill_rng_2d ins(%low, %high, %seed : f64, f64, i32) outs(%m : memref<2x3xf32>)
      return
    }"""
    (op,) = specialize(text, emit="generic", sources="all").report.ops
    assert op.reason == ("unread", "the tool has no formula for this linalg.fill_rng_2d")


@pytest.mark.parametrize(
    ("case", "clue"),
    [
        ("softmax_max_minus_input", "it subtracts the input from the maximum"),
        ("softmax_max_of_another_tensor", "the maximum of another tensor"),
        ("softmax_max_seeded_with_zero", "its maximum starts from 0,"),
        ("softmax_sum_seeded_with_one", "its sum starts from 1,"),
        ("softmax_sum_widened_then_narrowed", "it sums in f32, and divides in f16"),
        ("log_softmax_broadcasts_written_out", "it takes a logarithm"),
    ],
)
def test_a_near_softmax_says_what_differs(case, clue):
    (path,) = (path for path in corpus.CHAINS if corpus.name(path) == case)
    notes = [note for op in specialize(corpus.read(path), raise_=True).report.ops for note in op.notes]
    assert any(note.startswith("not linalg.softmax: ") and clue in note for note in notes)
