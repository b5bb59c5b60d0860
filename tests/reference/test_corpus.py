"""Real MLIR judges what the tool makes of the corpus."""

import pytest

from linalg_specialize import specialize

from .. import corpus
from ..unit.whole_file import ops_by_grammar, ops_by_scanner
from ..unreported import output_of
from .differential import Case, describe, judge
from .mlir import MlirError, opt, opt_each

QUOTED = "--mlir-print-op-generic"


@pytest.mark.parametrize(
    "options",
    [
        {"emit": "named", "target": 19},
        {"emit": "named", "target": 22, "split_payloads": True},
        {"emit": "category", "target": 23, "split_payloads": True},
        {"emit": "best", "target": 24},
    ],
    ids=str,
)
def test_near_misses_compute_the_same(options):
    outcomes = judge([Case(corpus.read(path), options, release=options["target"]) for path in corpus.NEAR_MISSES])
    failed = [outcome for outcome in outcomes if outcome.status == "failed"]
    assert not failed, describe(failed)
    assert sum(outcome.status == "agreed" for outcome in outcomes) > 50


def assert_most_are_rewritten_and_all_agree(cases):
    outcomes = judge(cases)
    wrong = [outcome for outcome in outcomes if outcome.status not in ("agreed", "kept")]
    assert not wrong, describe(wrong)
    assert sum(outcome.status == "agreed" for outcome in outcomes) > 0.75 * len(cases)


def test_heavy_ops_compute_the_same():
    modes = [{"target": 19}, {"target": 22}, {"target": 24, "emit": "best", "split_payloads": True}]
    assert_most_are_rewritten_and_all_agree(
        [Case(corpus.read(path), options) for path in corpus.HEAVY_OPS for options in modes]
    )


def test_raised_chains_compute_the_same():
    modes = [{"target": 19, "retarget": True, "sources": ("generic",)}, {"target": 23, "emit": "best"}]
    assert_most_are_rewritten_and_all_agree(
        [Case(corpus.read(path), options | {"raise_": True}, release=23) for path in corpus.CHAINS for options in modes]
    )


@pytest.mark.parametrize(("emit", "target"), [("named", 22), ("best", 24)])
def test_rewritten_networks_verify(emit, target):
    texts = {
        corpus.name(path): output_of(corpus.read(path), emit=emit, target=target, split_payloads=True)
        for path in corpus.MODELS + corpus.VARIANTS
    }
    texts = {name: output_of(text, retarget=True, target=target) for name, text in texts.items()}
    assert not {name: each for name, each in opt_each(target, texts).items() if isinstance(each, MlirError)}


@pytest.mark.parametrize("path", corpus.MODELS, ids=corpus.name)
def test_the_grammar_reads_a_whole_network_and_finds_what_the_scanner_finds(path):
    text = opt(22, corpus.read(path), QUOTED)
    found = ops_by_scanner(text)
    assert sum(name == "generic" for name, *_ in found) == corpus.read(path).count("linalg.generic {")
    assert found == ops_by_grammar(text)


def test_near_misses_in_the_generic_op_form_get_the_same_decisions():
    texts = {corpus.name(path): corpus.read(path) for path in corpus.NEAR_MISSES}
    for name, quoted in opt_each(22, texts, QUOTED, "--mlir-print-debuginfo").items():
        assert ops_by_scanner(quoted) == ops_by_grammar(quoted), name
        custom, generic = (specialize(text, emit="best", target=23).report.ops for text in (texts[name], quoted))
        assert [op.emitted for op in generic] == [op.emitted for op in custom], name
