// RUN: linalg-specialize --strip-comments --fastmath reassoc %s | FileCheck %s

#nhwc = affine_map<(n, h, w, f, kh, kw, c) -> (n, h * 2 + kh, w * 2 + kw, c)>
#hwcf = affine_map<(n, h, w, f, kh, kw, c) -> (kh, kw, c, f)>
#scalar = affine_map<(n, h, w, f, kh, kw, c) -> ()>
#nhwf = affine_map<(n, h, w, f, kh, kw, c) -> (n, h, w, f)>
#row = affine_map<(i, j) -> (i)>
#col = affine_map<(i, j) -> (j)>
!image = memref<1x16x3xf32>
!filter = memref<3x3x8xf32>
!result = memref<1x4x8xf32>
!qimage = memref<1x9x9x3xi8>
!qfilter = memref<3x3x3x8xi8>
!qresult = memref<1x4x4x8xi32>

// The factors of the output loop and of the window loop.
// CHECK-LABEL: @strided_and_dilated(
// CHECK-NEXT:  linalg.conv_1d_nwc_wcf {dilations = dense<3> : tensor<1xi64>, strides = dense<2> : tensor<1xi64>}
// CHECK-SAME:  ins(%a, %b :
func.func @strided_and_dilated(%a: !image, %b: !filter, %c: !result) {
  linalg.generic {
      indexing_maps = [affine_map<(n, w, f, kw, c) -> (n, w * 2 + kw * 3, c)>,
                       affine_map<(n, w, f, kw, c) -> (kw, c, f)>,
                       affine_map<(n, w, f, kw, c) -> (n, w, f)>],
      iterator_types = ["parallel", "parallel", "parallel", "reduction", "reduction"]}
      ins(%a, %b : !image, !filter) outs(%c : !result) {
  ^bb0(%x: f32, %y: f32, %out: f32):
    %0 = arith.mulf %x, %y : f32
    %1 = arith.addf %out, %0 : f32
    linalg.yield %1 : f32
  }
  return
}

// Loop numbering, input order and the spelling of the sum do not matter.
// CHECK-LABEL: @respelled(
// CHECK-NEXT:  linalg.conv_1d_nwc_wcf {dilations = dense<3> : tensor<1xi64>, strides = dense<2> : tensor<1xi64>}
// CHECK-SAME:  ins(%a, %b :
func.func @respelled(%b: !filter, %a: !image, %c: !result) {
  linalg.generic {
      indexing_maps = [affine_map<(c, f, kw, n, w) -> (kw, c, f)>,
                       affine_map<(c, f, kw, n, w) -> (n, kw + 2 * (kw + w), c)>,
                       affine_map<(c, f, kw, n, w) -> (n, w, f)>],
      iterator_types = ["reduction", "parallel", "reduction", "parallel", "parallel"]}
      ins(%b, %a : !filter, !image) outs(%c : !result) {
  ^bb0(%x: f32, %y: f32, %out: f32):
    %0 = arith.mulf %x, %y : f32
    %1 = arith.addf %out, %0 : f32
    linalg.yield %1 : f32
  }
  return
}

// No named op starts past the first element.
// CHECK-LABEL: @offset(
// CHECK-NEXT:  linalg.generic
func.func @offset(%a: !image, %b: !filter, %c: !result) {
  linalg.generic {
      indexing_maps = [affine_map<(n, w, f, kw, c) -> (n, w + kw + 1, c)>,
                       affine_map<(n, w, f, kw, c) -> (kw, c, f)>,
                       affine_map<(n, w, f, kw, c) -> (n, w, f)>],
      iterator_types = ["parallel", "parallel", "parallel", "reduction", "reduction"]}
      ins(%a, %b : !image, !filter) outs(%c : !result) {
  ^bb0(%x: f32, %y: f32, %out: f32):
    %0 = arith.mulf %x, %y : f32
    %1 = arith.addf %out, %0 : f32
    linalg.yield %1 : f32
  }
  return
}

