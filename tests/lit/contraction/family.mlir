// RUN: linalg-specialize --strip-comments --emit named %s | FileCheck %s --check-prefixes=CHECK,NAMED
// RUN: linalg-specialize --strip-comments --emit best %s | FileCheck %s --check-prefixes=CHECK,BEST

#scalar = affine_map<(m, n, k) -> ()>
#i = affine_map<(i) -> (i)>
#ij = affine_map<(i, j) -> (i, j)>
#ji = affine_map<(i, j) -> (j, i)>
#row = affine_map<(i, j) -> (i)>
#col = affine_map<(i, j) -> (j)>
#mk = affine_map<(m, n, k) -> (m, k)>
#kn = affine_map<(m, n, k) -> (k, n)>
#mn = affine_map<(m, n, k) -> (m, n)>
#bmk = affine_map<(b, m, n, k) -> (b, m, k)>
#bkn = affine_map<(b, m, n, k) -> (b, k, n)>
#bnk = affine_map<(b, m, n, k) -> (b, n, k)>
#bmn = affine_map<(b, m, n, k) -> (b, m, n)>
!v = memref<4xf32>
!cube = memref<4x4x4xf32>
!tiles = memref<2x2x4x4xf32>
!m = memref<4x4xf32>
!byte = memref<4x4xi8>
!int = memref<4x4xi32>

