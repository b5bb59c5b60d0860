"""What kind of op this is. The questions are those of MLIR's linalg interfaces, and take any form of op."""

from __future__ import annotations

from collections.abc import Iterable

from ..catalog.functions import FUNCTIONS
from ..errors import SpecializeError
from ..ir.constant import Constant
from ..ir.payload import EXTRACT, INIT, INPUT, Expr, Value, operations
from ..ir.structured import Operand, StructuredOp
from ..ir.types import element_class
from .answer import no, question
from .dimensions import convolution_roles, has_convolution_operands, windows
from .invariants import require_consistent, require_in_bounds, require_regular
from .patterns import accumulated, added_axes, permutation_between, uncast


def _result(op: StructuredOp) -> Expr:
    """The one value that the payload yields."""
    if op.payload.unreadable:
        raise no(op.payload.unreadable.message)
    if len(op.outputs) != 1:
        raise no(f"it has {len(op.outputs)} outputs, not one")
    return op.yields[0]


def _require_inputs(op: StructuredOp, count: int) -> None:
    if len(op.inputs) != count:
        raise no(f"it has {len(op.inputs)} input(s), not {count}")


def _require_parallel(op: StructuredOp) -> None:
    if op.reduction_loops:
        raise no(f"d{op.reduction_loops[0]} is a reduction loop")
    require_regular(op)


def _require_projections(operands: Iterable[Operand]) -> None:
    for value, indexing in operands:
        if indexing.projection() is None:
            raise no(f"the map of {value.name}, ({indexing.spelled()}), is no projected permutation")


def _moved(op: StructuredOp, *, may_cast: bool = False) -> Operand:
    """The one input, which the payload yields."""
    result = _result(op)
    _require_inputs(op, 1)
    _require_parallel(op)
    if (uncast(result) if may_cast else result).op != INPUT:
        raise no(f"the payload yields {result}, not its input")
    return op.ins[0]


def _require_contraction_body(op: StructuredOp, multiply: str | None, add: str | None) -> None:
    result = _result(op)
    term = accumulated(result)
    if result.op != add or term is None:
        raise no(f"the payload yields {result}, not {add or 'a sum'} of the accumulator and a product")
    if term.op != multiply:
        raise no(f"it accumulates {term}, not {multiply or 'a product'}")
    factors = [uncast(factor) for factor in term.args]
    if sorted((factor.op, factor.position) for factor in factors) != [(INPUT, 0), (INPUT, 1)]:
        raise no(f"the factors are {' and '.join(map(str, factors))}, not the two inputs")


def _require_contraction(op: StructuredOp) -> None:
    _require_inputs(op, 2)
    kind = element_class(_result(op).type)
    if not op.reduction_loops:
        raise no("it has no reduction loop")
    _require_projections(op.operands)
    _require_contraction_body(op, FUNCTIONS["mul"].ops.get(kind), FUNCTIONS["add"].ops.get(kind))


def _require_convolution(op: StructuredOp, allow_no_convolved_dims: bool) -> None:
    if not has_convolution_operands(op):
        raise no("it needs an image, a filter and one output")
    image = op.ins[0]
    plain = sum(result.loop is not None for result in image.map.results)
    if plain + len(windows(image.map)) != len(image.map.results):
        raise no(f"the map of {image.value.name}, ({image.map.spelled()}), is not made of loops and sums of two loops")
    _require_projections([op.ins[1], op.outs[0]])
    dims = convolution_roles(op)
    roles = (dims.batch, dims.output_image, dims.output_channel, dims.filter_loop, dims.input_channel, dims.depth)
    if roleless := set(range(op.loop_count)).difference(*roles):
        raise no(f"the {op.iterators[min(roleless)]} loop d{min(roleless)} has no role in a convolution")
    if not dims.output_image and not allow_no_convolved_dims:
        raise no("no loop is convolved")


@question
def is_contraction(op: StructuredOp) -> None:
    """Whether the op sums products of its two inputs, which may be cast, under projected permutations."""
    _require_contraction(op)


@question
def is_contraction_body(op: StructuredOp, multiply: str, add: str) -> None:
    """Whether the payload is `add(accumulator, multiply(a, b))`, for full op names such as "arith.mulf"."""
    _require_contraction_body(op, multiply, add)


@question
def is_convolution(op: StructuredOp, *, allow_no_convolved_dims: bool = False) -> None:
    """Whether every loop has a role in a convolution. The payload is free, so pooling counts."""
    _require_convolution(op, allow_no_convolved_dims)


