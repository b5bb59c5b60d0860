"""Each near miss becomes the op that its first line names, or stays for a stated reason."""

import pytest

from linalg_specialize import specialize

from .. import corpus
from .promises import MODES, assert_promises


@pytest.mark.parametrize("path", corpus.NEAR_MISSES, ids=corpus.name)
def test_the_expected_op_is_found(path):
    text = corpus.read(path)
    expected = text.splitlines()[0].removeprefix("// EXPECT: ")
    ops = [
        op
        for emit in ("named", "best")
        for op in specialize(text, emit=emit, one_to_one=expected == "generic").report.ops
    ]
    if expected == "generic":
        assert not any(op.result for op in ops)
    else:
        assert expected in {op.result for op in ops}


@pytest.mark.parametrize("mode", MODES[:4], ids=str)
def test_rewrites_are_lossless_and_a_second_run_changes_nothing(mode):
    for path in corpus.NEAR_MISSES:
        assert assert_promises(corpus.read(path), mode), path
