"""Takes a piece of text out, and keeps the comments within it."""

from __future__ import annotations

from ..syntax.skipping import comments_in, tokens_in
from ..syntax.source import Source
from .splice import Edit, whole_line


def removal(source: Source, start: int, end: int) -> list[Edit]:
    """The edits that remove a span. One that is alone on its lines takes them with it."""
    if any(comments_in(source, start, end)):
        return [Edit(token.start, token.end, b"") for token in tokens_in(source, start, end)]
    start, end = whole_line(source, start, end) or (start, end)
    return [Edit(start, end, b"")]
