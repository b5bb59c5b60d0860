"""Proves a tag: over the real numbers, wherever a formula is defined, some ops compute it."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence

from ..composites.composite import MASKED_ROWS, UNIT, Composite, Layout
from ..composites.meaning import Indexing, Meaning, Values
from ..ir.reason import Refusal
from ..reals.forms import EXP, INFINITY, READ, Atom, Form
from ..reals.numbers import Number
from ..records import NamedTuple
from ..terms.digits import flattened
from ..terms.integers import ONE, Integer, Loop, alone, product
from ..terms.side import Side
from ..terms.tensors import Tensor
from .masks import DEFINED, Masked, State
from .real_terms import KNOWN_SPELLINGS, Axes, RealTerms, literal_of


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
    """A computation over the real numbers. With `respells`, the known spellings in it go into a formula too."""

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
        self.terms = RealTerms(side, tensors, pieces.extents)
        self._respells = respells
        own = [index for axis in pieces.axes[-1] for index in axis]
        places = {index: alone(Loop(number, pieces.extents[index])) for number, index in enumerate(own)}
        element = [flattened([places[i] for i in axis], [pieces.extents[i] for i in axis]) for axis in pieces.axes[-1]]
        self._term = side.read(side.resolved(result), element)
        self._nodes = [tensor.term.node for tensor in arguments]
        self.form = self.terms.form(self._term, places)
        for check in side.checks:
            self.terms.need(check.terms[0])

    def with_masks(self, places: Iterable[int], *, is_whole_row: bool) -> State:
        """What the result is if these arguments, and any infinite fill, mask some keys."""
        return Masked({self._nodes[place] for place in places}, is_whole_row=is_whole_row).state(self._term)

    def indexing(self, letters: Mapping[str, Sequence[int]], order: Sequence[int]) -> Indexing:
        """For a formula whose tensors are the arguments in some order."""
        reads = [Atom(READ, name=at, indices=(i for axis in self.pieces.axes[at] for i in axis)) for at in order]
        spellings = [
            (Number(KNOWN_SPELLINGS[each][0]), literal_of(each)) for each in self.terms.spellings if self._respells
        ]
        indices = {letter: frozenset(each) for letter, each in letters.items()}
        return Indexing(indices, reads, self.terms.extents, spellings)


def prove_tag(reading: Reading, composite: Composite, layout: Layout, constants: Values) -> tuple[str, ...]:
    """Returns the guards of a computation that is the composite, with its arguments in the formula's order."""
    letters = indices_of_letters(reading.pieces, composite, layout)
    meaning = Meaning(composite, reading.indexing(letters, range(len(composite.tensors))), constants)
    if not reading.form.agrees_with(meaning.form):
        raise Refusal("formula", "it computes something else")
    if reading.terms.domain.beyond(meaning.domain) is not None:
        raise Refusal("undefined", "it may be undefined where the formula is not")
    return guards_of(reading, composite, meaning.form)


def guards_of(reading: Reading, composite: Composite, formula: Form) -> tuple[str, ...]:
    """Refuses a computation that cannot take a mask of minus infinity as the formula does."""
    # A tensor that is an exponent by itself may be a mask.
    exponents = [list(atom.args[0].atoms()) for atom in formula.atoms() if atom.kind == EXP]
    added = {first.name for first, *others in filter(None, exponents) if first.kind == READ and not others}
    masks = {place for place in added if composite.tensors[place] in composite.broadcasts}
    if reading.with_masks(masks, is_whole_row=False) not in DEFINED:
        raise Refusal("undefined", "it may give NaN where a mask holds minus infinity")
    has_fill = any(atom.kind == INFINITY for atom in formula.atoms())
    whole_row = (
        reading.with_masks(masks or added, is_whole_row=True)
        if reading.terms.has_guard and (added or has_fill)
        else "nan"
    )
    if whole_row not in (*DEFINED, "nan"):
        raise Refusal("undefined", "what it gives for a wholly masked row cannot be told")
    return (MASKED_ROWS,) if whole_row in DEFINED else ()


def indices_of_letters(pieces: Pieces, composite: Composite, layout: Layout) -> dict[str, list[int]]:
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
