"""collapse_shape(expand_shape(x))  ->  x, and the other way round"""

from __future__ import annotations

from collections.abc import Iterator

from ..gate.proved import Replacement
from ..gate.window import View
from ..ops.reshapes import FlatReshape, Reshape
from ..options.choices import Options


def read_through(view: View, options: Options) -> Iterator[Replacement]:
    """The last two steps are the reshapes. Those before them show their dynamic extents to agree."""
    first, second = view.steps[-2:]
    if (
        isinstance(first, Reshape | FlatReshape)
        and isinstance(second, Reshape)
        and first.source.type == second.result.type
    ):
        yield Replacement((), {0: first.source})
