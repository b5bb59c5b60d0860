"""exp(x - max(x)) / sum(exp(x - max(x)))  ->  linalg.softmax

This only guesses at the input and the axis. The prover knows what a softmax is.
"""

from __future__ import annotations

from collections.abc import Iterator
from itertools import islice

from ..catalog.entry import Call
from ..catalog.ops import OPS, SOFTMAX
from ..gate.proved import Replacement
from ..gate.window import View
from ..ir.payload import Value
from ..ir.reason import Refusal
from ..ops.linalg import Linalg
from ..ops.reshapes import Reshape
from ..ops.step import Step
from ..options.choices import Options
from ..planning.plan import Plan, axes_of
from ..planning.unit_dims import with_unit_axes_of


def raise_softmax(view: View, options: Options) -> Iterator[Replacement]:
    return _softmaxes(view, options, with_new_init=False)


def raise_softmax_with_new_init(view: View, options: Options) -> Iterator[Replacement]:
    """The rule for a chain whose own init would keep some of its ops alive."""
    return _softmaxes(view, options, with_new_init=True)


def raise_softmax_and_copy(view: View, options: Options) -> Iterator[Replacement]:
    """The rule for a chain that writes over its own input, which linalg.softmax cannot do in place."""
    return _softmaxes(view, options, with_new_init=True, copies_back=True)


def _softmaxes(
    view: View, options: Options, *, with_new_init: bool, copies_back: bool = False
) -> Iterator[Replacement]:
    """A linalg.softmax for each input and axis that it may have, the last axis first."""
    last = view.steps[-1]
    assert isinstance(last, Linalg)
    output = last.op.outputs[0]
    if "named" not in options.forms:
        raise Refusal("mode", f"--emit {options.emit} does not write it")
    destination = _destination(view.steps, output)
    for source in _inputs(view.steps):
        call = Call(SOFTMAX, (source,), (output,))
        if not options.filters.allows(call):
            raise Refusal("filtered", f"{options.filters.objector(call)} rules it out")
        for axis in reversed(range(output.type.rank)):
            plan = Plan(view, options)
            shaped = with_unit_axes_of(plan, source, output)
            if not shaped or (options.one_to_one and plan.steps):
                continue
            init = destination if destination.type == output.type else output
            if (with_new_init or init is not destination) and shaped.type == output.type and not options.one_to_one:
                init = plan.empty(output.type.element, axes_of(shaped))
            results: tuple[Value, ...] = (plan.softmax(shaped, init, axis),)
            if copies_back:
                results = plan.call(Call(OPS["copy"], results, (destination,)), is_trailing=True)
            yield plan.replacement([0], results)


def _destination(steps: tuple[Step, ...], init: Value) -> Value:
    """The first init of the ops that write over each other's results, and last over this init."""
    for step in reversed(steps):
        if isinstance(step, Linalg) and init in step.results:
            init = step.op.outputs[step.results.index(init)]
        elif isinstance(step, Reshape) and init == step.result:
            init = step.source
    return init


def _inputs(steps: tuple[Step, ...]) -> list[Value]:
    """What the first maximum reads, and the views before that. Those shaped like the result come first."""
    definers = {result: step for step in steps for result in step.results}
    peaks = (step.op for step in steps if isinstance(step, Linalg) and step.op.reduction_loops)
    views = [value for peak in islice(peaks, 1) for value in peak.inputs if value.type.rank][:1]
    while views and isinstance(step := definers.get(views[-1]), Reshape | Linalg):
        views.append(step.operands[0])
    shape = steps[-1].results[0].type.shape
    return sorted(views, key=lambda value: value.type.shape != shape)
