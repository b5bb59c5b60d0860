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
        self._identities: dict[int, Hashable] = {}  # of those, by their offsets
        self._counts: Counter[Hashable] = Counter()

    @property
    def may_be_mixed_up(self) -> bool:
        """Whether an elided one may stand for another: there are several of its type, or it is a callee's."""
        is_from_callee = not self._program.callees.keys().isdisjoint(self._identities)
        return is_from_callee or max(self.elided.values(), default=0) > 1

    def text_of(self, site: Site) -> bytes:
        """The words of its value, in either op form."""
        name, *value = self._program.words.between(site.name_start, site.end)
        return b" ".join(_value_property(value) if name.startswith(b'"') else value)

    def identity(self, site: Site, text: bytes) -> Hashable:
        if _ELIDED not in text:
            return self._program.constants.tables.get(text, text)
        if site.name_start not in self._identities:
            # Those of a callee that both texts have are counted within it, or one layer's would pass for another's.
            callee = self._program.callees.get(site.name_start)
            kind = (text, callee if callee in self._program.shared_functions else None)
            self.elided[text] += 1
            self._counts[kind] += 1
            self._identities[site.name_start] = (kind, self._counts[kind])
        return self._identities[site.name_start]


def _value_property(quoted_op: list[bytes]) -> list[bytes]:
    """Of the words of `() <{value = VALUE}> : ...`, those of VALUE. If they have another shape, all of them."""
    if b"value" not in quoted_op or b"}" not in quoted_op:
        return quoted_op
    equals_sign = quoted_op.index(b"value") + 1
    last_brace = max(position for position, word in enumerate(quoted_op) if word == b"}")
    return quoted_op[equals_sign + 1 : last_brace]
