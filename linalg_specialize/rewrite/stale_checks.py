"""Finds the FileCheck comments that still name an op which retargeting replaced."""

from __future__ import annotations

import re
from collections.abc import Iterator

from ..syntax.source import Source, decode

_DIRECTIVE = rb"//+\s*(?!RUN:|TODO|NOTE|FIXME)[A-Z][A-Za-z0-9_-]*(?:\{LITERAL\})?:"


class StaleChecks:
    def __init__(self, source: Source) -> None:
        self._source = source
        self._mentions: list[tuple[int, str, bool]] = []
        self._successors: dict[str, str] = {}

    def note_comment(self, start: int, end: int) -> None:
        comment = self._source.data[start:end]
        if re.match(_DIRECTIVE, comment):
            for found in re.finditer(rb"(?<!#)linalg\.(\w+)(\s*(?:<|kind))?|#linalg\.(elementwise)_kind", comment):
                name = f"linalg.{decode(found[1] or found[3])}"
                self._mentions.append((start + found.start(), name, bool(found[2] or found[3])))

    def note_replacement(self, old: str, new: str) -> None:
        if self._successors.get(old, old) == old:
            self._successors[old] = new

    def warnings(self) -> Iterator[tuple[int, str]]:
        """An op that was only respelled matters to the comments that spell out its kind."""
        last_line = None
        for offset, name, spells_kind in self._mentions:
            successor, line = self._successors.get(name), self._source.locate(offset)[0]
            if successor and (successor != name or spells_kind) and line != last_line:
                last_line = line
                change = "was respelled" if successor == name else f"became {successor}"
                yield offset, f"this check still names {name}, which {change}"
