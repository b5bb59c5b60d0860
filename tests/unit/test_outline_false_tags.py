"""Ops that compute something else get no tag, however near they come."""

import random

import pytest

from ..formulas.lowering import lowered
from ..formulas.mutants import SQUARE, mutants_of
from ..formulas.plain import CONSTANTS, STOCK
from ..formulas.samples import SIGMOID, attention, function, pointwise
from ..formulas.tags import promised
from ..unreported import output_of
from .outlines import misses_in, names_in, outlined, own


@pytest.mark.parametrize("name", STOCK)
def test_a_mutant_gets_no_tag_unless_another_layout_or_constant_makes_it_true(name):
    formula, refused = STOCK[name], 0
    extents = dict.fromkeys(formula.letters, 3)
    values = formula.drawn(random.Random(0), extents)
    arguments = {tensor: list(elements.values()) for tensor, elements in values.items()}
    mutants = mutants_of(formula)
    for mutant in mutants:
        output = output_of(lowered(mutant, axes=SQUARE, is_fused=True), outline=name, skip="*")
        if "composite.name" in output:
            computed = list(mutant.evaluated(values | CONSTANTS, extents).values())
            assert promised(formula, output, arguments) == pytest.approx(computed, rel=1e-7), mutant.text
        else:
            refused += 1
    assert refused > len(mutants) / 2


@pytest.mark.parametrize(("count", "names"), [(4096, ["rms_norm"]), (4095, [])])
def test_a_count_that_is_off_by_one_in_thousands_is_refused(count, names):
    formula = STOCK["rms_norm"].text.replace("mean(x[r, c] ** 2)", f"sum(x[r, c] ** 2) / {count}")
    assert names_in(lowered(formula, axes=((4096,), (2,)))) == names


def test_a_mean_over_dynamic_columns_must_divide_by_their_count():
    text = lowered(STOCK["rms_norm"], is_dynamic=True)
    assert names_in(text) == ["rms_norm"]
    assert names_in(text.replace("index_cast %t3", "index_cast %t1")) == []


@pytest.mark.parametrize(("size", "names"), [("%n", ["silu"]), ("%any", []), ("%fewer", [])])
def test_only_an_extent_is_taken_to_be_no_less_than_0(size, names):
    sizes = """\
%c0 = arith.constant 0 : index
%c8 = arith.constant 8 : index
%n = tensor.dim %other, %c0 : tensor<?xf32>
%fewer = arith.subi %n, %c8 : index
"""
    payload = f"""\
{SIGMOID.replace("%r", "%sigmoid").replace("%n", "%negated")}
%silu = arith.mulf %v, %sigmoid : f32
%is_negative = arith.cmpi slt, {size}, %c0 : index
%r = arith.select %is_negative, %v, %silu : f32"""
    text = function(sizes + pointwise("%y", "%x", payload), more=", %other: tensor<?xf32>, %any: index")
    assert names_in(text) == names


@pytest.mark.parametrize(("count", "names"), [("%first", ["rms_norm"]), ("%second", [])])
def test_two_reads_of_a_buffer_are_two_sizes(count, names):
    head, _, body = lowered(STOCK["rms_norm"], is_dynamic=True).partition("{\n")
    reads = """\
%zero = arith.constant 0 : index
%buffer = memref.alloc() : memref<1xindex>
%sizes = bufferization.to_tensor %buffer restrict : memref<1xindex> to tensor<1xindex>
%first = tensor.extract %sizes[%zero] : tensor<1xindex>
memref.store %zero, %buffer[%zero] : memref<1xindex>
%second = tensor.extract %sizes[%zero] : tensor<1xindex>
%x = tensor.extract_slice %wide[0, 0] [%first, %first] [1, 1] : tensor<?x?xf32> to tensor<?x?xf32>
"""
    text = f"{head.replace('%x:', '%wide:')}{{\n{reads}{body.replace('index_cast %t3', f'index_cast {count}')}"
    assert names_in(text) == names


def test_ops_that_assert_something_of_a_size_stay():
    head, _, body = lowered(STOCK["rms_norm"], is_dynamic=True).partition("{\n")
    length = "%zero = arith.constant 0 : index\n%length = tensor.dim %gamma, %zero : tensor<?xf32>\n"
    check = '%fits = arith.cmpi eq, %t3, %length : index\ncf.assert %fits, "wrong length"\nlinalg.yield'
    text = f"{head}{{\n{length}{body.replace('linalg.yield', check, 1)}"
    assert misses_in(text) == ["rms_norm: it asserts something of a size"]


@pytest.mark.parametrize(("type", "names"), [("f16", ["silu"]), ("f8E4M3FN", [])])
def test_a_cast_to_8_bits_is_a_quantization(type, names):
    text = lowered(STOCK["silu"], type="f16", is_fused=True).replace("f16", type)
    assert names_in(text) == names


@pytest.mark.parametrize("detour", ["x[i] / x[i]", "sqrt(x[i]) ** 2 - x[i] + 1", "exp(log(x[i])) - x[i] + 1"])
def test_what_cancels_must_be_defined_wherever_the_formula_is(detour):
    assert names_in(lowered(f"def f(x): y[i] = x[i] * ({detour}) / (1 + exp(-x[i]))", is_fused=True)) == []


def test_what_cancels_and_is_always_defined_does_no_harm():
    text = lowered("def f(x): y[i] = x[i] * (exp(x[i]) / exp(x[i])) / (1 + exp(-x[i]))", is_fused=True)
    assert names_in(text) == ["silu"]


