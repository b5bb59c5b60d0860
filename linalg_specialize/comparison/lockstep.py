"""Proves two spines equal: each pair of uses has equal values, and each pair of writes the same effect."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from ..graph.nodes import Op, Variable
from ..proof.evaluator import settled
from ..syntax.source import decode
from ..terms.algebra import Algebra
from ..terms.equalities import Equalities
from ..terms.flags import spreading_flags
from ..terms.risks import new_risks
from ..terms.side import Side, effects
from ..terms.tensors import Tensor
from ..terms.terms import Term
from .difference import Difference, Spot
from .formulas import parting, shown
from .runner import Runner, Unproved, live_ops
from .spine import Item, Spine
from .stretches import FIRST, SECOND, Stretch, matched

Prover = Callable[[Spine, Spine, frozenset[str]], bool]  # `prove_equal` or `prove_rewritten`


def prove_equal(first: Spine, second: Spine, fastmath: frozenset[str]) -> bool:
    """Proves any two spines equal, or raises a `Difference`. Returns whether a reduction's order was forgiven."""
    stretches = matched(first, second, cut_at_guards=True)
    _require_defined(first, second)
    lockstep = _Lockstep(first, second, Algebra(fastmath, forgives_order=True))
    is_reordered = lockstep.prove(stretches)
    if not (doubt := lockstep.spreading_flag()):
        return is_reordered
    # Each use may still have the flags that it had, which only terms that hold the flags can show.
    try:
        return _Lockstep(first, second, Algebra(fastmath, has_flags_in_terms=True, forgives_order=True)).prove(
            stretches
        )
    except Difference:
        raise doubt from None


def _require_defined(first: Spine, second: Spine) -> None:
    """An op that is never used is never run, so nothing else would notice that its operand does not exist."""
    known = {operand.name for _, operand in first.undefined_operands()}
    for op, operand in second.undefined_operands():
        if operand.name not in known:
            raise Difference(f"in the second text, nothing defines {decode(operand.name)}", Spot(), _spot(op))


def prove_rewritten(original: Spine, rewritten: Spine, fastmath: frozenset[str]) -> bool:
    """As `prove_equal`, for a text and our own rewrite of it. Values of one name must be equal too, used or not.

    A rewrite edits no guard and merges none of the user's ops, so guards and spreading flags are not checked.

    Each rewrite was proved on operands of which little was known. Where an operand's indices have digits of their
    own, more digits may have two spellings. So such a value that both texts have is sealed.
    """
    stretches = matched(original, rewritten, cut_at_guards=False)
    namesakes = [_namesakes(stretch, original, rewritten) for stretch in stretches]
    for stretch, pairs in zip(stretches, namesakes):
        stretch.checks = [(_use_of(old), _use_of(new)) for old, new in pairs] + stretch.checks
    sealable = frozenset(op for pairs in namesakes for pair in pairs for op in pair)
    return _Lockstep(original, rewritten, Algebra(fastmath), sealable).prove(stretches)


def _namesakes(stretch: Stretch, original: Spine, rewritten: Spine) -> list[tuple[Op, Op]]:
    """The pairs of an old op and a new one whose first results have the same name."""
    old_ops = _by_result_name(stretch.ops(original, FIRST))
    new_ops = _by_result_name(stretch.ops(rewritten, SECOND))
    pairs = []
    for name, old in old_ops.items():
        # The first of several results may lose its name to another one that is used.
        keeps_its_name = len(old.results) == 1 or not any(result.uses for result in old.results)
        if name in new_ops and old.step and keeps_its_name:
            pairs.append((old, new_ops[name]))
    return pairs


def _by_result_name(ops: list[Op]) -> dict[bytes, Op]:
    return {op.results[0].name: op for op in ops if op.results and op.results[0].name}


