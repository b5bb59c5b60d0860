"""How far the prover reaches, in corners that no rule leads it to."""

import pytest

from linalg_specialize import compare
from linalg_specialize.ir.constant import Constant
from linalg_specialize.ops.reshapes import FlatReshape
from linalg_specialize.terms.algebra import Algebra
from linalg_specialize.terms.digits import digit, unflattened
from linalg_specialize.terms.equalities import Equalities
from linalg_specialize.terms.integers import ONE, ZERO, Loop, Symbol, alone, integer, loops_in, product
from linalg_specialize.terms.loops import bindings
from linalg_specialize.terms.side import Side
from linalg_specialize.terms.softmax import as_softmax, softmax
from linalg_specialize.terms.tensors import Tensor, given
from linalg_specialize.terms.terms import GIVEN, Term, Terms, parameter

from .programs import NSW, are_proved, program
from .steps import tensor


def test_idioms_are_seen_where_each_use_must_keep_its_own_flags():
    def sums_and(larger):
        return [f"r = z[i] <- xori(addi(a[i], b[i], {NSW}), {larger})", "q = z[i] <- addi(a[i], b[i])"]

    idiom = "select(cmpi(a[i], b[i], 'sgt'), a[i], b[i])"
    assert are_proved("a b z: tensor<4xi32>", sums_and(idiom), sums_and("maxsi(a[i], b[i])"))
    assert not are_proved("a b z: tensor<4xi32>", sums_and(idiom), sums_and("minsi(a[i], b[i])"))


def test_the_order_of_outputs_does_not_show_in_a_sum_of_sums():
    arguments = "x: tensor<4x4x4xf32>; y: tensor<4x4xf32>; u w: tensor<4xf32>"
    inner, outer, other = "t = y[i, j] <- addf(out, x[i, j, K])", "addf({}, t[i, K])", "mulf({}, y[i, K])"
    together = f"q, r = u[i], w[i] <- {other.format('out')}, {outer.format('out1')}"
    apart = [f"q = u[i] <- {other.format('out')}", f"r = w[i] <- {outer.format('out')}"]
    assert are_proved(arguments, [inner, together], [inner, *apart])


def reshaped(source, result, size_of):
    """What a tensor holds before and after tensor.reshape to one axis. `size_of(its shape)` gives the size."""
    side, sizes = Side(Algebra(frozenset()), Equalities(), is_original=True), tensor(1, element="index")
    before = given(side.terms, "source", source.type)
    size = Tensor(sizes.type, (ONE,), side.terms.number(size_of(before.shape)))
    return before, *FlatReshape(result, source, sizes).evaluate(side, before, size)


def test_a_static_result_stays_static_though_its_size_is_a_product():
    _, after = reshaped(tensor(None, None), tensor(6), product)
    assert after.shape == (integer(6),)


@pytest.mark.parametrize(("source", "size"), [(tensor(4, 0), alone(Symbol(99, 0))), (tensor(4, None), ZERO)])
def test_a_reshape_moves_no_element_if_either_side_is_known_to_be_empty(source, size):
    before, after = reshaped(source, tensor(None), lambda shape: size)
    assert after.term == before.at([ZERO, ZERO])


def test_only_loops_count_as_the_loops_of_an_index():
    loop = Loop(0, integer(12))
    assert loops_in([digit(alone(loop), integer(4), None), integer(3), alone(Symbol(0))]) == {loop}


def test_a_unit_axis_takes_no_digit_of_a_position():
    assert unflattened(parameter(0), [ONE, integer(4), ONE]) == [ZERO, parameter(0), ZERO]


def bound_extents(indices, loops):
    (binding,) = bindings([Term(Terms().node(GIVEN, "f32"), tuple(indices))], loops)
    return sorted(loop.extent.value for loop in binding.loops)


def test_loops_within_a_digit_are_merged_only_if_they_count_as_one():
    i, j, k, m = loops = [Loop(number, integer(extent)) for number, extent in enumerate([5, 3, 7, 11])]

    def indices(step):
        halved = digit(integer(step) * alone(i) + alone(j), integer(2), None)
        return [halved, alone(k), alone(m)]

    assert bound_extents(indices(3), loops) == [7, 11, 15]
    assert bound_extents(indices(5), loops) == [3, 5, 7, 11]


def test_a_loop_is_cut_below_a_digit_that_no_cut_can_free():
    loop = Loop(0, integer(24))
    low, *straddling = (digit(alone(loop), *cut) for cut in [(ONE, integer(2)), (integer(4), None), (integer(6), None)])
    assert bound_extents([low, *straddling], [loop]) == [2, 12]


def test_a_size_whose_value_is_not_certain_is_a_symbol():
    terms = Terms()
    size = terms.constant(Constant("9223372036854775808", None), "index")
    assert terms.number(terms.integer_of(size)) == size


