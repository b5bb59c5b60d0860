"""Each exact idiom, and each neighbour that is not exact, on every pair of NaN, infinities, zeros and edge values."""

from __future__ import annotations

import itertools
import math
import operator
from collections.abc import Sequence
from random import Random

from .buffers import GRID_SIZE, SPECIALS
from .differential import Case, describe, judge
from .generators.kernel import Kernel
from .generators.text import FLOAT_PREDICATES, INTEGER_PREDICATES, function_text

ORDERS = list(itertools.product((False, True), repeat=2))  # whether the comparison, and the select, is swapped
RELATIONS = {name: getattr(operator, name) for name in ("eq", "ne", "gt", "ge", "lt", "le")}


def on_the_grid() -> Kernel:
    return Kernel([GRID_SIZE**2])


def case(kernel: Kernel, result: str, becomes: str | None, *, emit: str = "named") -> Case:
    """`becomes` is the op that the kernel must become, "" if it must stay, or None if being exact is enough."""
    kernel.give(result)
    expected = frozenset([f"linalg.{becomes}"] if becomes else [])
    return Case(function_text(Random(0), kernel), {"emit": emit, "target": 23}, expected, stays=becomes == "")


def assert_as_expected(cases: Sequence[Case]) -> None:
    wrong = [outcome for outcome in judge(cases) if outcome.status not in ("agreed", "kept")]
    assert not wrong, describe(wrong)


def select(kernel: Kernel, predicate: str, values: list[str], order: tuple[bool, bool]) -> str:
    compared, chosen = (values[::-1] if swapped else values for swapped in order)
    return kernel.apply("select", kernel.compare(predicate, *compared), *chosen)


def power(element: str, exponent: int, exponent_type: str, outside: bool) -> Case:
    kernel = on_the_grid()
    constant = kernel.constant(str(exponent), exponent_type, outside=outside)
    result = kernel.apply("math.fpowi", kernel.input(element), constant, element=element)
    return case(kernel, result, {2: "square", 3: "", -2: ""}.get(exponent))


def test_only_the_second_integer_power_is_a_square() -> None:
    elements = ("f16", "bf16", "f32", "f64")
    rows = itertools.product(elements, (2, 3, -2, 1, 0), ("i32", "i64"), (False, True))
    assert_as_expected([power(*row) for row in rows])


def holds(predicate: str, left: float, right: float) -> bool:
    unordered = math.isnan(left) or math.isnan(right)
    if predicate[1:] in RELATIONS:
        return predicate[0] == "u" if unordered else RELATIONS[predicate[1:]](left, right)
    return {"false": False, "true": True, "ord": not unordered, "uno": unordered}[predicate]


def extremum(predicate: str, constant: float, order: tuple[bool, bool]) -> str | None:
    """Which of IEEE 754's maximum and minimum the select is, by trying the values on which they can differ."""
    xs = [*SPECIALS, constant - 1, constant, constant + 1]
    selected = []
    for x in xs:
        compared, chosen = ((constant, x) if swapped else (x, constant) for swapped in order)
        selected.append(repr(chosen[0] if holds(predicate, *compared) else chosen[1]))
    for pick in (max, min):
        wanted = [x if math.isnan(x) else pick(x, constant, key=lambda v: (v, math.copysign(1, v))) for x in xs]
        if selected == [*map(repr, wanted)]:
            return pick.__name__
    return None if len(set(selected)) == 1 or selected == [*map(repr, xs)] else ""  # a fill or a copy is exact too


def test_the_model_of_float_selects_knows_relu() -> None:
    in_order = (False, False)
    assert extremum("ugt", 0.0, in_order) == "max"
    assert extremum("ogt", 0.0, in_order) == ""  # NaN gives 0.0
    assert extremum("uge", 0.0, in_order) == ""  # -0.0 gives -0.0
    assert extremum("ule", 0.0, in_order) == "min"


