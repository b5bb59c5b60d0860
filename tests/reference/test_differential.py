"""Whatever the tool rewrites in random inputs is verified by the target release, then run before and after.

The output is run twice: as it is, and as the target's `--canonicalize --cse` leaves it.

One Hypothesis example is a whole batch, since a compile costs as much as fifty cases. So nothing is shrunk; a failure
shows the input, its flags and the output. `scripts/campaign` runs the same generators at length.
"""

from __future__ import annotations

from collections.abc import Sequence
from random import Random

import pytest
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st

from linalg_specialize.catalog.ops import FORMULA_OPS

from .differential import Case, describe, judge
from .generators import cases, disguises, fused, heavy
from .generators.catalog import EMITTED_OPS

batches = settings(
    max_examples=2,
    derandomize=True,
    deadline=None,
    phases=[Phase.generate],
    report_multiple_bugs=False,
    suppress_health_check=list(HealthCheck),
)
once = settings(batches, max_examples=1)
seeded = given(rng=st.randoms(use_true_random=True))

# The least share of a generator's cases that must be rewritten. The rest are near misses, or modes that leave them.
LEAST_REWRITTEN = {
    disguises.unused_operands: 0.35,
    disguises.reads_init: 0.6,
    disguises.loop_invariants: 0.4,
    disguises.unit_dims: 0.3,
    disguises.folded_batch: 0.4,
    disguises.unfolding: 0.65,
    disguises.compare_and_select: 0.1,
    disguises.cast_chains: 0.15,
    disguises.extracts: 0.3,
    heavy.einsum: 0.6,
    heavy.shuffled_window_op: 0.5,
    fused.chain: 0.6,
    fused.producer_and_reduction: 0.45,
    fused.independent_results: 0.5,
    fused.combined_movement: 0.55,
}


def assert_exact(batch: Sequence[Case], *, least_rewritten: float, mutants: bool = False) -> None:
    """Only mutants may be invalid, or trap by themselves, and only a few of them."""
    outcomes = judge(batch, canonicalize=True)
    failed = [outcome for outcome in outcomes if outcome.status == "failed"]
    assert not failed, describe(failed)
    for status, allowed in (("invalid", 0.2), ("unrunnable", 0.05)):
        lost = [outcome for outcome in outcomes if outcome.status == status]
        assert len(lost) <= (allowed * len(batch) if mutants else 0), describe(lost)
    others = [outcome for outcome in outcomes if outcome.status != "agreed"]
    assert len(batch) - len(others) >= least_rewritten * len(batch), describe(others)


@batches
@seeded
def test_every_catalog_op_is_recovered_however_it_is_spelled(rng: Random) -> None:
    assert_exact([cases.respelled(rng, op) for op in EMITTED_OPS * 2], least_rewritten=1)


@once
@seeded
def test_sums_in_another_order_are_recovered_under_reassoc(rng: Random) -> None:
    ops = [op for op in FORMULA_OPS if op.emitted and len(op.loops) - len(op.formula.output) > 1]
    assert_exact([cases.respelled(rng, op, reassoc=True) for op in ops], least_rewritten=1)


@batches
@seeded
def test_every_elementwise_kind_is_recovered(rng: Random) -> None:
    assert_exact([cases.respelled_kind(rng, kind) for kind in cases.KINDS], least_rewritten=1)


@batches
@seeded
def test_mutants_of_catalog_ops(rng: Random) -> None:
    assert_exact([cases.mutated(rng, op) for op in EMITTED_OPS * 3], least_rewritten=0.15, mutants=True)


@batches
@seeded
def test_matmuls_with_transposed_and_broadcast_operands(rng: Random) -> None:
    assert_exact([cases.with_maps(rng) for _ in range(60)], least_rewritten=0.55)


@pytest.mark.parametrize("generator", cases.DISGUISES + cases.FUSED, ids=lambda generator: generator.__name__)
@once
@seeded
def test_pass(generator: cases.KernelGenerator, rng: Random) -> None:
    assert_exact([cases.disguised(rng, generator) for _ in range(100)], least_rewritten=LEAST_REWRITTEN[generator])


@batches
@seeded
def test_mutants_of_what_the_passes_take(rng: Random) -> None:
    assert_exact([cases.mutated_disguise(rng) for _ in range(150)], least_rewritten=0.2, mutants=True)


@batches
@seeded
def test_lookalikes_in_one_file_are_told_apart(rng: Random) -> None:
    assert_exact([cases.lookalikes(rng) for _ in range(30)], least_rewritten=0.25, mutants=True)


@batches
@seeded
def test_named_and_category_ops_are_expanded_morphed_and_retargeted(rng: Random) -> None:
    assert_exact([cases.morphed(rng, op) for op in EMITTED_OPS], least_rewritten=0.25)


@once
@seeded
def test_ops_whose_unit_axes_mlir_folded_away_are_named_again(rng: Random) -> None:
    assert_exact(cases.folded(rng, [op for op in FORMULA_OPS if op.emitted and op.loops]), least_rewritten=0.7)


@once
@seeded
def test_any_einsum_is_named(rng: Random) -> None:
    assert_exact([cases.named_einsum(rng) for _ in range(60)], least_rewritten=0.7)


@once
@seeded
def test_clamps_under_fastmath(rng: Random) -> None:
    assert_exact([cases.under_fastmath(rng) for _ in range(40)], least_rewritten=0.5)


@once
@seeded
def test_programs_of_several_ops_and_their_mutants(rng: Random) -> None:
    assert_exact([cases.several_ops(rng) for _ in range(100)], least_rewritten=0.7, mutants=True)


@once
@seeded
def test_ops_among_fills_constants_and_moves(rng: Random) -> None:
    assert_exact([cases.among_neighbours(rng) for _ in range(250)], least_rewritten=0.7)


@once
@seeded
def test_ops_among_slices_pads_packs_and_gathers(rng: Random) -> None:
    assert_exact([cases.among_layouts(rng) for _ in range(40)], least_rewritten=0.25, mutants=True)


@once
@seeded
def test_softmax_is_raised_however_it_is_spelled(rng: Random) -> None:
    assert_exact([cases.softmax(rng) for _ in range(30)], least_rewritten=1)
