"""Finds FileCheck's directives in the comments of a file."""

from __future__ import annotations

import re
from collections.abc import Iterator

from ..records import NamedTuple
from ..syntax.skipping import comments_in
from ..syntax.source import Source

_SUFFIXES = rb"(?:-(?:NEXT|SAME|(?P<not>NOT)|DAG|LABEL|EMPTY|COUNT-\d+))?(?P<literal>\{LITERAL\})?:"
# A prefix that no RUN line declares must look like one, and start its comment.
_UNDECLARED = rb"^//+\s*(?!RUN:|COM:|TODO|NOTE|FIXME|XFAIL|REQUIRES)[A-Z][A-Z0-9_-]*?"
_DECLARATION = re.compile(rb"""-check-prefix(?:es)?(?:=|\s+(?:\\\s*//+\s*RUN:\s*)?)["']?([\w,-]+)""")
_IMPLICIT = re.compile(rb"""-implicit-check-not[= ]("[^"]*"|'[^']*'|\S+)""")
_REGEX_OR_VARIABLE = re.compile(rb"\{\{.*?\}\}(?!\})|\[\[\w+:.*?\]\](?!\])")


class Directive(NamedTuple):
    """Its pattern, and where that starts."""

    start: int
    text: bytes
    is_negative: bool
    is_literal: bool = False
    may_be_edited: bool = False  # not if it may be prose, or stands in a shell command

    def has_regex_at(self, place: int) -> bool:
        found = () if self.is_literal else _REGEX_OR_VARIABLE.finditer(self.text)
        return any(each.start() < place < each.end() for each in found)


class Directives:
    def __init__(self, source: Source) -> None:
        self._comments = [
            (start, source.data[start:end]) for start, end in comments_in(source, source.start, source.size)
        ]
        commands = b"\n".join(text for _, text in self._comments if b"RUN:" in text or b"DEFINE:" in text)
        self.see_generic_form = b"-mlir-print-op-generic" in commands
        self._are_all_declared = b"FileCheck" in commands
        names = [name for names in _DECLARATION.findall(commands) for name in names.split(b",") if name]
        declared = b"|".join([b"CHECK", *map(re.escape, names)])
        self._declared = re.compile(rb"(?<![\w-])(?:%b)%b" % (declared, _SUFFIXES))
        self._undeclared = re.compile(_UNDECLARED + _SUFFIXES)

    def __iter__(self) -> Iterator[Directive]:
        for start, text in self._comments:
            if b"RUN:" in text:
                for each in _IMPLICIT.finditer(text):
                    yield Directive(start + each.start(1), each[1], is_negative=True)
                continue
            declared = self._declared.search(text)
            if (head := declared or self._undeclared.search(text)) and b"COM:" not in text[: head.start()]:
                yield Directive(
                    start + head.end(),
                    text[head.end() :],
                    is_negative=bool(head["not"]),
                    is_literal=bool(head["literal"]),
                    may_be_edited=bool(declared) or not self._are_all_declared,
                )
