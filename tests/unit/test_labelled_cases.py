"""The corpus's heavy ops and chains become the ops that their first lines list."""

import re
from itertools import product

import pytest

from linalg_specialize import specialize

from .. import corpus

CASES = [
    *[(path, {}) for path in corpus.HEAVY_OPS],
    *[(path, {"emit": "best", "raise_": True}) for path in corpus.CHAINS],
]


def linalg_ops(text):
    return sorted(re.findall(r"(?<!#)linalg\.(?!yield|index)(\w+)", re.sub(r"//.*", "", text)))


@pytest.mark.parametrize(("path", "options"), CASES, ids=[corpus.name(path) for path, _ in CASES])
def test_the_output_is_the_listed_one_and_stays(path, options):
    text = corpus.read(path)
    output = specialize(text, verify=True, **options).text
    if listed := re.match(r"// OPS:(.*)", text):
        assert linalg_ops(output) in map(sorted, product(*(word.split("|") for word in listed[1].split())))
    else:
        assert "softmax" not in linalg_ops(output)
    assert specialize(output, **options).text == output
