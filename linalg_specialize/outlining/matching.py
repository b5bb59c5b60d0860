"""Tells whether a body is a composite, and proves its tag. Networks repeat their layers, so each answer is kept."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterator, Sequence
from functools import cached_property, partial
from itertools import permutations
from typing import Any, TypeVar

from ..composites.composite import Composite, Layout
from ..composites.meaning import Meaning, Values
from ..ir.reason import Refusal
from ..proof.real_terms import KNOWN_SPELLINGS
from ..proof.tags import Reading, prove_tag
from ..reals.forms import Form
from ..records import NamedTuple
from .bodies import Body
from .constants import Unknown, solved
from .letters import Lettering, Letters
from .pieces import pieces_of
from .silhouettes import silhouette, silhouettes_of
from .sizes import Sizes, sizes_of

Answer = TypeVar("Answer")
_MOST_ANSWERS = 4096  # past that the memo starts anew, which bounds memory
_MOST_LETTERINGS = 8  # that are compared with the formula


class Match(NamedTuple):
    """`order` has the argument that each of the formula's tensors is."""

    order: tuple[int, ...]
    constants: dict[Unknown, float]
    respells: bool


class Tag(NamedTuple):
    """What was proved of a function."""

    composite: Composite
    layout: Layout
    constants: dict[Unknown, float]
    guards: tuple[str, ...]
    notes: tuple[str, ...]
    sizes: Sizes


class Analysis:
    """What a body computes. Making one raises a `Refusal` if it reads its tensors in a way that no layout can say."""

    def __init__(self, body: Body) -> None:
        self.computation, self._outside = body.evaluated()
        self.pieces, self._summed = pieces_of(self.computation)
        self._readings: dict[bool, Reading] = {}

    def reading(self, *, respells: bool) -> Reading:
        if respells not in self._readings:
            self._readings[respells] = Reading(self.computation, self.pieces, respells=respells)
        return self._readings[respells]

    def readings(self) -> Iterator[tuple[bool, Reading]]:
        """For the formula as it is written, and then with the known spellings that the body has."""
        yield False, self.reading(respells=False)
        if self.reading(respells=False).terms.spellings:
            yield True, self.reading(respells=True)

    def letters(self, composite: Composite, order: Sequence[int] | None = None) -> Letters:
        return Letters(composite, self.pieces, self._summed, order or range(len(composite.tensors)))

    def fits(self, composite: Composite) -> Iterator[tuple[tuple[int, ...], Lettering]]:
        """Each order of the arguments and each lettering that fit the formula, as far as its sums tell them apart."""
        for order in permutations(range(len(composite.tensors))):
            letterings = self.letters(composite, order).letterings()
            by_sums = {
                repr([each.letters[letter] for letter in sorted(composite.summed_letters)]): each
                for each in letterings[::-1]
            }
            yield from ((order, lettering) for lettering in list(by_sums.values())[:_MOST_LETTERINGS])

    @cached_property
    def silhouettes(self) -> list[Hashable]:
        form = self.reading(respells=False).form
        return [silhouette(form, place) for place in range(len(self.computation.arguments))]

    @cached_property
    def sizes(self) -> Sizes:
        return sizes_of(self.computation, self._outside)


def form_of(
    composite: Composite, reading: Reading, order: Sequence[int], lettering: Lettering
) -> Callable[[Values], Form]:
    """The formula's, for any values of its constants."""
    indexing = reading.indexing(lettering.letters, order)
    return lambda values: Meaning(composite, indexing, values).form


class Matcher:
    """Each answer is None where there is a refusal."""

    def __init__(self) -> None:
        self._answers: dict[Hashable, Any] = {}
        self.work = 0  # how many ops it has analysed

    def kept(self, key: Hashable, answer: Callable[[], Answer]) -> Answer | None:
        if key not in self._answers:
            if len(self._answers) > _MOST_ANSWERS:
                self._answers.clear()
            try:
                self._answers[key] = answer()
            except Refusal:
                self._answers[key] = None
        found: Answer | None = self._answers[key]
        return found

    def analysis(self, body: Body) -> Analysis | None:
        self.work += len(body.items) * (body.key not in self._answers)
        return self.kept(body.key, partial(Analysis, body))

    def match(self, body: Body, composite: Composite) -> Match | None:
        """The body's arguments may be in any order, and need not be sayable."""
        return self.kept(("match", body.key, composite), partial(self._match, body, composite))

    def _match(self, body: Body, composite: Composite) -> Match | None:
        if (analysis := self.analysis(body)) is None:
            return None
        for order, lettering in analysis.fits(composite):
            if tuple(map(analysis.silhouettes.__getitem__, order)) not in silhouettes_of(composite):
                continue
            for respells, reading in analysis.readings():
                constants = solved(reading.form, form_of(composite, reading, order, lettering), composite.constants)
                if constants is not None:
                    return Match(order, constants, respells)
        return None

    def flaws(self, body: Body, composite: Composite) -> tuple[int, int] | None:
        """How many of its tensors no word can say or sizes no call can pass, and how many sizes it needs in all."""

        def flaws() -> tuple[int, int] | None:
            analysis = self.analysis(body)
            if not analysis or not (letterings := analysis.letters(composite).letterings()):
                return None
            return letterings[0].words.count(None) + analysis.sizes.unpassable, len(analysis.sizes.passed)

        return self.kept(("flaws", body.key, composite), flaws)

    def tag(self, body: Body, composite: Composite, match: Match) -> Tag | None:
        """The body's arguments must be in the formula's order."""
        return self.kept(("tag", body.key, composite), partial(self._tag, body, composite, match))

    def _tag(self, body: Body, composite: Composite, match: Match) -> Tag | None:
        if (analysis := self.analysis(body)) is None or analysis.sizes.unpassable:
            return None
        reading = analysis.reading(respells=match.respells)
        layouts = [each.layout for each in analysis.letters(composite).letterings()[:_MOST_LETTERINGS] if each.layout]
        for layout in layouts:
            try:
                guards = prove_tag(reading, composite, layout, match.constants)
            except Refusal:
                continue
            spellings = sorted(reading.terms.spellings) if match.respells else []
            notes = [
                f"it has {each} for {KNOWN_SPELLINGS[each][1]}, which is {KNOWN_SPELLINGS[each][0]:.6f}"
                for each in spellings
            ]
            return Tag(composite, layout, match.constants, guards, tuple(notes), analysis.sizes)
        return None
