// RUN: linalg-specialize --strip-comments --emit generic %s | FileCheck %s
// RUN: linalg-specialize --strip-comments --emit generic %s | linalg-specialize --strip-comments --emit best \
// RUN:   | FileCheck %s --check-prefix=BACK

!v = memref<4xf32>
!mask = memref<4xi1>
!m = memref<4x4xf32>
!byte = memref<4x4xi8>
!int = memref<4x4xi32>

// Each input is cast before the product.
// CHECK-LABEL: @unsigned_matmul(
// CHECK-NEXT:  linalg.generic {indexing_maps = [affine_map<(d0, d1, d2) -> (d0, d2)>,
// CHECK-SAME:  affine_map<(d0, d1, d2) -> (d2, d1)>, affine_map<(d0, d1, d2) -> (d0, d1)>],
// CHECK-SAME:  iterator_types = ["parallel", "parallel", "reduction"]}
// CHECK-NEXT:  ^bb0(%[[A:.*]]: i8, %[[B:.*]]: i8, %[[C:.*]]: i32):
// CHECK-NEXT:  %[[X:.*]] = arith.extui %[[A]] : i8 to i32
// CHECK-NEXT:  %[[Y:.*]] = arith.extui %[[B]] : i8 to i32
// CHECK-NEXT:  %[[PRODUCT:.*]] = arith.muli %[[X]], %[[Y]] : i32
// CHECK-NEXT:  %[[SUM:.*]] = arith.addi %[[C]], %[[PRODUCT]] : i32
// CHECK-NEXT:  linalg.yield %[[SUM]] : i32
// BACK:        linalg.matmul {cast = #linalg.type_fn<cast_unsigned>} ins(%a, %b :
func.func @unsigned_matmul(%a: !byte, %b: !byte, %c: !int) {
  linalg.matmul {cast = #linalg.type_fn<cast_unsigned>} ins(%a, %b : !byte, !byte) outs(%c : !int)
  return
}

// MLIR ignores this attribute on linalg.matvec, so the casts are signed.
// CHECK-LABEL: @ignored_cast(
// CHECK-NEXT:  linalg.generic
// CHECK-COUNT-2: arith.extsi
// BACK:        linalg.matvec ins(%a, %b :
func.func @ignored_cast(%a: !byte, %b: memref<4xi8>, %c: memref<4xi32>) {
  linalg.matvec {cast = #linalg.type_fn<cast_unsigned>} ins(%a, %b : !byte, memref<4xi8>) outs(%c : memref<4xi32>)
  return
}

// On i1 the sum is or.
// CHECK-LABEL: @boolean_add(
// CHECK-NEXT:  linalg.generic
// CHECK:       arith.ori
// BACK:        linalg.add ins(%a, %b :
func.func @boolean_add(%a: !mask, %b: !mask, %c: !mask) {
  linalg.add ins(%a, %b : !mask, !mask) outs(%c : !mask)
  return
}

// The permutation becomes a map.
// CHECK-LABEL: @transpose(
// CHECK-NEXT:  linalg.generic
// CHECK-SAME:  affine_map<(d0, d1) -> (d1, d0)>
// BACK:        linalg.transpose {{.*}} permutation = [1, 0]
func.func @transpose(%a: !m, %c: !m) {
  linalg.transpose ins(%a : !m) outs(%c : !m) permutation = [1, 0]
  return
}

// The short form puts the accumulator first.
// CHECK-LABEL: @short_reduce(
// CHECK-NEXT:  linalg.generic {{.*}} iterator_types = ["parallel", "reduction"]
// CHECK-NEXT:  ^bb0(%[[IN:.*]]: f32, %[[OUT:.*]]: f32):
// CHECK-NEXT:  arith.subf %[[OUT]], %[[IN]]
// BACK:        linalg.generic
func.func @short_reduce(%a: !m, %c: !v) {
  linalg.reduce { arith.subf } ins(%a : !m) outs(%c : !v) dimensions = [1]
  return
}

// The stride and the dilation become factors.
// CHECK-LABEL: @strided_pooling(
// CHECK-NEXT:  linalg.generic {{.*}}(d0, d1 * 2 + d3 * 3, d2)
// CHECK:       arith.maximumf
// BACK:        linalg.pooling_nwc_max {dilations = dense<3> : tensor<1xi64>, strides = dense<2> : tensor<1xi64>}
func.func @strided_pooling(%a: memref<1x16x3xf32>, %b: memref<2xf32>, %c: memref<1x4x3xf32>) {
  linalg.pooling_nwc_max {strides = dense<2> : vector<1xi64>, dilations = dense<3> : vector<1xi64>}
      ins(%a, %b : memref<1x16x3xf32>, memref<2xf32>) outs(%c : memref<1x4x3xf32>)
  return
}

// MLIR trusts the region over the name. An op in which they disagree stays.
// CHECK-LABEL: @contradiction(
// CHECK-NEXT:  "linalg.exp"(%a, %c)
// CHECK:       math.log
func.func @contradiction(%a: !v, %c: !v) {
  "linalg.exp"(%a, %c) <{operandSegmentSizes = array<i32: 1, 1>}> ({
  ^bb0(%x: f32, %out: f32):
    %0 = math.log %x : f32
    linalg.yield %0 : f32
  }) : (!v, !v) -> ()
  return
}
