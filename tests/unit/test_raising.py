"""What --raise folds, shares and removes, beside reshapes, added ops and ops that it cannot read."""

from itertools import pairwise

import pytest

from linalg_specialize import specialize
from linalg_specialize.graph.nodes import Site

from .programs import program, softmax_lines

SHARED_WITH_A_RESHAPE = """
func.func @f(%a: tensor<4x4xf32>, %c: tensor<4x4xf32>) -> (tensor<4x4xf32>, tensor<16xf32>) {
  %t = linalg.transpose ins(%a : tensor<4x4xf32>) outs(%c : tensor<4x4xf32>) permutation = [1, 0]
  %r = linalg.matmul ins(%t, %a : tensor<4x4xf32>, tensor<4x4xf32>) outs(%c : tensor<4x4xf32>) -> tensor<4x4xf32>
  %flat = tensor.collapse_shape %t [[0, 1]] : tensor<4x4xf32> into tensor<16xf32>
  return %r, %flat : tensor<4x4xf32>, tensor<16xf32>
}
"""


def test_a_transpose_that_a_reshape_reads_too_stays():
    assert specialize(SHARED_WITH_A_RESHAPE, raise_=True).text == SHARED_WITH_A_RESHAPE


def test_a_producer_is_folded_once_a_reshape_that_used_it_has_gone():
    text = program(
        "x: tensor<1x?xi32>; y: tensor<?xi32>; e: tensor<?x1xi32>; w: tensor<3x?x?xi32>; c: tensor<3x?xi32>",
        "t = e[i, j] <- x[j, i]",
        "%flat = tensor.collapse_shape %t [[0, 1]] : tensor<?x1xi32> into tensor<?xi32>",
        "spread = w[i, j, k] <- y[k]",
        "r = c[i, j] <- addi(out, muli(flat[K], spread[i, j, K]))",
    )
    output = specialize(text, raise_=True, verify=True).text
    assert "%t" not in output
    assert specialize(output, raise_=True).text == output


def test_added_ops_that_raising_made_alike_are_shared():
    text = program(
        "x e: tensor<4xf32>; m: tensor<f32>",
        "spread = e[i] <- m[()]",
        "r = e[i] <- exp(subf(x[i], spread[i]))",
        "q = e[i] <- log(subf(x[i], spread[i]))",
    )
    output = specialize(text, emit="best", split_payloads=True, raise_=True, verify=True).text
    assert output.count("= linalg.") == 3


def test_a_softmax_whose_maximum_starts_at_nan_is_verified_under_fast_math_too():
    text = program(
        "x z: tensor<3x5xf32>; e: tensor<3xf32>",
        *softmax_lines("z", "maxnumf", lowest="0x7FC00000"),
    )
    assert "linalg.softmax" in specialize(text, raise_=True, fastmath=["nnan", "nsz"], verify=True).text


def test_an_extent_that_must_be_three_times_itself_is_zero():
    text = program(
        "x: tensor<2x?x3xi32>; w: tensor<?x2x2xi32>; c: tensor<2xi32>",
        "%one = arith.constant 1 : index",
        "%n = tensor.dim %x, %one : tensor<2x?x3xi32>",
        "%e = tensor.empty(%n) : tensor<?x2xi32>",
        "%flat = tensor.collapse_shape %x [[0], [1, 2]] : tensor<2x?x3xi32> into tensor<2x?xi32>",
        "t = e[i, j] <- flat[j, i]",
        "r = c[i] <- addi(out, muli(t[J, K], w[J, K, i]))",
    )
    assert "linalg.transpose" not in specialize(text, emit="best", raise_=True, verify=True).text


def test_raising_removes_no_op_that_it_cannot_read():
    malformed = '%e = "tensor.empty"() 0 () -> tensor<3xf32>'
    text = program("x z: tensor<3xf32>; s: f32", malformed, "t = e[i] <- s", "r = z[i] <- divf(t[i], x[i])")
    output = specialize(text, emit="best", raise_=True, verify=True).text
    assert "%t" not in output
    assert malformed in output


def test_the_report_walks_a_chain_of_folded_ops_once(monkeypatch):
    names = ["x", *(f"t{at}" for at in range(99)), "r"]
    lines = [f"{new} = z[i, j, k] <- {old}[j, k, i]" for old, new in pairwise(names)]
    asked, main_op = [], Site.main_op.fget
    monkeypatch.setattr(Site, "main_op", property(lambda site: asked.append(site) or main_op(site)))
    *folded, last = specialize(program("x z: tensor<4x4x4xf32>", *lines), raise_=True).report.ops
    assert [op.into for op in folded] == [{"line": last.line, "column": last.column}] * 99
    assert len(asked) < 10 * len(lines)


@pytest.mark.parametrize("zero", ["0.0", "-0.0"])
def test_a_softmax_of_one_constant_is_verified(zero):
    text = program(
        "z: tensor<3x1xf32>; e: tensor<3xf32>",
        "x = z[i, j] <- f32('2.0')",
        *softmax_lines("z", zero=zero),
    )
    assert "linalg.softmax" in specialize(text, raise_=True, one_to_one=True, verify=True).text


def test_a_chain_that_loses_its_maximum_is_no_softmax():
    text = program(
        "x z: tensor<3x3xf32>; e f: tensor<3xf32>",
        "peak = e[i] <- maximumf(out, mulf(x[i, J], x[i, J]))",
        "power = z[i, j] <- exp(subf(x[i, j], peak[i]))",
        "r = z[i, j] <- divf(power[i, j], f[i])",
    )
    assert "linalg.softmax" not in specialize(text, raise_=True, verify=True).text
