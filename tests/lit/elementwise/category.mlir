// RUN: linalg-specialize --strip-comments --emit-category-ops %s | FileCheck %s
// RUN: linalg-specialize --strip-comments --emit best %s | FileCheck %s

#i = affine_map<(i) -> (i)>
#ij = affine_map<(i, j) -> (i, j)>
#ji = affine_map<(i, j) -> (j, i)>
#col = affine_map<(i, j) -> (j)>
#unary = {indexing_maps = [#i, #i], iterator_types = ["parallel"]}
!v = memref<4xf32>
!m = tensor<4x8xf32>
!t = tensor<8x4xf32>

// These functions exist only as kinds.
// CHECK-LABEL: @kinds_without_a_named_op(
// CHECK-NEXT:  linalg.elementwise kind=#linalg.elementwise_kind<sin>
// CHECK-NEXT:  linalg.elementwise kind=#linalg.elementwise_kind<cos>
// CHECK-NEXT:  linalg.elementwise kind=#linalg.elementwise_kind<tan>
// CHECK-NEXT:  linalg.elementwise kind=#linalg.elementwise_kind<asin>
// CHECK-NEXT:  linalg.elementwise kind=#linalg.elementwise_kind<acos>
// CHECK-NEXT:  linalg.elementwise kind=#linalg.elementwise_kind<atan>
// CHECK-NEXT:  linalg.elementwise kind=#linalg.elementwise_kind<asinh>
// CHECK-NEXT:  linalg.elementwise kind=#linalg.elementwise_kind<acosh>
// CHECK-NEXT:  linalg.elementwise kind=#linalg.elementwise_kind<atanh>
// CHECK-NEXT:  linalg.elementwise kind=#linalg.elementwise_kind<log2>
// CHECK-NEXT:  linalg.elementwise kind=#linalg.elementwise_kind<log10>
// CHECK-NEXT:  linalg.elementwise kind=#linalg.elementwise_kind<log1p>
func.func @kinds_without_a_named_op(%a: !v, %c: !v) {
  linalg.generic #unary ins(%a : !v) outs(%c : !v) {
  ^bb0(%x: f32, %out: f32):
    %0 = math.sin %x : f32
    linalg.yield %0 : f32
  }
  linalg.generic #unary ins(%a : !v) outs(%c : !v) {
  ^bb0(%x: f32, %out: f32):
    %0 = math.cos %x : f32
    linalg.yield %0 : f32
  }
  linalg.generic #unary ins(%a : !v) outs(%c : !v) {
  ^bb0(%x: f32, %out: f32):
    %0 = math.tan %x : f32
    linalg.yield %0 : f32
  }
  linalg.generic #unary ins(%a : !v) outs(%c : !v) {
  ^bb0(%x: f32, %out: f32):
    %0 = math.asin %x : f32
    linalg.yield %0 : f32
  }
  linalg.generic #unary ins(%a : !v) outs(%c : !v) {
  ^bb0(%x: f32, %out: f32):
    %0 = math.acos %x : f32
    linalg.yield %0 : f32
  }
  linalg.generic #unary ins(%a : !v) outs(%c : !v) {
  ^bb0(%x: f32, %out: f32):
    %0 = math.atan %x : f32
    linalg.yield %0 : f32
  }
  linalg.generic #unary ins(%a : !v) outs(%c : !v) {
  ^bb0(%x: f32, %out: f32):
    %0 = math.asinh %x : f32
    linalg.yield %0 : f32
  }
  linalg.generic #unary ins(%a : !v) outs(%c : !v) {
  ^bb0(%x: f32, %out: f32):
    %0 = math.acosh %x : f32
    linalg.yield %0 : f32
  }
  linalg.generic #unary ins(%a : !v) outs(%c : !v) {
  ^bb0(%x: f32, %out: f32):
    %0 = math.atanh %x : f32
    linalg.yield %0 : f32
  }
  linalg.generic #unary ins(%a : !v) outs(%c : !v) {
  ^bb0(%x: f32, %out: f32):
    %0 = math.log2 %x : f32
    linalg.yield %0 : f32
  }
  linalg.generic #unary ins(%a : !v) outs(%c : !v) {
  ^bb0(%x: f32, %out: f32):
    %0 = math.log10 %x : f32
    linalg.yield %0 : f32
  }
  linalg.generic #unary ins(%a : !v) outs(%c : !v) {
  ^bb0(%x: f32, %out: f32):
    %0 = math.log1p %x : f32
    linalg.yield %0 : f32
  }
  return
}

// expm1 has no kind, though log1p has.
// CHECK-LABEL: @no_such_kind(
// CHECK-NEXT:  linalg.generic
func.func @no_such_kind(%a: !v, %c: !v) {
  linalg.generic #unary ins(%a : !v) outs(%c : !v) {
  ^bb0(%x: f32, %out: f32):
    %0 = math.expm1 %x : f32
    linalg.yield %0 : f32
  }
  return
}

// The maps move to the new op, in the new order of the operands.
// CHECK-LABEL: @permuted_and_broadcast(
// CHECK-NEXT:  linalg.elementwise kind=#linalg.elementwise_kind<div>
// CHECK-SAME:  indexing_maps = [#col, #ji, #ij] ins(%b, %a :
func.func @permuted_and_broadcast(%a: !t, %b: tensor<8xf32>, %c: !m) -> !m {
  %r = linalg.generic {indexing_maps = [#ji, #col, #ij], iterator_types = ["parallel", "parallel"]}
      ins(%a, %b : !t, tensor<8xf32>) outs(%c : !m) {
  ^bb0(%x: f32, %y: f32, %out: f32):
    %0 = arith.divf %y, %x : f32
    linalg.yield %0 : f32
  } -> !m
  return %r : !m
}

// An output map that skips elements is never forgiven.
// CHECK-LABEL: @output_with_gaps(
// CHECK-NEXT:  linalg.generic
func.func @output_with_gaps(%a: tensor<4xf32>, %c: tensor<8xf32>) -> tensor<8xf32> {
  %r = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (2 * i)>], iterator_types = ["parallel"]}
      ins(%a : tensor<4xf32>) outs(%c : tensor<8xf32>) {
  ^bb0(%x: f32, %out: f32):
    %0 = math.exp %x : f32
    linalg.yield %0 : f32
  } -> tensor<8xf32>
  return %r : tensor<8xf32>
}
