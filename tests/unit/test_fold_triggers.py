"""A fill may reach an op that --canonicalize then breaks by many ways. tests/reference asks MLIR for the folds."""

import pytest

from linalg_specialize import specialize

from .programs import program, softmax_lines

NARROW, WIDE = "tensor<4xi8>", "tensor<4xi32>"
ARGUMENTS = f"x o: {NARROW}; w: {WIDE}; s: i8; n: i32; p: i1; k: index"
FILL = f"%f = linalg.fill ins(%s : i8) outs(%o : {NARROW}) -> {NARROW}"


def codes(*lines, **options):
    return [op.result or op.reason.code for op in specialize(program(ARGUMENTS, *lines), **options).report.ops]


@pytest.mark.parametrize(
    "way",
    [
        [f"%v = arith.select %p, %f, %x : {NARROW}"],
        [f"%v = arith.addi %f, %x : {NARROW}"],
        [f"%v = tensor.insert_slice %f into %x[0] [4] [1] : {NARROW} into {NARROW}"],
        [f"%v = scf.if %p -> {NARROW} {{ scf.yield %f : {NARROW} }} else {{ scf.yield %x : {NARROW} }} // {NARROW}"],
    ],
)
def test_no_copy_casts_what_may_fold_to_a_fill(way):
    cast = 'r = w[i] <- extsi(v[i], "i32")'
    assert codes(FILL, *way, cast, target=22) == ["fold"]
    assert codes(f"%f = arith.constant dense<1> : {NARROW}", *way, cast, target=22) == ["linalg.copy"]


@pytest.mark.parametrize(("stride", "result"), [(1, "linalg.fill"), (2, "fold"), (11, "fold")])
def test_no_fill_is_named_where_a_pad_may_be_inserted_with_strides(stride, result):
    lines = ["%b = tensor.empty() : tensor<44xi8>", "f = b[i] <- s", "%g = arith.select %p, %f, %b : tensor<44xi8>"]
    insertion = f"%r = tensor.insert_slice %x into %g[0] [4] [{stride}] : {NARROW} into tensor<44xi8>"
    assert codes(*lines, insertion, target=22) == [result]


def test_of_two_casts_of_an_argument_only_one_is_a_copy_if_the_first_narrows():
    assert codes('t = o[i] <- trunci(w[i], "i8")', 'r = w[i] <- extsi(t[i], "i32")') == ["linalg.copy", "fold"]
    assert codes('t = w[i] <- extsi(x[i], "i32")', 'r = o[i] <- trunci(t[i], "i8")') == ["linalg.copy"] * 2


def test_an_op_is_tried_again_once_raising_has_taken_the_trigger_away():
    lines = ['t = o[i] <- trunci(w[i], "i8")', f"%c = linalg.copy ins(%t : {NARROW}) outs(%w : {WIDE}) -> {WIDE}"]
    text = program(f"{ARGUMENTS}; z: tensor<i32>", *lines, "r = z[()] <- addi(out, c[I])")
    assert specialize(text).report.ops[0].reason.code == "fold"
    raised = specialize(text, raise_=True, verify=True).text
    assert "linalg.generic" not in raised
    assert specialize(raised, raise_=True).text == raised


def test_a_softmax_gets_its_sizes_from_its_input_if_an_axis_may_become_static():
    text = program(
        "given: tensor<3x?xf32>; e: tensor<?xf32>",
        "%x = tensor.cast %given : tensor<3x?xf32> to tensor<?x?xf32>",
        "%three = arith.constant 3 : index",
        "%z = tensor.empty(%three, %three) : tensor<?x?xf32>",
        *softmax_lines("z"),
    )
    raised = specialize(text, raise_=True, verify=True).text
    assert "linalg.softmax" in raised and raised.count("tensor.dim %x") == 2
    assert "linalg.softmax" not in specialize(text, raise_=True, one_to_one=True).text


def test_a_softmax_may_write_over_its_input():
    text = program(
        "x: tensor<?x?xf32>; e: tensor<?xf32>",
        *softmax_lines("x"),
    )
    assert "linalg.softmax" in specialize(text, raise_=True, verify=True).text
