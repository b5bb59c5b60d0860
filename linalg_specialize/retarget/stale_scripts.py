"""Finds the transform scripts that still match an op which the run replaced, and respells those that stay as narrow."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence

from ..graph.nodes import Gap
from ..output.splice import Edit
from ..records import NamedTuple
from ..syntax.aliases import Aliases
from ..syntax.source import Source, decode, encode
from .conversions import Conversions, Head
from .successors import Stale, Successors, fate

# In a string, as in ops{["linalg.add"]}, or in a type, as in !transform.op<"linalg.add">.
_OP_NAME = re.compile(rb'"((?:linalg|tensor)\.\w+)"')
_MATCH = "transform.structured.match"


class Mention(NamedTuple):
    """The name of an op in a script, from its opening quote."""

    offset: int
    name: str
    op: int  # where the script's op starts
    is_type: bool
    names_an_op: bool  # as far as its place tells; it may also be a tag or a message
    room_for_attributes: int | None  # in a match of this name alone that has none


def mentions_in(gaps: Iterable[Gap], source: Source, aliases: Aliases) -> Iterator[Mention]:
    for gap in gaps:
        before = b""  # the last token that is no part of a list of strings
        for token in gap.tokens:
            start, text, is_type = token.start, token.text, token.kind == "sigil"
            if is_type and aliases.meanings([text], start) != [None]:
                alias = aliases.lookup(text, start)
                start, text = alias.start, source.data[alias.start : alias.end]
            is_listed = before == b"[" and gap.plain_name in (_MATCH, "transform.match.operation_name")
            names_an_op = token.text[:1] == b"!" or is_listed or (not before and gap.name == b"pdl.operation")
            for found in _OP_NAME.finditer(text):
                yield Mention(start + found.start(), decode(found[1]), gap.start, is_type, names_an_op, _room(gap))
            before = before if token.kind == "string" or text == b"," else token.text


def _room(gap: Gap) -> int | None:
    texts = [token.text if token.kind != "string" else b'""' for token in gap.tokens[:7]]
    is_plain = gap.plain_name == _MATCH and texts == [b"ops", b"{", b"[", b'""', b"]", b"}", b"in"]
    return gap.tokens[5].end if is_plain else None


def stale_scripts(
    mentions: Sequence[Mention], successors: Successors, conversions: Conversions | None
) -> Iterator[Stale]:
    """The mentions of one name in one part are respelled all or none, as their types must agree."""
    by_name: dict[tuple[int, str], list[Mention]] = {}
    # An alias has many users, and a region without values may be read as part of the op around it too.
    for mention in {each.offset: each for each in mentions}.values():
        by_name.setdefault((successors.part(mention.offset), mention.name), []).append(mention)
    for (_, name), own in by_name.items():
        offset, edits = own[0].offset, None
        successor = successors.of(name, offset)
        if successor not in (None, name):
            message = f"this script still matches {name}, which {fate(name, successor or '')}"
            edits = conversions and _edits(own, conversions)
        elif conversions and conversions.target_lacks(name):
            message = f"this script matches {name}, which LLVM {conversions.target} lacks"
        elif conversions and (others := conversions.newcomers(name, Head(name), offset)):
            message = f"this script matches {name}, and so now also {others[0]}"
        else:
            continue
        if edits:
            yield from (Stale(edit.start, message, edit) for edit in edits)
        else:
            yield from (Stale(each.offset, message) for each in {each.op: each for each in reversed(own)}.values())


def _edits(mentions: Sequence[Mention], conversions: Conversions) -> list[Edit] | None:
    """A script may make ops of its own, so the new pattern itself must be as narrow as the old."""
    offset, name = mentions[0][:2]
    meant = conversions.of(name, None, offset)
    heads = {each.new for each in meant}
    new = heads.pop() if len(heads) == 1 else None
    if new is None or new.has_maps or conversions.newcomers(name, new, offset):
        return None
    if not all(each.names_an_op for each in mentions):
        return None
    edits = [Edit(each.offset + 1, each.offset + 1 + len(name), encode(new.name)) for each in mentions]
    if not new.kind and not any(each.old and each.old.kind for each in meant):
        return edits
    # A kind comes or goes, so each match must be one without attributes.
    rooms = [each.room_for_attributes for each in mentions if not each.is_type]
    if not (rooms and all(rooms)):
        return None
    attributes = b" attributes {kind = #linalg.elementwise_kind<%b>}" % encode(new.kind)
    return edits + [Edit(at, at, attributes) for at in rooms if at and new.kind]
