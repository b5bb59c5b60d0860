"""Finds the dynamic sizes of a body among the extents of its arguments."""

from __future__ import annotations

from collections.abc import Mapping

from ..ir.reason import Refusal
from ..ir.types import INDEX
from ..proof.tags import Computation
from ..records import NamedTuple
from ..terms.integers import Integer
from ..terms.tensors import Tensor
from .bodies import Slot


class Recipe(NamedTuple):
    """A number times some extents, each given by an argument and one of its axes."""

    factor: int
    extents: tuple[tuple[int, int], ...]


class Sizes(NamedTuple):
    """`recipes` has one for each size that is made anew, and one for each dynamic axis of each blank."""

    recipes: Mapping[Slot, tuple[Recipe, ...]]
    passed: tuple[Slot, ...]  # the sizes that no tensor gives
    unpassable: int  # how many of those are no `index`, which is all that a call passes


def sizes_of(computation: Computation, outside: Mapping[Slot, Tensor]) -> Sizes:
    """The ops have no defined result unless these sizes are equal, so a recipe is as good as the value."""
    side, arguments, _ = computation
    extents = {
        (place, axis): side.equalities.resolved(tensor.shape[axis])
        for place, tensor in enumerate(arguments)
        for axis, static in enumerate(tensor.type.shape)
        if static is None
    }
    recipes, passed = {}, []
    for slot, tensor in outside.items():
        if slot.kind == "argument":
            continue
        dynamic = [extent for extent, static in zip(tensor.shape, tensor.type.shape) if static is None]
        wanted = [side.integer(tensor.term)] if slot.kind == "size" else map(side.equalities.resolved, dynamic)
        found = [recipe_for(size, extents) for size in wanted]
        if all(found):
            recipes[slot] = tuple(filter(None, found))
        elif slot.kind == "size":
            passed.append(slot)
        else:
            raise Refusal("shape", "no tensor gives the size of one of its destinations")
    return Sizes(recipes, tuple(passed), sum(outside[slot].type != INDEX for slot in passed))


def recipe_for(size: Integer, extents: Mapping[tuple[int, int], Integer]) -> Recipe | None:
    used = []
    while size.value is None:
        quotients = [
            (quotient, axis) for axis, extent in extents.items() if extent.atoms and (quotient := size.over(extent))
        ]
        if not quotients:
            return None
        size, axis = min(quotients, key=lambda each: each[0].key)
        used.append(axis)
    return Recipe(size.value, tuple(used))
