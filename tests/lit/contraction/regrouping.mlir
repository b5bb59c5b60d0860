// RUN: linalg-specialize --strip-comments %s | FileCheck %s --check-prefixes=CHECK,NAMED
// RUN: linalg-specialize --strip-comments --emit best %s | FileCheck %s --check-prefixes=CHECK,BEST
// RUN: linalg-specialize --strip-comments --emit best --skip contract %s | FileCheck %s --check-prefixes=CHECK,NAMED
// RUN: linalg-specialize --strip-comments --skip batch_matmul %s | FileCheck %s --check-prefix=PLAIN
// RUN: linalg-specialize --strip-comments --target 19 %s | FileCheck %s --check-prefix=PLAIN

#heads = {
  indexing_maps = [affine_map<(b, t, k, h, d) -> (b, t, d)>, affine_map<(b, t, k, h, d) -> (d, k, h)>,
                   affine_map<(b, t, k, h, d) -> (b, t, k, h)>],
  iterator_types = ["parallel", "parallel", "parallel", "parallel", "reduction"]
}

// Two row axes and two column axes are grouped, and nothing is copied.
// CHECK-LABEL: @projection(
// NAMED-DAG:  %[[A:.*]] = tensor.collapse_shape %a {{.*}} into tensor<10x8xf32>
// NAMED-DAG:  %[[W:.*]] = tensor.collapse_shape %w {{.*}} into tensor<8x12xf32>
// NAMED-DAG:  %[[C:.*]] = tensor.collapse_shape %c {{.*}} into tensor<10x12xf32>
// NAMED:      %[[R:.*]] = linalg.matmul ins(%[[A]], %[[W]] : {{.*}}) outs(%[[C]] :
// NAMED-NEXT: %r = tensor.expand_shape %[[R]]
// BEST-NEXT:  %r = linalg.contract
func.func @projection(%a: tensor<2x5x8xf32>, %w: tensor<8x3x4xf32>, %c: tensor<2x5x3x4xf32>) -> tensor<2x5x3x4xf32> {
  %r = linalg.generic #heads ins(%a, %w : tensor<2x5x8xf32>, tensor<8x3x4xf32>) outs(%c : tensor<2x5x3x4xf32>) {
  ^bb0(%x: f32, %y: f32, %sum: f32):
    %0 = arith.mulf %x, %y : f32
    %1 = arith.addf %sum, %0 : f32
    linalg.yield %1 : f32
  } -> tensor<2x5x3x4xf32>
  return %r : tensor<2x5x3x4xf32>
}

// MLIR cannot lower an expand_shape into two dynamic axes. So one of them is a batch, if maps can share %w.
// CHECK-LABEL: @dynamic_rows(
// NAMED:      linalg.batch_matmul indexing_maps = [{{.*}} ins(%a,
// PLAIN-LABEL: @dynamic_rows(
// PLAIN:    %[[R:.*]] = linalg.matmul
// PLAIN:    %r = tensor.reshape %[[R]](
// BEST-NEXT:  %r = linalg.contract
func.func @dynamic_rows(%a: tensor<?x?x8xf32>, %w: tensor<8x3x4xf32>, %c: tensor<?x?x3x4xf32>) -> tensor<?x?x3x4xf32> {
  %r = linalg.generic #heads ins(%a, %w : tensor<?x?x8xf32>, tensor<8x3x4xf32>) outs(%c : tensor<?x?x3x4xf32>) {
  ^bb0(%x: f32, %y: f32, %sum: f32):
    %0 = arith.mulf %x, %y : f32
    %1 = arith.addf %sum, %0 : f32
    linalg.yield %1 : f32
  } -> tensor<?x?x3x4xf32>
  return %r : tensor<?x?x3x4xf32>
}

