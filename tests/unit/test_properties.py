"""Seeded properties of any input: lossless, idempotent, and blind to layout."""

from random import Random

import pytest

from linalg_specialize import specialize

from .. import corpus
from .mangling import mangled, with_other_layout
from .promises import MODES, assert_promises

TEXTS = [corpus.read(path) for path in corpus.NEAR_MISSES]
NETWORK = corpus.read(corpus.NETWORK)


def outcomes(result):
    return [(op.emitted, op.reason and op.reason.code) for op in result.report.ops]


@pytest.mark.parametrize("seed", range(4))
def test_a_mangled_input_gets_our_error_or_a_lossless_rewrite(seed):
    random = Random(seed)
    results = []
    for _ in range(150):
        text = random.choice(TEXTS)
        for _ in range(random.choice((1, 1, 2))):
            text = mangled(text, random)
        results.append(assert_promises(text, random.choice(MODES)))
    assert None in results and any(result and any(op.result for op in result.report.ops) for result in results)


def test_layout_and_comments_change_no_decision():
    random = Random(0)
    for text in [*TEXTS, NETWORK]:
        other = with_other_layout(text, random)
        result = assert_promises(other, {"emit": "best"})
        assert outcomes(result) == outcomes(specialize(text, emit="best")), other
        assert result.text.count("// a } comment") == other.count("// a } comment")


@pytest.mark.parametrize(
    "saved",
    [
        lambda text: text.replace("\n", "\r\n"),
        lambda text: "\ufeff" + text,
        lambda text: text.rstrip("\n"),
        lambda text: text.replace("\n  ", "\n\t"),
        lambda text: "// Größe: 数据 \udcff\n" + text,
    ],
    ids=["crlf", "bom", "no final newline", "tabs", "non-ascii comment"],
)
def test_a_file_as_editors_save_it_gives_the_same_result(saved):
    assert specialize(saved(NETWORK), emit="best").text == saved(specialize(NETWORK, emit="best").text)


@pytest.mark.parametrize("text", ["", "\n", "// only a comment", "\ufeff", "module {\n}\n"])
def test_a_file_with_nothing_to_do_is_kept(text):
    result = specialize(text)
    assert (result.text, result.report.ops) == (text, ())
