// RUN: linalg-specialize --strip-comments %s | FileCheck %s --check-prefixes=CHECK,NAMED
// RUN: linalg-specialize --strip-comments --emit category %s | FileCheck %s --check-prefixes=CHECK,KIND

#i = affine_map<(i) -> (i)>
#binary = {indexing_maps = [#i, #i, #i], iterator_types = ["parallel"]}
!v = memref<4xf32>
!int = memref<4xi32>

// The float functions.
// CHECK-LABEL: @floats(
// NAMED-NEXT:  linalg.add ins(%a, %b :
// NAMED-NEXT:  linalg.sub ins(%a, %b :
// NAMED-NEXT:  linalg.mul ins(%a, %b :
// NAMED-NEXT:  linalg.div ins(%a, %b :
// NAMED-NEXT:  linalg.max ins(%a, %b :
// NAMED-NEXT:  linalg.min ins(%a, %b :
// NAMED-NEXT:  linalg.powf ins(%a, %b :
// KIND-NEXT:   linalg.elementwise kind=#linalg.elementwise_kind<add> ins(%a, %b :
// KIND-NEXT:   linalg.elementwise kind=#linalg.elementwise_kind<sub> ins(%a, %b :
// KIND-NEXT:   linalg.elementwise kind=#linalg.elementwise_kind<mul> ins(%a, %b :
// KIND-NEXT:   linalg.elementwise kind=#linalg.elementwise_kind<div> ins(%a, %b :
// KIND-NEXT:   linalg.elementwise kind=#linalg.elementwise_kind<max_signed> ins(%a, %b :
// KIND-NEXT:   linalg.elementwise kind=#linalg.elementwise_kind<min_signed> ins(%a, %b :
// KIND-NEXT:   linalg.elementwise kind=#linalg.elementwise_kind<powf> ins(%a, %b :
func.func @floats(%a: !v, %b: !v, %c: !v) {
  linalg.generic #binary ins(%a, %b : !v, !v) outs(%c : !v) {
  ^bb0(%x: f32, %y: f32, %out: f32):
    %0 = arith.addf %x, %y : f32
    linalg.yield %0 : f32
  }
  linalg.generic #binary ins(%a, %b : !v, !v) outs(%c : !v) {
  ^bb0(%x: f32, %y: f32, %out: f32):
    %0 = arith.subf %x, %y : f32
    linalg.yield %0 : f32
  }
  linalg.generic #binary ins(%a, %b : !v, !v) outs(%c : !v) {
  ^bb0(%x: f32, %y: f32, %out: f32):
    %0 = arith.mulf %x, %y : f32
    linalg.yield %0 : f32
  }
  linalg.generic #binary ins(%a, %b : !v, !v) outs(%c : !v) {
  ^bb0(%x: f32, %y: f32, %out: f32):
    %0 = arith.divf %x, %y : f32
    linalg.yield %0 : f32
  }
  linalg.generic #binary ins(%a, %b : !v, !v) outs(%c : !v) {
  ^bb0(%x: f32, %y: f32, %out: f32):
    %0 = arith.maximumf %x, %y : f32
    linalg.yield %0 : f32
  }
  linalg.generic #binary ins(%a, %b : !v, !v) outs(%c : !v) {
  ^bb0(%x: f32, %y: f32, %out: f32):
    %0 = arith.minimumf %x, %y : f32
    linalg.yield %0 : f32
  }
  linalg.generic #binary ins(%a, %b : !v, !v) outs(%c : !v) {
  ^bb0(%x: f32, %y: f32, %out: f32):
    %0 = math.powf %x, %y : f32
    linalg.yield %0 : f32
  }
  return
}

// maxnumf drops a NaN operand, which linalg.max passes on.
// CHECK-LABEL: @max_that_drops_nan(
// CHECK-NEXT:  linalg.generic
func.func @max_that_drops_nan(%a: !v, %b: !v, %c: !v) {
  linalg.generic #binary ins(%a, %b : !v, !v) outs(%c : !v) {
  ^bb0(%x: f32, %y: f32, %out: f32):
    %0 = arith.maxnumf %x, %y : f32
    linalg.yield %0 : f32
  }
  return
}

