"""`specialize`, `parse` and the report."""

import json
import pickle
from pathlib import Path

import pytest

import linalg_specialize
from linalg_specialize import SpecializeError, parse, specialize

from .. import corpus
from .ops import EXP, MATMUL, MULTIPLY_ADD, function, generic

SUB = "%r = arith.subf %a, %b : f32"


def test_every_public_name_resolves_and_no_other():
    assert all(getattr(linalg_specialize, name) for name in linalg_specialize.__all__)
    assert not hasattr(linalg_specialize, "Run")


def test_a_document_prints_back_byte_for_byte():
    for path in corpus.NEAR_MISSES:
        text = corpus.read(path)
        document = parse(text)
        assert str(document) == text
        assert all(op.text in text for op in document)


def test_a_document_lists_its_ops_with_their_places():
    text = function(MATMUL) + specialize(function(EXP)).text.replace("@f", "@g")
    found = [(op.name, op.form, op.function, op.line, op.column) for op in parse(text)]
    assert found == [("linalg.generic", "generic", "f", 2, 8), ("linalg.exp", "named", "g", 11, 8)]


@pytest.mark.parametrize(
    "options",
    [
        {"target": 18},
        {"target": "22"},
        {"emit": "fast"},
        {"only": "nothing*"},
        {"sources": "x"},
        {"emit": "category", "target": 20},
    ],
)
def test_bad_options_raise_the_one_exception(options):
    with pytest.raises(SpecializeError) as raised:
        specialize("", **options)
    assert raised.value.line == 0
    assert str(pickle.loads(pickle.dumps(raised.value))) == str(raised.value)


@pytest.mark.parametrize("keyword", ["only", "skip", "sources", "fastmath", "emit", "profile"])
@pytest.mark.parametrize("value", [b"all", [b"all"], 3])
def test_an_option_of_the_wrong_type_is_quoted_in_the_error(keyword, value):
    with pytest.raises(SpecializeError, match=r"b'all'|\b3\b"):
        specialize("", **{keyword: value})


def test_comparing_takes_a_pair_of_paths():
    before = "func.func @f(%a: f32) -> f32 {\n  %r = arith.addf %a, %a : f32\n  return %r : f32\n}"
    paths = (Path("a.mlir"), Path("b.mlir"))
    (verdict,) = linalg_specialize.compare(before, before.replace("addf", "subf"), paths=paths).verdicts
    assert [place.path for place in verdict.places] == ["a.mlir", "b.mlir"]
    for one_path in ("ab", Path("a.mlir")):
        with pytest.raises(SpecializeError, match="a pair of names"):
            linalg_specialize.compare(before, before, paths=one_path)


def test_the_report_as_json():
    stays = function(generic("i", ["4: i"], "4: i", "%r = math.cbrt %a : f32"))
    report = json.loads(json.dumps(specialize(function(MATMUL) + stays, path="a.mlir").report.to_json()))
    assert (report["version"], report["target"], report["files"][0]["path"]) == (1, 23, "a.mlir")
    matmul, cbrt = report["files"][0]["ops"]
    assert [matmul[key] for key in ("line", "column", "function", "result", "reason")] == [
        2,
        8,
        "f",
        "linalg.matmul",
        None,
    ]
    assert matmul["analysis"]["contraction_dims"] == {"batch": [], "m": [0], "n": [1], "k": [2]}
    assert cbrt["reason"] == {"code": "payload", "message": "no named or category op computes %r = math.cbrt"}
    assert report["summary"] == {
        "ops": 2,
        "rewritten": 1,
        "kept": 1,
        "added_ops": 0,
        "added_bytes": 0,
        "by_result": {"linalg.matmul": 1},
        "by_reason": {"payload": 1},
        "by_composite": {},
        "linked": 0,
    }


@pytest.mark.parametrize(
    ("op", "options", "code", "words"),
    [
        (
            generic(
                "ijk",
                ["2x4: i, k", "4x3: k, j"],
                "2x3: i, j",
                MULTIPLY_ADD.replace("; ", "; %neg = arith.negf %p : f32; ").replace("%o, %p", "%o, %neg"),
            ),
            {},
            "payload",
            "not linalg.matmul: %neg = arith.negf stands between the product and the sum",
        ),
        (generic("i", ["4: i"], "4: i", '%r = "my.op"(%a) : (f32) -> f32'), {}, "opaque-op", "my.op"),
        (generic("i", ["4: i"], "4: i", "%r = math.exp %a {odd} : f32"), {}, "unknown-attribute", "odd"),
        (
            generic("i", ["4: i"], "4: i", "", result="%a", attributes=', library_call = "f"'),
            {},
            "library-call",
            "library_call",
        ),
        (generic("i", ["4: i"], "4x4: i, i", "", result="%a"), {}, "partial-output", "%O"),
        (generic("i", [], "4xindex: i", "%r = linalg.index 0 : index"), {}, "loop-index", "%r = linalg.index"),
        (generic("i", ["4: i"], "4xf16: i", "%r = arith.truncf %a upward : f32 to f16"), {}, "rounding-mode", "%r"),
        (
            generic("i", ["4: i"], "4: i", "%e = math.exp %a : f32; %r = math.log %e : f32"),
            {},
            "several-ops",
            "--split-payloads would",
        ),
        (generic("i", ["4: i"], "4: i", "%r = math.sin %a : f32"), {}, "mode", "--emit best would"),
        (
            generic("i", ["4: i"], "4: i", "%r = math.sin %a : f32"),
            {"emit": "best", "target": 22},
            "release",
            "--target 23 would",
        ),
        (generic("i", ["4xindex: i"], "4xindex: i", "%r = arith.addi %a, %a : index"), {}, "element-type", "index"),
        (
            generic("i", ["4: i"], "4: i", "%r = math.exp %a fastmath<afn> : f32"),
            {"keep_flags": True},
            "flags",
            "--keep-flags",
        ),
        (EXP, {"skip": "exp"}, "filtered", "linalg.exp"),
        (generic("ij", ["2x3: i, j", "3: j"], "2x3: i, j", SUB), {"one_to_one": True}, "one-to-one", "linalg.sub"),
        (generic("wk", ["9: w * 2 + k", "3: k"], "4: w", MULTIPLY_ADD), {"one_to_one": True}, "one-to-one", "conv_1d"),
    ],
)
def test_the_reason_names_the_obstacle(op, options, code, words):
    (entry,) = specialize(function(op), **options).report.ops
    assert entry.reason.code == code
    assert words in entry.reason.message


def test_a_reason_speaks_in_each_op_s_own_names():
    first = function(generic("i", ["4: i"], "4: i", "%r = math.cbrt %a : f32"))
    ops = specialize(first + first.replace("%r", "%root")).report.ops
    assert [op.reason.message.split("computes ")[1] for op in ops] == ["%r = math.cbrt", "%root = math.cbrt"]


@pytest.mark.parametrize(
    ("op", "words"),
    [
        (generic("i", ["4: i"], "4: i", "%r = math.exp %a fastmath<afn> : f32"), "dropped the flags fastmath<afn>"),
        (generic("i", ["4: i"], "4: i", "", result="%a", attributes=', doc = "d"'), "dropped the attribute 'doc'"),
        (generic("ji", ["2x3: i, j"], ": ", "%r = arith.addf %a, %o : f32"), "reordered the reduction loops"),
    ],
)
def test_notes(op, words):
    (entry,) = specialize(function(op), fastmath="reassoc").report.ops
    notes = [note for note in entry.notes if note != "needed --fastmath reassoc"]
    assert entry.result and [note for note in notes if words in note] == notes != []
