"""Whether ops can be added where one op stood."""

from __future__ import annotations

from ..catalog.other_ops import MASK_OP
from ..graph.nodes import Site
from ..ir.reason import Reason
from ..syntax.skipping import tokens_in
from ..syntax.source import Source, decode


def why_no_room(source: Source, site: Site) -> Reason | None:
    owner = site.block.region.owner
    if owner and decode(owner.name).strip('"') == MASK_OP:
        return Reason("one-to-one", f"it needs added ops, and the {MASK_OP} around it holds only one")
    if not site.packs and _may_take_an_operand(source, site.gap_start, site.start):
        return Reason("one-to-one", "it needs added ops, and the op before it might take the first for its operand")
    return None


def _may_take_an_operand(source: Source, start: int, end: int) -> bool:
    """Whether the unknown op in this span might go on with a `%name`, as a bare `vector.print` would.

    It is taken to be complete if it ends with types, or with a location.
    """
    is_open = False
    depth = 0
    for token in tokens_in(source, start, end):
        if token.text in (b"(", b"[", b"{"):
            depth += 1
        elif token.text in (b")", b"]", b"}"):
            depth -= 1
        if depth:
            continue
        if token.text in (b":", b"->", b"loc"):
            is_open = False
        elif token.kind == "value" or (token.start == start and token.kind == "string") or _is_op_name(token.text):
            is_open = True
    return is_open


def _is_op_name(text: bytes) -> bool:
    return text[:1].isalpha() and b"." in text
