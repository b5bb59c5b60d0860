"""Reads all of a function or a module but its body, in either op form."""

from __future__ import annotations

from collections.abc import Sequence

from ..records import NamedTuple
from .attributes import Attributes
from .parser import parse_span
from .source import Source, unquoted
from .tree import Branch, Tree, fail, kind_of, leaves, node, nodes, tokens, type_list


class Parameter(NamedTuple):
    """An argument or a result."""

    type: Branch
    attributes: dict[str, Branch]


class Header(NamedTuple):
    name: str | None
    keywords: tuple[str, ...]  # before the name, such as `private`
    arguments: list[Parameter]
    results: list[Parameter]
    attributes: dict[str, Branch]


def custom_header(attributes: Attributes, source: Source, start: int, end: int) -> Header:
    header = parse_span(source, start, end, "header")
    assert isinstance(header, Tree)
    signature = node(header, "signature")
    arguments, *results = signature.children[::2] if signature else [Tree("parameters", [])]
    return Header(
        name=next((unquoted(symbol[1:]) for symbol in tokens(header, "SYMBOL")), None),
        keywords=tuple(str(word) for word in tokens(header, "ID") if word != "public"),
        arguments=_parameters(attributes, arguments),
        results=_parameters(attributes, results[0]) if results else [],
        attributes=attributes.named(node(header, "dictionary")),
    )


def _parameters(attributes: Attributes, branch: Branch) -> list[Parameter]:
    if not isinstance(branch, Tree) or branch.rule != "parameters":
        return [Parameter(branch, {})]
    parameters = []
    for each in nodes(branch, "parameter"):
        at = 2 if kind_of(each.children[0]) == "VALUE" else 0
        parameters.append(Parameter(each.children[at], attributes.named(node(each, "dictionary"))))
    return parameters


def quoted_header(attributes: Attributes, source: Source, dictionaries: Sequence[tuple[int, int]]) -> Header:
    """`dictionaries` are the spans of the op's properties and attributes."""
    entries: dict[str, Branch] = {}
    for start, end in dictionaries:
        entries |= attributes.named(parse_span(source, start, end, "attribute"))
    name, visibility = (_string(attributes, entries.pop(key, None)) for key in ("sym_name", "sym_visibility"))
    sides: list[list[Parameter]] = [[], []]
    if "function_type" in entries and kind_of(attributes.resolve(entries["function_type"])) == "function_type":
        function = attributes.expect(entries.pop("function_type"), "function_type", "a function type")
        for side, types, key in zip(sides, function.children, ("arg_attrs", "res_attrs")):
            assert isinstance(types, Tree)
            given = attributes.items(entries.pop(key)) if key in entries else [None] * len(type_list(types))
            if len(given) != len(type_list(types)):
                raise fail(function, f"'{key}' does not fit this function type")
            side += [Parameter(type, attributes.named(each)) for type, each in zip(type_list(types), given)]
    return Header(name, (visibility,) if visibility and visibility != "public" else (), sides[0], sides[1], entries)


def _string(attributes: Attributes, branch: Branch | None) -> str | None:
    return None if branch is None else unquoted(leaves(attributes.expect(branch, "string", "a string"))[0])
