// RUN: linalg-specialize --strip-comments --outline linear %s | FileCheck %s

!square = tensor<4x4xf32>

// The transpose goes into the layout, and the dynamic size is made anew.
// CHECK-LABEL: @transposed_weights(
// CHECK-NOT:   linalg.
// CHECK:       %y = func.call @linear_{{[0-9]+}}(%x, %w, %bias)
// CHECK:       composite.layout = "mk,nk,n->mn"
// CHECK:       tensor.dim %x
// CHECK:       linalg.transpose
func.func @transposed_weights(%x: tensor<?x4xf32>, %w: !square, %bias: tensor<4xf32>) -> tensor<?x4xf32> {
  %c0 = arith.constant 0 : index
  %rows = tensor.dim %x, %c0 : tensor<?x4xf32>
  %e0 = tensor.empty() : !square
  %wt = linalg.transpose ins(%w : !square) outs(%e0 : !square) permutation = [1, 0]
  %e1 = tensor.empty(%rows) : tensor<?x4xf32>
  %start = linalg.broadcast ins(%bias : tensor<4xf32>) outs(%e1 : tensor<?x4xf32>) dimensions = [0]
  %y = linalg.matmul ins(%x, %wt : tensor<?x4xf32>, !square) outs(%start : tensor<?x4xf32>) -> tensor<?x4xf32>
  return %y : tensor<?x4xf32>
}

// A transpose that others use is not done twice.
// CHECK-LABEL: @transpose_also_returned(
// CHECK:       %wt = linalg.transpose
// CHECK:       %y = func.call @linear_{{[0-9]+}}(%x, %wt, %bias)
// CHECK:       composite.layout = "mk,kn,n->mn"
// CHECK-NOT:   linalg.transpose
func.func @transpose_also_returned(%x: tensor<?x4xf32>, %w: !square, %bias: tensor<4xf32>) -> (tensor<?x4xf32>, !square) {
  %c0 = arith.constant 0 : index
  %rows = tensor.dim %x, %c0 : tensor<?x4xf32>
  %e0 = tensor.empty() : !square
  %wt = linalg.transpose ins(%w : !square) outs(%e0 : !square) permutation = [1, 0]
  %e1 = tensor.empty(%rows) : tensor<?x4xf32>
  %start = linalg.broadcast ins(%bias : tensor<4xf32>) outs(%e1 : tensor<?x4xf32>) dimensions = [0]
  %y = linalg.matmul ins(%x, %wt : tensor<?x4xf32>, !square) outs(%start : tensor<?x4xf32>) -> tensor<?x4xf32>
  return %y, %wt : tensor<?x4xf32>, !square
}
