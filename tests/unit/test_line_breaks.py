"""An op that was laid out over several lines keeps its breaks."""

import random
import re

import pytest

import linalg_specialize as ls

T = "tensor<4x4xf32>"
MAPS = "indexing_maps = [affine_map<(i, j) -> (j, i)>,\n                     affine_map<(i, j) -> (i, j)>]"
GENERIC = f"""%0 = linalg.generic {{
    {MAPS},
    iterator_types = ["parallel", "parallel"]}}
    ins(%a : {T})
    outs(%b : {T}) {{
  ^bb0(%x: f32, %y: f32):
    %e = math.exp %x : f32
    linalg.yield %e : f32
  }} -> {T}"""
NAMED = f"%0 =\n\tlinalg.add\n\t\tins(%a,\n\t\t    %b : {T}, {T})\n\t\touts(%b : {T})\n\t\t-> {T}"
QUOTED = f"""%0 = "linalg.add"(%a, %b, %b)
      <{{operandSegmentSizes = array<i32: 2, 1>}}> ({{
    ^bb0(%x: f32, %y: f32, %z: f32):
        %s = "arith.addf"(%x, %y) : (f32, f32) -> f32
        "linalg.yield"(%s) : (f32) -> ()
    }})
      : ({T}, {T}, {T}) -> {T}"""


def function(op):
    return f"func.func @f(%a: {T}, %b: {T}) -> {T} {{\n  {op}\n  return %0 : {T}\n}}\n"


def beginnings(text):
    """Each line of the op but its first, up to the end of its first word."""
    return [re.match(r"\s*[^\s(<]*", line)[0] for line in text.splitlines()[2:-2]]


def test_a_generic_keeps_the_lines_of_the_clauses_that_remain():
    text = ls.specialize(function(GENERIC), emit="category", target=23).text
    assert beginnings(text) == ["    indexing_maps", "                     affine_map", "    ins", "    outs"]


@pytest.mark.parametrize("options", [{"retarget": True, "target": 24}, {"emit": "category", "sources": "named"}])
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_a_named_op_changes_only_in_its_name(options, newline):
    text = function(NAMED).replace("\n", newline)
    assert re.sub(r"linalg\.elementwise \S+", "linalg.add", ls.specialize(text, **options).text) == text


def test_a_generalized_op_keeps_its_clauses_lines():
    lines = beginnings(ls.specialize(function(NAMED), emit="generic").text)
    assert lines[:4] == ["\tlinalg.generic", "\t\tins", "\t\t    %b", "\t\touts"]
    assert lines[-1] == "\t\t->"


def test_the_generic_op_form_keeps_its_lines():
    text = ls.specialize(function(QUOTED), retarget=True, target=24).text
    assert [line[: len(line) - len(line.lstrip()) + 1] for line in text.splitlines()] == [
        line[: len(line) - len(line.lstrip()) + 1] for line in function(QUOTED).splitlines()
    ]


def test_text_for_filecheck_has_each_op_on_one_line():
    assert beginnings(ls.specialize(function(NAMED), retarget=True, target=24, strip_comments=True).text) == []


@pytest.mark.parametrize("seed", range(20))
@pytest.mark.parametrize("op", [GENERIC, NAMED, QUOTED], ids=["generic", "named", "quoted"])
def test_breaks_anywhere_change_only_blanks(op, seed):
    choose = random.Random(seed).choice
    broken = re.sub(r"\s+", lambda _: choose([" ", " ", "\n", "\n      ", " // why\n\t"]), op)
    for options in ({"emit": "generic"}, {"emit": "best", "sources": "all", "target": 24}):
        plain, result = (ls.specialize(function(each), verify=True, **options).text for each in (op, broken))
        assert "".join(result.replace("// why", "").split()) == "".join(plain.split())