class _Lockstep:
    """One attempt at a proof. In each stretch it runs the first text's ops, then the second's, then the checks."""

    def __init__(self, first: Spine, second: Spine, algebra: Algebra, sealable: frozenset[Op] = frozenset()) -> None:
        self._algebra = algebra
        self._first = Runner(first, algebra, sealable)
        self._second = Runner(second, algebra, sealable)

    def prove(self, stretches: list[Stretch]) -> bool:
        """Returns whether some reduction runs in another order in the second text."""
        first_live = live_ops(op for stretch in stretches for op in stretch.checked_ops(FIRST))
        second_live = live_ops(op for stretch in stretches for op in stretch.checked_ops(SECOND))
        for stretch in stretches:
            first_ops = [op for op in stretch.ops(self._first.spine, FIRST) if op in first_live]
            second_ops = [op for op in stretch.ops(self._second.spine, SECOND) if op in second_live]
            known = stretch.before.equalities if stretch.before else Equalities()
            if first_ops or second_ops or stretch.checks:
                stretch.equalities = Equalities(known)
                self._prove_stretch(stretch, first_ops, second_ops)
            else:
                stretch.equalities = known
        reductions = self._algebra.reductions
        for node in reductions.reordered_against_one_loop():
            op = self._first.maker_of(node)
            raise Difference("a reduction of one loop may run in another order", _spot(op) if op else Spot(0), Spot())
        return bool(reductions.reordered)

    def spreading_flag(self) -> Difference | None:
        """A flag, such as `nsw`, on a value of the second text that the first also computes without the flag."""
        takers = self._second.risk_takers
        for risk in spreading_flags(self._algebra.original_ops, takers):
            message = f"in the second text, {risk.what}, and the first also computes that value without it"
            return Difference(message, Spot(), _spot(takers[risk]))
        return None

    def _prove_stretch(self, stretch: Stretch, first_ops: list[Op], second_ops: list[Op]) -> None:
        old = self._run_first(stretch, first_ops)
        new = self._run_second(stretch, second_ops)
        for left, right in stretch.checks:
            if left.kind == "write":
                self._check_writes(left, right)
            else:
                self._check_values(new, left, right)
        for risk in new_risks(old.risks, new.risks):
            message = f"in the second text, {risk.what} where the first does not"
            raise Difference(message, Spot(), _spot(self._second.risk_takers[risk]))

    def _run_first(self, stretch: Stretch, ops: list[Op]) -> Side:
        checked = stretch.checked_ops(FIRST)
        try:
            old = settled(self._algebra, stretch.equalities, lambda side: self._first.run(side, ops, checked))
        except Unproved as problem:
            raise Difference(f"of an op of the first text, {problem.message}", _spot(problem.op), Spot()) from None
        return old

    def _run_second(self, stretch: Stretch, ops: list[Op]) -> Side:
        new = Side(self._algebra, stretch.equalities, is_original=False)
        try:
            self._second.run(new, ops, stretch.checked_ops(SECOND))
        except Unproved as problem:
            raise Difference(f"of an op of the second text, {problem.message}", Spot(), _spot(problem.op)) from None
        return new

    def _check_writes(self, left: Item, right: Item) -> None:
        assert isinstance(left.subject, Op) and isinstance(right.subject, Op)
        olds, news = self._first.writes[left.subject], self._second.writes[right.subject]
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
        first, second = self._first, self._second
        computed = first.values.tensors.get(left.subject), second.values.tensors.get(right.subject)
        known = computed[0] or computed[1]
        if known is None:
            if first.spine.identity(left.subject) == second.spine.identity(right.subject):
                return
            old_spot = Spot(left.offset, decode(left.subject.spelling))
            new_spot = Spot(right.offset, decode(right.subject.spelling))
            raise Difference("the values are not shown to be equal", old_spot, new_spot)
        old = side.resolved(computed[0] or first.values.tensor_of(left.subject, known.type))
        new = side.resolved(computed[1] or second.values.tensor_of(right.subject, known.type))
        if left.block and right.block:
            old = first.as_read_at(left.offset, left.block, left.subject, old)
            new = second.as_read_at(right.offset, right.block, right.subject, new)
        # Tensors with no elements are all equal, but memrefs are also addresses.
        is_other_memref = known.type.kind == "memref" and old.term.node is not new.term.node
        if is_other_memref or not side.are_equal(old, new):
            raise self._unequal("the values", left, right, old, new)

    def _unequal(self, what: str, left: Item, right: Item, old: Tensor, new: Tensor) -> Difference:
        if old.term.equals(new.term):
            spots = Spot(left.offset, str(old.type)), Spot(right.offset, str(new.type))
            return Difference(f"the types or extents of {what} are not shown to be equal", *spots)
        old_path, new_path = zip(*parting(old.term, new.term))
        old_spot = _where_it_parts(self._first, left, old_path, new_path[-1])
        new_spot = _where_it_parts(self._second, right, new_path, old_path[-1])
        return Difference(f"{what} are not shown to be equal", old_spot, new_spot)


def _where_it_parts(values: Runner, item: Item, path: Sequence[Term], other: Term) -> Spot:
    """The last term of the path, as it differs from the other, at the deepest op that is known to compute one."""
    makers = (values.maker_of(term.node) for term in reversed(path) if term.node.arguments)
    op = next(filter(None, makers), None) or item.op
    return Spot(op.site.name_start if op else item.offset, shown(path[-1], other, values.names))


def _use_of(op: Op) -> Item:
    return Item("use", op.site.name_start, subject=op.results[0])


def _spot(op: Op) -> Spot:
    return Spot(op.site.name_start)
