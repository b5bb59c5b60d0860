"""A fill may reach an op that --canonicalize then breaks by many ways. tests/reference asks MLIR for the folds."""

import pytest

from linalg_specialize import specialize

from .programs import program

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
