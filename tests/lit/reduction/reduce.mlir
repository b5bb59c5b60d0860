// RUN: linalg-specialize --strip-comments %s | FileCheck %s

#ij = affine_map<(i, j) -> (i, j)>
#ji = affine_map<(i, j) -> (j, i)>
#row = affine_map<(i, j) -> (i)>
#none = affine_map<(i, j) -> ()>
#by_row = {indexing_maps = [#ij, #row], iterator_types = ["parallel", "reduction"]}
!m = tensor<4x8xf32>
!v = tensor<4xf32>

// One standard combiner.
// CHECK-LABEL: @row_sums(
// CHECK-NEXT:  %r = linalg.reduce ins(%a : !m) outs(%c : !v) dimensions = [1]
// CHECK-NEXT:  arith.addf
// CHECK-NEXT:  linalg.yield
func.func @row_sums(%a: !m, %c: !v) -> !v {
  %r = linalg.generic #by_row ins(%a : !m) outs(%c : !v) {
  ^bb0(%x: f32, %out: f32):
    %0 = arith.addf %x, %out : f32
    linalg.yield %0 : f32
  } -> !v
  return %r : !v
}

// Subtraction is no standard combiner.
// CHECK-LABEL: @row_differences(
// CHECK-NEXT:  linalg.generic
func.func @row_differences(%a: !m, %c: !v) -> !v {
  %r = linalg.generic #by_row ins(%a : !m) outs(%c : !v) {
  ^bb0(%x: f32, %out: f32):
    %0 = arith.subf %out, %x : f32
    linalg.yield %0 : f32
  } -> !v
  return %r : !v
}

// Wrapping a whole payload would tell a back end nothing.
// CHECK-LABEL: @sum_of_squares(
// CHECK-NEXT:  linalg.generic
func.func @sum_of_squares(%a: !m, %c: !v) -> !v {
  %r = linalg.generic #by_row ins(%a : !m) outs(%c : !v) {
  ^bb0(%x: f32, %out: f32):
    %0 = arith.mulf %x, %x : f32
    %1 = arith.addf %0, %out : f32
    linalg.yield %1 : f32
  } -> !v
  return %r : !v
}

// The dimensions count the input's axes, not the loops.
// CHECK-LABEL: @permuted_input(
// CHECK-NEXT:  linalg.reduce ins(%a : tensor<8x4xf32>) outs(%c : !v) dimensions = [0]
// CHECK-NEXT:  arith.maximumf
func.func @permuted_input(%a: tensor<8x4xf32>, %c: !v) -> !v {
  %r = linalg.generic {indexing_maps = [#ji, #row], iterator_types = ["parallel", "reduction"]}
      ins(%a : tensor<8x4xf32>) outs(%c : !v) {
  ^bb0(%x: f32, %out: f32):
    %0 = arith.maximumf %x, %out : f32
    linalg.yield %0 : f32
  } -> !v
  return %r : !v
}

// All axes, into rank 0.
// CHECK-LABEL: @everything(
// CHECK-NEXT:  linalg.reduce {{.*}} dimensions = [0, 1]
// CHECK-NEXT:  arith.mulf
func.func @everything(%a: !m, %c: tensor<f32>) -> tensor<f32> {
  %r = linalg.generic {indexing_maps = [#ij, #none], iterator_types = ["reduction", "reduction"]}
      ins(%a : !m) outs(%c : tensor<f32>) {
  ^bb0(%x: f32, %out: f32):
    %0 = arith.mulf %x, %out : f32
    linalg.yield %0 : f32
  } -> tensor<f32>
  return %r : tensor<f32>
}

// A cast may come before the combiner.
// CHECK-LABEL: @widened(
// CHECK-NEXT:  linalg.reduce {{.*}} dimensions = [1]
// CHECK-NEXT:  %[[WIDE:.*]] = arith.extf
// CHECK-NEXT:  arith.addf {{.*}}%[[WIDE]]
func.func @widened(%a: tensor<4x8xf16>, %c: !v) -> !v {
  %r = linalg.generic #by_row ins(%a : tensor<4x8xf16>) outs(%c : !v) {
  ^bb0(%x: f16, %out: f32):
    %0 = arith.extf %x : f16 to f32
    %1 = arith.addf %0, %out : f32
    linalg.yield %1 : f32
  } -> !v
  return %r : !v
}

// One combiner per result.
// CHECK-LABEL: @two_results(
// CHECK-NEXT:  %r:2 = linalg.reduce ins(%a, %b : !m, !m) outs(%c, %d : !v, !v)
// CHECK-NEXT:  arith.addf
// CHECK-NEXT:  arith.minimumf
func.func @two_results(%a: !m, %b: !m, %c: !v, %d: !v) -> (!v, !v) {
  %r:2 = linalg.generic {indexing_maps = [#ij, #ij, #row, #row], iterator_types = ["parallel", "reduction"]}
      ins(%a, %b : !m, !m) outs(%c, %d : !v, !v) {
  ^bb0(%x: f32, %y: f32, %out0: f32, %out1: f32):
    %0 = arith.addf %x, %out0 : f32
    %1 = arith.minimumf %y, %out1 : f32
    linalg.yield %0, %1 : f32, f32
  } -> (!v, !v)
  return %r#0, %r#1 : !v, !v
}

// The second result reads the running value of the first.
// CHECK-LABEL: @results_that_interact(
// CHECK-NEXT:  linalg.generic
func.func @results_that_interact(%a: !m, %b: !m, %c: !v, %d: !v) -> (!v, !v) {
  %r:2 = linalg.generic {indexing_maps = [#ij, #ij, #row, #row], iterator_types = ["parallel", "reduction"]}
      ins(%a, %b : !m, !m) outs(%c, %d : !v, !v) {
  ^bb0(%x: f32, %y: f32, %out0: f32, %out1: f32):
    %0 = arith.addf %x, %out0 : f32
    %1 = arith.minimumf %0, %out1 : f32
    linalg.yield %0, %1 : f32, f32
  } -> (!v, !v)
  return %r#0, %r#1 : !v, !v
}
