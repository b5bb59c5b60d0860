"""A constant has a value only where every release agrees on it."""

import math

import pytest

from linalg_specialize import specialize
from linalg_specialize.ir.constant import has_infinity_and_nan, lowest_finite, number
from linalg_specialize.syntax.aliases import Aliases
from linalg_specialize.syntax.attributes import Attributes
from linalg_specialize.syntax.parser import parse_span
from linalg_specialize.syntax.source import Source

from .ops import function, generic


def became(element, body, **options):
    op = generic("i", [f"4x{element}: i"], f"4x{element}: i", body.replace("T", element))
    return specialize(function(op), **options).report.ops[0].result


@pytest.mark.parametrize(
    ("literal", "element", "value"),
    [
        ("1.000980e-01", "bf16", 0.10009765625),
        ("65520.0", "f16", math.inf),
        ("-1.0e999999999999", "f32", -math.inf),
        ("-1.0e-999999999999", "f32", -0.0),
        ("-0.0", "f8E4M3FNUZ", 0.0),
        ("0x3FFF8000000000000000", "f80", 1.0),
        ("0.5", "f128", 0.5),
        ("255", "i8", -1),
        ("-128", "i8", -128),
        ("1.00000005960464478", "f32", None),
        ("1.00000000000000000001", "f128", None),
        ("1.0e400", "f128", None),
        ("0x3FFF0000000000000000", "f80", None),
        ("1.0e30", "f8E4M3FN", None),
        ("0x3F800000", "f16", None),
        ("256", "i8", None),
        ("-129", "i8", None),
        ("1.5", "i8", None),
    ],
)
def test_values(literal, element, value):
    assert repr(number(literal, element).value) == repr(value)


@pytest.mark.parametrize(
    ("first", "second", "element"),
    [("0.0", "-0.0", "f32"), ("0x7FC00000", "0x7FC00001", "f32"), ("0", "0x1" + "0" * 4000, "i16384")],
    ids=["zeros", "nans", "wide"],
)
def test_other_bits_are_another_identity(first, second, element):
    assert number(first, element).identity != number(second, element).identity


def test_spellings_of_one_value_share_an_identity():
    assert number("0x3DCD", "bf16").identity == number("0.1", "bf16").identity
    assert number("1", "i1").identity == number("true", "i1").identity


def test_facts_of_formats():
    elements = ["f16", "f8E4M3FN", "f8E4M3FNUZ", "f128", "i32"]
    assert list(map(lowest_finite, elements)) == [-65504, -448, -240, None, None]
    assert list(map(has_infinity_and_nan, elements)) == [True, False, False, True, False]


@pytest.mark.parametrize(
    ("literal", "result"), [("1.00000001", "linalg.reciprocal"), ("1.00000005960464478", "linalg.div")]
)
def test_a_reciprocal_needs_a_certain_one(literal, result):
    assert became("f32", f"%c = arith.constant {literal} : T; %r = arith.divf %c, %a : T", target=22) == result


def test_wide_integers_are_compared_whole():
    constants = f"%zero = arith.constant 0 : T; %big = arith.constant {hex(2**4096)} : T"
    body = f"{constants}; %c = arith.cmpi sgt, %a, %zero : T; %r = arith.select %c, %a, %big : T"
    assert became("i8192", body) is None


def test_a_clamp_at_a_rounded_bf16_is_a_maximum():
    body = "%z = arith.constant 1.000980e-01 : T; %c = arith.cmpf ugt, %a, %z : T; %r = arith.select %c, %a, %z : T"
    assert became("bf16", body, target=22) == "linalg.max"


@pytest.mark.parametrize(
    ("attribute", "scalar"),
    [
        ("dense<-1.5> : tensor<2x3xf32>", "-1.5 : f32"),
        ("dense<[[7]]> : tensor<1x1xi8>", "7 : i8"),
        ("dense<[2, 2]> : vector<2xindex>", "2 : index"),
        ("dense<true> : tensor<i1>", "true"),
        ("dense<tensor<2xf32> : 1.0 : f32>", "1.0 : f32"),
        ('dense<"0x000080FF"> : tensor<4xf32>', "0xFF800000 : f32"),
        ('dense<"0xFEFFFEFF"> : tensor<2xi16>', "-2 : i16"),
        ('dense<"0x00FC01"> : tensor<tf32>', "0x01FC00 : tf32"),
        ('dense<"0xFF"> : tensor<4xi1>', "true"),
        ('dense<"0x01"> : tensor<4xi1>', None),
        ('dense<"0x0102"> : tensor<2xi8>', None),
        ("dense<[0.0, -0.0]> : tensor<2xf32>", None),
        ("dense<(1.0, 1.0)> : tensor<2xcomplex<f32>>", None),
        ("dense<> : tensor<0xf32>", None),
        ("1.0 : f32", None),
    ],
)
def test_splats(attribute, scalar):
    source = Source(attribute.encode(), "")
    constant = Attributes(source, Aliases(source)).splat(parse_span(source, 0, len(attribute), "attribute"))
    assert (constant and constant.text) == scalar
