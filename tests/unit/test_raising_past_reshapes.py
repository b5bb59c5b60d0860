"""A reshape is no consumer that a producer could be folded into."""

from linalg_specialize import specialize

SHARED_WITH_A_RESHAPE = """
func.func @f(%a: tensor<4x4xf32>, %c: tensor<4x4xf32>) -> (tensor<4x4xf32>, tensor<16xf32>) {
  %t = linalg.transpose ins(%a : tensor<4x4xf32>) outs(%c : tensor<4x4xf32>) permutation = [1, 0]
  %r = linalg.matmul ins(%t, %a : tensor<4x4xf32>, tensor<4x4xf32>) outs(%c : tensor<4x4xf32>) -> tensor<4x4xf32>
  %flat = tensor.collapse_shape %t [[0, 1]] : tensor<4x4xf32> into tensor<16xf32>
  return %r, %flat : tensor<4x4xf32>, tensor<16xf32>
}
"""


def test_a_transpose_that_a_reshape_reads_too_stays():
    assert specialize(SHARED_WITH_A_RESHAPE, raise_=True).text == SHARED_WITH_A_RESHAPE
