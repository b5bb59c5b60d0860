"""Works out why an op stayed. It runs only when someone asks, so it can afford to try other options."""

from __future__ import annotations

from collections.abc import Iterator

from ..analysis.dimensions import windows
from ..analysis.notation import element
from ..analysis.patterns import accumulated, operands_read, read_while_written
from ..catalog.functions import FUNCTIONS
from ..catalog.releases import CATEGORY_OPS, RELEASES
from ..graph.proofs import Attempt, Proved, attempt
from ..graph.window import View
from ..ir.payload import EXTRACT, INIT, Expr, operations, walk
from ..ir.reason import Reason, Refusal
from ..ir.scalar_ops import COMMUTATIVE, CONVERSIONS, FASTMATH_FLAGS, ROUNDING_MODES
from ..ir.structured import Operand, StructuredOp
from ..ir.types import element_class
from ..matchers.elementwise import applications
from ..options.choices import Options
from ..options.filters import NO_FILTERS, Filters
from ..passes.normalize import hoist_invariants
from ..passes.one_op import rewrite_alone, simplified
from ..passes.plan import Plan, calls_of
from ..passes.softmax_expansion import expand_softmax
from ..steps import FRESH, StructuredStep
from ..syntax.printer import op_name
from .near_miss import nearest_miss

_LOOK_ALIKES = {
    "arith.maxnumf": "not linalg.max: {} drops a NaN operand, which linalg.max passes on",
    "arith.minnumf": "not linalg.min: {} drops a NaN operand, which linalg.min passes on",
    "math.roundeven": "not linalg.round: {} rounds ties to even, and linalg.round rounds them away from zero",
    "math.absi": "not linalg.abs: {} is on integers, and linalg.abs takes only floats",
    "arith.bitcast": "not linalg.copy: {} reinterprets bits, and linalg.copy converts values",
    "arith.ori": "not linalg.add: {} is an addition only on i1",
    "arith.andi": "not linalg.mul: {} is a multiplication only on i1",
    "math.fma": "{} rounds once, where a named op rounds the product and then the sum",
}


def diagnose(failed: Attempt, options: Options) -> Reason:
    view, step = failed.view, failed.view.steps[-1]
    if options.filters != NO_FILTERS and (not failed.reason or failed.reason.code == "filtered"):
        rule = rewrite_alone if isinstance(step, StructuredStep) else expand_softmax
        proved = attempt(rule, view, options._replace(filters=NO_FILTERS)).proved
        if proved and (needs := _filtered_needs(proved, options.filters)):
            return Reason("filtered", f"it needs {', and '.join(needs)}")
    if failed.reason or not isinstance(step, StructuredStep):
        return failed.reason or failed.objection or Reason("filtered", "the filters rule out linalg.generic")

    def converted(other: Options) -> Proved | None:
        return attempt(rewrite_alone, view, other).proved

    if options.one_to_one and (proved := converted(options._replace(one_to_one=False))) and proved.main_step:
        return Reason("one-to-one", f"{op_name(proved.main_step)} needs added ops, which --one-to-one rules out")
    buffer = read_while_written(step.op)
    if buffer and attempt(rewrite_alone, _with_inputs_apart(view, step), options).proved:
        return Reason("operands", f"{buffer.name} is read while it is written, and the loops might change their order")
    try:
        reason = _refuted(failed, step.op) or _obstacle(simplified(step.op, view.used, options.fastmath)[0], options)
    except Refusal as refusal:
        reason = refusal.reason
    for flags, other in _other_options(options):
        if proved := converted(other):
            remedy = flags.replace("--fastmath", f"--fastmath {','.join(proved.proof.fastmath)}")
            return reason._replace(message=f"{reason.message}; {remedy} would convert it")
    return reason


def _filtered_needs(unfiltered: Proved, filters: Filters) -> list[str]:
    calls = calls_of(unfiltered.replacement)
    needs = (f"{call.name}, which {filters.objector(call)} rules out" for call in calls if not filters.allows(call))
    return list(dict.fromkeys(needs))


