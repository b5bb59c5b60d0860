"""The earlier ops that a window must hold, so that the prover sees what it needs to know about the last."""

from __future__ import annotations

from collections import Counter
from operator import attrgetter

from ..graph.kernels import Kernels
from ..graph.nodes import Op, Variable
from ..steps import DimStep, EmptyStep, FlatReshapeStep, ReshapeStep

_POSITION = attrgetter("position")
_MOST_VIEWS = 64  # of one memref, each of the one before


def sizes_for_extracts(kernels: Kernels, op: Op) -> list[Op]:
    """The `tensor.empty` and `tensor.dim` ops that may show an extracted tensor to have the loops' extents."""
    empties = _definers(kernels, [op], EmptyStep)
    return [*_definers(kernels, empties, DimStep), *empties]


def _definers(kernels: Kernels, users: list[Op], kind: type) -> list[Op]:
    definers = dict.fromkeys(operand.definer for user in users for operand in user.operands)
    return [op for op in definers if op and isinstance(kernels.of(op).step, kind)]


def overlapping_views(kernels: Kernels, op: Op) -> list[Op]:
    """The reshapes that make two operands views of one memref, in which an op may read what it has written."""
    origins = [_origin(kernels, operand) for operand in op.operands]
    counts = Counter(memref for memref, _ in origins)
    return sorted({view for memref, views in origins if counts[memref] > 1 for view in views}, key=_POSITION)


def _origin(kernels: Kernels, variable: Variable) -> tuple[Variable, list[Op]]:
    """What the variable is a view of, and the reshapes between the two."""
    views: list[Op] = []
    while (op := variable.definer) and len(views) < _MOST_VIEWS and isinstance(kernels.of(op).step, ReshapeStep):
        views.append(op)
        variable = op.operands[0]
    return variable, views


def sizes_for_reshape(reshape: Op) -> list[Op]:
    """The ops that were added with a `tensor.reshape`. They show which axes it splits, which it does not say."""
    if not (reshape.is_added and reshape.kernel and isinstance(reshape.kernel.step, FlatReshapeStep)):
        return []
    ops = [op for op in reshape.site.ops if op.precedes(reshape)]
    for op in ops:
        definers = dict.fromkeys(operand.definer for operand in op.operands)
        ops += [each for each in definers if each and each not in ops and _is_shared_helper(each)]
    return sorted(ops, key=_POSITION)


def _is_shared_helper(op: Op) -> bool:
    return op.is_added and op.kernel is not None and not op.kernel.is_linalg and not op.results[0].name
