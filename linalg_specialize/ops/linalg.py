"""linalg's structured ops. The catalog defines each, and all mean a nest of loops around a payload."""

from __future__ import annotations

from collections.abc import Sequence

from ..analysis.invariants import require_consistent, require_in_bounds
from ..catalog.entry import Call
from ..catalog.expand import expand
from ..catalog.legality import require_writable
from ..catalog.ops import OPS
from ..ir.payload import NEW, Change, Value
from ..ir.reason import Refusal
from ..ir.structured import StructuredOp
from ..printing.calls import custom_call, quoted_call
from ..printing.printer import Printer
from ..syntax.op_ends import linalg_end
from ..terms.loop_nest import outputs_after
from ..terms.side import Side, Write
from ..terms.tensors import Tensor
from .step import Step


class Linalg(Step):
    """A structured op, as a release reads it."""

    names = tuple(f"linalg.{name}" for name in OPS)
    find_end = linalg_end

    def __init__(self, op: StructuredOp, name: str = "linalg.generic") -> None:
        results = [Value(NEW, output.type) for output in op.outputs if output.type.kind == "tensor"]
        super().__init__(name, results, op.values)
        self.op = op

    def require_writable(self, release: int) -> None:
        raise Refusal("release", "only a call of a catalog op can be written")

    def evaluate(self, side: Side, *operands: Tensor) -> Sequence[Tensor]:
        tensors = dict(zip(self.operands, operands))
        outputs = list(zip(self.op.outputs, outputs_after(side, self.op, tensors.__getitem__)))
        side.writes[-1] += [Write(tensors[value], after) for value, after in outputs if value.type.kind == "memref"]
        return [after for value, after in outputs if value.type.kind == "tensor"]

    @property
    def viewed(self) -> Sequence[Value]:
        return self.op.outputs

    @property
    def writes_memory(self) -> bool:
        return len(self.results) < len(self.op.outputs)

    @property
    def asserts(self) -> bool:
        return bool(self.op.payload.checks)

    def with_values(self, change: Change) -> Linalg:
        changed = Linalg(self.op.with_values(change), self.name)
        changed.results = tuple(map(change, self.results))
        return changed


class LinalgCall(Linalg):
    """A new structured op. Making one checks that the release takes the call, and works out what it then means."""

    def __init__(self, call: Call, release: int) -> None:
        require_writable(call, release)
        super().__init__(expand(call, release), call.name)
        require_consistent(self.op)
        require_in_bounds(self.op)
        self.call = call
        self._release = release

    def require_writable(self, release: int) -> None:
        if release != self._release:
            raise Refusal("release", f"it was made for LLVM {self._release}")

    def printed(self, printer: Printer) -> str:
        return quoted_call(printer, self.call, self.op) if printer.is_quoted else custom_call(printer, self.call)
