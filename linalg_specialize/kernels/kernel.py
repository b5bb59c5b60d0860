"""What ops that differ only in their names, or also in their extents, have in common."""

from __future__ import annotations

from collections.abc import Sequence

from ..ir.constant import Constant
from ..ir.payload import EXTRACT, GATHER, Value
from ..ops.linalg import Linalg
from ..ops.scalars import Scalar
from ..ops.sizes import Dim
from ..ops.step import Step
from ..printing.printer import Spellings
from ..printing.template import Template
from ..records import NamedTuple
from ..syntax.linalg_reader import WrittenOp
from .meaning import Meaning


class Style(NamedTuple):
    """How one of the user's ops is written. The ops that replace it are written in the same way."""

    names: Sequence[bytes]  # the values and then the aliases in its text
    is_quoted: bool
    carried: tuple[tuple[str, str], ...]  # discardable attributes: the name, and the whole entry's text
    spellings: Spellings
    listing: tuple[str, ...] = ()  # the carried attributes that may hold a list, with an entry for each loop


class Kernel:
    """An op's meaning, in the names of the first op that looked like it. Kernels compare by identity.

    Its values are like the parameters of a function, and each op that shares it gives them its own variables.
    """

    def __init__(self, name: str, step: Step | None, operands: Sequence[Value], style: Style) -> None:
        self.name = name
        self.step = step  # None if the op cannot be read
        self.operands = operands  # one for each operand of such an op in the graph
        # Of an op with a region: for each operand, its place in `names` and its result number.
        self.operand_slots: list[tuple[int, int]] = []
        self.problem = ""  # why it has no step
        self.style = style
        self.is_linalg = name.startswith("linalg.")
        self.writes_memory = step is not None and step.writes_memory
        self.reads_tensors = not isinstance(step, Dim) and any(each.type.kind == "tensor" for each in operands)
        self.constant: Constant | None = step.expr.literal if isinstance(step, Scalar) else None


class LinalgKernel(Kernel):
    """One of the user's structured ops. Rules leave it alone if its meaning has a doubt, even where it has a step."""

    def __init__(
        self, written: WrittenOp, meaning: Meaning, operands: dict[Value, tuple[int, int]], names: Sequence[bytes]
    ) -> None:
        step = Linalg(meaning.followed or meaning.op, written.call.name)
        style = Style(names, written.is_quoted, written.carried, written.spellings, written.listing)
        super().__init__(step.name, None if meaning.doubt and not meaning.followed else step, list(operands), style)
        self.writes_memory = step.writes_memory
        self.written = written
        self.meaning = meaning
        self.has_extracts = any(node.op in (EXTRACT, GATHER) for node in step.op.nodes)
        self.operand_slots = list(operands.values())


class AddedKernel(Kernel):
    """An op that a rewrite wrote. The main op of a rewrite is the one that the old op is said to have become."""

    def __init__(self, step: Step, operands: Sequence[Value], style: Style, text: Template, *, is_main: bool) -> None:
        super().__init__(step.name, step, operands, style)
        self.text = text
        self.is_main = is_main
