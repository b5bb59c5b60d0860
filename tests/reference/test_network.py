"""The example network computes the same under real MLIR, before and after, in every mode."""

from __future__ import annotations

import itertools
import re
from pathlib import Path

import pytest

from linalg_specialize import specialize

from .differential import Case, describe, judge
from .execution import Pair, run_pairs
from .mlir import GENERALIZE, RELEASES, functions, opt

NETWORK = (Path(__file__).parents[2] / "examples/network.mlir").read_text()


def modes(target: int) -> list[dict[str, object]]:
    emits = ("named", "best", "category") if target >= 21 else ("named", "best")
    switches = [(), ("split_payloads",), ("one_to_one",), ("split_payloads", "one_to_one")]
    switches += [("raise_",), ("raise_", "split_payloads")]
    return [
        {"emit": emit, "target": target, **dict.fromkeys(names, True)}
        for emit, names in itertools.product(emits, switches)
    ]


@pytest.mark.parametrize("target", RELEASES)
def test_every_mode_computes_the_same(target: int) -> None:
    outcomes = judge([Case(NETWORK, options, release=target) for options in modes(target)])
    wrong = [outcome for outcome in outcomes if outcome.status != "agreed"]
    assert not wrong, describe(wrong, shown=1)


@pytest.mark.parametrize("target", RELEASES)
def test_only_gelu_stays_and_splitting_takes_that_too(target: int) -> None:
    def generics_left(*, split_payloads: bool) -> list[str]:
        text = specialize(NETWORK, emit="best", target=target, split_payloads=split_payloads).text
        return re.findall(r"(%\S+) = linalg\.generic", text)

    assert generics_left(split_payloads=False) == ["%gelu"]
    assert generics_left(split_payloads=True) == []


def test_the_rewritten_network_can_be_expanded_and_moved_to_other_releases() -> None:
    text = specialize(NETWORK, emit="best", target=23, split_payloads=True).text
    expand = {"emit": "generic", "target": 23, "sources": ("named", "category")}
    moves = [{"retarget": True, "target": target} for target in (19, 20, 24)]
    outcomes = judge([Case(text, options, release=23) for options in (expand, *moves)])
    wrong = [outcome for outcome in outcomes if outcome.status != "agreed"]
    assert not wrong, describe(wrong, shown=1)


def test_a_small_slip_in_any_layer_would_show() -> None:
    slips = [
        ("h + kh, w + kw", "h + kw, w + kh"),
        ("select %0, %x, %zero", "select %0, %x, %half"),
        ("h * 2 + kh", "h + kh"),
        ("1.0e-05", "2.0e-05"),
        ("%2 = arith.maximumf", "%2 = arith.addf"),
        ("1.41421354", "1.41421366"),
    ]
    texts = [NETWORK, *(NETWORK.replace(old, new) for old, new in slips)]
    original, *slipped = (functions(opt(22, text, GENERALIZE))["network"] for text in texts)
    verdicts = run_pairs([Pair(original, function) for function in slipped])
    assert [verdict.kind for verdict in verdicts] == ["different"] * len(slips)
