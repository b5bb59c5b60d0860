"""Runs steps, and keeps what each value holds. Rewrites and comparisons are both proved with it."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Mapping, Sequence
from typing import Generic, TypeVar

from ..ir.reason import Refusal
from ..ir.types import Type, types_differ
from ..ops.step import Step
from ..terms.side import Side
from ..terms.tensors import Tensor

Key = TypeVar("Key", bound=Hashable)  # the identity of a value

# Each round can only add what is known, so stopping early loses proofs and no more.
_MOST_ROUNDS = 8


class Evaluator(Generic[Key]):
    """`unknown` gives the tensor of a value that no step has computed."""

    def __init__(self, unknown: Callable[[Key, Type], Tensor], known: Mapping[Key, Tensor] = {}) -> None:
        self.tensors = dict(known)
        self._unknown = unknown

    def tensor_of(self, key: Key, type: Type) -> Tensor:
        tensor = self.tensors.get(key) or self._unknown(key, type)
        if (tensor.type.kind, tensor.type.shape) != (type.kind, type.shape) or types_differ(
            tensor.type.element, type.element
        ):
            raise Refusal("operands", f"{key} is {tensor.type}, but is used as {type}")
        return tensor

    def run(self, side: Side, step: Step, operands: Sequence[Tensor], results: Sequence[Key]) -> None:
        side.writes.append([])
        self.tensors.update(zip(results, step.evaluate(side, *map(side.resolved, operands))))


def settled(side: Side, run: Callable[[], None]) -> None:
    """Runs some ops again until they show no more extents to be equal, so that all their terms spell those alike."""
    risks, checks, writes = len(side.risks), len(side.checks), len(side.writes)
    for _ in range(_MOST_ROUNDS):
        known = side.equalities.solved
        del side.risks[risks:], side.checks[checks:], side.writes[writes:]
        run()
        if side.equalities.solved == known:
            break
