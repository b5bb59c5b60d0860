"""The ops that will replace one op, gathered step by step. An attempt that fails leaves nothing behind."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterator, Sequence

from ..catalog.entry import Call
from ..catalog.scalar_attributes import attribute_releases
from ..catalog.views import Groups, collapsed_type, has_two_dynamic_axes
from ..gate.hazards import require_safe, require_same_loops
from ..gate.proved import Replacement
from ..gate.window import View
from ..ir.constant import number
from ..ir.payload import CONSTANT, NEW, Expr, Value
from ..ir.reason import Refusal
from ..ir.structured import StructuredOp
from ..ir.types import Shape, Type, scalar
from ..ops.linalg import Linalg, LinalgCall
from ..ops.reshapes import FlatReshape, Reshape
from ..ops.scalars import Scalar
from ..ops.sizes import Dim, Empty, FromElements
from ..ops.softmax import Softmax
from ..ops.step import Step
from ..options.choices import Options
from ..options.filters import NO_FILTERS
from ..proof.prover import prove, require_same
from ..records import NamedTuple

Results = tuple[Value, ...]
Dimension = tuple[Value, int]  # a value, and the number of one of its axes


class _Shared(NamedTuple):
    """A value that was made once, and the plan's last step at that time."""

    value: Value
    position: int
    step: Step


