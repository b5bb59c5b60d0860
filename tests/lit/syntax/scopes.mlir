// RUN: linalg-specialize --strip-comments --emit best %s | FileCheck %s

// 1 / x is a reciprocal only where %k is certain to be 1.

#i = affine_map<(i) -> (i)>
#unary = {indexing_maps = [#i, #i], iterator_types = ["parallel"]}
!v = memref<4xf32>

// A constant is visible in nested regions.
// CHECK-LABEL: @enclosing_region(
// CHECK:       scf.if
// CHECK-NEXT:  linalg.reciprocal
func.func @enclosing_region(%a: !v, %flag: i1, %c: !v) {
  %k = arith.constant 1.0 : f32
  scf.if %flag {
    linalg.generic #unary ins(%a : !v) outs(%c : !v) {
    ^bb0(%x: f32, %out: f32):
      %0 = arith.divf %k, %x : f32
      linalg.yield %0 : f32
    }
  }
  return
}

// The constant of the function before says nothing about this argument.
// CHECK-LABEL: @argument(
// CHECK-NEXT:  linalg.elementwise kind=#linalg.elementwise_kind<div>
func.func @argument(%a: !v, %k: f32, %c: !v) {
  linalg.generic #unary ins(%a : !v) outs(%c : !v) {
  ^bb0(%x: f32, %out: f32):
    %0 = arith.divf %k, %x : f32
    linalg.yield %0 : f32
  }
  return
}

// One name has a value of its own in each branch.
// CHECK-LABEL: @sibling_regions(
// CHECK:       arith.constant 1.0
// CHECK-NEXT:  linalg.reciprocal
// CHECK:       arith.constant 2.0
// CHECK-NEXT:  linalg.elementwise kind=#linalg.elementwise_kind<div>
func.func @sibling_regions(%a: !v, %flag: i1, %c: !v) {
  scf.if %flag {
    %k = arith.constant 1.0 : f32
    linalg.generic #unary ins(%a : !v) outs(%c : !v) {
    ^bb0(%x: f32, %out: f32):
      %0 = arith.divf %k, %x : f32
      linalg.yield %0 : f32
    }
  } else {
    %k = arith.constant 2.0 : f32
    linalg.generic #unary ins(%a : !v) outs(%c : !v) {
    ^bb0(%x: f32, %out: f32):
      %0 = arith.divf %k, %x : f32
      linalg.yield %0 : f32
    }
  }
  return
}

// %k is 1 only in the first iteration.
// CHECK-LABEL: @loop_carried(
// CHECK:       scf.for
// CHECK-NEXT:  linalg.elementwise kind=#linalg.elementwise_kind<div>
func.func @loop_carried(%a: !v, %n: index, %c: !v) {
  %one = arith.constant 1.0 : f32
  %last = scf.for %step = %n to %n step %n iter_args(%k = %one) -> f32 {
    linalg.generic #unary ins(%a : !v) outs(%c : !v) {
    ^bb0(%x: f32, %out: f32):
      %0 = arith.divf %k, %x : f32
      linalg.yield %0 : f32
    }
    %next = arith.addf %k, %k : f32
    scf.yield %next : f32
  }
  return
}

// A definition in a comment is none.
// CHECK-LABEL: @commented_out(
// CHECK-NEXT:  linalg.elementwise kind=#linalg.elementwise_kind<div>
func.func @commented_out(%a: !v, %k: f32, %c: !v) {
  // %k = arith.constant 1.0 : f32
  linalg.generic #unary ins(%a : !v) outs(%c : !v) {
  ^bb0(%x: f32, %out: f32):
    %0 = arith.divf %k, %x : f32
    linalg.yield %0 : f32
  }
  return
}
