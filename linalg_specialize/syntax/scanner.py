"""Finds the linalg ops of a file, so that the parser reads only what matters.

One regular expression runs over ordinary text, and Python sees only braces, comments, long strings, alias
definitions, scalar constants and linalg ops.
"""

from __future__ import annotations

import re
from collections import deque
from collections.abc import Callable, Container, Iterator
from typing import NamedTuple

from ..limits import MAX_FILE_NESTING, MAX_OP_BYTES, MAX_OPERANDS
from .aliases import Aliases
from .scopes import Scope
from .skipping import (
    BLANK,
    CLOSERS,
    mismatched,
    skip_atom,
    skip_group,
    skip_sigil_name,
    skip_string,
    skip_trivia,
    skip_value,
    too_deep,
    unclosed,
)
from .source import Malformed, Source

SPLIT_MARKER = b"// -----"
_PROGRESS_STEP = 2**16
_DIALECT_LENGTH = len("linalg")

# Every repetition is bounded, so that the loop gets to release pages even within a huge constant.
# No group is possessive here or elsewhere: Python before 3.11.5 matches those wrongly.
_FLAT = rb'[^][(){}"/\0]{0,1024}+'
_ORDINARY = re.compile(
    rb"(?:[\s$-'*-\-0-Z\\^-z|~]{1,4096}+"
    rb"|(?<!linalg)\.(?!constant\b(?! dense)|func\b)"
    rb"|\(~~\)|\[~~(?:\[~~\]~~){0,8}\]"
    rb'|"(?!linalg\.|arith\.constant"|\w{1,64}+\.func")[^"\\\n]{0,128}+"'
    rb"|[#!][\w$.-]*+(?:<[\w, ]*+>|(?!<|\s*[=/]))){0,256}".replace(b"~~", _FLAT)
)
_OP_NAME = re.compile(rb'(?<![\w$.%@#!^-])linalg\.([\w$.]+)|(?<!@)"linalg\.(\w+)"')
# A generic as MLIR prints it. Any other layout takes the general way.
_PRINTED_GENERIC = re.compile(
    rb' \{[^{}"/]*+(?:"\w*+"[^{}"/]*+)*\} (?:ins|outs)\([^{}"/]*+(?<=\) )\{[^{}"/]*+\}'
    rb"(?: -> (?:tensor<[\w?]*+>|\([\w?<>, ]*+\))|(?!\s*[-/]))"
)
_CLAUSE = re.compile(rb"(?:ins|outs|attrs|indexing_maps|kind|permutation|dimensions)(?![\w$.])")
# Matched against reversed text: the result names before an op, the indentation and line end, and a token.
_RESULT = rb"(?:\w*\d\s*+:\s*+)?[\w$.-]++%"
_RESULTS_REVERSED = re.compile(
    rb"(\s*+=\s*+%b(?:\s*+,\s*+%b)*|)([ \t]*+)(\n\r?|)" % (_RESULT, _RESULT)
    + rb"([\s=,]*+(?>\w++\s*+:\s*+|)[\w$.-]*+\s*+\S|)"
)
_CONSTANT = re.compile(
    rb'(?:(?<![\w$.%@#!^-])arith\.constant\b~|"arith\.constant"~\(~\)~<?~\{~value~=~)'
    rb"(true\b|false\b|-?\d[\w.+-]*+(?=~:))".replace(b"~", BLANK)
)
_RESULT_NAME = re.compile(rb"%[\w$.-]++")
_FUNCTION = re.compile(rb'\.func\b|"\w{1,64}\.func"')
_COMMENT = re.compile(rb"//[^\r\n]*")


class OpSite(NamedTuple):
    """A linalg op's text, from its result names to just before its location."""

    name: bytes
    start: int
    name_start: int
    end: int
    indent: bytes
    newline: bytes  # empty if the op does not start its line
    scope: Scope


