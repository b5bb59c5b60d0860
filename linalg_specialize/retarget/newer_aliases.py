"""Removes the definitions of aliases that the target cannot parse, once nothing uses them."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator

from ..limits import MAX_OP_BYTES
from ..output.removals import removal
from ..output.splice import Edit
from ..records import NamedTuple
from ..syntax.newer_words import newer_words
from ..syntax.skipping import comments_in, outside_strings, skip_value
from ..syntax.source import Source
from ..syntax.tokens import ALIAS, BLANK, WORD_START

# `#name = `, but for a location's.
_DEFINITION = rb"%b(?P<name>%b)%b=%b(?!loc\b)" % (WORD_START, ALIAS, BLANK, BLANK)
_ALIAS = re.compile(ALIAS)


class Definition(NamedTuple):
    start: int
    end: int
    name: bytes


class NewerAliases:
    """The aliases that the target cannot parse. Whether one is still used is known only at the end of the file."""

    def __init__(self, source: Source, target: int) -> None:
        self._source = source
        self._starts: dict[bytes, list[int]] = {}  # of each name's definitions: the parts of a file may repeat a name
        self.definitions: dict[int, Definition] = {}  # those that the target cannot parse, by their starts
        for found in outside_strings(source, source.start, source.size, _DEFINITION):
            start, end = found.start(), skip_value(source, found.end())
            text = source.data[found.end() : end] if end - start <= MAX_OP_BYTES else b""
            if newer_words(text, target) or any(self._definitions_used(_ALIAS.findall(text), start)):
                self.definitions[start] = Definition(start, end, found["name"])
            self._starts.setdefault(found["name"], []).append(start)

    def removals(self, edits: list[Edit]) -> list[Edit]:
        """The edits that remove the unused ones. `edits` are all the others of the run."""
        source = self._source
        used = self._used_by_ops(edits)
        removals = []
        # Last first, as a definition that stays keeps the earlier ones that it uses.
        for definition in reversed(self.definitions.values()):
            if definition in used:
                names = _ALIAS.findall(source.data, definition.start, definition.end)
                used.update(self._definitions_used(names, definition.start))
            else:
                removals += removal(source, definition.start, definition.end)
        return removals

    def _used_by_ops(self, edits: list[Edit]) -> set[Definition]:
        """Those that the edited text mentions, outside its comments and these definitions."""
        source = self._source
        used: set[Definition] = set()
        for edit in edits:
            used.update(self._definitions_used(_ALIAS.findall(edit.text), edit.start))
        passed_over = [
            *comments_in(source, source.start, source.size),
            *((edit.start, edit.end) for edit in edits),
            *((definition.start, definition.end) for definition in self.definitions.values()),
        ]
        for start, end in _between(passed_over, source.size):
            for found in _ALIAS.finditer(source.data, start, end):
                used.update(self._definitions_used([found[0]], found.start()))
        return used

    def _definitions_used(self, names: Iterable[bytes], offset: int) -> Iterator[Definition]:
        """What these names stand for at the offset, as far as it is among `definitions`."""
        for name in names:
            starts = self._starts.get(name, [])
            if (earlier := bisect_right(starts, offset)) and starts[earlier - 1] in self.definitions:
                yield self.definitions[starts[earlier - 1]]


def _between(spans: list[tuple[int, int]], size: int) -> Iterator[tuple[int, int]]:
    """The parts of a text that none of the spans covers."""
    covered = 0
    for start, end in sorted(spans):
        if start > covered:
            yield covered, start
        covered = max(covered, end)
    yield covered, size
