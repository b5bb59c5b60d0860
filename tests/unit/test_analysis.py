"""The library's questions, asked of generics and of the named and category ops that they become."""

import dataclasses

import pytest

import linalg_specialize as ls

from .ops import MULTIPLY_ADD, function, generic, parsed

BATCH = ("bkji", ["5x4x2: b, k, i", "5x4x3: b, k, j"], "5x2x3: b, i, j", MULTIPLY_ADD)
CONV = ("nwfkc", ["1x20x3: n, w * 2 + k * 3, c", "2x3x4: k, c, f"], "1x5x4: n, w, f", MULTIPLY_ADD)
POOL = ("nwck", ["1x8x3: n, w + k, c", "2: k"], "1x7x3: n, w, c", "%r = arith.maximumf %o, %a : f32")
ADD = ("ij", ["2x3: i, j", "2x3: i, j"], "2x3: i, j", "%r = arith.addf %a, %b : f32")


def moving(loops, source, output):
    return generic(loops, [source], output, "", result="%a")


KINDS = {
    "is_contraction": (generic(*BATCH), None),
    "is_convolution": (generic(*CONV), None),
    "is_copy": (moving("ij", "2x3: i, j", "2x3: i, j"), None),
    "is_broadcast": (moving("ijk", "3: j", "2x3x4: i, j, k"), (0, 2)),
    "is_transpose": (moving("ijk", "2x3x4: i, j, k", "3x4x2: j, k, i"), (1, 2, 0)),
    "is_fill": (generic("i", [], "4: i", "", result="%s"), ("%s", ls.Type("scalar", "f32"))),
    "is_elementwise_unary": (generic("i", ["4: i"], "4: i", "%r = math.exp %a : f32"), "math.exp"),
    "is_elementwise_binary": (generic(*ADD), "arith.addf"),
    "is_elementwise_ternary": (
        generic("i", ["4xi1: i", "4: i", "4: i"], "4: i", "%r = arith.select %a, %b, %c : f32"),
        "arith.select",
    ),
}


@pytest.mark.parametrize("emit", ["generic", "named", "category"])
@pytest.mark.parametrize("kind", KINDS)
def test_each_op_is_of_one_kind_in_every_form_and_each_no_has_a_reason(kind, emit):
    written, value = KINDS[kind]
    (op,) = ls.parse(ls.specialize(function(written), emit=emit).text)
    assert op.form == emit or emit == "category"
    answers = {name: getattr(ls, name)(op) for name in KINDS}
    assert [name for name, answer in answers.items() if answer] == [kind]
    found = answers[kind].value
    assert ((found.name, found.type) if isinstance(found, ls.Value) else found) == value
    assert all(answer or answer.reason for answer in answers.values())
    assert ls.verify_structured_op(op)


def test_contraction_dims_come_from_an_op_or_from_maps():
    op = parsed(*BATCH)
    expected = ls.ContractionDims(batch=(0,), m=(3,), n=(2,), k=(1,))
    assert ls.infer_contraction_dims(op) == ls.infer_contraction_dims(op.maps) == expected
    maps = [ls.parse_affine_map(f"affine_map<(a, b, c, d) -> ({each})>") for each in ("d, b, a", "c, b", "d, c, a")]
    assert ls.infer_contraction_dims(maps) == ((), (0, 3), (2,), (1,))


def test_a_matvec_is_a_contraction_with_no_contraction_dims():
    op = parsed("ik", ["2x4: i, k", "4: k"], "2: i", MULTIPLY_ADD)
    assert ls.is_contraction(op) and ls.infer_contraction_dims(op) is None


def test_convolution_dims():
    assert ls.infer_convolution_dims(parsed(*CONV)) == ((0,), (1,), (2,), (3,), (4,), (), (2,), (3,))
    assert ls.infer_convolution_dims(parsed(*POOL)).batch == (0, 2)
    assert ls.infer_convolution_dims(parsed(*BATCH)) is None


def test_image_and_filter_loops_are_paired_by_position():
    dims = ls.infer_convolution_dims(parsed("hwqp", ["9x9: h + p, w * 2 + q", "2x2: p, q"], "3x3: h, w", MULTIPLY_ADD))
    assert (dims.output_image, dims.filter_loop, dims.strides) == ((0, 1), (3, 2), (1, 2))


