"""How far the prover reaches, in corners that no rule leads it to."""

import pytest

from linalg_specialize.ir.constant import Constant
from linalg_specialize.terms.algebra import Algebra
from linalg_specialize.terms.digits import digit, unflattened
from linalg_specialize.terms.equalities import Equalities
from linalg_specialize.terms.integers import ONE, ZERO, Loop, Part, loops_in, product, total
from linalg_specialize.terms.loops import bindings
from linalg_specialize.terms.side import Side
from linalg_specialize.terms.softmax import as_softmax, softmax
from linalg_specialize.terms.tensors import Tensor, given
from linalg_specialize.terms.terms import GIVEN, Term, Terms, parameter

from .test_mutation_finds import NSW, are_proved
from .test_proof_steps import tensor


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


def test_a_static_result_stays_static_though_its_size_is_a_product():
    side = Side(Algebra(frozenset()), Equalities(), is_original=True)
    terms, source, sizes = side.algebra.terms, tensor(None, None), tensor(1, element="index", name="%sizes")
    tensors = {source: given(terms, "source", source.type)}
    tensors[sizes] = Tensor(sizes.type, (ONE,), terms.size_of(product(tensors[source].shape)))
    (result,) = evaluate(side, FlatReshapeStep(tensor(6), source, sizes), tensors.get).results
    assert result.shape == (Extent(6),)


@pytest.mark.parametrize("is_source_empty", [True, False])
def test_a_reshape_moves_no_element_if_either_side_is_known_to_be_empty(is_source_empty):
    source = given(Terms(), "x", tensor(4, 0 if is_source_empty else None).type)
    shape = (Extent(1, (99,)) if is_source_empty else EMPTY,)
    assert source.regrouped(shape, [((0, 1), (0,))]) == source.term


def test_only_loops_count_as_the_loops_of_an_index():
    loop = Loop(0, Extent(12))
    assert loops_in([digit(index_of(loop), Extent(4), None), (Part(None, Extent(3)),)]) == {loop}


def test_a_unit_axis_takes_no_digit_of_a_position():
    assert unflattened(parameter(0), [ONE, Extent(4), ONE]) == [ZERO, parameter(0), ZERO]


def bound_extents(indices, loops):
    (binding,) = bindings([Term(Terms().node(GIVEN, "f32"), tuple(indices))], loops)
    return sorted(loop.extent.factor for loop in binding.loops)


def test_loops_within_a_digit_are_merged_only_if_they_count_as_one():
    i, j, k, m = loops = [Loop(number, Extent(extent)) for number, extent in enumerate([5, 3, 7, 11])]

    def indices(step):
        halved = digit(total([*scaled(index_of(i), Extent(step)), *index_of(j)]), Extent(2), None)
        return [halved, index_of(k), index_of(m)]

    assert bound_extents(indices(3), loops) == [7, 11, 15]
    assert bound_extents(indices(5), loops) == [3, 5, 7, 11]


def test_a_loop_is_cut_below_a_digit_that_no_cut_can_free():
    loop = Loop(0, Extent(24))
    low, *straddling = (digit(index_of(loop), *cut) for cut in [(ONE, Extent(2)), (Extent(4), None), (Extent(6), None)])
    assert bound_extents([low, *straddling], [loop]) == [2, 12]


def test_a_size_whose_value_is_not_certain_is_a_symbol():
    terms = Terms()
    size = terms.constant(Constant("9223372036854775808", None), "index")
    assert terms.size_of(terms.extent_of(size)) == size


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
