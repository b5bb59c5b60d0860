"""What a constant that is not read is known by: its values, or else the words that spell them."""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable

from ..graph.nodes import Site
from .program import Program

_ELIDED = b"__elided__"


class Weights:
    """Those of one function. Each that is elided is another unknown value, paired by its place among its type's."""

    def __init__(self, program: Program) -> None:
        self._program = program
        self.elided: Counter[bytes] = Counter()  # how many constants of each type have lost their weights
        self._elided_numbers: dict[int, int] = {}  # by their offsets

    def text_of(self, site: Site) -> bytes:
        """The words of its value, in either op form."""
        name, *value = self._program.words.between(site.name_start, site.end)
        return b" ".join(_value_property(value) if name.startswith(b'"') else value)

    def identity(self, site: Site, text: bytes) -> Hashable:
        if _ELIDED not in text:
            return self._program.constants.tables.get(text, text)
        self.elided[text] += site.name_start not in self._elided_numbers
        return text, self._elided_numbers.setdefault(site.name_start, self.elided[text])


def _value_property(quoted_op: list[bytes]) -> list[bytes]:
    """Of the words of `() <{value = VALUE}> : ...`, those of VALUE. If they have another shape, all of them."""
    if b"value" not in quoted_op or b"}" not in quoted_op:
        return quoted_op
    equals_sign = quoted_op.index(b"value") + 1
    last_brace = max(position for position, word in enumerate(quoted_op) if word == b"}")
    return quoted_op[equals_sign + 1 : last_brace]
