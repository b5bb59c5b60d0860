// RUN: linalg-specialize --strip-comments --emit best --raise %s | FileCheck %s --check-prefixes=CHECK,MAPS
// RUN: linalg-specialize --strip-comments --raise --target 19 %s | FileCheck %s --check-prefixes=CHECK,OLD
// RUN: linalg-specialize --emit best --check %s

!square = tensor<4x4xf32>

// The location and the attributes are the consumer's.
// CHECK-LABEL: @transpose_into_matmul(
// MAPS-NEXT:  %r = linalg.matmul indexing_maps = [{{.*}}-> (d0, d2)>, {{.*}}-> (d1, d2)>, {{.*}} {tag} ins(%a, %b : {{.*}} loc("matmul")
// OLD-NEXT:   %r = linalg.matmul_transpose_b {tag} ins(%a, %b : {{.*}} loc("matmul")
func.func @transpose_into_matmul(%a: !square, %b: !square, %c: !square) -> !square {
  %empty = tensor.empty() : !square
  %t = linalg.transpose ins(%b : !square) outs(%empty : !square) permutation = [1, 0] loc("transpose")
  %r = linalg.matmul {tag} ins(%a, %t : !square, !square) outs(%c : !square) -> !square loc("matmul")
  return %r : !square
}

// Folding would not lower the number of ops.
// CHECK-LABEL: @also_used_in_a_region(
// CHECK:      %t = linalg.transpose
// CHECK-NEXT: %r = linalg.matmul ins(%a, %t :
func.func @also_used_in_a_region(%a: !square, %b: !square, %c: !square, %flag: i1) -> !square {
  %empty = tensor.empty() : !square
  %t = linalg.transpose ins(%b : !square) outs(%empty : !square) permutation = [1, 0]
  %r = linalg.matmul ins(%a, %t : !square, !square) outs(%c : !square) -> !square
  %chosen = scf.if %flag -> !square {
    scf.yield %t : !square
  } else {
    scf.yield %r : !square
  }
  return %chosen : !square
}

// An op that was unused before the run is the user's to remove.
// CHECK-LABEL: @widening_cast(
// CHECK-NEXT: %unused = tensor.empty()
// CHECK-NEXT: %r = linalg.matmul ins(%a, %b : !square, tensor<4x4xf16>)
func.func @widening_cast(%a: !square, %b: tensor<4x4xf16>, %c: !square) -> !square {
  %unused = tensor.empty() : !square
  %empty = tensor.empty() : !square
  %wide = linalg.copy ins(%b : tensor<4x4xf16>) outs(%empty : !square) -> !square
  %r = linalg.matmul ins(%a, %wide : !square, !square) outs(%c : !square) -> !square
  return %r : !square
}

// CHECK-LABEL: @product_into_sum(
// CHECK-NEXT: %r = linalg.dot ins(%a, %b :
func.func @product_into_sum(%a: tensor<4xf32>, %b: tensor<4xf32>, %c: tensor<f32>) -> tensor<f32> {
  %p = linalg.mul ins(%a, %b : tensor<4xf32>, tensor<4xf32>) outs(%a : tensor<4xf32>) -> tensor<4xf32>
  %r = linalg.reduce { arith.addf } ins(%p : tensor<4xf32>) outs(%c : tensor<f32>) dimensions = [0]
  return %r : tensor<f32>
}

// A buffer may be written between the two ops, or read later.
// CHECK-LABEL: @buffers(
// CHECK-NEXT: linalg.transpose
// CHECK-NEXT: linalg.matmul ins(%a, %t :
func.func @buffers(%a: memref<4x4xf32>, %t: memref<4x4xf32>, %c: memref<4x4xf32>) {
  linalg.transpose ins(%a : memref<4x4xf32>) outs(%t : memref<4x4xf32>) permutation = [1, 0]
  linalg.matmul ins(%a, %t : memref<4x4xf32>, memref<4x4xf32>) outs(%c : memref<4x4xf32>)
  return
}
