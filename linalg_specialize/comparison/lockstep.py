"""Proves two outlines equal: their items match one for one, and each pair of uses has equal values."""

from __future__ import annotations

from typing import NamedTuple

from ..graph.nodes import Block, Op, Variable
from ..proof.algebra import Algebra
from ..proof.evaluation import are_equal, resolved
from ..proof.extents import Equalities
from ..proof.prover import effects, settled
from ..proof.risks import new_risks
from ..proof.side import Side
from ..proof.tensors import Tensor
from ..syntax.source import decode
from .formulas import parting, shown
from .outline import Item, Outline
from .values import Unproved, Values

_CONTEXT = 8  # items shown where unknown ops differ


class Spot(NamedTuple):
    offset: int | None
    formula: str = ""


class Difference(Exception):
    def __init__(self, message: str, first: Spot, second: Spot) -> None:
        super().__init__(message)
        self.message = message
        self.spots = (first, second)


class _BlockPair:
    """Two blocks that match, and the pairs of their items that must have equal values or effects."""

    def __init__(self, first: Block, second: Block, outer: _BlockPair | None) -> None:
        self.blocks = (first, second)
        self.outer = outer
        self.checks: list[tuple[Item, Item]] = []
        self.equalities = Equalities()


class Lockstep:
    """With `by_name`, values of one name must be equal too, used or not. That suits a text and its rewrite."""

    def __init__(self, first: Outline, second: Outline, fastmath: frozenset[str], *, by_name: bool) -> None:
        self._outlines = (first, second)
        self._algebra = Algebra(fastmath)
        self._values = (Values(first, self._algebra), Values(second, self._algebra))
        self._by_name = by_name

    def prove(self) -> bool:
        """Raises a `Difference`, or returns whether the order of some reduction was forgiven."""
        pairs = self._paired_blocks()
        for pair in pairs if self._by_name else ():
            pair.checks[:0] = self._namesakes(pair)
        live = [
            values.live_ops(_op_behind(check[side]) for pair in pairs for check in pair.checks)
            for side, values in enumerate(self._values)
        ]
        reorders = False
        for pair in pairs:
            first, second = (
                [op for op in outline.ops.get(block, ()) if op in own]
                for outline, block, own in zip(self._outlines, pair.blocks, live)
            )
            if first or second or pair.checks:
                reorders |= self._prove_block(pair, first, second)
            elif pair.outer:
                pair.equalities = pair.outer.equalities
        return reorders

    def _paired_blocks(self) -> list[_BlockPair]:
        first, second = self._outlines
        pairs = [_BlockPair(first.entry, second.entry, None)]
        current = [pairs[0]]
        for position, (left, right) in enumerate(zip(first.items, second.items)):
            if (left.kind, left.text) != (right.kind, right.text):
                raise self._mismatch(position)
            if isinstance(left.subject, Block) and isinstance(right.subject, Block):
                outer = current[-1] if left.kind == "enter" else current.pop().outer
                pairs.append(_BlockPair(left.subject, right.subject, outer))
                current.append(pairs[-1])
            elif left.kind == "leave":
                current.pop()
            elif left.subject and not (left.may_bind and right.may_bind):
                current[-1].checks.append((left, right))
        if len(first.items) != len(second.items):
            raise self._mismatch(min(len(first.items), len(second.items)))
        return pairs

    def _mismatch(self, position: int) -> Difference:
        spots = []
        for outline in self._outlines:
            items = outline.items[position : position + _CONTEXT]
            words = [item.subject.spelling if isinstance(item.subject, Variable) else item.text for item in items]
            spots.append(Spot(items[0].offset, decode(b" ".join(words))[:200]) if items else Spot(None, "nothing more"))
        return Difference("unknown ops, and writes to memrefs, must match in text and order", *spots)

    def _namesakes(self, pair: _BlockPair) -> list[tuple[Item, Item]]:
        """The first of several results may lose its name to another, unless none of them is used."""
        first, second = (
            {op.results[0].name: op for op in outline.ops.get(block, ()) if op.results and op.results[0].name}
            for outline, block in zip(self._outlines, pair.blocks)
        )
        return [
            (_as_use(op), _as_use(second[name]))
            for name, op in first.items()
            if name in second and op.kernel and (len(op.results) == 1 or not any(each.uses for each in op.results))
        ]

    def _prove_block(self, pair: _BlockPair, first_ops: list[Op], second_ops: list[Op]) -> bool:
        """What a block's ops show of extents holds in the regions within it, and nowhere else."""
        first, second = self._values
        reductions = self._algebra.reductions
        pair.equalities = Equalities(pair.outer.equalities if pair.outer else None)
        needed = [[_op_behind(check[side]) for check in pair.checks] for side in (0, 1)]
        try:
            old = settled(self._algebra, pair.equalities, lambda side: first.run(side, first_ops, needed[0]))
        except Unproved as problem:
            raise Difference(
                f"an op cannot be followed: {problem.message}", Spot(_place(problem.op)), Spot(None)
            ) from None
        old_orders, new = set(reductions.orders_seen), Side(self._algebra, pair.equalities, is_original=False)
        try:
            second.run(new, second_ops, needed[1])
        except Unproved as problem:
            raise Difference(
                f"of an op of the second text, {problem.message}", Spot(None), Spot(_place(problem.op))
            ) from None
        for left, right in pair.checks:
            self._check(new, left, right)
        for risk in new_risks(old.risks, new.risks):
            message = f"in the second text, {risk.what} where the first does not"
            raise Difference(message, Spot(None), Spot(_place(second.risk_takers[risk])))
        return reductions.has_other_orders_than(old_orders)

    def _check(self, side: Side, left: Item, right: Item) -> None:
        first, second = self._values
        if isinstance(left.subject, Op) and isinstance(right.subject, Op):
            writes = first.writes[left.subject], second.writes[right.subject]
            if effects([writes[0]]) != effects([writes[1]]):
                pairs = [pair for pair in zip(*writes) if pair[0].effect != pair[1].effect] or [
                    (writes[0][0], writes[1][0])
                ]
                old, new = pairs[0]
                tensors = (
                    (old.memref, new.memref)
                    if old.memref.term.node is not new.memref.term.node
                    else (old.contents, new.contents)
                )
                raise self._unequal("the writes to a memref", left, right, *tensors)
            return
        assert isinstance(left.subject, Variable) and isinstance(right.subject, Variable)
        type = first.type_of(left.subject) or second.type_of(right.subject)
        if type is None:
            if first.identity(left.subject) != second.identity(right.subject):
                spots = (
                    Spot(item.offset, decode(each.spelling))
                    for item, each in ((left, left.subject), (right, right.subject))
                )
                raise Difference("the values are not shown to be equal", *spots)
            return
        tensors = (
            resolved(side, first.tensor_of(left.subject, type)),
            resolved(side, second.tensor_of(right.subject, type)),
        )
        if not are_equal(side, *tensors):
            raise self._unequal("the values", left, right, *tensors)

    def _unequal(self, what: str, left: Item, right: Item, first: Tensor, second: Tensor) -> Difference:
        if first.term.equals(second.term):
            spots = Spot(left.offset, str(first.type)), Spot(right.offset, str(second.type))
            return Difference(f"the types or extents of {what} are not shown to be equal", *spots)
        path = parting(first.term, second.term)
        spots_found = []
        for side, (item, values) in enumerate(zip((left, right), self._values)):
            makers = [values.maker_of(pair[side].node) for pair in path if pair[side].node.arguments]
            op = next(filter(None, reversed(makers)), None) or _op_behind(item)
            formula = shown(path[-1][side], path[-1][1 - side], values.names)
            spots_found.append(Spot(_place(op) if op else item.offset, formula))
        return Difference(f"{what} are not shown to be equal", *spots_found)


def _op_behind(item: Item) -> Op | None:
    if isinstance(item.subject, Variable):
        return item.subject.definer
    return item.subject if isinstance(item.subject, Op) else None


def _as_use(op: Op) -> Item:
    return Item("use", op.site.name_start, subject=op.results[0])


def _place(op: Op) -> int:
    return op.site.name_start
