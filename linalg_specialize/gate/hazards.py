"""What can make an op wrong though it computes the right thing: another release, a later fold, or its attributes."""

from __future__ import annotations

from ..catalog.entry import Call
from ..catalog.expand import expand
from ..catalog.legality import require_accepted
from ..catalog.releases import MAPS_PRINTED_UNREADABLY
from ..ir.reason import Refusal
from ..ir.structured import StructuredOp
from ..ops.linalg import Linalg, LinalgCall
from ..ops.step import Step
from ..options.choices import Options
from ..proof.prover import require_same
from .window import View


def require_safe(step: LinalgCall, view: View, options: Options) -> None:
    """Each release that may read the output must read the call as the target does, or reject it."""
    call, meaning = step.call, step.op
    if call.maps and call.op.map_choices and options.target in MAPS_PRINTED_UNREADABLY:
        raise Refusal("release", f"LLVM {options.target} cannot read back what it prints of its indexing_maps")
    if call.op.name == "fill" or (call.op.name == "copy" and call.unsigned):
        value, output = call.inputs[0].type, call.outputs[0].type
        if (value.kind, output.kind) == ("scalar", "tensor") and value.element != output.element:
            raise Refusal("fold", f"--canonicalize may lose the cast of {call.name}")  # it can be hoisted instead
    for reader in options.readers:
        # In the generic op form, an op that has no indexing_maps ignores them.
        ignores_maps = view.style.is_quoted and call.maps and not call.op.takes_maps(reader)
        may_differ = ignores_maps or call.op.differs_between(options.target, reader)
        if may_differ and _is_misread(call._replace(maps=None) if ignores_maps else call, meaning, reader, options):
            raise Refusal(
                "release", f"LLVM {reader} would read {call.name} differently, and no --target rules that out"
            )


def _is_misread(call: Call, meaning: StructuredOp, reader: int, options: Options) -> bool:
    try:
        require_accepted(call, reader)
        read = expand(call, reader)
    except Refusal:
        return False
    try:
        require_same(meaning, read, options.fastmath)
    except Refusal:
        return True
    return False


def require_same_loops(view: View, old: Step, new: Step | None) -> None:
    """Refuses to move an attribute that may count loops, as IREE's `lowering_config` does, onto other loops."""
    listing = view.style.listing
    if listing and isinstance(old, Linalg) and not (isinstance(new, Linalg) and new.op.has_the_loops_of(old.op)):
        raise Refusal("loop-attribute", f"its attribute '{listing[0]}' may count its loops, and those would change")
