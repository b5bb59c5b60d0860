// RUN: linalg-specialize --strip-comments --emit category %s | FileCheck %s

#ij = affine_map<(i, j) -> (i, j)>
#ji = affine_map<(i, j) -> (j, i)>
#row = affine_map<(i, j) -> (i)>
#col = affine_map<(i, j) -> (j)>
#none = affine_map<(i, j) -> ()>
#mk = affine_map<(m, n, k) -> (m, k)>
#kn = affine_map<(m, n, k) -> (k, n)>
#mn = affine_map<(m, n, k) -> (m, n)>
#matmul = {indexing_maps = [#mk, #kn, #mn], iterator_types = ["parallel", "parallel", "reduction"]}
!v = memref<4xf32>
!m = memref<4x4xf32>

// Even a plain matmul becomes the category op.
// CHECK-LABEL: @matmul(
// CHECK-NEXT:  linalg.contract indexing_maps = [#mk, #kn, #mn] ins(%a, %b :
func.func @matmul(%a: !m, %b: !m, %c: !m) {
  linalg.generic #matmul ins(%a, %b : !m, !m) outs(%c : !m) {
  ^bb0(%x: f32, %y: f32, %out: f32):
    %0 = arith.mulf %x, %y : f32
    %1 = arith.addf %out, %0 : f32
    linalg.yield %1 : f32
  }
  return
}

// Several summed loops, and a result of rank 0.
// CHECK-LABEL: @two_sums(
// CHECK-NEXT:  linalg.contract indexing_maps = [#ij, #ji, #none] ins(%a, %b :
func.func @two_sums(%a: !m, %b: !m, %c: memref<f32>) {
  linalg.generic {indexing_maps = [#ij, #ji, #none], iterator_types = ["reduction", "reduction"]}
      ins(%a, %b : !m, !m) outs(%c : memref<f32>) {
  ^bb0(%x: f32, %y: f32, %out: f32):
    %0 = arith.mulf %x, %y : f32
    %1 = arith.addf %out, %0 : f32
    linalg.yield %1 : f32
  }
  return
}

// Each summed loop must be in both inputs.
// CHECK-LABEL: @sum_in_one_input(
// CHECK-NEXT:  linalg.generic
func.func @sum_in_one_input(%a: !m, %b: !v, %c: memref<f32>) {
  linalg.generic {indexing_maps = [#ij, #row, #none], iterator_types = ["reduction", "reduction"]}
      ins(%a, %b : !m, !v) outs(%c : memref<f32>) {
  ^bb0(%x: f32, %y: f32, %out: f32):
    %0 = arith.mulf %x, %y : f32
    %1 = arith.addf %out, %0 : f32
    linalg.yield %1 : f32
  }
  return
}

// There must be a summed loop.
// CHECK-LABEL: @outer_product(
// CHECK-NEXT:  linalg.generic
func.func @outer_product(%a: !v, %b: !v, %c: !m) {
  linalg.generic {indexing_maps = [#row, #col, #ij], iterator_types = ["parallel", "parallel"]}
      ins(%a, %b : !v, !v) outs(%c : !m) {
  ^bb0(%x: f32, %y: f32, %out: f32):
    %0 = arith.mulf %x, %y : f32
    %1 = arith.addf %out, %0 : f32
    linalg.yield %1 : f32
  }
  return
}

// The maps must be projected permutations, and named ops are not emitted in this mode.
// CHECK-LABEL: @window(
// CHECK-NEXT:  linalg.generic
func.func @window(%a: memref<7xf32>, %b: !v, %c: !v) {
  linalg.generic {indexing_maps = [affine_map<(i, j) -> (i + j)>, #col, #row], iterator_types = ["parallel", "reduction"]}
      ins(%a, %b : memref<7xf32>, !v) outs(%c : !v) {
  ^bb0(%x: f32, %y: f32, %out: f32):
    %0 = arith.mulf %x, %y : f32
    %1 = arith.addf %out, %0 : f32
    linalg.yield %1 : f32
  }
  return
}
