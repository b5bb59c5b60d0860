// RUN: linalg-specialize %s --linalg-specialize-generic-ops --target 23 | FileCheck %s --check-prefixes=CHECK,PAIRS-STAY,UNFOLDED,MATMUL
// RUN: linalg-specialize %s --linalg-specialize-generic-ops --target 24 | FileCheck %s --check-prefixes=CHECK,PAIRS,KIND,MATMUL
// RUN: linalg-specialize %s --linalg-morph-ops=generic-to-named --target 23 | FileCheck %s --check-prefixes=CHECK,PAIRS-STAY,ROWS-STAY,MATMUL
// RUN: linalg-specialize %s --linalg-morph-ops=generic-to-named --target 24 | FileCheck %s --check-prefixes=CHECK,PAIRS,KIND,MATMUL
// RUN: linalg-specialize %s --linalg-morph-ops=named-to-category --target 23 | FileCheck %s --check-prefixes=CHECK,PAIRS-STAY,ROWS-STAY,MATMUL
// RUN: linalg-specialize %s --linalg-morph-ops=named-to-category --target 24 | FileCheck %s --check-prefixes=CHECK,PAIRS-STAY,ROWS-STAY,CONTRACT

// Each pass flag writes the forms that the target's own pass does.

// CHECK-LABEL: @pairs(
// PAIRS-NEXT: linalg.contract
// PAIRS-STAY-NEXT: linalg.generic
func.func @pairs(%l: memref<6x4x2xf32>, %r: memref<4x5x2xf32>, %s: memref<6x5xf32>) {
  linalg.generic {indexing_maps = [affine_map<(i, j, k, p) -> (i, k, p)>, affine_map<(i, j, k, p) -> (k, j, p)>,
                                   affine_map<(i, j, k, p) -> (i, j)>],
                  iterator_types = ["parallel", "parallel", "reduction", "reduction"]}
      ins(%l, %r : memref<6x4x2xf32>, memref<4x5x2xf32>) outs(%s : memref<6x5xf32>) {
  ^bb0(%x: f32, %y: f32, %acc: f32):
    %m = arith.mulf %x, %y : f32
    %t = arith.addf %acc, %m : f32
    linalg.yield %t : f32
  }
  return
}

// CHECK-LABEL: @scale_rows(
// UNFOLDED: linalg.broadcast
// UNFOLDED: linalg.mul
// KIND-NEXT: linalg.elementwise <mul>
// ROWS-STAY-NEXT: linalg.generic
func.func @scale_rows(%m: tensor<2x3xf32>, %v: tensor<2xf32>) -> tensor<2x3xf32> {
  %r = linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i)>,
                                        affine_map<(i, j) -> (i, j)>], iterator_types = ["parallel", "parallel"]}
      ins(%m, %v : tensor<2x3xf32>, tensor<2xf32>) outs(%m : tensor<2x3xf32>) {
  ^bb0(%x: f32, %y: f32, %o: f32):
    %p = arith.mulf %x, %y : f32
    linalg.yield %p : f32
  } -> tensor<2x3xf32>
  return %r : tensor<2x3xf32>
}

// CHECK-LABEL: @square(
// MATMUL-NEXT: linalg.matmul
// CONTRACT-NEXT: linalg.contract
func.func @square(%p: memref<3x3xf32>, %q: memref<3x3xf32>) {
  linalg.matmul ins(%p, %p : memref<3x3xf32>, memref<3x3xf32>) outs(%q : memref<3x3xf32>)
  return
}
