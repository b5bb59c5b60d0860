// RUN: linalg-specialize --strip-comments %s | FileCheck %s

#nullary = {indexing_maps = [affine_map<(i, j) -> (i, j)>], iterator_types = ["parallel", "parallel"]}

// CHECK-LABEL: @same_extents(
// CHECK-NEXT:  %r = linalg.transpose ins(%a : tensor<3x2xf32>) outs(%c : tensor<2x3xf32>) permutation = [1, 0]
func.func @same_extents(%a: tensor<3x2xf32>, %c: tensor<2x3xf32>) -> tensor<2x3xf32> {
  %r = linalg.generic #nullary outs(%c : tensor<2x3xf32>) {
  ^bb0(%out: f32):
    %i = linalg.index 0 : index
    %j = linalg.index 1 : index
    %x = tensor.extract %a[%j, %i] : tensor<3x2xf32>
    linalg.yield %x : f32
  } -> tensor<2x3xf32>
  return %r : tensor<2x3xf32>
}

// The loops may cover only a corner of %a.
// CHECK-LABEL: @unknown_extents(
// CHECK-NEXT:  linalg.generic
func.func @unknown_extents(%a: tensor<?x2xf32>, %c: tensor<2x?xf32>) -> tensor<2x?xf32> {
  %r = linalg.generic #nullary outs(%c : tensor<2x?xf32>) {
  ^bb0(%out: f32):
    %i = linalg.index 0 : index
    %j = linalg.index 1 : index
    %x = tensor.extract %a[%j, %i] : tensor<?x2xf32>
    linalg.yield %x : f32
  } -> tensor<2x?xf32>
  return %r : tensor<2x?xf32>
}

// CHECK-LABEL: @extents_taken_from_the_tensor(
// CHECK:       %r = linalg.transpose ins(%a :
func.func @extents_taken_from_the_tensor(%a: tensor<?x2xf32>) -> tensor<2x?xf32> {
  %zero = arith.constant 0 : index
  %n = tensor.dim %a, %zero : tensor<?x2xf32>
  %c = tensor.empty(%n) : tensor<2x?xf32>
  %r = linalg.generic #nullary outs(%c : tensor<2x?xf32>) {
  ^bb0(%out: f32):
    %i = linalg.index 0 : index
    %j = linalg.index 1 : index
    %x = tensor.extract %a[%j, %i] : tensor<?x2xf32>
    linalg.yield %x : f32
  } -> tensor<2x?xf32>
  return %r : tensor<2x?xf32>
}

// CHECK-LABEL: @rank_0(
// CHECK-NEXT:  %r = linalg.broadcast ins(%a : tensor<f32>)
func.func @rank_0(%a: tensor<f32>, %c: tensor<2x3xf32>) -> tensor<2x3xf32> {
  %r = linalg.generic #nullary outs(%c : tensor<2x3xf32>) {
  ^bb0(%out: f32):
    %x = tensor.extract %a[] : tensor<f32>
    linalg.yield %x : f32
  } -> tensor<2x3xf32>
  return %r : tensor<2x3xf32>
}
