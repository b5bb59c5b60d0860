"""The ops that will replace one op, gathered step by step. An attempt that fails leaves nothing behind."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Sequence
from typing import NamedTuple

from ..catalog.entry import Call
from ..catalog.scalar_attributes import attribute_releases
from ..catalog.views import collapsed_type, has_two_dynamic_axes
from ..gate.hazards import require_safe, require_same_loops
from ..gate.proved import Replacement
from ..gate.window import View
from ..ir.constant import number
from ..ir.payload import CONSTANT, Expr, Value
from ..ir.reason import Refusal
from ..ir.structured import StructuredOp
from ..ir.types import Shape, Type, scalar
from ..options.choices import Options
from ..options.filters import NO_FILTERS
from ..proof.legality import legal_meaning, require_legal
from ..proof.prover import prove, require_same
from ..steps import (
    FRESH,
    DimStep,
    EmptyStep,
    FlatReshapeStep,
    Groups,
    LinalgStep,
    PlainStep,
    ReshapeStep,
    ScalarStep,
    ShapeStep,
    SoftmaxStep,
    Step,
    StructuredStep,
    operands_of,
    results_of,
)

Results = tuple[Value, ...]
Dimension = tuple[Value, int]  # a value, and the number of one of its axes


class _Shared(NamedTuple):
    """A value that was made once, and the plan's last step at that time."""

    value: Value
    position: int
    step: Step


