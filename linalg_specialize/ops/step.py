"""What the definitions of all known ops have in common."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from copy import copy
from typing import ClassVar, Self

from ..ir.payload import Change, Value
from ..ir.reason import Refusal
from ..ir.types import Shape, Type
from ..printing.printer import Printer
from ..syntax.op_ends import simple_end
from ..syntax.op_syntax import OpSyntax
from ..syntax.source import Source
from ..syntax.tree import fail
from ..terms.side import Side
from ..terms.tensors import Tensor

DEFINITIONS: dict[str, type[Step]] = {}  # by the op's name


class Step:
    """One use of a known op: a step from some values to others. Rewrites are made of steps, and proofs follow them.

    A subclass defines the ops in its `names`. What it holds besides operands and results are the op's attributes.
    """

    names: ClassVar[Sequence[str]] = ()
    find_end: ClassVar[Callable[[Source, int], int | None]] = simple_end  # of the custom form, without parsing it
    has_region = False
    inherent: ClassVar[Sequence[str]] = ()  # the names of the attributes that its meaning rests on

    def __init_subclass__(cls) -> None:
        DEFINITIONS.update(dict.fromkeys(vars(cls).get("names", ()), cls))

    def __init__(self, name: str, results: Sequence[Value], operands: Sequence[Value]) -> None:
        self.name = name
        self.results = tuple(results)
        self.operands = tuple(operands)  # also those used from within a region

    @property
    def result(self) -> Value:
        return self.results[0]

    @property
    def source(self) -> Value:
        return self.operands[0]

    @classmethod
    def read(cls, op: OpSyntax) -> Step:
        raise fail(op.tree, f"{op.name} is not read on its own")

    def is_well_typed(self) -> bool:
        """What evaluating it relies on, and every release verifies."""
        return True

    def require_writable(self, release: int) -> None:
        """Refuses a step that the release would not take as `printed` writes it."""
        if not self.is_well_typed():
            raise Refusal("shape", "its types do not fit each other")

    def evaluate(self, side: Side, *operands: Tensor) -> Sequence[Tensor]:
        """What its results hold, given what its operands do. What it needs, risks and writes goes to the side."""
        raise NotImplementedError

    def printed(self, printer: Printer) -> str:
        """The op from its name on."""
        raise Refusal("release", f"{self.name} is read, but never written")

    @property
    def viewed(self) -> Sequence[Value]:
        """The operands whose memory its results may share, once tensors are buffers."""
        return self.operands[:1]

    @property
    def writes_memory(self) -> bool:
        return False

    @property
    def asserts(self) -> bool:
        """Whether it may end the program, and so counts even if its results are unused."""
        return False

    def with_values(self, change: Change) -> Self:
        """The step with each value that it uses or defines changed."""
        changed = copy(self)
        changed.results, changed.operands = tuple(map(change, self.results)), tuple(map(change, self.operands))
        return changed


def are_plain_tensors(*values: Value) -> bool:
    """Whether they are tensors of one element type. An encoding may give an op another meaning."""
    return all(value.type == Type("tensor", values[0].type.element, value.type.shape) for value in values)


def are_compatible(first: Shape, second: Shape) -> bool:
    return len(first) == len(second) and all(None in pair or pair[0] == pair[1] for pair in zip(first, second))
