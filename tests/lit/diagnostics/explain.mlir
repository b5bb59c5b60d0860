// RUN: linalg-specialize --strip-comments --explain %s -o %t 2>&1 | FileCheck %s

#i = affine_map<(i) -> (i)>
#ji = affine_map<(i, j) -> (j, i)>
#none = affine_map<(i, j) -> ()>
#mk = affine_map<(m, n, k) -> (m, k)>
#kn = affine_map<(m, n, k) -> (k, n)>
#mn = affine_map<(m, n, k) -> (m, n)>
#unary = {indexing_maps = [#i, #i], iterator_types = ["parallel"]}
#binary = {indexing_maps = [#i, #i, #i], iterator_types = ["parallel"]}
#matmul = {indexing_maps = [#mk, #kn, #mn], iterator_types = ["parallel", "parallel", "reduction"]}
!v = memref<4xf32>
!m = memref<4x4xf32>

// An op that changes says what it became.
// CHECK:       explain.mlir:[[# @LINE + 2]]:3: became: linalg.matmul
func.func @rewritten(%a: !m, %b: !m, %c: !m) {
  linalg.generic #matmul ins(%a, %b : !m, !m) outs(%c : !m) {
  ^bb0(%x: f32, %y: f32, %out: f32):
    %0 = arith.mulf %x, %y : f32
    %1 = arith.addf %out, %0 : f32
    linalg.yield %1 : f32
  }
  return
}

// A near miss names the op that it nearly was, and the obstacle in the user's names.
// CHECK:       explain.mlir:[[# @LINE + 3]]:3: stays: not linalg.matmul:
// CHECK-SAME:  %1 = arith.negf stands between the product and the sum
func.func @near_miss(%a: !m, %b: !m, %c: !m) {
  linalg.generic #matmul ins(%a, %b : !m, !m) outs(%c : !m) {
  ^bb0(%x: f32, %y: f32, %out: f32):
    %0 = arith.mulf %x, %y : f32
    %1 = arith.negf %0 : f32
    %2 = arith.addf %out, %1 : f32
    linalg.yield %2 : f32
  }
  return
}

// So does an op that only looks like a named one.
// CHECK:       explain.mlir:[[# @LINE + 2]]:3: stays: not linalg.max: {{.*}}arith.maxnumf{{.*}}NaN
func.func @look_alike(%a: !v, %b: !v, %c: !v) {
  linalg.generic #binary ins(%a, %b : !v, !v) outs(%c : !v) {
  ^bb0(%x: f32, %y: f32, %out: f32):
    %0 = arith.maxnumf %x, %y : f32
    linalg.yield %0 : f32
  }
  return
}

// If a flag would convert it, the reason says which.
// CHECK:       explain.mlir:[[# @LINE + 2]]:3: stays: {{.*}}--emit best
func.func @other_mode(%a: !v, %c: !v) {
  linalg.generic #unary ins(%a : !v) outs(%c : !v) {
  ^bb0(%x: f32, %out: f32):
    %0 = math.sin %x : f32
    linalg.yield %0 : f32
  }
  return
}

// Dropped flags are noted.
// CHECK:       explain.mlir:[[# @LINE + 3]]:3: became: linalg.add
// CHECK-NEXT:  note: {{.*}}fastmath<fast>
func.func @dropped_flags(%a: !v, %b: !v, %c: !v) {
  linalg.generic #binary ins(%a, %b : !v, !v) outs(%c : !v) {
  ^bb0(%x: f32, %y: f32, %out: f32):
    %0 = arith.addf %x, %y fastmath<fast> : f32
    linalg.yield %0 : f32
  }
  return
}

// So are dropped attributes.
// CHECK:       explain.mlir:[[# @LINE + 3]]:3: became: linalg.exp
// CHECK-NEXT:  note: {{.*}}doc
func.func @dropped_attribute(%a: !v, %c: !v) {
  linalg.generic {indexing_maps = [#i, #i], iterator_types = ["parallel"], doc = "e to the x"}
      ins(%a : !v) outs(%c : !v) {
  ^bb0(%x: f32, %out: f32):
    %0 = math.exp %x : f32
    linalg.yield %0 : f32
  }
  return
}

// A float sum keeps its order.
// CHECK:       explain.mlir:[[# @LINE + 2]]:3: stays: linalg.reduce {{.*}} --fastmath reassoc would convert it
func.func @reordered_sum(%a: !m, %c: memref<f32>) {
  linalg.generic {indexing_maps = [#ji, #none], iterator_types = ["reduction", "reduction"]}
      ins(%a : !m) outs(%c : memref<f32>) {
  ^bb0(%x: f32, %out: f32):
    %0 = arith.addf %x, %out : f32
    linalg.yield %0 : f32
  }
  return
}

// This reason now outnumbers the others.
// CHECK:       explain.mlir:[[# @LINE + 2]]:3: stays: not linalg.max:
func.func @second_look_alike(%a: !v, %b: !v, %c: !v) {
  linalg.generic #binary ins(%a, %b : !v, !v) outs(%c : !v) {
  ^bb0(%x: f32, %y: f32, %out: f32):
    %0 = arith.maxnumf %x, %y : f32
    linalg.yield %0 : f32
  }
  return
}

// The tables count the results, then group the leftovers, largest first.
// CHECK:       Rewrote 3 of 8 ops for LLVM 23
// CHECK:       1 linalg.matmul
// CHECK:       Stayed because
// CHECK:       2 {{[0-9]+}} not linalg.max
// CHECK:       1 {{[0-9]+}} not linalg.matmul
