"""Gives each index of a body the letter that it has in a formula, by which tensors have it."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import combinations, islice, product

from ..composites.composite import UNIT, Composite, Layout
from ..proof.tags import Pieces
from ..records import NamedTuple

_MOST_LETTERINGS = 256


class Lettering(NamedTuple):
    """The indices of each letter, and the word of each tensor. That is None if no word can say how it holds them."""

    letters: dict[str, list[int]]
    words: tuple[str | None, ...]

    @property
    def layout(self) -> Layout | None:
        words = tuple(word for word in self.words if word is not None)
        return Layout(words) if len(words) == len(self.words) else None


class Letters:
    """`order` has the argument that each of the formula's tensors is. `summed` are the indices that sums run over."""

    def __init__(self, composite: Composite, pieces: Pieces, summed: frozenset[int], order: Sequence[int]) -> None:
        self._composite = composite
        self._summed = summed
        self._names = (*composite.tensors, composite.result)
        self._axes = [pieces.axes[place] for place in (*order, len(order))]
        self._held = [[index for axis in axes for index in axis] for axes in self._axes]
        self._indices = list(dict.fromkeys(index for held in (self._held[-1], *self._held) for index in held))

    def misfits(self, index: int, letter: str) -> list[str]:
        """The tensors that keep an index from being a letter, and "" if it is a sum that does."""
        composite = self._composite
        names = [
            name
            for name, held in zip(self._names, self._held)
            if (index in held) != (letter in composite.indices[name])
            and (index in held or name not in composite.broadcasts)
        ]
        return names if (index in self._summed) == (letter in composite.summed_letters) else [*names, ""]

    def nearest(self) -> list[tuple[int, str, list[str]]]:
        """Each index with the letter that fits it best, and the misfits of that."""
        letters = self._composite.letters
        options = ([(index, letter, self.misfits(index, letter)) for letter in letters] for index in self._indices)
        return [min(each, key=lambda option: (len(option[2]), "" in option[2])) for each in options if each]

    def letterings(self) -> list[Lettering]:
        """All that fit. The best has the most words, then the most letters, and has those in the formula's order."""
        letters = self._composite.letters
        options = [[letter for letter in letters[::-1] if not self.misfits(index, letter)] for index in self._indices]
        ranked = []
        for choice in islice(product(*options), _MOST_LETTERINGS):
            if self._composite.summed_letters <= set(choice) and (lettering := self._lettering(choice)):
                swaps = sum(letters.index(first) > letters.index(second) for first, second in combinations(choice, 2))
                ranked.append(((lettering.words.count(None), -len(set(choice)), swaps), lettering))
        return [lettering for _, lettering in sorted(ranked, key=lambda each: each[0])]

    def _lettering(self, choice: Sequence[str]) -> Lettering | None:
        """None if a tensor has just a part of a letter."""
        letter_of = dict(zip(self._indices, choice))
        letters = {
            each: [index for index in self._indices if letter_of[index] == each] for each in self._composite.letters
        }
        words: list[str | None] = []
        for axes, held in zip(self._axes, self._held):
            own = {
                letter: [index for index in held if letter_of[index] == letter]
                for letter in map(letter_of.__getitem__, held)
            }
            if any(sorted(indices) != sorted(letters[letter]) for letter, indices in own.items()):
                return None
            spelled = [{letter_of[index] for index in axis} or {UNIT} for axis in axes]
            is_sayable = own.items() <= letters.items() and all(len(each) == 1 for each in spelled)
            words.append("".join(map(min, spelled)) if is_sayable else None)
        return Lettering(letters, tuple(words))
