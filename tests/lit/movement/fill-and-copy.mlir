// RUN: linalg-specialize --strip-comments %s | FileCheck %s

#i = affine_map<(i) -> (i)>
#nullary = {indexing_maps = [#i], iterator_types = ["parallel"]}
#unary = {indexing_maps = [#i, #i], iterator_types = ["parallel"]}
!v = memref<4xf32>
!int = memref<4xi32>
!byte = memref<4xi8>
!half = memref<4xf16>

// The value is a scalar input.
// CHECK-LABEL: @fill_from_operand(
// CHECK-NEXT:  linalg.fill ins(%s : f32) outs(%c : !v)
func.func @fill_from_operand(%s: f32, %c: !v) {
  linalg.generic {indexing_maps = [affine_map<(i) -> ()>, affine_map<(i) -> (i)>], iterator_types = ["parallel"]}
      ins(%s : f32) outs(%c : !v) {
  ^bb0(%x: f32, %out: f32):
    linalg.yield %x : f32
  }
  return
}

// The value is captured.
// CHECK-LABEL: @fill_from_capture(
// CHECK-NEXT:  linalg.fill ins(%s : f32) outs(%c : !v)
func.func @fill_from_capture(%s: f32, %c: !v) {
  linalg.generic #nullary outs(%c : !v) {
  ^bb0(%out: f32):
    linalg.yield %s : f32
  }
  return
}

// A constant in the payload moves out, with its sign.
// CHECK-LABEL: @fill_from_constant(
// CHECK-NEXT:  %[[ZERO:.*]] = arith.constant -0.0{{.*}} : f32
// CHECK-NEXT:  linalg.fill ins(%[[ZERO]] : f32)
func.func @fill_from_constant(%c: !v) {
  linalg.generic #nullary outs(%c : !v) {
  ^bb0(%out: f32):
    %0 = arith.constant -0.0 : f32
    linalg.yield %0 : f32
  }
  return
}

// Only the diagonal is written.
// CHECK-LABEL: @fill_diagonal(
// CHECK-NEXT:  linalg.generic
func.func @fill_diagonal(%s: f32, %c: memref<4x4xf32>) {
  linalg.generic {indexing_maps = [affine_map<(i) -> (i, i)>], iterator_types = ["parallel"]}
      outs(%c : memref<4x4xf32>) {
  ^bb0(%out: f32):
    linalg.yield %s : f32
  }
  return
}

// The input is yielded as it is.
// CHECK-LABEL: @copy(
// CHECK-NEXT:  linalg.copy ins(%a : !v) outs(%c : !v)
func.func @copy(%a: !v, %c: !v) {
  linalg.generic #unary ins(%a : !v) outs(%c : !v) {
  ^bb0(%x: f32, %out: f32):
    linalg.yield %x : f32
  }
  return
}

// It reads backwards.
// CHECK-LABEL: @reversed(
// CHECK-NEXT:  linalg.generic
func.func @reversed(%a: !v, %c: !v) {
  linalg.generic {indexing_maps = [affine_map<(i) -> (3 - i)>, affine_map<(i) -> (i)>], iterator_types = ["parallel"]}
      ins(%a : !v) outs(%c : !v) {
  ^bb0(%x: f32, %out: f32):
    linalg.yield %x : f32
  }
  return
}

// linalg.copy casts, signed by default.
// CHECK-LABEL: @signed_cast(
// CHECK-NEXT:  linalg.copy ins(%a : !byte) outs(%c : !v)
func.func @signed_cast(%a: !byte, %c: !v) {
  linalg.generic #unary ins(%a : !byte) outs(%c : !v) {
  ^bb0(%x: i8, %out: f32):
    %0 = arith.sitofp %x : i8 to f32
    linalg.yield %0 : f32
  }
  return
}

// An unsigned cast is spelled out.
// CHECK-LABEL: @unsigned_cast(
// CHECK-NEXT:  linalg.copy {cast = #linalg.type_fn<cast_unsigned>} ins(%a : !byte)
func.func @unsigned_cast(%a: !byte, %c: !int) {
  linalg.generic #unary ins(%a : !byte) outs(%c : !int) {
  ^bb0(%x: i8, %out: i32):
    %0 = arith.extui %x : i8 to i32
    linalg.yield %0 : i32
  }
  return
}

// A bitcast keeps the bits, and linalg.copy the value.
// CHECK-LABEL: @bitcast(
// CHECK-NEXT:  linalg.generic
func.func @bitcast(%a: !int, %c: !v) {
  linalg.generic #unary ins(%a : !int) outs(%c : !v) {
  ^bb0(%x: i32, %out: f32):
    %0 = arith.bitcast %x : i32 to f32
    linalg.yield %0 : f32
  }
  return
}

// A plain truncf is what linalg.copy does.
// CHECK-LABEL: @narrowing(
// CHECK-NEXT:  linalg.copy ins(%a : !v) outs(%c : !half)
func.func @narrowing(%a: !v, %c: !half) {
  linalg.generic #unary ins(%a : !v) outs(%c : !half) {
  ^bb0(%x: f32, %out: f16):
    %0 = arith.truncf %x : f32 to f16
    linalg.yield %0 : f16
  }
  return
}

// linalg.copy has no rounding mode.
// CHECK-LABEL: @narrowing_toward_zero(
// CHECK-NEXT:  linalg.generic
func.func @narrowing_toward_zero(%a: !v, %c: !half) {
  linalg.generic #unary ins(%a : !v) outs(%c : !half) {
  ^bb0(%x: f32, %out: f16):
    %0 = arith.truncf %x toward_zero : f32 to f16
    linalg.yield %0 : f16
  }
  return
}