// Named convolutions move through the image and the filter in the same direction.
// CHECK-LABEL: @flipped_filter(
// CHECK-NEXT:  linalg.generic
func.func @flipped_filter(%a: !image, %b: !filter, %c: !result) {
  linalg.generic {
      indexing_maps = [affine_map<(n, w, f, kw, c) -> (n, w + 2 - kw, c)>,
                       affine_map<(n, w, f, kw, c) -> (kw, c, f)>,
                       affine_map<(n, w, f, kw, c) -> (n, w, f)>],
      iterator_types = ["parallel", "parallel", "parallel", "reduction", "reduction"]}
      ins(%a, %b : !image, !filter) outs(%c : !result) {
  ^bb0(%x: f32, %y: f32, %out: f32):
    %0 = arith.mulf %x, %y : f32
    %1 = arith.addf %out, %0 : f32
    linalg.yield %1 : f32
  }
  return
}

// Each axis keeps its own stride.
// CHECK-LABEL: @channels_first(
// CHECK-NEXT:  linalg.conv_2d_nchw_fchw {dilations = dense<1> : tensor<2xi64>, strides = dense<[2, 3]> : tensor<2xi64>}
func.func @channels_first(%a: memref<1x3x16x16xf32>, %b: memref<8x3x3x3xf32>, %c: memref<1x8x4x4xf32>) {
  linalg.generic {
      indexing_maps = [affine_map<(n, f, h, w, c, kh, kw) -> (n, c, h * 2 + kh, w * 3 + kw)>,
                       affine_map<(n, f, h, w, c, kh, kw) -> (f, c, kh, kw)>,
                       affine_map<(n, f, h, w, c, kh, kw) -> (n, f, h, w)>],
      iterator_types = ["parallel", "parallel", "parallel", "parallel", "reduction", "reduction", "reduction"]}
      ins(%a, %b : memref<1x3x16x16xf32>, memref<8x3x3x3xf32>) outs(%c : memref<1x8x4x4xf32>) {
  ^bb0(%x: f32, %y: f32, %out: f32):
    %0 = arith.mulf %x, %y : f32
    %1 = arith.addf %out, %0 : f32
    linalg.yield %1 : f32
  }
  return
}