@question
def is_copy(op: StructuredOp) -> None:
    """Whether each output element becomes the input element at the same place, unconverted."""
    source = _moved(op)
    if source.map != op.maps[-1] or source.value.type.kind == "scalar":
        raise no(f"{source.value.name} is not read where the output is written")


@question
def is_broadcast(op: StructuredOp) -> tuple[int, ...]:
    """Whether the op adds dimensions to its input. The value is those dimensions of the output."""
    source = _moved(op)
    axes = added_axes(source, op.outs[0])
    if not axes or source.value.type.kind == "scalar":
        raise no(f"the output does not add dimensions to those of {source.value.name}, in their order")
    return axes


@question
def is_transpose(op: StructuredOp) -> tuple[int, ...]:
    """Whether the op reorders its input's dimensions. Output dimension `i` is input dimension `value[i]`."""
    source = _moved(op)
    order = permutation_between(source, op.outs[0])
    if order is None or list(order) == sorted(order):
        raise no(f"the output does not reorder the dimensions of {source.value.name}")
    return order


@question
def is_fill(op: StructuredOp) -> Value | Constant:
    """Whether the op writes one scalar everywhere. The value is that operand, captured value or constant."""
    result = _result(op)
    _require_parallel(op)
    source = op.operand_of(result)
    if source and source.value.type.kind == "scalar":
        return source.value
    if result.literal:
        return result.literal
    raise no(f"the payload yields {result}, which is not one scalar")


def _elementwise(op: StructuredOp, arity: int) -> str:
    result = _result(op)
    _require_inputs(op, arity)
    _require_parallel(op)
    _require_projections(op.operands)
    if len(steps := operations([result])) != 1:
        raise no(f"the payload has {len(steps)} ops, not one")
    if any(arg.op == INIT for arg in result.args):
        raise no("the payload reads the output")
    if extracts := [arg for arg in result.args if arg.op == EXTRACT]:
        raise no(f"the payload also reads a tensor that is no operand, in {extracts[0]}")
    if unread := set(range(arity)) - {arg.position for arg in result.args if arg.op == INPUT}:
        raise no(f"the payload does not read {op.inputs[min(unread)].name}")
    return result.op


@question
def is_elementwise_unary(op: StructuredOp) -> str:
    """Whether the payload is one op on the one input. The value is that op's name."""
    return _elementwise(op, 1)


@question
def is_elementwise_binary(op: StructuredOp) -> str:
    """Whether the payload is one op on the two inputs. The value is that op's name."""
    return _elementwise(op, 2)


@question
def is_elementwise_ternary(op: StructuredOp) -> str:
    """Whether the payload is one op on the three inputs. The value is that op's name."""
    return _elementwise(op, 3)


@question
def can_drop_operands(op: StructuredOp, positions: Iterable[int]) -> None:
    """Whether the other operands still give every loop its extent. Positions count inputs, then outputs."""
    dropped = set(positions)
    if unknown := dropped - set(range(len(op.maps))):
        raise SpecializeError(f"there is no operand {min(unknown)}: the op has {len(op.maps)}, counted from 0")
    kept = [indexing for position, indexing in enumerate(op.maps) if position not in dropped]
    bound = {result.loop for indexing in kept for result in indexing.results}
    if unbound := [loop for loop in range(op.loop_count) if loop not in bound]:
        raise no(f"no other operand gives d{unbound[0]} its extent")


@question
def verify_structured_op(op: StructuredOp) -> None:
    """Whether the operands, maps, iterators and payload agree in their counts, types and static extents."""
    require_consistent(op)
    require_in_bounds(op)


@question
def verify_contraction_interface(op: StructuredOp) -> None:
    """Whether the op is consistent, and a contraction."""
    require_consistent(op)
    _require_contraction(op)


@question
def verify_convolution_interface(op: StructuredOp) -> None:
    """Whether the op is consistent, and a convolution."""
    require_consistent(op)
    _require_convolution(op, allow_no_convolved_dims=False)


@question
def verify_fill_interface(op: StructuredOp) -> None:
    """Whether the op is consistent, and writes its one input, a bare scalar, to all of its one output."""
    require_consistent(op)
    source = _moved(op, may_cast=True).value
    if source.type.kind != "scalar":
        raise no(f"its input {source.name} is no bare scalar")
