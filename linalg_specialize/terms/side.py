"""One side of a proof: what its ops need, risk and write, apart from what they compute."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Sequence

from ..ir.dense import Dense
from ..ir.payload import Expr
from ..ir.reason import Refusal
from ..ir.types import INDEX, Shape, Type
from ..records import NamedTuple
from .algebra import Algebra
from .equalities import Equalities
from .flags import flag_risk
from .index_arithmetic import size_term
from .integers import ZERO, Integer, Loop
from .loops import bindings
from .ranges import is_negative, is_within
from .risks import Risk, risk
from .tensors import Extents, Tensor, kept_small, loops_over
from .terms import NUMBER, POSITION, WHERE, Term, rewritten

_OUT_OF_BOUNDS = "it may read outside an operand"
_NEGATIVE_AMOUNT = "it may pad by a negative amount"


class Write(NamedTuple):
    """A memref, and what it holds afterwards. Within `contents`, a memref stands for what it held before."""

    memref: Tensor
    contents: Tensor

    @property
    def effect(self) -> Hashable:
        """Equal for writes that leave the same in memory, through whatever views."""
        if ZERO in self.memref.shape or self.contents.term == self.memref.term:
            return None
        binding = bindings([self.memref.term, self.contents.term], loops_over(self.memref.shape))[0]
        return binding.body, binding.indices


def effects(writes: Sequence[Sequence[Write]]) -> list[set[object]]:
    """For each op that changes memory, in order, what it does."""
    return [changes for each in writes if (changes := {write.effect for write in each} - {None})]


class Side:
    """What is gathered while the steps of one side are evaluated.

    The original's ops may assume that extents are equal. The other side may need only what follows from that.
    """

    def __init__(self, algebra: Algebra, equalities: Equalities, *, is_original: bool) -> None:
        self.algebra = algebra
        self.terms = algebra.terms
        self.equalities = equalities
        self.risks: list[Risk] = []
        self.writes: list[list[Write]] = []  # for each step
        self.checks: list[Risk] = []  # what payloads assert
        self.asserted: list[Term] = []  # the conditions of the other asserts, in order
        self.effects = 0  # how many ops with side effects have run
        self.is_original = is_original

    def need_equal(self, first: Integer, second: Integer) -> None:
        if self.equalities.hold(first, second):
            return
        if not self.is_original:
            raise Refusal("shape", "it needs two extents to be equal, and they may differ")
        self.equalities.assume(first, second)

    def integer(self, scalar: Term) -> Integer:
        """A value of type index that has no loop."""
        whole = self.terms.integer_of(scalar)
        assert whole
        return self.equalities.resolved(whole)

    def integers(self, static: Shape, dynamic: Iterable[Tensor]) -> Extents:
        """A list such as `[4, %n]`, from its numbers and its values. It takes only as many values as it needs."""
        values = iter(dynamic)
        found = [self.integer(next(values).term) if each is None else self.terms.static(each) for each in static]
        return self.equalities.resolved_shape(tuple(found))

    def typed(self, type: Type, shape: Extents, term: Term) -> Tensor:
        """A new tensor, whose static extents must be those that were computed."""
        for static, extent in zip(type.shape, shape):
            if static is not None:
                self.need_equal(extent, self.terms.static(static))
        return kept_small(self.terms, self.resolved(Tensor(type, shape, term)))

    def resolved(self, tensor: Tensor) -> Tensor:
        """The tensor with the one spelling that equal extents share."""
        if not self.equalities.solved:
            return tensor
        if tensor.type == INDEX or (tensor.type.kind, tensor.term.node.op) == ("scalar", NUMBER):
            return tensor._replace(term=size_term(self.terms, self.integer(tensor.term), tensor.type.element))
        type, shape, term = tensor.with_shape(self.equalities.resolved_shape(tensor.shape))
        return Tensor(type, shape, Term(term.node, self.equalities.resolved_shape(term.indices)))

    def are_equal(self, first: Tensor, second: Tensor) -> bool:
        first, second = self.resolved(first), self.resolved(second)
        if first.type != second.type or not all(map(self.equalities.hold, first.shape, second.shape)):
            return False
        return ZERO in first.shape or first.term.equals(second.with_shape(first.shape).term)

    def read(self, tensor: Tensor, indices: Sequence[Integer]) -> Term:
        """The element at some indices, without the guards that those decide."""
        term = tensor.at(indices)
        if isinstance(table := term.node.detail, Dense) and (position := term.indices[0].value) is not None:
            return (
                self.terms.constant(table.element(position), term.node.type) if 0 <= position < table.length else term
            )
        return rewritten([term], _has_a_decided_guard, self._with_arguments)[0] if term.node.guards else term

    def _with_arguments(self, term: Term, arguments: list[Term]) -> Term:
        node = term.node
        if node.op == WHERE:
            return self.algebra.where(arguments[0].indices[0], ZERO, *arguments[1:])
        if term.loops:
            return self.algebra.reductions.with_arguments(term, arguments, is_original=self.is_original)
        return self.algebra.build(node.op, node.type, arguments, node.detail)

    def risk(self, what: str, term: Term, loops: Sequence[Loop]) -> Risk:
        return risk(what, [term], loops, self.effects)

    def note_flags(self, op: Expr, arguments: Sequence[Term], value: Term, starts: Sequence[Term] = ()) -> None:
        """Records an op's flags as risks. `starts` are the initial values of the outputs of the op around it.

        Forgiven: a flag that is dropped, or that `--fastmath` names.
        """
        if self.is_original:
            self.algebra.original_ops.append((op, value.node))
        if op.flags and not self.algebra.has_flags_in_terms:
            written = self.terms.applied(op.op, op.type, arguments, op.detail)
            if any(argument.node.op == POSITION for argument in arguments):  # whose indices are all that it is
                written = Term(self.terms.node(op.op, op.type, written))
            flags = [flag for flag in op.single_flags if flag not in self.algebra.fastmath]
            own_starts = frozenset(starts[output].node for output in written.node.accumulators)
            self.risks += [flag_risk(flag, written.node, value.node, own_starts) for flag in flags]

    def note_access(self, index: Integer, extent: Integer, loops: Sequence[Loop]) -> None:
        """An access is a risk unless it is certainly within its axis."""
        is_whole_axis = index.loop and self.equalities.hold(index.loop.extent, extent)
        if not (is_whole_axis or is_within(index, extent, *(loop.extent for loop in loops))):
            position = Term(self.terms.node(POSITION, "index", extent), (index,))
            self.risks.append(self.risk(_OUT_OF_BOUNDS, position, loops))

    def note_amount(self, amount: Integer) -> None:
        """An amount of padding is a risk unless it is certainly not negative."""
        if is_negative(amount) is not False:
            self.risks.append(self.risk(_NEGATIVE_AMOUNT, Term(self.terms.node("amount", "index"), (amount,)), ()))


def _has_a_decided_guard(term: Term) -> bool:
    return any(is_negative(term.indices[position]) is not None for position in term.node.guards)
