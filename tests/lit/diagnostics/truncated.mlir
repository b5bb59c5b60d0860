// RUN: not linalg-specialize --strip-comments %s 2>&1 | FileCheck %s
// RUN: not linalg-specialize --strip-comments --keep-going %s 2>&1 | FileCheck %s

#i = affine_map<(i) -> (i)>
#unary = {indexing_maps = [#i, #i], iterator_types = ["parallel"]}
!v = memref<4xf32>

func.func @cut_short(%a: !v, %c: !v) {
  // The error points at the bracket that is never closed. Nothing after it can be trusted, so --keep-going stops too.
  // CHECK: .mlir:[[# @LINE + 1]]:52: error: {{.*}}closed
  linalg.generic #unary ins(%a : !v) outs(%c : !v) {
  ^bb0(%x: f32, %out: f32):
