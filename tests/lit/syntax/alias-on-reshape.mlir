// RUN: linalg-specialize --strip-comments %s | FileCheck %s

!column = tensor<4x1xf32>

// The result keeps its type's alias when a reshape comes to define it.
// CHECK: tensor.collapse_shape %c {{.*}} : !column into tensor<4xf32>
// CHECK: %r = tensor.expand_shape {{.*}} : tensor<4xf32> into !column
func.func @keep_dim_sum(%a: tensor<4x8xf32>, %c: !column) -> !column {
  %r = linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i, 0)>],
                       iterator_types = ["parallel", "reduction"]}
      ins(%a : tensor<4x8xf32>) outs(%c : !column) {
  ^bb0(%x: f32, %out: f32):
    %0 = arith.addf %x, %out : f32
    linalg.yield %0 : f32
  } -> !column
  return %r : !column
}
