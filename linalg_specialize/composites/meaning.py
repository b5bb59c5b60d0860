"""The normal form of a composite's formula."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from fractions import Fraction
from functools import cache, lru_cache
from itertools import product

from ..catalog.notation import Expression
from ..ir.reason import Refusal
from ..reals.domain import Domain, minus_infinity, odd_function, where
from ..reals.forms import READ, Atom, Form, Indices, alone, constant
from ..reals.numbers import HALF, Number
from ..records import NamedTuple
from .composite import REDUCTIONS, Composite, letters_in

_MOST_MIXES = 24

# The value of each constant, by its name. An `id` stands for a number of the formula, or for what a mean divides by.
Values = Mapping[str | int, Number | float]


class Indexing(NamedTuple):
    """The indices of the forms. A letter may be several, or none if its extent is 1."""

    letters: Mapping[str, Indices]
    reads: Sequence[Atom]  # for each of the formula's tensors
    extents: Mapping[int, Form]
    spellings: Sequence[tuple[Number, Number]] = ()  # a number of the formula, and what the ops have for it


class Meaning:
    """`form` is the result, and `domain` is where it is defined."""

    def __init__(self, composite: Composite, indexing: Indexing, values: Values) -> None:
        self._composite = composite
        self._letters = indexing.letters
        self._spellings = indexing.spellings
        self._values = values
        self.domain = Domain(indexing.extents)
        self._known = dict(zip(composite.tensors, map(alone, indexing.reads)))
        self._known["pi"] = constant(Number(math.pi))
        self._known |= {name: _number(values[name]) for name in composite.constants}
        self._line = cache(lambda name, _branches: self._form(composite.lines[name], name))
        self.form: Form = self._line(composite.result, self.domain.branches)

    def _form(self, expression: Expression, line: str) -> Form:
        """The formula is respelled, and not the ops, so a constant that is to be found is what they have."""
        form = self._as_written(expression, line)
        for meant, spelled in self._spellings:
            is_meant = form.number is not None and form.number.agrees_with(meant)
            if is_meant and set(expression.names).isdisjoint(self._composite.constants):
                return constant(spelled)
        return form

    def _as_written(self, expression: Expression, line: str) -> Form:
        if id(expression) in self._values and not expression.args:
            return _number(self._values[id(expression)])
        if expression.name in self._composite.lines and not expression.args:
            return self._line(expression.name, self.domain.branches)
        if expression.name == "where":
            condition = self._form(expression.args[0], line)
            return where(
                condition,
                *(
                    self._branch(condition, holds, each, line)
                    for holds, each in zip((True, False), expression.args[1:])
                ),
            )
        if not expression.args:
            return self._known.get(expression.name) or constant(Number(Fraction(expression.name)))
        domain = self.domain
        first, *others = (self._form(arg, line) for arg in expression.args)
        if expression.name in REDUCTIONS:
            return self._reduced(expression, first, line)
        match expression.name:
            case "add":
                return first + others[0]
            case "sub":
                return first - others[0]
            case "neg":
                return -first
            case "mul":
                return first * others[0]
            case "div":
                return domain.quotient(first, others[0])
            case "pow":
                if (exponent := others[0].number) is None:
                    raise Refusal("formula", "an exponent must be a number")
                return domain.power(first, exponent)
            case "sqrt":
                return domain.power(first, HALF)
            case "exp":
                return domain.exp(first)
            case "log":
                return domain.log(first)
        return odd_function(expression.name, first)

    def _branch(self, condition: Form, holds: bool, expression: Expression, line: str) -> Form:
        with self.domain.within(condition, holds=holds):
            return self._form(expression, line)

    def _reduced(self, expression: Expression, summand: Form, line: str) -> Form:
        indices = summed_indices(self._composite, expression, line, self._letters)
        total = self.domain.sum(indices, summand)
        if expression.name == "sum":
            return total
        count = _number(self._values[id(expression)]) if id(expression) in self._values else self.domain.count(indices)
        return self.domain.quotient(total, count)


def summed_indices(
    composite: Composite, reduction: Expression, line: str, letters: Mapping[str, Iterable[int]]
) -> Indices:
    summed = letters_in(reduction.args[0], composite.indices, line) - set(composite.indices[line])
    return frozenset().union(*[letters[letter] for letter in summed])


def _number(value: Number | float) -> Form:
    if isinstance(value, Number):
        return constant(value)
    if value == math.inf:
        raise Refusal("formula", "only minus infinity may fill a branch")
    return minus_infinity() if value == -math.inf else constant(Number(value))


def typical_values(names: Sequence[str | int]) -> Iterator[dict[str | int, Number | float]]:
    """Values for some constants, the usual ones first. A form has another shape where one is negative, 0 or infinite.

    Those given as a `Number` stand for any of their sign, and cancel with nothing.
    """
    mixes = sorted(product((1.0, 0.0, -1.0, -math.inf), repeat=len(names)), key=lambda mix: -mix.count(1.0))
    for mix in mixes[:_MOST_MIXES]:
        yield {
            name: Number(Fraction(int(kind) * (37 + 12 * place), 101)) if abs(kind) == 1 else kind
            for place, (name, kind) in enumerate(zip(names, mix))
        }


@lru_cache(256)
def typical_form(composite: Composite) -> Form:
    """Raises a `Refusal` if it has none."""
    return form_with(composite, next(typical_values(composite.constants)))


def form_with(composite: Composite, values: Values) -> Form:
    """Its form for some extents."""
    numbers = {letter: number for number, letter in enumerate(composite.letters)}
    words = composite.plain_layout.words[:-1]
    indexing = Indexing(
        {letter: frozenset([number]) for letter, number in numbers.items()},
        [Atom(READ, name=place, indices=map(numbers.__getitem__, word)) for place, word in enumerate(words)],
        {number: constant(Number(7 + 4 * number)) for number in numbers.values()},
    )
    return Meaning(composite, indexing, values).form
