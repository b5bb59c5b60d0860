"""The folds of `--canonicalize` that break an op which the tool writes, and the releases that have them.

A generic in the same place is left alone. `gate/folds.py` looks for their triggers.
"""

from __future__ import annotations

from collections.abc import Container

from ..records import NamedTuple
from .releases import RELEASES, since, until


class Fold(NamedTuple):
    releases: Container[int]
    is_silent: bool  # or else the folded program is invalid
    harm: str


# copy {cast_unsigned} ins(x) outs(fill)  ->  copy ins(x) outs(the fill's init)
COPY_OVER_FILL = Fold(RELEASES, True, "an unsigned linalg.copy over a fill becomes signed")
# copy ins(fill(v))  ->  fill(v)
UNSIGNED_COPY_OF_FILL = Fold(until(21), True, "an unsigned linalg.copy of a fill becomes a signed fill")
COPY_OF_FILL = Fold(RELEASES, False, "a linalg.copy that casts a fill loses its cast")
# extract(fill(v))  ->  v,  and copy(fill(v))  ->  fill(v), where the fill is what a casting copy has become
CAST_OF_FILL_SKIPPED = Fold(RELEASES, True, "a cast of a fill is lost where the result is extracted or cast again")
# insert_slice(pad(x, v), fill(v))  ->  insert_slice(x, fill(v)), at an offset that ignores the strides
PAD_INTO_FILL = Fold(RELEASES, True, "a pad that is inserted into a fill with strides lands in the wrong place")
# concat(fill(v), fill(v))  ->  fill(v), of the type that the operands imply
CONCAT_OF_FILLS = Fold(since(20), False, "a concat of fills gets another type")
# transpose(transpose(x))  ->  x
TRANSPOSE_OF_TRANSPOSE = Fold(RELEASES, False, "two transposes that cancel lose an encoding")

# dim(expand_shape(x))  ->  dim(x) / the other extents of its group, as if they were static
DIM_OF_EXPANSION = Fold(until(20), True, "the size of an axis that was split into two dynamic ones is miscomputed")
# collapse_shape(expand_shape(x))  ->  expand_shape(x)
COLLAPSE_OF_DYNAMIC_SPLIT = Fold(until(20), False, "a collapse of two dynamic axes that were one is invalid")
COLLAPSE_OF_CONSTANT_SIZE = Fold(since(23), False, "a collapse of an expansion with a constant size is invalid")
# A `?` that another operand shows to be static is replaced. A generic that only copies is erased before that.
COPY_INTO_ENCODING = Fold((21, 22), False, "a linalg.copy into a tensor of dynamic shape loses its encoding")

# softmax ins(cast(x)) outs(o)  ->  softmax ins(x) outs(o), which cannot be decomposed if only one is static
SOFTMAX_OF_CAST = Fold(RELEASES, False, "a linalg.softmax with one static and one dynamic operand cannot be lowered")

# The named ops that become a fill, or pass one on.
FILL_CARRIERS = ("linalg.fill", "linalg.copy", "linalg.transpose")
