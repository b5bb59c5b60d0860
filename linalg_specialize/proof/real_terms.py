"""What a term is over the real numbers. Float casts are the identity there."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from itertools import permutations

from ..ir.constant import number
from ..ir.floats import FLOAT_FORMATS
from ..ir.reason import Refusal
from ..ir.types import bit_width
from ..reals.domain import Branches, Domain, minus_infinity, odd_function, where
from ..reals.forms import EXTENT, READ, SUM, Atom, Form, Indices, alone, constant
from ..reals.numbers import HALF, MINUS_ONE, ONE, Number, literal
from ..records import NamedTuple
from ..terms import integers
from ..terms.digits import unflattened
from ..terms.integers import Integer, Loop, Symbol
from ..terms.side import Side
from ..terms.terms import ACCUMULATOR, NUMBER, REDUCTION, Node, Term
from .selections import EXTREMES, Guard, as_extreme, float_of, guard_of, without_negations

# Literals that front ends write for another number, with that number and its name.
KNOWN_SPELLINGS = {"0.797724": (math.sqrt(2 / math.pi), "sqrt(2 / pi)")}  # torch-mlir's

_CASTS = ("arith.extf", "arith.truncf")
_POWERS = {"math.sqrt": HALF, "math.rsqrt": -HALF}
_OTHERS = ("arith.addf", "arith.subf", "arith.mulf", "arith.divf", "arith.negf", "arith.sitofp", "arith.uitofp")
_MATH = ("fma", "absf", "powf", "fpowi", "exp", "expm1", "log", "log1p", "tanh", "erf", "erfc")
REAL_OPS = frozenset([*_CASTS, *_POWERS, *EXTREMES, *_OTHERS, "arith.select", *(f"math.{name}" for name in _MATH)])
_RUNNING = alone(Atom(ACCUMULATOR))
_DEEPEST = 150  # terms can be deeper than Python's stack

Axes = Sequence[Sequence[int]]  # for each axis of a tensor, the indices that it is made of, in row-major order
Places = Mapping[int, Integer]  # where each index is read


def literal_of(spelling: str) -> Number:
    """A known spelling has the digits that f32 holds. In f64 a front end writes more."""
    return literal(float(number(spelling, "f32").value or 0), "f32")


class _Value(NamedTuple):
    """A form has one value for each index. So a term has a form only if it reads each index at one place."""

    form: Form
    places: Places


class RealTerms:
    """`tensors` has the number and the long axes of each tensor that may be read, and `extents` has each index's."""

    def __init__(self, side: Side, tensors: Mapping[Node, tuple[int, Axes]], extents: Mapping[int, Integer]) -> None:
        self._side = side
        self._tensors = tensors
        self._extents = extents
        self._values: dict[tuple[Term, Branches], _Value] = {}
        self._depth = 0
        self.extents = {index: self._size(extent) for index, extent in extents.items()}
        self.domain = Domain(self.extents)
        self.has_guard = False
        self.literals: set[float] = set()
        self.spellings: set[str] = set()  # the known ones that it has met

    def form(self, term: Term, places: Places) -> Form:
        """The form of a term that may read indices only at these places."""
        value = self._value(term)
        if not value.places.items() <= places.items():
            raise _two_places()
        return value.form

    def need(self, condition: Term) -> None:
        """What a payload asserts becomes part of the domain."""
        node = condition.node
        if node.op != "arith.cmpf" or node.detail not in ("one", "une"):
            raise Refusal("assert", "it asserts something that the formula does not need")
        (left, right), _ = self._forms(condition.arguments)
        self.domain.power(left - right, MINUS_ONE)

    def _value(self, term: Term) -> _Value:
        if (key := (term, self.domain.branches)) not in self._values:
            self._depth += 1
            if self._depth > _DEEPEST:
                raise Refusal("size", "it is nested too deeply")
            self._values[key] = self._new_value(term)
            self._depth -= 1
        return self._values[key]

    def _forms(self, terms: Sequence[Term]) -> tuple[list[Form], Places]:
        values = list(map(self._value, terms))
        return [value.form for value in values], _merged(*(value.places for value in values))

    def _new_value(self, term: Term) -> _Value:
        node = term.node
        if node.type not in FLOAT_FORMATS or bit_width(node.type) < 16:  # a narrower float is a quantization
            raise Refusal("payload", f"it computes with {node.type}")
        if node in self._tensors:
            return self._read(term)
        if node.constant:
            return _Value(self._literal(node), {})
        if node.op == ACCUMULATOR:
            return _Value(_RUNNING, {})
        if node.op == REDUCTION:
            return self._reduction(term)
        if node.op not in REAL_OPS:
            raise Refusal("payload", f"it has {node.op}")
        if extreme := as_extreme(term):
            return self._extreme(*extreme)
        if node.op == "arith.select":
            return self._selection(*term.arguments)
        if node.op in ("arith.sitofp", "arith.uitofp"):
            return _Value(self._whole(term.arguments[0], is_signed=node.op == "arith.sitofp"), {})
        if node.op == "math.fpowi":
            base = self._value(term.arguments[0])
            return base._replace(form=self._power(base.form, self._whole(term.arguments[1], is_signed=True)))
        forms, places = self._forms(term.arguments)
        return _Value(self._applied(node.op, *forms), places)

    def _applied(self, op: str, first: Form, *others: Form) -> Form:
        domain, one = self.domain, constant(ONE)
        if op in _CASTS:
            return first
        if op in _POWERS:
            return domain.power(first, _POWERS[op])
        match op.partition(".")[2]:
            case "addf":
                return first + others[0]
            case "subf":
                return first - others[0]
            case "mulf":
                return first * others[0]
            case "divf":
                return domain.quotient(first, others[0])
            case "negf":
                return -first
            case "fma":
                return first * others[0] + others[1]
            case "absf":
                return domain.power(first * first, HALF)
            case "powf":
                return self._power(first, others[0])
            case "exp":
                return domain.exp(first)
            case "expm1":
                return domain.exp(first) - one
            case "log":
                return domain.log(first)
            case "log1p":
                return domain.log(first + one)
            case "erfc":
                return one - odd_function("erf", first)
            case "tanh" | "erf" as name:
                return odd_function(name, first)
        raise Refusal("payload", f"it has {op}")

    def _power(self, base: Form, exponent: Form) -> Form:
        if exponent.number is None:
            raise Refusal("payload", "it has an exponent that is no constant")
        return self.domain.power(base, exponent.number)

    def _read(self, term: Term) -> _Value:
        name, axes = self._tensors[term.node]
        places = {
            index: place
            for position, indices in zip(term.indices, axes, strict=True)
            for index, place in zip(indices, unflattened(position, [self._extents[each] for each in indices]))
        }
        return _Value(alone(Atom(READ, name=name, indices=places)), places)

    def _literal(self, node: Node) -> Form:
        value = float_of(node)
        if not math.isfinite(value):
            raise Refusal("payload", "it computes with a constant that is no real number")
        self.literals.add(value)
        for spelling in KNOWN_SPELLINGS:
            if value == number(spelling, node.type).value or literal_of(spelling).agrees_with(Number(value)):
                self.spellings.add(spelling)
        return constant(literal(value, node.type))

    def _whole(self, term: Term, *, is_signed: bool) -> Form:
        """An integer constant, or a product of sizes. Those are taken to fit in 32 bits."""
        node = term.node
        if node.constant and isinstance(node.constant.value, int) and (is_signed or node.constant.value >= 0):
            return constant(Number(node.constant.value))
        if (
            (node.type == "index" or node.op == NUMBER)
            and not term.indices
            and (whole := self._side.terms.integer_of(term))
        ):
            return self._size(self._side.equalities.resolved(whole))
        if node.op in ("arith.index_cast", "arith.index_castui", "arith.muli") and bit_width(node.type) >= 32:
            factors = [self._whole(each, is_signed=False) for each in term.arguments]
            return factors[0] if len(factors) == 1 else factors[0] * factors[1]
        raise Refusal("payload", f"it computes with {node.type}")

    def _size(self, whole: Integer) -> Form:
        """A product of extents."""
        extents = {atom for extent in self._extents.values() for atom in extent.atoms}
        if len(whole.parts) != 1 or whole.parts[0][1] < 0 or not extents.issuperset(whole.atoms):
            raise Refusal("shape", "it has a size that is no product of its tensors' extents")
        atoms, factor = whole.parts[0]
        size = constant(Number(factor))
        for atom in atoms:
            if not isinstance(atom, Symbol):
                raise Refusal("shape", "it has a size that is no product of its tensors' extents")
            size *= alone(Atom(EXTENT, name=atom.number))
        return size

    def _reduction(self, term: Term) -> _Value:
        if len(term.node.arguments) != 2:
            raise Refusal("payload", "it has a reduction with several running values")
        update, start = term.arguments
        if extreme := as_extreme(update):
            return self._reduced_extreme(term.loops, start, *extreme)
        step, first = self._value(update), self._value(start)
        summand = step.form - _RUNNING
        if any(atom.kind == ACCUMULATOR for atom in summand.atoms()):
            raise Refusal("payload", "it has a reduction that is no sum")
        indices, places, repeats = self._bound(term.loops, step.places)
        return _Value(first.form + self.domain.sum(indices, summand) * repeats, _merged(first.places, places))

    def _bound(self, loops: Sequence[Loop], places: Places) -> tuple[Indices, Places, Form]:
        """The indices that some loops run over exactly once, the places of the others, and the count of repeats."""
        bound: set[int] = set()
        repeats = constant(ONE)
        for loop in loops:
            indices = [index for index, place in places.items() if loop in place.loops]
            if not indices:
                repeats *= self._size(loop.extent)
            elif not any(self._are_digits(loop, order, places) for order in permutations(indices[:6])) or indices[6:]:
                raise _two_places()
            bound.update(indices)
        return frozenset(bound), {index: place for index, place in places.items() if index not in bound}, repeats

    def _are_digits(self, loop: Loop, indices: Sequence[int], places: Places) -> bool:
        extents = [self._extents[index] for index in indices]
        is_as_long = self._side.equalities.hold(integers.product(extents), loop.extent)
        return is_as_long and unflattened(integers.alone(loop), extents) == [places[index] for index in indices]

    def _extreme(self, kind: str, first: Term, second: Term) -> _Value:
        """It has a value, which can only cancel. But a clamp at 0 does nothing to what is never negative."""
        forms, places = self._forms([first, second])
        for value, limit in permutations(forms):
            if kind == "max" and not limit.terms and self.domain.is_not_negative(value):
                return _Value(value, places)
        return _Value(alone(Atom(kind, *forms)), places)

    def _reduced_extreme(self, loops: Sequence[Loop], start: Term, kind: str, *operands: Term) -> _Value:
        running, element = sorted(operands, key=lambda term: term.node.op != ACCUMULATOR)
        if running.node.op != ACCUMULATOR or element.node.accumulators:
            raise Refusal("payload", "it has a reduction that is no sum")
        value = self._value(element)
        indices, places, _ = self._bound(loops, value.places)
        is_neutral = float_of(start.node) == (-math.inf if kind == "max" else math.inf)
        starts, start_places = self._forms([] if is_neutral else [start])
        if any(each.free & indices for each in starts):
            raise _two_places()
        return _Value(alone(Atom(kind, value.form, *starts, indices=indices)), _merged(places, start_places))

    def _selection(self, condition: Term, chosen: Term, otherwise: Term) -> _Value:
        if guard := guard_of(condition, chosen, otherwise):
            return self._guarded(guard)
        test, agrees = without_negations(condition)
        if test.node not in self._tensors:
            raise Refusal("payload", "it selects by a condition that it computes")
        values = [self._read(test)]
        for holds in (True, False):
            with self.domain.within(values[0].form, holds=holds):
                values.append(self._branch(chosen if holds == agrees else otherwise))
        return _Value(where(*(value.form for value in values)), _merged(*(value.places for value in values)))

    def _branch(self, term: Term) -> _Value:
        return _Value(minus_infinity(), {}) if float_of(term.node) == -math.inf else self._value(term)

    def _guarded(self, guard: Guard) -> _Value:
        """A guard may act only where the value is undefined, as that is divided by the sum of its row."""
        value = self._value(guard.otherwise)
        divisors = [{atom for atom, power in each if atom.kind == SUM and power.value < 0} for each in value.form.terms]
        if guard.row:
            element = self._value(guard.row)
            indices, places, _ = self._bound(guard.loops, element.places)
            sums = self.domain.sum(indices, self.domain.exp(element.form)).terms
            divisors = [each & {atom for product in sums for atom, _ in product} for each in divisors]
            value = value._replace(places=_merged(value.places, places))
        if not divisors or not all(divisors):
            raise Refusal("payload", "it selects by a condition that it computes")
        self.has_guard = True
        return value


def _merged(*all_places: Places) -> Places:
    merged: dict[int, Integer] = {}
    for places in all_places:
        if any(merged.setdefault(index, place) is not place for index, place in places.items()):
            raise _two_places()
    return merged


def _two_places() -> Refusal:
    return Refusal("maps", "it reads one index of the formula along two different axes")
