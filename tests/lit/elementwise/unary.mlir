// RUN: linalg-specialize --strip-comments %s | FileCheck %s --check-prefixes=CHECK,NAMED
// RUN: linalg-specialize --strip-comments --emit category %s | FileCheck %s --check-prefixes=CHECK,KIND

#i = affine_map<(i) -> (i)>
#unary = {indexing_maps = [#i, #i], iterator_types = ["parallel"]}
!v = memref<4xf32>
!int = memref<4xi32>

// Each function has a named op and a kind of the same name.
// CHECK-LABEL: @functions(
// NAMED-NEXT:  linalg.exp ins(
// NAMED-NEXT:  linalg.log ins(
// NAMED-NEXT:  linalg.abs ins(
// NAMED-NEXT:  linalg.ceil ins(
// NAMED-NEXT:  linalg.floor ins(
// NAMED-NEXT:  linalg.negf ins(
// NAMED-NEXT:  linalg.round ins(
// NAMED-NEXT:  linalg.sqrt ins(
// NAMED-NEXT:  linalg.rsqrt ins(
// NAMED-NEXT:  linalg.tanh ins(
// NAMED-NEXT:  linalg.erf ins(
// KIND-NEXT:   linalg.elementwise kind=#linalg.elementwise_kind<exp>
// KIND-NEXT:   linalg.elementwise kind=#linalg.elementwise_kind<log>
// KIND-NEXT:   linalg.elementwise kind=#linalg.elementwise_kind<abs>
// KIND-NEXT:   linalg.elementwise kind=#linalg.elementwise_kind<ceil>
// KIND-NEXT:   linalg.elementwise kind=#linalg.elementwise_kind<floor>
// KIND-NEXT:   linalg.elementwise kind=#linalg.elementwise_kind<negf>
// KIND-NEXT:   linalg.elementwise kind=#linalg.elementwise_kind<round>
// KIND-NEXT:   linalg.elementwise kind=#linalg.elementwise_kind<sqrt>
// KIND-NEXT:   linalg.elementwise kind=#linalg.elementwise_kind<rsqrt>
// KIND-NEXT:   linalg.elementwise kind=#linalg.elementwise_kind<tanh>
// KIND-NEXT:   linalg.elementwise kind=#linalg.elementwise_kind<erf>
func.func @functions(%a: !v, %c: !v) {
  linalg.generic #unary ins(%a : !v) outs(%c : !v) {
  ^bb0(%x: f32, %out: f32):
    %0 = math.exp %x : f32
    linalg.yield %0 : f32
  }
  linalg.generic #unary ins(%a : !v) outs(%c : !v) {
  ^bb0(%x: f32, %out: f32):
    %0 = math.log %x : f32
    linalg.yield %0 : f32
  }
  linalg.generic #unary ins(%a : !v) outs(%c : !v) {
  ^bb0(%x: f32, %out: f32):
    %0 = math.absf %x : f32
    linalg.yield %0 : f32
  }
  linalg.generic #unary ins(%a : !v) outs(%c : !v) {
  ^bb0(%x: f32, %out: f32):
    %0 = math.ceil %x : f32
    linalg.yield %0 : f32
  }
  linalg.generic #unary ins(%a : !v) outs(%c : !v) {
  ^bb0(%x: f32, %out: f32):
    %0 = math.floor %x : f32
    linalg.yield %0 : f32
  }
  linalg.generic #unary ins(%a : !v) outs(%c : !v) {
  ^bb0(%x: f32, %out: f32):
    %0 = arith.negf %x : f32
    linalg.yield %0 : f32
  }
  linalg.generic #unary ins(%a : !v) outs(%c : !v) {
  ^bb0(%x: f32, %out: f32):
    %0 = math.round %x : f32
    linalg.yield %0 : f32
  }
  linalg.generic #unary ins(%a : !v) outs(%c : !v) {
  ^bb0(%x: f32, %out: f32):
    %0 = math.sqrt %x : f32
    linalg.yield %0 : f32
  }
  linalg.generic #unary ins(%a : !v) outs(%c : !v) {
  ^bb0(%x: f32, %out: f32):
    %0 = math.rsqrt %x : f32
    linalg.yield %0 : f32
  }
  linalg.generic #unary ins(%a : !v) outs(%c : !v) {
  ^bb0(%x: f32, %out: f32):
    %0 = math.tanh %x : f32
    linalg.yield %0 : f32
  }
  linalg.generic #unary ins(%a : !v) outs(%c : !v) {
  ^bb0(%x: f32, %out: f32):
    %0 = math.erf %x : f32
    linalg.yield %0 : f32
  }
  return
}

