"""The text around an op: its indentation, its location and its comments."""

from __future__ import annotations

import re
from collections.abc import Iterable

from ..graph.nodes import Region
from ..syntax.op_ends import quoted_end
from ..syntax.skipping import skip_group
from ..syntax.source import Source, encode
from ..syntax.tokens import BLANK, COMMENT
from .splice import blank_end, blank_start

_LOCATION = re.compile(rb"%b(loc)%b\(" % (BLANK, BLANK))
_TRAILING_COMMENT = re.compile(rb"[ \t]*+%b" % COMMENT)
_LONGEST_COMMENT = 2**16  # a longer line is not searched for its start


def location_after(source: Source, end: int) -> tuple[bytes, int]:
    """The `loc(...)` of the op that ends here, with a space before it, and where that ends."""
    found = _LOCATION.match(source.data, end)
    if not found:
        return b"", end
    end = skip_group(source, found.end() - 1)
    return b" " + source.data[found.start(1) : end], end


def newline_of(source: Source) -> bytes:
    first = source.find(b"\n", 0, source.size)
    return b"\r\n" if first > 0 and source.data[first - 1] == ord("\r") else b"\n"


def indentation_at(source: Source, offset: int) -> bytes | None:
    """None if something else stands before the offset on its line."""
    start = blank_start(source, offset)
    return source.data[start:offset] if start == source.start or source.data[start - 1] in b"\r\n" else None


def with_comments(source: Source, start: int, end: int, split_marker: bytes) -> tuple[int, int]:
    """The span of an op with the lines of comment just above it, and the comment that ends its line."""
    while indentation_at(source, start) is not None and (line_feed := blank_start(source, start) - 1) > source.start:
        above = source.data.rfind(b"\n", max(line_feed - _LONGEST_COMMENT, 0), line_feed)
        first = blank_end(source, max(above + 1, source.start))
        is_too_long = above < 0 and line_feed > _LONGEST_COMMENT
        if is_too_long or source.data[first : first + 2] != b"//" or split_marker in source.data[first:line_feed]:
            break
        start = first
    return start, _end_with_comment(source, end, split_marker)


def _end_with_comment(source: Source, end: int, split_marker: bytes) -> int:
    comment = _TRAILING_COMMENT.match(source.data, end)
    return comment.end() if comment and split_marker not in comment[0] else end


def on_new_lines(source: Source, lines: Iterable[str], beside: int) -> list[bytes]:
    """Each line with a line end before it, and indented as the op that starts at an offset is."""
    newline, indentation = newline_of(source), indentation_at(source, beside) or b""
    return [newline + indentation * bool(line) + encode(line) for line in lines]


def indent_step(source: Source, op: int) -> str:
    """One step of indentation, in the style of the op that starts at an offset."""
    return "\t" if b"\t" in (indentation_at(source, op) or b"") else "  "


def function_end(source: Source, within: Region, split_marker: bytes) -> int:
    """Past the function around a region, with its location and the comment that ends its line."""
    body, function = within, within.function
    assert function
    while body.owner and body.owner is not function:
        body = body.owner.block.region
    end = quoted_end(source, function.name_end) if function.is_quoted else body.end
    return _end_with_comment(source, location_after(source, end)[1], split_marker)
