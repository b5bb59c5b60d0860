"""What ops that differ only in their names have in common."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from ..ir.affine import AffineMap
from ..ir.constant import Constant
from ..ir.payload import EXTRACT
from ..ir.structured import StructuredOp
from ..printing.template import Template
from ..steps import Change, KnownStep, ScalarStep, StructuredStep, operands_of
from ..syntax.linalg_reader import WrittenOp
from .meaning import Meaning


class Style(NamedTuple):
    """How one of the user's ops is written. The ops that replace it are written in the same way."""

    names: Sequence[bytes]  # the values and then the aliases in its text
    is_quoted: bool
    carried: tuple[tuple[str, str], ...]  # discardable attributes: the name, and the whole entry's text
    spellings: Mapping[str | AffineMap, str]
    listing: tuple[str, ...] = ()  # the carried attributes that may hold a list, with an entry for each loop


class Kernel:
    """An op's meaning, in the names of the first op that looked like it. Kernels compare by identity."""

    def __init__(self, name: str, step: KnownStep | None, operands: tuple[str, ...], style: Style) -> None:
        self.name = name
        self.step = step  # None if the op cannot be read
        self.operands = operands  # their names in the step, in the order of the op's operands
        self.style = style
        self.is_linalg = name.startswith("linalg.")
        self.writes_memory = isinstance(step, StructuredStep) and _has_memref_output(step.op)
        self.constant: Constant | None = step.expr.literal if isinstance(step, ScalarStep) else None


def _has_memref_output(op: StructuredOp) -> bool:
    return any(output.type.kind == "memref" for output in op.outputs)


class Model(NamedTuple):
    """The first kernel of a family, and what turns its types into those of another."""

    kernel: Kernel
    resizing: Change


class LinalgKernel(Kernel):
    """One of the user's structured ops. It has no step if its meaning is in doubt."""

    def __init__(
        self,
        written: WrittenOp,
        meaning: Meaning,
        step: KnownStep | None,
        operands: tuple[str, ...],
        operand_slots: list[tuple[int, int]],
        names: Sequence[bytes],
    ) -> None:
        style = Style(names, written.is_quoted, written.carried, written.spellings, written.listing)
        super().__init__(written.call.name, step, operands, style)
        self.writes_memory = _has_memref_output(meaning.op)
        self.written = written
        self.meaning = meaning
        self.model: Model | None = None
        self.has_extracts = any(node.op == EXTRACT for node in meaning.op.nodes)
        self.operand_slots = operand_slots  # for each operand: where its name is in `names`, and its result number


class AddedKernel(Kernel):
    """An op that a rewrite wrote. The main op of a rewrite is the one that the old op is said to have become."""

    def __init__(
        self, name: str, step: KnownStep, operands: tuple[str, ...], style: Style, text: Template, *, is_main: bool
    ) -> None:
        super().__init__(name, step, operands, style)
        self.text = text
        self.is_main = is_main
        self.reads_tensors = not name.endswith(".dim") and any(each.type.kind == "tensor" for each in operands_of(step))