class Plan:
    """A growing list of new steps. Nothing here is trusted: the whole plan is proved before it is committed."""

    def __init__(self, view: View, options: Options) -> None:
        self.view = view
        self.options = options
        self.steps: list[Step] = []
        self._shared: dict[Hashable, _Shared] = {}
        self._trailing: list[Step] = []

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
        """Adds a matcher's guess at an op, if the guess is right."""
        meaning = self._checked_meaning(call)
        require_same_loops(self.view, StructuredStep((), op), StructuredStep((), meaning))
        require_same(op, meaning, self.options.fastmath & {"reassoc"}, self.view.storage)
        return self._add_call(call)

    def call(self, call: Call, *, is_trailing: bool = False) -> Results:
        """Adds a call. A trailing one only puts the result of the main op back in order."""
        self._checked_meaning(call)
        results = self._add_call(call)
        if is_trailing:
            self._trailing.append(self.steps[-1])
        return results

    def computes(self, op: StructuredOp, first_step: int, results: Results) -> bool:
        """Whether the steps from `first_step` on provably compute the op, with `results` for its results."""
        new = [legal_meaning(step, self.options.target) for step in self.steps[first_step:]]
        old_results = tuple(Value(f"%{FRESH}old{position}", result.type) for position, result in enumerate(results))
        # The new steps may use helpers, such as sizes, that were made before.
        used = [value for step in new for value in operands_of(step)]
        made_before = [legal_meaning(step, self.options.target) for step in _needed(self.steps[:first_step], used)]
        try:
            prove(
                [*made_before, StructuredStep(old_results, op)],
                new,
                dict(zip(old_results, results)),
                self.options.fastmath & {"reassoc"},
                self.view.storage,
            )
        except Refusal:
            return False
        return True

    def _checked_meaning(self, call: Call) -> StructuredOp:
        """What a call computes. Refuses one that the options or the target rule out."""
        if not self.options.permits(call):
            raise Refusal("filtered", f"{call.name} may not be emitted")
        meaning = require_legal(call, self.options.target)
        require_safe(call, meaning, self.view, self.options)
        return meaning

    def _add_call(self, call: Call) -> Results:
        tensors = [output.type for output in call.outputs if output.type.kind == "tensor"]
        results = tuple(self._fresh(type, position) for position, type in enumerate(tensors))
        self.steps.append(LinalgStep(results, call))
        return results

    def shared(self, key: Hashable, make: Callable[[], Value]) -> Value:
        """Makes a value once, unless the attempt that made it was undone."""
        known = self._shared.get(key)
        if known and known.position < len(self.steps) and self.steps[known.position] is known.step:
            return known.value
        value = make()
        if self.steps:
            self._shared[key] = _Shared(value, len(self.steps) - 1, self.steps[-1])
        return value

    def _fresh(self, type: Type, position: int = 0) -> Value:
        return Value(f"%{FRESH}new{len(self.steps)}_{position}", type)

    def _add(self, step: PlainStep) -> Value:
        self.steps.append(step)
        return step.result

    def scalar(self, expr: Expr) -> Value:
        if not all(self.options.target in attribute_releases(expr.op, name) for name in expr.attributes):
            expr = Expr(expr.op, expr.type, expr.args, detail=expr.detail, label=expr.label)  # flags may be dropped
        result = self._fresh(scalar(expr.type))._replace(constant=expr.literal)
        return self._add(ScalarStep(result, expr))

    def constant(self, literal: str, element: str) -> Value:
        expr = Expr(CONSTANT, element, literal=number(literal, element))
        return self.shared((literal, element), lambda: self.scalar(expr))

    def sizes(self, axes: Sequence[Dimension]) -> tuple[Value, ...]:
        """The run-time extents of the dynamic ones among these axes."""
        return tuple(self._size(value, axis) for value, axis in axes if value.type.shape[axis] is None)

    def _size(self, value: Value, axis: int) -> Value:
        """The run-time extent of one axis.

        For a new tensor it is the size that made the tensor: a `tensor.dim` of it would keep --raise from folding it.
        """
        definer = next((step for step in self.steps if value in results_of(step)), None)
        if isinstance(definer, LinalgStep):
            return self._size(definer.call.outputs[definer.results.index(value)], axis)
        if isinstance(definer, EmptyStep):
            return definer.sizes[value.type.shape[:axis].count(None)]
        index = self.constant(str(axis), "index")
        return self.shared((value, axis), lambda: self._add(DimStep(self._fresh(index.type), value, index)))

    def empty(self, element: str, axes: Sequence[Dimension]) -> Value:
        """A new tensor with the extents of these axes."""
        sizes = self.sizes(axes)
        type = Type("tensor", element, tuple(value.type.shape[axis] for value, axis in axes))
        return self._add(EmptyStep(self._fresh(type), sizes))

    def collapse(self, source: Value, groups: Groups) -> Value:
        type = collapsed_type(source.type, groups, self.options.target)
        return self.shared((source, groups), lambda: self._add(ReshapeStep(self._fresh(type), source, groups)))

    def expand(self, source: Value, shape: Shape, groups: Groups) -> Value:
        """Adds axes of extent 1."""
        if source.type.layout:
            raise Refusal("shape", f"the layout or encoding of {source.type} keeps it from being expanded")
        sizes = self.sizes(axes_of(source))
        return self._add(ReshapeStep(self._fresh(source.type._replace(shape=shape)), source, groups, sizes))

    def expand_like(self, source: Value, model: Value, groups: Groups) -> Value:
        """Undoes the collapse of a value like `model`."""
        sizes = self.sizes(axes_of(model))
        if not has_two_dynamic_axes(model.type.shape, groups):
            return self._add(ReshapeStep(self._fresh(model.type), source, groups, sizes))
        # Some releases cannot lower an expand_shape of one axis into two dynamic ones.
        dynamic = iter(sizes)
        extents = [next(dynamic) if each is None else self.constant(str(each), "index") for each in model.type.shape]
        shape = self._add(ShapeStep(self._fresh(Type("tensor", "index", (len(extents),))), tuple(extents)))
        return self._add(FlatReshapeStep(self._fresh(model.type), source, shape))

    def softmax(self, source: Value, output: Value, axis: int) -> Value:
        return self._add(SoftmaxStep(self._fresh(output.type), source, output, axis))

    def replacement(self, positions: Sequence[int], results: Results) -> Replacement:
        """The steps, without helper ops that nothing came to use. `positions` are those of the old op's results."""
        kept = _needed(self.steps, results)
        candidates = [
            number
            for number, step in enumerate(kept)
            if isinstance(step, LinalgStep | SoftmaxStep) and not any(step is each for each in self._trailing)
        ]
        replacement = Replacement(tuple(kept), dict(zip(positions, results)), main=candidates[-1])
        filters = self.options.filters
        if filters != NO_FILTERS:
            for call in calls_of(replacement):
                if not filters.allows(call):
                    raise Refusal("filtered", f"it needs {call.name}, which {filters.objector(call)} rules out")
        return replacement


def calls_of(replacement: Replacement) -> list[Call]:
    """The linalg ops of a replacement, as the filters see them."""
    return [
        step.call._replace(is_added=number != replacement.main)
        for number, step in enumerate(replacement.steps)
        if isinstance(step, LinalgStep)
    ]


def _needed(steps: Sequence[Step], values: Sequence[Value]) -> list[Step]:
    """The steps that these values depend on, and those that write to a memref."""
    live = {value.name for value in values}
    kept = []
    for step in reversed(steps):
        defined = results_of(step)
        if not defined or any(result.name in live for result in defined):
            kept.append(step)
            live.update(value.name for value in operands_of(step))
    return kept[::-1]


def axes_of(value: Value) -> list[Dimension]:
    return [(value, axis) for axis in range(value.type.rank)]