class Plan:
    """A growing list of new steps. Nothing here is trusted: the whole plan is proved before it is committed.

    So a plan that `hopes` takes each matcher's first legal guess on trust. That is nearly always right.
    """

    def __init__(self, view: View, options: Options, *, hopes: bool = False) -> None:
        self._hopes = hopes
        self.has_guessed = False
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
        step = self._allowed(call)
        require_same_loops(self.view, Linalg(op), step)
        self.has_guessed = True
        if not self._hopes:
            require_same(op, step.op, self.options.fastmath & {"reassoc"}, self.view.storage)
        self.steps.append(step)
        return step.results

    def call(self, call: Call, *, is_trailing: bool = False) -> Results:
        """Adds a call. A trailing one only puts the result of the main op back in order."""
        self.steps.append(self._allowed(call))
        if is_trailing:
            self._trailing.append(self.steps[-1])
        return self.steps[-1].results

    def computes(self, op: StructuredOp, first_step: int, results: Results) -> bool:
        """Whether the steps from `first_step` on compute the op, with `results` for its results."""
        old, new = Linalg(op), self.steps[first_step:]
        # The new steps may use helpers, such as sizes, that were made before.
        made_before = _needed(self.steps[:first_step], [value for step in new for value in step.operands])
        self.has_guessed = True
        try:
            for step in new:
                step.require_writable(self.options.target)
            if not self._hopes:
                fastmath = self.options.fastmath & {"reassoc"}
                prove([*made_before, old], new, dict(zip(old.results, results)), fastmath, self.view.storage)
        except Refusal:
            return False
        return True

    def _allowed(self, call: Call) -> LinalgCall:
        """Refuses a call that the options or the target rule out."""
        if not self.options.permits(call):
            raise Refusal("filtered", f"{call.name} may not be emitted")
        step = LinalgCall(call, self.options.target)
        require_safe(step, self.view, self.options)
        return step

    def shared(self, key: Hashable, make: Callable[[], Value]) -> Value:
        """Makes a value once, unless the attempt that made it was undone."""
        known = self._shared.get(key)
        if known and known.position < len(self.steps) and self.steps[known.position] is known.step:
            return known.value
        value = make()
        if self.steps:
            self._shared[key] = _Shared(value, len(self.steps) - 1, self.steps[-1])
        return value

    def _add(self, step: Step) -> Value:
        self.steps.append(step)
        return step.result

    def scalar(self, expr: Expr) -> Value:
        if not all(self.options.target in attribute_releases(expr.op, name) for name in expr.attributes):
            expr = Expr(expr.op, expr.type, expr.args, detail=expr.detail, label=expr.label)  # flags may be dropped
        return self._add(Scalar(Value(NEW, scalar(expr.type), expr.literal), expr))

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
        definer = next((step for step in self.steps if value in step.results), None)
        if isinstance(definer, LinalgCall):
            return self._size(definer.op.outputs[definer.results.index(value)], axis)
        if isinstance(definer, Empty):
            return definer.operands[value.type.shape[:axis].count(None)]
        index = self.constant(str(axis), "index")
        return self.shared((value, axis), lambda: self._add(Dim(Value(NEW, index.type), value, index)))

    def empty(self, element: str, axes: Sequence[Dimension]) -> Value:
        """A new tensor with the extents of these axes."""
        sizes = self.sizes(axes)
        type = Type("tensor", element, tuple(value.type.shape[axis] for value, axis in axes))
        return self._add(Empty(Value(NEW, type), sizes))

    def collapse(self, source: Value, groups: Groups) -> Value:
        type = collapsed_type(source.type, groups, self.options.target)
        return self.shared((source, groups), lambda: self._add(Reshape(Value(NEW, type), source, groups)))

    def expand(self, source: Value, shape: Shape, groups: Groups) -> Value:
        """Adds axes of extent 1."""
        if source.type.layout:
            raise Refusal("shape", f"the layout or encoding of {source.type} keeps it from being expanded")
        sizes = self.sizes(axes_of(source))
        return self._add(Reshape(Value(NEW, source.type._replace(shape=shape)), source, groups, sizes))

    def expand_like(self, source: Value, model: Value, groups: Groups) -> Value:
        """Undoes the collapse of a value like `model`."""
        sizes = self.sizes(axes_of(model))
        if not has_two_dynamic_axes(model.type.shape, groups):
            return self._add(Reshape(Value(NEW, model.type), source, groups, sizes))
        # Some releases cannot lower an expand_shape of one axis into two dynamic ones.
        dynamic = iter(sizes)
        extents = [next(dynamic) if each is None else self.constant(str(each), "index") for each in model.type.shape]
        shape = self._add(FromElements(Value(NEW, Type("tensor", "index", (len(extents),))), tuple(extents)))
        return self._add(FlatReshape(Value(NEW, model.type), source, shape))

    def softmax(self, source: Value, output: Value, axis: int) -> Value:
        return self._add(Softmax(Value(NEW, output.type), source, output, axis))

    def replacement(self, positions: Sequence[int], results: Results) -> Replacement:
        """The steps, without helper ops that nothing came to use. `positions` are those of the old op's results."""
        kept = _needed(self.steps, results)
        candidates = [
            number
            for number, step in enumerate(kept)
            if isinstance(step, Linalg | Softmax) and step not in self._trailing
        ]
        replacement = Replacement(tuple(kept), dict(zip(positions, results)), candidates[-1], self._hopes)
        filters = self.options.filters
        if filters != NO_FILTERS:
            for call in calls_of(replacement):
                if not filters.allows(call):
                    raise Refusal("filtered", f"it needs {call.name}, which {filters.objector(call)} rules out")
        return replacement


def replacements(view: View, options: Options, fill: Callable[[Plan], Replacement | None]) -> Iterator[Replacement]:
    """What a hopeful plan comes to. If that is nothing, or is refused, a plan that proves each guess may do better."""
    hopeful = Plan(view, options, hopes=True)
    try:
        yield from filter(None, [fill(hopeful)])
    except Refusal:
        if not hopeful.has_guessed:
            raise
    if hopeful.has_guessed:
        yield from filter(None, [fill(Plan(view, options))])


def calls_of(replacement: Replacement) -> list[Call]:
    """The linalg ops of a replacement, as the filters see them."""
    return [
        step.call._replace(is_added=number != replacement.main)
        for number, step in enumerate(replacement.steps)
        if isinstance(step, LinalgCall)
    ]


def _needed(steps: Sequence[Step], values: Sequence[Value]) -> list[Step]:
    """The steps that these values depend on, and those that write to a memref."""
    live, kept = set(values), []
    for step in reversed(steps):
        if not step.results or not live.isdisjoint(step.results):
            kept.append(step)
            live.update(step.operands)
    return kept[::-1]


def axes_of(value: Value) -> list[Dimension]:
    return [(value, axis) for axis in range(value.type.rank)]
