"""Cuts the axes of a body's tensors into the indices that they share.

Two parts of axes are one index if some loop runs along both. In `y[4*i + j] = x[i, j] * w[j]`, there are two.
"""

from __future__ import annotations

from collections.abc import Hashable
from itertools import count, pairwise

from ..ir.reason import Refusal
from ..proof.tags import Computation, Pieces
from ..records import NamedTuple
from ..terms.integers import ONE, ZERO, Digit, Integer, Loop, alone
from ..terms.tensors import axes
from ..terms.terms import FIRST_BOUND_LOOP, Term

_FIRST_FRESH_LOOP = 100  # above those of any tensor's axes
_MOST_TERMS = 5000

Axis = tuple[int, int]  # a tensor, and one of its axes
_Piece = tuple[Axis | Loop, Integer]  # the digits of an axis or of a loop from some stride up to the next cut


class _Link(NamedTuple):
    """Some digits of an axis are some digits of a loop."""

    ends: tuple[_Piece, _Piece]
    size: Integer


def pieces_of(computation: Computation) -> tuple[Pieces, frozenset[int]]:
    """The indices, numbered as they come in the result and then in the arguments, and those that a sum runs over."""
    side, arguments, result = computation
    shapes = [side.equalities.resolved_shape(tensor.shape) for tensor in (*arguments, result)]
    if any(ZERO in shape for shape in shapes):
        raise Refusal("shape", "a tensor is empty")
    links, summed_loops = _links(computation)
    extents: dict[Axis | Loop, Integer] = {
        (tensor, axis): extent for tensor, shape in enumerate(shapes) for axis, extent in enumerate(shape)
    }
    extents |= {space: space.extent for link in links for space, _ in link.ends if isinstance(space, Loop)}
    cuts = _cuts(extents, links)
    leaders: dict[_Piece, _Piece] = {}

    def leader(piece: _Piece) -> _Piece:
        while piece in leaders:
            piece = leaders[piece]
        return piece

    for ((first, low), (second, other_low)), size in links:
        for cut in cuts[first]:
            if (step := cut.over(low)) and step is not size and size.over(step):
                one, other = leader((first, cut)), leader((second, other_low * step))
                if one != other:
                    leaders[one] = other
    numbers: dict[Hashable, int] = {}
    sizes: dict[int, Integer] = {}
    indices: dict[Axis | Loop, list[int]] = {}
    for space in sorted(extents, key=lambda space: isinstance(space, Loop) or space[0] != len(arguments)):
        steps = list(pairwise(cuts[space]))[::-1]
        indices[space] = [numbers.setdefault(leader((space, low)), len(numbers)) for low, _ in steps]
        sizes.update(zip(indices[space], (high.over(low) or ONE for low, high in steps)))
    tensors = [[indices[tensor, axis] for axis in range(len(shape))] for tensor, shape in enumerate(shapes)]
    return Pieces(tensors, sizes), frozenset(index for loop in summed_loops for index in indices.get(loop, ()))


def _links(computation: Computation) -> tuple[list[_Link], list[Loop]]:
    """Those of every read, and the loops of the sums. Each reduction gets loops of its own."""
    side, arguments, result = computation
    result = side.resolved(result)
    links = [link for axis, index in enumerate(axes(result.shape)) for link in _read((len(arguments), axis), index)]
    long_axes = {
        tensor.term.node: [(place, axis) for axis, extent in enumerate(tensor.shape) if extent is not ONE]
        for place, tensor in enumerate(arguments)
    }
    summed: list[Loop] = []
    numbers = count(_FIRST_FRESH_LOOP)
    terms, seen = [result.term], set[Term]()
    for term in terms:
        if term in seen:
            continue
        seen.add(term)
        for axis, index in zip(long_axes.get(term.node, ()), term.indices):
            links += _read(axis, index)
        fresh = {loop.number: Loop(next(numbers), loop.extent) for loop in term.loops}
        if len(seen) > _MOST_TERMS or any(loop.number >= FIRST_BOUND_LOOP for loop in fresh.values()):
            raise Refusal("size", "it is too large")
        renumbered = {number: alone(loop) for number, loop in fresh.items()}
        terms += [argument.at(renumbered) for argument in term.arguments] if fresh else term.arguments
        if fresh and term.node.arguments[0].node.op in ("arith.addf", "arith.subf", "math.fma"):
            summed += fresh.values()
    return list(dict.fromkeys(links)), summed


def _read(axis: Axis, index: Integer) -> list[_Link]:
    links = []
    for atom in index.atoms:
        if alone(atom).loops:
            source, stride, size = atom if isinstance(atom, Digit) else (alone(atom), ONE, None)
            if not (source.loop and (size := size or source.loop.extent.over(stride))):
                raise _tangled()
            links.append(_Link(((axis, index.weight_of(atom)), (source.loop, stride)), size))
    return links


def _cuts(extents: dict[Axis | Loop, Integer], links: list[_Link]) -> dict[Axis | Loop, list[Integer]]:
    """For each axis and each loop, the strides at which it must be cut, from 1 up to its extent."""
    cuts = {space: {ONE, extent} for space, extent in extents.items()}
    for ends, size in links:
        for space, low in ends:
            cuts[space] |= {low, low * size}
    known = 0
    while known < (known := sum(map(len, cuts.values()))):
        if not all(extents[space].over(cut) for space in cuts for cut in cuts[space]):
            raise _tangled()
        for ends, size in links:
            for (space, low), (other, other_low) in (ends, ends[::-1]):
                steps = [cut.over(low) for cut in cuts[space]]
                cuts[other] |= {other_low * step for step in steps if step and size.over(step)}
    ordered = {
        space: sorted(own, key=lambda cut: sum(bool(cut.over(each)) for each in own)) for space, own in cuts.items()
    }
    if not all(high.over(low) for own in ordered.values() for low, high in pairwise(own)):
        raise _tangled()
    return ordered


def _tangled() -> Refusal:
    return Refusal("maps", "its tensors are read in a way that no layout can say")
