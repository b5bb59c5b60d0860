"""Outlining moves ops with all that belongs to them, and keeps every other byte."""

import re
from textwrap import indent

import pytest

from linalg_specialize import compare
from linalg_specialize.outlining import matching

from ..formulas.lowering import lowered
from ..formulas.plain import STOCK
from ..formulas.samples import LINEAR, PLACES, SILU, VECTOR, also_returning, function, silu
from .outlines import names_in, outlined
from .rigging import calls_of

CALL = f"%y = func.call @silu_0(%x) : ({VECTOR}) -> {VECTOR}"


def halves(text, **options):
    """The output before the one new function, and from there on."""
    caller, callee = outlined(text, **options).text.split("func.func private")
    return caller, callee


def symbols_in(text):
    return [each.symbol for each in outlined(text).report.composites]


def test_the_bytes_around_are_kept():
    before, after = "// é\n\n#odd   =  affine_map<(i)->(i)>\n", "\n\n\nfunc.func  @g( ) {\treturn }  // no line end"
    other = '"my.op"( %x )  {a=1} : (tensor<8xf32>)->()   // stays\n'
    output = outlined(before + function(silu(between=other)) + after).text
    assert output.startswith(f"{before}func.func @f(%x: {VECTOR}) -> {VECTOR} {{\n  {other}  {CALL}\n  return %y")
    assert output.endswith(f"}}\n{after}")


def test_the_ops_move_unchanged():
    assert indent(silu(), "  ") in halves(SILU)[1]


def test_new_lines_end_as_the_file_s_do():
    assert outlined(SILU.replace("\n", "\r\n")).text == outlined(SILU).text.replace("\n", "\r\n")


def test_a_file_of_one_line_is_outlined():
    assert outlined(SILU.replace("\n", " ")).text.split() == outlined(SILU).text.split()


def test_comments_go_with_their_ops():
    body = "// above\n" + silu().replace("%n =", "// within\n  %n =").removesuffix("\n") + " // beside\n// below\n"
    caller, callee = halves(function(body))
    assert re.findall(r"// (\w+)", caller) == ["below"]
    assert re.findall(r"// (\w+)", callee) == ["above", "within", "beside"]


def test_locations_go_with_their_ops_and_the_call_has_the_last():
    text = function(re.sub(f"-> {VECTOR}\n", lambda end: f'{end[0][:-1]} loc("at {end.start()}")\n', silu()))
    first, last = re.findall(r"loc\(.*\)", text)
    caller, callee = halves(text)
    assert f"{CALL} {last}\n" in caller
    assert first not in caller
    assert re.findall(r"loc\(.*\)", callee) == [first, last]


@pytest.mark.parametrize("taken", ["func.func private @silu_0()", 'func.func private @"silu_0"()'])
def test_a_new_symbol_clashes_with_none(taken):
    assert symbols_in(f"{SILU}{taken}\n") == ["silu_1"]


def test_equal_functions_are_shared_unless_their_comments_differ():
    text = SILU + function(silu(), "g") + function("// mine\n" + silu(), "h")
    assert symbols_in(text) == ["silu_0", "silu_0", "silu_1"]
    assert outlined(text).text.count("func.func private") == 2


def test_a_layer_that_recurs_is_analysed_once(monkeypatch):
    analyses, layer = calls_of(monkeypatch, matching, "Analysis"), lowered(STOCK["rms_norm"])
    outlined(layer, verify=False)
    once = len(analyses)
    assert len(names_in("".join(layer.replace("@f", f"@f{number}") for number in range(10)), verify=False)) == 10
    assert len(analyses) == 2 * once


def test_each_module_has_a_function_of_its_own():
    _, first, second = outlined(PLACES["nested modules"]).text.split("module @")
    for module in (first, second):
        assert re.findall(r"func.call (@\w+)", module) == re.findall(r"func.func private (@\w+)", module) != []


def test_a_function_stays_before_the_marker_that_ends_its_part():
    first, second = outlined(SILU.removesuffix("\n") + " // -----\n" + SILU).text.split("// -----")
    assert first.count("func.func private") == second.count("func.func private") == 1


@pytest.mark.parametrize("place", PLACES)
def test_the_output_is_proved_and_a_second_run_changes_nothing(place):
    once = outlined(PLACES[place], skip=None)
    assert once.report.composites
    assert compare(PLACES[place], once.text).proved
    again = outlined(once.text, skip=None)
    assert (again.text, again.report.composites, again.report.near_misses) == (once.text, (), ())


def test_util_functions_call_util_functions():
    output = outlined(SILU.replace("func.func", "util.func").replace("return", "util.return")).text
    assert re.findall(r"\b(?:util|func)\.\w+", output) == [
        f"util.{op}" for op in ("func", "call", "return", "func", "return")
    ]


def test_a_view_that_others_use_is_copied():
    caller, callee = halves(also_returning(LINEAR, "%rows", "tensor<6x4xf32>"))
    assert "func.call @linear_0(%x, %w, %bias)" in caller
    assert "%rows = tensor.collapse_shape %x" in caller
    assert "%rows = tensor.collapse_shape %x" in callee


def test_the_mode_applies_within_the_new_function():
    assert "linalg.exp" in halves(lowered(STOCK["silu"]), skip=None)[1]


def test_raising_applies_within_the_new_function():
    assert "linalg.transpose" in halves(LINEAR, skip=None, emit="best")[1]
    assert "linalg.transpose" not in halves(LINEAR, skip=None, emit="best", raise_=True)[1]


def test_what_a_rewrite_lays_bare_is_outlined_in_the_same_run():
    fused = lowered("def f(x, w): y[i] = x[i] / (1 + exp(-x[i])) * w[i]", is_fused=True)
    assert names_in(fused, skip=None) == []
    once = outlined(fused, skip=None, split_payloads=True)
    assert [each.name for each in once.report.composites] == ["silu"]
    assert outlined(once.text, skip=None, split_payloads=True).text == once.text
