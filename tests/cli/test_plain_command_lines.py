"""A plain command line is read without click, and must mean what click would take it to mean."""

import random
import sys

import pytest

from linalg_specialize.cli.command import command
from linalg_specialize.cli.flags import FLAGS, TARGET_VARIABLE, plainly_given
from linalg_specialize.cli.opt_flags import without_opt_flags

from .running import create, output_of, run
from .samples import GENERIC

NAMES = [name for flag in FLAGS for name in flag.names.split()]
VALUES = ["a.mlir", "b c", "-", "", "22", "best", "all", "matmul,add"]
ODD_WORDS = ["--", "-iq", "--emit=best", "--chec", "--split-input-file"]


@pytest.mark.parametrize("variable", ["", "20"])
def test_a_plain_reading_is_the_one_of_click(variable: str, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setenv(TARGET_VARIABLE, variable)
    rng, compared = random.Random(7), set()
    for _ in range(3000):
        words = rng.choices(NAMES + VALUES * 3 + ODD_WORDS, k=rng.randrange(6))
        if given := plainly_given(without_opt_flags(words)[0]):
            assert given == command.make_context("linalg-specialize", list(words)).params, words
            compared.update(words)
    assert compared >= set(NAMES)


def test_other_spellings_give_the_same_output() -> None:
    create({"a.mlir": GENERIC})
    plain = output_of("a.mlir", "--emit", "category", "--target", "24")
    assert b"linalg.elementwise" in plain
    assert output_of("--emit=category", "--target=24", "--", "a.mlir") == plain


def test_a_plain_run_loads_nothing_heavy() -> None:
    create({"a.mlir": GENERIC})
    output_of("a.mlir")  # fills the grammar cache
    done = run("a.mlir", "-o", "b.mlir", program=(sys.executable, "-X", "importtime", "-m", "linalg_specialize"))
    loaded = set(done.stderr.decode().split())
    assert "linalg_specialize.check.checker" in loaded
    assert not loaded & {"click", "dataclasses", "lark", "rich"}
