"""Real MLIR takes just what the tool does not warn of, before and after --retarget."""

from __future__ import annotations

import pytest

from linalg_specialize import specialize
from linalg_specialize.catalog.releases import NEWER_SCALAR_OPS, NEWER_TYPES
from linalg_specialize.cli.probe import probe_release
from linalg_specialize.ir.floats import FLOAT_FORMATS
from linalg_specialize.ir.scalar_ops import OTHER_PURE_OPS, SCALAR_OPS

from ...unit.migrations import CASES
from ..mlir import RELEASES, driver, opt_each


def accepted(release: int, texts: dict[str, str]) -> list[str]:
    return [name for name, output in opt_each(release, texts).items() if isinstance(output, str)]


@pytest.mark.parametrize("release", RELEASES)
def test_a_release_takes_the_cases_that_name_it(release: int) -> None:
    texts = {name: case.text for name, case in CASES.items()}
    assert accepted(release, texts) == [name for name, case in CASES.items() if release in case.taken_by]


@pytest.mark.parametrize("release", RELEASES)
def test_a_release_takes_what_is_moved_to_it(release: int) -> None:
    texts = {
        name: specialize(case.text, target=release, retarget=True).text
        for name, case in CASES.items()
        if release in case.moves_to
    }
    assert accepted(release, texts) == list(texts)


@pytest.mark.parametrize("release", RELEASES)
def test_the_float_types_of_a_release(release: int) -> None:
    texts = {name: f"func.func private @f({name})" for name in {*FLOAT_FORMATS, *NEWER_TYPES}}
    build = probe_release(str(driver(release)))
    assert accepted(release, texts) == [name for name in texts if build in NEWER_TYPES.get(name, RELEASES)]


@pytest.mark.parametrize("release", RELEASES)
def test_the_payload_ops_of_a_release(release: int) -> None:
    # IREE's builds lack the index dialect.
    names = [name for name in (*SCALAR_OPS, *OTHER_PURE_OPS) if not name.startswith("index.")]
    # A release that has the op complains of its missing operands, and any other of its name.
    complaints = opt_each(release, {name: f"{name} <" for name in names})
    unknown = [name for name in names if "is unknown" in str(complaints[name])]
    assert unknown == [name for name in names if release not in NEWER_SCALAR_OPS.get(name, RELEASES)]
