"""A near miss is left as it is, and the report says what differs, in the formula's words."""

import pytest

from linalg_specialize.outlining import matching

from ..formulas.lowering import lowered
from ..formulas.plain import STOCK
from ..formulas.samples import SILU, VECTOR, also_returning, attention, function, silu
from .outlines import misses_in
from .rigging import calls_of


def changed(name, old, new):
    assert old in STOCK[name].text
    return lowered(STOCK[name].text.replace(old, new), axes=((12,), (3,)), is_fused=True)


@pytest.mark.parametrize(
    ("name", "old", "new", "message"),
    [
        ("rms_norm", "mean(x[r, c] ** 2)", "sum(x[r, c] ** 2) / 11", "it divides by 11, where `mean` divides by 12"),
        ("gelu_tanh", "0.044715", "0.04", "it has 0.04, where the formula has 0.044715"),
        ("rms_norm", "gamma[c]", "gamma[r]", "it has `gamma[r]`, where the formula has `gamma[c]`"),
        ("rms_norm", "* gamma[c]", "* tanh(gamma[c])", "it has `tanh(gamma[c])`, which the formula lacks"),
        ("silu", "x[i] / (", "x[i] * x[i] / x[i] / (", "it is undefined for some values of `x[i]`, unlike the formula"),
    ],
)
def test_what_differs_is_said(name, old, new, message):
    assert misses_in(changed(name, old, new), name) == [f"{name}: {message}"]


@pytest.mark.parametrize(
    ("name", "old", "new"),
    [("rms_norm", "* gamma[c]", "* gamma[c] * 2"), ("gelu", "x[i] / sqrt(2)", "0.5 * x[i]")],
)
def test_no_number_is_blamed_that_the_ops_do_not_have(name, old, new):
    (message,) = misses_in(changed(name, old, new), name)
    assert message.startswith(f"{name}: it computes `")


def test_a_weight_that_lacks_one_of_the_summed_axes_is_named():
    text = lowered("def f(x, g): s[r] = mean(x[r, c, d] ** 2); y[r, c, d] = x[r, c, d] / sqrt(s[r] + 0.001) * g[c]")
    assert misses_in(text) == ["rms_norm: its `gamma` has only some of the axes that are `c`"]


def test_a_mask_of_what_to_drop_is_told_from_one_of_what_to_keep():
    lines = ("u[i, j] = exp(w[i, j])", "t[i] = sum(u[i, j])", "p[i, j] = u[i, j] / t[i]")
    text = lowered(attention("where(mask[i, j], -inf, s[i, j])", *lines))
    assert misses_in(text) == ["select_attention: it has the branches of `where` the other way round"]


def test_ops_that_only_share_a_function_with_a_formula_are_no_near_miss():
    assert misses_in(lowered("def f(x): y[i] = absf(x[i]) + tanh(x[i])", is_fused=True)) == []


def test_a_minimum_for_the_maximum_is_said_to_give_nan():
    lines = ("top[i] = min(w[i, j])", "u[i, j] = exp(w[i, j] - top[i])", "t[i] = sum(u[i, j])")
    text = lowered(attention("s[i, j] + mask[i, j]", *lines, "p[i, j] = u[i, j] / t[i]"))
    assert misses_in(text, "masked_attention") == [
        "masked_attention: it may give NaN where a mask holds minus infinity"
    ]


BUFFER = "memref<8xf32>"
READS_BUFFER = f"%t = bufferization.to_tensor %m : {BUFFER} to {VECTOR}\n"
WRITES_BUFFER = f"memref.copy %other, %m : {BUFFER} to {BUFFER}\n"


def with_buffers(body):
    return function(READS_BUFFER + body, more=f", %m: {BUFFER}, %other: {BUFFER}")


OBSTACLES = {
    "%sigmoid is also returned": also_returning(SILU, "%sigmoid", VECTOR),
    "%sigmoid is also used by my.print": function(silu(between=f'"my.print"(%sigmoid) : ({VECTOR}) -> ()\n')),
    "it is within my.scope, where a call may not be able to stand": function(
        f'%y = "my.scope"() ({{\n{silu("%z")}"my.yield"(%z) : ({VECTOR}) -> ()\n}}) : () -> {VECTOR}\n'
    ),
    "it is in no func.func or util.func": SILU.replace("func.func", "ml_program.func").replace(
        "return", "ml_program.return"
    ),
    "a buffer that it reads may be written between its ops": with_buffers(silu(source="%t", between=WRITES_BUFFER)),
}


@pytest.mark.parametrize("message", OBSTACLES)
def test_what_is_in_the_way_is_said(message):
    assert misses_in(OBSTACLES[message]) == [f"silu: {message}"]


def test_a_destination_that_is_a_buffer_must_not_be_written_between_the_ops():
    text = with_buffers(silu(between=WRITES_BUFFER).replace("outs(%empty", "outs(%t", 1))
    assert misses_in(text) == ["silu: a buffer that it reads may be written between its ops"]


def test_the_search_for_near_misses_in_a_tangle_is_bounded(monkeypatch):
    steps = ("{a} * {b}", "exp({a})", "{a} - {b}", "rsqrt({b})", "{a} + {b}")
    lines = ["t0[r, c] = exp(x[r, c])", "t1[r, c] = x[r, c] * x[r, c]"]
    for number in range(2, 60):
        step = steps[number % len(steps)].format(a=f"t{number - 1}[r, c]", b=f"t{number - 2}[r, c]")
        lines.append(f"t{number}[r, c] = {step}")
    analyses = calls_of(monkeypatch, matching, "Analysis")
    misses_in(lowered(f"def f(x): {'; '.join(lines)}"), verify=False)
    assert 0 < len(analyses) < 500
