// RUN: linalg-specialize --strip-comments --emit named --target 24 %s | FileCheck %s
// RUN: not linalg-specialize --strip-comments --emit category --target 20 %s 2>&1 | FileCheck %s --check-prefix=OLD

#ij = affine_map<(i, j) -> (i, j)>
#row = affine_map<(i, j) -> (i)>
#none = affine_map<(i, j) -> ()>
!m = tensor<4x8xf32>
!v = tensor<4xf32>

// OLD: LLVM 20 has no category ops

// linalg.elementwise stands in for the named op, and carries the maps with no unfolding.
// CHECK-LABEL: @bias(
// CHECK-NEXT:  %r = linalg.elementwise <add> indexing_maps = [#ij, #row, #ij] ins(%a, %b :
func.func @bias(%a: !m, %b: !v, %c: !m) -> !m {
  %r = linalg.generic {indexing_maps = [#ij, #row, #ij], iterator_types = ["parallel", "parallel"]}
      ins(%a, %b : !m, !v) outs(%c : !m) {
  ^bb0(%x: f32, %y: f32, %out: f32):
    %0 = arith.addf %x, %y : f32
    linalg.yield %0 : f32
  } -> !m
  return %r : !m
}

// linalg.contract stands in for nothing.
// CHECK-LABEL: @einsum(
// CHECK-NEXT:  memref.collapse_shape %a
// CHECK-NEXT:  memref.collapse_shape %b
// CHECK-NEXT:  linalg.dot
func.func @einsum(%a: memref<4x8xf32>, %b: memref<4x8xf32>, %c: memref<f32>) {
  linalg.generic {indexing_maps = [#ij, #ij, #none], iterator_types = ["reduction", "reduction"]}
      ins(%a, %b : memref<4x8xf32>, memref<4x8xf32>) outs(%c : memref<f32>) {
  ^bb0(%x: f32, %y: f32, %out: f32):
    %0 = arith.mulf %x, %y : f32
    %1 = arith.addf %out, %0 : f32
    linalg.yield %1 : f32
  }
  return
}
