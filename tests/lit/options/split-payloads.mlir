// RUN: linalg-specialize --strip-comments --split-payloads %s | FileCheck %s --check-prefixes=CHECK,SPLIT
// RUN: linalg-specialize --strip-comments %s | FileCheck %s --check-prefixes=CHECK,WHOLE
// RUN: linalg-specialize --strip-comments --split-payloads --one-to-one %s | FileCheck %s --check-prefixes=CHECK,WHOLE

#i = affine_map<(i) -> (i)>
#ij = affine_map<(i, j) -> (i, j)>
#ji = affine_map<(i, j) -> (j, i)>
#row = affine_map<(i, j) -> (i)>
#ijk = affine_map<(i, j, k) -> (i, j, k)>
#binary = {indexing_maps = [#i, #i, #i], iterator_types = ["parallel"]}
#by_row = {indexing_maps = [#ij, #row], iterator_types = ["parallel", "reduction"]}
!m = tensor<4x8xf32>
!v = tensor<4xf32>

// Each payload op becomes an op, and the last one writes the output.
// CHECK-LABEL: @chain(
// WHOLE-NEXT:  linalg.generic
// SPLIT:       %[[DIFFERENCE:.*]] = linalg.sub ins(%a, %b :
// SPLIT:       %r = linalg.exp ins(%[[DIFFERENCE]] : {{.*}}) outs(%c :
func.func @chain(%a: !v, %b: !v, %c: !v) -> !v {
  %r = linalg.generic #binary ins(%a, %b : !v, !v) outs(%c : !v) {
  ^bb0(%x: f32, %y: f32, %out: f32):
    %0 = arith.subf %x, %y : f32
    %1 = math.exp %0 : f32
    linalg.yield %1 : f32
  } -> !v
  return %r : !v
}

// All or nothing: no op computes remf.
// CHECK-LABEL: @chain_with_a_gap(
// CHECK-NEXT:  linalg.generic
func.func @chain_with_a_gap(%a: !v, %b: !v, %c: !v) -> !v {
  %r = linalg.generic #binary ins(%a, %b : !v, !v) outs(%c : !v) {
  ^bb0(%x: f32, %y: f32, %out: f32):
    %0 = arith.subf %x, %y : f32
    %1 = arith.remf %0, %y : f32
    %2 = math.exp %1 : f32
    linalg.yield %2 : f32
  } -> !v
  return %r : !v
}

// The value in between would take an allocation.
// CHECK-LABEL: @chain_on_memrefs(
// CHECK-NEXT:  linalg.generic
func.func @chain_on_memrefs(%a: memref<4xf32>, %b: memref<4xf32>, %c: memref<4xf32>) {
  linalg.generic #binary ins(%a, %b : memref<4xf32>, memref<4xf32>) outs(%c : memref<4xf32>) {
  ^bb0(%x: f32, %y: f32, %out: f32):
    %0 = arith.subf %x, %y : f32
    %1 = math.exp %0 : f32
    linalg.yield %1 : f32
  }
  return
}

// The elementwise part comes before the reduction.
// CHECK-LABEL: @producer_and_reduction(
// WHOLE-NEXT:  linalg.generic
// SPLIT:       %[[EXP:.*]] = linalg.exp ins(%a :
// SPLIT:       %r = linalg.reduce ins(%[[EXP]] : {{.*}}) outs(%c : !v) dimensions = [1]
func.func @producer_and_reduction(%a: !m, %c: !v) -> !v {
  %r = linalg.generic #by_row ins(%a : !m) outs(%c : !v) {
  ^bb0(%x: f32, %out: f32):
    %0 = math.exp %x : f32
    %1 = arith.addf %0, %out : f32
    linalg.yield %1 : f32
  } -> !v
  return %r : !v
}

// An op on the running value cannot be computed beforehand.
// CHECK-LABEL: @function_of_the_accumulator(
// CHECK-NEXT:  linalg.generic
func.func @function_of_the_accumulator(%a: !m, %c: !v) -> !v {
  %r = linalg.generic #by_row ins(%a : !m) outs(%c : !v) {
  ^bb0(%x: f32, %out: f32):
    %0 = math.exp %out : f32
    %1 = arith.addf %0, %x : f32
    linalg.yield %1 : f32
  } -> !v
  return %r : !v
}

// Each result gets an op of its own.
// CHECK-LABEL: @independent_results(
// WHOLE-NEXT:  linalg.generic
// SPLIT:       %r = linalg.exp ins(%a : !v) outs(%c :
// SPLIT:       %[[LOG:.*]] = linalg.log ins(%a : !v) outs(%d :
// SPLIT:       return %r, %[[LOG]] :
func.func @independent_results(%a: !v, %c: !v, %d: !v) -> (!v, !v) {
  %r:2 = linalg.generic {indexing_maps = [#i, #i, #i], iterator_types = ["parallel"]}
      ins(%a : !v) outs(%c, %d : !v, !v) {
  ^bb0(%x: f32, %out0: f32, %out1: f32):
    %0 = math.exp %x : f32
    %1 = math.log %x : f32
    linalg.yield %0, %1 : f32, f32
  } -> (!v, !v)
  return %r#0, %r#1 : !v, !v
}

// The small tensor is transposed first.
// CHECK-LABEL: @transpose_and_broadcast(
// WHOLE-NEXT:  linalg.generic
// SPLIT:       %[[A:.*]] = linalg.transpose ins(%a : !m) {{.*}} permutation = [1, 0]
// SPLIT:       %r = linalg.broadcast ins(%[[A]] : {{.*}} dimensions = [1]
func.func @transpose_and_broadcast(%a: !m, %c: tensor<8x2x4xf32>) -> tensor<8x2x4xf32> {
  %r = linalg.generic {indexing_maps = [affine_map<(i, j, k) -> (k, i)>, #ijk], iterator_types = ["parallel", "parallel", "parallel"]}
      ins(%a : !m) outs(%c : tensor<8x2x4xf32>) {
  ^bb0(%x: f32, %out: f32):
    linalg.yield %x : f32
  } -> tensor<8x2x4xf32>
  return %r : tensor<8x2x4xf32>
}

// One op moves and another casts, in either order.
// CHECK-LABEL: @transpose_and_cast(
// WHOLE-NEXT:  linalg.generic
// SPLIT-DAG:   linalg.transpose
// SPLIT-DAG:   linalg.copy
func.func @transpose_and_cast(%a: tensor<8x4xf16>, %c: !m) -> !m {
  %r = linalg.generic {indexing_maps = [#ji, #ij], iterator_types = ["parallel", "parallel"]}
      ins(%a : tensor<8x4xf16>) outs(%c : !m) {
  ^bb0(%x: f16, %out: f32):
    %0 = arith.extf %x : f16 to f32
    linalg.yield %0 : f32
  } -> !m
  return %r : !m
}
