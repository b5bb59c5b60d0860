// RUN: linalg-specialize --strip-comments %s | FileCheck %s

#ij = affine_map<(i, j) -> (i, j)>
#first_row = affine_map<(i, j) -> (0, j)>
#first_column = affine_map<(i, j) -> (i, 0)>
!column = tensor<4x1xf32>
!m = tensor<4x8xf32>

// The unit axis is collapsed around the reduction.
// CHECK-LABEL: @keep_dim_sum(
// CHECK-NEXT:  %[[INIT:.*]] = tensor.collapse_shape %c {{.*}} : !column into
// CHECK-NEXT:  %[[SUM:.*]] = linalg.reduce ins(%a : !m) outs(%[[INIT]] : {{.*}}) dimensions = [1]
// CHECK:       %r = tensor.expand_shape %[[SUM]] {{.*}} output_shape [4, 1] : tensor<4xf32> into
// CHECK-NEXT:  return %r
func.func @keep_dim_sum(%a: !m, %c: !column) -> !column {
  %r = linalg.generic {indexing_maps = [#ij, #first_column], iterator_types = ["parallel", "reduction"]}
      ins(%a : !m) outs(%c : !column) {
  ^bb0(%x: f32, %out: f32):
    %0 = arith.addf %x, %out : f32
    linalg.yield %0 : f32
  } -> !column
  return %r : !column
}

// On an extent of 2, a constant index is a slice.
// CHECK-LABEL: @sum_into_slice(
// CHECK-NEXT:  linalg.generic
func.func @sum_into_slice(%a: !m, %c: tensor<4x2xf32>) -> tensor<4x2xf32> {
  %r = linalg.generic {indexing_maps = [#ij, #first_column], iterator_types = ["parallel", "reduction"]}
      ins(%a : !m) outs(%c : tensor<4x2xf32>) {
  ^bb0(%x: f32, %out: f32):
    %0 = arith.addf %x, %out : f32
    linalg.yield %0 : f32
  } -> tensor<4x2xf32>
  return %r : tensor<4x2xf32>
}

// A dynamic extent is restored from the init.
// CHECK-LABEL: @keep_dim_sum_dynamic(
// CHECK:       linalg.reduce
// CHECK:       %r = tensor.expand_shape {{.*}} output_shape [%{{.*}}, 1] : tensor<?xf32> into tensor<?x1xf32>
func.func @keep_dim_sum_dynamic(%a: tensor<?x?xf32>, %c: tensor<?x1xf32>) -> tensor<?x1xf32> {
  %r = linalg.generic {indexing_maps = [#ij, #first_column], iterator_types = ["parallel", "reduction"]}
      ins(%a : tensor<?x?xf32>) outs(%c : tensor<?x1xf32>) {
  ^bb0(%x: f32, %out: f32):
    %0 = arith.addf %x, %out : f32
    linalg.yield %0 : f32
  } -> tensor<?x1xf32>
  return %r : tensor<?x1xf32>
}

// linalg.broadcast does not stretch an extent of 1, so that axis goes first.
// CHECK-LABEL: @unit_broadcast(
// CHECK-NEXT:  %[[ROW:.*]] = tensor.collapse_shape %a {{.*}} into tensor<8xf32>
// CHECK-NEXT:  %r = linalg.broadcast ins(%[[ROW]] : {{.*}} dimensions = [0]
func.func @unit_broadcast(%a: tensor<1x8xf32>, %c: !m) -> !m {
  %r = linalg.generic {indexing_maps = [#first_row, #ij], iterator_types = ["parallel", "parallel"]}
      ins(%a : tensor<1x8xf32>) outs(%c : !m) {
  ^bb0(%x: f32, %out: f32):
    linalg.yield %x : f32
  } -> !m
  return %r : !m
}

// A dynamic extent need not be 1.
// CHECK-LABEL: @row_of_dynamic(
// CHECK-NEXT:  linalg.generic
func.func @row_of_dynamic(%a: tensor<?x8xf32>, %c: !m) -> !m {
  %r = linalg.generic {indexing_maps = [#first_row, #ij], iterator_types = ["parallel", "parallel"]}
      ins(%a : tensor<?x8xf32>) outs(%c : !m) {
  ^bb0(%x: f32, %out: f32):
    linalg.yield %x : f32
  } -> !m
  return %r : !m
}

// The collapsed memref is a view, so nothing is expanded.
// CHECK-LABEL: @keep_dim_sum_on_memrefs(
// CHECK-NEXT:  %[[VIEW:.*]] = memref.collapse_shape %c {{.*}} into memref<4xf32>
// CHECK-NEXT:  linalg.reduce ins(%a : {{.*}}) outs(%[[VIEW]] :
// CHECK-NOT:   expand_shape
func.func @keep_dim_sum_on_memrefs(%a: memref<4x8xf32>, %c: memref<4x1xf32>) {
  linalg.generic {indexing_maps = [#ij, #first_column], iterator_types = ["parallel", "reduction"]}
      ins(%a : memref<4x8xf32>) outs(%c : memref<4x1xf32>) {
  ^bb0(%x: f32, %out: f32):
    %0 = arith.addf %x, %out : f32
    linalg.yield %0 : f32
  }
  return
}

// The view keeps the stride and the offset.
// CHECK-LABEL: @strided_memref(
// CHECK-NEXT:  memref.collapse_shape %c {{.*}} into memref<4xf32, strided<[16], offset: 3>>
// CHECK-NEXT:  linalg.reduce
func.func @strided_memref(%a: memref<4x8xf32>, %c: memref<4x1xf32, strided<[16, 1], offset: 3>>) {
  linalg.generic {indexing_maps = [#ij, #first_column], iterator_types = ["parallel", "reduction"]}
      ins(%a : memref<4x8xf32>) outs(%c : memref<4x1xf32, strided<[16, 1], offset: 3>>) {
  ^bb0(%x: f32, %out: f32):
    %0 = arith.addf %x, %out : f32
    linalg.yield %0 : f32
  }
  return
}

// This layout has no strides to collapse.
// CHECK-LABEL: @tiled_memref(
// CHECK-NEXT:  linalg.generic
func.func @tiled_memref(%a: memref<4x8xf32>, %c: memref<4x1xf32, affine_map<(i, j) -> (i mod 2, i floordiv 2, j)>>) {
  linalg.generic {indexing_maps = [#ij, #first_column], iterator_types = ["parallel", "reduction"]}
      ins(%a : memref<4x8xf32>) outs(%c : memref<4x1xf32, affine_map<(i, j) -> (i mod 2, i floordiv 2, j)>>) {
  ^bb0(%x: f32, %out: f32):
    %0 = arith.addf %x, %out : f32
    linalg.yield %0 : f32
  }
  return
}

// The output's unit axis has a loop of its own. Collapsing the init saves a broadcast of the whole input.
// CHECK-LABEL: @unit_loop_in_the_output(
// CHECK-NEXT:  tensor.collapse_shape %c
// CHECK-NEXT:  linalg.reduce ins(%a :
func.func @unit_loop_in_the_output(%a: !m, %c: !column) -> !column {
  %0 = linalg.generic {indexing_maps = [affine_map<(i, k, j) -> (i, k)>, affine_map<(i, k, j) -> (i, j)>],
                       iterator_types = ["parallel", "reduction", "parallel"]} ins(%a : !m) outs(%c : !column) {
  ^bb0(%x: f32, %out: f32):
    %1 = arith.addf %x, %out : f32
    linalg.yield %1 : f32
  } -> !column
  return %0 : !column
}
