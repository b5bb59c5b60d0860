"""Whole networks, as front ends emit them."""

import pytest

from linalg_specialize import specialize

from .. import corpus
from ..unreported import output_of
from .networks import GENERIC, rewritten
from .promises import assert_lossless


@pytest.mark.parametrize(
    ("paths", "options", "least"),
    [
        (corpus.MODELS, {}, 94),
        (corpus.MODELS, {"emit": "category"}, 65),
        (corpus.MODELS, {"emit": "best"}, 94),
        (corpus.MODELS, {"emit": "best", "target": 24}, 94),
        (corpus.MODELS, {"emit": "best", "split_payloads": True}, 95.5),
        (corpus.VARIANTS, {"emit": "best", "split_payloads": True}, 85),
    ],
)
def test_the_share_of_generics_that_go(paths, options, least):
    before = sum(len(GENERIC.findall(corpus.read(path))) for path in paths)
    after = sum(len(GENERIC.findall(rewritten(path, **options).text)) for path in paths)
    assert 100 * (before - after) / before >= least


@pytest.mark.parametrize("path", corpus.MODELS + corpus.VARIANTS, ids=corpus.name)
def test_each_generic_is_reported_at_its_place_and_the_rest_is_kept(path):
    options = {"emit": "best", "split_payloads": True}
    text, result = corpus.read(path), rewritten(path, **options)
    lines = text.split("\n")
    assert len(result.report.ops) == len(GENERIC.findall(text))
    assert all(GENERIC.match(lines[op.line - 1], op.column - 1) for op in result.report.ops)
    assert all(op.function and (op.result or op.reason.message) for op in result.report.ops)
    assert output_of(result.text, **options) == result.text


@pytest.mark.parametrize("name", ["torch-resnet50", "tosa-mobilenetv2-int8.generalized"])
def test_text_outside_rewritten_ops_is_kept(name):
    assert_lossless(corpus.model(name), specialize(corpus.model(name)))


def test_only_changes_nothing_else():
    text = corpus.model("torch-bert.generalized")
    result = specialize(text, only="matmul,batch_matmul")
    emitted = {name for op in result.report.ops for name in op.emitted}
    assert emitted and emitted <= {"linalg.matmul", "linalg.batch_matmul"}
    assert result.text.count("\n") < text.count("\n")
    assert result.text.count("tensor.empty") == text.count("tensor.empty")
