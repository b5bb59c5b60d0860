"""The headers and the bodies of functions and modules."""

from __future__ import annotations

from ..syntax.attributes import Attributes
from ..syntax.headers import Header, custom_header, quoted_header
from ..syntax.skipping import skip_trivia
from ..syntax.source import Malformed, Source
from .nodes import Gap, Region


def function_name(source: Source, attributes: Attributes, function: Gap) -> str | None:
    """Without the `@` and any quotes."""
    if function.is_quoted:
        header = header_of(source, attributes, function)
        return header and header.name
    return next(iter(function.symbols), None)


def header_of(source: Source, attributes: Attributes, gap: Gap) -> Header | None:
    """None if its dialect has a syntax of its own for that."""
    try:
        if gap.is_quoted:
            dictionaries = [(region.start, region.end) for region in gap.regions if not region.is_in_parentheses]
            return quoted_header(attributes, source, dictionaries)
        body = body_of(source, gap)
        return custom_header(attributes, source, gap.name_end, body.start if body else gap.end)
    except Malformed:
        return None


def body_of(source: Source, gap: Gap) -> Region | None:
    """The region of a function or a module. A declaration has none."""
    for region in gap.regions:
        if gap.is_quoted and region.is_in_parentheses:
            is_empty = skip_trivia(source, region.start + 1) == region.end - 1
            return None if is_empty and gap.is_function else region
        if not gap.is_quoted and not region.is_in_parentheses:
            # It is the first pair of braces that holds no attributes.
            tokens = [token for token in gap.tokens if token.start < region.start]
            texts = [token.text for token in tokens]
            is_in_a_type = texts.count(b"<") > texts.count(b">") and _closes_a_type_after(gap, region)
            holds_attributes = texts[-1:] == [b"attributes"] and skip_trivia(source, tokens[-1].end) == region.start
            if not is_in_a_type and not holds_attributes:
                return region
    return None


def _closes_a_type_after(gap: Gap, region: Region) -> bool:
    return any(token.text == b">" for token in gap.tokens if token.start > region.start)