// No batch and no channels.
// CHECK-LABEL: @bare(
// CHECK-NEXT:  linalg.conv_1d ins(%a, %b :
func.func @bare(%a: memref<9xf32>, %b: memref<3xf32>, %c: memref<4xf32>) {
  linalg.generic {indexing_maps = [affine_map<(i, j) -> (i + j)>, #col, #row], iterator_types = ["parallel", "reduction"]}
      ins(%a, %b : memref<9xf32>, memref<3xf32>) outs(%c : memref<4xf32>) {
  ^bb0(%x: f32, %y: f32, %out: f32):
    %0 = arith.mulf %x, %y : f32
    %1 = arith.addf %out, %0 : f32
    linalg.yield %1 : f32
  }
  return
}

// linalg.conv_1d would ignore a stride, so it gets a batch and a channel.
// CHECK-LABEL: @bare_with_stride(
// CHECK-COUNT-3: memref.expand_shape
// CHECK-NEXT:  linalg.depthwise_conv_1d_nwc_wc {dilations = dense<1> : tensor<1xi64>, strides = dense<2> : tensor<1xi64>}
func.func @bare_with_stride(%a: memref<9xf32>, %b: memref<3xf32>, %c: memref<4xf32>) {
  linalg.generic {indexing_maps = [affine_map<(i, j) -> (2 * i + j)>, #col, #row], iterator_types = ["parallel", "reduction"]}
      ins(%a, %b : memref<9xf32>, memref<3xf32>) outs(%c : memref<4xf32>) {
  ^bb0(%x: f32, %y: f32, %out: f32):
    %0 = arith.mulf %x, %y : f32
    %1 = arith.addf %out, %0 : f32
    linalg.yield %1 : f32
  }
  return
}

// Each channel has its own filter.
// CHECK-LABEL: @depthwise(
// CHECK-NEXT:  linalg.depthwise_conv_1d_nwc_wc {dilations = dense<1> : tensor<1xi64>, strides = dense<2> : tensor<1xi64>}
func.func @depthwise(%a: !image, %b: memref<3x3xf32>, %c: memref<1x4x3xf32>) {
  linalg.generic {
      indexing_maps = [affine_map<(n, w, c, kw) -> (n, w * 2 + kw, c)>,
                       affine_map<(n, w, c, kw) -> (kw, c)>,
                       affine_map<(n, w, c, kw) -> (n, w, c)>],
      iterator_types = ["parallel", "parallel", "parallel", "reduction"]}
      ins(%a, %b : !image, memref<3x3xf32>) outs(%c : memref<1x4x3xf32>) {
  ^bb0(%x: f32, %y: f32, %out: f32):
    %0 = arith.mulf %x, %y : f32
    %1 = arith.addf %out, %0 : f32
    linalg.yield %1 : f32
  }
  return
}

// Each channel has several filters.
// CHECK-LABEL: @depthwise_with_multiplier(
// CHECK-NEXT:  linalg.depthwise_conv_1d_nwc_wcm {dilations = dense<2> : tensor<1xi64>, strides = dense<1> : tensor<1xi64>}
func.func @depthwise_with_multiplier(%a: !image, %b: !filter, %c: memref<1x4x3x8xf32>) {
  linalg.generic {
      indexing_maps = [affine_map<(n, w, c, m, kw) -> (n, w + kw * 2, c)>,
                       affine_map<(n, w, c, m, kw) -> (kw, c, m)>,
                       affine_map<(n, w, c, m, kw) -> (n, w, c, m)>],
      iterator_types = ["parallel", "parallel", "parallel", "parallel", "reduction"]}
      ins(%a, %b : !image, !filter) outs(%c : memref<1x4x3x8xf32>) {
  ^bb0(%x: f32, %y: f32, %out: f32):
    %0 = arith.mulf %x, %y : f32
    %1 = arith.addf %out, %0 : f32
    linalg.yield %1 : f32
  }
  return
}

// The zero points are the third and fourth inputs.
// CHECK-LABEL: @quantized(
// CHECK-NEXT:  linalg.conv_2d_nhwc_hwcf_q {dilations = dense<1> : tensor<2xi64>, strides = dense<2> : tensor<2xi64>}
// CHECK-SAME:  ins(%a, %b, %a_zero, %b_zero :
func.func @quantized(%a: !qimage, %b: !qfilter, %a_zero: i32, %b_zero: i32, %c: !qresult) {
  linalg.generic {indexing_maps = [#nhwc, #hwcf, #scalar, #scalar, #nhwf], iterator_types = ["parallel", "parallel", "parallel", "parallel", "reduction", "reduction", "reduction"]}
      ins(%a, %b, %a_zero, %b_zero : !qimage, !qfilter, i32, i32) outs(%c : !qresult) {
  ^bb0(%x: i8, %y: i8, %z: i32, %w: i32, %out: i32):
    %0 = arith.extsi %x : i8 to i32
    %1 = arith.subi %0, %z : i32
    %2 = arith.extsi %y : i8 to i32
    %3 = arith.subi %2, %w : i32
    %4 = arith.muli %1, %3 : i32
    %5 = arith.addi %out, %4 : i32
    linalg.yield %5 : i32
  }
  return
}

// Convolutions always cast signed.
// CHECK-LABEL: @quantized_unsigned(
// CHECK-NEXT:  linalg.generic
func.func @quantized_unsigned(%a: !qimage, %b: !qfilter, %a_zero: i32, %b_zero: i32, %c: !qresult) {
  linalg.generic {indexing_maps = [#nhwc, #hwcf, #scalar, #scalar, #nhwf], iterator_types = ["parallel", "parallel", "parallel", "parallel", "reduction", "reduction", "reduction"]}
      ins(%a, %b, %a_zero, %b_zero : !qimage, !qfilter, i32, i32) outs(%c : !qresult) {
  ^bb0(%x: i8, %y: i8, %z: i32, %w: i32, %out: i32):
    %0 = arith.extui %x : i8 to i32
    %1 = arith.subi %0, %z : i32
    %2 = arith.extui %y : i8 to i32
    %3 = arith.subi %2, %w : i32
    %4 = arith.muli %1, %3 : i32
    %5 = arith.addi %out, %4 : i32
    linalg.yield %5 : i32
  }
  return
}
