"""Gives the names in the text of one op their values."""

from __future__ import annotations

from ..ir.payload import Value
from ..ir.types import Type, scalar
from .tree import Tree, nodes

_HOLDERS_OF_NAMES = ("arguments", "regions", "region", "block", "operation", "results")


def split_use(use: str) -> tuple[str, int]:
    """The name and the result number of a use: ("%r", 2) for `%r#2`, and ("%r", 0) for `%r` and `%r #00`."""
    name, _, digits = use.partition("#")
    return name.rstrip(), result_number(digits.encode())


def result_number(digits: bytes) -> int:
    """The value of the digits after `%r#` or `%r:`. Far more than any result number has would make `int` fail."""
    if not digits:
        return 0
    return int(digits, 16) if digits.startswith(b"0x") else int(digits[-20:])


def local_names(op: Tree) -> set[str]:
    """Those of the block arguments, and of the results of the ops, in an op's region."""
    names: set[str] = set()
    pending = nodes(op, *_HOLDERS_OF_NAMES)
    for holder in pending:
        pending += nodes(holder, *_HOLDERS_OF_NAMES)
        names.update(str(definition.children[0]) for definition in nodes(holder, "argument", "result"))
    return names


class Uses:
    """All uses of one value get one `Value`. Invalid text may give a value two types, and then it gets two."""

    def __init__(self) -> None:
        self._values: dict[tuple[str, int], dict[Type, Value]] = {}

    def value(self, use: str, type: Type) -> Value:
        return self._values.setdefault(split_use(use), {}).setdefault(type, Value(str(use), type))

    def values_of(self, use: str) -> list[Value]:
        """A use that nothing has read, such as one in a dead op of a payload, still counts."""
        return list(self._values.get(split_use(use), {}).values()) or [self.value(use, scalar("none"))]
