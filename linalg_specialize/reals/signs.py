"""What is certain about the sign of a form, wherever it is defined. No tensor is empty here."""

from __future__ import annotations

from collections.abc import Callable

from .forms import EXP, EXTENT, GROUP, SUM, Atom, Form, Indices, alone, term
from .numbers import ONE, Number

CountOf = Callable[[Indices], Form]  # how many values some indices run over together


def is_positive_atom(atom: Atom) -> bool:
    return atom.kind in (EXP, EXTENT) or (atom.kind in (SUM, GROUP) and is_positive(atom.args[0]))


def is_positive(form: Form) -> bool:
    has_positive_term = any(all(is_positive_atom(atom) for atom, _ in product) for product in form.terms)
    return has_positive_term and has_no_negative_term(form)


def has_no_negative_term(form: Form) -> bool:
    return all(
        factor.value > 0 and all(_is_not_negative(*each) for each in product) for product, factor in form.terms.items()
    )


def _is_not_negative(atom: Atom, power: Number) -> bool:
    """A root is defined only of what is not negative."""
    is_even_or_root = not power.is_whole or power.value % 2 == 0
    return (
        is_even_or_root
        or atom.kind in (EXP, EXTENT)
        or (atom.kind in (SUM, GROUP) and has_no_negative_term(*atom.args))
    )


def is_variance(form: Form, count_of: CountOf) -> bool:
    """Whether it is a positive multiple of `n * sum(x ** 2) - sum(x) ** 2`, which is a sum of squares."""
    two = Number(2)
    for product, factor in form.terms.items():
        for atom, power in product:
            if atom.kind == SUM and power == two and factor.value < 0:
                squares = alone(Atom(SUM, atom.args[0].repeated(2), indices=atom.indices))
                multiple = term([each for each in product if each[0] is not atom], -factor)
                variance = count_of(atom.indices) * squares - term([(atom, two)], ONE)
                if is_positive(multiple) and form.agrees_with(multiple * variance):
                    return True
    return False
