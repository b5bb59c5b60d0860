// RUN: linalg-specialize --strip-comments %s | FileCheck %s

#ij = affine_map<(i, j) -> (i, j)>
#ji = affine_map<(i, j) -> (j, i)>
#none = affine_map<(i, j) -> ()>
#ijk = affine_map<(i, j, k) -> (i, j, k)>
!a = tensor<2x3x4xf32>
!rotated = tensor<3x4x2xf32>

// Output axis n is input axis permutation[n]. A rotation is not its own inverse.
// CHECK-LABEL: @rotated_input(
// CHECK-NEXT:  linalg.transpose ins(%a : !a) outs(%c : !rotated) permutation = [1, 2, 0]
func.func @rotated_input(%a: !a, %c: !rotated) -> !rotated {
  %r = linalg.generic {indexing_maps = [affine_map<(i, j, k) -> (k, i, j)>, #ijk], iterator_types = ["parallel", "parallel", "parallel"]}
      ins(%a : !a) outs(%c : !rotated) {
  ^bb0(%x: f32, %out: f32):
    linalg.yield %x : f32
  } -> !rotated
  return %r : !rotated
}

// The same transpose, spelled in the output's map.
// CHECK-LABEL: @rotated_output(
// CHECK-NEXT:  linalg.transpose ins(%a : !a) outs(%c : !rotated) permutation = [1, 2, 0]
func.func @rotated_output(%a: !a, %c: !rotated) -> !rotated {
  %r = linalg.generic {indexing_maps = [#ijk, affine_map<(i, j, k) -> (j, k, i)>], iterator_types = ["parallel", "parallel", "parallel"]}
      ins(%a : !a) outs(%c : !rotated) {
  ^bb0(%x: f32, %out: f32):
    linalg.yield %x : f32
  } -> !rotated
  return %r : !rotated
}

// Permuting both sides alike moves nothing.
// CHECK-LABEL: @permuted_alike(
// CHECK-NEXT:  linalg.copy ins(%a :
func.func @permuted_alike(%a: tensor<4x4xf32>, %c: tensor<4x4xf32>) -> tensor<4x4xf32> {
  %r = linalg.generic {indexing_maps = [#ji, #ji], iterator_types = ["parallel", "parallel"]}
      ins(%a : tensor<4x4xf32>) outs(%c : tensor<4x4xf32>) {
  ^bb0(%x: f32, %out: f32):
    linalg.yield %x : f32
  } -> tensor<4x4xf32>
  return %r : tensor<4x4xf32>
}

// The verifier of linalg.transpose wants extents that are equal as written.
// CHECK-LABEL: @dynamic_to_static(
// CHECK-NEXT:  linalg.generic
func.func @dynamic_to_static(%a: tensor<?x4xf32>, %c: tensor<4x8xf32>) -> tensor<4x8xf32> {
  %r = linalg.generic {indexing_maps = [#ji, #ij], iterator_types = ["parallel", "parallel"]}
      ins(%a : tensor<?x4xf32>) outs(%c : tensor<4x8xf32>) {
  ^bb0(%x: f32, %out: f32):
    linalg.yield %x : f32
  } -> tensor<4x8xf32>
  return %r : tensor<4x8xf32>
}

// The dimensions are the output axes that are added.
// CHECK-LABEL: @broadcast(
// CHECK-NEXT:  linalg.broadcast ins(%a : tensor<3xf32>) outs(%c : !a) dimensions = [0, 2]
func.func @broadcast(%a: tensor<3xf32>, %c: !a) -> !a {
  %r = linalg.generic {indexing_maps = [affine_map<(i, j, k) -> (j)>, #ijk], iterator_types = ["parallel", "parallel", "parallel"]}
      ins(%a : tensor<3xf32>) outs(%c : !a) {
  ^bb0(%x: f32, %out: f32):
    linalg.yield %x : f32
  } -> !a
  return %r : !a
}

// A tensor of rank 0 is broadcast, as linalg.fill takes only a bare scalar.
// CHECK-LABEL: @rank_zero(
// CHECK-NEXT:  linalg.broadcast ins(%a : tensor<f32>) {{.*}} dimensions = [0, 1]
func.func @rank_zero(%a: tensor<f32>, %c: tensor<4x8xf32>) -> tensor<4x8xf32> {
  %r = linalg.generic {indexing_maps = [#none, #ij], iterator_types = ["parallel", "parallel"]}
      ins(%a : tensor<f32>) outs(%c : tensor<4x8xf32>) {
  ^bb0(%x: f32, %out: f32):
    linalg.yield %x : f32
  } -> tensor<4x8xf32>
  return %r : tensor<4x8xf32>
}

// linalg.broadcast keeps the order of the axes.
// CHECK-LABEL: @broadcast_and_transpose(
// CHECK-NEXT:  linalg.generic
func.func @broadcast_and_transpose(%a: tensor<4x2xf32>, %c: !a) -> !a {
  %r = linalg.generic {indexing_maps = [affine_map<(i, j, k) -> (k, i)>, #ijk], iterator_types = ["parallel", "parallel", "parallel"]}
      ins(%a : tensor<4x2xf32>) outs(%c : !a) {
  ^bb0(%x: f32, %out: f32):
    linalg.yield %x : f32
  } -> !a
  return %r : !a
}
