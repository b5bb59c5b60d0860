"""How a contraction, a convolution or a pooling indexes its operands, in the terms that `layouts.py` searches with."""

from __future__ import annotations

import math
from collections.abc import Sequence

from ..analysis.patterns import uncast
from ..catalog.formula import Subscript
from ..ir.payload import Expr, Value
from ..ir.structured import Operand, StructuredOp
from ..records import NamedTuple

_TYPICAL_DYNAMIC_EXTENT = 64

Choices = dict[int, list[int]]  # the slots that each loop may go into


class Sliding(NamedTuple):
    """An axis of an image that is read at `stride * position + dilation * offset`. Either loop may be missing."""

    axis: int
    position: int | None  # a parallel loop
    offset: int | None  # a reduction loop
    stride: int
    dilation: int


class Role(NamedTuple):
    """How the loops index one of the two shaped inputs, or the output. Axes of extent 1 are left out."""

    value: Value | None  # None for a pooling's window that has yet to be made
    axes: dict[int, int]  # the axis of each loop that has one to itself
    windows: tuple[Sliding, ...] = ()

    @property
    def loops(self) -> set[int]:
        in_windows = (loop for window in self.windows for loop in (window.position, window.offset))
        return {*self.axes, *(loop for loop in in_windows if loop is not None)}

    @property
    def size(self) -> int:
        """An estimate of the number of its elements."""
        shape = self.value.type.shape if self.value else ()
        return math.prod(_TYPICAL_DYNAMIC_EXTENT if extent is None else extent for extent in shape)

    def must_be_transposed(self, wanted: Sequence[Subscript], choices: Choices) -> bool:
        """Whether no choice of slots has its loops in the order of the axes that a catalog op wants."""
        places = {slot: place for place, axis in enumerate(wanted) for slot in (axis.loop, axis.window)}
        reached = 0
        for loop in self.axes:
            reached = min([places[slot] for slot in choices[loop] if places[slot] >= reached], default=len(wanted))
        return self.value is not None and reached == len(wanted) > 0


def factor_operands(op: StructuredOp, factor: Expr) -> list[Operand]:
    """The operand of a factor, then its zero point if it has one. Empty for a factor that computes more."""
    factor = uncast(factor)
    parts = [op.operand_of(uncast(part)) for part in factor.args or [factor]]
    operands = [part for part in parts if part]
    return operands if len(operands) == len(parts) <= 2 else []


def roles_of(op: StructuredOp, inputs: Sequence[Operand]) -> list[Role] | None:
    """The roles of two inputs and of the output. A pooling reads one input, and its window is the second."""
    roles = [_role(op, operand) for operand in inputs]
    if len(inputs) == 1:
        roles.append(_pooling_window(op, image=inputs[0]))
    roles.append(_role(op, op.outs[0]))
    return [role for role in roles if role] if all(roles) else None


def _role(op: StructuredOp, operand: Operand) -> Role | None:
    """None if the operand is read in a way that no op of the catalog has."""
    axes: dict[int, int] = {}
    windows = []
    for axis, (index, extent) in enumerate(zip(operand.map.results, operand.value.type.shape)):
        all_factors = index.coefficients
        if all_factors is None or any(factor < 1 for factor in all_factors.values()):
            return None
        factors = {loop: factor for loop, factor in all_factors.items() if not _runs_once(op, loop)}
        is_bare_loop = index.loop is not None
        if not factors and (extent == 1 or is_bare_loop):
            continue  # an axis of extent 1
        only_loop = min(factors) if list(factors.values()) == [1] else None
        if only_loop is not None and (is_bare_loop or _covers(op, only_loop, extent)):
            axes[only_loop] = axis
        elif window := _window(op, axis, factors):
            windows.append(window)
        else:
            return None
    role = Role(operand.value, axes, tuple(windows))
    repeats_a_loop = sum(len(index.loops & role.loops) for index in operand.map.results) != len(role.loops)
    is_slice = bool(windows) and not any(operand.map.results[window.axis].terms for window in windows)
    return None if repeats_a_loop or is_slice or operand.value.type.kind == "scalar" else role


def _window(op: StructuredOp, axis: int, factors: dict[int, int]) -> Sliding | None:
    """The window of an index with these factors of its loops. None if two of the loops are of one kind."""
    positions = [loop for loop in factors if loop not in op.reduction_loops]
    offsets = [loop for loop in factors if loop in op.reduction_loops]
    if len(positions) > 1 or len(offsets) > 1:
        return None
    position, stride = (positions[0], factors[positions[0]]) if positions else (None, 1)
    offset, dilation = (offsets[0], factors[offsets[0]]) if offsets else (None, 1)
    return Sliding(axis, position, offset, stride, dilation)


def _runs_once(op: StructuredOp, loop: int) -> bool:
    return op.extents(loop) - {None} == {1}


def _covers(op: StructuredOp, loop: int, extent: int | None) -> bool:
    return extent is not None and extent in op.extents(loop)


def _pooling_window(op: StructuredOp, image: Operand) -> Role | None:
    """The input that spans just the reduction loops. If there is none, a new tensor can stand in, but no memref."""
    summed = [loop for loop in op.reduction_loops if not _runs_once(op, loop)]
    for operand in op.ins:
        role = _role(op, operand) if operand != image else None
        if role and not role.windows and role.loops == set(summed):
            return role
    return Role(None, {loop: axis for axis, loop in enumerate(summed)}) if op.is_on_plain_tensors else None
