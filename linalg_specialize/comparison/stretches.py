"""Matches two spines item for item, and cuts them into the stretches that are proved one at a time."""

from __future__ import annotations

import re
from bisect import bisect_left, bisect_right

from ..graph.nodes import Block, Op
from ..syntax.source import decode
from ..syntax.tokens import ALIAS
from ..terms.equalities import Equalities
from .difference import Difference, Spot
from .items import Item, Owner
from .spine import Spine

# How much of a line a message shows, around where it differs.
_BYTES_BEFORE = 40
_BYTES_AFTER = 60

FIRST, SECOND = 0, 1  # the two texts, as positions in any pair


class Stretch:
    """A block of each text, or the part of one between two guards.

    Its ops show that some dynamic extents are equal. That is also known in each stretch that has it as its `before`.
    """

    def __init__(self, blocks: tuple[Block, Block], before: Stretch | None, around: Stretch | None) -> None:
        self.blocks = blocks
        self.before = before  # the part of the block up to the last guard, or else the stretch around it
        self.around = around  # the stretch that holds its region
        self.start = 0  # as positions among the items
        self.end: int | None = None
        self.checks: list[tuple[Item, Item]] = []  # the items that must have equal values or effects
        self.equalities = Equalities()

    def ops(self, spine: Spine, text: int) -> list[Op]:
        """Its known ops in the FIRST or the SECOND text, whose spine is given."""
        ops, position = spine.ops.get(self.blocks[text], []), spine.positions.__getitem__
        start = bisect_left(ops, self.start, key=position)
        end = len(ops) if self.end is None else bisect_left(ops, self.end, key=position)
        return ops[start:end]

    def checked_ops(self, text: int) -> list[Op]:
        """The ops of the FIRST or the SECOND text whose results or writes it checks."""
        return [op for check in self.checks if (op := check[text].op)]


def matched(first: Spine, second: Spine, *, cut_at_guards: bool) -> list[Stretch]:
    """The stretches of two spines, each after its `before`. Raises a `Difference` unless the items match."""
    current = Stretch((first.entry, second.entry), before=None, around=None)
    stretches = [current]
    for position, (left, right) in enumerate(zip(first.items, second.items)):
        if (left.kind, left.text) != (right.kind, right.text):
            raise _mismatch(first, second, position)
        if isinstance(left.subject, Block) and isinstance(right.subject, Block):
            around = current if left.kind == "enter" else current.around
            current = Stretch((left.subject, right.subject), before=around, around=around)
            stretches.append(current)
        elif left.kind == "guard" and cut_at_guards:
            guarded = Stretch(current.blocks, before=current, around=current.around)
            current.end = guarded.start = position + 1
            current = guarded
            stretches.append(current)
        elif left.kind == "leave":
            current = current.around or current
        elif left.subject and not _are_bindings(first, left, second, right):
            current.checks.append((left, right))
    if len(first.items) != len(second.items):
        raise _mismatch(first, second, min(len(first.items), len(second.items)))
    return stretches


def _are_bindings(first: Spine, left: Item, second: Spine, right: Item) -> bool:
    """Whether both name an argument of a region, as `%i` does in `scf.for %i`.

    A name that is defined nowhere can be nothing else, and the other text has the same syntax.
    """
    are_both_defined = first.defines(left.subject) and second.defines(right.subject)
    return left.may_bind and right.may_bind and not are_both_defined


def _mismatch(first: Spine, second: Spine, position: int) -> Difference:
    spots = (_text_at(spine, position) for spine in (first, second))
    kinds = [item.kind for spine in (first, second) for item in spine.items[position : position + 1]]
    if len(kinds) == 2 and "guard" in kinds:
        which = "first" if kinds[FIRST] == "guard" else "second"
        return Difference(f"the op before this may end the program only in the {which} text", *spots)
    old, new = (_owner_at(spine, position) for spine in (first, second))
    if not (old.reason or new.reason):
        return Difference("they do not return the same number of values, of the same types", *spots)
    if old.name == new.name:
        return Difference(
            f"its {old.name} differs, and must match word for word, as {old.reason or new.reason}", *spots
        )
    owner, which, other = (old, "first", "second") if old.reason else (new, "second", "first")
    return Difference(
        f"the {which} text has {owner.name} where the {other} has not, and it must match, as {owner.reason}", *spots
    )


def _owner_at(spine: Spine, position: int) -> Owner:
    earlier = bisect_right(spine.owners, position, key=lambda owner: owner.position)
    return spine.owners[earlier - 1] if earlier and position < len(spine.items) else Owner(position, "")


def _text_at(spine: Spine, position: int) -> Spot:
    """The tokens around an item, on its line. An alias may hide what differs, so then its meaning is added."""
    if position == len(spine.items):
        return Spot(None, "nothing more")
    item, program = spine.items[position], spine.program
    source = program.source
    before = source.data[max(item.offset - _BYTES_BEFORE, 0) : item.offset]
    before = (
        before.rpartition(b"\n")[2] if b"\n" in before or item.offset <= _BYTES_BEFORE else before.partition(b" ")[2]
    )
    rest = source.data[item.offset : item.offset + _BYTES_AFTER]
    rest = rest.partition(b"\n")[0] if b"\n" in rest or len(rest) < _BYTES_AFTER else rest.rpartition(b" ")[0] + b" ..."
    note = b""
    if (name := re.match(ALIAS, rest)) and program.kernels.aliases.meanings([name[0]], item.offset) != [None]:
        alias = program.kernels.aliases.lookup(name[0], item.offset)
        if alias.end - alias.start <= 2 * _BYTES_AFTER:
            note = b", where %b = %b" % (name[0], b" ".join(source.data[alias.start : alias.end].split()))
    return Spot(item.offset, decode((before + rest).strip() + note))
