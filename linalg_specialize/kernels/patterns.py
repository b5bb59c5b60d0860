"""Lets one kernel stand for all ops whose extents have one pattern: which are 0, 1, dynamic, or equal to which.

The other extents become holes. The prover takes those for symbols, and each op's own fill the text that is written.
"""

from __future__ import annotations

import re
from collections.abc import Hashable, Sequence
from itertools import count

from ..ir import affine
from ..ir.payload import Value
from ..ir.types import Hole
from .kernel import LinalgKernel
from .op_text import Words

_SHAPE = re.compile(rb"<((?:(?<=tensor<)|(?<=memref<))(?:(?:[1-9]\d{0,17}|[0?])x)+)")
_NO_HOLES = {b"?": b"?", b"0": b"0", b"1": b"1"}


def without_extents(text: bytes) -> tuple[bytes, Hashable, Words]:
    """An op's text with only the ranks of its types, the pattern of their extents, and the extents."""
    parts = _SHAPE.split(text)  # some text, the `4x8x` of a type, and so on in turn
    shapes = parts[1::2]
    extents = tuple(b"".join(shapes).split(b"x")[:-1])
    places: dict[bytes, object] = dict(_NO_HOLES)
    parts[1::2] = [b"<" + b"x" * shape.count(b"x") for shape in shapes]
    return b"".join(parts), tuple(map(places.setdefault, extents, count())), extents


def is_general(kernel: LinalgKernel, extents: Sequence[bytes]) -> bool:
    """Whether an op is valid, and means the same, with any other extents of its pattern."""
    written, op = kernel.written, kernel.meaning.op
    types = [value.type for value in op.inputs + op.outputs]
    has_result_types = written.is_quoted or written.call.op.has_segments
    results = [output.type for output in op.outputs if output.type.kind == "tensor" and has_result_types]
    own = [b"?" if extent is None else b"%d" % extent for type in types + results for extent in type.shape]
    has_only_own_extents = own == list(extents) and not any(isinstance(key, Value) for key in written.spellings)
    # Bounds depend on the extents where an index is computed, and so may a layout.
    has_plain_indices = all(
        index.loop is not None or index == affine.ZERO for each in op.maps for index in each.results
    )
    is_plain = not (kernel.has_extracts or written.cancels_loops or any(type.layout for type in types))
    return kernel.step is not None and has_only_own_extents and has_plain_indices and is_plain


def make_holes(kernel: LinalgKernel, extents: Sequence[bytes]) -> None:
    """Changes the types of a general kernel that nothing has used yet."""
    holes = {int(each): Hole.of(int(each), extents.index(each)) for each in extents if each not in _NO_HOLES}
    for value in (*kernel.operands, *(kernel.step.results if kernel.step else ())):
        value.type = value.type._replace(
            shape=tuple(extent and holes.get(extent, extent) for extent in value.type.shape)
        )
