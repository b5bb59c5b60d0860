"""Proves two outlines equal: each pair of uses has equal values, and each pair of writes the same effect."""

from __future__ import annotations

from collections.abc import Callable, Hashable

from ..graph.nodes import Op, Variable
from ..proof.algebra import Algebra
from ..proof.evaluation import are_equal, resolved
from ..proof.extents import Equalities
from ..proof.flags import spreading_flags
from ..proof.prover import effects, settled
from ..proof.risks import new_risks
from ..proof.side import Side
from ..proof.tensors import Tensor
from ..proof.terms import Node
from ..steps import FlatReshapeStep, ReshapeStep, StructuredStep
from ..syntax.source import decode
from .difference import Difference, Spot
from .formulas import parting, shown
from .outline import Item, Outline
from .stretches import Stretch, matched
from .values import Unproved, Values, step_of

Prover = Callable[[Outline, Outline, frozenset[str]], bool]

# The kinds of op whose results are sealed, in each attempt at a rewrite.
_SEALINGS = ((), (ReshapeStep, FlatReshapeStep), (ReshapeStep, FlatReshapeStep, StructuredStep))


def prove_equal(first: Outline, second: Outline, fastmath: frozenset[str]) -> bool:
    """Raises a `Difference`, or returns whether the order of some reduction was forgiven."""
    stretches = matched(first, second, cut_at_guards=True)
    lockstep = _Lockstep(first, second, Algebra(fastmath))
    is_reordered = lockstep.prove(stretches)
    if not (doubt := lockstep.spreading_flag()):
        return is_reordered
    # Each use may still have the flags that it had, which only terms that hold the flags can show.
    try:
        return _Lockstep(first, second, Algebra(fastmath, has_flags_in_terms=True)).prove(stretches)
    except Difference:
        raise doubt from None


def prove_rewritten(original: Outline, rewritten: Outline, fastmath: frozenset[str]) -> bool:
    """The same for a text and our own rewrite of it, where values of one name must be equal too, used or not.

    A rewrite edits no guard and merges none of the user's ops, so those two checks are left out.

    Each rewrite was proved on operands of which little was known. Read through the reshapes that made them, its two
    sides may spell one index in two ways. So later attempts seal the values that both texts have.
    """
    stretches = matched(original, rewritten, cut_at_guards=False)
    namesakes = [_namesakes(stretch, original, rewritten) for stretch in stretches]
    for stretch, pairs in zip(stretches, namesakes):
        stretch.checks[:0] = [(_use_of(old), _use_of(new)) for old, new in pairs]
    differences = []
    for kinds in _SEALINGS:
        sealed = {op for pairs in namesakes for pair in pairs if isinstance(step_of(pair[0]), kinds) for op in pair}
        try:
            return _Lockstep(original, rewritten, Algebra(fastmath), frozenset(sealed)).prove(stretches)
        except Difference as difference:
            differences.append(difference)
    raise differences[0]


def _namesakes(stretch: Stretch, original: Outline, rewritten: Outline) -> list[tuple[Op, Op]]:
    """The first of several results may lose its name to another, unless none of them is used."""
    old, new = (
        {op.results[0].name: op for op in stretch.ops(outline, side) if op.results and op.results[0].name}
        for side, outline in enumerate((original, rewritten))
    )
    return [
        (op, new[name])
        for name, op in old.items()
        if name in new and step_of(op) and (len(op.results) == 1 or not any(each.uses for each in op.results))
    ]


