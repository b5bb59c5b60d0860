"""The `#name = ...` and `!name = ...` definitions seen so far."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Sequence

from ..limits import MAX_ALIAS_GROWTH, MAX_ALIAS_NESTING
from ..records import NamedTuple
from .skipping import outside_strings, skip_value
from .source import Malformed, Source, decode
from .tokens import ALIAS, WORD_START

_ALIAS = re.compile(ALIAS)
_LOCATION = -1


class Alias(NamedTuple):
    """The text of a definition. That of a location is empty."""

    start: int
    end: int
    meaning: int  # equal for definitions that say the same, whatever their names
    growth: int = 0  # the bytes that expanding the aliases in it would add
    depth: int = 0


class Aliases:
    """A file of several parts may define a name again after `// -----`, so a use means the latest before it."""

    def __init__(self, source: Source) -> None:
        self._source = source
        self._definitions: dict[bytes, list[Alias]] = {}
        # Where each name is first defined, if as a location. Debug info has one for each op, so little is kept.
        self._locations: dict[bytes, int] = {}
        self._numbers: dict[tuple[object, ...], int] = {}  # the meaning of each text
        self._latest: dict[bytes, int] = {}  # the meaning of each name from `changed_at` on
        self.changed_at = 0  # where the last definition is

    def meanings(self, names: Sequence[bytes], offset: int) -> list[int | None]:
        """For each name that is an alias there, a number that is equal for definitions that say the same."""
        if offset >= self.changed_at:
            return list(map(self._latest.get, names))
        return [alias.meaning if (alias := self._find(name, offset)) else None for name in names]

    def define(self, name: bytes, start: int) -> None:
        # Locations may refer forward, and are never expanded.
        is_location = self._source.data[start : start + 4] in (b"loc(", b"loc ")
        alias = Alias(start, start, _LOCATION) if is_location else self._measure(name, start)
        if is_location and name not in self._definitions:
            self._locations.setdefault(name, start)
        else:
            self._definitions.setdefault(name, []).append(alias)
        self._latest[name], self.changed_at = alias.meaning, start

    def _find(self, name: bytes, offset: int) -> Alias | None:
        definitions = self._definitions.get(name, [])
        if earlier := bisect_right(definitions, offset, key=lambda alias: alias.end):
            return definitions[earlier - 1]
        start = self._locations.get(name)
        return Alias(start, start, _LOCATION) if start is not None and start <= offset else None

    def lookup(self, name: bytes, offset: int) -> Alias:
        if alias := self._find(name, offset):
            return alias
        raise Malformed(
            offset, f"undefined alias {decode(name)}: an alias must be defined before it is used, so none is circular"
        )

    def expanded(self, text: bytes, offset: int) -> bytes:
        """The text with each alias replaced by its definition, but for weights."""

        def definition(use: re.Match[bytes]) -> bytes:
            alias = self._find(use[0], offset)
            if alias is None or alias.end - alias.start > MAX_ALIAS_GROWTH:
                return use[0]
            return self.expanded(self._source.data[alias.start : alias.end], alias.start)

        uses = outside_strings(Source(text, ""), 0, len(text), ALIAS)
        for use in reversed(list(uses)):
            text = text[: use.start()] + definition(use) + text[use.end() :]
        return text

    def _measure(self, name: bytes, start: int) -> Alias:
        source = self._source
        end = skip_value(source, start)
        if end == start:
            raise Malformed(start, f"expected the definition of {decode(name)}")
        uses = []
        if source.find(b"#", start, end) >= 0 or source.find(b"!", start, end) >= 0:
            found = outside_strings(source, start, end, rb"%bloc\([^()]*\)|(?P<alias>%b)" % (WORD_START, ALIAS))
            uses = [self.lookup(use[0], use.start()) for use in found if use["alias"]]
        growth = sum(use.end - use.start + use.growth for use in uses)
        depth = 1 + max((use.depth for use in uses), default=0)
        if depth > MAX_ALIAS_NESTING:
            raise Malformed(start, f"{decode(name)} nests aliases more than {MAX_ALIAS_NESTING} deep")
        if growth - sum(use.end - use.start for use in uses) > MAX_ALIAS_GROWTH:
            raise Malformed(start, f"{decode(name)} expands to more than {MAX_ALIAS_GROWTH} bytes of nested aliases")
        if end - start > MAX_ALIAS_GROWTH:
            key: tuple[object, ...] = (start,)  # too long to keep, so it equals no other
        else:
            text = source.data[start:end]
            key = (text, *self.meanings(_ALIAS.findall(text), start))
        return Alias(start, end, self._numbers.setdefault(key, len(self._numbers)), growth, depth)
