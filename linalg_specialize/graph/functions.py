"""The names of functions."""

from __future__ import annotations

from ..syntax.skipping import outside_strings, tokens_in
from ..syntax.source import Source, decode
from ..syntax.tokens import BLANK, SHORT_STRING, WORD_START
from .nodes import Gap

_SYMBOL_NAME = rb"%bsym_name%b=%b(?P<name>%b)" % (WORD_START, BLANK, BLANK, SHORT_STRING)


def function_name(source: Source, function: Gap) -> str | None:
    """Without the `@` and any quotes."""
    if not function.name.startswith(b'"'):
        header = tokens_in(source, function.name_end, function.regions[0].start)
        return next((decode(token.text[1:]).strip('"') for token in header if token.kind == "symbol"), None)
    for region in function.regions:
        if region.is_in_parentheses:
            continue  # it is the body, and no dictionary
        for found in outside_strings(source, region.start, region.end, _SYMBOL_NAME):
            return decode(found["name"][1:-1])
    return None