// CHECK-LABEL: @views(
// NAMED-COUNT-3: memref.collapse_shape
// NAMED-NEXT: linalg.matmul
// BEST-NEXT:  linalg.contract
// CHECK-NEXT: return
func.func @views(%a: memref<2x5x8xf32>, %w: memref<8x3x4xf32>, %c: memref<2x5x3x4xf32>) {
  linalg.generic #heads ins(%a, %w : memref<2x5x8xf32>, memref<8x3x4xf32>) outs(%c : memref<2x5x3x4xf32>) {
  ^bb0(%x: f32, %y: f32, %sum: f32):
    %0 = arith.mulf %x, %y : f32
    %1 = arith.addf %sum, %0 : f32
    linalg.yield %1 : f32
  }
  return
}

// The rows of this buffer are not adjacent, so no view groups them.
// CHECK-LABEL: @gaps_between_rows(
// NAMED-NOT:  memref.collapse_shape %a
// CHECK:      return
func.func @gaps_between_rows(%a: memref<2x5x8xf32, strided<[64, 8, 1]>>, %w: memref<8x3x4xf32>, %c: memref<2x5x3x4xf32>) {
  linalg.generic #heads ins(%a, %w : memref<2x5x8xf32, strided<[64, 8, 1]>>, memref<8x3x4xf32>) outs(%c : memref<2x5x3x4xf32>) {
  ^bb0(%x: f32, %y: f32, %sum: f32):
    %0 = arith.mulf %x, %y : f32
    %1 = arith.addf %sum, %0 : f32
    linalg.yield %1 : f32
  }
  return
}

// The summed axes come in opposite orders, and the smaller operand is the one that is copied.
// CHECK-LABEL: @opposite_orders(
// NAMED-NOT:  linalg.transpose ins(%a
// NAMED:      linalg.transpose ins(%v
// NAMED-NOT:  linalg.transpose
// NAMED:      %r = linalg.matvec
// BEST-NEXT:  %r = linalg.contract
func.func @opposite_orders(%a: tensor<9x2x3xf32>, %v: tensor<3x2xf32>, %c: tensor<9xf32>) -> tensor<9xf32> {
  %r = linalg.generic {indexing_maps = [affine_map<(m, k, l) -> (m, k, l)>, affine_map<(m, k, l) -> (l, k)>, affine_map<(m, k, l) -> (m)>],
                       iterator_types = ["parallel", "reduction", "reduction"]}
      ins(%a, %v : tensor<9x2x3xf32>, tensor<3x2xf32>) outs(%c : tensor<9xf32>) {
  ^bb0(%x: f32, %y: f32, %sum: f32):
    %0 = arith.mulf %x, %y : f32
    %1 = arith.addf %sum, %0 : f32
    linalg.yield %1 : f32
  } -> tensor<9xf32>
  return %r : tensor<9xf32>
}

// A convolution whose batch and single input channel were folded away gets them back.
// CHECK-LABEL: @grey_image(
// CHECK-NOT:  linalg.transpose
// CHECK:      linalg.conv_2d_nhwc_hwcf
// CHECK-NEXT: %r = tensor.collapse_shape
func.func @grey_image(%a: tensor<8x8xf32>, %w: tensor<3x3x4xf32>, %c: tensor<6x6x4xf32>) -> tensor<6x6x4xf32> {
  %r = linalg.generic {indexing_maps = [affine_map<(h, w, f, p, q) -> (h + p, w + q)>, affine_map<(h, w, f, p, q) -> (p, q, f)>,
                                        affine_map<(h, w, f, p, q) -> (h, w, f)>],
                       iterator_types = ["parallel", "parallel", "parallel", "reduction", "reduction"]}
      ins(%a, %w : tensor<8x8xf32>, tensor<3x3x4xf32>) outs(%c : tensor<6x6x4xf32>) {
  ^bb0(%x: f32, %y: f32, %sum: f32):
    %0 = arith.mulf %x, %y : f32
    %1 = arith.addf %sum, %0 : f32
    linalg.yield %1 : f32
  } -> tensor<6x6x4xf32>
  return %r : tensor<6x6x4xf32>
}
