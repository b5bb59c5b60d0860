"""Each of these fails if one condition is taken out of the trusted code, which no other test noticed."""

from types import SimpleNamespace
from unittest.mock import Mock

import pytest

from linalg_specialize import compare, parse, specialize
from linalg_specialize.catalog.entry import Call
from linalg_specialize.catalog.ops import OPS
from linalg_specialize.gate.twins import Twins
from linalg_specialize.graph.nodes import Op
from linalg_specialize.ir.payload import CONSTANT, Expr, Value, captured
from linalg_specialize.ir.reason import Refusal
from linalg_specialize.kernels.kernel import AddedKernel
from linalg_specialize.proof.prover import prove, require_same
from linalg_specialize.terms.algebra import Algebra
from linalg_specialize.terms.equalities import Equalities
from linalg_specialize.terms.side import Side
from linalg_specialize.terms.tensors import given

from .programs import program
from .test_proof_steps import NEW, OLD, ONE, WHOLE, X, applied, refusal, tensor


def op(arguments, *lines):
    (found,) = parse(program(arguments, *lines))
    return found


def step(name, arguments, *lines):
    found = op(arguments, *lines)
    return StructuredStep(tuple(Value(f"%{name}{at}", each.type) for at, each in enumerate(found.outputs)), found)


def are_proved(arguments, first, second):
    return compare(program(arguments, *first), program(arguments, *second)).proved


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
    def reshaped(other):
        return [
            f"shape = s[i] <- select(c[i], s[i], {other}[i])",
            "%r = tensor.reshape %x(%shape) : (tensor<?xf32>, tensor<2xindex>) -> tensor<?x?xf32>",
        ]

    arguments = "x: tensor<?xf32>; s t u: tensor<2xindex>; c: tensor<2xi1>"
    assert are_proved(arguments, reshaped("t"), reshaped("t"))
    assert not are_proved(arguments, reshaped("t"), reshaped("u"))


def test_an_output_sees_what_earlier_iterations_wrote_to_another():
    arguments = "m: memref<1xf32>; a n: memref<4xf32>"
    accumulate = "m[0] <- addf(m[0], a[i])"
    together = ["m[0], n[i] <- addf(m[0], a[i]), m[0]"]
    assert not are_proved(arguments, together, ["n[i] <- m[0]", accumulate])
    with pytest.raises(Refusal):
        require_same(op(arguments, "m[0], n[i] <- a[i], m[0]"), op(arguments, "n[i], m[0] <- m[0], a[i]"))


def test_a_copy_beside_a_write_to_its_source_is_no_copy_beforehand():
    arguments = "m: memref<1xf32>; a n: memref<4xf32>"
    together = step("old", arguments, "m[0], n[i] <- a[i], m[0]")._replace(results=())
    side = Side(Algebra(frozenset()), Equalities(), is_original=True)
    results, (source, copy) = evaluate(side, together, lambda value: given(side.algebra.terms, value.name, value.type))
    assert results == []
    assert copy.contents.term != source.memref.term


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


def test_axes_that_no_loop_indexes_alone_need_not_agree():
    arguments = "x: tensor<?x?xf32>; z: tensor<2x2xf32>"
    window = step("old", arguments, "r = z[i, j] <- x[i + 1, j + 1]")
    transpose = step("new", arguments, "r = x[i, j] <- x[j, i]")
    assert "two extents" in refusal(prove, [window], [transpose], {})


def test_a_dynamic_loop_may_overrun_a_static_axis():
    arguments = "x z: tensor<?xf32>; w: tensor<8xf32>"
    plain, overrunning = (op(arguments, f"r = z[i] <- first(x[i], w[{index}])") for index in ("0", "2 * i"))
    require_same(overrunning, plain)
    assert "outside an operand" in refusal(require_same, plain, overrunning)


@pytest.mark.parametrize("payload", ["r = z[{}] <- divsi(a[i], out)", "r, q = z[{}], a[i] <- divsi(a[i], out), a[i]"])
def test_a_division_by_a_running_value_depends_on_where_that_is_kept(payload):
    def dividing(index, name):
        return step(name, "a: tensor<4xi32>", "%z = arith.constant dense<1> : tensor<2xi32>", payload.format(index))

    prove([dividing("i // 2", "old")], [dividing("i // 2", "new")], {})
    assert "divide by zero" in refusal(prove, [dividing("i // 2", "old")], [dividing("i % 2", "new")], {})


NSW = "then='overflow<nsw>'"