def _refuted(failed: Attempt, op: StructuredOp) -> Reason | None:
    for node in walk(op.yields):
        if node.op == EXTRACT and node.value:
            extents = [op.extents(loop) | {extent} for loop, extent in zip(node.loops, node.value.type.shape)]
            if any(None in each if failed.objection else len(each - {None}) > 1 for each in extents):
                return Reason(
                    "shape", f"it extracts from {node.value.name}, whose extents may not be those of its loops"
                )
    return failed.objection and Reason("unproved", f"its rewrite could not be proved: {failed.objection.message}")


def _with_inputs_apart(view: View, step: StructuredStep) -> View:
    """As if no input were an output too."""
    ins = [Operand(value._replace(name=f"%{FRESH}{value.name}"), indexing) for value, indexing in step.op.ins]
    return view._replace(steps=(step._replace(op=step.op.with_operands([*ins, *step.op.outs])),))


def _other_options(options: Options) -> Iterator[tuple[str, Options]]:
    yield "--emit best", options._replace(emit="best")
    yield "--split-payloads", options._replace(split_payloads=True)
    yield "--emit best --split-payloads", options._replace(emit="best", split_payloads=True)
    fast = options._replace(fastmath=frozenset(FASTMATH_FLAGS))
    yield "--fastmath", fast
    yield "--fastmath --split-payloads", fast._replace(split_payloads=True)
    releases = CATEGORY_OPS if options.emit == "category" else RELEASES
    for emit in dict.fromkeys((options.emit, "best")):
        for release in sorted(releases, key=lambda release: (abs(release - options.target), -release))[1:]:
            flags = f"--target {release}" if emit == options.emit else f"--emit best --target {release}"
            yield flags, options._replace(target=release, emit=emit)


def _obstacle(op: StructuredOp, options: Options) -> Reason:
    steps = operations(op.yields)
    for node in steps:
        if node.detail in ROUNDING_MODES:
            return Reason("rounding-mode", f"{node} has a rounding mode, and named ops round to nearest")
    miss = nearest_miss(op, options)
    if miss and miss.code == "mode":
        return miss
    if len(op.outputs) > 1:
        return Reason("several-results", f"it has {len(op.outputs)} results in use, which no one op gives")
    if op.reduction_loops:
        return _reduction_obstacle(op, miss)
    # Constants and their casts are no obstacle, so they are not counted.
    live = operations(hoist_invariants(Plan(options), op).yields) or steps
    if len(live) > 1:
        return _chain_obstacle(op, live)
    if live and live[0].op not in CONVERSIONS:
        return miss or _function_obstacle(hoist_invariants(Plan(options), op), live[0], options)
    return _movement_obstacle(op, miss, options)


def _chain_obstacle(op: StructuredOp, steps: list[Expr]) -> Reason:
    ops = [node.op for node in steps]
    if ops == ["arith.cmpf", "arith.select"] and steps[0].detail[1:] in ("gt", "ge", "lt", "le"):
        problem = f"not linalg.max or min: {steps[0]} with a select differs on NaN or signed zeros"
        is_unsure = steps[0].detail[0] == "u" and not any(map(op.constant_of, steps[0].args))
        return Reason("payload", problem + ", as neither side is a known constant" * is_unsure)
    if len(steps) == 2 and steps[0].op in CONVERSIONS:
        return Reason("several-ops", f"{steps[0]} comes before {steps[1]}, and elementwise ops do not cast")
    term = accumulated(op.yields[0])
    if (
        len(steps) == 2
        and term
        and term.op in FUNCTIONS["mul"].ops.values()
        and steps[1].op in FUNCTIONS["add"].ops.values()
    ):
        return Reason("several-ops", "not a contraction: it multiplies and adds, but no loop is summed")
    names = ", ".join(op.partition(".")[2] for op in ops[:6]) + (", ..." if len(ops) > 6 else "")
    return Reason("several-ops", f"the payload is a chain of {len(ops)} ops ({names}), and an elementwise op does one")


def _function_obstacle(op: StructuredOp, node: Expr, options: Options) -> Reason:
    kind = element_class(node.type)
    for name, operands in applications(op):
        moved = next((operand for operand in operands if operand.map != op.maps[-1]), op.outs[0])
        what = "a scalar" if FRESH in moved.value.name else element(moved)
        return Reason("maps", f"its payload is {name}, but it reads {what}, which no op here can express")
    if kind == "other":
        return Reason("element-type", f"named and category ops do no arithmetic on {node.type} elements")
    if kind == "bool" and node.op in ("arith.addi", "arith.muli"):
        function = node.op.removeprefix("arith.")[:-1]
        return Reason("payload", f"not linalg.{function}: on i1 that is {FUNCTIONS[function].ops[kind]}, not {node}")
    return Reason("payload", _LOOK_ALIKES.get(node.op, "no named or category op computes {}").format(node))


