// RUN: linalg-specialize --strip-comments --emit best %s | FileCheck %s

#i = affine_map<(i) -> (i)>
#nullary = {indexing_maps = [#i], iterator_types = ["parallel"]}
#unary = {indexing_maps = [#i, #i], iterator_types = ["parallel"]}
!v = memref<4xf32>

// What every iteration computes alike is computed once, before the op.
// CHECK-LABEL: @invariant_cast(
// CHECK-NEXT:  %[[S:.*]] = arith.truncf %s : f64 to f32
// CHECK-NEXT:  linalg.elementwise kind=#linalg.elementwise_kind<add> {{.*}} ins(%a, %[[S]] :
func.func @invariant_cast(%a: !v, %s: f64, %c: !v) {
  linalg.generic #unary ins(%a : !v) outs(%c : !v) {
  ^bb0(%x: f32, %out: f32):
    %0 = arith.truncf %s : f64 to f32
    %1 = arith.addf %x, %0 : f32
    linalg.yield %1 : f32
  }
  return
}

// Nothing is hoisted from an op that would stay a generic.
// CHECK-LABEL: @hoisting_does_not_help(
// CHECK-NEXT:  linalg.generic
// CHECK:       arith.truncf
func.func @hoisting_does_not_help(%a: !v, %s: f64, %c: !v) {
  linalg.generic #unary ins(%a : !v) outs(%c : !v) {
  ^bb0(%x: f32, %out: f32):
    %0 = arith.truncf %s : f64 to f32
    %1 = arith.remf %x, %0 : f32
    linalg.yield %1 : f32
  }
  return
}

// Nor from one that a single op can say.
// CHECK-LABEL: @hoisting_is_not_needed(
// CHECK-NEXT:  linalg.elementwise kind=#linalg.elementwise_kind<mul> {{.*}} ins(%s, %t : i32, i32)
func.func @hoisting_is_not_needed(%s: i32, %t: i32, %c: memref<?xi32>) {
  linalg.generic #nullary outs(%c : memref<?xi32>) {
  ^bb0(%out: i32):
    %0 = arith.muli %s, %t : i32
    linalg.yield %0 : i32
  }
  return
}

// Integer multiplication cannot trap.
// CHECK-LABEL: @invariant_product(
// CHECK-NEXT:  %[[S:.*]] = arith.muli %s, %t : i32
// CHECK-NEXT:  linalg.elementwise kind=#linalg.elementwise_kind<add> {{.*}} ins(%a, %[[S]] :
func.func @invariant_product(%a: memref<?xi32>, %s: i32, %t: i32, %c: memref<?xi32>) {
  linalg.generic #unary ins(%a : memref<?xi32>) outs(%c : memref<?xi32>) {
  ^bb0(%x: i32, %out: i32):
    %0 = arith.muli %s, %t : i32
    %1 = arith.addi %x, %0 : i32
    linalg.yield %1 : i32
  }
  return
}

// Division can, and the loop may run no iteration at all.
// CHECK-LABEL: @invariant_division(
// CHECK-NOT:   arith.divsi
// CHECK:       linalg.generic
func.func @invariant_division(%a: memref<?xi32>, %s: i32, %t: i32, %c: memref<?xi32>) {
  linalg.generic #unary ins(%a : memref<?xi32>) outs(%c : memref<?xi32>) {
  ^bb0(%x: i32, %out: i32):
    %0 = arith.divsi %s, %t : i32
    %1 = arith.addi %x, %0 : i32
    linalg.yield %1 : i32
  }
  return
}