@pytest.mark.parametrize(("factor", "names"), [("1.0", ["silu"]), ("1.702", [])])
def test_the_rounding_of_a_high_power_excuses_no_other_constant(factor, names):
    payload = f"""\
%one = arith.constant 1.0 : bf16
%near_one = arith.constant 1.0078125 : bf16
%high = arith.constant 128.0 : bf16
%factor = arith.constant -{factor} : bf16
%u = math.powf %near_one, %high : bf16
%unit = arith.divf %u, %u : bf16
%slope = arith.mulf %factor, %unit : bf16
%n = arith.mulf %slope, %v : bf16
%e = math.exp %n : bf16
%d = arith.addf %e, %one : bf16
%r = arith.divf %v, %d : bf16"""
    assert names_in(function(pointwise("%y", "%x", payload, "tensor<8xbf16>"), type="tensor<8xbf16>")) == names


@pytest.mark.parametrize(("factor", "names"), [(10000, ["own"]), (10240, [])])
def test_a_logarithm_does_not_widen_the_rounding_of_a_constant(tmp_path, factor, names):
    text = lowered(f"def f(x): y[i] = log({factor} * x[i])", type="bf16", is_widened=False, is_fused=True)
    assert names_in(text, **own(tmp_path, "def own(x): y[i] = log(10000 * x[i])")) == names


@pytest.mark.parametrize(("rest", "names"), [("", ["own"]), (" + (log(x[i]) - log(x[i]))", [])])
def test_what_a_branch_needs_is_not_granted_outside_it(tmp_path, rest, names):
    formula = "def own(k, x): y[i] = where(k[i], log(x[i]), 0)"
    assert names_in(lowered(formula + rest, is_fused=True), **own(tmp_path, formula)) == names


def test_an_assert_is_not_excused_by_a_branch(tmp_path):
    formula = "def own(k, x): y[i] = where(k[i], 1 / x[i], 0)"
    text = lowered(formula, is_fused=True)
    check = '%z = arith.constant 0.0 : f32\n%ok = arith.cmpf one, %e1, %z : f32\ncf.assert %ok, "zero"\nlinalg.yield'
    assert names_in(text, **own(tmp_path, formula)) == ["own"]
    assert names_in(text.replace("linalg.yield", check), **own(tmp_path, formula)) == []


def test_a_known_spelling_does_not_change_a_constant_that_is_to_be_found(tmp_path):
    text = lowered("def f(x): y[i] = tanh(0.797724 * x[i]) * 0.797724", is_fused=True)
    result = outlined(text, **own(tmp_path, "def own(x, a): y[i] = tanh(sqrt(2 / pi) * x[i]) * a"))
    assert [each.constants for each in result.report.composites] == [{"a": 0.797724}]


MASKS = {"masked_attention": "s[i, j] + mask[i, j]", "select_attention": "where(mask[i, j], s[i, j], -inf)"}
POWERS = ("top[i] = max(w[i, j])", "u[i, j] = exp(w[i, j] - top[i])", "total[i] = sum(u[i, j])")
IS_MASKED = "none[i] = all(w[i, j] == -inf)"
GUARDED = "where(none[i], 0, u[i, j] / total[i])"


def guards_in(name, *lines):
    """Of each tag. Nothing smaller is looked for, as the scores alone may be a linear layer."""
    return [each.guards for each in outlined(lowered(attention(MASKS[name], *lines)), name).report.composites]


@pytest.mark.parametrize(("shift", "guards"), [("max", [()]), ("min", []), ("mean", [])])
@pytest.mark.parametrize("name", MASKS)
def test_only_a_maximum_cancels_where_a_key_is_masked(name, shift, guards):
    assert guards_in(name, f"top[i] = {shift}(w[i, j])", *POWERS[1:], "p[i, j] = u[i, j] / total[i]") == guards


@pytest.mark.parametrize("name", MASKS)
def test_ops_that_give_0_for_a_masked_row_say_so(name):
    assert guards_in(name, *POWERS, IS_MASKED, f"p[i, j] = {GUARDED}") == [("masked-rows",)]


@pytest.mark.parametrize(
    "lines",
    [
        (IS_MASKED, "p[i, j] = u[i, j] * where(none[i], 0, 1 / total[i])"),
        ("none[i] = all(w[i, j] - top[i] == -inf)", f"p[i, j] = {GUARDED}"),
        (IS_MASKED, f"g[i, j] = {GUARDED}", "again[i] = sum(g[i, j])", "p[i, j] = g[i, j] / again[i]"),
    ],
    ids=["NaN times 0", "tests NaN", "divides again"],
)
@pytest.mark.parametrize("name", MASKS)
def test_a_guard_that_lets_nan_through_is_not_claimed(name, lines):
    assert guards_in(name, *POWERS, *lines) in ([], [()])


@pytest.mark.parametrize(
    "lines",
    [
        ("low[i] = min(w[i, j])", "none[i] = all(w[i, j] + low[i] == -inf)", f"p[i, j] = {GUARDED}"),
        ("none[i] = all(w[i, j] == 0)", f"p[i, j] = {GUARDED}"),
        ("none[j] = all(w[i, j] == -inf)", "p[i, j] = where(none[j], 0, u[i, j] / total[i])"),
    ],
    ids=["any masked key", "rows of 0", "columns"],
)
@pytest.mark.parametrize("name", MASKS)
def test_a_guard_that_may_zero_other_rows_gets_no_tag(name, lines):
    assert guards_in(name, *POWERS, *lines) == []