// Two vectors.
// CHECK-LABEL: @dot(
// CHECK-NEXT:  linalg.dot ins(%a, %b :
func.func @dot(%a: !v, %b: !v, %c: memref<f32>) {
  linalg.generic {indexing_maps = [#i, #i, affine_map<(i) -> ()>], iterator_types = ["reduction"]}
      ins(%a, %b : !v, !v) outs(%c : memref<f32>) {
  ^bb0(%x: f32, %y: f32, %out: f32):
    %0 = arith.mulf %x, %y : f32
    %1 = arith.addf %out, %0 : f32
    linalg.yield %1 : f32
  }
  return
}

// The matrix comes first, whatever the order of the inputs.
// CHECK-LABEL: @matvec(
// CHECK-NEXT:  linalg.matvec ins(%b, %a :
func.func @matvec(%a: !v, %b: !m, %c: !v) {
  linalg.generic {indexing_maps = [#col, #ij, #row], iterator_types = ["parallel", "reduction"]}
      ins(%a, %b : !v, !m) outs(%c : !v) {
  ^bb0(%x: f32, %y: f32, %out: f32):
    %0 = arith.mulf %x, %y : f32
    %1 = arith.addf %out, %0 : f32
    linalg.yield %1 : f32
  }
  return
}

// Summing over the matrix's rows makes it a vecmat.
// CHECK-LABEL: @vecmat(
// CHECK-NEXT:  linalg.vecmat ins(%a, %b :
func.func @vecmat(%a: !v, %b: !m, %c: !v) {
  linalg.generic {indexing_maps = [#col, #ji, #row], iterator_types = ["parallel", "reduction"]}
      ins(%a, %b : !v, !m) outs(%c : !v) {
  ^bb0(%x: f32, %y: f32, %out: f32):
    %0 = arith.mulf %x, %y : f32
    %1 = arith.addf %out, %0 : f32
    linalg.yield %1 : f32
  }
  return
}

// linalg.matvec would ignore a cast attribute; linalg.matmul and linalg.contract read it.
// CHECK-LABEL: @unsigned_matvec(
// NAMED-NEXT:  memref.expand_shape %b {{.*}} into memref<4x1xi8>
// NAMED-NEXT:  memref.expand_shape %c {{.*}} into memref<4x1xi32>
// NAMED-NEXT:  linalg.matmul {cast = #linalg.type_fn<cast_unsigned>}
// BEST-NEXT:   linalg.contract {{.*}} {cast = #linalg.type_fn<cast_unsigned>}
func.func @unsigned_matvec(%a: !byte, %b: memref<4xi8>, %c: memref<4xi32>) {
  linalg.generic {indexing_maps = [#ij, #col, #row], iterator_types = ["parallel", "reduction"]}
      ins(%a, %b : !byte, memref<4xi8>) outs(%c : memref<4xi32>) {
  ^bb0(%x: i8, %y: i8, %out: i32):
    %0 = arith.extui %x : i8 to i32
    %1 = arith.extui %y : i8 to i32
    %2 = arith.muli %0, %1 : i32
    %3 = arith.addi %out, %2 : i32
    linalg.yield %3 : i32
  }
  return
}

// A matrix and a vector per batch.
// CHECK-LABEL: @batch_matvec(
// CHECK-NEXT:  linalg.batch_matvec ins(%a, %b :
func.func @batch_matvec(%a: !cube, %b: !m, %c: !m) {
  linalg.generic {
      indexing_maps = [affine_map<(b, m, k) -> (b, m, k)>,
                       affine_map<(b, m, k) -> (b, k)>,
                       affine_map<(b, m, k) -> (b, m)>],
      iterator_types = ["parallel", "parallel", "reduction"]}
      ins(%a, %b : !cube, !m) outs(%c : !m) {
  ^bb0(%x: f32, %y: f32, %out: f32):
    %0 = arith.mulf %x, %y : f32
    %1 = arith.addf %out, %0 : f32
    linalg.yield %1 : f32
  }
  return
}

// The batch loop is in every operand.
// CHECK-LABEL: @batch_matmul(
// CHECK-NEXT:  linalg.batch_matmul ins(%a, %b :
func.func @batch_matmul(%a: !cube, %b: !cube, %c: !cube) {
  linalg.generic {indexing_maps = [#bmk, #bkn, #bmn], iterator_types = ["parallel", "parallel", "parallel", "reduction"]}
      ins(%a, %b : !cube, !cube) outs(%c : !cube) {
  ^bb0(%x: f32, %y: f32, %out: f32):
    %0 = arith.mulf %x, %y : f32
    %1 = arith.addf %out, %0 : f32
    linalg.yield %1 : f32
  }
  return
}

// Attention's product with transposed keys.
// CHECK-LABEL: @batch_matmul_transposed(
// CHECK-NEXT:  linalg.batch_matmul indexing_maps = [#bmk, #bnk, #bmn] ins(%a, %b :
func.func @batch_matmul_transposed(%a: !cube, %b: !cube, %c: !cube) {
  linalg.generic {indexing_maps = [#bmk, #bnk, #bmn], iterator_types = ["parallel", "parallel", "parallel", "reduction"]}
      ins(%a, %b : !cube, !cube) outs(%c : !cube) {
  ^bb0(%x: f32, %y: f32, %out: f32):
    %0 = arith.mulf %x, %y : f32
    %1 = arith.addf %out, %0 : f32
    linalg.yield %1 : f32
  }
  return
}

// The batch loop is summed.
// CHECK-LABEL: @batch_reduce_matmul(
// CHECK-NEXT:  linalg.batch_reduce_matmul ins(%a, %b :
func.func @batch_reduce_matmul(%a: !cube, %b: !cube, %c: !m) {
  linalg.generic {indexing_maps = [#bmk, #bkn, affine_map<(b, m, n, k) -> (m, n)>], iterator_types = ["reduction", "parallel", "parallel", "reduction"]}
      ins(%a, %b : !cube, !cube) outs(%c : !m) {
  ^bb0(%x: f32, %y: f32, %out: f32):
    %0 = arith.mulf %x, %y : f32
    %1 = arith.addf %out, %0 : f32
    linalg.yield %1 : f32
  }
  return
}

// A matmul of tiles, with the right side transposed.
// CHECK-LABEL: @mmt4d(
// CHECK-NEXT:  linalg.mmt4d ins(%a, %b :
func.func @mmt4d(%a: !tiles, %b: !tiles, %c: !tiles) {
  linalg.generic {
      indexing_maps = [affine_map<(m, n, k, m0, n0, k0) -> (m, k, m0, k0)>,
                       affine_map<(m, n, k, m0, n0, k0) -> (n, k, n0, k0)>,
                       affine_map<(m, n, k, m0, n0, k0) -> (m, n, m0, n0)>],
      iterator_types = ["parallel", "parallel", "reduction", "parallel", "parallel", "reduction"]}
      ins(%a, %b : !tiles, !tiles) outs(%c : !tiles) {
  ^bb0(%x: f32, %y: f32, %out: f32):
    %0 = arith.mulf %x, %y : f32
    %1 = arith.addf %out, %0 : f32
    linalg.yield %1 : f32
  }
  return
}

// linalg.mmt4d has no maps, so only linalg.contract holds this einsum.
// CHECK-LABEL: @tiles_not_transposed(
// NAMED-NEXT:  linalg.generic
// BEST-NEXT:   linalg.contract indexing_maps =
func.func @tiles_not_transposed(%a: !tiles, %b: !tiles, %c: !tiles) {
  linalg.generic {
      indexing_maps = [affine_map<(m, n, k, m0, n0, k0) -> (m, k, m0, k0)>,
                       affine_map<(m, n, k, m0, n0, k0) -> (k, n, k0, n0)>,
                       affine_map<(m, n, k, m0, n0, k0) -> (m, n, m0, n0)>],
      iterator_types = ["parallel", "parallel", "reduction", "parallel", "parallel", "reduction"]}
      ins(%a, %b : !tiles, !tiles) outs(%c : !tiles) {
  ^bb0(%x: f32, %y: f32, %out: f32):
    %0 = arith.mulf %x, %y : f32
    %1 = arith.addf %out, %0 : f32
    linalg.yield %1 : f32
  }
  return
}

// Each zero point follows the input that it is taken from.
// CHECK-LABEL: @quantized(
// CHECK-NEXT:  linalg.quantized_matmul ins(%a, %b, %a_zero, %b_zero :
func.func @quantized(%a: !byte, %b: !byte, %b_zero: i32, %a_zero: i32, %c: !int) {
  linalg.generic {indexing_maps = [#mk, #kn, #scalar, #scalar, #mn], iterator_types = ["parallel", "parallel", "reduction"]}
      ins(%a, %b, %b_zero, %a_zero : !byte, !byte, i32, i32) outs(%c : !int) {
  ^bb0(%x: i8, %y: i8, %z: i32, %w: i32, %out: i32):
    %0 = arith.extsi %x : i8 to i32
    %1 = arith.subi %0, %w : i32
    %2 = arith.extsi %y : i8 to i32
    %3 = arith.subi %2, %z : i32
    %4 = arith.muli %1, %3 : i32
    %5 = arith.addi %out, %4 : i32
    linalg.yield %5 : i32
  }
  return
}

// A zero point is subtracted.
// CHECK-LABEL: @zero_point_added(
// CHECK-NEXT:  linalg.generic
func.func @zero_point_added(%a: !byte, %b: !byte, %b_zero: i32, %a_zero: i32, %c: !int) {
  linalg.generic {indexing_maps = [#mk, #kn, #scalar, #scalar, #mn], iterator_types = ["parallel", "parallel", "reduction"]}
      ins(%a, %b, %b_zero, %a_zero : !byte, !byte, i32, i32) outs(%c : !int) {
  ^bb0(%x: i8, %y: i8, %z: i32, %w: i32, %out: i32):
    %0 = arith.extsi %x : i8 to i32
    %1 = arith.subi %0, %w : i32
    %2 = arith.extsi %y : i8 to i32
    %3 = arith.addi %2, %z : i32
    %4 = arith.muli %1, %3 : i32
    %5 = arith.addi %out, %4 : i32
    linalg.yield %5 : i32
  }
  return
}
