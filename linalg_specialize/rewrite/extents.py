"""Carries a rewrite over to an op that differs only in its extents.

The passes ask of an extent only whether it is dynamic, 0, 1 or equal to another. So the same steps are right for
any op with the same answers, once each of their calls proves legal on the new types.
"""

from __future__ import annotations

import re
from collections.abc import Hashable

from ..catalog.entry import Call
from ..check.checker import require_legal
from ..ir.payload import Value
from ..ir.types import Type
from ..passes.pipeline import Rewrite
from ..steps import DimStep, EmptyStep, LinalgStep, ReshapeStep, Step
from ..syntax.reader import WrittenOp

_SHAPE = re.compile(rb"((?:tensor|memref)<)((?:(?:[1-9]\d{0,17}|[0?])x)+)")
_SPECIAL = {b"?": "dynamic", b"0": "empty", b"1": "unit"}


def without_extents(key: tuple[Hashable, ...], text_count: int) -> tuple[Hashable, list[bytes]]:
    """The key of an op's family, and the op's extents. The first `text_count` items of its own key are text."""
    parts = _SHAPE.split(b"\0".join(key[:text_count]))  # type: ignore[arg-type]
    extents = b"".join(parts[2::3]).split(b"x")[:-1]
    numbers = {**dict(zip(extents, range(len(extents)))), **_SPECIAL}
    parts[2::3] = [b"x" * shape.count(b"x") for shape in parts[2::3]]
    return (b"".join(parts), *key[text_count:], *map(numbers.get, extents)), extents


def has_plain_types(written: WrittenOp, extents: list[bytes]) -> bool:
    """Whether these extents are the operands' and nothing else's, so that changing the types changes them all."""
    types = [value.type for value in written.call.inputs + written.call.outputs]
    written_types = types + [output.type for output in written.call.outputs if output.type.kind == "tensor"]
    return (
        written.call.op.form == "generic"
        and not written.carried
        and not any(type.layout for type in types)  # whether a strided axis can be collapsed depends on the extents
        and not any(isinstance(key, str) for key in written.spellings)
        and [b"?" if extent is None else b"%d" % extent for type in written_types for extent in type.shape] == extents
    )


class Resizer:
    def __init__(self, old: list[bytes], new: list[bytes]) -> None:
        self._extents: dict[int | None, int | None] = {int(a): int(b) for a, b in zip(old, new) if a != b"?"}
        self._extents |= {None: None, 1: 1}

    def _value(self, value: Value) -> Value:
        kind, element, shape, layout, space = value.type
        if not shape:
            return value
        resized = tuple([self._extents[extent] for extent in shape])
        return Value(value.name, Type(kind, element, resized, layout, space))

    def _values(self, values: tuple[Value, ...]) -> tuple[Value, ...]:
        return tuple(map(self._value, values))

    def call(self, call: Call) -> Call:
        return call._replace(inputs=self._values(call.inputs), outputs=self._values(call.outputs))

    def _step(self, step: Step, release: int) -> Step:
        match step:
            case LinalgStep(results, call, reorders):
                require_legal(call := self.call(call), release)
                return LinalgStep(self._values(results), call, reorders)
            case DimStep():
                return step._replace(source=self._value(step.source))
            case EmptyStep():
                return step._replace(result=self._value(step.result))
            case ReshapeStep():
                return step._replace(result=self._value(step.result), source=self._value(step.source))
        return step

    def rewrite(self, rewrite: Rewrite, release: int) -> Rewrite:
        """Raises a `Refusal` if a call is not legal on the new types."""
        results = {position: self._value(value) for position, value in rewrite.results.items()}
        return Rewrite(tuple([self._step(step, release) for step in rewrite.steps]), results)
