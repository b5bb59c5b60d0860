"""A form is a sum of products of atoms, each to a power:

    x / sqrt(mean(x ** 2) + 1e-6)    over 4 columns, is    2 * x * (sum(x ** 2) + 4e-6) ** -0.5

An index has one name wherever it is read, so an atom needs to say only which indices it depends on.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property
from typing import Any

from ..ir.reason import Refusal
from .numbers import MINUS_ONE, ONE, Number

MOST_TERMS = 128  # of one form
_HIGHEST_POWER = 16  # of a sum that is multiplied out
MOST_ATOMS = 4096  # of one form, however deep

# The kinds of atom. Any other kind is a function of its arguments, such as tanh.
READ = "read"  # an element of the tensor `name`
EXTENT = "extent"  # the positive size `name`, which is known only at run time
INFINITY = "inf"  # only as a whole branch of a `where`
GROUP = "group"  # its argument, under a power that does not multiply out
EXP = "exp"  # of one product with no factor, as the power takes that
LOG = "log"
SUM = "sum"  # of one product with no factor, over `indices`
WHERE = "where"

Indices = frozenset[int]
Shape = tuple[Any, ...]  # all there is to a form or an atom but its numbers


class Atom:
    """`indices` are those that a read depends on, or that a sum or a maximum runs over."""

    __slots__ = ("_hash", "args", "free", "indices", "kind", "name", "shape", "size")

    def __init__(self, kind: str, *args: Form, name: int = 0, indices: Iterable[int] = ()) -> None:
        self.kind = kind
        self.args = args
        self.name = name
        self.indices = frozenset(indices)
        inner = frozenset().union(*[arg.free for arg in args])
        self.free: Indices = inner - self.indices if args else self.indices
        self.size: int = 1 + sum(arg.size for arg in args)
        self.shape: Shape = (kind, name, tuple(sorted(self.indices)), tuple([arg.shape for arg in args]))
        self._hash = hash((kind, name, self.indices, args))

    def __hash__(self) -> int:
        return self._hash

    def __eq__(self, other: object) -> bool:
        return self is other or (isinstance(other, Atom) and (self.shape, self.args) == (other.shape, other.args))

    @property
    def numbers(self) -> list[Number]:
        return [number for arg in self.args for number in arg.numbers]


Product = frozenset[tuple[Atom, Number]]  # each atom with its power


class Form:
    """`terms` gives each product its factor, which is never 0."""

    def __init__(self, terms: Mapping[Product, Number]) -> None:
        self.terms = terms
        self.size: int = sum(atom.size for product in terms for atom, _ in product)
        if len(terms) > MOST_TERMS or self.size > MOST_ATOMS:
            raise too_large()

    def __hash__(self) -> int:
        return hash(frozenset(self.terms.items()))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Form) and self.terms == other.terms

    def __add__(self, other: Form) -> Form:
        return total([self, other])

    def __neg__(self) -> Form:
        return self.scaled(MINUS_ONE)

    def __sub__(self, other: Form) -> Form:
        return self + -other

    def __mul__(self, other: Form) -> Form:
        if len(self.terms) * len(other.terms) > 4 * MOST_TERMS:
            raise too_large()
        return total(
            term([*product, *others], factor * by)
            for product, factor in self.terms.items()
            for others, by in other.terms.items()
        )

    def scaled(self, by: Number) -> Form:
        return Form({product: factor * by for product, factor in self.terms.items() if by.value})

    def repeated(self, count: int) -> Form:
        """The form to a whole power that is not negative."""
        if count > (_HIGHEST_POWER if len(self.terms) > 1 else MOST_TERMS):
            raise too_large()
        result = constant(ONE)
        for _ in range(count):
            result *= self
        return result

    @property
    def number(self) -> Number | None:
        """Its value, if it has no atom."""
        return None if self.size else self.terms.get(frozenset(), Number(0))

    @cached_property
    def free(self) -> Indices:
        return frozenset().union(*[atom.free for product in self.terms for atom, _ in product])

    @cached_property
    def in_order(self) -> list[tuple[list[tuple[Atom, Number]], Number]]:
        """Its terms, in an order that rounding does not change. A plain number comes last."""
        terms = [(sorted(product, key=_place), factor) for product, factor in self.terms.items()]
        return sorted(terms, key=lambda term: ([atom.shape for atom, _ in term[0]], list(map(_place, term[0]))))[::-1]

    @cached_property
    def shape(self) -> Shape:
        return tuple([tuple([atom.shape for atom, _ in product]) for product, _ in self.in_order])

    @cached_property
    def numbers(self) -> list[Number]:
        """All its factors and powers, however deep. Two forms of one shape list theirs alike."""
        numbers = []
        for product, factor in self.in_order:
            numbers += [factor, *(number for atom, power in product for number in (power, *atom.numbers))]
        return numbers

    def atoms(self) -> Iterator[Atom]:
        """All of them, the inner ones first."""
        for product, _ in self.in_order:
            for atom, _ in product:
                for arg in atom.args:
                    yield from arg.atoms()
                yield atom

    def agrees_with(self, other: Form) -> bool:
        """Whether the two are equal but for the rounding of their literals."""
        return self.shape == other.shape and all(map(Number.agrees_with, self.numbers, other.numbers))


def _place(factor: tuple[Atom, Number]) -> tuple[Any, ...]:
    atom, power = factor
    return atom.shape, [number.value for number in atom.numbers], power.value


def too_large() -> Refusal:
    limits = f"{MOST_TERMS} terms, {MOST_ATOMS} atoms, and sums to the power {_HIGHEST_POWER}"
    return Refusal("size", f"it multiplies out to more than the limits of {limits}")


def constant(number: Number) -> Form:
    return Form({frozenset(): number} if number.value else {})


def alone(atom: Atom) -> Form:
    return Form({frozenset([(atom, ONE)]): ONE})


def total(forms: Iterable[Form]) -> Form:
    terms: dict[Product, Number] = {}
    for form in forms:
        for product, factor in form.terms.items():
            terms[product] = terms[product] + factor if product in terms else factor
    return Form({product: factor for product, factor in terms.items() if factor.value})


def term(factors: Iterable[tuple[Atom, Number]], factor: Number = ONE) -> Form:
    """A product. A group whose power has become a positive integer is multiplied out."""
    powers: dict[Atom, Number] = {}
    for atom, power in factors:
        powers[atom] = powers[atom] + power if atom in powers else power
    opened = [atom for atom, power in powers.items() if atom.kind == GROUP and power.is_whole and power.value > 0]
    result = Form({frozenset([each for each in powers.items() if each[1].value and each[0] not in opened]): factor})
    for group in opened:
        result *= group.args[0].repeated(int(powers[group].value))
    return result
