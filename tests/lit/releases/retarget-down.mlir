// RUN: linalg-specialize --strip-comments --retarget --target 19 %s | FileCheck %s --check-prefixes=CHECK,TO19
// RUN: linalg-specialize --strip-comments --retarget --target 22 %s | FileCheck %s --check-prefixes=CHECK,TO22

// Ops as 24 spells them.

#mk = affine_map<(m, n, k) -> (m, k)>
#km = affine_map<(m, n, k) -> (k, m)>
#kn = affine_map<(m, n, k) -> (k, n)>
#nk = affine_map<(m, n, k) -> (n, k)>
#mn = affine_map<(m, n, k) -> (m, n)>
!v = memref<4xf32>
!m = memref<4x4xf32>

// The nearest form is the same op, if the target has it.
// CHECK-LABEL: @short_kind(
// TO19-NEXT:   linalg.add ins(%a, %b :
// TO22-NEXT:   linalg.elementwise kind=#linalg.elementwise_kind<add> ins(%a, %b :
func.func @short_kind(%a: !v, %b: !v, %c: !v) {
  linalg.elementwise <add> ins(%a, %b : !v, !v) outs(%c : !v)
  return
}

// Neither release has an op for it.
// CHECK-LABEL: @new_kind(
// CHECK-NEXT:  linalg.generic
// CHECK:       math.sin
func.func @new_kind(%a: !v, %c: !v) {
  linalg.elementwise <sin> ins(%a : !v) outs(%c : !v)
  return
}

// 19 has an op of its own for these maps.
// CHECK-LABEL: @matmul_with_maps(
// TO19-NEXT:   linalg.matmul_transpose_b ins(%a, %b :
// TO22-NEXT:   linalg.matmul indexing_maps = [#mk, #nk, #mn]
func.func @matmul_with_maps(%a: !m, %b: !m, %c: !m) {
  linalg.matmul indexing_maps = [#mk, #nk, #mn] ins(%a, %b : !m, !m) outs(%c : !m)
  return
}

// It has none for these.
// CHECK-LABEL: @both_transposed(
// TO19-NEXT:   linalg.generic {indexing_maps = [#km, #nk, #mn]
// TO22-NEXT:   linalg.matmul indexing_maps = [#km, #nk, #mn]
func.func @both_transposed(%a: !m, %b: !m, %c: !m) {
  linalg.matmul indexing_maps = [#km, #nk, #mn] ins(%a, %b : !m, !m) outs(%c : !m)
  return
}

// A named op is nearer than a generic.
// CHECK-LABEL: @contract(
// TO19-NEXT:   linalg.matmul ins(%a, %b :
// TO22-NEXT:   linalg.contract
func.func @contract(%a: !m, %b: !m, %c: !m) {
  linalg.contract indexing_maps = [#mk, #kn, #mn] ins(%a, %b : !m, !m) outs(%c : !m)
  return
}
