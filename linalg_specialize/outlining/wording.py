"""Writes a form in the index notation, with a formula's names."""

from __future__ import annotations

from collections.abc import Sequence

from ..composites.composite import Composite
from ..reals.forms import EXP, EXTENT, GROUP, READ, Atom, Form
from ..reals.numbers import HALF, ONE, Number
from .letters import Lettering

_LONGEST = 160  # characters


class Wording:
    def __init__(self, composite: Composite, order: Sequence[int], lettering: Lettering) -> None:
        self._names = dict(zip(order, composite.tensors))
        self._composite = composite
        self._letters = {index: letter for letter, indices in lettering.letters.items() for index in indices}

    def form(self, form: Form) -> str:
        return _quoted(self._sum(form))

    def atom(self, atom: Atom) -> str:
        return _quoted(self._power(atom, ONE))

    def _sum(self, form: Form) -> str:
        terms = [self._term(product, factor) for product, factor in form.in_order]
        return " + ".join(terms).replace("+ -", "- ") or "0"

    def _term(self, product: Sequence[tuple[Atom, Number]], factor: Number) -> str:
        above = [self._power(atom, power) for atom, power in product if power.value > 0 or atom.kind == EXP]
        below = [self._power(atom, -power) for atom, power in product if power.value < 0 and atom.kind != EXP]
        shown = [] if str(abs(factor)) == "1" and above else [str(abs(factor))]
        return "-" * (factor.value < 0) + " / ".join([" * ".join(shown + above), *below])

    def _power(self, atom: Atom, power: Number) -> str:
        if atom.kind == EXP:
            return f"exp({self._sum(atom.args[0].scaled(power))})"
        if atom.kind == READ:
            name = self._names[atom.name]
            own = set(map(self._letters.get, atom.indices))
            text = f"{name}[{', '.join(letter for letter in self._composite.indices[name] if letter in own)}]"
        elif atom.args:
            text = f"{'' if atom.kind == GROUP else atom.kind}({', '.join(map(self._sum, atom.args))})"
        else:
            text = "size" if atom.kind == EXTENT else atom.kind
        if power == HALF:
            return f"sqrt{text}" if atom.kind == GROUP else f"sqrt({text})"
        return text if power == ONE else f"{text} ** {power}"


def _quoted(text: str) -> str:
    return text if text.isdecimal() else f"`{text if len(text) <= _LONGEST else text[:_LONGEST] + '...'}`"
