"""What `parse` tells of an op's size and work."""

import pytest

import linalg_specialize as ls

TEXT = """
func.func @f(%a: tensor<4x8xf16>, %b: tensor<8x3xf16>, %c: tensor<4x3xf32>, %d: tensor<?x3xf32>, %e: tensor<9xf32>,
             %k: tensor<3xf32>, %o: tensor<7xf32>) {
  %0 = linalg.matmul ins(%a, %b : tensor<4x8xf16>, tensor<8x3xf16>) outs(%c : tensor<4x3xf32>) -> tensor<4x3xf32>
  %1 = linalg.softmax dimension(1) ins(%0 : tensor<4x3xf32>) outs(%c : tensor<4x3xf32>) -> tensor<4x3xf32>
  %2 = linalg.exp ins(%d : tensor<?x3xf32>) outs(%d : tensor<?x3xf32>) -> tensor<?x3xf32>
  %3 = linalg.copy ins(%d : tensor<?x3xf32>) outs(%c : tensor<4x3xf32>) -> tensor<4x3xf32>
  %4 = linalg.conv_1d ins(%e, %k : tensor<9xf32>, tensor<3xf32>) outs(%o : tensor<7xf32>) -> tensor<7xf32>
  return
}
"""


def test_extents_and_flops():
    assert [(op.name, op.loop_extents, op.flops) for op in ls.parse(TEXT)] == [
        ("linalg.matmul", (4, 3, 8), 192),
        ("linalg.softmax", (4, 3), 60),
        ("linalg.exp", (None, 3), None),
        ("linalg.copy", (4, 3), 0),
        ("linalg.conv_1d", (7, 3), 42),
    ]


@pytest.mark.parametrize(
    ("source", "output", "result"),
    [
        ("memref<2x3xf32>", "memref<2x3xf32>", False),
        ("tensor<2x3xf8E4M3FN>", "tensor<2x3xf8E4M3FN>", True),
        ("tensor<2x3xf32>", "tensor<?x3xf32>", True),
    ],
)
def test_any_softmax_is_yielded(source, output, result):
    text = f"linalg.softmax dimension(1) ins(%a : {source}) outs(%b : {output})"
    text = f"%r = {text} -> {output}" if result else text
    (op,) = ls.parse(f"func.func @f(%a: {source}, %b: {output}) {{\n  {text}\n  return\n}}")
    assert (op.name, op.function, op.text, op.loop_extents, op.flops) == ("linalg.softmax", "f", text, (2, 3), 30)


def test_a_negative_factor_reads_as_a_difference():
    results = ls.parse_affine_map("affine_map<(i, j) -> (i - j, 3 - i, i - j * 2, -(i floordiv 2))>").results
    assert list(map(str, results)) == ["d0 - d1", "-d0 + 3", "d0 - d1 * 2", "-(d0 floordiv 2)"]


def test_flops_are_the_inventorys():
    kernels = ls.specialize(TEXT, inventory=True).report.kernels
    assert {each.name: each.flops for each in kernels} == {op.name: op.flops for op in ls.parse(TEXT)}


def test_a_document_has_a_length():
    assert (len(ls.parse(TEXT)), len(ls.parse(""))) == (5, 0)


def test_the_results_of_a_map_read_as_mlir():
    (index,) = list(ls.parse(TEXT))[-1].maps[0].results
    assert isinstance(index, ls.AffineExpr)
    assert (str(index), index.loop, index.loops) == ("d0 + d1", None, {0, 1})
    assert [str(each) for each in ls.parse_affine_map("affine_map<(i, j) -> (j, 2 * i - 1, 0)>").results] == [
        "d1",
        "d0 * 2 - 1",
        "0",
    ]


NOT_OF_OPS = ("is_transpose_map", "is_contraction_body")
QUESTIONS = [name for name in ls.__all__ if name.startswith(("is_", "verify_")) and name not in NOT_OF_OPS]


@pytest.mark.parametrize("question", [*QUESTIONS, "formula", "infer_contraction_dims", "infer_convolution_dims"])
def test_a_softmax_takes_every_question(question):
    matmul, softmax, *_ = ls.parse(TEXT)
    assert (softmax.form, softmax.iterators) == ("named", ("parallel", "reduction"))
    assert softmax.outputs[0] is matmul.outputs[0]
    assert bool(getattr(ls, question)(softmax)) == (question in ("formula", "verify_structured_op"))
