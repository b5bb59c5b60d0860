// RUN: linalg-specialize --strip-comments %s | FileCheck %s

#image = affine_map<(n, w, c, kw) -> (n, w * 2 + kw * 3, c)>
#window = affine_map<(n, w, c, kw) -> (kw)>
#result = affine_map<(n, w, c, kw) -> (n, w, c)>
#pool = {indexing_maps = [#image, #window, #result], iterator_types = ["parallel", "parallel", "parallel", "reduction"]}
!image = memref<1x16x3xf32>
!window = memref<2xf32>
!result = memref<1x4x3xf32>
!bytes = memref<1x16x3xi8>
!ints = memref<1x4x3xi32>

// The window gives only a shape, and remains an operand though it is not read.
// CHECK-LABEL: @sum(
// CHECK-NEXT:  linalg.pooling_nwc_sum {dilations = dense<3> : tensor<1xi64>, strides = dense<2> : tensor<1xi64>}
// CHECK-SAME:  ins(%a, %b :
func.func @sum(%a: !image, %b: !window, %c: !result) {
  linalg.generic #pool ins(%a, %b : !image, !window) outs(%c : !result) {
  ^bb0(%x: f32, %y: f32, %out: f32):
    %0 = arith.addf %out, %x : f32
    linalg.yield %0 : f32
  }
  return
}

// No pooling op multiplies.
// CHECK-LABEL: @product(
// CHECK-NEXT:  linalg.generic
func.func @product(%a: !image, %b: !window, %c: !result) {
  linalg.generic #pool ins(%a, %b : !image, !window) outs(%c : !result) {
  ^bb0(%x: f32, %y: f32, %out: f32):
    %0 = arith.mulf %out, %x : f32
    linalg.yield %0 : f32
  }
  return
}

// The combiner commutes.
// CHECK-LABEL: @max(
// CHECK-NEXT:  linalg.pooling_nwc_max {
func.func @max(%a: !image, %b: !window, %c: !result) {
  linalg.generic #pool ins(%a, %b : !image, !window) outs(%c : !result) {
  ^bb0(%x: f32, %y: f32, %out: f32):
    %0 = arith.maximumf %x, %out : f32
    linalg.yield %0 : f32
  }
  return
}

// Pooling passes a NaN on.
// CHECK-LABEL: @max_that_drops_nan(
// CHECK-NEXT:  linalg.generic
func.func @max_that_drops_nan(%a: !image, %b: !window, %c: !result) {
  linalg.generic #pool ins(%a, %b : !image, !window) outs(%c : !result) {
  ^bb0(%x: f32, %y: f32, %out: f32):
    %0 = arith.maxnumf %out, %x : f32
    linalg.yield %0 : f32
  }
  return
}

// The cast and the combiner are both unsigned.
// CHECK-LABEL: @unsigned_min(
// CHECK-NEXT:  linalg.pooling_nwc_min_unsigned {
func.func @unsigned_min(%a: !bytes, %b: !window, %c: !ints) {
  linalg.generic #pool ins(%a, %b : !bytes, !window) outs(%c : !ints) {
  ^bb0(%x: i8, %y: f32, %out: i32):
    %0 = arith.extui %x : i8 to i32
    %1 = arith.minui %out, %0 : i32
    linalg.yield %1 : i32
  }
  return
}

// A signed cast does not go with it.
// CHECK-LABEL: @unsigned_min_of_signed(
// CHECK-NEXT:  linalg.generic
func.func @unsigned_min_of_signed(%a: !bytes, %b: !window, %c: !ints) {
  linalg.generic #pool ins(%a, %b : !bytes, !window) outs(%c : !ints) {
  ^bb0(%x: i8, %y: f32, %out: i32):
    %0 = arith.extsi %x : i8 to i32
    %1 = arith.minui %out, %0 : i32
    linalg.yield %1 : i32
  }
  return
}

// Two window loops.
// CHECK-LABEL: @channels_first(
// CHECK-NEXT:  linalg.pooling_nchw_max {dilations = dense<1> : tensor<2xi64>, strides = dense<[2, 1]> : tensor<2xi64>}
func.func @channels_first(%a: memref<1x3x8x5xf32>, %b: memref<2x2xf32>, %c: memref<1x3x4x4xf32>) {
  linalg.generic {
      indexing_maps = [affine_map<(n, c, h, w, kh, kw) -> (n, c, h * 2 + kh, w + kw)>,
                       affine_map<(n, c, h, w, kh, kw) -> (kh, kw)>,
                       affine_map<(n, c, h, w, kh, kw) -> (n, c, h, w)>],
      iterator_types = ["parallel", "parallel", "parallel", "parallel", "reduction", "reduction"]}
      ins(%a, %b : memref<1x3x8x5xf32>, memref<2x2xf32>) outs(%c : memref<1x3x4x4xf32>) {
  ^bb0(%x: f32, %y: f32, %out: f32):
    %0 = arith.maximumf %out, %x : f32
    linalg.yield %0 : f32
  }
  return
}
