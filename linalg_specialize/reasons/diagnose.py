"""Works out why an op stayed. It runs only when someone asks, so it can afford to try other options."""

from __future__ import annotations

from copy import copy

from ..analysis.patterns import read_while_written
from ..gate.proved import Attempt, Proved, attempt
from ..gate.window import View
from ..ir.payload import EXTRACT, operations, walk
from ..ir.reason import Reason, Refusal
from ..ir.scalar_ops import ROUNDING_MODES
from ..ir.structured import Operand, StructuredOp
from ..ops.linalg import Linalg
from ..options.choices import Options
from ..options.filters import NO_FILTERS
from ..planning.plan import calls_of
from ..rules.one_op import rewrite_alone, simplified
from ..rules.softmax_expansion import expand_softmax
from .functions import why_no_function
from .near_miss import nearest_miss
from .parallel import parallel_obstacle
from .reductions import reduction_obstacle
from .remedies import with_remedy


def diagnose(failed: Attempt, options: Options) -> Reason:
    """The most useful reason: an option that is in the way, or else what keeps the op from being a named one."""
    view, step = failed.view, failed.view.steps[-1]
    if reason := _filters_obstacle(failed, options) or failed.reason:
        return reason
    if not isinstance(step, Linalg):  # a softmax that was to be expanded
        return failed.objection or Reason("filtered", "the filters rule out linalg.generic")
    if reason := _one_to_one_obstacle(view, options) or _hazard(view, step, options):
        return reason
    try:
        reason = _extract_obstacle(failed, step.op) or _objection(failed)
        if reason is None:
            op, _ = simplified(step.op, view.used, options.fastmath)
            reason = _obstacle(op, view, options)
    except Refusal as refusal:
        reason = refusal.reason
    return with_remedy(reason, view, options)


def _filters_obstacle(failed: Attempt, options: Options) -> Reason | None:
    """Names the patterns that rule out what it would become without any filters."""
    filters = options.filters
    if filters == NO_FILTERS or (failed.reason and failed.reason.code != "filtered"):
        return None
    rule = rewrite_alone if isinstance(failed.view.steps[-1], Linalg) else expand_softmax
    unfiltered = attempt(rule, failed.view, options._replace(filters=NO_FILTERS)).proved
    calls = calls_of(unfiltered.replacement) if unfiltered else []
    needs = [f"{call.name}, which {filters.objector(call)} rules out" for call in calls if not filters.allows(call)]
    return Reason("filtered", f"it needs {', and '.join(dict.fromkeys(needs))}") if needs else None


def _one_to_one_obstacle(view: View, options: Options) -> Reason | None:
    proved = options.one_to_one and attempt(rewrite_alone, view, options._replace(one_to_one=False)).proved
    if proved and proved.main_step:
        return Reason("one-to-one", f"{proved.main_step.name} needs added ops, which --one-to-one rules out")
    return None


def _hazard(view: View, step: Linalg, options: Options) -> Reason | None:
    """What rules out an op that would compute the same elements, if there is such an op."""
    if len(step.op.reduction_loops) > 1 and "reassoc" not in options.fastmath:
        reordered = attempt(rewrite_alone, view, options._replace(fastmath=options.fastmath | {"reassoc"})).proved
        if reordered and reordered.main_step:
            problem = f"{reordered.main_step.name} would combine its elements in another order, and round differently"
            return Reason("reduction-order", f"{problem}; --fastmath reassoc would convert it")
    if overlap := _overlap(view, step):
        ins = [Operand(copy(value), indexing) for value, indexing in step.op.ins]
        apart = Linalg(step.op.with_operands([*ins, *step.op.outs]))
        if attempt(rewrite_alone, view._replace(steps=(apart,), storage={}), options).proved:
            return Reason("operands", f"{overlap}, and the loops might change their order")
    careless = view._replace(style=view.style._replace(listing=()))
    if proved := attempt(rewrite_alone, careless, options._replace(readers=())).proved:
        try:
            Proved(view, proved.replacement, options)
        except Refusal as refusal:
            return refusal.reason
    return None


def _overlap(view: View, step: Linalg) -> str | None:
    if buffer := read_while_written(step.op):
        return f"{buffer.name} is read while it is written"
    return f"{' and '.join(map(str, view.storage))} may overlap" if view.storage else None


def _extract_obstacle(failed: Attempt, op: StructuredOp) -> Reason | None:
    """Names a tensor.extract that cannot become an operand, as the tensor's extents may not be those of the loops."""
    for node in walk(op.yields):
        if node.op == EXTRACT and node.value:
            extents = [op.extents(loop) | {extent} for loop, extent in zip(node.loops, node.value.type.shape)]
            is_dynamic = any(None in each for each in extents)
            is_mismatched = any(len(each - {None}) > 1 for each in extents)
            # Static extents that differ stop the rule. Dynamic ones get as far as the prover.
            is_the_cause = is_dynamic if failed.objection else is_mismatched
            if is_the_cause:
                problem = f"it extracts from {node.value.name}, whose extents may not be those of its loops"
                return Reason("shape", problem)
    return None


def _objection(failed: Attempt) -> Reason | None:
    return failed.objection and Reason("unproved", f"its rewrite could not be proved: {failed.objection.message}")


def _obstacle(op: StructuredOp, view: View, options: Options) -> Reason:
    """What in the op itself keeps it from being a named or category op."""
    for node in operations(op.yields):
        if node.detail in ROUNDING_MODES:
            return Reason("rounding-mode", f"{node} has a rounding mode, and named ops round to nearest")
    miss = nearest_miss(op, options)
    if miss and miss.code == "mode":
        return miss
    if len(op.outputs) > 1:
        return _results_obstacle(op)
    return reduction_obstacle(op, miss) if op.reduction_loops else parallel_obstacle(op, miss, view, options)


def _results_obstacle(op: StructuredOp) -> Reason:
    count = len(op.outputs)
    has = f"it writes {count} buffers" if op.outputs[0].type.kind == "memref" else f"it has {count} results in use"
    lack = why_no_function(op)
    return Reason("several-results", f"{has}, and {lack.problem if lack else 'a named or category op has one'}")
