// RUN: linalg-specialize --strip-comments --emit best --target 19 %s \
// RUN:   | FileCheck %s --check-prefixes=CHECK,TO20,TO21,TO23
// RUN: linalg-specialize --strip-comments --emit best --target 20 %s \
// RUN:   | FileCheck %s --check-prefixes=CHECK,TO20,TO21,TO23
// RUN: linalg-specialize --strip-comments --emit best --target 21 %s \
// RUN:   | FileCheck %s --check-prefixes=CHECK,FROM21,TO21,IN2122,TO23
// RUN: linalg-specialize --strip-comments --emit best --target 22 %s \
// RUN:   | FileCheck %s --check-prefixes=CHECK,FROM21,FROM22,IN2122,TO23
// RUN: linalg-specialize --strip-comments --emit best --target 23 %s \
// RUN:   | FileCheck %s --check-prefixes=CHECK,FROM21,FROM22,IN23,TO23
// RUN: linalg-specialize --strip-comments --emit best --target 24 %s \
// RUN:   | FileCheck %s --check-prefixes=CHECK,FROM21,FROM22,IN24

// A prefix such as TO21 holds up to that release, and FROM22 from that one on.

#i = affine_map<(i) -> (i)>
#mk = affine_map<(m, n, k) -> (m, k)>
#nk = affine_map<(m, n, k) -> (n, k)>
#mn = affine_map<(m, n, k) -> (m, n)>
#bmk = affine_map<(b, m, n, k) -> (b, m, k)>
#bkn = affine_map<(b, m, n, k) -> (b, k, n)>
#bnk = affine_map<(b, m, n, k) -> (b, n, k)>
#bmn = affine_map<(b, m, n, k) -> (b, m, n)>
#nullary = {indexing_maps = [#i], iterator_types = ["parallel"]}
#unary = {indexing_maps = [#i, #i], iterator_types = ["parallel"]}
#binary = {indexing_maps = [#i, #i, #i], iterator_types = ["parallel"]}
!v = memref<4xf32>
!cube = memref<4x4x4xf32>
!m = memref<4x4xf32>

// 24 has no named elementwise ops, and spells the kind in short.
// CHECK-LABEL: @add(
// TO23-NEXT:   linalg.add ins(
// IN24-NEXT:   linalg.elementwise <add> ins(
func.func @add(%a: !v, %b: !v, %c: !v) {
  linalg.generic #binary ins(%a, %b : !v, !v) outs(%c : !v) {
  ^bb0(%x: f32, %y: f32, %out: f32):
    %0 = arith.addf %x, %y : f32
    linalg.yield %0 : f32
  }
  return
}

// The category ops came in 21, and this kind in 23.
// CHECK-LABEL: @sin(
// TO20-NEXT:   linalg.generic
// IN2122-NEXT: linalg.generic
// IN23-NEXT:   linalg.elementwise kind=#linalg.elementwise_kind<sin> ins(
// IN24-NEXT:   linalg.elementwise <sin> ins(
func.func @sin(%a: !v, %c: !v) {
  linalg.generic #unary ins(%a : !v) outs(%c : !v) {
  ^bb0(%x: f32, %out: f32):
    %0 = math.sin %x : f32
    linalg.yield %0 : f32
  }
  return
}

// 19 would ignore maps on linalg.matmul, and 22 removed the transposed ops.
// CHECK-LABEL: @transposed_matmul(
// TO20-NEXT:   linalg.matmul_transpose_b ins(%a, %b :
// FROM21-NEXT: linalg.matmul indexing_maps = [#mk, #nk, #mn] ins(%a, %b :
func.func @transposed_matmul(%a: !m, %b: !m, %c: !m) {
  linalg.generic {indexing_maps = [#mk, #nk, #mn], iterator_types = ["parallel", "parallel", "reduction"]}
      ins(%a, %b : !m, !m) outs(%c : !m) {
  ^bb0(%x: f32, %y: f32, %out: f32):
    %0 = arith.mulf %x, %y : f32
    %1 = arith.addf %out, %0 : f32
    linalg.yield %1 : f32
  }
  return
}

// The batch ops got their maps one release later.
// CHECK-LABEL: @transposed_batch_matmul(
// TO20-NEXT:   linalg.batch_matmul_transpose_b ins(%a, %b :
// FROM21-NEXT: linalg.batch_matmul indexing_maps = [#bmk, #bnk, #bmn]
func.func @transposed_batch_matmul(%a: !cube, %b: !cube, %c: !cube) {
  linalg.generic {indexing_maps = [#bmk, #bnk, #bmn], iterator_types = ["parallel", "parallel", "parallel", "reduction"]}
      ins(%a, %b : !cube, !cube) outs(%c : !cube) {
  ^bb0(%x: f32, %y: f32, %out: f32):
    %0 = arith.mulf %x, %y : f32
    %1 = arith.addf %out, %0 : f32
    linalg.yield %1 : f32
  }
  return
}

// Before that, they would ignore a cast attribute too.
// CHECK-LABEL: @unsigned_batch_matmul(
// TO20-NEXT:   linalg.generic
// FROM21-NEXT: linalg.batch_matmul {cast = #linalg.type_fn<cast_unsigned>}
func.func @unsigned_batch_matmul(%a: memref<4x4x4xi8>, %b: memref<4x4x4xi8>, %c: memref<4x4x4xi32>) {
  linalg.generic {indexing_maps = [#bmk, #bkn, #bmn], iterator_types = ["parallel", "parallel", "parallel", "reduction"]}
      ins(%a, %b : memref<4x4x4xi8>, memref<4x4x4xi8>) outs(%c : memref<4x4x4xi32>) {
  ^bb0(%x: i8, %y: i8, %out: i32):
    %0 = arith.extui %x : i8 to i32
    %1 = arith.extui %y : i8 to i32
    %2 = arith.muli %0, %1 : i32
    %3 = arith.addi %out, %2 : i32
    linalg.yield %3 : i32
  }
  return
}

// linalg.fill casts only up to 21. linalg.copy always does, and takes a scalar.
// CHECK-LABEL: @fill_with_cast(
// TO21-NEXT:   linalg.fill ins(%s : f64)
// FROM22-NEXT: linalg.copy ins(%s : f64)
func.func @fill_with_cast(%s: f64, %c: !v) {
  linalg.generic #nullary outs(%c : !v) {
  ^bb0(%out: f32):
    %0 = arith.truncf %s : f64 to f32
    linalg.yield %0 : f32
  }
  return
}
