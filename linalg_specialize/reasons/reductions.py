"""Why an op with a reduction loop stayed."""

from __future__ import annotations

from ..analysis.dimensions import windows
from ..analysis.notation import element
from ..analysis.patterns import accumulated, operands_read
from ..ir.payload import INIT, operations, walk
from ..ir.reason import Reason
from ..ir.scalar_ops import COMMUTATIVE, CONVERSIONS
from ..ir.structured import Operand, StructuredOp
from .functions import lack_of


def reduction_obstacle(op: StructuredOp, miss: Reason | None) -> Reason:
    """`miss` is how it differs from the nearest op, if any is near."""
    result, reads, output = op.yields[0], operands_read(op), op.outs[0]
    if not any(node.op == INIT for node in walk([result])):
        return Reason("payload", f"it yields {result} without the accumulator, so each step overwrites the last")
    if result.op == "math.fma":
        return Reason("payload", str(lack_of(result)))
    only_combines = len(reads) == 1 and len(operations([result])) == 1
    if only_combines and _reorders_kept_axes(reads[0], output):
        problem = f"it reduces {element(reads[0])} into {element(output)}, which reorders the axes that remain"
        return Reason("maps", f"not linalg.reduce: {problem}")
    if miss:
        return miss
    for read in reads:
        if read.whole_loops is None:
            return _index_obstacle(op, read)
    return _payload_obstacle(op) or _operand_obstacle(op, reads)


def _reorders_kept_axes(source: Operand, output: Operand) -> bool:
    written = output.whole_loops or ()
    kept = tuple(index.loop for index in source.map.results if index.loop in written)
    return source.map.is_permutation and kept != written


def _payload_obstacle(op: StructuredOp) -> Reason | None:
    """None if the payload only combines the accumulator with one element, which it may cast."""
    result = op.yields[0]
    term = accumulated(result)
    if term is None or result.op not in COMMUTATIVE:
        problem = f"{result} is no standard combiner of the accumulator and an element"
        return Reason("payload", f"not linalg.reduce: {problem}")
    steps = operations([term])
    is_one_cast = steps == [term] and term.op in CONVERSIONS
    if not steps or is_one_cast:
        return None
    if lack := next(filter(None, map(lack_of, steps)), None):
        return Reason("several-ops", f"{lack.problem}, so what it accumulates cannot be computed beforehand")
    return Reason("several-ops", f"it accumulates {term}, and no single op both computes and reduces that")


def _operand_obstacle(op: StructuredOp, reads: list[Operand]) -> Reason:
    """The payload only accumulates one element, of an operand that is read whole or of a constant."""
    if not reads:
        return Reason("maps", "not linalg.reduce: it accumulates a constant, and no operand")
    source = reads[0]
    if image := next((each for each in op.ins if windows(each.map) and source.value.type.rank), None):
        problem = f"it reduces the window {element(source)}, and never reads the image {image.value.name}"
        return Reason("payload", f"not a pooling op: {problem}")
    reduction = f"{element(source)} into {element(op.outs[0])}"
    if unused := [f"d{loop}" for loop in range(op.loop_count) if loop not in source.map.loops]:
        return Reason("maps", f"not linalg.reduce: it reduces {reduction}, and that input lacks {', '.join(unused)}")
    return Reason("maps", f"no op that may be written reduces {reduction}")


def _index_obstacle(op: StructuredOp, read: Operand) -> Reason:
    """An operand is read through a slice, an offset or a window."""
    for axis, index in enumerate(read.map.results):
        if not index.terms and axis not in read.unit_axes:
            return Reason("maps", f"it reads {element(read)}, one fixed slice of {read.value.name}")
        if index.offset:
            return Reason("maps", f"it reads {element(read)}, and no named op has an offset")
    if not windows(read.map):
        return Reason("maps", f"it reads {element(read)}, where each index must be a loop of its own, or a window")
    for other in operands_read(op):
        if other != read and _is_window(op, other):
            problem = f"the payload reads {element(other)}, and pooling ops use only their window's shape"
            return Reason("payload", f"not a pooling op: {problem}")
    others = [element(operand) for operand in op.ins if operand != read and operand.value.type.rank]
    inputs = f"{element(read)} with {' and '.join(others)}" if others else element(read)
    return Reason("layout", f"no named convolution or pooling op has the layout {inputs} into {element(op.outs[0])}")


def _is_window(op: StructuredOp, operand: Operand) -> bool:
    """Whether it has only reduced axes, as a pooling op's window does, while the output has channels too."""
    return 0 < operand.value.type.rank < op.outputs[0].type.rank and operand.map.loops <= set(op.reduction_loops)