@pytest.mark.parametrize(
    "payload",
    [
        f"xori(subi(a[i], b[i], {NSW}), subi(b[i], a[i]))",
        f"xori(addi(out, a[K], {NSW}), muli(out, a[K]))",
        f"xori(addi(out, a[K], {NSW}), addi(out, b[K]))",
        f"xori(extsi(trunci(out, 'i8', {NSW}), 'i32'), first(extsi(trunci(out, 'i16'), 'i32'), a[K]))",
    ],
)
def test_a_flag_may_stay_beside_a_similar_op_that_lacks_it(payload):
    flagged = op("a b z: tensor<4xi32>", f"r = z[i] <- {payload}")
    assert require_same(flagged, flagged).reorders is False


def test_a_scalar_step_holds_no_literal_beside_a_value():
    mixed = ScalarStep(NEW, Expr("arith.addf", "f32", [captured(X), Expr(CONSTANT, "f32", literal=ONE)]))
    assert "outside a payload" in refusal(prove, [applied(OLD, "math.exp", X)], [mixed], {OLD: NEW})


@pytest.mark.parametrize(
    ("name", "shapes", "misfit"),
    [("matmul", [(2, 4), (4, 3), (2, 3)], (2, 5)), ("conv_1d", [(5,), (3,), (3,)], (4,))],
)
def test_a_call_is_legal_only_if_its_extents_fit(name, shapes, misfit):
    first, second, output = (tensor(*shape) for shape in shapes)
    require_legal(Call(OPS[name], (first, second), (output,)), 23)
    with pytest.raises(Refusal):
        require_legal(Call(OPS[name], (tensor(*misfit), second), (output,)), 23)


def test_a_call_is_legal_only_if_its_body_fits():
    exp = op("x z: tensor<4xf32>", "r = z[i] <- exp(x[i])")
    call = Call(OPS["generic"], exp.inputs, exp.outputs, maps=exp.maps, body=exp.payload, iterators=exp.iterators)
    require_legal(call, 23)
    assert "block argument" in refusal(require_legal, call._replace(inputs=(tensor(4, element="f16"),)), 23)


def test_what_is_known_of_products_of_extents_is_known_within():
    outer, products = Equalities(), (Extent(1, (1, 2)), Extent(1, (3, 4)))
    assert not Equalities(outer).hold(*products)
    outer.assume(*products)
    assert Equalities(outer).hold(*products)


def test_an_added_op_serves_only_later_ops_and_only_as_it_was_added():
    kernel = Mock(AddedKernel, text=Mock(shape="fill", aliases_used=tuple), reads_tensors=False)
    earlier, here, later = (SimpleNamespace(block="entry", start=start, aliases=()) for start in range(3))
    helper, helpers = Mock(Op, site=here, kernel=kernel, operands=("s",), is_erased=False), Twins(Mock())
    helpers.add(helper)
    assert [helpers.earlier_twin(site, kernel, ("s",)) for site in (earlier, here, later)] == [None, None, helper]
    helper.operands = ("t",)
    assert helpers.earlier_twin(later, kernel, ("s",)) is None
    helper.operands, helper.is_erased = ("s",), True
    assert helpers.earlier_twin(later, kernel, ("s",)) is None


@pytest.mark.parametrize("result", [tensor(11), tensor(12, kind="memref"), tensor(12, element="f16")])
def test_a_reshape_of_the_users_is_read_only_if_its_types_fit(result):
    require_well_typed(ReshapeStep(tensor(12), tensor(3, 4), WHOLE))
    with pytest.raises(Refusal):
        require_well_typed(ReshapeStep(result, tensor(3, 4), WHOLE))


def test_a_rewritten_op_stays_when_it_loses_its_last_use():
    text = program("u v w: tensor<4xf32>", "t = w[i] <- exp(u[i])", "r = w[i] <- first(v[i], t[i])")
    assert "%t = linalg.exp" in specialize(text, verify=True).text


def test_added_ops_are_not_shared_if_their_aliases_differ():
    maps = {"#first": "affine_map<(i, j, k) -> (j, i, k)>", "#second": "affine_map<(i, j, k) -> (i, k, j)>"}
    text = program(
        "x z: tensor<4x4x4xf32>",
        "r = z[i, j, k] <- exp(addf(x[j, i, k], z[i, j, k]))",
        "q = z[i, j, k] <- exp(addf(x[i, k, j], z[i, j, k]))",
    )
    for alias, indexing in maps.items():
        text = f"{alias} = {indexing}\n{text.replace(indexing, alias)}"
    output = specialize(text, emit="category", split_payloads=True, verify=True).text
    assert all(f"indexing_maps = [{alias}," in output for alias in maps)


def test_a_result_that_is_reshaped_keeps_the_alias_of_its_output():
    text = program("x: tensor<4xf32>; z: tensor<4x1xf32>", "r = z[i, 0] <- exp(x[i])")
    text = "!column = tensor<4x1xf32>\n" + text.replace("tensor<4x1xf32>", "!column")
    assert "into !column" in specialize(text).text
