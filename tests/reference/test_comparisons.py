"""`compare` on what LLVM's passes make of random programs and of their mutants, with real MLIR as the judge."""

from random import Random

from .. import corpus
from .comparisons import Trial, judge_trials
from .generators.cases import after_a_pass


def assert_no_fault(findings):
    assert not [finding.as_file() for finding in findings if finding.detail]


def test_what_is_proved_runs_alike_and_a_counterexample_is_true():
    findings = judge_trials([after_a_pass(Random(seed)) for seed in range(50)])
    assert_no_fault(findings)
    right = [each for each in findings if each.trial.first == each.trial.second and each.ran == "same"]
    wrong = [each for each in findings if each.ran == "different"]
    assert len(right) > 15 and sum(bool(each.comparison) for each in right) >= 0.9 * len(right)
    assert len(wrong) > 8 and sum(each.confirmed > 0 for each in wrong) >= 0.6 * len(wrong)


def test_counterexamples_behind_library_functions_and_sums_are_true():
    edits = [("arith.addf", "arith.subf"), ("arith.divf", "arith.mulf"), ("math.exp ", "math.exp2 ")]
    texts = [corpus.read(path) for path in corpus.CHAINS if corpus.name(path) in ("softmax_chain", "softmax_rank_1")]
    findings = judge_trials([Trial(text, text.replace(*edit)) for text in texts for edit in edits])
    assert_no_fault(findings)
    assert [each.confirmed for each in findings] == [1] * 6
