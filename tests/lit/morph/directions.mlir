// RUN: linalg-specialize --strip-comments --from generic --emit named %s | FileCheck %s --check-prefixes=CHECK,G2N
// RUN: linalg-specialize --strip-comments --from generic --emit category %s | FileCheck %s --check-prefixes=CHECK,G2C
// RUN: linalg-specialize --strip-comments --from named --emit generic %s | FileCheck %s --check-prefixes=CHECK,N2G
// RUN: linalg-specialize --strip-comments --from named --emit category %s | FileCheck %s --check-prefixes=CHECK,N2C
// RUN: linalg-specialize --strip-comments --from category --emit generic %s | FileCheck %s --check-prefixes=CHECK,C2G
// RUN: linalg-specialize --strip-comments --from category --emit named %s | FileCheck %s --check-prefixes=CHECK,C2N
// RUN: linalg-specialize --strip-comments --from all --emit best %s | FileCheck %s --check-prefixes=CHECK,ALL

#mk = affine_map<(m, n, k) -> (m, k)>
#kn = affine_map<(m, n, k) -> (k, n)>
#mn = affine_map<(m, n, k) -> (m, n)>
#matmul = {indexing_maps = [#mk, #kn, #mn], iterator_types = ["parallel", "parallel", "reduction"]}
!v = memref<4xf32>
!m = memref<4x4xf32>

// Only the forms that --from names are rewritten.
// CHECK-LABEL: @generic_op(
// G2N-NEXT:    linalg.matmul ins(%a, %b :
// G2C-NEXT:    linalg.contract indexing_maps = [#mk, #kn, #mn] ins(%a, %b :
// N2G-NEXT:    linalg.generic
// N2C-NEXT:    linalg.generic
// C2G-NEXT:    linalg.generic
// C2N-NEXT:    linalg.generic
// ALL-NEXT:    linalg.matmul ins(%a, %b :
func.func @generic_op(%a: !m, %b: !m, %c: !m) {
  linalg.generic #matmul ins(%a, %b : !m, !m) outs(%c : !m) {
  ^bb0(%x: f32, %y: f32, %out: f32):
    %0 = arith.mulf %x, %y : f32
    %1 = arith.addf %out, %0 : f32
    linalg.yield %1 : f32
  }
  return
}

// The operands keep their order.
// CHECK-LABEL: @named_op(
// G2N-NEXT:    linalg.sub ins(%b, %a :
// G2C-NEXT:    linalg.sub ins(%b, %a :
// N2G-NEXT:    linalg.generic
// N2C-NEXT:    linalg.elementwise kind=#linalg.elementwise_kind<sub> ins(%b, %a :
// C2G-NEXT:    linalg.sub ins(%b, %a :
// C2N-NEXT:    linalg.sub ins(%b, %a :
// ALL-NEXT:    linalg.sub ins(%b, %a :
func.func @named_op(%b: !v, %a: !v, %c: !v) {
  linalg.sub ins(%b, %a : !v, !v) outs(%c : !v)
  return
}

// A contraction with a matmul's maps is a matmul.
// CHECK-LABEL: @category_op(
// G2N-NEXT:    linalg.contract indexing_maps = [#mk, #kn, #mn] ins(%a, %b :
// G2C-NEXT:    linalg.contract indexing_maps = [#mk, #kn, #mn] ins(%a, %b :
// N2G-NEXT:    linalg.contract indexing_maps = [#mk, #kn, #mn] ins(%a, %b :
// N2C-NEXT:    linalg.contract indexing_maps = [#mk, #kn, #mn] ins(%a, %b :
// C2G-NEXT:    linalg.generic
// C2N-NEXT:    linalg.matmul ins(%a, %b :
// ALL-NEXT:    linalg.matmul ins(%a, %b :
func.func @category_op(%a: !m, %b: !m, %c: !m) {
  linalg.contract indexing_maps = [#mk, #kn, #mn] ins(%a, %b : !m, !m) outs(%c : !m)
  return
}

// It has no named form to go to.
// CHECK-LABEL: @kind_without_a_named_op(
// C2N-NEXT:    linalg.elementwise kind=#linalg.elementwise_kind<sin>
// ALL-NEXT:    linalg.elementwise kind=#linalg.elementwise_kind<sin>
// C2G:         math.sin
func.func @kind_without_a_named_op(%a: !v, %c: !v) {
  linalg.elementwise kind=#linalg.elementwise_kind<sin> ins(%a : !v) outs(%c : !v)
  return
}

// It has no category form to go to.
// CHECK-LABEL: @named_op_without_a_category(
// N2C-NEXT:    linalg.copy
// N2G-NEXT:    linalg.generic
func.func @named_op_without_a_category(%a: !v, %c: !v) {
  linalg.copy ins(%a : !v) outs(%c : !v)
  return
}
