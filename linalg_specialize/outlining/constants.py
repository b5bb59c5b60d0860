"""Finds the values of a formula's constants that make its form agree with another."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from contextlib import suppress
from fractions import Fraction

from ..composites.meaning import Values, typical_values
from ..ir.reason import Refusal
from ..reals.forms import Form
from ..reals.numbers import Number

Unknown = str | int  # a key of `Values`
_FINEST_DECIMAL = 2.0**-24  # a constant is written with no more digits than f32 holds, unless its literal has more


def solved(wanted: Form, form_of: Callable[[Values], Form], unknowns: Sequence[Unknown]) -> dict[Unknown, float] | None:
    for start in typical_values(unknowns):
        with suppress(Refusal):
            values = _solved_from(start, wanted, form_of) if form_of(start).shape == wanted.shape else None
            if values is not None and wanted.agrees_with(form_of(values)):
                return values
    return None


def _solved_from(
    start: dict[Unknown, Number | float], wanted: Form, form_of: Callable[[Values], Form]
) -> dict[Unknown, float] | None:
    """One at a time, each from a number of the form that no other unknown changes."""
    known = {name: value for name, value in start.items() if isinstance(value, float)}
    while unknown := {name: value for name, value in start.items() if name not in known and isinstance(value, Number)}:

        def numbers(name: Unknown, times: int) -> list[Number]:
            form = form_of({**start, **known, name: unknown[name] * Number(times)})
            if form.shape != wanted.shape:
                raise Refusal("formula", "its shape depends on the constants")
            return form.numbers

        once = numbers(next(iter(unknown)), 1)
        twice = {name: numbers(name, 2) for name in unknown}
        changers = [[name for name in unknown if twice[name][at] != once[at]] for at in range(len(once))]
        places = [at for at, names in enumerate(changers) if len(names) == 1]
        if not places:  # as in `a * b * x`, where one of them can do it all
            known[next(iter(unknown))] = 1.0
            continue
        at = min(places, key=lambda at: wanted.numbers[at].slack)
        (name,) = changers[at]
        samples = [each[at].value for each in (once, twice[name], numbers(name, 3))]
        if (times := _inverted(samples, wanted.numbers[at].value)) is None:
            return None
        value = unknown[name] * Number(times)
        if not 1e-300 < abs(value.value) < 1e300:
            return None
        known[name] = value.shortest(min(wanted.numbers[at].slack, _FINEST_DECIMAL))
    return {name: known[name] for name in start}


def _inverted(samples: Sequence[Fraction], wanted: Fraction) -> Fraction | None:
    """Where a line or a power has the wanted value, given its values at 1, 2 and 3."""
    first, second, third = samples
    if third - second == second - first:
        return 1 + (wanted - first) / (second - first)
    if second / first <= 0 or wanted / first <= 0:
        return None
    exponent = Fraction(math.log2(second / first)).limit_denominator(4)
    return (Number(wanted / first) ** Number(1 / exponent)).value if exponent else None
