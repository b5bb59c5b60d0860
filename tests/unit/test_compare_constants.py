"""A constant is its values, however they are spelled. Resources pair by name and content, elided weights by order."""

import struct

import pytest

from linalg_specialize import compare, specialize

from .programs import program
from .second_opinion import is_proved, why_not_proved

ELIDED = "dense_resource<__elided__> : tensor<4xf32>"


def returning(value, *lines):
    return program("s: f32", f"%{'w' if lines else 'r'} = arith.constant {value}", *lines)


def hexed(code, numbers):
    return f'"0x{struct.pack(f"<{len(numbers)}{code}", *numbers).hex()}"'


LONG = list(range(5000))


@pytest.mark.parametrize(
    ("type", "first", "same", "other"),
    [
        ("3xf32", "[1.0, 2.5, -0.0]", hexed("f", [1.0, 2.5, -0.0]), hexed("f", [1.0, 2.5, 0.0])),
        ("2xf32", "[0.1, 0x7FC00000]", "[1.000000e-01, 0x7fc00000]", "[0.1, 0x7FC00001]"),
        ("3xf16", "1.5", "[1.5, 1.5, 1.5]", "[1.5, 1.5, 2.5]"),
        ("2x2xi8", "[[1, -1], [3, 4]]", "[[1, 255], [0x3, 4]]", "[[1, 3], [-1, 4]]"),
        ("5000xi32", str(LONG), hexed("i", LONG), hexed("i", [*LONG[:-1], 0])),
        ("9xi1", str([1, 0, 1, 0, 0, 0, 0, 0, 1]), '"0x0501"', '"0x0500"'),
        ("2xi1", "[true, false]", '"0x0100"', '"0x0001"'),
        ("4xi1", "true", '"0xFF"', '"0x00"'),
    ],
    ids=lambda each: each[:12],
)
def test_a_dense_constant_is_its_values(type, first, same, other):
    first, same, other = (returning(f"dense<{each}> : tensor<{type}>") for each in (first, same, other))
    assert is_proved(first, same) and not is_proved(first, other)


@pytest.mark.parametrize("reading", ["true", "[true, false, false, false]"])
def test_a_byte_of_booleans_that_releases_read_differently_equals_neither_reading(reading):
    (verdict,) = compare(*(returning(f"dense<{each}> : tensor<4xi1>") for each in ('"0x01"', reading))).verdicts
    assert not verdict.proved and not verdict.counterexample


def test_a_small_constant_is_seen_through_a_reshape_a_transpose_and_an_extract():
    table = "dense<[[1, 2, 3], [4, 5, 6]]> : tensor<2x3xi32>"
    flat = returning(table, "%r = tensor.collapse_shape %w [[0, 1]] : tensor<2x3xi32> into tensor<6xi32>")
    turned = returning(table, "%e = tensor.empty() : tensor<3x2xi32>", "r = e[i, j] <- w[j, i]")
    element = returning(table, "%e = tensor.empty() : tensor<i32>", "r = e[()] <- w[1, 2]")
    for text, type, right, wrong in [
        (flat, "6xi32", "[1, 2, 3, 4, 5, 6]", "[1, 4, 2, 5, 3, 6]"),
        (turned, "3x2xi32", "[[1, 4], [2, 5], [3, 6]]", "[[1, 2], [3, 4], [5, 6]]"),
        (element, "i32", "6", "5"),
    ]:
        assert [is_proved(text, returning(f"dense<{each}> : tensor<{type}>")) for each in (right, wrong)] == [1, 0]


def test_a_huge_splat_is_never_spelled_out():
    text = f"memref.global @zeros : memref<{2**50}xf32> = dense<0.0>\n{program('s: f32')}"
    assert is_proved(text, text.replace("0.0", "0.000000e+00")) and not is_proved(text, text.replace("0.0", "1.0"))


def test_an_integer_of_thousands_of_digits_is_folded_and_shown():
    shifted = returning("19000 : i20000", "%one = arith.constant 1 : i20000", "%r = arith.shli %one, %w : i20000")
    assert is_proved(shifted, shifted)
    assert hex(1 << 19000) in str(compare(shifted, returning("1 : i20000")).verdicts[0])


def test_a_value_in_the_braces_of_a_constant_is_not_overlooked():
    power = "r = x[i] <- fpowi(x[i], k[i])"
    plain, overridden = (
        program("x: tensor<4xf32>", f"%k = arith.constant {braces} dense<2> : tensor<4xi32>", power)
        for braces in ("", "{value = dense<3> : tensor<4xi32>}")
    )
    assert not is_proved(plain, overridden)
    assert ["linalg.square" in specialize(each, emit="best", target=22).text for each in (plain, overridden)] == [1, 0]


def with_resources(used, **contents):
    entries = ", ".join(f'{name}: "0x04000000{content}"' for name, content in contents.items())
    section = f"{{-# dialect_resources: {{builtin: {{{entries}}}}} #-}}\n"
    return returning(f"dense_resource<{used}> : tensor<1xf32>") + section


def test_resources_are_paired_by_name_and_content():
    first = with_resources("one", one="0000803F", two="00000040")
    assert is_proved(first, with_resources("one", two="00000040", one="0000803f"))
    assert is_proved(first, with_resources("one", one="0000803F"))
    assert not is_proved(first, with_resources("one", one="00000040", two="0000803F"))
    assert not is_proved(first, with_resources("one", two="00000040"))


def test_an_empty_resource_section_makes_no_difference():
    assert is_proved(returning("1.0 : f32"), returning("1.0 : f32") + "{-#\n\n#-}\n")


def test_the_resources_of_another_dialect_must_match():
    first = returning("1.0 : f32") + '{-# dialect_resources: {mine: {table: "0x0400000001"}} #-}\n'
    assert "resource" in why_not_proved(first, first.replace('01"', '02"'))


def difference(first, second, weights="ab"):
    lines = [f"%{name} = arith.constant {ELIDED}" for name in weights]
    return program("x: tensor<4xf32>", *lines, f"r = x[i] <- subf({first}[i], {second}[i])")


def test_elided_weights_are_paired_in_their_order_and_a_failure_says_so():
    assert is_proved(difference("a", "b"), difference("b", "a", weights="ba"))
    assert "weights are elided" in why_not_proved(difference("a", "b"), difference("b", "a"))
    assert "numbers of elided weights" in why_not_proved(difference("a", "b"), difference("a", "b", weights="abc"))


def test_the_elided_weights_of_one_callee_are_not_those_of_another():
    layers = "".join(returning(ELIDED).replace("@f", f"private @{name}") for name in ("query", "key"))
    query, key = (
        layers + program("s: f32", f"%r = call @{name}(%s) : (f32) -> tensor<4xf32>") for name in ("query", "key")
    )
    assert "weights are elided" in why_not_proved(query, key)
    assert is_proved(query, returning(ELIDED))
