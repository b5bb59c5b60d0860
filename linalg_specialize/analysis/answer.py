"""The reply to a question about an op."""

from __future__ import annotations

from collections.abc import Callable
from functools import wraps
from typing import Generic, ParamSpec, TypeVar

from ..ir.reason import Refusal

T = TypeVar("T")
P = ParamSpec("P")


class Answer(Generic[T]):
    """True for yes, with what was found in `value`. False for no, with the `reason`."""

    __slots__ = ("reason", "value")

    def __init__(self, value: T | None, reason: str | None = None) -> None:
        self.value = value
        self.reason = reason

    def __bool__(self) -> bool:
        return self.reason is None

    def __repr__(self) -> str:
        return f"Answer(yes, {self.value!r})" if self else f"Answer(no: {self.reason})"


def question(find: Callable[P, T]) -> Callable[P, Answer[T]]:
    """Turns a function that returns its finding or refuses into one that answers."""

    @wraps(find)
    def ask(*args: P.args, **kwargs: P.kwargs) -> Answer[T]:
        try:
            return Answer(find(*args, **kwargs))
        except Refusal as refusal:
            return Answer(None, refusal.reason.message)

    return ask


def no(message: str) -> Refusal:
    """What a question raises to answer no."""
    return Refusal("no", message)
