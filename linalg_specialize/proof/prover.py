"""Proves that some new steps can stand for some old ones."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations
from types import MappingProxyType

from ..ir.payload import Value
from ..ir.reason import Refusal
from ..ir.scalar_ops import FASTMATH_FLAGS
from ..ir.storage import Storage
from ..ir.structured import StructuredOp
from ..ir.types import Type
from ..ops.linalg import Linalg
from ..ops.step import Step
from ..records import NamedTuple
from ..terms.algebra import Algebra
from ..terms.equalities import Equalities
from ..terms.flags import spreading_flags
from ..terms.reductions import rounds
from ..terms.risks import Risks
from ..terms.side import Side, effects
from ..terms.tensors import Tensor, given
from .evaluator import Evaluator, settled

Overlaps = Mapping[Value, Storage]  # of the memrefs that may overlap others
_NONE: Overlaps = MappingProxyType({})


class Proof(NamedTuple):
    """What a proof had to forgive."""

    reorders: bool = False  # the steps of a reduction that rounds
    fastmath: tuple[str, ...] = ()  # the fewest flags that it needs


def prove(
    old: Sequence[Step],
    new: Sequence[Step],
    pairs: Mapping[Value, Value],
    fastmath: frozenset[str] = frozenset(),
    storage: Overlaps = _NONE,
) -> Proof:
    """Raises a `Refusal` unless the new steps can replace the last old one, with `pairs[value]` for each `value`.

    The earlier old steps give its operands. The new steps may use their results too, and must take no new risk.
    """
    *fewer, all_flags = _flag_choices(fastmath)
    for flags in fewer:
        try:
            return _prove_with(flags, old, new, pairs, storage)
        except Refusal:
            continue
    return _prove_with(all_flags, old, new, pairs, storage)


def require_same(
    original: StructuredOp, other: StructuredOp, fastmath: frozenset[str] = frozenset(), storage: Overlaps = _NONE
) -> Proof:
    """Proves that one structured op can replace another."""
    old, new = Linalg(original), Linalg(other)
    if len(old.results) != len(new.results):
        raise Refusal("payload", "it has another number of results")
    return prove([old], [new], dict(zip(old.results, new.results)), fastmath, storage)


def evaluated(algebra: Algebra, steps: Sequence[Step], storage: Overlaps = _NONE) -> tuple[Side, dict[Value, Tensor]]:
    """The original's side, and what each of its values holds. Only these steps say what an input is."""

    inputs: dict[Value, Tensor] = {}

    def input(value: Value, type: Type) -> Tensor:
        if value in inputs:
            return inputs[value]
        tensor = given(algebra.terms, value, type)
        if value in storage:
            algebra.storage[tensor.term.node] = storage[value]
        if value.constant:
            tensor = tensor._replace(term=algebra.terms.constant(value.constant, type.element))
        return inputs.setdefault(value, tensor)

    values, side = Evaluator(input), Side(algebra, Equalities(), is_original=True)
    settled(side, lambda: _run(values, side, steps))
    return side, inputs | values.tensors


def _run(values: Evaluator[Value], side: Side, steps: Sequence[Step]) -> None:
    for step in steps:
        values.run(side, step, [values.tensor_of(operand, operand.type) for operand in step.operands], step.results)


def _flag_choices(fastmath: frozenset[str]) -> Iterator[tuple[str, ...]]:
    flags = [flag for flag in FASTMATH_FLAGS if flag in fastmath]
    for count in range(len(flags) + 1):
        yield from combinations(flags, count)


def _prove_with(
    flags: tuple[str, ...], old: Sequence[Step], new: Sequence[Step], pairs: Mapping[Value, Value], storage: Overlaps
) -> Proof:
    algebra = Algebra(frozenset(flags))
    old_side, before = evaluated(algebra, old, storage)
    defined = [*before, *(result for step in new for result in step.results)]
    if len(set(defined)) < len(defined):
        raise Refusal("operands", "it defines a value twice")
    after = Evaluator(_refuse, {value: tensor for value, tensor in before.items() if value not in old[-1].results})
    new_side = Side(algebra, old_side.equalities, is_original=False)
    _run(after, new_side, new)
    for value in defined[len(before) :]:
        _require_its_type(new_side, value, after.tensor_of(value, value.type))
    same_values = all(new_side.are_equal(before[was], after.tensor_of(now, now.type)) for was, now in pairs.items())
    # The earlier old steps stay, and so do their writes.
    same_writes = effects(old_side.writes[-1:]) == effects(new_side.writes)
    if not (same_values and same_writes) or algebra.reductions.reordered_against_one_loop():
        raise Refusal("payload", "it computes something else, or reads other elements")
    # The new steps may also get at the flags of the earlier old steps, by using their results.
    has_earlier_steps = len(old) > 1
    kept_risks = old_side.risks if has_earlier_steps else new_side.risks
    if risks := Risks(old_side.risks).lacking(new_side.risks) or spreading_flags(algebra.original_ops, kept_risks):
        raise Refusal("payload", f"{risks[0].what} where the original does not")
    return Proof(any(map(rounds, algebra.reductions.reordered)), flags)


def _refuse(value: Value, type: Type) -> Tensor:
    raise Refusal("operands", f"there is no {value} of type {type}")


def _require_its_type(side: Side, value: Value, tensor: Tensor) -> None:
    """The type that will be written must be right whatever fills its holes, and not just for the first op's extents."""
    if tensor.type != value.type:
        _refuse(value, value.type)
    for written, extent in zip(value.type.shape, tensor.shape):
        if written is not None:
            side.need_equal(side.terms.static(written), extent)
