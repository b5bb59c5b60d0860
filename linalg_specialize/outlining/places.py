"""Where ops may become a call, and where its function goes."""

from __future__ import annotations

from collections.abc import Iterable

from ..composites.composite import NAME, PREFIX
from ..graph.functions import header_of
from ..graph.nodes import Block, Gap
from ..kernels.memo import Kernels

_CONTROL_FLOW = ("scf.", "affine.")
_CALLERS = ("func.func", "util.func")


class Places:
    """`library_code` has where each function starts that is an implementation, or that one needs."""

    def __init__(self, kernels: Kernels, library_code: Iterable[int]) -> None:
        self._kernels = kernels
        self._is_tagged = dict.fromkeys(library_code, True)  # by where the function starts

    def is_tagged(self, block: Block) -> bool:
        """Whether it is within a composite's function, or within library code."""
        function = block.region.function
        if function and function.start not in self._is_tagged:
            header = header_of(self._kernels.source, self._kernels.attributes, function)
            self._is_tagged[function.start] = header is not None and PREFIX + NAME in header.attributes
        return function is not None and self._is_tagged[function.start]


def obstacle_to_calls(block: Block) -> str | None:
    """Why no call can stand in the block."""
    function = block.region.function
    if function is None or function.plain_name not in _CALLERS:
        return f"it is in no {' or '.join(_CALLERS)}"
    owner: Gap | None = block.region.owner
    while owner is not function:
        if owner is None:
            return "it is within braces that belong to no op"
        if not owner.plain_name.startswith(_CONTROL_FLOW):  # any other op may hide the symbols around it
            return f"it is within {owner.plain_name}, where a call may not be able to stand"
        owner = owner.block.region.owner
    return "its function is within another" if function.block.region.function else None
