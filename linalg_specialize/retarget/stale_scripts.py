"""Finds the transform scripts that still match an op which the run replaced, and respells those that stay as narrow."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from ..catalog.other_ops import SCRIPT_DIALECTS
from ..graph.nodes import Gap, Graph
from ..output.splice import Edit
from ..records import NamedTuple
from ..syntax.source import decode, encode
from .conversions import Conversions, Head
from .successors import Stale, Successors, fate

_SCRIPT_OPS = tuple(quote + dialect.encode() for dialect in SCRIPT_DIALECTS for quote in (b"", b'"'))
# In a string, as in ops{["linalg.add"]}, or in a type, as in !transform.op<"linalg.add">.
_OP_NAME = rb'"((?:linalg|tensor)\.\w+)"'


class Mention(NamedTuple):
    """The name of an op in a script, from its opening quote."""

    offset: int
    name: str
    op: int  # where the script's op starts
    is_type: bool
    room_for_attributes: int | None  # in a match of this name alone that has none


def mentions_in_scripts(graph: Graph) -> Iterator[Mention]:
    for gap in (gap for gap in graph.gaps if gap.name.startswith(_SCRIPT_OPS)):
        for token in gap.tokens:
            for found in re.finditer(_OP_NAME, token.text):
                yield Mention(
                    token.start + found.start(), decode(found[1]), gap.start, token.kind == "sigil", _room(gap)
                )


def _room(gap: Gap) -> int | None:
    texts = [token.text if token.kind != "string" else b'""' for token in gap.tokens[:7]]
    is_plain = gap.name == b"transform.structured.match" and texts == [b"ops", b"{", b"[", b'""', b"]", b"}", b"in"]
    return gap.tokens[5].end if is_plain else None


def stale_scripts(
    mentions: Sequence[Mention], successors: Successors, conversions: Conversions | None
) -> Iterator[Stale]:
    """The mentions of one name in one part are respelled all or none, as their types must agree."""
    by_name: dict[tuple[int, str], list[Mention]] = {}
    for mention in mentions:
        by_name.setdefault((successors.part(mention.offset), mention.name), []).append(mention)
    for (_, name), own in by_name.items():
        successor = successors.of(name, own[0].offset)
        if successor is None or successor == name:
            continue
        message = f"this script still matches {name}, which {fate(name, successor)}"
        if conversions and (edits := _edits(own, conversions)):
            yield from (Stale(edit.start, message, edit) for edit in edits)
        else:
            yield from (Stale(each.offset, message) for each in {each.op: each for each in reversed(own)}.values())


def _edits(mentions: Sequence[Mention], conversions: Conversions) -> list[Edit] | None:
    offset, name = mentions[0][:2]
    heads = {each.new and each.new._replace(has_maps=False) for each in conversions.of(name, None, offset)}
    new = heads.pop() if len(heads) == 1 else None
    if new is None:
        return None
    edits = [Edit(each.offset + 1, each.offset + 1 + len(name), encode(new.name)) for each in mentions]
    if conversions.comes_only_from(name, Head(new.name), offset):
        return edits
    # Other ops have the new name too, so each match needs the kind.
    rooms = [each.room_for_attributes for each in mentions if not each.is_type]
    if not (new.kind and rooms and all(rooms) and conversions.comes_only_from(name, new, offset)):
        return None
    return edits + [
        Edit(at, at, b" attributes {kind = #linalg.elementwise_kind<%b>}" % encode(new.kind)) for at in rooms if at
    ]
