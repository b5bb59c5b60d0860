"""What whole networks need beyond a share of generics: heavy ops named, softmax raised, and no litter."""

import re
from collections import Counter

import pytest

from linalg_specialize import is_contraction, is_convolution, parse, specialize

from .. import corpus
from .networks import GENERIC, rewritten

ADDED_OP = re.compile(r"^ *(%ls\d+_\w+) = ((?:tensor|arith)\..*|linalg\.(?:fill|broadcast|transpose) .*)", re.M)


@pytest.mark.parametrize("path", corpus.OTHER_NETWORKS, ids=corpus.name)
def test_no_contraction_or_convolution_stays(path):
    generics = [op for op in parse(rewritten(path).text) if op.form == "generic"]
    assert not [op for op in generics if is_contraction(op) or is_convolution(op)]


@pytest.mark.parametrize(
    ("paths", "options", "least"),
    [
        (corpus.OTHER_NETWORKS, {}, 84.5),
        (corpus.OTHER_NETWORKS, {"emit": "best", "split_payloads": True, "fastmath": "nnan,nsz"}, 92.5),
    ],
)
def test_the_share_of_generics_that_go(paths, options, least):
    before = sum(len(GENERIC.findall(corpus.read(path))) for path in paths)
    after = sum(len(GENERIC.findall(rewritten(path, **options).text)) for path in paths)
    assert 100 * (before - after) / before >= least


@pytest.mark.parametrize(
    ("name", "fastmath", "count"),
    [("torch-llama", "", 30), ("torch-bert-dynamic", "", 12), ("tosa-vit", "", 0), ("tosa-vit", "arcp", 12)],
)
def test_each_softmax_is_raised(name, fastmath, count):
    output = specialize(corpus.model(name), raise_=True, fastmath=fastmath.split()).text
    assert output.count("linalg.softmax") == count


@pytest.mark.parametrize("name", ["torch-minilm", "torch-detr", "torch-segformer-dyn"])
def test_no_added_op_repeats_another_or_is_unused(name):
    (path,) = [path for path in corpus.OTHER_NETWORKS if corpus.name(path) == name]
    output = rewritten(path).text
    added = ADDED_OP.findall(output)
    mentions = Counter(re.findall(r"%ls\d+_\w+", output))
    assert added
    assert len({op for _, op in added}) == len(added)
    assert all(mentions[result] > 1 for result, _ in added)
