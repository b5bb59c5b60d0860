"""What --explain says of cost, of raising, and of the filters."""

import re

import pytest

from .running import create, run
from .samples import DEFAULT_OPTIONS, GENERIC, STAYING_OP, function

BIAS = b"""\
#all = affine_map<(i, j) -> (i, j)>
#row = affine_map<(i, j) -> (j)>
func.func @f(%a: tensor<100x50xf32>, %b: tensor<50xf32>) -> tensor<100x50xf32> {
  %r = linalg.generic {indexing_maps = [#all, #row, #all], iterator_types = ["parallel", "parallel"]}
      ins(%a, %b : tensor<100x50xf32>, tensor<50xf32>) outs(%a : tensor<100x50xf32>) {
  ^bb0(%x: f32, %y: f32, %out: f32):
    %sum = arith.addf %x, %y : f32
    linalg.yield %sum : f32
  } -> tensor<100x50xf32>
  return %r : tensor<100x50xf32>
}
"""

DOT = b"""\
  linalg.generic {indexing_maps = [#i, #i, affine_map<(i) -> ()>], iterator_types = ["reduction"]}
      ins(%a, %c : memref<4xf32>, memref<4xf32>) outs(%sum : memref<f32>) {
  ^bb0(%x: f32, %y: f32, %out: f32):
    %0 = arith.mulf %x, %y : f32
    %1 = arith.addf %out, %0 : f32
    linalg.yield %1 : f32
  }
"""

TRANSPOSED_MATMUL = b"""\
func.func @f(%a: tensor<4x4xf32>, %c: tensor<4x4xf32>) -> tensor<4x4xf32> {
  %t = linalg.transpose ins(%a : tensor<4x4xf32>) outs(%c : tensor<4x4xf32>) permutation = [1, 0]
  %r = linalg.matmul ins(%t, %a : tensor<4x4xf32>, tensor<4x4xf32>) outs(%c : tensor<4x4xf32>) -> tensor<4x4xf32>
  return %r : tensor<4x4xf32>
}
"""

SOFTMAX = b"""\
func.func @f(%a: tensor<4xf32>) -> tensor<4xf32> {
  %r = linalg.softmax dimension(0) ins(%a : tensor<4xf32>) outs(%a : tensor<4xf32>) -> tensor<4xf32>
  return %r : tensor<4xf32>
}
"""


def explained(text, *options):
    return run("--explain", *options, input=text).stderr.decode()


def test_the_cost_comes_last():
    assert explained(BIAS).splitlines()[-2:] == [
        "Added 2 op(s) and 20.0 kB of tensors",
        "--emit best would add less: 1 op(s) that became several would each be one",
    ]
    assert explained(BIAS, "--emit", "best").splitlines()[-1] == "Added 0 op(s) and 0 bytes of tensors"


@pytest.mark.parametrize("options", [["--target", "20"], ["--skip", "elementwise<maps>"]])
def test_emit_best_is_not_advised_where_it_would_add_as_much(options):
    assert explained(BIAS, *options).splitlines()[-1] == "Added 2 op(s) and 20.0 kB of tensors"


def test_a_contraction_that_stayed_comes_before_larger_groups():
    text = function(STAYING_OP, STAYING_OP, b"  %sum = memref.alloca() : memref<f32>\n", DOT)
    tables = explained(text, "--skip", "dot").partition("Rewrote")[2]
    assert re.search(r"(?s)Contraction or convolution.*linalg\.dot.*Stayed because.*cbrt", tables), tables


def test_a_folded_op_says_where_it_went():
    text = explained(TRANSPOSED_MATMUL, "--raise")
    assert text.startswith(
        f"{DEFAULT_OPTIONS}\nOptions from the command line: --raise\n<stdin>:2:8: went into: linalg.matmul at 3:8\n"
    )
    assert re.search(r"1 +part of another op *\n +1 +linalg.matmul", text), text


@pytest.mark.parametrize(
    ("options", "objector"),
    [
        (["--skip", "copy,e*:f32"], "--skip 'e*:f32'"),
        (["--only", "copy,fill"], "--only 'copy,fill'"),
        (["--profile", "skip.toml"], "'exp' in the profile skip.toml"),
        (["--profile", "only.toml"], "'only' in the profile only.toml"),
        (["--profile", "skip.toml", "--skip", "copy"], "'exp' in the profile skip.toml"),
        (["--profile", "skip.toml", "--skip", "none,exp"], "--skip 'exp'"),
    ],
)
def test_the_filter_that_keeps_an_op_is_named(options, objector):
    create({"skip.toml": b'skip = ["fill", "exp"]', "only.toml": b'only = ["fill"]'})
    assert f"stays: it needs linalg.exp, which {objector} rules out [filtered]" in explained(GENERIC, *options)


def test_the_filter_that_keeps_a_softmax_is_named():
    assert "which --skip 'generic' rules out" in explained(SOFTMAX, "--emit", "generic", "--skip", "generic")
    expanded = run("--emit", "generic", input=SOFTMAX).stdout
    assert "--skip 'soft*' rules it out" in explained(expanded, "--raise", "--skip", "soft*")
