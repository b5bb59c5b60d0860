// RUN: linalg-specialize --strip-comments %s | FileCheck %s

#depthwise = {
  indexing_maps = [affine_map<(w, c, kw) -> (w * 2 + kw, c)>, affine_map<(w, c, kw) -> (kw, c)>,
                   affine_map<(w, c, kw) -> (w, c)>],
  iterator_types = ["parallel", "parallel", "reduction"]
}

// Folding unit dims took the batch axis, which every named op of this layout has.
// CHECK-LABEL: @tensors(
// CHECK-NEXT:  %[[IMAGE:.*]] = tensor.expand_shape %image {{.*}} into tensor<1x9x3xf32>
// CHECK-NEXT:  tensor.expand_shape %init {{.*}} into tensor<1x4x3xf32>
// CHECK-NEXT:  linalg.depthwise_conv_1d_nwc_wc {{.*}}strides = dense<2>{{.*}} ins(%[[IMAGE]], %filter :
// CHECK-NEXT:  %0 = tensor.collapse_shape {{.*}} into tensor<4x3xf32>
func.func @tensors(%image: tensor<9x3xf32>, %filter: tensor<3x3xf32>, %init: tensor<4x3xf32>) -> tensor<4x3xf32> {
  %0 = linalg.generic #depthwise ins(%image, %filter : tensor<9x3xf32>, tensor<3x3xf32>) outs(%init : tensor<4x3xf32>) {
  ^bb0(%x: f32, %w: f32, %acc: f32):
    %1 = arith.mulf %x, %w : f32
    %2 = arith.addf %acc, %1 : f32
    linalg.yield %2 : f32
  } -> tensor<4x3xf32>
  return %0 : tensor<4x3xf32>
}

// Other extents share the match above, and get a batch of 1 too.
// CHECK-LABEL: @other_extents(
// CHECK-NEXT:  tensor.expand_shape %image {{.*}} into tensor<1x15x5xf32>
func.func @other_extents(%image: tensor<15x5xf32>, %filter: tensor<5x5xf32>, %init: tensor<6x5xf32>) -> tensor<6x5xf32> {
  %0 = linalg.generic #depthwise ins(%image, %filter : tensor<15x5xf32>, tensor<5x5xf32>) outs(%init : tensor<6x5xf32>) {
  ^bb0(%x: f32, %w: f32, %acc: f32):
    %1 = arith.mulf %x, %w : f32
    %2 = arith.addf %acc, %1 : f32
    linalg.yield %2 : f32
  } -> tensor<6x5xf32>
  return %0 : tensor<6x5xf32>
}

// No batch makes this payload a convolution, so no reshape is left behind.
// CHECK-LABEL: @subtracts(
// CHECK-NEXT:  linalg.generic
func.func @subtracts(%image: tensor<9x3xf32>, %filter: tensor<3x3xf32>, %init: tensor<4x3xf32>) -> tensor<4x3xf32> {
  %0 = linalg.generic #depthwise ins(%image, %filter : tensor<9x3xf32>, tensor<3x3xf32>) outs(%init : tensor<4x3xf32>) {
  ^bb0(%x: f32, %w: f32, %acc: f32):
    %1 = arith.mulf %x, %w : f32
    %2 = arith.subf %acc, %1 : f32
    linalg.yield %2 : f32
  } -> tensor<4x3xf32>
  return %0 : tensor<4x3xf32>
}
