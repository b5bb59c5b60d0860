"""LLVM's own pass miscompiles the files that docs/upstream.md lists, in the releases that it names."""

import re
from pathlib import Path

import pytest

from .. import corpus
from .execution import Pair, run_pairs
from .mlir import GENERALIZE, functions, opt

_PAGE = (Path(__file__).parents[2] / "docs" / "upstream.md").read_text()
_ROWS = re.findall(r"^\| `(\w+)` \|.*\| (\d+)(?: to |, )(\d+) \|$", _PAGE, re.MULTILINE)
_TRAPS = {corpus.name(path): path for path in corpus.NEAR_MISSES}


@pytest.mark.parametrize("release", [22, 23, 24])
def test_the_listed_files_compute_something_else_afterwards(release):
    pairs = {}
    for name, _, _ in _ROWS:
        text = corpus.read(_TRAPS[name])
        after = opt(release, text, "--linalg-specialize-generic-ops", GENERALIZE)
        after = re.sub(r" attrs = +\{[^{}]*\}", "", after)  # the cached maps, which a generic ignores
        pairs[name] = Pair(functions(opt(release, text))["f"], functions(after)["f"])
    wrong = [name for name, verdict in zip(pairs, run_pairs(list(pairs.values()))) if verdict.kind == "different"]
    assert "mmt4d_tiles_transposed" in pairs
    assert wrong == [name for name, first, last in _ROWS if int(first) <= release <= int(last)]