def test_a_cast_with_a_rounding_mode_is_not_merged_into_the_next():
    algebra = Algebra(frozenset())
    narrow = Term(algebra.terms.node(GIVEN, "f16"))
    plain, rounded = (algebra.build("arith.extf", "f32", [narrow], mode) for mode in ("", "upward"))
    assert algebra.build("arith.extf", "f64", [plain]).arguments == [narrow]
    assert algebra.build("arith.extf", "f64", [rounded]).arguments == [rounded]


def test_no_softmax_is_seen_in_a_running_value():
    algebra = Algebra(frozenset())
    plain, running = Term(algebra.terms.node(GIVEN, "f32")), algebra.terms.accumulator(0, "f32")
    assert as_softmax(algebra, softmax(algebra, plain, []), []) == softmax(algebra, plain, [])
    assert as_softmax(algebra, softmax(algebra, running, []), []) is None


def test_a_literal_whose_value_is_not_certain_seeds_no_softmax():
    algebra = Algebra(frozenset())
    element, seed = Term(algebra.terms.node(GIVEN, "f32")), algebra.terms.constant(Constant("-1e39", None), "f32")
    peak = algebra.build("arith.maximumf", "f32", [seed, element])
    exponential = algebra.build("math.exp", "f32", [algebra.build("arith.subf", "f32", [element, peak])])
    assert as_softmax(algebra, algebra.build("arith.divf", "f32", [exponential, element]), []) is None


def test_a_stride_within_a_fused_producer_is_not_lost():
    arguments = "x: tensor<8x4xf32>; z: tensor<4x4xf32>"
    chain = ["t = z[i, j] <- x[2 * i, j]", "r = z[i, j] <- t[j, i]"]
    assert are_proved(arguments, chain, ["r = z[i, j] <- x[2 * j, i]"])
    assert not are_proved(arguments, chain, ["r = z[i, j] <- x[j + 1, i]"])


def test_a_sum_of_two_reads_is_symmetric_only_if_swapping_them_changes_nothing():
    arguments = "x: tensor<4x4xf32>; z: tensor<4x4x4xf32>"
    chain = ["r = z[i, j, k] <- addf(x[i, j], x[j, k])"]
    assert are_proved(arguments, chain, ["r = z[i, j, k] <- addf(x[j, k], x[i, j])"])
    for others in ("x[j, k], x[k, i]", "x[k, i], x[i, j]"):
        assert not are_proved(arguments, chain, [f"r = z[i, j, k] <- addf({others})"])


def test_a_reduction_over_one_factor_of_a_square_is_not_symmetric():
    arguments = "x: tensor<16xf32>; w: tensor<2xf32>; z: tensor<4x4xf32>; s: f32"
    splat = "%t = linalg.fill ins(%s : f32) outs(%z : tensor<4x4xf32>) -> tensor<4x4xf32>"

    def total(rows, columns):
        return [splat, f"r = t[i, j] <- addf(out, first(mulf(x[2 * {rows} + K], x[2 * {columns}]), w[K]))"]

    assert are_proved(arguments, total("i", "j"), total("i", "j"))
    assert not are_proved(arguments, total("i", "j"), total("j", "i"))


def test_a_computed_shape_is_not_taken_for_a_list_of_sizes():
    def chosen(other):
        return [
            f"shape = s[i] <- select(c[i], s[i], {other}[i])",
            "%r = tensor.reshape %x(%shape) : (tensor<?xf32>, tensor<2xindex>) -> tensor<?x?xf32>",
        ]

    arguments = "x: tensor<?xf32>; s t u: tensor<2xindex>; c: tensor<2xi1>"
    assert are_proved(arguments, chosen("t"), chosen("t"))
    assert not are_proved(arguments, chosen("t"), chosen("u"))


def test_extents_that_agree_before_a_region_agree_within_it():
    def text(init, outside):
        return program(
            "x y: tensor<?xf32>; p: i1",
            outside,
            "%r = scf.if %p -> (tensor<?xf32>) {",
            f"t = {init}[i] <- exp(x[i])",
            "scf.yield %t : tensor<?xf32> } else { scf.yield %y : tensor<?xf32> }",
        )

    tied, apart = "q = y[i] <- exp(x[i])", "q = y[i] <- exp(y[i])"
    assert compare(text("x", tied), text("y", tied)).proved
    assert not compare(text("x", apart), text("y", apart)).proved


def test_a_flag_does_not_follow_a_softmax_to_another_seed():
    def chain(seed, flag):
        return program(
            "x z: tensor<3x5xf32>; e: tensor<3xf32>",
            f"seed = e[i] <- f32('{seed}')",
            f"peak = seed[i] <- maxnumf(out, x[i, J], then='fastmath<{flag}>')",
            "power = z[i, j] <- exp(subf(x[i, j], peak[i]))",
            "zero = e[i] <- f32('0.0')",
            "total = zero[i] <- addf(out, power[i, J])",
            "r = z[i, j] <- divf(power[i, j], total[i])",
        )

    minus_infinity, nan = "0xFF800000", "0x7FC00000"
    assert compare(chain(minus_infinity, "nnan"), chain(nan, "none")).proved
    assert not compare(chain(minus_infinity, "nnan"), chain(nan, "nnan")).proved
