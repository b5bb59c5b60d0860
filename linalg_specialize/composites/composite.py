"""A composite, and the attributes that a function is tagged with."""

from __future__ import annotations

from collections.abc import Mapping
from functools import cached_property
from typing import Literal

from ..catalog.notation import Expression
from ..records import NamedTuple

PREFIX = "composite."
# The attributes that are no constant of a formula.
NAME, LAYOUT, GUARDS, IMPLEMENTS = KEYS = ("name", "layout", "guards", "implements")
MASKED_ROWS = "masked-rows"  # the guard of ops that give 0 where all of a softmax's row is minus infinity
UNIT = "1"  # the letter of an axis of extent 1

REDUCTIONS = ("sum", "mean")
FUNCTIONS = {"exp": 1, "log": 1, "sqrt": 1, "tanh": 1, "erf": 1, "where": 3, **dict.fromkeys(REDUCTIONS, 1)}


Kind = Literal["tensor", "broadcast", "constant"]  # a tensor marked `broadcast` may lack some of its indices


class Layout(NamedTuple):
    """A word for each tensor and for the result, with a letter for each axis."""

    words: tuple[str, ...]

    def __str__(self) -> str:
        return f"{','.join(self.words[:-1])}->{self.words[-1]}"


class Composite:
    """`indices` has the letters of each tensor and of each line's left side. The last line is the result."""

    def __init__(
        self,
        name: str,
        parameters: Mapping[str, Kind],
        indices: Mapping[str, str],
        lines: Mapping[str, Expression],
        text: str,
    ) -> None:
        self.name = name
        self.tensors = tuple(each for each, kind in parameters.items() if kind != "constant")
        self.constants = tuple(each for each, kind in parameters.items() if kind == "constant")
        self.broadcasts = frozenset(each for each, kind in parameters.items() if kind == "broadcast")
        self.indices = indices
        self.lines = lines
        self.text = text
        self._parameters = parameters
        self._definition = (name, list(parameters.items()), indices, lines)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Composite) and self._definition == other._definition

    def __hash__(self) -> int:
        return hash(self.name)

    def with_lines(self, lines: Mapping[str, Expression]) -> Composite:
        return Composite(self.name, self._parameters, self.indices, lines, self.text)

    @property
    def result(self) -> str:
        return list(self.lines)[-1]

    @property
    def plain_layout(self) -> Layout:
        """One axis for each index, in the formula's order."""
        return Layout(tuple([self.indices[name] for name in (*self.tensors, self.result)]))

    @cached_property
    def letters(self) -> str:
        """Those of the result come first."""
        *tensors, result = self.plain_layout.words
        return "".join(dict.fromkeys(result + "".join(tensors)))

    @cached_property
    def summed_letters(self) -> frozenset[str]:
        return frozenset().union(
            *(
                letters_in(part.args[0], self.indices, line) - set(self.indices[line])
                for line, expression in self.lines.items()
                for part in expression.parts()
                if part.name in REDUCTIONS and part.args
            )
        )

    @property
    def size(self) -> int:
        """How many functions it calls."""
        return self.count(*FUNCTIONS)

    def count(self, *functions: str) -> int:
        """How often its text calls them."""
        return sum(part.name in functions for line in self.lines.values() for part in line.parts() if part.args)


def letters_in(expression: Expression, indices: Mapping[str, str], line: str) -> frozenset[str]:
    """The indices that a part of a line depends on. A sum binds those that the line's left side lacks."""
    if not expression.args:
        return frozenset(indices.get(expression.name, ""))
    letters = frozenset().union(*[letters_in(arg, indices, line) for arg in expression.args])
    return letters.intersection(indices[line]) if expression.name in REDUCTIONS else letters
