"""Runs modules through the passes that come next in every pipeline."""

from __future__ import annotations

import re
from collections.abc import Container, Mapping
from random import Random

from .mlir import GENERALIZE, MlirError, opt_each

CANONICALIZE = ("--canonicalize", "--cse")

_CAST = re.compile(r"(%[\w$.-]+) = (tensor|memref)\.cast (%[\w$.#-]+) : (.*>) to (.*?>)(?= loc\(|$)", re.MULTILINE)
_HIDDEN_CAST = re.compile(r'"hidden\.(tensor|memref)_cast"\((.*?)\) : \((.*)\) -> (.*)')


def canonicalized(release: int, modules: Mapping[str, str]) -> dict[str, str | MlirError]:
    """Each module canonicalized by the release, printed, read back, and generalized so that it can be run."""
    printed = opt_each(release, modules, *CANONICALIZE)
    texts = {name: _with_casts_shown(text) for name, text in printed.items() if isinstance(text, str)}
    return printed | {
        name: MlirError(f"what is printed cannot be read back: {text}") if isinstance(text, MlirError) else text
        for name, text in opt_each(release, texts, GENERALIZE).items()
    }


def casts_to_hide(text: str) -> list[str]:
    """The results of none, some or all of a module's casts. The text is the seed.

    A function that is run has a static signature, and gets its dynamic extents from casts. Canonicalization sees
    through those, so it would meet no extent that stays dynamic unless some were hidden from it.
    """
    rng = Random(text)
    share = rng.choice((0, 0.5, 1, 1))
    return [name for name in dict.fromkeys(found[1] for found in _CAST.finditer(text)) if rng.random() < share]


def with_casts_hidden(text: str, results: Container[str]) -> str:
    """These casts become ops that MLIR does not know. `canonicalized` turns them back."""
    hidden = r'\1 = "hidden.\2_cast"(\3) : (\4) -> \5'
    return _CAST.sub(lambda found: found.expand(hidden) if found[1] in results else found[0], text)


def _with_casts_shown(text: str) -> str:
    return _HIDDEN_CAST.sub(r"\1.cast \2 : \3 to \4", text)
