"""The entries of a spine, and the ops and functions that they belong to."""

from __future__ import annotations

from typing import Literal

from ..graph.nodes import Block, Gap, Op, Region, Variable
from ..records import NamedTuple

Kind = Literal[
    "word",  # a token of an unknown op
    "use",  # of a value, by an unknown op
    "results",  # an unknown op defines values
    "argument",  # of a block
    "write",  # a known op writes to memrefs
    "guard",  # follows an op that may not return, such as an assertion: what comes after it may not be reached
    "enter",  # a region begins
    "label",  # a further block begins
    "leave",  # a region ends
]


class Item(NamedTuple):
    """One entry of a spine."""

    kind: Kind
    offset: int
    text: bytes = b""  # two items match if their kinds and texts do
    subject: Variable | Op | Block | None = None  # the value used, the op that writes, or the block that begins
    block: Block | None = None  # of a use
    may_bind: bool = False  # a use of a name that is not yet defined, by an op that has a region

    @property
    def op(self) -> Op | None:
        """The known op that writes, or that defines the value used."""
        if isinstance(self.subject, Variable):
            return self.subject.definer
        return self.subject if isinstance(self.subject, Op) else None


class Owner(NamedTuple):
    """An op that has items, and why. A return has no reason."""

    position: int  # of its first item
    name: str
    reason: str = ""


class Function(NamedTuple):
    """A function, as the spine of what is outside functions finds it."""

    name: str
    gap: Gap
    body: Region | None  # a declaration has none
    scope: int  # the item that entered the region around it
    part: int  # of a split file
