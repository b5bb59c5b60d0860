"""Reads what a scalar op says besides its operands and types: a predicate or a rounding mode, and flags."""

from __future__ import annotations

from collections.abc import Mapping

from ..catalog.releases import RELEASES
from ..catalog.scalar_attributes import attribute_releases
from ..ir.reason import Refusal
from ..ir.scalar_ops import FLAG_ATTRIBUTES, KEYWORD_ATTRIBUTES, PREDICATES, ROUNDING_MODES, UNIT_FLAGS
from ..records import NamedTuple
from .attributes import Attributes
from .source import unquoted
from .tree import Branch, Tree, fail, leaves, node, nodes, tokens

_FLAG_KEYWORDS = {attribute: keyword for keyword, attribute in FLAG_ATTRIBUTES.items()}


class ScalarOptions(NamedTuple):
    detail: str  # the predicate or the rounding mode
    flags: list[str]  # as the custom form spells them
    attributes: list[str]  # the names of all that were given


def unknown_attribute(name: str, attribute: str) -> Refusal:
    return Refusal("unknown-attribute", f"{name} in the payload carries '{attribute}', which may matter")


def read_options(attributes: Attributes, name: str, op: Tree) -> ScalarOptions:
    given = _keywords(attributes, name, op)
    in_braces = attributes.named(node(op, "dictionary"))
    for attribute in in_braces:
        # In braces, a name that only newer releases obey is a discardable attribute to the older ones.
        # A short body has no other place for it.
        if attribute_releases(name, attribute) != RELEASES and op.rule != "short_body":
            raise unknown_attribute(name, attribute)
    properties = node(op, "properties")
    for entries in (in_braces, attributes.named(properties and properties.children[1])):
        for attribute, value in entries.items():
            if attribute in given:
                raise Refusal("unknown-attribute", f"{name} in the payload is given its '{attribute}' twice")
            given[attribute] = _as_keyword(attributes, name, attribute, value)
    return _checked(name, op, given)


def _keywords(attributes: Attributes, name: str, op: Tree) -> dict[str, str]:
    """The keywords of the custom form, by the attribute that each stands for."""
    given = {}
    if predicate := node(op, "predicate"):
        given["predicate"] = unquoted(leaves(predicate)[0])
        if name not in PREDICATES:
            raise fail(op, f"{name} has no '{given['predicate']}'")
    for modifier in nodes(op, "modifier"):
        keyword, *cases = map(unquoted, tokens(modifier, "ID", "STRING"))
        cases += map(attributes.keyword, tokens(modifier, "ATTRIBUTE_ALIAS"))
        attribute = KEYWORD_ATTRIBUTES.get(keyword, "")
        takes_cases = keyword in FLAG_ATTRIBUTES and keyword not in UNIT_FLAGS
        if not attribute_releases(name, attribute) or takes_cases != bool(cases):
            raise unknown_attribute(name, keyword)
        given[attribute] = _flag(keyword, ",".join(cases)) if cases else keyword
    return given


def _flag(keyword: str, cases: str) -> str:
    return f"{keyword}<{''.join(cases.split())}>"


def _as_keyword(attributes: Attributes, name: str, attribute: str, value: Branch) -> str:
    """An attribute's value as the custom form spells it."""
    if not attribute_releases(name, attribute):
        raise unknown_attribute(name, attribute)
    if keyword := _FLAG_KEYWORDS.get(attribute):
        return keyword if keyword in UNIT_FLAGS else _flag(keyword, attributes.keyword(value))
    if attributes.literal(value) is None:
        raise unknown_attribute(name, attribute)
    choices = PREDICATES[name] if attribute == "predicate" else ROUNDING_MODES
    case = attributes.integer(value)
    return choices[case] if 0 <= case < len(choices) else str(case)


def _checked(name: str, op: Tree, given: Mapping[str, str]) -> ScalarOptions:
    if name in PREDICATES and given.get("predicate") not in PREDICATES[name]:
        raise fail(op, f"{name} needs one of its predicates")
    if "roundingmode" in given and given["roundingmode"] not in ROUNDING_MODES:
        raise fail(op, f"{name} has no '{given['roundingmode']}'")
    flags = [keyword for attribute, keyword in given.items() if attribute in _FLAG_KEYWORDS]
    return ScalarOptions(
        detail=given.get("predicate") or given.get("roundingmode", ""),
        flags=[flag for flag in flags if not flag.endswith("<none>")],
        attributes=list(given),
    )
