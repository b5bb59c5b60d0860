// RUN: linalg-specialize --strip-comments %s | FileCheck %s

// Named elementwise ops have no maps, so operands are first brought into the result's shape.

#ij = affine_map<(i, j) -> (i, j)>
#ji = affine_map<(i, j) -> (j, i)>
#col = affine_map<(i, j) -> (j)>
!m = tensor<4x8xf32>
!t = tensor<8x4xf32>
!v = tensor<8xf32>
!any = tensor<?x?xf32>

// A permuted operand is transposed.
// CHECK-LABEL: @permuted(
// CHECK-NEXT:  %[[EMPTY:.*]] = tensor.empty() :
// CHECK-NEXT:  %[[A:.*]] = linalg.transpose ins(%a : !t) outs(%[[EMPTY]] : {{.*}}) permutation = [1, 0]
// CHECK-NEXT:  %r = linalg.sub ins(%[[A]], %b :
func.func @permuted(%a: !t, %b: !m, %c: !m) -> !m {
  %r = linalg.generic {indexing_maps = [#ji, #ij, #ij], iterator_types = ["parallel", "parallel"]}
      ins(%a, %b : !t, !m) outs(%c : !m) {
  ^bb0(%x: f32, %y: f32, %out: f32):
    %0 = arith.subf %x, %y : f32
    linalg.yield %0 : f32
  } -> !m
  return %r : !m
}

// Nothing is unfolded for an op that would stay a generic.
// CHECK-LABEL: @permuted_without_named_op(
// CHECK-NEXT:  linalg.generic
func.func @permuted_without_named_op(%a: !t, %b: !m, %c: !m) -> !m {
  %r = linalg.generic {indexing_maps = [#ji, #ij, #ij], iterator_types = ["parallel", "parallel"]}
      ins(%a, %b : !t, !m) outs(%c : !m) {
  ^bb0(%x: f32, %y: f32, %out: f32):
    %0 = arith.remf %x, %y : f32
    linalg.yield %0 : f32
  } -> !m
  return %r : !m
}

// A broadcast operand is broadcast.
// CHECK-LABEL: @broadcast(
// CHECK-NEXT:  %[[EMPTY:.*]] = tensor.empty() :
// CHECK-NEXT:  %[[B:.*]] = linalg.broadcast ins(%b : !v) outs(%[[EMPTY]] : {{.*}}) dimensions = [0]
// CHECK-NEXT:  %r = linalg.sub ins(%a, %[[B]] :
func.func @broadcast(%a: !m, %b: !v, %c: !m) -> !m {
  %r = linalg.generic {indexing_maps = [#ij, #col, #ij], iterator_types = ["parallel", "parallel"]}
      ins(%a, %b : !m, !v) outs(%c : !m) {
  ^bb0(%x: f32, %y: f32, %out: f32):
    %0 = arith.subf %x, %y : f32
    linalg.yield %0 : f32
  } -> !m
  return %r : !m
}

// On memrefs it would take an allocation.
// CHECK-LABEL: @broadcast_on_memrefs(
// CHECK-NEXT:  linalg.generic
func.func @broadcast_on_memrefs(%a: memref<4x8xf32>, %b: memref<8xf32>, %c: memref<4x8xf32>) {
  linalg.generic {indexing_maps = [#ij, #col, #ij], iterator_types = ["parallel", "parallel"]}
      ins(%a, %b : memref<4x8xf32>, memref<8xf32>) outs(%c : memref<4x8xf32>) {
  ^bb0(%x: f32, %y: f32, %out: f32):
    %0 = arith.subf %x, %y : f32
    linalg.yield %0 : f32
  }
  return
}

// A scalar fills a tensor.
// CHECK-LABEL: @scalar(
// CHECK-NEXT:  %[[EMPTY:.*]] = tensor.empty() :
// CHECK-NEXT:  %[[S:.*]] = linalg.fill ins(%s : f32) outs(%[[EMPTY]] :
// CHECK-NEXT:  %r = linalg.div ins(%[[S]], %a :
func.func @scalar(%a: !m, %s: f32, %c: !m) -> !m {
  %r = linalg.generic {indexing_maps = [#ij, #ij], iterator_types = ["parallel", "parallel"]}
      ins(%a : !m) outs(%c : !m) {
  ^bb0(%x: f32, %out: f32):
    %0 = arith.divf %s, %x : f32
    linalg.yield %0 : f32
  } -> !m
  return %r : !m
}

// The transposed tensor takes its sizes from the axes that it swaps.
// CHECK-LABEL: @dynamic(
// CHECK-DAG:   %[[ZERO:.*]] = arith.constant 0 : index
// CHECK-DAG:   %[[ONE:.*]] = arith.constant 1 : index
// CHECK-DAG:   %[[ROWS:.*]] = tensor.dim %a, %[[ONE]] :
// CHECK-DAG:   %[[COLUMNS:.*]] = tensor.dim %a, %[[ZERO]] :
// CHECK:       %[[EMPTY:.*]] = tensor.empty(%[[ROWS]], %[[COLUMNS]])
// CHECK-NEXT:  %[[A:.*]] = linalg.transpose ins(%a : !any) outs(%[[EMPTY]] :
// CHECK-NEXT:  %r = linalg.exp ins(%[[A]] :
func.func @dynamic(%a: !any, %c: !any) -> !any {
  %r = linalg.generic {indexing_maps = [#ji, #ij], iterator_types = ["parallel", "parallel"]}
      ins(%a : !any) outs(%c : !any) {
  ^bb0(%x: f32, %out: f32):
    %0 = math.exp %x : f32
    linalg.yield %0 : f32
  } -> !any
  return %r : !any
}

// No transpose or broadcast reads a diagonal.
// CHECK-LABEL: @diagonal(
// CHECK-NEXT:  linalg.generic
func.func @diagonal(%a: tensor<8x8xf32>, %c: !v) -> !v {
  %r = linalg.generic {indexing_maps = [affine_map<(i) -> (i, i)>, affine_map<(i) -> (i)>], iterator_types = ["parallel"]}
      ins(%a : tensor<8x8xf32>) outs(%c : !v) {
  ^bb0(%x: f32, %out: f32):
    %0 = math.exp %x : f32
    linalg.yield %0 : f32
  } -> !v
  return %r : !v
}
