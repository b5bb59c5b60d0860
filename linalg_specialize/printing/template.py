"""The text of an op that was printed once, to be filled with the names of each op that it is used for."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from operator import itemgetter

from ..syntax.skipping import outside_strings
from ..syntax.source import Source, encode
from ..syntax.tokens import ALIAS, VALUE_NAME
from .printer import LOCAL_PREFIX

_HOLE = rb"(?P<value>%b)|(?P<alias>%b)|\n" % (VALUE_NAME, ALIAS)


class Template:
    """`printed` is what the printer gave. `aliases` are those in the text of the op that it replaces."""

    def __init__(self, printed: str, operand_count: int, aliases: Sequence[bytes]) -> None:
        text = encode(printed)
        local = encode(LOCAL_PREFIX)
        pieces, copied = [], 0
        # Each hole is a position in the list that `fill` makes, which starts with the operands.
        prefix_hole, newline_hole, first_alias_hole = range(operand_count, operand_count + 3)
        holes = []
        self.has_local_names = False
        self._alias_slots: list[int] = []
        for found in outside_strings(Source(text, ""), 0, len(text), _HOLE):
            start, end = found.span()
            if found[0].startswith(local):
                hole, end = prefix_hole, start + len(local)
                self.has_local_names = True
            elif found["value"]:
                hole = int(found[0][1:])
            elif not found["alias"]:
                hole = newline_hole
            elif found[0] in aliases:
                hole = first_alias_hole + len(self._alias_slots)
                self._alias_slots.append(aliases.index(found[0]))
            else:
                continue
            holes.append(hole)
            pieces.append(text[copied:start].replace(b"%", b"%%"))
            copied = end
        self._format = b"%b".join([*pieces, text[copied:].replace(b"%", b"%%")])
        self._in_order_of_holes = itemgetter(*holes) if holes else lambda _: ()
        self.shape = b"%r %b" % (holes, self._format)  # equal for templates that print alike

    def aliases_used(self, aliases: Sequence[bytes]) -> tuple[bytes, ...]:
        return tuple([aliases[slot] for slot in self._alias_slots]) if self._alias_slots else ()

    def fill(self, operands: Iterable[bytes], local_prefix: bytes, next_line: bytes, aliases: Sequence[bytes]) -> bytes:
        fillers = [*operands, local_prefix, next_line, *self.aliases_used(aliases)]
        return self._format % self._in_order_of_holes(fillers)