def test_a_contraction_is_a_convolution_only_if_no_convolved_dims_are_allowed():
    assert ls.is_convolution(parsed(*BATCH)).reason == "no loop is convolved"
    assert ls.is_convolution(parsed(*BATCH), allow_no_convolved_dims=True)


def test_a_contraction_body_for_a_pair_of_ops():
    tropical = parsed(*BATCH[:3], "%p = arith.addf %b, %a : f32; %r = arith.maximumf %p, %o : f32")
    assert ls.is_contraction_body(tropical, "arith.addf", "arith.maximumf")
    assert "%r = arith.maximumf" in ls.is_contraction_body(tropical, "arith.mulf", "arith.addf").reason
    assert not ls.is_contraction(tropical)


def test_a_fill_from_a_constant_in_the_payload():
    assert ls.is_fill(parsed("i", [], "4: i", "%r = arith.constant 2.5 : f32")).value.value == 2.5


@pytest.mark.parametrize(("positions", "can"), [([], True), ([0], True), ([2], True), ([0, 1], False), ([1, 2], False)])
def test_operands_can_be_dropped_while_others_give_the_loops_their_extents(positions, can):
    assert bool(ls.can_drop_operands(parsed(*BATCH), positions)) == can


def test_the_interface_verifiers():
    verifiers = (ls.verify_contraction_interface, ls.verify_convolution_interface, ls.verify_fill_interface)
    (fill,) = ls.parse("linalg.fill ins(%s : f32) outs(%m : memref<4xf32>)")
    for own, op in zip(verifiers, (parsed(*BATCH), parsed(*CONV), fill)):
        assert [verify for verify in verifiers if verify(op)] == [own]


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda op: {"maps": op.maps[1:]}, "map"),
        (lambda op: {"iterators": op.iterators[1:]}, "loop"),
        (lambda op: {"maps": (ls.parse_affine_map("affine_map<(i, j) -> (i)>"), *op.maps[1:])}, "has 1 result(s)"),
        (lambda op: {"inputs": op.inputs[1:], "maps": op.maps[1:]}, "argument"),
        (lambda op: {"outputs": (ls.Value("%O", ls.Type("tensor", "i32", (2, 3))),)}, "i32"),
        (lambda op: {"outputs": (ls.Value("%O", ls.Type("tensor", "f32", (2, 4))),)}, "extent"),
    ],
)
def test_the_structured_op_verifier(change, cause):
    op = parsed(*ADD)
    assert cause in ls.verify_structured_op(dataclasses.replace(op, **change(op))).reason


@pytest.mark.parametrize(
    ("results", "is_transpose"),
    [("d2, d0", True), ("d2, 0, d1", True), ("d0, d2", False), ("d0, 0, d1", False), ("d1, d0 + d2", False)],
)
def test_transpose_maps(results, is_transpose):
    assert ls.is_transpose_map(ls.parse_affine_map(f"affine_map<(d0, d1, d2) -> ({results})>")) == is_transpose


def test_transposed_operands():
    op = parsed("ijk", ["4x2: k, i", "2x4: i, k"], "3x2x4: j, i, k", ADD[3])
    assert ls.transposed_operands(op) == (0, 2)
    assert ls.transposed_operands(op, keep=lambda inverse: inverse.is_permutation) == (2,)
    assert ls.transposed_operands(parsed(*BATCH)) == ()
    assert ls.transposed_operands(parsed("ij", ["3x2: j, i", "4: i + j"], *ADD[2:])) == ()


def test_dynamic_shapes_and_reduction_loops():
    total = parsed("ij", ["?x3: i, j"], ": ", "%r = arith.addf %a, %o : f32")
    facts = (ls.has_dynamic_shape, ls.count_reduction_loops, ls.has_multiple_reduction_loops)
    assert [fact(total) for fact in facts] == [True, 2, True]
    assert [fact(parsed(*BATCH)) for fact in facts] == [False, 1, False]


def test_the_formula():
    assert ls.formula(parsed(*BATCH)) == "%O[d0, d3, d2] += %A[d0, d1, d3] * %B[d0, d1, d2]"
