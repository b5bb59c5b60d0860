"""What a call means in a release: the structured op that MLIR would generalize it to."""

from __future__ import annotations

from ..ir.affine import AffineExpr, AffineMap, dim, total
from ..ir.payload import INIT, INPUT, Expr, Payload
from ..ir.reason import Refusal
from ..ir.structured import PARALLEL, REDUCTION, StructuredOp
from .entry import Call
from .formula import OUTPUT, Subscript
from .functions import FUNCTIONS, apply, cast
from .notation import Expression


def expand(call: Call, release: int) -> StructuredOp:
    """The meaning of a call. Attributes that the release ignores are ignored, so relying on one fails the proof."""
    maps = maps_of(call, release)
    iterators = _iterators(call, maps, release)
    return StructuredOp(call.inputs, call.outputs, maps, iterators, call.body or _payload(call, release))


def _iterators(call: Call, maps: tuple[AffineMap, ...], release: int) -> tuple[str, ...]:
    if call.op.form == "generic":
        return call.iterators
    if call.op.name == "elementwise":
        return (PARALLEL,) * call.outputs[0].type.rank
    numbers = call.op.loop_numbers(release)
    if numbers:
        loop_count, kept = len(numbers), frozenset(numbers[axis.loop] for axis in call.op.formula.output)
    else:  # a formula with `[...]` lists no loops
        loop_count, kept = maps[-1].loop_count, maps[-1].loops
    return tuple(PARALLEL if loop in kept else REDUCTION for loop in range(loop_count))


def maps_of(call: Call, release: int) -> tuple[AffineMap, ...]:
    if call.maps is not None and call.op.takes_maps(release):
        return call.maps
    if call.op.older_loops and release in call.op.older_loops.releases:
        return tuple(indexing.renumbered(call.op.loop_numbers(release)) for indexing in default_maps(call))
    return default_maps(call)


def default_maps(call: Call) -> tuple[AffineMap, ...]:
    """The maps of a call that has no `indexing_maps`, with loops numbered as in the newest release."""
    rank = call.outputs[0].type.rank
    whole = AffineMap.identity(rank)
    match call.op.indexing:
        case "formula":
            return _formula_maps(call)
        case "identity":
            return (*(whole if value.type.rank else AffineMap(rank, ()) for value in call.inputs), whole)
        case "indexing_maps":
            return (whole,) * (len(call.inputs) + 1)
        case "permutation":
            inverse = sorted(range(len(call.axes)), key=call.axes.__getitem__)
            return AffineMap.of(rank, inverse), whole
        case "added_dimensions":
            return AffineMap.of(rank, (loop for loop in range(rank) if loop not in call.axes)), whole
        case "reduced_dimensions":
            rank = call.inputs[0].type.rank
            kept = AffineMap.of(rank, (loop for loop in range(rank) if loop not in call.axes))
            return (AffineMap.identity(rank),) * len(call.inputs) + (kept,) * len(call.outputs)


def _formula_maps(call: Call) -> tuple[AffineMap, ...]:
    strides, dilations = iter(call.strides), iter(call.dilations)

    def index(axis: Subscript) -> AffineExpr:
        if axis.window is None:
            return dim(axis.loop)
        stride, dilation = (next(strides, 1), next(dilations, 1)) if axis.strided else (1, 1)
        return total([dim(axis.loop).times(stride), dim(axis.window).times(dilation)])

    formula = call.op.formula
    operands = (*formula.inputs.values(), formula.output)
    return tuple(AffineMap(len(call.op.loops), tuple(map(index, axes))) for axes in operands)


def input_count(call: Call) -> int:
    """How many inputs the op takes. Ops with a body of the user's take any number."""
    if call.op.has_body:
        return len(call.inputs)
    return FUNCTIONS[call.kind].arity if call.op.name == "elementwise" else len(call.op.formula.inputs)


def _payload(call: Call, release: int) -> Payload:
    entry, element = call.op, call.outputs[0].type.element
    leaves = {
        name: Expr(INPUT, value.type.element, position=position)
        for position, (name, value) in enumerate(zip(entry.formula.inputs, call.inputs))
    }
    leaves[OUTPUT] = Expr(INIT, element)
    result = _expression(entry.formula.term, leaves, call, release)
    if result.type != element:
        raise Refusal("element-type", f"it does not cast {result.type} to {element} in LLVM {release}")
    return Payload(tuple(value.type.element for value in call.inputs + call.outputs), (result,))


def _expression(term: Expression, leaves: dict[str, Expr], call: Call, release: int) -> Expr:
    if not term.args:
        return leaves[term.name]
    # The formula of linalg.elementwise has three inputs, and a kind may take fewer.
    args = [_expression(arg, leaves, call, release) for arg in term.args if arg.args or arg.name in leaves]
    if term.name not in ("cast", "ucast"):
        return apply(call.kind if term.name == "kind" else term.name, args, release)
    if call.op.skips_cast(term.args[0].name, release):
        return args[0]
    unsigned = term.name == "ucast" or (call.unsigned and release in call.op.unsigned_cast)
    return cast(args[0], call.outputs[0].type.element, release, unsigned=unsigned)
