"""Finds the FileCheck comments that still name an op which retargeting replaced."""

from __future__ import annotations

import re
from collections.abc import Iterator

from ..syntax.skipping import comments_in
from ..syntax.source import Source, decode
from .successors import Successors, fate

# `// CHECK-NEXT:`, under any prefix.
_DIRECTIVE = rb"//+\s*(?!RUN:|TODO|NOTE|FIXME)[A-Z][A-Za-z0-9_-]*(?:\{LITERAL\})?:"
_MENTION = rb"""(?x)
      (?<!\#) (?P<op> (?:linalg|tensor) \. \w+ )    # linalg.elementwise
      (?P<kind> \s* (?: < | kind ) )?               # and perhaps the start of <add> or kind=...
    | \# (?P<kind_of> linalg\.elementwise ) _kind   # #linalg.elementwise_kind
"""


def stale_checks(source: Source, successors: Successors) -> Iterator[tuple[int, str]]:
    """The offset and the message of each warning, at most one for each comment."""
    if not successors:
        return
    for start, end in comments_in(source, source.start, source.size):
        comment = source.data[start:end]
        if not re.match(_DIRECTIVE, comment):
            continue
        for found in re.finditer(_MENTION, comment):
            name = decode(found["op"] or found["kind_of"])
            successor = successors.of(name, start)
            # An op that kept its name changed only in how its kind is spelled.
            spells_kind = found["kind"] or found["kind_of"]
            if successor is not None and (successor != name or spells_kind):
                yield start + found.start(), f"this check still names {name}, which {fate(name, successor)}"
                break
