"""Passes over a file, and stops only at the tokens that give it its structure.

The custom syntax of other dialects cannot be known. But every op shares the tokens, the brackets, the `%name =` before
it and the labels of blocks, and those are enough to build the graph.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from typing import Literal

from ..limits import MAX_FILE_NESTING
from . import tokens
from .aliases import Aliases
from .skipping import CLOSERS, mismatched, skip_sigil_name, skip_string, skip_trivia, tokens_in, too_deep, unclosed
from .source import Malformed, Source

Stop = Literal["op", "values", "label", "open", "close", "divide"]

_PROGRESS_STEP = 2**16
_FRAGMENTS = {name.encode(): value for name, value in vars(tokens).items() if name.isupper()}
# These ops are written without their dialect, and have no results that would show where they start.
_FRAGMENTS[b"UNDOTTED"] = rb"(?:return|module|func|call|call_indirect)" + tokens.WORD_END
_FRAGMENTS[b"FLAT"] = rb'[^][(){}"/%^#!\0]{0,1024}+'
_FRAGMENTS[b"RESULT"] = rb"%b(?:%b:%b%b)?" % (tokens.VALUE, tokens.BLANK, tokens.BLANK, tokens.INT)

# Each repetition is bounded, so that the loop gets to release pages even within a huge constant.
_NEXT_STOP = re.compile(
    rb"""
    \s{0,4096}+
    (?: [\s\d$&'*+,.:;<=>?\\`|~-] [\s\d,:]{0,4096}+         # marks and numbers
      | tensor<[\w?]{0,1024}+>
      | (?!%(UNDOTTED)b) [a-zA-Z_][\w$]*+ (?!\.)            # keywords and types: into, f32
      | \( %(FLAT)b \) | \[ %(FLAT)b \]                     # brackets with nothing of note: (d0, d1)
      | %(SYMBOL)b
      | %(SIGIL_NAME)b (?: <[\w, ]*+> | (?! < | \s*[=/]) )  # #map, #arith.fastmath<none>
    ){0,256}
    (?: (?P<values> %(RESULT)b (?: %(BLANK)b , %(BLANK)b %(RESULT)b )* )
        (?P<equals> %(BLANK)b = (?: %(BLANK)b (?P<defining> %(WORD)b | "[^"\n]{1,128}+" ) )? )?
      | (?P<name> %(UNDOTTED)b | [a-zA-Z_][\w$]*+\.[\w$.]*+ | "[^"\\\n]{1,128}+" (?= %(BLANK)b \( ) )
      | (?P<label> %(BLOCK)b )
      | (?P<comment> %(COMMENT)b )
      | (?P<mark> [][(){}"/%%^@\#!] | [^ -~\s] )
    )?
    """
    % _FRAGMENTS,
    re.VERBOSE,
)


class Scanner:
    """Iterating gives each stop with its match. Set `offset` to go on from elsewhere.

    op      The name of an op, in the group `name`; or its results, in `values`, and its name, in `defining`.
    values  A list of values, in `values`. With `equals`, the last is followed by `=`.
    label   The name of a block, in `label`, which may be a label or a successor.
    open    A `{`, and `close` a `}`, in `mark`.
    divide  An alias definition, a file's resources or a split marker: no op goes on past it.

    Braces must pair up. So must round and square brackets, except where `takes_lone_brackets` says otherwise.
    """

    def __init__(self, source: Source, split_marker: bytes, takes_lone_brackets: Callable[[], bool]) -> None:
        self.source = source
        self.aliases = Aliases(source)
        self.offset = source.start
        self.lone_brackets: list[Malformed] = []  # what would have been an error in another op
        self._takes_lone_brackets = takes_lone_brackets
        self._split_marker = split_marker
        self._open: list[int] = []
        self._is_between_ops = True  # no op can start within round or square brackets

    @property
    def is_in_parentheses(self) -> bool:
        """Whether the bracket that just opened stands within round ones."""
        return len(self._open) > 1 and self.source.data[self._open[-2]] == ord("(")

    def __iter__(self) -> Iterator[tuple[Stop, re.Match[bytes]]]:
        source = self.source
        source.require_text()
        next_stop, data = _NEXT_STOP.match, source.data
        while self.offset < source.size:
            found = next_stop(data, self.offset)
            assert found
            self.offset = found.end()
            if self.offset - source.scanned > _PROGRESS_STEP:
                source.scanned = self.offset
                source.reached(self.offset)
            if stop := self._stop(found):
                yield stop, found
        if self._open:
            raise unclosed(source, self._open[-1])
        self._require_complete_ending()

    def _stop(self, found: re.Match[bytes]) -> Stop | None:
        match found.lastgroup:
            case "equals" if found["defining"] and self._is_between_ops:
                return "op"
            case "equals" | "values":
                return "values"
            case "name" if self._is_between_ops:
                return "op"
            case "label" if self._is_between_ops:
                return "label"
            case "comment" if not self._open and found["comment"].startswith(self._split_marker):
                return "divide"
            case "mark":
                return self._mark(found.start("mark"))
        return None

    def _mark(self, at: int) -> Stop | None:
        source, char = self.source, self.source.data[at]
        if char in b"([{":
            self._open.append(at)
            if len(self._open) > MAX_FILE_NESTING:
                raise too_deep(at, MAX_FILE_NESTING)
            self._is_between_ops = char == ord("{")
            return "open" if self._is_between_ops else None
        if char in b")]}":
            if self._open and CLOSERS[source.data[self._open[-1]]] == char:
                self._open.pop()
            else:
                self._lone_bracket(at)
            self._is_between_ops = not self._open or source.data[self._open[-1]] == ord("{")
            return "close" if char == ord("}") else None
        if char == ord('"'):
            self.offset = skip_string(source, at)
        elif char in b"#!":
            return self._sigil_name(at)
        elif not ord(" ") <= char <= ord("~"):
            raise Malformed(at, f"the byte 0x{char:02X} is not MLIR text outside a string or a comment")
        return None

    def _lone_bracket(self, at: int) -> None:
        """A brace closes all that its partner holds, `)` and `]` close each other, and neither closes a brace."""
        data, openers = self.source.data, self._open
        problem = mismatched(self.source, openers[-1] if openers else None, at)
        braces = [place for place, opener in enumerate(openers) if data[opener] == ord("{")]
        is_brace, is_in_braces = data[at] == ord("}"), not openers or data[openers[-1]] == ord("{")
        if (is_brace and not braces) or not self._takes_lone_brackets():
            raise problem
        if is_brace:
            del openers[braces[-1] :]
        elif is_in_braces:
            problem = mismatched(self.source, None, at)
        else:
            openers.pop()
        self.lone_brackets.append(problem)

    def _sigil_name(self, start: int) -> Stop | None:
        source = self.source
        self.offset = skip_sigil_name(source, start)
        equals = skip_trivia(source, self.offset)
        if self._open or source.data[equals : equals + 1] != b"=":
            return None
        self.aliases.define(source.data[start : self.offset], skip_trivia(source, equals + 1))
        return "divide"

    def _require_complete_ending(self) -> None:
        """A file cut between two top-level brackets leaves none open, but often ends in the middle of something."""
        source = self.source
        for start, end in _last_lines(source):
            try:
                last = list(tokens_in(source, start, end))
            except Malformed:
                return  # the line starts within a dialect's body
            if not last:
                continue
            marks = [token.text for token in last]
            marks = marks[len(marks) - marks[::-1].index(b"}") :] if b"}" in marks else marks
            is_unfinished = last[-1].text in (b"=", b",", b":", b"->")
            if is_unfinished or marks.count(b"<") > marks.count(b">"):
                raise Malformed(last[-1].end, "the text ends in the middle of an op; is the file cut short?")
            return


def _last_lines(source: Source) -> Iterator[tuple[int, int]]:
    """The whole lines within the last few thousand bytes, the last first."""
    end, low = source.size, max(source.size - 4096, 0)
    while (newline := source.data.rfind(b"\n", low, end)) >= 0:
        yield newline + 1, end
        end = newline
    if not low:
        yield source.start, end
