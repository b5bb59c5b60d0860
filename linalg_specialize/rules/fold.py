"""The rule that folds producers into their consumer: it substitutes them, and asks the matchers for one op."""

from __future__ import annotations

from collections.abc import Iterator, Mapping

from ..analysis.invariants import require_regular
from ..gate.proved import Replacement
from ..gate.window import View
from ..ir.affine import ZERO, AffineExpr, AffineMap
from ..ir.payload import CAPTURE, INPUT, Expr, Value, transform
from ..ir.reason import Refusal
from ..ir.structured import Operand, StructuredOp, input_leaves
from ..ops.linalg import Linalg
from ..ops.reshapes import Reshape
from ..ops.step import Step
from ..options.choices import Options
from ..planning.convert import WITHOUT_COPIES, convert
from ..planning.idioms import apply_idioms, fastmath_attempts
from ..planning.plan import Plan


def fold_producers(view: View, options: Options) -> Iterator[Replacement]:
    """All the earlier steps of the view are folded into the last."""
    *producers, consumer = view.steps
    assert isinstance(consumer, Linalg)
    definers = {result: step for step in producers for result in step.results}
    for fastmath in fastmath_attempts(options):
        plan = Plan(view, options)
        op = _Substitution(consumer.op, definers).op()
        op = _transposed_reduction(plan, op, definers) or op
        if not all(op.axes_of_loops):
            return  # only a broadcast gave some loop its extent
        require_regular(op)
        if (results := convert(plan, apply_idioms(op, fastmath), WITHOUT_COPIES)) is not None:
            yield plan.replacement([0], results)


class _Substitution:
    """Builds one op that computes its producers' elements itself. Producers with reduction loops remain inputs."""

    def __init__(self, consumer: StructuredOp, definers: Mapping[Value, Step]) -> None:
        self._consumer = consumer
        self._definers = definers
        self._ins: list[Operand] = []

    def op(self) -> StructuredOp:
        consumer = self._consumer
        # An input that is not read may still give loops their extents, as the window of a pooling does.
        inputs = [self._element(operand) for operand in consumer.ins]
        yields = transform(consumer.yields, lambda node: inputs[node.position] if node.op == INPUT else node)
        return StructuredOp.of(self._ins, consumer.outs, consumer.iterators, yields)

    def _element(self, operand: Operand) -> Expr:
        """The payload for the element that an operand reads: its producer's, or else a read of an input."""
        step = self._definers.get(operand.value)
        if isinstance(step, Reshape):
            return self._element(_through_unit_axes(operand, step.source))
        if isinstance(step, Linalg) and not step.op.reduction_loops:
            return self._computed(operand, step.op)
        if operand not in self._ins:
            self._ins.append(operand)
        return Expr(INPUT, operand.value.type.element, position=self._ins.index(operand))

    def _computed(self, read: Operand, producer: StructuredOp) -> Expr:
        """The producer's payload, at the element of its result that `read` reads."""
        loops = _solved_for_loops(producer.maps[-1], read.map)

        def reread(node: Expr) -> Expr:
            operand = producer.operand_of(node) if node.op != CAPTURE else None
            if operand is None:
                return node
            results = tuple(index.substituted(loops) for index in operand.map.results)
            return self._element(Operand(operand.value, AffineMap(read.map.loop_count, results)))

        return transform(producer.yields, reread)[0]


def _solved_for_loops(first: AffineMap, second: AffineMap) -> list[AffineExpr]:
    """For each loop of the first map, the second's index on the axis that the loop indexes, or 0 if there is none."""
    indices = {own.loop: other for own, other in zip(first.results, second.results)}
    return [indices.get(loop, ZERO) for loop in range(first.loop_count)]


def _through_unit_axes(read: Operand, source: Value) -> Operand:
    """The same element, read from before a reshape that only adds or removes axes of extent 1."""
    indices = iter([index for index, extent in zip(read.map.results, read.value.type.shape) if extent != 1])
    results = tuple(ZERO if extent == 1 else next(indices) for extent in source.type.shape)
    return Operand(source, read.map._replace(results=results))


def _transposed_reduction(plan: Plan, op: StructuredOp, definers: Mapping[Value, Step]) -> StructuredOp | None:
    """transpose(reduction into init)  ->  that reduction with its output's axes permuted, into transpose(init)"""
    read = op.operand_of(op.yields[0])
    step = definers.get(read.value) if read else None
    if not read or not isinstance(step, Linalg) or read.whole_loops is None:
        return None
    reduction = step.op
    init = _transposed_init(plan, op, Operand(reduction.outputs[0], read.map), definers)
    loops = _solved_for_loops(read.map, reduction.maps[-1])
    output_map = AffineMap(reduction.loop_count, tuple(index.substituted(loops) for index in op.maps[-1].results))
    return reduction.with_operands([*reduction.ins, Operand(init, output_map)])


def _transposed_init(plan: Plan, transpose: StructuredOp, init: Operand, definers: Mapping[Value, Step]) -> Value:
    """The transposed init, made by one op from what the init's own producer reads. Two transposes may cancel."""
    if init.value not in definers:
        raise Refusal("payload", "the init of the reduction would need a transpose of its own")
    moved = StructuredOp.of([init], transpose.outs, transpose.iterators, input_leaves([init]))
    moved = _Substitution(moved, definers).op()
    source, output = moved.operand_of(moved.yields[0]), moved.outs[0]
    if source and source.map == output.map and source.value.type == output.value.type:
        return source.value
    if not (results := convert(plan, moved, WITHOUT_COPIES)):
        raise Refusal("filtered", "no op that may be written gives the init")
    return results[0]
