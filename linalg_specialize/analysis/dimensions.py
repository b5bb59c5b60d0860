"""Sorts an op's loops into the roles that they have in a contraction or a convolution."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence

from ..ir.affine import AffineMap
from ..ir.structured import StructuredOp
from ..records import NamedTuple

Loops = tuple[int, ...]


class ContractionDims(NamedTuple):
    batch: Loops
    m: Loops
    n: Loops
    k: Loops


class ConvolutionDims(NamedTuple):
    """`output_image`, `filter_loop`, `strides` and `dilations` are paired by position."""

    batch: Loops
    output_image: Loops
    output_channel: Loops
    filter_loop: Loops
    input_channel: Loops
    depth: Loops
    strides: Loops
    dilations: Loops


class _Convolved(NamedTuple):
    """An axis of the image that is indexed by `position * stride + offset * dilation`, for two loops."""

    position: int
    offset: int
    stride: int
    dilation: int


def _sorted(loops: Iterable[int]) -> Loops:
    return tuple(sorted(loops))


def _sole_loops(indexing: AffineMap) -> set[int]:
    """The loops that are a whole result of the map, and part of no other."""
    mentions = Counter(loop for result in indexing.results for loop in result.loops)
    return {loop for result in indexing.results if (loop := result.loop) is not None and mentions[loop] == 1}


def contraction_roles(maps: Sequence[AffineMap], reductions: Iterable[int]) -> ContractionDims:
    """The roles of the loops of a left input, a right input and an output. Any role may be empty."""
    lhs, rhs, output = map(_sole_loops, maps)
    summed = set(reductions)
    output -= summed
    return ContractionDims(
        batch=_sorted(lhs & rhs & output),
        m=_sorted((lhs & output) - rhs),
        n=_sorted((rhs & output) - lhs),
        k=_sorted(lhs & rhs & summed),
    )


def infer_contraction_dims(subject: StructuredOp | Sequence[AffineMap]) -> ContractionDims | None:
    """The batch, m, n and k loops of an op, or of its three maps. None if m, n or k is empty."""
    if isinstance(subject, StructuredOp):
        if (len(subject.inputs), len(subject.outputs)) != (2, 1):
            return None
        dims = contraction_roles(subject.maps, subject.reduction_loops)
    elif len(subject) == 3 and (kept := subject[2].projection()) is not None:
        dims = contraction_roles(subject, set(range(subject[2].loop_count)) - set(kept))
    else:
        return None
    return dims if dims.m and dims.n and dims.k else None


def windows(image: AffineMap) -> list[dict[int, int]]:
    """The two loops and their factors, for each result that is a sum of two loops used nowhere else."""
    mentions = Counter(loop for result in image.results for loop in result.loops)
    sums = [result.coefficients or {} for result in image.results]
    return [terms for terms in sums if len(terms) == 2 and all(mentions[loop] == 1 for loop in terms)]


def convolution_roles(op: StructuredOp) -> ConvolutionDims:
    """The roles of the loops, with the first input as the image and the second as the filter."""
    image, kernel, output = op.maps[0], _sole_loops(op.maps[1]), _sole_loops(op.maps[-1])
    summed = set(op.reduction_loops)
    plain = _sole_loops(image)
    output -= summed
    convolved = sorted(
        _Convolved(position, offset, stride=terms[position], dilation=terms[offset])
        for terms in windows(image)
        for position in terms.keys() & output
        for offset in terms.keys() & kernel & summed
    )
    return ConvolutionDims(
        batch=_sorted((plain & output) - kernel),
        output_image=tuple(axis.position for axis in convolved),
        output_channel=_sorted((kernel & output) - image.loops),
        filter_loop=tuple(axis.offset for axis in convolved),
        input_channel=_sorted(plain & kernel & summed),
        depth=_sorted(plain & kernel & output),
        strides=tuple(axis.stride for axis in convolved),
        dilations=tuple(axis.dilation for axis in convolved),
    )


def infer_convolution_dims(op: StructuredOp) -> ConvolutionDims | None:
    """The loops of a convolution or a pooling op. None if no loop is convolved."""
    if not has_convolution_operands(op):
        return None
    dims = convolution_roles(op)
    return dims if dims.output_image else None


def has_convolution_operands(op: StructuredOp) -> bool:
    """An image, a filter and one output. Any further inputs are scalars, such as zero points."""
    return len(op.inputs) >= 2 and len(op.outputs) == 1 and not any(value.type.rank for value in op.inputs[2:])
