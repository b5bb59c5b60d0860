// RUN: linalg-specialize --strip-comments --retarget --target 24 %s | FileCheck %s

// Ops as older releases spell them.

#i = affine_map<(i) -> (i)>
#unary = {indexing_maps = [#i, #i], iterator_types = ["parallel"]}
!v = memref<4xf32>
!m = memref<4x4xf32>

// 24 removed the named elementwise ops.
// CHECK-LABEL: @named_elementwise(
// CHECK-NEXT:  linalg.elementwise <max_signed> ins(%a, %b :
func.func @named_elementwise(%a: !v, %b: !v, %c: !v) {
  linalg.max ins(%a, %b : !v, !v) outs(%c : !v)
  return
}

// It also respelled the kind.
// CHECK-LABEL: @long_kind(
// CHECK-NEXT:  linalg.elementwise <exp> ins(%a :
func.func @long_kind(%a: !v, %c: !v) {
  linalg.elementwise kind=#linalg.elementwise_kind<exp> ins(%a : !v) outs(%c : !v)
  return
}

// 22 removed the transposed matmuls.
// CHECK-LABEL: @transposed_matmul(
// CHECK-NEXT:  linalg.matmul indexing_maps = [affine_map<(d0, d1, d2) -> (d2, d0)>,
// CHECK-SAME:  ins(%a, %b :
func.func @transposed_matmul(%a: !m, %b: !m, %c: !m) {
  linalg.matmul_transpose_a ins(%a, %b : !m, !m) outs(%c : !m)
  return
}

// 21 removed this op.
// CHECK-LABEL: @elemwise_binary(
// CHECK-NEXT:  linalg.elementwise <sub> ins(%a, %b :
func.func @elemwise_binary(%a: !v, %b: !v, %c: !v) {
  linalg.elemwise_binary {fun = #linalg.binary_fn<sub>} ins(%a, %b : !v, !v) outs(%c : !v)
  return
}

// No one op both casts and computes, so a generic is the last resort.
// CHECK-LABEL: @elemwise_with_cast(
// CHECK-NEXT:  linalg.generic
// CHECK:       arith.extf
// CHECK-NEXT:  math.log
func.func @elemwise_with_cast(%a: memref<4xf16>, %c: !v) {
  linalg.elemwise_unary {fun = #linalg.unary_fn<log>} ins(%a : memref<4xf16>) outs(%c : !v)
  return
}

// An op that the target has keeps its spelling.
// CHECK-LABEL: @still_there(
// CHECK-NEXT:  linalg.matmul {cast = #linalg.type_fn<cast_signed>} ins(
func.func @still_there(%a: !m, %b: !m, %c: !m) {
  linalg.matmul {cast = #linalg.type_fn<cast_signed>} ins(%a, %b : !m, !m) outs(%c : !m)
  return
}

// Retargeting does not specialize.
// CHECK-LABEL: @generic_op(
// CHECK-NEXT:  linalg.generic
func.func @generic_op(%a: !v, %c: !v) {
  linalg.generic #unary ins(%a : !v) outs(%c : !v) {
  ^bb0(%x: f32, %out: f32):
    %0 = math.exp %x : f32
    linalg.yield %0 : f32
  }
  return
}
