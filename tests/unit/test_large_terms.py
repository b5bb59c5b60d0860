"""A term whose indices grow too large is sealed. It stays small, and equals only what it equalled before."""

from itertools import pairwise

import pytest

from linalg_specialize import compare
from linalg_specialize.proof.evaluator import Evaluator
from linalg_specialize.terms import tensors

from .programs import program


def shuffled_by_maps(source, count):
    names = [source, *(f"e{at}" for at in range(count - 1)), "r"]
    return [f"{new} = w[i] <- {old}[i // 5 + 7 * (i % 5)]" for old, new in pairwise(names)]


def shifted_and_added(source, count):
    """Each op doubles the number of distinct indices."""
    names = [source, *(f"e{at}" for at in range(count - 1)), "r"]
    pairs = enumerate(pairwise(names))
    return [f"{new} = d[i] <- subf({old}[i], {old}[i + {2**at}])" for at, (old, new) in pairs]


@pytest.fixture
def sizes(monkeypatch):
    """How many sums each tensor's term holds, once it has been made."""
    found, run = [], Evaluator.run

    def watched(self, side, step, operands, results):
        run(self, side, step, operands, results)
        found.extend(sum(len(list(index.sums())) for index in self.tensors[each].term.indices) for each in results)

    monkeypatch.setattr(Evaluator, "run", watched)
    return found


@pytest.mark.parametrize("chain", [shuffled_by_maps, shifted_and_added])
def test_a_long_chain_stays_small_and_is_still_told_from_another(sizes, chain):
    arguments = "u v w: tensor<35xf32>" if chain is shuffled_by_maps else "u v d: tensor<?xf32>"
    first, other = (program(arguments, *chain(source, 8)) for source in "uv")
    assert compare(first, first).proved
    assert not compare(first, other).proved
    assert 10 < max(sizes) <= 96


def flattening(kind, form):
    """They flatten `%x` into `%f`, which makes a digit of each index."""
    wide, flat = f"{kind}<5x7xf32>", f"{kind}<35xf32>"
    if form == "collapse":
        return [f"%f = {kind}.collapse_shape %x [[0, 1]] : {wide} into {flat}"]
    shape = "%c = arith.constant dense<35> : tensor<1xindex>"
    return [shape, f"%f = tensor.reshape %x(%c) : ({wide}, tensor<1xindex>) -> {flat}"]


@pytest.mark.parametrize("form", ["collapse", "reshape"])
def test_a_reshape_seals_a_term_that_is_too_large(monkeypatch, sizes, form):
    monkeypatch.setattr(tensors, "_MOST_DIGITS", 1)
    text = program("x: tensor<5x7xf32>", *flattening("tensor", form), "r = f[i] <- exp(out)")
    assert compare(text, text).proved
    assert max(sizes) == 1


def test_a_memref_is_never_sealed_as_that_would_hide_what_it_views(monkeypatch):
    text = program("x: memref<5x7xf32>", *flattening("memref", "collapse"), "f[i] <- exp(out)")
    assert compare(text, text).proved
    monkeypatch.setattr(tensors, "_MOST_DIGITS", 1)
    assert "too tangled" in compare(text, text).verdicts[0].message