def float_select(element: str, predicate: str, constant: float, order: tuple[bool, bool]) -> Case:
    kernel = on_the_grid()
    values = [kernel.input(element), kernel.constant(repr(constant), element, outside=order[0] == order[1])]
    return case(kernel, select(kernel, predicate, values, order), extremum(predicate, constant, order))


def test_a_float_select_against_a_constant_is_max_or_min_just_when_they_agree_everywhere() -> None:
    rows = [
        *itertools.product(["f32"], FLOAT_PREDICATES, (0.0, -0.0, 6.0), ORDERS),
        *itertools.product(("f16", "bf16", "f64"), ("ugt", "ogt", "ult", "olt"), (0.0, -2.5), ORDERS[:2]),
    ]
    assert_as_expected([float_select(*row) for row in rows])


def test_a_float_select_against_nan_or_an_infinity_is_exact() -> None:
    cases = []
    for bits, predicate, order in itertools.product(
        ("0x7FC00000", "0x7F800000", "0xFF800000"), ("ugt", "ogt", "ule", "ole"), ORDERS
    ):
        kernel = on_the_grid()
        values = [kernel.input("f32"), kernel.constant(bits, "f32")]
        cases.append(case(kernel, select(kernel, predicate, values, order), None))
    assert_as_expected(cases)


def test_a_select_between_two_floats_stays() -> None:
    cases = []
    for predicate, order in itertools.product([name for name in FLOAT_PREDICATES if name[1:] in RELATIONS], ORDERS):
        kernel = on_the_grid()
        cases.append(case(kernel, select(kernel, predicate, [kernel.input("f32"), kernel.input("f32")], order), ""))
    assert_as_expected(cases)


def integer_select(element: str, predicate: str, order: tuple[bool, bool], against_constant: bool) -> Case:
    kernel = on_the_grid()
    values = [kernel.input(element), kernel.constant("-5", element) if against_constant else kernel.input(element)]
    result = select(kernel, predicate, values, order)
    if predicate in ("eq", "ne"):
        return case(kernel, result, None)
    if predicate[0] == "u":  # unsigned extrema have no named op
        return case(kernel, result, "elementwise", emit="best")
    return case(kernel, result, "max" if (predicate[1] == "g") == (order[0] == order[1]) else "min")


def test_an_integer_select_is_max_or_min() -> None:
    rows = [
        *itertools.product(["i8"], INTEGER_PREDICATES, ORDERS, (False, True)),
        *itertools.product(["i64"], INTEGER_PREDICATES, ORDERS[:1], [False]),
    ]
    assert_as_expected([integer_select(*row) for row in rows])


def two_casts(types: str, unsigned: tuple[bool, bool], becomes: str | None) -> Case:
    kernel = on_the_grid()
    kernel.container = "memref"  # on tensors, an unsigned copy of an argument could meet a fill
    source, middle, result = types.split()
    halfway = kernel.cast(kernel.input(source), middle, unsigned=unsigned[0])
    return case(kernel, kernel.cast(halfway, result, unsigned=unsigned[1]), becomes)


def test_two_widening_casts_are_one() -> None:
    signed, unsigned = (False, False), (True, True)
    cases = [two_casts(types, signed, "copy") for types in ("f16 f32 f64", "bf16 f32 f64")]
    for types in ("i8 i16 i32", "i8 i32 i64", "i1 i8 i32"):
        cases += [two_casts(types, signed, "copy"), two_casts(types, unsigned, "copy")]
        # After a zero extension the sign bit is clear; after a sign extension, zeros land in the middle.
        cases += [two_casts(types, (True, False), "copy"), two_casts(types, (False, True), "")]
    assert_as_expected(cases)


def test_two_casts_that_round_or_cut_twice_stay() -> None:
    rows = ("f64 f32 f16", "f32 f16 f64", "f32 bf16 f32", "i32 i8 i64", "i32 f16 f32", "i64 f32 f64", "f32 i8 f32")
    assert_as_expected([two_casts(types, (False, False), "") for types in rows])
