"""Faults that `scripts/campaign` and other searches found, cut down."""

import pytest

from linalg_specialize import SpecializeError, compare, specialize

from .programs import program


def test_an_op_that_is_hoisted_for_a_twin_without_flags_has_none():
    text = program(
        "c: tensor<4xi32>; k: tensor<4xi1>; s t: i32",
        "r = c[i] <- select(k[i], addi(s, t, then='overflow<nsw>'), subi(addi(s, t), s))",
    )
    output = specialize(text, verify=True).text
    assert "linalg.select" in output
    assert "nsw" not in output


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
        "nan = e[i] <- f32('0x7FC00000')",
        "peak = nan[i] <- maxnumf(out, x[i, J])",
        "power = z[i, j] <- exp(subf(x[i, j], peak[i]))",
        "zero = e[i] <- f32('0.0')",
        "total = zero[i] <- addf(out, power[i, J])",
        "r = z[i, j] <- divf(power[i, j], total[i])",
    )
    assert "linalg.softmax" in specialize(text, raise_=True, fastmath=["nnan", "nsz"], verify=True).text


def test_an_op_that_reads_its_output_through_a_view_keeps_its_loop_order():
    def rewritten(source):
        text = program(
            "b: memref<2x2x4xi32>; c d: memref<4x4xi32>",
            f"%a = memref.expand_shape %{source} [[0], [1, 2]] output_shape [4, 2, 2]"
            " : memref<4x4xi32> into memref<4x2x2xi32>",
            "c[i, n] <- addi(out, muli(a[i, K, L], b[K, L, n]))",
        )
        return specialize(text, verify=True).text

    assert "linalg.generic" in rewritten("c")
    assert "linalg.matmul" in rewritten("d")


def test_an_added_reshape_gets_a_name_where_the_result_had_none():
    text = program(
        "a: tensor<2x3x4xf32>; b: tensor<4x5xf32>; c: tensor<2x3x5xf32>",
        "unused = c[h, i, j] <- addf(out, mulf(a[h, i, K], b[K, j]))",
    )
    assert " = tensor.expand_shape" in specialize(text.replace("%unused = ", ""), target=19, verify=True).text


def test_a_flag_does_not_follow_a_softmax_to_another_seed():
    def chain(seed, flag):
        return program(
            "x z: tensor<3x5xf32>; e: tensor<3xf32>",
            f"seed = e[i] <- f32('{seed}')",
            f"peak = seed[i] <- maxnumf(out, x[i, J], then='fastmath<{flag}>')",
            "power = z[i, j] <- exp(subf(x[i, j], peak[i]))",
            "zero = e[i] <- f32('0.0')",
            "total = zero[i] <- addf(out, power[i, J])",
            "r = z[i, j] <- divf(power[i, j], total[i])",
        )

    minus_infinity, nan = "0xFF800000", "0x7FC00000"
    assert compare(chain(minus_infinity, "nnan"), chain(nan, "none")).proved
    assert not compare(chain(minus_infinity, "nnan"), chain(nan, "nnan")).proved


def test_a_transpose_of_unit_axes_does_not_hide_a_named_op():
    text = program("a c: tensor<1x1x5xi32>", "r = c[i, j, k] <- addi(a[j, i, k], a[i, j, k])")
    assert "linalg.add ins(%a, %a" in specialize(text, emit="best", verify=True).text
    longer = text.replace("1x1x5", "2x2x5")
    assert "linalg.elementwise" in specialize(longer, emit="best", verify=True).text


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


@pytest.mark.parametrize("fault", ['"open', "#dialect.name<open", "#dialect.name<)"])
def test_a_fault_before_the_first_comment_to_strip_is_a_located_error(fault):
    with pytest.raises(SpecializeError, match="closed") as raised:
        specialize(f"\nmodule attributes {{a = {fault}\n// comment\n", strip_comments=True)
    assert raised.value.line == 2


def test_raising_removes_no_op_that_it_cannot_read():
    malformed = '%e = "tensor.empty"() 0 () -> tensor<3xf32>'
    text = program("x z: tensor<3xf32>; s: f32", malformed, "t = e[i] <- s", "r = z[i] <- divf(t[i], x[i])")
    output = specialize(text, emit="best", raise_=True, verify=True).text
    assert "%t" not in output
    assert malformed in output
