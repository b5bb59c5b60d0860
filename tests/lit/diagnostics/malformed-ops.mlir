// RUN: not linalg-specialize --strip-comments %s 2>&1 | FileCheck %s --check-prefix=ERROR
// RUN: linalg-specialize --strip-comments --keep-going --from all %s -o %t 2>&1 | FileCheck %s
// RUN: FileCheck %s --input-file %t --check-prefix=OUTPUT

// The first malformed op is an error. With --keep-going each is a warning, and the rest is rewritten.

#i = affine_map<(i) -> (i)>
#mk = affine_map<(m, n, k) -> (m, k)>
#kn = affine_map<(m, n, k) -> (k, n)>
#nk = affine_map<(m, n, k) -> (n, k)>
#mn = affine_map<(m, n, k) -> (m, n)>
#unary = {indexing_maps = [#i, #i], iterator_types = ["parallel"]}
!v = memref<4xf32>
!m = memref<4x4xf32>

// An error shows its line, with a caret.
func.func @undefined_alias(%a: !v, %c: !v) {
  // CHECK:      .mlir:[[# @LINE + 4]]:18: warning: {{.*}}#nowhere
  // ERROR:      .mlir:[[# @LINE + 3]]:18: error: {{.*}}#nowhere
  // ERROR-NEXT: linalg.generic #nowhere ins(
  // ERROR-NEXT: {{^[ ]{17}\^$}}
  linalg.generic #nowhere ins(%a : !v) outs(%c : !v) {
  ^bb0(%x: f32, %out: f32):
    %0 = math.exp %x : f32
    linalg.yield %0 : f32
  }
  return
}

// Each operand has a map.
// CHECK:       .mlir:[[# @LINE + 2]]:{{[0-9]+}}: warning: {{.*}}map
func.func @too_few_maps(%a: !v, %c: !v) {
  linalg.generic {indexing_maps = [#i], iterator_types = ["parallel"]} ins(%a : !v) outs(%c : !v) {
  ^bb0(%x: f32, %out: f32):
    %0 = math.exp %x : f32
    linalg.yield %0 : f32
  }
  return
}

// Each loop has an iterator type.
// CHECK:       .mlir:[[# @LINE + 2]]:{{[0-9]+}}: warning: {{.*}}iterator
func.func @too_many_iterators(%a: !v, %c: !v) {
  linalg.generic {indexing_maps = [#i, #i], iterator_types = ["parallel", "parallel"]} ins(%a : !v) outs(%c : !v) {
  ^bb0(%x: f32, %out: f32):
    %0 = math.exp %x : f32
    linalg.yield %0 : f32
  }
  return
}

// Each axis has an index.
// CHECK:       .mlir:[[# @LINE + 2]]:{{[0-9]+}}: warning: {{.*}}%a has 1 result(s), but its type is memref<4x4xf32>
func.func @wrong_rank(%a: !m, %c: !v) {
  linalg.generic #unary ins(%a : !m) outs(%c : !v) {
  ^bb0(%x: f32, %out: f32):
    %0 = math.exp %x : f32
    linalg.yield %0 : f32
  }
  return
}

// A loop has one extent.
// CHECK:       .mlir:[[# @LINE + 2]]:{{[0-9]+}}: warning: {{.*}}%c has extent 4, but d0 has 5
func.func @unequal_extents(%a: memref<5xf32>, %c: !v) {
  linalg.generic #unary ins(%a : memref<5xf32>) outs(%c : !v) {
  ^bb0(%x: f32, %out: f32):
    %0 = math.exp %x : f32
    linalg.yield %0 : f32
  }
  return
}

// The left operand of a matmul is not indexed by n.
// CHECK:       .mlir:[[# @LINE + 2]]:{{[0-9]+}}: warning: {{.*}}%a
func.func @matmul_input_map(%a: !m, %b: !m, %c: !m) {
  linalg.matmul indexing_maps = [#nk, #kn, #mn] ins(%a, %b : !m, !m) outs(%c : !m)
  return
}

// Nor is its result indexed by k, though MLIR's verifier lets that by.
// CHECK:       .mlir:[[# @LINE + 2]]:{{[0-9]+}}: warning: {{.*}}%c
func.func @matmul_output_map(%a: !m, %b: !m, %c: !m) {
  linalg.matmul indexing_maps = [#mk, #kn, #mk] ins(%a, %b : !m, !m) outs(%c : !m)
  return
}

// This one is rewritten all the same.
// CHECK-NOT:   warning
// OUTPUT:      linalg.generic #nowhere
// OUTPUT:      @well_formed(
// OUTPUT-NEXT: linalg.exp ins(
func.func @well_formed(%a: !v, %c: !v) {
  linalg.generic #unary ins(%a : !v) outs(%c : !v) {
  ^bb0(%x: f32, %out: f32):
    %0 = math.exp %x : f32
    linalg.yield %0 : f32
  }
  return
}
