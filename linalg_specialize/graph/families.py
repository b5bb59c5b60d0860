"""Reads an op by analogy with one that differs only in its extents, which saves parsing it."""

from __future__ import annotations

import re
from collections.abc import Hashable

from ..ir.payload import Value
from ..ir.types import Type
from ..kernels.op_text import Key
from ..syntax.linalg_reader import WrittenOp

_SHAPE = re.compile(rb"((?:tensor|memref)<)((?:(?:[1-9]\d{0,17}|[0?])x)+)")
_SPECIAL = {b"?": "dynamic", b"0": "empty", b"1": "unit"}


def without_extents(key: Key) -> tuple[Hashable, list[bytes]]:
    """The key of an op's family, and the op's extents. A family agrees on which are 0, 1, dynamic or equal."""
    text, meanings, equal_values = key
    parts = _SHAPE.split(text)  # some text, a `tensor<`, its `4x8x`, and so on in threes
    shapes = parts[2::3]
    extents = b"".join(shapes).split(b"x")[:-1]
    classes = {**{extent: place for place, extent in enumerate(extents)}, **_SPECIAL}
    parts[2::3] = [b"x" * shape.count(b"x") for shape in shapes]
    return (b"".join(parts), meanings, equal_values, *map(classes.get, extents)), extents


def can_head_a_family(written: WrittenOp, extents: list[bytes]) -> bool:
    """Whether these extents are the operands' and nothing else's, so that changing the types changes them all."""
    types = [value.type for value in written.call.inputs + written.call.outputs]
    result_types = [output.type for output in written.call.outputs if output.type.kind == "tensor"]
    own = [b"?" if extent is None else b"%d" % extent for type in types + result_types for extent in type.shape]
    has_spelled_types = any(isinstance(key, str) for key in written.spellings)
    return own == extents and not (written.carried or has_spelled_types or any(type.layout for type in types))


class Resizing:
    """Turns the types of a family's first op into those of another. It is a `Change` of values."""

    def __init__(self, old: list[bytes], new: list[bytes]) -> None:
        self._extents = {int(before): int(after) for before, after in zip(old, new) if before != b"?"}
        self._types: dict[Type, Type] = {}

    def __call__(self, value: Value) -> Value:
        name, type, constant = value
        if type not in self._types:
            shape = tuple([extent and self._extents.get(extent, extent) for extent in type.shape])
            self._types[type] = type._replace(shape=shape)
        return Value(name, self._types[type], constant)
