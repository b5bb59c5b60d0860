"""The caches change no output, and never stand in for the proof."""

import itertools

import pytest

from linalg_specialize import SpecializeError, specialize
from linalg_specialize.gate import rewriter
from linalg_specialize.kernels import memo

from .. import corpus
from .ops import function, generic


def with_and_without_caches(monkeypatch, text, **options):
    cached = specialize(text, **options)
    with monkeypatch.context() as patch:
        patch.setattr(memo, "CAPACITY", -1)
        patch.setattr(memo, "is_general", lambda kernel, extents: False)
        patch.setattr(rewriter, "CAPACITY", -1)
        return cached, specialize(text, **options)


@pytest.mark.parametrize("name", ["torch-bert-dynamic", "torch-resnet50.fused", "tosa-mobilenetv2-int8.generalized"])
def test_a_network_comes_out_the_same_with_the_caches_off(monkeypatch, name):
    cached, uncached = with_and_without_caches(monkeypatch, corpus.model(name), split_payloads=True)
    assert cached == uncached


def test_near_misses_in_one_file_do_not_share_decisions(monkeypatch):
    text = "\n// -----\n".join(map(corpus.read, corpus.NEAR_MISSES))
    cached, uncached = with_and_without_caches(monkeypatch, text, emit="best")
    assert cached == uncached


@pytest.mark.parametrize("emit", ["named", "best"])
def test_ops_that_differ_only_in_extents_are_each_judged_on_their_own(monkeypatch, emit):
    extents, ops = ("3", "1", "?", "2", "4"), []
    for m, n, k in itertools.product(extents, repeat=3):
        ops += [
            generic("ij", [f"{m}x{n}: i, j", f"{k}x{n}: 0, j"], f"{m}x{n}: i, j", "%r = arith.subf %a, %b : f32"),
            generic("ij", [f"{m}x{n}: i, j"], f"{m}x{k}: i, 0", "%r = arith.addf %a, %o : f32"),
            generic("ij", [f"{m}x{n}: i, j"], f"{n}x{k}: j, i", "", result="%a"),
            generic(
                "ij",
                [f"{m}: i + j", f"{n}: j"],
                f"{k}: i",
                "%p = arith.mulf %a, %b : f32; %r = arith.addf %o, %p : f32",
            ),
        ]
    cached, uncached = with_and_without_caches(monkeypatch, "".join(map(function, ops)), emit=emit, keep_going=True)
    assert cached == uncached
    assert {op.result for op in cached.report.ops} >= {None, "linalg.reduce", "linalg.transpose", "linalg.conv_1d"}


def test_an_error_names_the_op_at_fault_and_not_its_cached_twin():
    good = function(generic("i", ["4: i"], "4: i", "%r = math.exp %a : f32"))
    bad = function(generic("i", ["4: i"], "5: i", "%r = math.exp %a : f32")).replace("%O", "%other")
    with pytest.raises(SpecializeError, match="%other") as raised:
        specialize(good + bad)
    assert raised.value.line > good.count("\n")
