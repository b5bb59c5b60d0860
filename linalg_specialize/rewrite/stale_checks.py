"""Finds the FileCheck comments that still name an op which retargeting replaced."""

from __future__ import annotations

import re
from collections.abc import Iterator

from ..syntax.skipping import comments_in
from ..syntax.source import Source, decode
from .successors import Successors, fate

_DIRECTIVE = rb"//+\s*(?!RUN:|TODO|NOTE|FIXME)[A-Z][A-Za-z0-9_-]*(?:\{LITERAL\})?:"
_MENTION = rb"(?<!\#)(?P<op>(?:linalg|tensor)\.\w+)(?P<kind>\s*(?:<|kind))?|\#(?P<kind_of>linalg\.elementwise)_kind"


def stale_checks(source: Source, successors: Successors) -> Iterator[tuple[int, str]]:
    """An op that was only respelled matters where its kind shows."""
    for start, end in comments_in(source, source.start, source.size) if successors else ():
        comment = source.data[start:end]
        for found in re.finditer(_MENTION, comment) if re.match(_DIRECTIVE, comment) else ():
            name = decode(found["op"] or found["kind_of"])
            successor = successors.of(name, start)
            if successor is not None and (successor != name or found["kind"] or found["kind_of"]):
                yield start + found.start(), f"this check still names {name}, which {fate(name, successor)}"
                break
