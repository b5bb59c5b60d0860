// RUN: linalg-specialize --strip-comments %s | FileCheck %s --check-prefixes=CHECK,CLAMP-STAYS,PRODUCT-STAYS
// RUN: linalg-specialize --strip-comments --fastmath nsz %s | FileCheck %s --check-prefixes=CHECK,CLAMP-STAYS,PRODUCT-STAYS
// RUN: linalg-specialize --strip-comments --fastmath nnan,nsz %s | FileCheck %s --check-prefixes=CHECK,CLAMP,PRODUCT-STAYS
// RUN: linalg-specialize --strip-comments --fastmath arcp %s | FileCheck %s --check-prefixes=CHECK,CLAMP-STAYS,PRODUCT

#i = affine_map<(i) -> (i)>
#binary = {indexing_maps = [#i, #i, #i], iterator_types = ["parallel"]}
!v = tensor<4xf32>

// An ordered comparison gives %y where %x is NaN, and a maximum gives NaN.
// CHECK-LABEL: @ordered_clamp(
// CLAMP-STAYS-NEXT: linalg.generic
// CLAMP-NEXT:       %r = linalg.max ins(
func.func @ordered_clamp(%a: !v, %b: !v) -> !v {
  %r = linalg.generic #binary ins(%a, %b : !v, !v) outs(%a : !v) {
  ^bb0(%x: f32, %y: f32, %out: f32):
    %0 = arith.cmpf ogt, %x, %y : f32
    %1 = arith.select %0, %x, %y : f32
    linalg.yield %1 : f32
  } -> !v
  return %r : !v
}

// CHECK-LABEL: @product_with_a_reciprocal(
// PRODUCT-STAYS-NEXT: linalg.generic
// PRODUCT-NEXT:       %r = linalg.div ins(%a, %b :
func.func @product_with_a_reciprocal(%a: !v, %b: !v) -> !v {
  %r = linalg.generic #binary ins(%a, %b : !v, !v) outs(%a : !v) {
  ^bb0(%x: f32, %y: f32, %out: f32):
    %one = arith.constant 1.0 : f32
    %0 = arith.divf %one, %y : f32
    %1 = arith.mulf %x, %0 : f32
    linalg.yield %1 : f32
  } -> !v
  return %r : !v
}