// linalg.round takes ties away from zero.
// CHECK-LABEL: @round_to_even(
// CHECK-NEXT:  linalg.generic
func.func @round_to_even(%a: !v, %c: !v) {
  linalg.generic #unary ins(%a : !v) outs(%c : !v) {
  ^bb0(%x: f32, %out: f32):
    %0 = math.roundeven %x : f32
    linalg.yield %0 : f32
  }
  return
}

// linalg.abs takes only floats.
// CHECK-LABEL: @integer_abs(
// CHECK-NEXT:  linalg.generic
func.func @integer_abs(%a: !int, %c: !int) {
  linalg.generic #unary ins(%a : !int) outs(%c : !int) {
  ^bb0(%x: i32, %out: i32):
    %0 = math.absi %x : i32
    linalg.yield %0 : i32
  }
  return
}

// A value times itself is a square.
// CHECK-LABEL: @square(
// NAMED-NEXT:  linalg.square ins(%a :
// KIND-NEXT:   linalg.elementwise kind=#linalg.elementwise_kind<square> ins(%a :
func.func @square(%a: !v, %c: !v) {
  linalg.generic #unary ins(%a : !v) outs(%c : !v) {
  ^bb0(%x: f32, %out: f32):
    %0 = arith.mulf %x, %x : f32
    linalg.yield %0 : f32
  }
  return
}

// linalg.square takes only floats, so the operand is repeated.
// CHECK-LABEL: @integer_square(
// NAMED-NEXT:  linalg.mul ins(%a, %a :
// KIND-NEXT:   linalg.elementwise kind=#linalg.elementwise_kind<mul> ins(%a, %a :
func.func @integer_square(%a: !int, %c: !int) {
  linalg.generic #unary ins(%a : !int) outs(%c : !int) {
  ^bb0(%x: i32, %out: i32):
    %0 = arith.muli %x, %x : i32
    linalg.yield %0 : i32
  }
  return
}

// The dividend is exactly 1.
// CHECK-LABEL: @reciprocal(
// CHECK-NEXT:  %one = arith.constant 1.0 : f32
// NAMED-NEXT:  linalg.reciprocal ins(%a :
// KIND-NEXT:   linalg.elementwise kind=#linalg.elementwise_kind<reciprocal> ins(%a :
func.func @reciprocal(%a: !v, %c: !v) {
  %one = arith.constant 1.0 : f32
  linalg.generic #unary ins(%a : !v) outs(%c : !v) {
  ^bb0(%x: f32, %out: f32):
    %0 = arith.divf %one, %x : f32
    linalg.yield %0 : f32
  }
  return
}

// The constant may also stand in the payload.
// CHECK-LABEL: @reciprocal_with_inner_constant(
// NAMED-NEXT:  linalg.reciprocal ins(%a :
// KIND-NEXT:   linalg.elementwise kind=#linalg.elementwise_kind<reciprocal> ins(%a :
func.func @reciprocal_with_inner_constant(%a: !v, %c: !v) {
  linalg.generic #unary ins(%a : !v) outs(%c : !v) {
  ^bb0(%x: f32, %out: f32):
    %0 = arith.constant 1.0 : f32
    %1 = arith.divf %0, %x : f32
    linalg.yield %1 : f32
  }
  return
}

// The next float after 1 makes it a division.
// CHECK-LABEL: @nearly_one(
// CHECK-NEXT:  arith.constant
// NAMED-NEXT:  linalg.generic
// KIND-NEXT:   linalg.elementwise kind=#linalg.elementwise_kind<div>
func.func @nearly_one(%a: !v, %c: !v) {
  %one = arith.constant 1.00000012 : f32
  linalg.generic #unary ins(%a : !v) outs(%c : !v) {
  ^bb0(%x: f32, %out: f32):
    %0 = arith.divf %one, %x : f32
    linalg.yield %0 : f32
  }
  return
}
