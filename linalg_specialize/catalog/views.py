"""The types that MLIR's verifier demands of `collapse_shape` and `expand_shape`."""

from __future__ import annotations

import math
import re
from collections.abc import Sequence
from itertools import pairwise

from ..ir.reason import Refusal
from ..ir.types import Shape, Type
from .releases import COLLAPSE_IGNORES_UNIT_STRIDES

Groups = tuple[tuple[int, ...], ...]
_LARGEST_EXTENT = 2**63 - 1
_STRIDED = r"strided<\[(?P<strides>[\d?, ]*)\](?P<offset>, offset: [\d?]+)?>"


def collapsed_shape(shape: Shape, groups: Groups) -> Shape:
    """The shape after a collapse. The groups must list the axes in order; with none, all extents must be 1."""
    listed = [axis for group in groups for axis in group]
    fits = (all(groups) and listed == list(range(len(shape)))) if groups else set(shape) <= {1}
    if not fits:
        raise Refusal("shape", f"the groups {[list(group) for group in groups]} do not fit its axes")
    extents = [[shape[axis] for axis in group] for group in groups]
    return tuple(None if None in each else _product([extent or 0 for extent in each]) for each in extents)


def _product(extents: list[int]) -> int:
    """One extent with only 1s beside it stays what it is, which may be a hole."""
    long = [extent for extent in extents if extent != 1]
    return long[0] if len(long) == 1 else math.prod(long)


def has_two_dynamic_axes(shape: Shape, groups: Groups) -> bool:
    """Whether some group has two dynamic axes. MLIR 19 to 22 verify an expansion into one, and crash on lowering it."""
    return any(sum(shape[axis] is None for axis in group) > 1 for group in groups)


def collapsed_type(type: Type, groups: Groups, release: int) -> Type:
    """The type after a collapse. Refuses where its layout is not certain, or the elements may not be adjacent."""
    shape = collapsed_shape(type.shape, groups)
    if any(extent and extent > _LARGEST_EXTENT for extent in shape):
        raise Refusal("shape", f"collapsing {type} would give an extent that MLIR cannot hold")
    if not type.layout:
        return type._replace(shape=shape)
    uncertain = Refusal("shape", f"the layout or encoding of {type} keeps its axes from being collapsed")
    strided = re.fullmatch(_STRIDED, type.layout)
    if type.kind != "memref" or not strided:
        raise uncertain
    strides = [int(stride) if stride.isdigit() else None for stride in strided["strides"].split(", ")]
    offset = strided["offset"] or ""
    is_identity = strides == [1] and offset in ("", ", offset: 0")  # some releases take it for no layout
    if len(strides) != type.rank or is_identity:
        raise uncertain
    kept = []
    for group in groups:
        long_axes = [axis for axis in group if type.shape[axis] != 1]
        innermost = long_axes[-1] if long_axes else group[0]
        # Which axis gives the stride depends on whether the extent of the innermost one is 1.
        is_stride_unknown = type.shape[innermost] is None and innermost != group[0]
        kept.append(None if is_stride_unknown else strides[innermost])
        if not _are_adjacent(type.shape, strides, long_axes):
            raise uncertain
        if release not in COLLAPSE_IGNORES_UNIT_STRIDES and _looks_scattered(type.shape, strides, group, kept[-1]):
            raise uncertain
    listed = ", ".join("?" if stride is None else str(stride) for stride in kept)
    return type._replace(shape=shape, layout=f"strided<[{listed}]{offset}>")


def strides_of(type: Type) -> list[int | None]:
    """The stride of each axis of a memref, and last its offset. A dynamic one is None."""
    if not type.layout:
        later = (type.shape[axis + 1 :] for axis in range(type.rank))
        return [*(None if None in extents else math.prod(filter(None, extents)) for extents in later), 0]
    numbers = [None if each == "?" else int(each) for each in re.findall(r"-?\d+|\?", type.layout)]
    return numbers if "offset" in type.layout else [*numbers, 0]


def may_overlap_itself(type: Type) -> bool:
    """Whether the layout of a memref may give two elements one address. Dynamic strides are assumed not to."""
    if type.kind != "memref" or not type.layout.startswith(("strided<", "affine_map<")):
        return False
    strided = re.fullmatch(_STRIDED, type.layout.replace("-", ""))
    if not strided:
        return True
    axes = zip(strided["strides"].split(", "), type.shape)
    reach = 1
    for stride, extent in sorted(
        (int(stride), extent or 2) for stride, extent in axes if stride.isdigit() and extent != 1
    ):
        if stride < reach:
            return True
        reach += stride * (extent - 1)
    return False


def _are_adjacent(shape: Shape, strides: Sequence[int | None], axes: Sequence[int]) -> bool:
    """Whether each axis certainly steps over just the whole of the next."""
    for outer, inner in pairwise(axes):
        extent, stride = shape[inner], strides[inner]
        if extent is None or stride is None or strides[outer] != extent * stride:
            return False
    return True


def _looks_scattered(shape: Shape, strides: Sequence[int | None], group: Sequence[int], stride: int | None) -> bool:
    """Whether static strides, even of unit axes, contradict the innermost one."""
    for axis in reversed(group[1:]):
        extent = shape[axis]
        stride = None if stride is None or extent is None else stride * extent
        if stride is not None and strides[axis - 1] not in (None, stride):
            return True
    return False
