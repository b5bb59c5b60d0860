"""Finds the spellings in a linalg op that only some releases read. `catalog/releases.py` says which."""

from __future__ import annotations

from collections.abc import Mapping

from ..catalog.entry import OpDef
from ..catalog.releases import MAPS_BY_ALIAS, Quirk
from .attributes import Attributes
from .tree import Token, Tree, kind_of, leaves, node


def find_quirks(attributes: Attributes, entry: OpDef, op: Tree, entries: Mapping[str, Tree]) -> frozenset[Quirk]:
    """The quirks of one op. `entries` are its attributes and properties, by name."""
    if entry.form == "generic":
        return frozenset()  # it is never respelled
    is_quoted = op.rule == "quoted_op"
    outs, maps = node(op, "outs"), entries.get("indexing_maps")
    is_named_op = op.rule == "named_op" and entry.has_segments
    after_outs = op.children[op.children.index(outs) :] if outs and is_named_op else []
    own = [attributes.resolve(each.children[-1]) for name, each in entries.items() if name in entry.properties]
    values = [value for value in own if isinstance(value, Tree)]
    keywords = [leaves(value)[0] for value in values if value.rule == "dialect_attribute"]
    short_kind = node(op, "short_kind")
    is_clause = maps is not None and maps.rule == "keyword_entry"
    has_alias = maps and is_clause and isinstance(maps.children[-1], Token)
    takes_alias = entry.name in MAPS_BY_ALIAS
    before_maps = op.children[: op.children.index(maps)] if maps and is_clause else []
    found: dict[Quirk, object] = {
        "short kind": short_kind,
        "long kind": entry.name == "elementwise" and not is_quoted and not short_kind,
        "maps left out": is_quoted and entry.map_choices and not maps,
        "attributes after outs": any(kind_of(child) == "dictionary" for child in after_outs),
        "maps after the result": kind_of(op.children[-1]) == "keyword_entry" and entry.has_segments,
        "alias for the maps": has_alias and takes_alias,
        "alias where a list is needed": has_alias and not takes_alias,
        "attributes before the maps": any(kind_of(child) == "dictionary" for child in before_maps),
        "keyword in quotes": any('"' in keyword for keyword in keywords),
        "type before elements": any(node(value, "typed_elements") for value in values),
    }
    return frozenset(quirk for quirk, present in found.items() if present)
