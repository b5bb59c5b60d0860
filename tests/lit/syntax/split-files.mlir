// RUN: linalg-specialize --strip-comments %s | FileCheck %s

// Each part has aliases of its own, so the same text can mean another op.

#out = affine_map<(i, j) -> (i, j)>
#in = #out
!e = f32
!v = memref<4x4x!e>

// An alias may name another, and the new op keeps them.
// CHECK-LABEL: @copy(
// CHECK-NEXT:  linalg.copy ins(%a : !v) outs(%c : !v)
func.func @copy(%a: !v, %c: !v) {
  linalg.generic {indexing_maps = [#in, #out], iterator_types = ["parallel", "parallel"]}
      ins(%a : !v) outs(%c : !v) {
  ^bb0(%x: !e, %o: !e):
    linalg.yield %x : !e
  }
  return
}

// The marker survives --strip-comments.
// CHECK: {{^// -+$}}

// -----

#out = affine_map<(i, j) -> (i, j)>
#in = affine_map<(i, j) -> (j, i)>
!e = f32
!v = memref<4x4x!e>

// #in now swaps the loops.
// CHECK-LABEL: @transpose(
// CHECK-NEXT:  linalg.transpose ins(%a : !v) outs(%c : !v) permutation = [1, 0]
func.func @transpose(%a: !v, %c: !v) {
  linalg.generic {indexing_maps = [#in, #out], iterator_types = ["parallel", "parallel"]}
      ins(%a : !v) outs(%c : !v) {
  ^bb0(%x: !e, %o: !e):
    linalg.yield %x : !e
  }
  return
}

// -----

#out = affine_map<(i, j) -> (i, j)>
#in = affine_map<(i, j) -> (i, i)>
!e = f32
!v = memref<4x4x!e>

// And now it reads the diagonal.
// CHECK-LABEL: @diagonal(
// CHECK-NEXT:  linalg.generic
func.func @diagonal(%a: !v, %c: !v) {
  linalg.generic {indexing_maps = [#in, #out], iterator_types = ["parallel", "parallel"]}
      ins(%a : !v) outs(%c : !v) {
  ^bb0(%x: !e, %o: !e):
    linalg.yield %x : !e
  }
  return
}
