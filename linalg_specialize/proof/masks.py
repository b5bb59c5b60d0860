"""What becomes of the minus infinity in a mask, which the real numbers cannot show.

It must reach an exponential unharmed: `s - min(s)` cancels as `s - max(s)` does, but is NaN if one key is masked.
"""

from __future__ import annotations

import math
from collections.abc import Container
from functools import cache
from typing import Literal

from ..terms.terms import ACCUMULATOR, REDUCTION, Node, Term
from .selections import as_extreme, float_of, guard_of

# "low" is minus infinity. Where only some of a row is masked, it is that or a finite number.
State = Literal["finite", "zero", "low", "nan", "unknown"]
DEFINED = ("finite", "zero")
_STRONGEST_FIRST: tuple[State, ...] = ("nan", "unknown", "low", "finite", "zero")  # in a sum
_KEEP_ALL = ("arith.extf", "arith.truncf")


class Masked:
    """`masks` are the tensors that hold minus infinity: in a whole row, or else in some but not all of each row."""

    def __init__(self, masks: Container[Node], *, is_whole_row: bool) -> None:
        self._masks = masks
        self._is_whole_row = is_whole_row
        self.state = cache(self._state)

    def _state(self, term: Term) -> State:
        """Of a term that has a form."""
        node = term.node
        if node in self._masks or float_of(node) == -math.inf:
            return "low"
        if node.op == ACCUMULATOR or float_of(node) == 0:  # a sum's start is added afterwards
            return "zero"
        if node.op == REDUCTION:
            return self._reduced(*term.arguments)
        if extreme := as_extreme(term):
            return _extreme(extreme[0], *map(self.state, extreme[1:]))
        if node.op == "arith.select":
            return self._selected(*term.arguments)
        states = list(map(self.state, term.arguments)) if node.op not in ("arith.sitofp", "arith.uitofp") else []
        if node.op in _KEEP_ALL:
            return states[0]
        if undefined := {"nan", "unknown"}.intersection(states):
            return "nan" if "nan" in undefined and "pow" not in node.op else "unknown"
        return self._computed(node.op, states, [float_of(each.node) > 0 for each in term.arguments])

    def _computed(self, op: str, states: list[State], are_positive: list[bool]) -> State:
        match op, states:
            case "arith.addf", _:
                return _sum(*states)
            case "arith.subf", ["low", "low"]:
                return "nan" if self._is_whole_row else "unknown"
            case "arith.subf", [first, "finite" | "zero" as second]:
                return _sum(first, second)
            case ("arith.mulf", _) | ("arith.divf", ["low", _]) if "low" in states and any(are_positive):
                return "low"
            case "math.exp", ["low"]:
                return "zero" if self._is_whole_row else "finite"
            case "arith.divf", ["zero", "zero"]:
                return "nan"
            case ("arith.divf", [_, "zero"]) | ("math.log" | "math.rsqrt" | "math.powf" | "math.fpowi", ["zero", *_]):
                return "unknown"
        if "low" in states:
            return "unknown"
        return "zero" if op in ("arith.mulf", "arith.divf", "arith.negf") and "zero" in states else "finite"

    def _reduced(self, update: Term, start: Term) -> State:
        extreme = as_extreme(update)
        element = self.state(next(each for each in extreme[1:] if each.node.op != ACCUMULATOR) if extreme else update)
        if element == "low" and not self._is_whole_row:  # only a maximum passes over the keys that are masked
            return "finite" if extreme and extreme[0] == "max" else "unknown"
        if not extreme:
            return _sum(element, self.state(start))
        return element if math.isinf(float_of(start.node)) else _extreme(extreme[0], element, self.state(start))

    def _selected(self, condition: Term, *branches: Term) -> State:
        if guard := guard_of(condition, *branches):
            tested, otherwise = self.state(guard.row or guard.otherwise), self.state(guard.otherwise)
            if tested == "unknown":
                return "unknown"
            if not self._is_whole_row or tested in DEFINED:
                return otherwise
            return "zero" if tested == ("low" if guard.row else "nan") else otherwise
        states = list(map(self.state, branches))
        if self._is_whole_row and any(float_of(each.node) == -math.inf for each in branches):
            return "low"
        if states[0] == states[1] or set(states) <= set(DEFINED):
            return states[0] if states[0] == states[1] else "finite"
        return "low" if not self._is_whole_row and set(states) <= {*DEFINED, "low"} else "unknown"


def _sum(first: State, second: State) -> State:
    return next(each for each in _STRONGEST_FIRST if each in (first, second))


def _extreme(kind: str, first: State, second: State) -> State:
    if {"nan", "unknown"} & {first, second}:
        return "unknown"
    lows = (first, second).count("low")
    return "low" if lows == 2 or (lows and kind == "min") else "finite"
