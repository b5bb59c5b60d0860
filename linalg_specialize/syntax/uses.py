"""Where the values of one scope are used. A use that cannot be ruled out counts."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from functools import cached_property
from typing import NamedTuple

from .skipping import outside_strings, skip_group, skip_string
from .source import Source

VALUE_NAME = rb"%(?:\d+|[a-zA-Z_$.-][\w$.-]*)"
VALUE_USE = VALUE_NAME + rb"(?:\s*#\d+)?"

# What an op's name follows is its result. Any other `%name =`, as in `iter_args`, belongs to a region yet to open.
_DEFINITION_TAIL = (
    rb'(?:\s*:\s*\d\w*)?(?:\s*,\s*%b(?:\s*:\s*\d\w*)?){0,64}\s*=(?P<op>\s*(?:"|[a-z_]\w*\.))?' % VALUE_NAME
)
_BLOCK_LABEL = rb"\^[\w$.-]+\s*(?=(?P<label>\((?>(?:[^()]++|\([^()]*+\))*)\)\s*:))"
_NEARBY = 1024
_LONGEST_NAME = 256
_CHUNK = 2**18


class Place(NamedTuple):
    start: int
    end: int
    is_inner: bool  # within a nested region that has defined the same name
    is_definition: bool


def plain_use(use: bytes) -> bytes:
    """One spelling for `%r#1`, `%r #1` and `%r#01`."""
    name, _, number = use.partition(b"#")
    return b"%b#%b" % (name.rstrip(), number.lstrip(b"0") or b"0") if number else use


class NumberedUses:
    """Every `%name#n` of a file. They are few and quick to find, and one that is absent here is unused everywhere."""

    def __init__(self, source: Source) -> None:
        self._source = source

    def may_hold(self, use: bytes) -> bool:
        return self._spellings is None or len(use) >= _LONGEST_NAME or use in self._spellings

    @cached_property
    def _spellings(self) -> set[bytes] | None:
        """None if blank space, and so perhaps a comment, comes before some `#n`."""
        source, data, number = self._source, self._source.data, re.compile(rb"#\d+")
        spellings, offset = set(), 0
        while (offset := source.find(b"#", offset, source.size)) >= 0:
            high = min(offset + _CHUNK, source.size)
            for found in number.finditer(data, offset, high + _LONGEST_NAME):
                before = data[max(found.start() - _LONGEST_NAME, 0) : found.start()]
                if before[-1:].isspace():
                    return None
                if re.fullmatch(VALUE_NAME, name := before[before.rfind(b"%") :]):
                    spellings.add(plain_use(name + found[0]))
            offset = high
        return spellings


class Uses:
    """The methods take the span of the op that defines the value."""

    def __init__(self, source: Source, start: int, in_file: NumberedUses, *, is_whole_file: bool) -> None:
        self._source = source
        self._in_file = in_file
        self._is_whole_file = is_whole_file
        self._start = start if is_whole_file else start + 1

    def is_used(self, name: bytes, index: int, start: int, end: int) -> bool:
        """The quick tests come first; none says no to a value that is used."""
        spellings = [b"%b#%d" % (name, index), *([name] if index == 0 else [])]
        if index and not self._in_file.may_hold(spellings[0]):
            return False
        between, found, after = self._source.data[end : end + _NEARBY].partition(spellings[0])
        if found and after and not after[:1].isdigit() and not re.search(rb'[}"/]', between):
            return True
        if not self._may_have_comments:
            if sum(self._counts[spelling] for spelling in spellings) <= (index == 0):
                return False
            if self._counts[spellings[0]] and self._counts[name] == 1:
                return True
        return self._hides_numbers or any(
            place.start >= end or (place.start < start and not place.is_inner)
            for spelling in spellings
            for place in self._places[spelling]
        )

    def renamable(self, use: bytes, start: int, end: int) -> list[Place] | None:
        """The places of a `%name#n`, or None if one comes before the op or may belong to another definition."""
        places = self._places[use]
        others = self._places[use.partition(b"#")[0]]
        if (
            self._hides_numbers
            or any(place.start < start and not place.is_inner for place in places)
            or any(place.start >= end and place.is_definition for place in others)
        ):
            return None
        return [place for place in places if place.start >= end]

    @cached_property
    def _end(self) -> int:
        return self._source.size if self._is_whole_file else _region_end(self._source, self._start - 1)

    @cached_property
    def _may_have_comments(self) -> bool:
        return self._source.find(b"/", self._start, self._end) >= 0

    @cached_property
    def _counts(self) -> Counter[bytes]:
        """How often each name is written, in strings and definitions too. Quick, and never too low."""
        source, counts, pattern = self._source, Counter[bytes](), re.compile(VALUE_USE)
        low = source.find(b"%", self._start, self._end)
        while low >= 0:
            high = source.find(b"%", low + _CHUNK, self._end)
            counts.update(pattern.findall(source.data, low, min(self._end if high < 0 else high, low + 2 * _CHUNK)))
            low = high
        for spelling in [name for name in counts if b"#" in name and name != plain_use(name)]:
            counts[plain_use(spelling)] += counts.pop(spelling)
        return counts

    @cached_property
    def _places(self) -> dict[bytes, list[Place]]:
        places: dict[bytes, list[Place]] = defaultdict(list)
        definition = re.compile(_DEFINITION_TAIL)
        regions: list[list[bytes]] = []
        inner: Counter[bytes] = Counter()
        label_end = 0
        for found in outside_strings(self._source, self._start, self._end, rb"[{}]|%b|%b" % (_BLOCK_LABEL, VALUE_USE)):
            if found["label"]:
                label_end = found.end("label")
            elif found[0] == b"{":
                regions.append([])
            elif found[0] == b"}":
                inner.subtract(regions.pop() if regions else ())
            else:
                use = plain_use(found[0])
                is_argument, tail = found.start() < label_end, definition.match(self._source.data, found.end())
                defines = is_argument or bool(tail)
                if regions and (is_argument or (tail and tail["op"])):
                    regions[-1].append(use)
                    inner[use] += 1
                places[use].append(Place(*found.span(), inner[use.partition(b"#")[0]] > 0, defines))
        return places

    @cached_property
    def _hides_numbers(self) -> bool:
        """Whether a comment may part some `%name` from its `#n`."""
        parted = rb"(?:%b\s*//[^\r\n]*+(?>(?:\s|//[^\r\n]*+)*)#\d)" % VALUE_NAME
        return self._may_have_comments and any(outside_strings(self._source, self._start, self._end, parted))


def _region_end(source: Source, start: int) -> int:
    """Braces alone settle it, unless a slash may start a comment that hides one."""
    flat = rb'[^{}"/]{1,4096}+|"[^"\\]{0,64}+"'
    braces_only = re.compile(rb"(?:%b|\{(?>(?:%b){0,64})\}){0,512}" % (flat, flat))
    depth, offset = 1, start + 1
    while depth:
        offset = braces_only.match(source.data, offset).end()  # type: ignore[union-attr]
        char = source.data[offset : offset + 1]
        if char in (b"/", b""):
            return skip_group(source, start)
        if char == b'"':
            offset = skip_string(source, offset)
        elif char in b"{}":
            depth += 1 if char == b"{" else -1
            offset += 1
        source.reached(offset)
    return offset
