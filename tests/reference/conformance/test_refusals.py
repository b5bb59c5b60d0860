"""The converse: what the catalog refuses, MLIR rejects or ignores, apart from where its verifier is known to be lax."""

from __future__ import annotations

import pytest

from linalg_specialize.catalog.entry import Call
from linalg_specialize.catalog.legality import require_well_formed
from linalg_specialize.catalog.ops import OPS
from linalg_specialize.ir.reason import Refusal

from ..mlir import GENERALIZE, RELEASES
from .agreement import rejected, through_driver
from .calls import WRITTEN_OPS, is_legal, map_choice_calls, plain_calls, with_elements, with_one_map_changed
from .texts import printed

MATMULS = [
    (entry.name, release)
    for entry in OPS.values()
    for release in RELEASES
    if entry.map_choices and entry.takes_maps(release)
]


def is_well_formed(call: Call) -> bool:
    try:
        require_well_formed(call)
    except Refusal:
        return False
    return True


def accepted(calls: list[Call], release: int) -> list[Call]:
    texts = {f"f{number}": printed(f"f{number}", call, release) for number, call in enumerate(calls)}
    errors = rejected(release, texts)
    return [call for name, call in zip(texts, calls) if name not in errors]


def spelled(calls: list[Call]) -> list[str]:
    return [" ".join(f"({each.spelled(call.op.loops)})" for each in call.maps) for call in calls]


@pytest.mark.parametrize(("name", "release"), MATMULS)
def test_a_matmul_takes_just_the_input_maps_that_mlir_does(name: str, release: int) -> None:
    entry = OPS[name]
    calls = [*with_one_map_changed(entry, 0), *with_one_map_changed(entry, 1), *map_choice_calls(entry)]
    legal = [call for call in calls if is_legal(call, release)]
    assert 0 < len(legal) < len(calls)
    assert spelled(accepted(calls, release)) == spelled(legal)


@pytest.mark.parametrize(("name", "release"), MATMULS)
def test_a_matmul_is_written_with_its_own_output_map_only(name: str, release: int) -> None:
    entry = OPS[name]
    calls = with_one_map_changed(entry, 2)
    legal = [call for call in calls if is_legal(call, release)]
    assert [call.maps[-1].spelled(entry.loops) for call in legal] == [", ".join(entry.map_choices.output)]
    # MLIR does not look at a plain matmul's output map.
    expected = calls if name == "matmul" else [call for call in calls if is_well_formed(call)]
    assert spelled(accepted(calls, release)) == spelled(expected)


@pytest.mark.parametrize("release", RELEASES)
def test_the_cast_attribute_is_obeyed_just_where_the_catalog_says(release: int) -> None:
    entries = [entry for entry in WRITTEN_OPS if release in entry.releases and "cast(" in entry.text]
    calls = [with_elements(plain_calls(entry)[0], "i8", "i8", "i32") for entry in entries]
    calls = [call for call in calls if is_legal(call, release)]
    texts = {
        f"{call.op.name}.{unsigned}": printed(f"{call.op.name}.{unsigned}", call._replace(unsigned=unsigned), release)
        for call in calls
        for unsigned in (False, True)
    }
    found = through_driver(release, texts, GENERALIZE)
    obeyed = {call.op.name for call in calls if "arith.extui" in found[f"{call.op.name}.True"]}
    always = {call.op.name for call in calls if "arith.extui" in found[f"{call.op.name}.False"]}
    assert always == {entry.name for entry in entries if "ucast(" in entry.text}
    assert obeyed - always == {entry.name for entry in entries if release in entry.unsigned_cast}
