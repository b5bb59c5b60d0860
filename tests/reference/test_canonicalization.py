"""The harness itself: it must blame the tool for what canonicalization breaks, and only for that."""

from __future__ import annotations

import pytest

from . import differential
from .canonicalization import canonicalized, with_casts_hidden
from .conformance.folds import FOLDS
from .differential import Case, Outcome, judge

DYNAMIC_COPY = """func.func @f(%x: tensor<4xi8>, %y: tensor<4xi32>) -> tensor<4xi32> {
  %a = tensor.cast %x : tensor<4xi8> to tensor<?xi8> loc("here")
  %b = tensor.cast %y : tensor<4xi32> to tensor<?xi32>
  %c = linalg.copy ins(%a : tensor<?xi8>) outs(%b : tensor<?xi32>) -> tensor<?xi32>
  %r = tensor.cast %c : tensor<?xi32> to tensor<4xi32>
  return %r : tensor<4xi32>
}"""


def test_extents_stay_dynamic_behind_hidden_casts() -> None:
    modules = {"seen": DYNAMIC_COPY, "hidden": with_casts_hidden(DYNAMIC_COPY, ("%a", "%b", "%r"))}
    seen, hidden = map(str, canonicalized(22, modules).values())
    assert "?" not in seen
    assert hidden.count("tensor.cast") == 3


def test_an_output_is_blamed_unless_its_input_breaks_too(monkeypatch: pytest.MonkeyPatch) -> None:
    silent, loud = FOLDS["unsigned copy into a fill"].text, FOLDS["casting copy of a fill"].text
    # An input, what a careless tool makes of it, and the fault.
    rows = [
        (silent(False), silent(True), "the results differ after canonicalization"),
        (loud(False), loud(True), "the output does not survive canonicalization"),
        (silent(True), f"{silent(True)}\n", ""),
        (loud(True), f"{loud(True)}\n", ""),
    ]
    outputs = {text: output for text, output, _ in rows}

    def rewrite(outcome: Outcome) -> None:
        outcome.output = outputs[outcome.case.text]

    monkeypatch.setattr(differential, "_rewrite", rewrite)
    outcomes = judge([Case(text, {"target": 22}) for text in outputs], canonicalize=True)
    assert [outcome.detail.partition(":")[0] for outcome in outcomes] == [fault for *_, fault in rows]