class _Lockstep:
    def __init__(self, first: Outline, second: Outline, algebra: Algebra, sealed: frozenset[Op] = frozenset()) -> None:
        self._algebra = algebra
        self._values = (Values(first, self._algebra, sealed), Values(second, self._algebra, sealed))
        self._first_orders: set[tuple[Node, Hashable]] = set()  # in which the first text's reductions run
        self._second_orders: set[tuple[Node, Hashable]] = set()

    def prove(self, stretches: list[Stretch]) -> bool:
        live = [
            values.live_ops(_op_behind(check[side]) for stretch in stretches for check in stretch.checks)
            for side, values in enumerate(self._values)
        ]
        for stretch in stretches:
            first_ops, second_ops = (
                [op for op in stretch.ops(values.outline, side) if op in live[side]]
                for side, values in enumerate(self._values)
            )
            known = stretch.before.equalities if stretch.before else Equalities()
            if first_ops or second_ops or stretch.checks:
                stretch.equalities = Equalities(known)
                self._prove_stretch(stretch, first_ops, second_ops)
            else:
                stretch.equalities = known
        reductions = self._algebra.reductions
        reductions.orders_seen = self._second_orders
        return reductions.has_other_orders_than(self._first_orders)

    def spreading_flag(self) -> Difference | None:
        takers = self._values[1].risk_takers
        for risk in spreading_flags(self._algebra.original_ops, takers):
            message = f"in the second text, {risk.what}, and the first also computes that value without it"
            return Difference(message, Spot(), _spot(takers[risk]))
        return None

    def _prove_stretch(self, stretch: Stretch, first_ops: list[Op], second_ops: list[Op]) -> None:
        first, second = self._values
        orders = self._algebra.reductions.orders_seen
        used = [[_op_behind(check[side]) for check in stretch.checks] for side in (0, 1)]
        try:
            old = settled(self._algebra, stretch.equalities, lambda side: first.run(side, first_ops, used[0]))
        except Unproved as problem:
            raise Difference(f"of an op of the first text, {problem.message}", _spot(problem.op), Spot()) from None
        self._first_orders |= orders
        orders.clear()
        new = Side(self._algebra, stretch.equalities, is_original=False)
        try:
            second.run(new, second_ops, used[1])
        except Unproved as problem:
            raise Difference(f"of an op of the second text, {problem.message}", Spot(), _spot(problem.op)) from None
        self._second_orders |= orders
        orders.clear()
        for left, right in stretch.checks:
            if left.kind == "write":
                self._check_writes(left, right)
            else:
                self._check_values(new, left, right)
        for risk in new_risks(old.risks, new.risks):
            message = f"in the second text, {risk.what} where the first does not"
            raise Difference(message, Spot(), _spot(second.risk_takers[risk]))

    def _check_writes(self, left: Item, right: Item) -> None:
        assert isinstance(left.subject, Op) and isinstance(right.subject, Op)
        olds, news = self._values[0].writes[left.subject], self._values[1].writes[right.subject]
        if effects([olds]) == effects([news]):
            return
        old, new = next(((old, new) for old, new in zip(olds, news) if old.effect != new.effect), (None, None))
        if old is None or new is None:
            spots = Spot(left.offset, f"{len(olds)} output(s)"), Spot(right.offset, f"{len(news)} output(s)")
            raise Difference("the two ops do not write the same memrefs", *spots)
        if old.memref.term.node is not new.memref.term.node:
            raise self._unequal("the memrefs that are written", left, right, old.memref, new.memref)
        raise self._unequal("the writes to a memref", left, right, old.contents, new.contents)

    def _check_values(self, side: Side, left: Item, right: Item) -> None:
        assert isinstance(left.subject, Variable) and isinstance(right.subject, Variable)
        first, second = self._values
        type = first.type_of(left.subject) or second.type_of(right.subject)
        if type is None:
            if first.outline.identity(left.subject) != second.outline.identity(right.subject):
                spots = (
                    Spot(left.offset, decode(left.subject.spelling)),
                    Spot(right.offset, decode(right.subject.spelling)),
                )
                raise Difference("the values are not shown to be equal", *spots)
            return
        old = resolved(side, first.tensor_of(left.subject, type))
        new = resolved(side, second.tensor_of(right.subject, type))
        # Tensors with no elements are all equal, but memrefs are also addresses.
        is_other_memref = type.kind == "memref" and old.term.node is not new.term.node
        if is_other_memref or not are_equal(side, old, new):
            raise self._unequal("the values", left, right, old, new)

    def _unequal(self, what: str, left: Item, right: Item, old: Tensor, new: Tensor) -> Difference:
        if old.term.equals(new.term):
            spots = Spot(left.offset, str(old.type)), Spot(right.offset, str(new.type))
            return Difference(f"the types or extents of {what} are not shown to be equal", *spots)
        path = parting(old.term, new.term)
        found = []
        for side, (item, values) in enumerate(zip((left, right), self._values)):
            makers = [values.maker_of(pair[side].node) for pair in path if pair[side].node.arguments]
            op = next(filter(None, reversed(makers)), None) or _op_behind(item)
            formula = shown(path[-1][side], path[-1][1 - side], values.names)
            found.append(Spot(op.site.name_start if op else item.offset, formula))
        return Difference(f"{what} are not shown to be equal", *found)


def _op_behind(item: Item) -> Op | None:
    if isinstance(item.subject, Variable):
        return item.subject.definer
    return item.subject if isinstance(item.subject, Op) else None


def _use_of(op: Op) -> Item:
    return Item("use", op.site.name_start, subject=op.results[0])


def _spot(op: Op) -> Spot:
    return Spot(op.site.name_start)
