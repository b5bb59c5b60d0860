"""The earlier ops that a window must hold, so that the prover sees what it needs to know about the last."""

from __future__ import annotations

from operator import attrgetter

from ..graph.nodes import Op
from ..kernels.memo import Kernels
from ..steps import DimStep, EmptyStep, FlatReshapeStep

_POSITION = attrgetter("position")


def sizes_for_extracts(kernels: Kernels, op: Op) -> list[Op]:
    """The `tensor.empty` and `tensor.dim` ops that may show an extracted tensor to have the loops' extents."""
    empties = _definers(kernels, [op], EmptyStep)
    return [*_definers(kernels, empties, DimStep), *empties]


def _definers(kernels: Kernels, users: list[Op], kind: type) -> list[Op]:
    definers = dict.fromkeys(operand.definer for user in users for operand in user.operands)
    return [op for op in definers if op and isinstance(kernels.of(op).step, kind)]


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
