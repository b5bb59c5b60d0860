"""The text of an op that was printed once, to be filled with the names and extents of each op that it is used for."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import lru_cache
from operator import itemgetter

from ..syntax.skipping import outside_strings
from ..syntax.source import Source, encode
from ..syntax.tokens import ALIAS, VALUE_NAME
from .printer import LOCAL_PREFIX

_HOLE = rb"(?P<value>%b)|(?P<alias>%b)|\0(?P<extent>\d+)\0|\n" % (VALUE_NAME, ALIAS)


class Template:
    """`printed` is what the printer gave. `aliases` are those in the text of the op that it replaces."""

    def __init__(self, printed: str, operand_count: int, aliases: Sequence[bytes]) -> None:
        text, local = encode(printed), encode(LOCAL_PREFIX)
        pieces, copied = [], 0
        # Each hole is a position in the list that `fill` makes, which starts with the operands.
        prefix_hole, newline_hole, first_word_hole = range(operand_count, operand_count + 3)
        holes = []
        self.has_local_names = False
        for found in outside_strings(Source(text, ""), 0, len(text), _HOLE):
            start, end = found.span()
            if found[0].startswith(local):
                hole, end = prefix_hole, start + len(local)
                self.has_local_names = True
            elif found["value"]:
                hole = int(found[0][1:])
            elif found["extent"]:
                hole = first_word_hole + len(aliases) + int(found["extent"])
            elif found[0] in aliases:
                hole = first_word_hole + aliases.index(found[0])
            elif not found["alias"]:
                hole = newline_hole
            else:
                continue
            holes.append(hole)
            pieces.append(text[copied:start].replace(b"%", b"%%"))
            copied = end
        self._format = b"%b".join([*pieces, text[copied:].replace(b"%", b"%%")])
        self._in_order_of_holes = itemgetter(*holes) if holes else lambda _: ()
        self._numbers = [b"%d" % number for number in range(operand_count)]

    def fill(self, operands: Iterable[bytes], local_prefix: bytes, next_line: bytes, words: Sequence[bytes]) -> bytes:
        """`words` are the aliases, and then the extents, in the text of the op that it replaces."""
        return self._format % self._in_order_of_holes([*operands, local_prefix, next_line, *words])

    @lru_cache(2**10)  # noqa: B019  (it keeps no more templates alive than the memo of attempts does)
    def without_names(self, words: tuple[bytes, ...]) -> bytes:
        """Equal for ops that print alike."""
        return self.fill(self._numbers, b"", b"", words)
