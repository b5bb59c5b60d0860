// RUN: linalg-specialize --strip-comments --only 'matmul,conv_2d_*' %s | FileCheck %s --check-prefixes=CHECK,MATMUL
// RUN: linalg-specialize --strip-comments --only add %s | FileCheck %s --check-prefixes=CHECK,ADD
// RUN: linalg-specialize --strip-comments --only add --only 'broad*' %s | FileCheck %s --check-prefixes=CHECK,UNFOLD
// RUN: linalg-specialize --strip-comments --emit best --skip matmul,add %s | FileCheck %s --check-prefixes=CHECK,SKIP
// RUN: linalg-specialize --strip-comments --one-to-one %s | FileCheck %s --check-prefixes=CHECK,ONE

#i = affine_map<(i) -> (i)>
#ij = affine_map<(i, j) -> (i, j)>
#col = affine_map<(i, j) -> (j)>
#mk = affine_map<(m, n, k) -> (m, k)>
#kn = affine_map<(m, n, k) -> (k, n)>
#mn = affine_map<(m, n, k) -> (m, n)>
#nullary = {indexing_maps = [#i], iterator_types = ["parallel"]}
#binary = {indexing_maps = [#i, #i, #i], iterator_types = ["parallel"]}
#matmul = {indexing_maps = [#mk, #kn, #mn], iterator_types = ["parallel", "parallel", "reduction"]}
!m = tensor<4x4xf32>
!v = tensor<4xf32>

// A skipped named op leaves the way open for the category op.
// CHECK-LABEL: @product(
// MATMUL-NEXT: linalg.matmul
// ADD-NEXT:    linalg.generic
// UNFOLD-NEXT: linalg.generic
// SKIP-NEXT:   linalg.contract
// ONE-NEXT:    linalg.matmul
func.func @product(%a: !m, %b: !m, %c: !m) -> !m {
  %r = linalg.generic #matmul ins(%a, %b : !m, !m) outs(%c : !m) {
  ^bb0(%x: f32, %y: f32, %out: f32):
    %0 = arith.mulf %x, %y : f32
    %1 = arith.addf %out, %0 : f32
    linalg.yield %1 : f32
  } -> !m
  return %r : !m
}

// An op that is not listed stays.
// CHECK-LABEL: @sum(
// MATMUL-NEXT: linalg.generic
// ADD-NEXT:    linalg.add
// UNFOLD-NEXT: linalg.add
// SKIP-NEXT:   linalg.elementwise
// ONE-NEXT:    linalg.add
func.func @sum(%a: !v, %b: !v, %c: !v) -> !v {
  %r = linalg.generic #binary ins(%a, %b : !v, !v) outs(%c : !v) {
  ^bb0(%x: f32, %y: f32, %out: f32):
    %0 = arith.addf %x, %y : f32
    linalg.yield %0 : f32
  } -> !v
  return %r : !v
}

// Added ops count too, and --one-to-one allows none.
// CHECK-LABEL: @bias(
// MATMUL-NEXT: linalg.generic
// ADD-NEXT:    linalg.generic
// SKIP-NEXT:   linalg.elementwise
// ONE-NEXT:    linalg.generic
// UNFOLD:      linalg.broadcast
// UNFOLD-NEXT: linalg.add
func.func @bias(%a: !m, %b: !v, %c: !m) -> !m {
  %r = linalg.generic {indexing_maps = [#ij, #col, #ij], iterator_types = ["parallel", "parallel"]}
      ins(%a, %b : !m, !v) outs(%c : !m) {
  ^bb0(%x: f32, %y: f32, %out: f32):
    %0 = arith.addf %x, %y : f32
    linalg.yield %0 : f32
  } -> !m
  return %r : !m
}

// Hoisting a constant adds an op as well.
// CHECK-LABEL: @constant(
// MATMUL-NEXT: linalg.generic
// ADD-NEXT:    linalg.generic
// UNFOLD-NEXT: linalg.generic
// ONE-NEXT:    linalg.generic
// SKIP:        linalg.fill
func.func @constant(%c: !v) -> !v {
  %r = linalg.generic #nullary outs(%c : !v) {
  ^bb0(%out: f32):
    %0 = arith.constant 2.0 : f32
    linalg.yield %0 : f32
  } -> !v
  return %r : !v
}
