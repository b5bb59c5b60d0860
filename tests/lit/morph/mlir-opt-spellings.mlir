// RUN: linalg-specialize %s -split-input-file --linalg-specialize-generic-ops | FileCheck %s --check-prefixes=CHECK,NAMED
// RUN: linalg-specialize %s -linalg-generalize-named-ops | FileCheck %s --check-prefixes=CHECK,GENERIC
// RUN: linalg-specialize %s --allow-unregistered-dialect --linalg-categorize-ops | FileCheck %s --check-prefixes=CHECK,KIND
// RUN: linalg-specialize %s --linalg-morph-ops=named-to-category | FileCheck %s --check-prefixes=CHECK,MORPH
// RUN: linalg-specialize %s --linalg-generalize-named-ops --linalg-morph-ops=generic-to-category \
// RUN:   | FileCheck %s --check-prefixes=CHECK,KIND

// The pass flags imply --strip-comments, so no check below can match its own echo.

#i = affine_map<(i) -> (i)>
#unary = {indexing_maps = [#i, #i], iterator_types = ["parallel"]}
!v = memref<4xf32>

// CHECK-NOT: echo

// Only passes that read generics change it.
// CHECK-LABEL: @generic_op(
// NAMED-NEXT:  linalg.exp ins(
// GENERIC-NEXT: linalg.generic
// KIND-NEXT:   linalg.elementwise kind=#linalg.elementwise_kind<exp>
// MORPH-NEXT:  linalg.generic
func.func @generic_op(%a: !v, %c: !v) {
  linalg.generic #unary ins(%a : !v) outs(%c : !v) {
  ^bb0(%x: f32, %out: f32):
    %0 = math.exp %x : f32
    linalg.yield %0 : f32
  }
  return
}

// Several passes run in the order given.
// CHECK-LABEL: @named_op(
// NAMED-NEXT:  linalg.log ins(
// GENERIC-NEXT: linalg.generic
// KIND-NEXT:   linalg.elementwise kind=#linalg.elementwise_kind<log>
// MORPH-NEXT:  linalg.elementwise kind=#linalg.elementwise_kind<log>
func.func @named_op(%a: !v, %c: !v) {
  linalg.log ins(%a : !v) outs(%c : !v)
  return
}
