"""What raising needs to know of an op before it tries a rule."""

from __future__ import annotations

from typing import Literal

from ..analysis.invariants import require_regular
from ..ir.payload import EXTRACT, INIT, LOOP_INDEX, Expr, walk
from ..ir.reason import Refusal
from ..ir.scalar_ops import CONVERSIONS
from ..ir.structured import StructuredOp
from ..ir.types import bit_width, element_class
from ..kernels.kernel import Kernel, LinalgKernel
from ..ops.linalg import Linalg
from ..ops.reshapes import Reshape
from ..options.choices import Options
from ..records import NamedTuple

Kind = Literal["unit reshape", "reshape", "move", "widening", "elementwise", "reduction", "other"]


class Traits(NamedTuple):
    """The kind of an op, and what it reads.

    A move is a copy, a transpose, a broadcast or a fill. A widening only casts to types that are no narrower.
    Raising leaves the "other" kind alone.
    """

    kind: Kind
    scalar_ops: frozenset[str] = frozenset()  # those behind the first result
    last_op: str = ""  # the scalar op that gives the first result
    reads: tuple[int, ...] = ()  # the positions of the operands whose elements the first result depends on
    repeats: tuple[int, ...] = ()  # those of them whose elements it reads more than once
    init: int | None = None  # the position of the first output


def traits_of(kernel: Kernel, options: Options) -> Traits:
    step = kernel.step
    if isinstance(step, Reshape) and step.source.type.kind == "tensor" and not step.source.type.layout:
        before, after = ([extent for extent in value.type.shape if extent != 1] for value in (step.source, step.result))
        return Traits("unit reshape" if before == after else "reshape", reads=(0,))
    is_in_doubt = isinstance(kernel, LinalgKernel) and kernel.meaning.doubt
    if not isinstance(step, Linalg) or is_in_doubt or not _may_be_raised(step.op, options):
        return Traits("other")
    op = step.op
    nodes = walk(op.yields[:1])
    computed = [node for node in nodes if node.args]
    position = kernel.operands.index
    reads = [read for read in map(op.operand_of, nodes) if read and read.value.type.kind == "tensor"]
    long_loops = {loop for loop in range(op.loop_count) if op.extents(loop) != {1}}
    repeated = [read for read in reads if read.whole_loops is None or not long_loops <= read.map.loops]
    return Traits(
        kind=_kind(op, computed),
        scalar_ops=frozenset(node.op for node in computed),
        last_op=op.yields[0].op,
        reads=tuple(dict.fromkeys(position(read.value) for read in reads)),
        repeats=tuple(position(read.value) for read in repeated),
        init=position(op.outputs[0]),
    )


def _may_be_raised(op: StructuredOp, options: Options) -> bool:
    try:
        require_regular(op)
    except Refusal:
        return False
    is_plain = not any(node.op in (LOOP_INDEX, EXTRACT) for node in walk(op.yields[:1]))
    is_one_result = len(op.outputs) == 1 or bool(op.reduction_loops)  # torch's maximum comes with its position
    return op.is_on_plain_tensors and is_plain and is_one_result and not (options.keep_flags and op.payload.flags)


def _kind(op: StructuredOp, computed: list[Expr]) -> Kind:
    if op.reduction_loops:
        return "reduction"
    if not computed and op.yields[0].op != INIT:
        return "move"
    return "widening" if computed and all(map(_widens, computed)) else "elementwise"


def _widens(node: Expr) -> bool:
    types = (node.args[0].type, node.type)
    is_sized = all(element_class(each) in ("float", "int", "bool") for each in types)
    return node.op in CONVERSIONS and is_sized and bit_width(types[0]) <= bit_width(types[1])
