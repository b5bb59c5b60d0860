"""What a written op means, as MLIR would read it, and whether a release reads it that way."""

from __future__ import annotations

from contextlib import suppress

from ..analysis.invariants import require_consistent, require_in_bounds
from ..analysis.op_info import has_dynamic_shape
from ..catalog.expand import default_maps, expand
from ..catalog.legality import require_accepted, require_carried_out, require_well_formed
from ..catalog.releases import QUIRKS, RELEASES
from ..catalog.scalar_attributes import attribute_releases, require_scalar_op
from ..ir.payload import Payload
from ..ir.reason import Reason, Refusal
from ..ir.structured import StructuredOp
from ..proof.prover import require_same
from ..records import NamedTuple
from ..syntax.linalg_reader import WrittenOp


class Meaning(NamedTuple):
    op: StructuredOp
    release: int  # the one that it was read as
    doubt: Reason | None = None  # why the op must be left alone
    followed: StructuredOp | None = None  # the op with a payload that only proofs can follow


def meaning_of(written: WrittenOp, release: int) -> Meaning:
    """Reads the op as `release` does or, if that rejects it, as the newest release that does not.

    Raises a `Refusal` if the op is malformed.
    """
    require_well_formed(written.call)
    if written.built_as:
        require_well_formed(written.built_as)
    found = _first_reading(written, [release, *reversed(RELEASES)])
    require_consistent(found.op)
    if not written.cancels_loops:
        require_in_bounds(found.op)
    op, doubt = found.op, found.doubt or _doubt(written, found.op, release)
    if doubt and doubt.code == "unknown-attribute" and not op.payload.unreadable:
        found = found._replace(followed=op)  # as the releases that have the rounding mode read it, for --verify
    if op.payload.followed and not doubt and written.call.body:
        followed = StructuredOp(op.inputs, op.outputs, op.maps, op.iterators, op.payload.followed)
        with suppress(Refusal):
            require_consistent(followed)
            found = found._replace(followed=followed)
    return found._replace(doubt=op.payload.unreadable or doubt)


def _doubt(written: WrittenOp, op: StructuredOp, release: int) -> Reason | None:
    """The weightiest reason to leave a well-formed op alone."""
    if written.library_call:
        return Reason("library-call", "it names a library_call, and a named op would call another routine")
    for name, attributes in written.scalar_ops.items():
        if "roundingmode" in attributes and release not in attribute_releases(name, "roundingmode"):
            return Reason("unknown-attribute", f"{name} in the payload has a rounding mode that LLVM {release} lacks")
    if _ignores_maps(written, release):
        return Reason("contradiction", f"LLVM {release} ignores its indexing_maps, and later releases obey them")
    if len(op.outputs) > 1 and written.uses_own_result:
        return Reason("several-results", "it uses one of its own results")
    if written.cancels_loops and (has_dynamic_shape(op) or not _is_in_bounds(op)):
        return Reason("maps", "terms cancel out in one of its maps, so it may cover only part of that axis")
    return None


def _is_in_bounds(op: StructuredOp) -> bool:
    try:
        require_in_bounds(op)
    except Refusal:
        return False
    return True


def _ignores_maps(written: WrittenOp, release: int) -> bool:
    """Whether the release accepts the op, but with other maps than it is written with."""
    call = written.call
    if not call.op.map_choices or call.op.takes_maps(release) or written.has_maps_clause:
        return False
    return call.maps not in (None, default_maps(call))


def _first_reading(written: WrittenOp, releases: list[int]) -> Meaning:
    call = written.call
    readings, refusals = [], []
    for release in (release for release in releases if release in call.op.releases):
        try:
            require_accepted(call, release)
            reading = _reading(written, release)
        except Refusal as refusal:
            refusals.append(refusal.reason)
            continue
        if not reading.doubt:
            return reading
        readings.append(reading)
    if readings:
        return readings[0]
    reason = Reason(refusals[0].code, f"the tool cannot read this {call.name}: {refusals[0].message}")
    body = Payload(tuple(value.type.element for value in call.inputs + call.outputs), (), reason)
    return Meaning(expand(call._replace(body=body), RELEASES[-1]), releases[0])


def _reading(written: WrittenOp, release: int) -> Meaning:
    named = expand(written.call, release)
    region = expand(written.built_as, release).payload if written.built_as else written.region
    if region is None and written.memoized_maps is None:
        return Meaning(named, release)
    # MLIR trusts a region, and cached maps, over the op's name.
    maps, payload = written.memoized_maps or named.maps, region or named.payload
    op = StructuredOp(named.inputs, named.outputs, maps, named.iterators, payload)
    try:
        require_consistent(op)
        require_same(op, named)
    except Refusal:
        what = "region" if op.maps == named.maps else "linalg.memoized_indexing_maps"
        problem = f"its {what} contradicts the name {written.call.name}"
        if written.built_as and op.maps == named.maps:
            problem = "its <{...}> contradicts its region, which MLIR builds without looking there"
        return Meaning(op, release, Reason("contradiction", problem))
    return Meaning(op, release)


def misfit(written: WrittenOp, meaning: Meaning, release: int) -> str | None:
    """Why a release would reject the op as it is written, or read it as something else."""
    call = written.call
    try:
        require_accepted(call, release)
        require_carried_out(call, release)
        if call.op.form != "generic":
            for name, attributes in written.scalar_ops.items():
                require_scalar_op(name, sorted(attributes), release)
        if not meaning.doubt and not call.op.has_body and release != meaning.release:
            # An op whose loops LLVM has renumbered is still that op.
            require_same(meaning.op, expand(call, release), frozenset(["reassoc"] if call.op.older_loops else []))
    except Refusal as refusal:
        return refusal.reason.message if refusal.reason.code != "payload" else "it would compute something else"
    in_braces = "indexing_maps" in written.ignored and call.op.takes_maps(release)
    quirks = written.quirks if call.op.takes_maps(release) else written.quirks - {"maps left out"}
    if in_braces or any(release not in QUIRKS[quirk] for quirk in quirks):
        return "it is spelled for another release"
    return None
