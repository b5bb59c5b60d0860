"""The earlier ops that a window must hold, so that the prover sees what it needs to know about the last."""

from __future__ import annotations

from operator import attrgetter

from ..graph.nodes import Op
from ..ops.reshapes import FlatReshape
from ..ops.sizes import Dim, Empty
from ..ops.slices import ExtractSlice
from ..ops.step import Step

_POSITION = attrgetter("position")


def sizes_for_extracts(op: Op) -> list[Op]:
    """The ops that may show an extracted tensor to have the loops' extents: what made the operands, and their sizes."""
    makers = [*_definers([op], Empty), *_definers([op], ExtractSlice)]
    return sorted([*_definers(makers, Dim), *makers], key=_POSITION)


def _definers(users: list[Op], definition: type[Step]) -> list[Op]:
    definers = dict.fromkeys(operand.definer for user in users for operand in user.operands)
    return [op for op in definers if op and op.step_if(definition)]


def sizes_for_reshape(reshape: Op) -> list[Op]:
    """The ops that were added with a `tensor.reshape`. They show which axes it splits, which it does not say."""
    if not (reshape.is_added and reshape.step_if(FlatReshape)):
        return []
    ops = [op for op in reshape.site.ops if op.precedes(reshape)]
    for op in ops:
        definers = dict.fromkeys(operand.definer for operand in op.operands)
        ops += [each for each in definers if each and each not in ops and _is_shared_helper(each)]
    return sorted(ops, key=_POSITION)


def _is_shared_helper(op: Op) -> bool:
    return op.is_added and not op.kernel.is_linalg and op.gives_only_new_values
