"""The names of functions."""

from __future__ import annotations

import re

from ..syntax.skipping import outside_strings, tokens_in
from ..syntax.source import Source, decode
from ..syntax.tokens import BLANK, SHORT_STRING, WORD_START
from .nodes import Gap

_SYMBOL_NAME = rb"%bsym_name%b=%b(?P<name>%b)" % (WORD_START, BLANK, BLANK, SHORT_STRING)


def function_name(source: Source, function: Gap) -> str | None:
    """Without the `@` and any quotes."""
    if not function.name.startswith(b'"'):
        symbols = (
            token for token in tokens_in(source, function.name_end, function.regions[0].start) if token.kind == "symbol"
        )
        return next((decode(symbol.text[1:]).strip('"') for symbol in symbols), None)
    for region in function.regions:
        found: re.Match[bytes]
        for found in (
            () if region.is_in_parentheses else outside_strings(source, region.start, region.end, _SYMBOL_NAME)
        ):
            return decode(found["name"][1:-1])
    return None
