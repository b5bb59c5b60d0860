"""A composite is found however it is spelled, and its tag says how it was."""

import math
from collections import Counter

import pytest

from linalg_specialize import specialize

from .. import corpus
from ..formulas.lowering import lowered, random_spelling
from ..formulas.plain import CONSTANTS, STOCK
from ..formulas.samples import LINEAR, function, pointwise, reshaped_linear
from .outlines import names_in, outlined, own


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize("name", STOCK)
def test_each_formula_is_found_fused_or_split_in_any_layout_and_type(name, seed):
    formula = STOCK[name]
    result = outlined(lowered(formula, **random_spelling(formula, seed)))
    (found,) = result.report.composites
    assert (found.name, found.guards, found.notes) == (name, (), ())
    assert found.constants == {each: CONSTANTS[each] for each in formula.constants}
    caller = result.text.partition("func.func private")[0]
    assert f"func.call @{name}_0({', '.join(f'%{each}' for each in formula.tensors)})" in caller
    assert "linalg." not in caller


@pytest.mark.parametrize("name", STOCK)
def test_each_formula_is_found_after_our_own_rewrites(name):
    text = lowered(STOCK[name], seed=7, is_fused=True)
    named = specialize(text, emit="best", split_payloads=True, raise_=True).text
    assert named != text
    assert names_in(named) == [name]


@pytest.mark.parametrize(
    ("name", "spelling"),
    [
        ("silu", "def f(x): y[i] = x[i] * exp(x[i]) / (exp(x[i]) + 1)"),
        ("gelu", "def f(x): y[i] = 0.5 * x[i] * erfc(-x[i] * sqrt(0.5))"),
        ("gelu_tanh", "def f(x): y[i] = (1 - tanh(-sqrt(2 / pi) * x[i] * (1 + 0.044715 * x[i] ** 2))) * x[i] * 0.5"),
        ("rms_norm", "def f(x, g): s[r] = sum(x[r, c] ** 2); y[r, c] = x[r, c] * g[c] * rsqrt(s[r] / 2 + 0.001)"),
        (
            "layer_norm",
            "def f(x, g, b): m[r] = mean(x[r, c]); s[r] = rsqrt(mean(x[r, c] ** 2) - m[r] ** 2 + 0.001); "
            "y[r, c] = x[r, c] * (s[r] * g[c]) + (b[c] - m[r] * (s[r] * g[c]))",
        ),
        (
            "attention",
            "def f(q, k, v): s[i, j] = sum((q[i, d] * 0.5) * (k[j, d] * 0.5)); m[i] = max(s[i, j]); "
            "t[i] = log(sum(exp(s[i, j] - m[i]))); y[i, e] = sum(exp(s[i, j] - m[i] - t[i]) * v[j, e])",
        ),
    ],
)
def test_other_algebra_is_found(name, spelling):
    assert names_in(lowered(spelling)) == [name]


@pytest.mark.parametrize(
    ("name", "spelling", "axes", "layout"),
    [
        ("linear", "def f(x, w, b): y[m, n] = sum(x[m, k] * w[n, k]) + b[n]", ((4,), (2, 3), (5,)), "mmk,nk,n->mmn"),
        ("linear", "def f(b, w, x): y[n, m] = sum(x[k, m] * w[k, n]) + b[n]", ((4,), (2,), (5,)), "km,kn,n->nm"),
        (
            "masked_attention",
            "def f(q, k, v, mask): p[i, j] = exp(sum(q[i, d] * k[j, d]) + mask[j]); "
            "y[i, e] = sum(p[i, j] * v[j, e]) / sum(p[i, j])",
            ((2,), (3,), (4,), (5,)),
            "id,jd,je,j->ie",
        ),
    ],
)
def test_the_layout_names_each_axis(name, spelling, axes, layout):
    assert [(each.name, each.layout) for each in outlined(lowered(spelling, axes=axes)).report.composites] == [
        (name, layout)
    ]


def test_the_views_beside_named_ops_are_taken_in():
    result = outlined(LINEAR)
    assert [each.layout for each in result.report.composites] == ["mmk,nk,n->mmn"]
    assert "%y = func.call @linear_0(%x, %w, %bias)" in result.text


def test_sizes_that_are_computed_as_i64_are_made_anew():
    result = outlined(reshaped_linear())
    assert [each.layout for each in result.report.composites] == ["mmk,kn,n->mmn"]
    assert "%y = func.call @linear_0(%x, %w, %bias) :" in result.text


def test_a_reshape_by_a_size_that_no_tensor_gives_stays():
    assert names_in(reshaped_linear("%other")) == []


def test_minus_infinity_is_a_string_in_the_tag():
    text = lowered(STOCK["select_attention"], CONSTANTS | {"fill": -math.inf}, is_fused=True)
    assert 'composite.fill = "-inf"' in outlined(text).text


@pytest.mark.parametrize(("literal", "type"), [("0.797724", "f32"), ("0.7977240352174656", "f64")])
def test_torch_s_constant_is_a_known_spelling_and_is_noted(literal, type):
    gelu = STOCK["gelu_tanh"].text
    (found,) = outlined(lowered(gelu.replace("sqrt(2 / pi)", literal), type=type)).report.composites
    assert (found.name, found.notes) == ("gelu_tanh", ("it has 0.797724 for sqrt(2 / pi), which is 0.797885",))
    assert names_in(lowered(gelu.replace("sqrt(2 / pi)", "0.797725"), type=type)) == []


def test_a_constant_of_one_s_own_formula_is_found(tmp_path):
    options = own(tmp_path, "def own(x, beta): y[i] = x[i] / (1 + exp(-beta * x[i]))")
    (found,) = outlined(lowered("def f(x): y[i] = x[i] * (1 / (exp(x[i] * -1.702) + 1))"), **options).report.composites
    assert found.constants == {"beta": 1.702}


def test_of_two_that_overlap_the_one_with_more_ops_wins(tmp_path):
    swiglu = "def own(a, b): y[i] = a[i] / (1 + exp(-a[i])) * b[i]"
    assert names_in(lowered(swiglu)) == ["silu"]
    assert names_in(lowered(swiglu), **own(tmp_path, swiglu) | {"outline": "all"}) == ["own"]


def test_an_assert_that_the_formula_needs_moves_along(tmp_path):
    payload = """\
%zero = arith.constant 0.0 : f32
%one = arith.constant 1.0 : f32
%ok = arith.cmpf one, %v, %zero : f32
cf.assert %ok, "division by zero"
%r = arith.divf %one, %v : f32"""
    result = outlined(function(pointwise("%y", "%x", payload)), **own(tmp_path, "def own(x): y[i] = 1 / x[i]"))
    assert ["cf.assert" in each for each in result.text.split("func.func private")] == [False, True]


@pytest.mark.parametrize(
    ("network", "counts"),
    [
        ("torch-minilm", {"layer_norm": 13, "linear": 36, "masked_attention": 6, "gelu": 6}),
        ("torch-bert-dynamic", {"layer_norm": 25, "linear": 72, "masked_attention": 12, "gelu": 12}),
        ("jax-transformer", {"layer_norm": 25, "linear": 73, "select_attention": 12, "gelu_tanh": 12}),
        ("torch-qwen3-sdpa-f16", {"rms_norm": 9, "masked_attention": 2, "silu": 2}),
    ],
)
def test_every_layer_that_a_front_end_writes_is_found(network, counts):
    assert Counter(names_in(corpus.model(network), target=23, verify=False)) == counts
