"""Why an op with no reduction loop stayed: for its chain of ops, for its one function, or for how it moves elements."""

from __future__ import annotations

from ..analysis.notation import element
from ..analysis.patterns import accumulated, operands_read
from ..catalog.functions import FUNCTIONS
from ..gate.window import View
from ..ir.payload import NEW, Expr, operations
from ..ir.reason import Reason
from ..ir.scalar_ops import CONVERSIONS
from ..ir.structured import StructuredOp
from ..ir.types import element_class
from ..matchers.elementwise import applications
from ..options.choices import Options
from ..planning.normalize import hoist_invariants
from ..planning.plan import Plan
from .functions import is_extremum, lack_of, why_no_function

_MOST_OPS_LISTED = 6


def parallel_obstacle(op: StructuredOp, miss: Reason | None, view: View, options: Options) -> Reason:
    """`miss` is how it differs from the nearest op, if any is near."""
    # What is computed from constants alone is no obstacle, so it is not counted.
    hoisted = hoist_invariants(Plan(view, options), op)
    steps = operations(hoisted.yields) or operations(op.yields)
    if len(steps) > 1:
        return _chain_obstacle(hoisted, steps)
    if steps and steps[0].op not in CONVERSIONS:
        return miss or _function_obstacle(hoisted, steps[0], options)
    return _movement_obstacle(op, miss, options)


def _chain_obstacle(op: StructuredOp, steps: list[Expr]) -> Reason:
    """The payload has several ops."""
    if len(steps) == 2 and is_extremum(op, steps[1]):
        if any(value.type.kind == "tensor" and value.type.layout for value in op.inputs + op.outputs):
            problem = f"on tensors with an encoding, the sparsifier needs {steps[0]} and its select as they are"
            return Reason("shape", f"not linalg.max or min: {problem}")
        return Reason("payload", str(why_no_function(op)))
    if op.is_on_plain_tensors and (lack := why_no_function(op)):
        return Reason("several-ops", f"{lack.problem}, so its chain of {len(steps)} ops cannot be split")
    if len(steps) == 2 and (of_the_pair := _pair_problem(*steps)):
        return Reason("several-ops", of_the_pair)
    names = [step.op.partition(".")[2] for step in steps[:_MOST_OPS_LISTED]]
    if len(steps) > _MOST_OPS_LISTED:
        names.append("...")
    limit = "an elementwise op does one" if op.is_on_plain_tensors else "only ops on plain tensors can be split"
    return Reason("several-ops", f"the payload is a chain of {len(steps)} ops ({', '.join(names)}), and {limit}")


def _pair_problem(first: Expr, last: Expr) -> str | None:
    """What can be said of a payload of two ops, beyond that they are two."""
    if lack := lack_of(first) or lack_of(last):
        return lack.problem
    if first.op in CONVERSIONS and last.op in CONVERSIONS:
        return f"it casts twice ({first}, then {last}), and linalg.copy casts once"
    if first.op in CONVERSIONS:
        return f"{first} comes before {last}, and elementwise ops do not cast"
    is_multiply_add = first.op in FUNCTIONS["mul"].ops.values() and last.op in FUNCTIONS["add"].ops.values()
    if is_multiply_add and accumulated(last):
        return "not a contraction: it multiplies and adds, but no loop is summed"
    return None


def _function_obstacle(op: StructuredOp, node: Expr, options: Options) -> Reason:
    """The payload is one op, and no cast."""
    if application := next(applications(op), None):
        function, operands = application
        moved = next((operand for operand in operands if operand.map != op.maps[-1]), None)
        if moved is None:
            access = f"writes {element(op.outs[0])}"
        else:
            access = "reads a scalar" if moved.value.name == NEW else f"reads {element(moved)}"
        condition = " without a new buffer" if op.outputs[0].type.kind == "memref" else ""
        forms = " or ".join(options.forms)
        return Reason("maps", f"its payload is {function}, but it {access}, which no {forms} op can do{condition}")
    if element_class(node.type) == "other":
        return Reason("element-type", f"named and category ops do no arithmetic on {node.type} elements")
    return Reason("payload", str(why_no_function(op) or f"no named or category op computes {node}"))


def _movement_obstacle(op: StructuredOp, miss: Reason | None, options: Options) -> Reason:
    """The payload computes nothing, or only casts."""
    if options.emit == "category":
        return Reason("mode", "it only moves or casts elements, which no category op does")
    if miss and miss.code != "payload":
        return miss
    result, reads = op.yields[0], operands_read(op, with_inits=True)
    if not reads or reads[0].map == op.maps[-1] or reads[0].value.type.kind == "scalar":
        return miss or Reason("element-type", f"no named op writes {result} to {op.outputs[0].type}")
    source = reads[0]
    if source.whole_loops is None:
        return Reason("maps", f"it reads {element(source)}, which is no transpose or broadcast of the whole operand")
    if result.args:
        return Reason("several-ops", f"it moves {element(source)} and casts it ({result}), and no single op does both")
    if source.unit_axes and source.value.type.layout:
        problem = f"the layout or encoding of {source.value.name} keeps its unit axes from being collapsed"
        return Reason("shape", problem)
    return Reason("maps", f"it transposes and broadcasts {element(source)}, and no single op does both")
