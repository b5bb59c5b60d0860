"""A warning names a place in the file that its path leads to once the run is over."""

import re
from pathlib import Path

import pytest

from .running import run

T = "tensor<4x4xf32>"
# The first op grows when it is generalized, and the check after it gets a warning.
TEXT = f"""func.func @f(%a: {T}) -> {T} {{
  %0 = linalg.elemwise_unary {{fun = #linalg.unary_fn<exp>}} ins(%a : {T}) outs(%a : {T}) -> {T}
  // CHECK: "linalg.elemwise_unary"
  return %0 : {T}
}}
"""
OPTIONS = ("--retarget", "--target", "24", "--emit", "generic", "--from", "named")


def word_at_the_warning(*arguments):
    done = run("a.mlir", *OPTIONS, *arguments)
    (line, column), *others = re.findall(r"a\.mlir:(\d+):(\d+):", done.stderr.decode())
    assert not others
    return int(line), Path("a.mlir").read_text().splitlines()[int(line) - 1][int(column) - 1 :]


@pytest.fixture(autouse=True)
def input_file(plain_surroundings):
    Path("a.mlir").write_text(TEXT)


@pytest.mark.parametrize("arguments", [("-i",), ("-o", "a.mlir"), ("-i", "--verify"), ("-i", "--update-checks")])
def test_in_a_file_that_was_written(arguments):
    line, word = word_at_the_warning(*arguments)
    assert line > 3
    assert word == 'linalg.elemwise_unary"'


@pytest.mark.parametrize("arguments", [(), ("-o", "b.mlir"), ("--diff",), ("-i", "--warnings-as-errors")])
def test_in_a_file_that_stays(arguments):
    assert word_at_the_warning(*arguments) == (3, 'linalg.elemwise_unary"')


def test_after_several_passes():
    script = '%m = transform.structured.match ops{["linalg.elemwise_unary"]} in %r : (!t) -> !t\n'
    Path("a.mlir").write_text(TEXT + script)
    done = run(
        "a.mlir", "-o", "a.mlir", "--target=20", "--linalg-generalize-named-ops", "--linalg-specialize-generic-ops"
    )
    ((line, column),) = re.findall(r"a\.mlir:(\d+):(\d+):", done.stderr.decode())
    assert (
        Path("a.mlir").read_text().splitlines()[int(line) - 1][int(column) - 1 :].startswith('"linalg.elemwise_unary"')
    )
