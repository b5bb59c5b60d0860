"""Each release verifies every call that the checker lets by, in both op forms, and generalizes it as the catalog does.

Maps, loop numbers, iterators and payloads must be the very same: nothing is forgiven here.
"""

from __future__ import annotations

from collections.abc import Iterable

import pytest

from linalg_specialize.catalog.entry import Call
from linalg_specialize.catalog.expand import expand
from linalg_specialize.catalog.functions import FUNCTIONS
from linalg_specialize.catalog.legality import COMBINERS
from linalg_specialize.catalog.ops import OPS
from linalg_specialize.ir.types import element_class

from ..mlir import GENERALIZE, RELEASES
from .agreement import difference, rejected, summary, through_driver
from .calls import (
    FIXED_PAYLOAD_OPS,
    WRITTEN_OPS,
    cast_calls,
    element_calls,
    indexing_calls,
    is_legal,
    operand_calls,
    plain_calls,
    reduce_calls,
    with_workable_elements,
)
from .texts import as_generic, printed

pytestmark = pytest.mark.parametrize("release", RELEASES)


def conforming(calls: Iterable[Call], release: int) -> list[Call]:
    """The legal calls, once MLIR has agreed to each."""
    legal = [call for call in calls if is_legal(call, release)]
    texts = {}
    for number, call in enumerate(legal):
        texts[f"ours{number}"] = printed(f"ours{number}", as_generic(expand(call, release)), release)
        texts[f"custom{number}"] = printed(f"custom{number}", call, release)
        texts[f"quoted{number}"] = printed(f"quoted{number}", call, release, is_quoted=True)
    found = through_driver(release, texts, GENERALIZE)
    complaints = [
        f"{texts[name]}{problem}"
        for number in range(len(legal))
        for name in (f"custom{number}", f"quoted{number}")
        if (problem := difference(found[name], found[f"ours{number}"]))
    ]
    assert not complaints, summary(complaints)
    return legal


def names(calls: Iterable[Call]) -> set[str]:
    return {call.op.name for call in calls}


def test_every_op_and_kind_on_every_class_of_element(release: int) -> None:
    legal = conforming((call for entry in FIXED_PAYLOAD_OPS for call in element_calls(entry)), release)
    assert names(legal) == {entry.name for entry in FIXED_PAYLOAD_OPS if release in entry.releases}
    assert {call.kind for call in legal} - {""} == {
        kind for kind, function in FUNCTIONS.items() if release in function.kind_releases
    }
    for entry in FIXED_PAYLOAD_OPS:
        if release in entry.releases and "+=" in entry.text:
            classes = {element_class(call.outputs[0].type.element) for call in legal if call.op is entry}
            assert classes >= {"float", "int", "complex"}, entry.name


def test_every_cast(release: int) -> None:
    casting = {"copy", "matmul", "fill"} if release <= 21 else {"copy", "matmul"}
    assert names(conforming(cast_calls(), release)) == casting


def test_every_combiner(release: int) -> None:
    legal = conforming(reduce_calls(), release)
    too_new = {"arith.maximumnumf", "arith.minimumnumf"} if release < 24 else set()
    assert legal == [call for call in reduce_calls() if call.body.yields[0].op not in too_new]
    assert {call.body.yields[0].op for call in legal} == COMBINERS - too_new


def test_every_op_with_its_strides_maps_axes_and_ranks(release: int) -> None:
    calls = (call for entry in WRITTEN_OPS for call in indexing_calls(entry))
    legal = conforming((with_workable_elements(call, release) for call in calls), release)
    assert names(legal) == {entry.name for entry in WRITTEN_OPS if release in entry.releases}
    assert {call.op for call in legal if call.maps} == {call.op for call in legal if call.op.takes_maps(release)}


def test_every_op_on_unusual_operand_types(release: int) -> None:
    plain = [with_workable_elements(plain_calls(entry)[0], release) for entry in WRITTEN_OPS]
    legal = conforming((call for each in plain for call in operand_calls(each)), release)
    assert names(legal) == {entry.name for entry in WRITTEN_OPS if release in entry.releases}


def test_what_the_catalog_says_is_missing_is_missing(release: int) -> None:
    texts = {}
    for entry in OPS.values():
        if release not in entry.releases:
            texts[entry.name] = printed(entry.name, plain_calls(entry)[0]._replace(kind=""), release)
    for call in plain_calls(OPS["elementwise"]):
        if release not in FUNCTIONS[call.kind].kind_releases:
            texts[f"kind_{call.kind}"] = printed(f"kind_{call.kind}", call, release)
    errors = rejected(release, texts)
    assert errors.keys() == texts.keys()
    assert all("is unknown" in str(errors[name]) for name in texts.keys() & OPS.keys())
