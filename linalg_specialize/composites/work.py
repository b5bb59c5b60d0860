"""How much arithmetic a composite's formula has."""

from __future__ import annotations

import math
from collections.abc import Sequence

from ..ir.types import Type
from .composite import REDUCTIONS, Composite, Layout, letters_in


def formula_flops(composite: Composite, layout: Layout, types: Sequence[Type]) -> int | None:
    """Each operation counts once for each value of the indices that it depends on. None if an extent is dynamic."""
    extents: dict[str, int] = {}
    for word, type in zip(layout.words, types):
        for letter in set(word):
            own = [extent for each, extent in zip(word, type.shape) if each == letter]
            if None not in own:
                extents[letter] = math.prod(extent or 0 for extent in own)
    if not extents.keys() >= set("".join(layout.words)):
        return None
    total = 0
    for line, expression in composite.lines.items():
        for part in (each for each in expression.parts() if each.args):
            letters = letters_in(part.args[0] if part.name in REDUCTIONS else part, composite.indices, line)
            total += math.prod(extents.get(letter, 1) for letter in letters) if letters else 0
    return total
