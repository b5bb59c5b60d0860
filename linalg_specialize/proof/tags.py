"""Proves a tag: over the real numbers, wherever a formula is defined, some ops compute it."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from ..composites.composite import UNIT, Composite, Layout
from ..composites.meaning import Indexing, Meaning, Values
from ..ir.reason import Refusal
from ..reals.forms import READ, Atom
from ..records import NamedTuple
from ..terms.digits import flattened
from ..terms.integers import ONE, Integer, Loop, alone, product
from ..terms.side import Side
from ..terms.tensors import Tensor
from .real_terms import Axes, RealTerms


class Computation(NamedTuple):
    """What some ops make of their arguments, of which only the types are known."""

    side: Side
    arguments: Sequence[Tensor]
    result: Tensor


class Pieces(NamedTuple):
    """Cuts the axes of the arguments and of the result into indices. Any cut is sound, so a search may find it."""

    axes: Sequence[Axes]
    extents: Mapping[int, Integer]


class Reading:
    """A computation over the real numbers. With `respells`, known spellings stand for the numbers that they mean."""

    def __init__(self, computation: Computation, pieces: Pieces, *, respells: bool) -> None:
        side, arguments, result = computation
        for tensor, axes in zip((*arguments, result), pieces.axes, strict=True):
            indices = [index for axis in axes for index in axis]
            sizes = [product(pieces.extents[index] for index in axis) for axis in axes]
            if len(set(indices)) < len(indices) or len(sizes) != len(tensor.shape):
                raise _unfit()
            if not all(map(side.equalities.hold, sizes, tensor.shape)):
                raise _unfit()
        tensors = {
            tensor.term.node: (place, [axis for axis, extent in zip(axes, tensor.shape) if extent is not ONE])
            for place, (tensor, axes) in enumerate(zip(arguments, pieces.axes))
        }
        self.pieces = pieces
        self.terms = RealTerms(side, tensors, pieces.extents, respells=respells)
        own = [index for axis in pieces.axes[-1] for index in axis]
        places = {index: alone(Loop(number, pieces.extents[index])) for number, index in enumerate(own)}
        element = [flattened([places[i] for i in axis], [pieces.extents[i] for i in axis]) for axis in pieces.axes[-1]]
        self.form = self.terms.form(side.read(side.resolved(result), element), places)
        for check in side.checks:
            self.terms.need(check.terms[0])

    def indexing(self, letters: Mapping[str, Sequence[int]], order: Sequence[int]) -> Indexing:
        """For a formula whose tensors are the arguments in some order."""
        reads = [Atom(READ, name=at, indices=(i for axis in self.pieces.axes[at] for i in axis)) for at in order]
        return Indexing({letter: frozenset(each) for letter, each in letters.items()}, reads, self.terms.extents)


def prove_tag(reading: Reading, composite: Composite, layout: Layout, constants: Values) -> None:
    """Raises a `Refusal` unless the computation is the composite, with its arguments in the formula's order."""
    letters = _indices_of_letters(reading.pieces, composite, layout)
    meaning = Meaning(composite, reading.indexing(letters, range(len(composite.tensors))), constants)
    if not reading.form.agrees_with(meaning.form):
        raise Refusal("formula", "it computes something else")
    if reading.terms.domain.beyond(meaning.domain) is not None:
        raise Refusal("undefined", "it may be undefined where the formula is not")


def _indices_of_letters(pieces: Pieces, composite: Composite, layout: Layout) -> dict[str, list[int]]:
    """Each letter must be the same indices, in the same order, in every tensor that has it."""
    letters: dict[str, list[int]] = {}
    names = (*composite.tensors, composite.result)
    for name, word, axes in zip(names, layout.words, pieces.axes, strict=True):
        own: dict[str, list[int]] = {letter: [] for letter in composite.indices[name]}
        for letter, axis in zip(word, axes, strict=True):
            if letter not in own and (letter != UNIT or axis):
                raise _unfit()
            own.get(letter, []).extend(axis)
        for letter, indices in own.items():
            is_broadcast = name in composite.broadcasts and not indices
            if not is_broadcast and letters.setdefault(letter, indices) != indices:
                raise _unfit()
    every = [index for indices in letters.values() for index in indices]
    if len(set(every)) < len(every):
        raise _unfit()
    return letters


def _unfit() -> Refusal:
    return Refusal("maps", "its tensors do not fit the layout")
