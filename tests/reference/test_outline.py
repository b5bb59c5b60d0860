"""Under real MLIR, outlined output is valid, computes what the input did, and computes what its tags say."""

from __future__ import annotations

import math
import random
import re

import pytest

from linalg_specialize import specialize

from ..formulas.lowering import lowered, random_spelling
from ..formulas.plain import STOCK
from ..formulas.samples import LINEAR, PLACES
from ..formulas.tags import promised, shapes_in
from .execution import Pair, results_on, run_pairs
from .mlir import GENERALIZE, RELEASES, MlirError, functions, opt_each

# Release 24 has no linalg.mul.
PLACES_IN_ANY_RELEASE = {name: specialize(text, emit="generic", sources="named").text for name, text in PLACES.items()}


def spelled(name: str, seed: int, **changes: object) -> str:
    return lowered(STOCK[name], **random_spelling(STOCK[name], seed) | changes)


def accepted(release: int, modules: dict[str, str], *flags: str) -> dict[str, str]:
    printed = opt_each(release, modules, *flags)
    assert {name: each for name, each in printed.items() if isinstance(each, MlirError)} == {}
    return {name: str(each) for name, each in printed.items()}


def outlined(modules: dict[str, str], **options: object) -> dict[str, str]:
    results = {name: specialize(text, outline="all", **options) for name, text in modules.items()}
    assert [name for name, result in results.items() if not result.report.composites] == []
    return {name: result.text for name, result in results.items()}


def inlined(modules: dict[str, str]) -> dict[str, str]:
    """The function `@f` of each. Nothing is simplified on the way."""
    printed = accepted(22, modules, "--inline=default-pipeline=", GENERALIZE)
    return {name: functions(text)["f"] for name, text in printed.items()}


@pytest.mark.parametrize("release", RELEASES)
def test_each_release_accepts_the_output(release: int) -> None:
    inputs = PLACES_IN_ANY_RELEASE | {name: spelled(name, release) for name in list(STOCK)[release % 2 :: 2]}
    accepted(release, outlined(inputs, target=release))


@pytest.mark.parametrize("release", RELEASES)
def test_the_generic_op_form_stays_generic_and_valid_with_its_locations(release: int) -> None:
    inputs = {name: PLACES_IN_ANY_RELEASE[name] for name in ("a loop's body", "sizes in i64")}
    inputs |= {"linear": LINEAR, "dynamic": spelled("rms_norm", 2)}
    generic = accepted(release, inputs, "--mlir-print-op-generic", "--mlir-print-debuginfo")
    outputs = outlined(generic, target=release, skip="*", verify=True)
    for name, output in outputs.items():
        assert not re.search(r'(?<!")func\.(func|call|return)', output), name
    assert all("composite.name" in text for text in accepted(release, outputs).values())


def test_the_output_computes_the_same_bits() -> None:
    inputs = {name: spelled(name, seed, is_dynamic=False) for seed, name in enumerate(STOCK)}
    inputs |= {name: text for name, text in PLACES.items() if name.startswith("a view")}
    before, after = inlined(inputs), inlined(outlined(inputs))
    verdicts = run_pairs([Pair(before[name], after[name]) for name in inputs])
    assert {name: each for name, each in zip(inputs, verdicts) if each.kind != "same"} == {}


def test_the_ops_compute_what_their_tag_says() -> None:
    rng = random.Random(0)
    inputs = {
        f"{name} {seed}": spelled(name, seed, type="f64", is_dynamic=False) for name in STOCK for seed in (10, 11)
    }
    outputs, arguments = outlined(inputs), {}
    for case, text in inputs.items():
        formula = STOCK[case.split()[0]]
        arguments[case] = {
            name: [
                rng.random() < 0.6 if name in formula.conditions else rng.uniform(0.1, 1.5)
                for _ in range(math.prod(shape))
            ]
            for name, shape in zip(formula.tensors, shapes_in(text))
        }
    results = results_on([(text, list(arguments[case].values())) for case, text in inlined(outputs).items()])
    for case, result in zip(inputs, results, strict=True):
        assert result == [pytest.approx(promised(STOCK[case.split()[0]], outputs[case], arguments[case]))], case
