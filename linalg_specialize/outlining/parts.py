"""What the search needs to know of one op."""

from __future__ import annotations

from typing import Literal

from ..analysis.invariants import require_regular
from ..ir.floats import FLOAT_FORMATS
from ..ir.payload import EXTRACT, GATHER, INIT, LOOP_INDEX, Expr, walk
from ..ir.reason import Refusal
from ..ir.structured import StructuredOp
from ..ir.types import INDEX, bit_width
from ..kernels.kernel import Kernel
from ..ops.elements import Extract, Splat
from ..ops.linalg import Linalg
from ..ops.reshapes import FlatReshape, Reshape
from ..ops.scalars import Scalar
from ..ops.sizes import Cast, Empty, FromElements
from ..ops.softmax import Softmax
from ..proof.real_terms import REAL_OPS
from ..records import NamedTuple
from ..terms.index_arithmetic import SIZE_TYPES

_FUNCTIONS = {"math.expm1": "exp", "math.log1p": "log", "math.erfc": "erf", "math.rsqrt": "sqrt", "math.powf": "sqrt"}
_COUNTED = ("exp", "log", "tanh", "erf", "sqrt")
_ADDITIONS = ("arith.addf", "arith.subf", "math.fma")
_CASTS = ("arith.extf", "arith.truncf")


class Part(NamedTuple):
    """A view is a reshape, a transpose, a broadcast or a float cast of one value. No composite holds an "other"."""

    kind: Literal["view", "computes", "other"]
    reads: tuple[int, ...] = ()  # the positions of the operands whose elements matter, and of scalars that are no sizes
    functions: tuple[str, ...] = ()  # those of the notation that it may compute, each as often as it does
    broadcasts: bool = False
    reorders: bool = False
    widening: int = 0  # how many bits its elements gain
    is_doubtful: bool = False  # only the extents around it can tell whether it is a view


_OTHER = Part("other")


def part_of(kernel: Kernel) -> Part:
    step = kernel.step
    if step is None or any(each.type.kind == "memref" or each.type.layout for each in step.operands + step.results):
        return _OTHER
    if isinstance(step, Linalg):
        return _structured(step.op, kernel)
    if isinstance(step, Softmax):
        return Part("computes", (kernel.operands.index(step.source),), ("exp", "sum"))
    if isinstance(step, Scalar):
        return _computing(walk([step.expr]), tuple(at for at, each in enumerate(kernel.operands) if each.type != INDEX))
    if isinstance(step, Empty) or (isinstance(step, FromElements) and step.source.type.element in SIZE_TYPES):
        return Part("computes", ())
    if isinstance(step, Splat):
        return Part("view", (0,), broadcasts=True)
    is_of_one_element = isinstance(step, Extract | FromElements) and all(
        set(each.type.shape) <= {1} for each in (step.source, step.result)
    )
    return Part("view", (0,)) if isinstance(step, Reshape | FlatReshape | Cast) or is_of_one_element else _OTHER


def _structured(op: StructuredOp, kernel: Kernel) -> Part:
    try:
        require_regular(op)
    except Refusal:
        return _OTHER
    values = [node.value or (operand.value if (operand := op.operand_of(node)) else None) for node in op.nodes]
    read = {value for value in (*values, *(op.outputs if op.reduction_loops else ())) if value and value.type != INDEX}
    reads = tuple(position for position, operand in enumerate(kernel.operands) if operand in read)
    if view := len(reads) == 1 and _view(op, reads):
        return view
    if any(node.op in (LOOP_INDEX, GATHER) for node in walk(op.yields[:1])):
        return _OTHER
    part = _computing(op.nodes, reads)
    sums = sum(any(node.op in _ADDITIONS and _adds_up(node) for node in walk([update])) for update in op.yields)
    return part._replace(functions=part.functions + ("sum",) * (sums if op.reduction_loops else 0))


def _adds_up(node: Expr) -> bool:
    return any(each.op == INIT for each in walk(node.args))


def _computing(nodes: list[Expr], reads: tuple[int, ...]) -> Part:
    if any(node.args and node.type in FLOAT_FORMATS and node.op not in REAL_OPS for node in nodes):
        return _OTHER
    names = (_FUNCTIONS.get(node.op) or node.op.removeprefix("math.") for node in nodes)
    return Part("computes", reads, tuple(name for name in names if name in _COUNTED))


def _view(op: StructuredOp, reads: tuple[int, ...]) -> Part | None:
    if len(op.yields) != 1 or op.reduction_loops or op.payload.checks:
        return None
    result = leaf = op.yields[0]
    while leaf.op in _CASTS:
        leaf = leaf.args[0]
    widening = bit_width(result.type) - bit_width(leaf.type) if leaf is not result else 0
    if leaf.op == GATHER:  # torch's broadcast to a dynamic shape
        return (
            Part("view", reads, is_doubtful=True)
            if all(each.type in ("index", "i1") for each in walk(leaf.args))
            else None
        )
    operand = op.operand_of(leaf) if leaf.op != INIT else None
    if operand is None or (loops := operand.whole_loops) is None:
        return None
    is_whole = leaf.op != EXTRACT or all(
        op.extents(result.loop) == {extent} != {None}
        for result, extent in zip(operand.map.results, operand.value.type.shape)
        if result.loop is not None
    )
    written = [loop for loop in op.outs[0].whole_loops or () if op.extents(loop) != {1}]
    read = [loop for loop in loops if loop in written]
    reorders = read != [loop for loop in written if loop in read]
    return Part("view", reads, (), len(read) < len(written), reorders, widening, is_doubtful=not is_whole)
