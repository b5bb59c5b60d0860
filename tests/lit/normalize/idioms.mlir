// RUN: linalg-specialize --strip-comments --emit best %s | FileCheck %s

#i = affine_map<(i) -> (i)>
#unary = {indexing_maps = [#i, #i], iterator_types = ["parallel"]}
#binary = {indexing_maps = [#i, #i, #i], iterator_types = ["parallel"]}
!v = memref<4xf32>
!int = memref<4xi32>

// An integer power is repeated multiplication.
// CHECK-LABEL: @second_power(
// CHECK-NEXT:  arith.constant
// CHECK-NEXT:  linalg.square ins(%a :
func.func @second_power(%a: !v, %c: !v) {
  %n = arith.constant 2 : i64
  linalg.generic #unary ins(%a : !v) outs(%c : !v) {
  ^bb0(%x: f32, %out: f32):
    %0 = math.fpowi %x, %n : f32, i64
    linalg.yield %0 : f32
  }
  return
}

// Only the second is one op.
// CHECK-LABEL: @third_power(
// CHECK-NEXT:  arith.constant
// CHECK-NEXT:  linalg.generic
func.func @third_power(%a: !v, %c: !v) {
  %n = arith.constant 3 : i64
  linalg.generic #unary ins(%a : !v) outs(%c : !v) {
  ^bb0(%x: f32, %out: f32):
    %0 = math.fpowi %x, %n : f32, i64
    linalg.yield %0 : f32
  }
  return
}

// ugt keeps a NaN, and the tie picks +0.0, as the maximum does.
// CHECK-LABEL: @relu(
// CHECK-NEXT:  arith.constant
// CHECK-NEXT:  linalg.elementwise kind=#linalg.elementwise_kind<max_signed> {{.*}} ins(%a, %zero :
func.func @relu(%a: !v, %c: !v) {
  %zero = arith.constant 0.0 : f32
  linalg.generic #unary ins(%a : !v) outs(%c : !v) {
  ^bb0(%x: f32, %out: f32):
    %0 = arith.cmpf ugt, %x, %zero : f32
    %1 = arith.select %0, %x, %zero : f32
    linalg.yield %1 : f32
  }
  return
}

// ogt turns a NaN into 0.0.
// CHECK-LABEL: @ordered_relu(
// CHECK-NEXT:  arith.constant
// CHECK-NEXT:  linalg.generic
func.func @ordered_relu(%a: !v, %c: !v) {
  %zero = arith.constant 0.0 : f32
  linalg.generic #unary ins(%a : !v) outs(%c : !v) {
  ^bb0(%x: f32, %out: f32):
    %0 = arith.cmpf ogt, %x, %zero : f32
    %1 = arith.select %0, %x, %zero : f32
    linalg.yield %1 : f32
  }
  return
}

// With uge, -0.0 stays -0.0.
// CHECK-LABEL: @relu_that_keeps_negative_zero(
// CHECK-NEXT:  arith.constant
// CHECK-NEXT:  linalg.generic
func.func @relu_that_keeps_negative_zero(%a: !v, %c: !v) {
  %zero = arith.constant 0.0 : f32
  linalg.generic #unary ins(%a : !v) outs(%c : !v) {
  ^bb0(%x: f32, %out: f32):
    %0 = arith.cmpf uge, %x, %zero : f32
    %1 = arith.select %0, %x, %zero : f32
    linalg.yield %1 : f32
  }
  return
}

// Here a NaN in %b would be dropped.
// CHECK-LABEL: @max_of_two_floats(
// CHECK-NEXT:  linalg.generic
func.func @max_of_two_floats(%a: !v, %b: !v, %c: !v) {
  linalg.generic #binary ins(%a, %b : !v, !v) outs(%c : !v) {
  ^bb0(%x: f32, %y: f32, %out: f32):
    %0 = arith.cmpf ugt, %x, %y : f32
    %1 = arith.select %0, %x, %y : f32
    linalg.yield %1 : f32
  }
  return
}

// Integers have neither NaN nor two zeros.
// CHECK-LABEL: @integer_max(
// CHECK-NEXT:  linalg.max ins(
func.func @integer_max(%a: !int, %b: !int, %c: !int) {
  linalg.generic #binary ins(%a, %b : !int, !int) outs(%c : !int) {
  ^bb0(%x: i32, %y: i32, %out: i32):
    %0 = arith.cmpi sge, %x, %y : i32
    %1 = arith.select %0, %x, %y : i32
    linalg.yield %1 : i32
  }
  return
}

// Selecting the other way round gives the minimum.
// CHECK-LABEL: @integer_min(
// CHECK-NEXT:  linalg.min ins(
func.func @integer_min(%a: !int, %b: !int, %c: !int) {
  linalg.generic #binary ins(%a, %b : !int, !int) outs(%c : !int) {
  ^bb0(%x: i32, %y: i32, %out: i32):
    %0 = arith.cmpi sgt, %x, %y : i32
    %1 = arith.select %0, %y, %x : i32
    linalg.yield %1 : i32
  }
  return
}

// The predicate gives the signedness.
// CHECK-LABEL: @unsigned_min(
// CHECK-NEXT:  linalg.elementwise kind=#linalg.elementwise_kind<min_unsigned>
func.func @unsigned_min(%a: !int, %b: !int, %c: !int) {
  linalg.generic #binary ins(%a, %b : !int, !int) outs(%c : !int) {
  ^bb0(%x: i32, %y: i32, %out: i32):
    %0 = arith.cmpi ult, %x, %y : i32
    %1 = arith.select %0, %x, %y : i32
    linalg.yield %1 : i32
  }
  return
}

// The select must choose between the compared values.
// CHECK-LABEL: @select_of_another_value(
// CHECK-NEXT:  linalg.generic
func.func @select_of_another_value(%a: !int, %b: !int, %s: i32, %c: !int) {
  linalg.generic #binary ins(%a, %b : !int, !int) outs(%c : !int) {
  ^bb0(%x: i32, %y: i32, %out: i32):
    %0 = arith.cmpi sgt, %x, %y : i32
    %1 = arith.select %0, %x, %s : i32
    linalg.yield %1 : i32
  }
  return
}
