"""Each release has just the faulty folds that are listed for it, and what the tool writes escapes them."""

from __future__ import annotations

from collections.abc import Mapping
from typing import NamedTuple

import pytest

from linalg_specialize import specialize

from ..canonicalization import canonicalized
from ..compilation import DECOMPOSE_SOFTMAX, decomposition
from ..execution import Pair, run_pairs
from ..mlir import COMPILER_RELEASE, GENERALIZE, RELEASES, MlirError, functions, opt_each
from .folds import FOLDS, Symptom

_MODES = ({"emit": "named"}, {"emit": "best", "raise_": True})

pytestmark = pytest.mark.parametrize("name", FOLDS)


class Damage(NamedTuple):
    symptom: Symptom
    detail: str


Damages = Mapping[tuple[int, str], Damage]  # by release and text


def outputs(name: str, release: int) -> list[str]:
    return [specialize(FOLDS[name].text(False), target=release, **mode).text for mode in _MODES]


@pytest.fixture(scope="module")
def damages(tmp_path_factory: pytest.TempPathFactory) -> Damages:
    """What canonicalization does to each text. The generics, as they are written, say what it must compute."""
    generics = opt_each(COMPILER_RELEASE, {name: fold.text(False) for name, fold in FOLDS.items()}, GENERALIZE)
    decompose = decomposition(tmp_path_factory.mktemp("scripts"), DECOMPOSE_SOFTMAX)
    found, pairs = {}, {}
    for release in RELEASES:
        names = {
            text: name
            for name, fold in FOLDS.items()
            for text in (fold.text(False), *[fold.text(True)] * (release in fold.valid_in), *outputs(name, release))
        }
        results = canonicalized(release, {text: text for text in names})
        softmaxes = {text: each for text, each in results.items() if isinstance(each, str) and "softmax" in each}
        for text, folded in (results | opt_each(release, softmaxes, *decompose)).items():
            if isinstance(folded, MlirError):
                found[release, text] = Damage("loud", f"{folded}\n{text}")
            else:
                pairs[release, text] = Pair(functions(str(generics[names[text]]))["f"], functions(folded)["f"])
    # A function with a dynamic or encoded signature cannot be run, so only its loud faults show.
    for (release, text), verdict in zip(pairs, run_pairs(list(pairs.values()))):
        if verdict.kind == "different":
            found[release, text] = Damage("silent", f"LLVM {release}: {verdict.detail}\n{text}")
    return found


def test_just_the_listed_releases_have_the_fault(damages: Damages, name: str) -> None:
    fold = FOLDS[name]
    found = {release: damage.symptom for (release, text), damage in damages.items() if text == fold.text(True)}
    # One function may show a fault silently in some releases, and loudly in others.
    assert [release for release, symptom in found.items() if symptom == fold.symptom] == list(fold.releases)


def test_the_generics_do_not_have_it(damages: Damages, name: str) -> None:
    assert_undamaged(damages, [(release, FOLDS[name].text(False)) for release in RELEASES])


def test_what_the_tool_makes_of_the_generics_does_not_have_it(damages: Damages, name: str) -> None:
    assert_undamaged(damages, [(release, text) for release in RELEASES for text in outputs(name, release)])


def assert_undamaged(damages: Damages, texts: list[tuple[int, str]]) -> None:
    details = [damages[key].detail for key in dict.fromkeys(texts) if key in damages]
    assert not details, "\n".join(details)
