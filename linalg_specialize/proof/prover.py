"""Proves that some new steps can stand for some old ones."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import combinations
from typing import NamedTuple

from ..ir.payload import Value, split_use
from ..ir.reason import Refusal
from ..ir.scalar_ops import FASTMATH_FLAGS
from ..ir.storage import Storage
from ..ir.structured import StructuredOp
from ..steps import FRESH, KnownStep, StructuredStep, results_of
from ..terms.algebra import Algebra
from ..terms.equalities import Equalities
from ..terms.flags import spreading_flags
from ..terms.reductions import rounds
from ..terms.risks import new_risks
from ..terms.side import Side
from ..terms.tensors import Tensor, given
from ..terms.terms import Term
from .evaluation import Write, are_equal, evaluate

# Each round can only add what is known, so stopping early loses proofs and no more.
_MOST_ROUNDS = 8


class Proof(NamedTuple):
    """What a proof had to forgive."""

    reorders: bool = False  # the steps of a reduction that rounds
    fastmath: tuple[str, ...] = ()  # the fewest flags that it needs


def prove(
    old: Sequence[KnownStep],
    new: Sequence[KnownStep],
    pairs: Mapping[Value, Value],
    fastmath: frozenset[str] = frozenset(),
    storage: Mapping[str, Storage] | None = None,
) -> Proof:
    """Raises a `Refusal` unless the new steps can replace the last old one, with `pairs[value]` for each `value`.

    The earlier old steps give its operands. The new steps may use their results too, and must take no new risk.
    `storage` has, by name, the memrefs that may overlap others.
    """
    *fewer, all_flags = _flag_choices(fastmath)
    for flags in fewer:
        try:
            return _prove_with(flags, old, new, pairs, storage or {})
        except Refusal:
            continue
    return _prove_with(all_flags, old, new, pairs, storage or {})


def require_same(
    original: StructuredOp,
    other: StructuredOp,
    fastmath: frozenset[str] = frozenset(),
    storage: Mapping[str, Storage] | None = None,
) -> Proof:
    """Proves that one structured op can replace another."""
    tensors = [output.type for output in original.outputs if output.type.kind == "tensor"]
    old = tuple(Value(f"%{FRESH}original{position}", type) for position, type in enumerate(tensors))
    new = tuple(Value(f"%{FRESH}other{position}", type) for position, type in enumerate(tensors))
    return prove([StructuredStep(old, original)], [StructuredStep(new, other)], dict(zip(old, new)), fastmath, storage)


def last_result(steps: Sequence[KnownStep]) -> Term:
    """The term of the last step's first result, for messages."""
    algebra = Algebra(frozenset())
    values = _Values(algebra, {}, takes_inputs=True)
    settled(algebra, Equalities(), lambda side: values.run(side, steps))
    return values.lookup(results_of(steps[-1])[0]).term


def _flag_choices(fastmath: frozenset[str]) -> Iterator[tuple[str, ...]]:
    flags = [flag for flag in FASTMATH_FLAGS if flag in fastmath]
    for count in range(len(flags) + 1):
        yield from combinations(flags, count)


def settled(algebra: Algebra, equalities: Equalities, run: Callable[[Side], None]) -> Side:
    """Runs the original's ops again until they show no more extents to be equal, so that all terms spell them alike."""
    for _ in range(_MOST_ROUNDS):
        known, side = equalities.solved, Side(algebra, equalities, is_original=True)
        run(side)
        if equalities.solved == known:
            break
    return side


def _prove_with(
    flags: tuple[str, ...],
    old: Sequence[KnownStep],
    new: Sequence[KnownStep],
    pairs: Mapping[Value, Value],
    storage: Mapping[str, Storage],
) -> Proof:
    algebra, equalities = Algebra(frozenset(flags)), Equalities()
    before = _Values(algebra, {}, takes_inputs=True, storage=storage)

    def run_old(side: Side) -> None:
        before.writes.clear()
        before.run(side, old)

    old_side = settled(algebra, equalities, run_old)
    replaced = {split_use(result.name) for result in results_of(old[-1])}
    _require_new_names(before.tensors, new)
    after = _Values(algebra, {name: each for name, each in before.tensors.items() if name not in replaced})
    new_side = Side(algebra, equalities, is_original=False)
    after.run(new_side, new)
    same_values = all(are_equal(new_side, before.lookup(was), after.lookup(now)) for was, now in pairs.items())
    # The earlier old steps stay, and so do their writes.
    if (
        not same_values
        or algebra.reductions.reordered_against_one_loop()
        or effects(before.writes[-1:]) != effects(after.writes)
    ):
        raise Refusal("payload", "it computes something else, or reads other elements")
    # The new steps may also get at the flags of the earlier old steps, by using their results.
    has_earlier_steps = len(old) > 1
    kept_risks = old_side.risks if has_earlier_steps else new_side.risks
    if risks := new_risks(old_side.risks, new_side.risks) or spreading_flags(algebra.original_ops, kept_risks):
        raise Refusal("payload", f"{risks[0].what} where the original does not")
    return Proof(any(map(rounds, algebra.reductions.reordered)), flags)


def _require_new_names(old_names: Iterable[tuple[str, str]], steps: Sequence[KnownStep]) -> None:
    """Refuses a name that is defined twice, as it could mean one value here and another in the graph."""
    names = [*old_names, *(split_use(result.name) for step in steps for result in results_of(step))]
    if len(set(names)) < len(names):
        raise Refusal("operands", "it defines a value twice")


def effects(writes: Sequence[Sequence[Write]]) -> list[set[object]]:
    """For each op that changes memory, in order, what it does."""
    return [changes for each in writes if (changes := {write.effect for write in each} - {None})]


class _Values:
    """What the values of some steps hold, by name."""

    def __init__(
        self,
        algebra: Algebra,
        tensors: dict[tuple[str, str], Tensor],
        *,
        takes_inputs: bool = False,
        storage: Mapping[str, Storage] | None = None,
    ) -> None:
        self._algebra = algebra
        self._storage = storage or {}
        self._terms = algebra.terms
        self._takes_inputs = takes_inputs
        self.tensors = tensors
        self.writes: list[list[Write]] = []

    def lookup(self, value: Value) -> Tensor:
        """Only the old steps say what an input is. No type or constant that a new step claims is believed."""
        name = split_use(value.name)
        if name not in self.tensors and self._takes_inputs:
            tensor = given(self._terms, name, value.type)
            if value.name in self._storage:
                self._algebra.storage[tensor.term.node] = self._storage[value.name]
            constant = value.constant and self._terms.constant(value.constant, value.type.element)
            self.tensors[name] = tensor._replace(term=constant) if constant else tensor
        if name not in self.tensors or self.tensors[name].type != value.type:
            raise Refusal("operands", f"there is no {value.name} of type {value.type}")
        return self.tensors[name]

    def run(self, side: Side, steps: Sequence[KnownStep]) -> None:
        for step in steps:
            results, writes = evaluate(side, step, self.lookup)
            self.writes.append(writes)
            self.tensors.update(zip([split_use(result.name) for result in results_of(step)], results))