class Scanner:
    def __init__(
        self, source: Source, wanted: Container[bytes], on_comment: Callable[[int, int], None] | None = None
    ) -> None:
        self.source = source
        self.aliases = Aliases(source)
        self._wanted = wanted
        self._on_comment = on_comment
        self._comments: deque[tuple[int, int]] = deque(maxlen=MAX_OPERANDS)
        self._open: list[int] = []
        self._scope = Scope(source, None, 0)
        self._resume_at = 0

    def enter(self, site: OpSite) -> None:
        """Scans on inside the op that was just found, instead of after it."""
        self._resume_at = self._name_end(site.name_start, site.name)

    def __iter__(self) -> Iterator[OpSite]:
        source, data, size = self.source, self.source.data, self.source.size
        source.require_text()
        offset = source.start
        while (offset := _ORDINARY.match(data, offset).end()) < size:  # type: ignore[union-attr]
            if offset - source.scanned > _PROGRESS_STEP:
                source.scanned = offset
                source.reached(offset)
            char = data[offset]
            if char not in b'."':
                offset = self._punctuation(offset, char)
                continue
            is_quoted = char in b'"'
            name = _OP_NAME.match(data, offset if is_quoted else offset - _DIALECT_LENGTH)
            if name and (site := self._site(name)):
                self._resume_at = site.end
                yield site
                offset = self._resume_at
                continue
            if not name:
                self._note_definition(offset, is_quoted)
            offset = skip_string(source, offset) if is_quoted else offset + 1
        if self._open:
            raise unclosed(source, self._open[-1])
        self._require_complete_ending()

    def _punctuation(self, offset: int, char: int) -> int:
        source = self.source
        if char in b"([{":
            self._open.append(offset)
            if len(self._open) > MAX_FILE_NESTING:
                raise too_deep(offset, MAX_FILE_NESTING)
            if char == ord("{"):
                self._scope = Scope(source, self._scope, offset)
        elif char in b")]}":
            opener = self._open.pop() if self._open else None
            if opener is None or CLOSERS[source.data[opener]] != char:
                raise mismatched(source, opener, offset)
            if char == ord("}") and self._scope.parent:
                self._scope = self._scope.parent
        elif char in b"#!":
            return self._sigil_name(offset)
        elif comment := _COMMENT.match(source.data, offset):
            self._comment(*comment.span())
            return comment.end()
        elif not ord(" ") <= char <= ord("~") and char not in b"\t\n\v\f\r":
            raise Malformed(offset, f"the byte 0x{char:02X} is not MLIR text outside a string or a comment")
        return offset + 1

    def _comment(self, start: int, end: int) -> None:
        self._comments.append((start, end))
        if self.source.data[start : start + len(SPLIT_MARKER)] == SPLIT_MARKER and not self._open:
            self._scope.constants.clear()
            self._scope.next_function_at = None
        if self._on_comment:
            self._on_comment(start, end)

    def _sigil_name(self, start: int) -> int:
        source = self.source
        end = skip_sigil_name(source, start)
        if not self._open and source.data[(equals := skip_trivia(source, end)) : equals + 1] == b"=":
            self.aliases.define(source.data[start:end], skip_trivia(source, equals + 1))
        return end

    def _note_definition(self, offset: int, is_quoted: bool) -> None:
        data = self.source.data
        start = offset if is_quoted else max(offset - len(b"arith"), 0)
        if constant := _CONSTANT.match(data, start):
            if result := _RESULT_NAME.match(data, self._before(start)[0]):
                self._scope.constants[result[0]] = constant[1]
        elif _FUNCTION.match(data, offset):
            self._scope.next_function_at = offset

    def _name_end(self, name_start: int, name: bytes) -> int:
        return name_start + len(b"linalg.") + len(name) + 2 * (self.source.data[name_start] == ord('"'))

    def _site(self, name: re.Match[bytes]) -> OpSite | None:
        source, data = self.source, self.source.data
        short_name = name[1] or name[2]
        if short_name not in self._wanted or (self._open and data[self._open[-1]] not in b"{"):
            return None
        name_start, name_end = name.span()
        start, indent, newline = self._before(name_start)
        if name[1] == b"generic" and (printed := _PRINTED_GENERIC.match(data, name_end)):
            end = printed.end()
        else:
            following = data[(after := skip_trivia(source, name_end)) : after + 1]
            # Otherwise it is the name or the value of an attribute.
            if start == name_start and (following in (b"=", b",", b"}") if name[1] else following != b"("):
                return None
            if name[2] and self._is_pattern(name_start, after):
                return None
            end = self._custom_end(name_end) if name[1] else self._quoted_end(name_end)
        return OpSite(short_name, start, name_start, end, indent, newline, self._scope)

    def _is_pattern(self, name_start: int, operands_start: int) -> bool:
        """PDL matches an op with `operation "linalg.generic"(%operands : !pdl.range<value>)`."""
        data = self.source.data
        return (
            data[max(name_start - 64, 0) : name_start].rstrip().endswith(b"operation")
            and data[operands_start : operands_start + 1] == b"("
            and b":" in data[operands_start : skip_group(self.source, operands_start)]
        )

    def _before(self, name_start: int) -> tuple[int, bytes, bytes]:
        """Where an op's result names start, and the indentation and line end before them."""
        reach = 128
        while True:
            low = max(name_start - reach, 0)
            window = self.source.data[low:name_start]
            if self._comments and self._comments[-1][1] > low:
                window = self._without_comments(window, low)
            results, indent, newline, token = _RESULTS_REVERSED.match(window[::-1]).groups()  # type: ignore[union-attr]
            # The window must also hold the whole token before, or it may have cut the list of names.
            if token or not low or reach > MAX_OP_BYTES:
                return name_start - len(results), indent[::-1] if newline else b"", newline[::-1]
            reach *= 4

    def _without_comments(self, window: bytes, low: int) -> bytes:
        blanked = bytearray(window)
        for start, end in reversed(self._comments):
            if end <= low:
                break
            first = max(start - low, 0)
            blanked[first : end - low] = b" " * (end - low - first)
        return bytes(blanked)

    def _custom_end(self, end: int) -> int:
        source, data = self.source, self.source.data
        name_end = end
        while True:
            at = skip_trivia(source, end)
            ahead = data[at : at + 3]
            if ahead[:1] in (b"(", b"[", b"{", b"<") and ahead != b"{-#":
                end = skip_group(source, at)
            elif clause := _CLAUSE.match(data, at):
                end = clause.end()
            elif ahead.startswith((b"=", b"->")):
                end = skip_atom(source, skip_trivia(source, at + (1 if ahead.startswith(b"=") else 2)))
            elif ahead.startswith(b"#") and end == name_end:
                end = skip_sigil_name(source, at)
            else:
                return end

    def _quoted_end(self, end: int) -> int:
        source = self.source
        while (char := source.data[(at := skip_trivia(source, end)) : at + 1]) in (b"(", b"[", b"{", b"<"):
            end = skip_group(source, at)
        return skip_value(source, skip_trivia(source, at + 1)) if char == b":" else end

    def _require_complete_ending(self) -> None:
        """A file cut between two top-level brackets leaves none open, but often ends in the middle of something."""
        source = self.source
        low = max(source.size - 4096, 0)
        tail = self._without_comments(source.data[low:], low).rstrip()
        last_line = re.sub(rb'"(?:[^"\\]|\\.)*"|->(?=.)|[<>]=', b"''", tail.rpartition(b"\n")[2])
        last_line = last_line.rpartition(b"}")[2]
        unfinished = last_line.endswith((b"=", b",", b":", b"->"))
        if unfinished or ((b"\n" in tail or not low) and last_line.count(b"<") > last_line.count(b">")):
            raise Malformed(low + len(tail), "the text ends in the middle of an op; is the file cut short?")
