"""Finds the FileCheck comments that still name an op which retargeting replaced."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping

from ..syntax.skipping import comments_in
from ..syntax.source import Source, decode

_DIRECTIVE = rb"//+\s*(?!RUN:|TODO|NOTE|FIXME)[A-Z][A-Za-z0-9_-]*(?:\{LITERAL\})?:"
_MENTION = rb"(?<!\#)linalg\.(?P<op>\w+)(?P<kind>\s*(?:<|kind))?|\#linalg\.(?P<kind_of>elementwise)_kind"


def stale_checks(source: Source, successors: Mapping[str, str]) -> Iterator[tuple[int, str]]:
    """`successors` says what the ops of each name became. One that was only respelled matters where its kind shows."""
    for start, end in comments_in(source, source.start, source.size) if successors else ():
        comment = source.data[start:end]
        for found in re.finditer(_MENTION, comment) if re.match(_DIRECTIVE, comment) else ():
            name = f"linalg.{decode(found['op'] or found['kind_of'])}"
            successor = successors.get(name)
            if successor and (successor != name or found["kind"] or found["kind_of"]):
                change = "was respelled" if successor == name else f"became {successor}"
                yield start + found.start(), f"this check still names {name}, which {change}"
                break
