"""The operations on forms that are not defined everywhere, or that need to know extents.

Cancelling hides where an expression is undefined: `x / x` is 1. So each operation notes what it needs.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from contextlib import contextmanager

from ..ir.reason import Refusal
from .forms import (
    EXP,
    GROUP,
    INFINITY,
    LOG,
    SUM,
    WHERE,
    Atom,
    Form,
    Indices,
    Product,
    alone,
    constant,
    term,
    total,
)
from .numbers import MINUS_ONE, ONE, Number
from .signs import has_no_negative_term, is_positive, is_positive_atom, is_variance

_ZERO = Number(0)
Branches = frozenset[tuple[Form, bool]]  # the conditions of the `where`s around an operation, and whether each holds


class Domain:
    """Builds the forms of one expression, and gathers where that is defined. `extents` has each index's."""

    def __init__(self, extents: Mapping[int, Form]) -> None:
        self._extents = extents
        self._not_zero: set[tuple[Branches, Form]] = set()
        self._not_negative: set[tuple[Branches, Form]] = set()
        self.branches: Branches = frozenset()

    @contextmanager
    def within(self, condition: Form, *, holds: bool) -> Iterator[None]:
        """What a branch of a `where` needs is needed only where that is taken."""
        outer = self.branches
        self.branches = outer | {(condition, holds)}
        try:
            yield
        finally:
            self.branches = outer

    def beyond(self, other: Domain) -> Form | None:
        """A form that this expression needs not to be 0, or not to be negative, and the other does not."""
        for own, theirs, is_certain in (
            (self._not_zero, other._not_zero, is_positive),
            (self._not_negative, other._not_negative, self.is_not_negative),
        ):
            for branches, form in sorted(own, key=lambda need: need[1].shape):
                if not is_certain(form) and not any(
                    where <= branches and form.agrees_with(same) for where, same in theirs
                ):
                    return form
        return None

    def is_not_negative(self, form: Form) -> bool:
        return has_no_negative_term(form) or is_variance(form, self.count)

    def count(self, indices: Indices) -> Form:
        count = constant(ONE)
        for index in indices:
            count *= self._extents[index]
        return count

    def quotient(self, dividend: Form, divisor: Form) -> Form:
        return dividend * self.power(divisor, MINUS_ONE)

    def power(self, base: Form, exponent: Number) -> Form:
        if exponent.is_whole and exponent.value >= 0:
            return base.repeated(int(exponent.value))
        if not base.terms and exponent.value > 0:
            return base
        factor, factors = self._factored(base, may_be_negative=exponent.is_whole)
        if exponent.value < 0:
            self._need_not_zero(factors)
        return term([(atom, power * exponent) for atom, power in factors], factor**exponent)

    def log(self, argument: Form) -> Form:
        factor, factors = self._factored(argument, may_be_negative=False)
        self._need_not_zero(factors)
        logarithms = [
            (atom.args[0] if atom.kind == EXP else alone(Atom(LOG, _opened(atom)))).scaled(power)
            for atom, power in factors
        ]
        return total([constant(factor.log()), *logarithms])

    def _need_not_zero(self, factors: list[tuple[Atom, Number]]) -> None:
        self._not_zero.update((self.branches, _opened(atom)) for atom, power in factors if power.value > 0)

    def _factored(self, form: Form, *, may_be_negative: bool) -> tuple[Number, list[tuple[Atom, Number]]]:
        """The form as one product. Unless it may be negative, no factor of that is, and this need is noted."""
        if len(form.terms) == 1:
            ((product, factor),) = form.terms.items()
            if may_be_negative:
                return factor, list(product)
            common = [each for each in product if is_positive_atom(each[0]) or not each[1].is_whole]
        else:
            common = _common_positive_factors(form)
        rest = total(
            term([*product, *((atom, -power) for atom, power in common)], factor)
            for product, factor in form.terms.items()
        )
        if not rest.terms:
            raise Refusal("undefined", "it divides by 0, or takes its logarithm")
        product_of_rest, leading = rest.in_order[0]
        scale = leading if may_be_negative else abs(leading)
        rest = rest.scaled(scale**MINUS_ONE)
        if rest == constant(ONE):
            return scale, common
        if rest.number and not may_be_negative:
            raise Refusal("undefined", "it takes the root or the logarithm of a negative number")
        # An odd power has the sign of its atom.
        is_one_atom = list(rest.terms.values()) == [ONE] and len(product_of_rest) == 1
        last = product_of_rest[0] if is_one_atom and product_of_rest[0][1].value % 2 else (Atom(GROUP, rest), ONE)
        if not may_be_negative:
            self._not_negative.add((self.branches, _opened(last[0])))
        return scale, [*common, last]

    def exp(self, argument: Form) -> Form:
        result = constant(ONE)
        for product, factor in argument.terms.items():
            if logarithm := _only_atom(product, LOG):
                result *= self.power(logarithm.args[0], factor)
            else:
                result *= term([(Atom(EXP, Form({product: ONE})), factor)])
        return result

    def sum(self, indices: Indices, summand: Form) -> Form:
        """All that does not depend on the indices is pulled out, and a sum of a sum is one sum."""
        sums = []
        for product, factor in summand.terms.items():
            inside = frozenset(each for each in product if each[0].free & indices)
            body = Form({inside: ONE})
            used = body.free & indices
            rest = term(product - inside, factor) * self.count(indices - used)
            if inner := _only_atom(inside, SUM):
                body, used = inner.args[0], used | inner.indices
            sums.append(rest * alone(Atom(SUM, body, indices=used)) if inside else rest)
        return total(sums)


def odd_function(name: str, argument: Form) -> Form:
    """`tanh` or `erf`, of which `f(-x)` is `-f(x)`."""
    if not argument.terms:
        return argument
    return -alone(Atom(name, -argument)) if argument.in_order[0][1].value < 0 else alone(Atom(name, argument))


def where(condition: Form, chosen: Form, otherwise: Form) -> Form:
    """The leading factor of the first branch is pulled out."""
    finite = [each for each in (chosen, otherwise) if each.terms and not is_infinite(each)]
    scale = finite[0].in_order[0][1] if finite else ONE
    inverse, sign = scale**MINUS_ONE, ONE if scale.value > 0 else MINUS_ONE
    branches = [each.scaled(sign if is_infinite(each) else inverse) for each in (chosen, otherwise)]
    return alone(Atom(WHERE, condition, *branches)).scaled(scale)


def minus_infinity() -> Form:
    return -alone(Atom(INFINITY))


def is_infinite(form: Form) -> bool:
    return any(atom.kind == INFINITY for product in form.terms for atom, _ in product)


def _only_atom(product: Product, kind: str) -> Atom | None:
    return next((atom for atom, power in product if len(product) == 1 and atom.kind == kind and power == ONE), None)


def _opened(atom: Atom) -> Form:
    return atom.args[0] if atom.kind == GROUP else alone(atom)


def _common_positive_factors(form: Form) -> list[tuple[Atom, Number]]:
    """Each to its lowest power, so that `1 + exp(-x)` and `exp(x) + 1` leave the same."""
    products = list(map(dict, form.terms))
    atoms = {atom for product in products for atom in product if is_positive_atom(atom)}
    lowest = [(atom, min((each.get(atom, _ZERO) for each in products), key=lambda n: n.value)) for atom in atoms]
    return [each for each in lowest if each[1].value]
