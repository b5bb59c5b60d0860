"""Proves two spines equal: each pair of uses has equal values, and each pair of writes the same effect."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from ..graph.nodes import Block, Op, Variable
from ..syntax.source import decode
from ..terms.algebra import Algebra
from ..terms.equalities import Equalities
from ..terms.flags import spreading_flags
from ..terms.risks import Risk, Risks
from ..terms.side import Side, effects
from ..terms.tensors import Tensor
from ..terms.terms import Term
from .asserts import Walk, checks_of_sizes, learn_from
from .constants import Table
from .difference import Difference, Spot
from .formulas import differing, parting
from .items import Item
from .runner import Runner, live_ops
from .spine import Spine
from .stretches import FIRST, SECOND, Stretch, matched

Prover = Callable[[Spine, Spine, frozenset[str]], bool]  # `prove_equal` or `prove_rewritten`


_LACKS_AN_ASSERT = "the second text is not shown to assert what the first does"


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


def prove_moved(original: Spine, outlined: Spine, fastmath: frozenset[str]) -> bool:
    """For a text whose ops have only moved into functions. A copy of a view has no namesake, so names are ignored."""
    return _Lockstep(original, outlined, Algebra(fastmath)).prove(matched(original, outlined, cut_at_guards=False))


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
        self._taken: dict[Block, Risks] = {}  # by the first text, so far in each block

    def prove(self, stretches: list[Stretch]) -> bool:
        """Returns whether some reduction runs in another order in the second text."""
        first_live, second_live = (
            live_ops([*(op for stretch in stretches for op in stretch.checked_ops(text)), *runner.spine.asserting])
            for text, runner in ((FIRST, self._first), (SECOND, self._second))
        )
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
        old_side, new_side = (Side(self._algebra, stretch.equalities, is_original=each) for each in (True, False))
        old = Walk(self._first, first_ops, stretch.checked_ops(FIRST), old_side)
        new = Walk(self._second, second_ops, stretch.checked_ops(SECOND), new_side)
        new_risk = self._pass_the_asserts(old, new, self._taken.setdefault(stretch.blocks[FIRST], Risks()))
        for left, right in stretch.checks:
            if left.kind == "write":
                self._check_writes(left, right)
            else:
                self._check_values(new_side, left, right)
        for risk in [new_risk] if new_risk else _missing(new_side.checks, old_side.checks):
            message = f"in the second text, {risk.what} where the first does not"
            raise Difference(message, Spot(), _spot(self._second.risk_takers[risk]))
        for risk in _missing(old_side.checks, new_side.checks):
            raise Difference(_LACKS_AN_ASSERT, _spot(self._first.risk_takers[risk]), Spot())
        if self._first.has_checked_sizes:
            self._first.has_checked_sizes = False
            self._require_checks_of_sizes(first_ops, second_ops)

    def _require_checks_of_sizes(self, first_ops: list[Op], second_ops: list[Op]) -> None:
        """The stretch was proved with all the equalities that its ops need, and those may make such a check true."""
        algebra = Algebra(self._algebra.fastmath, forgives_order=True)
        old = checks_of_sizes(self._first.spine, first_ops, algebra, is_first=True)
        new = checks_of_sizes(self._second.spine, second_ops, algebra, is_first=False)
        for risk in _missing(list(old), list(new)):
            raise Difference(_LACKS_AN_ASSERT, _spot(old[risk]), Spot())

    def _pass_the_asserts(self, old: Walk, new: Walk, taken: Risks) -> Risk | None:
        """Runs both texts, which must assert the same. Returns a risk that the second takes too early, or alone."""
        passed: set[Term] = set()
        risks: list[Risk] = []
        solved_before = None
        equalities = old.side.equalities
        while True:
            first, second = old.to_next_assert(passed), new.to_next_assert(passed)
            taken.add(old.side.risks)
            if not risks and solved_before not in (None, equalities.solved) and taken.lacking(new.side.risks):
                old.again()  # its earlier risks spell the extents in another way
                taken.add(old.side.risks)
            risks += taken.lacking(new.side.risks)
            old.side.risks, new.side.risks = [], []
            if first is None and second is None:
                break
            self._require_same_assert(first, second)
            assert first
            solved_before = equalities.solved if solved_before is None else solved_before
            passed.add(first[1])
            learn_from(old.side, first[1])
        if solved_before not in (None, equalities.solved):
            old.again()
            new.again()
        return next(iter(risks), None)

    def _require_same_assert(self, first: tuple[Op, Term] | None, second: tuple[Op, Term] | None) -> None:
        if first and second and first[1].equals(second[1]):
            if self._second.spine.positions[second[0]] > self._first.spine.positions[first[0]]:
                raise Difference(
                    "the second text makes an assert later than the first", _spot(first[0]), _spot(second[0])
                )
        elif first and second:
            formulas = differing(first[1], second[1], self._first.names, self._second.names)
            spots = (Spot(op.site.name_start, text) for (op, _), text in zip((first, second), formulas))
            raise Difference("the conditions of an assert are not shown to be equal", *spots)
        elif first:
            raise Difference(_LACKS_AN_ASSERT, _spot(first[0]), Spot())
        elif second:
            raise Difference("the second text asserts a condition that the first does not", Spot(), _spot(second[0]))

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
        tables = [
            each
            for each in (first.spine.identity(left.subject)[0], second.spine.identity(right.subject)[0])
            if isinstance(each, Table)
        ]
        if known is None and len(tables) < 2:
            if first.spine.identity(left.subject) == second.spine.identity(right.subject):
                return
            old_spot = Spot(left.offset, decode(left.subject.spelling))
            new_spot = Spot(right.offset, decode(right.subject.spelling))
            raise Difference("the values are not shown to be equal", old_spot, new_spot)
        type = known.type if known else tables[0].type
        old = side.resolved(computed[0] or first.unknown(left.subject, type))
        new = side.resolved(computed[1] or second.unknown(right.subject, type))
        if left.block and right.block:
            old = first.as_read_at(left.offset, left.block, left.subject, old)
            new = second.as_read_at(right.offset, right.block, right.subject, new)
        # Tensors with no elements are all equal, but memrefs are also addresses.
        is_other_memref = type.kind == "memref" and old.term.node is not new.term.node
        if is_other_memref or not side.are_equal(old, new):
            raise self._unequal("the values", left, right, old, new)

    def _unequal(self, what: str, left: Item, right: Item, old: Tensor, new: Tensor) -> Difference:
        if old.term.equals(new.term):
            spots = Spot(left.offset, str(old.type)), Spot(right.offset, str(new.type))
            return Difference(f"the types or extents of {what} are not shown to be equal", *spots)
        old_path, new_path = zip(*parting(old.term, new.term))
        old_text, new_text = differing(old.term, new.term, self._first.names, self._second.names)
        old_spot = Spot(_where_it_parts(self._first, left, old_path), old_text)
        new_spot = Spot(_where_it_parts(self._second, right, new_path), new_text)
        return Difference(f"{what} are not shown to be equal", old_spot, new_spot)


def _missing(checks: list[Risk], others: list[Risk]) -> list[Risk]:
    """The asserts of payloads that the others do not make. Where in a stretch they stand makes no difference."""
    made = Risks()
    made.add(each._replace(occasion=each.occasion._replace(effects=0)) for each in others)
    return made.lacking(checks)


def _where_it_parts(values: Runner, item: Item, path: Sequence[Term]) -> int:
    """The deepest op that is known to compute a term of the path."""
    makers = (values.maker_of(term.node) for term in reversed(path) if term.node.arguments)
    op = next(filter(None, makers), None) or item.op
    return op.site.name_start if op else item.offset


def _use_of(op: Op) -> Item:
    return Item("use", op.site.name_start, subject=op.results[0])


def _spot(op: Op) -> Spot:
    return Spot(op.site.name_start)
