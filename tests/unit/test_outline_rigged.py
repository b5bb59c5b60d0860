"""The search is not trusted: where it is made to lie, the proof of the tag stops it."""

import pytest

from linalg_specialize.ir.reason import Refusal
from linalg_specialize.outlining import matching
from linalg_specialize.outlining.matching import Match, Matcher

from ..formulas.lowering import lowered
from ..formulas.mutants import SQUARE
from ..formulas.plain import CONSTANTS, STOCK
from ..unreported import output_of

OTHER = "it computes something else"
UNFIT = "its tensors do not fit the layout"


@pytest.fixture
def objections(monkeypatch):
    said, prove = set(), matching.prove_tag

    def watched(*arguments):
        try:
            return prove(*arguments)
        except Refusal as refusal:
            said.add(refusal.reason.message)
            raise

    monkeypatch.setattr(matching, "prove_tag", watched)
    return said


def change_matches(monkeypatch, change):
    honest = Matcher._match
    monkeypatch.setattr(Matcher, "_match", lambda *arguments: (match := honest(*arguments)) and change(match))


def is_tagged(name, text=None):
    return "composite.name" in output_of(
        text or lowered(STOCK[name], axes=SQUARE, is_fused=True), outline=name, skip="*"
    )


@pytest.mark.parametrize("name", ["rms_norm", "layer_norm", "attention"])
def test_a_constant_that_is_slightly_off_is_stopped(monkeypatch, objections, name):
    assert is_tagged(name)
    change_matches(
        monkeypatch, lambda match: match._replace(constants={key: CONSTANTS[key] * 1.00001 for key in match.constants})
    )
    assert not is_tagged(name)
    assert objections == {OTHER}


@pytest.mark.parametrize("name", ["layer_norm", "batch_norm"])
def test_two_tensors_that_are_swapped_are_stopped(monkeypatch, objections, name):
    change_matches(monkeypatch, lambda match: match._replace(order=(*match.order[:-2], *match.order[:-3:-1])))
    assert not is_tagged(name)
    assert objections == {OTHER}


@pytest.mark.parametrize("name", ["gelu", "gelu_tanh", "silu"])
def test_a_search_that_takes_anything_is_stopped(monkeypatch, objections, name):
    monkeypatch.setattr(Matcher, "_match", lambda *_: Match((0,), {}, True))
    assert is_tagged(name)
    assert not is_tagged(name, lowered(STOCK[name].text.replace("(1 + ", "(1.00001 + "), is_fused=True))
    assert objections == {OTHER}


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("rms_norm", "cr c cr"),
        ("rms_norm", "rc c cr"),
        ("rms_norm", "rc 1 rc"),
        ("rms_norm", "cc c cc"),
        ("linear", "mk nk n mn"),
        ("attention", "bhdi bhjd bhje bhie"),
        ("attention", "bihd bhjd bhje bihe"),
        ("masked_attention", "bhid bhjd bhje bhji bhie"),
    ],
)
def test_a_wrong_layout_is_stopped_though_all_extents_are_equal(monkeypatch, objections, name, words):
    letterings = matching.Letters.letterings
    monkeypatch.setattr(
        matching.Letters, "letterings", lambda self: [each._replace(words=words.split()) for each in letterings(self)]
    )
    assert not is_tagged(name)
    assert objections == {UNFIT}


def test_axes_that_are_cut_into_the_wrong_indices_are_stopped(monkeypatch):
    def reversed_in_the_result(computation):
        pieces, summed = honest(computation)
        return pieces._replace(axes=[*pieces.axes[:-1], pieces.axes[-1][::-1]]), summed

    honest = matching.pieces_of
    assert is_tagged("linear")
    monkeypatch.setattr(matching, "pieces_of", reversed_in_the_result)
    assert not is_tagged("linear")