def _movement_obstacle(op: StructuredOp, miss: Reason | None, options: Options) -> Reason:
    if options.emit == "category":
        return Reason("mode", "it only moves or casts elements, which no category op does")
    result = op.yields[0]
    if miss and miss.code != "payload":
        return miss
    reads = operands_read(op, with_inits=True)
    if not reads or reads[0].map == op.maps[-1] or reads[0].value.type.kind == "scalar":
        return miss or Reason("element-type", f"no named op writes {result} to {op.outputs[0].type}")
    source = reads[0]
    if source.whole_loops is None:
        return Reason("maps", f"it reads {element(source)}, a slice or a pattern that is no transpose or broadcast")
    if result.args:
        return Reason("several-ops", f"it moves {element(source)} and also casts it ({result}); no one op does both")
    if source.unit_axes and source.value.type.layout:
        return Reason(
            "shape", f"the layout or encoding of {source.value.name} keeps its unit axes from being collapsed"
        )
    return Reason("maps", f"it both transposes and broadcasts {element(source)}; no one op does both")


def _reduction_obstacle(op: StructuredOp, miss: Reason | None) -> Reason:
    result, reads = op.yields[0], operands_read(op)
    if not any(node.op == INIT for node in walk([result])):
        return Reason("payload", f"it yields {result} without the accumulator, so each step overwrites the last")
    if result.op == "math.fma":
        return Reason("payload", _LOOK_ALIKES[result.op].format(result))
    written = op.outs[0].whole_loops or ()
    is_plain = len(reads) == len(operations([result])) == 1 and reads[0].map.is_permutation
    if is_plain and tuple(index.loop for index in reads[0].map.results if index.loop in written) != written:
        moves = f"it reduces {element(reads[0])} into {element(op.outs[0])}, which reorders the axes that remain"
        return Reason("maps", f"not linalg.reduce: {moves}")
    if miss:
        return miss
    for read in reads:
        if read.whole_loops is None:
            return _index_obstacle(op, read)
    term = accumulated(result)
    if term is None or result.op not in COMMUTATIVE:
        return Reason(
            "payload", f"not linalg.reduce: {result} is no standard combiner of the accumulator and an element"
        )
    if term.args and term.op not in CONVERSIONS:
        return Reason("several-ops", f"it accumulates {term}, and no one op both computes and reduces that")
    source = f"{', '.join(map(element, reads))} into {element(op.outs[0])}"
    if len(reads) == 1 and len(reads[0].map.loops) < op.loop_count:
        return Reason(
            "maps", f"it reduces {source}, but that operand lacks some loops, so it is no image or whole input"
        )
    return Reason("maps", f"no op of this mode reduces {source}")


def _index_obstacle(op: StructuredOp, read: Operand) -> Reason:
    for axis, index in enumerate(read.map.results):
        if not index.terms and axis not in read.unit_axes:
            return Reason("maps", f"it reads {element(read)}, one fixed slice of {read.value.name}")
        if index.offset:
            return Reason("maps", f"it reads {element(read)}, and no named op has an offset")
    if not windows(read.map):
        return Reason("maps", f"it reads {element(read)}, which is no window and no projected permutation")
    for weights in operands_read(op):
        if (
            weights.value.type.rank
            and weights != read
            and weights.map.loops <= set(op.reduction_loops)
            and op.outputs[0].type.rank > weights.value.type.rank
        ):
            problem = f"the payload reads {element(weights)}, and pooling ops use only their window's shape"
            return Reason("payload", f"not a pooling op: {problem}")
    others = " and ".join(element(operand) for operand in op.ins if operand != read and operand.value.type.rank)
    layout = f"{element(read)}{' with ' if others else ''}{others} into {element(op.outs[0])}"
    return Reason("layout", f"no named convolution or pooling op has the layout {layout}")
