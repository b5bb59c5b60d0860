"""The ops that will replace one op, gathered step by step. An attempt that fails leaves nothing behind."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Sequence

from ..catalog.entry import Call
from ..check.checker import check
from ..ir.constant import number
from ..ir.payload import CONSTANT, Expr, Value
from ..ir.reason import Refusal
from ..ir.structured import StructuredOp
from ..ir.types import Type, scalar
from ..options.choices import Options
from ..steps import FRESH, DimStep, EmptyStep, LinalgStep, ReshapeStep, ScalarStep, Step

Results = tuple[Value, ...]
Axis = tuple[Value, int]


class Plan:
    def __init__(self, options: Options) -> None:
        self.options = options
        self.steps: list[Step] = []
        self._shared: dict[Hashable, tuple[int, Step, Value]] = {}

    def attempt(self, *ways: Callable[[], Results | None]) -> Results | None:
        """The results of the first way that works."""
        mark = len(self.steps)
        for way in ways:
            try:
                if (results := way()) is not None:
                    return results
            except Refusal:
                pass
            del self.steps[mark:]
        return None

    def emit(self, op: StructuredOp, call: Call) -> Results:
        """The only way for a linalg op into a plan, and it leads through the checker."""
        if not self.options.permits(call):
            raise Refusal("filtered", f"{call.name} may not be emitted")
        reorders = check(op, call, self.options.target)
        tensors = [output.type for output in call.outputs if output.type.kind == "tensor"]
        results = tuple(self._fresh(f"result{index}_" if index else call.op.name, t) for index, t in enumerate(tensors))
        self.steps.append(LinalgStep(results, call, reorders))
        return results

    def shared(self, key: Hashable, make: Callable[[], Value]) -> Value:
        """Makes a value once, unless the attempt that made it was undone."""
        if key in self._shared:
            index, step, value = self._shared[key]
            if index < len(self.steps) and self.steps[index] is step:
                return value
        value = make()
        if self.steps:
            self._shared[key] = (len(self.steps) - 1, self.steps[-1], value)
        return value

    def _fresh(self, stem: str, type: Type) -> Value:
        return Value(f"%{FRESH}_{stem}{len(self.steps)}", type)

    def _add(self, step: ScalarStep | DimStep | EmptyStep | ReshapeStep) -> Value:
        self.steps.append(step)
        return step.result

    def scalar(self, expr: Expr) -> Value:
        result = self._fresh("cst" if expr.literal else "scalar", scalar(expr.type))
        return self._add(ScalarStep(result._replace(constant=expr.literal), expr))

    def sizes(self, axes: Sequence[Axis]) -> tuple[Value, ...]:
        """The run-time extents of the dynamic ones among these axes."""

        def size(value: Value, axis: int) -> Value:
            index = self.shared(axis, lambda: self.scalar(Expr(CONSTANT, "index", literal=number(str(axis), "index"))))
            return self.shared((value, axis), lambda: self._add(DimStep(self._fresh("dim", index.type), value, index)))

        return tuple(size(value, axis) for value, axis in axes if value.type.shape[axis] is None)

    def empty(self, element: str, axes: Sequence[Axis]) -> Value:
        """A new tensor with the extents of these axes."""
        sizes = self.sizes(axes)
        type = Type("tensor", element, tuple(value.type.shape[axis] for value, axis in axes))
        return self._add(EmptyStep(self._fresh("empty", type), sizes))

    def reshape(self, source: Value, type: Type, groups: tuple[tuple[int, ...], ...], sizes: Results = ()) -> Value:
        stem = "collapsed" if type.rank < source.type.rank else "expanded"
        return self._add(ReshapeStep(self._fresh(stem, type), source, groups, sizes))

    def needed_steps(self, results: Results) -> tuple[Step, ...]:
        """The steps, without helper ops that nothing came to use."""
        live = {result.name for result in results}
        kept = []
        for step in reversed(self.steps):
            if isinstance(step, LinalgStep) or step.result.name in live:
                kept.append(step)
                live.update(value.name for value in step.operands)
        return tuple(reversed(kept))
