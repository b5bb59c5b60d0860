"""Where ops may become a call, and where its function goes."""

from __future__ import annotations

from ..catalog.other_ops import MASK_OP, MODULE_OPS
from ..composites.composite import IMPLEMENTS, NAME, PREFIX
from ..graph.functions import header_of
from ..graph.nodes import Block, Gap
from ..kernels.memo import Kernels

_CALLERS = ("func.func", "util.func")


class Places:
    def __init__(self, kernels: Kernels) -> None:
        self._kernels = kernels
        self._is_tagged: dict[int, bool] = {}  # by where the function starts

    def is_tagged(self, block: Block) -> bool:
        """Whether it is within a composite's function or an implementation."""
        function = block.region.function
        if function and function.start not in self._is_tagged:
            header = header_of(self._kernels.source, self._kernels.attributes, function)
            self._is_tagged[function.start] = header is not None and any(
                PREFIX + key in header.attributes for key in (NAME, IMPLEMENTS)
            )
        return function is not None and self._is_tagged[function.start]

    def obstacle(self, block: Block) -> str | None:
        """Why no call can stand in the block."""
        function = block.region.function
        if function is None or function.plain_name not in _CALLERS:
            return f"it is in no {' or '.join(_CALLERS)}"
        owner: Gap | None = block.region.owner
        while owner is not function:
            if owner is None:
                return "it is within braces that belong to no op"
            if owner.plain_name in (*MODULE_OPS, MASK_OP) or owner.plain_name.endswith((".module", "executable")):
                return f"it is in a {owner.plain_name} within its function"
            owner = owner.block.region.owner
        around = function.block.region
        return "its function is within another" if around.function else None