// The integer functions.
// CHECK-LABEL: @integers(
// NAMED-NEXT:  linalg.add ins(%a, %b :
// NAMED-NEXT:  linalg.sub ins(%a, %b :
// NAMED-NEXT:  linalg.mul ins(%a, %b :
// NAMED-NEXT:  linalg.div ins(%a, %b :
// NAMED-NEXT:  linalg.div_unsigned ins(%a, %b :
// NAMED-NEXT:  linalg.max ins(%a, %b :
// NAMED-NEXT:  linalg.min ins(%a, %b :
// KIND-NEXT:   linalg.elementwise kind=#linalg.elementwise_kind<add> ins(%a, %b :
// KIND-NEXT:   linalg.elementwise kind=#linalg.elementwise_kind<sub> ins(%a, %b :
// KIND-NEXT:   linalg.elementwise kind=#linalg.elementwise_kind<mul> ins(%a, %b :
// KIND-NEXT:   linalg.elementwise kind=#linalg.elementwise_kind<div> ins(%a, %b :
// KIND-NEXT:   linalg.elementwise kind=#linalg.elementwise_kind<div_unsigned> ins(%a, %b :
// KIND-NEXT:   linalg.elementwise kind=#linalg.elementwise_kind<max_signed> ins(%a, %b :
// KIND-NEXT:   linalg.elementwise kind=#linalg.elementwise_kind<min_signed> ins(%a, %b :
func.func @integers(%a: !int, %b: !int, %c: !int) {
  linalg.generic #binary ins(%a, %b : !int, !int) outs(%c : !int) {
  ^bb0(%x: i32, %y: i32, %out: i32):
    %0 = arith.addi %x, %y : i32
    linalg.yield %0 : i32
  }
  linalg.generic #binary ins(%a, %b : !int, !int) outs(%c : !int) {
  ^bb0(%x: i32, %y: i32, %out: i32):
    %0 = arith.subi %x, %y : i32
    linalg.yield %0 : i32
  }
  linalg.generic #binary ins(%a, %b : !int, !int) outs(%c : !int) {
  ^bb0(%x: i32, %y: i32, %out: i32):
    %0 = arith.muli %x, %y : i32
    linalg.yield %0 : i32
  }
  linalg.generic #binary ins(%a, %b : !int, !int) outs(%c : !int) {
  ^bb0(%x: i32, %y: i32, %out: i32):
    %0 = arith.divsi %x, %y : i32
    linalg.yield %0 : i32
  }
  linalg.generic #binary ins(%a, %b : !int, !int) outs(%c : !int) {
  ^bb0(%x: i32, %y: i32, %out: i32):
    %0 = arith.divui %x, %y : i32
    linalg.yield %0 : i32
  }
  linalg.generic #binary ins(%a, %b : !int, !int) outs(%c : !int) {
  ^bb0(%x: i32, %y: i32, %out: i32):
    %0 = arith.maxsi %x, %y : i32
    linalg.yield %0 : i32
  }
  linalg.generic #binary ins(%a, %b : !int, !int) outs(%c : !int) {
  ^bb0(%x: i32, %y: i32, %out: i32):
    %0 = arith.minsi %x, %y : i32
    linalg.yield %0 : i32
  }
  return
}

// linalg.div rounds toward zero.
// CHECK-LABEL: @floor_division(
// CHECK-NEXT:  linalg.generic
func.func @floor_division(%a: !int, %b: !int, %c: !int) {
  linalg.generic #binary ins(%a, %b : !int, !int) outs(%c : !int) {
  ^bb0(%x: i32, %y: i32, %out: i32):
    %0 = arith.floordivsi %x, %y : i32
    linalg.yield %0 : i32
  }
  return
}

// The unsigned maximum has a kind, but no named op.
// CHECK-LABEL: @unsigned_max(
// NAMED-NEXT:  linalg.generic
// KIND-NEXT:   linalg.elementwise kind=#linalg.elementwise_kind<max_unsigned>
func.func @unsigned_max(%a: !int, %b: !int, %c: !int) {
  linalg.generic #binary ins(%a, %b : !int, !int) outs(%c : !int) {
  ^bb0(%x: i32, %y: i32, %out: i32):
    %0 = arith.maxui %x, %y : i32
    linalg.yield %0 : i32
  }
  return
}
