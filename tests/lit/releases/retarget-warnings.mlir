// RUN: linalg-specialize --retarget --target 24 %s -o %t 2>&1 | FileCheck %s
// RUN: linalg-specialize --retarget --target 20 %s -o %t 2>&1 | FileCheck %s --check-prefix=DOWN
// RUN: linalg-specialize --target 24 %s -o %t 2>&1 | FileCheck %s --check-prefix=PLAIN

// Comments stay in these runs, as the warnings are about them. Only standard error is checked.

!v = memref<4xf32>

func.func @stale_check(%a: !v, %c: !v) {
  // A directive that names a replaced op would now fail.
  // CHECK: .mlir:[[# @LINE + 1]]:13: warning: this check still names linalg{{.}}exp, which became linalg{{.}}elementwise
  // OTHER: linalg.exp
  // Without --retarget the op stays, and the warning says what would help.
  // PLAIN: .mlir:[[# @LINE + 1]]:3: warning: LLVM 24 lacks linalg{{.}}exp {{.*}} --retarget
  linalg.exp ins(%a : !v) outs(%c : !v)
  // Prose that names linalg.exp is harmless, and so is a directive for an op that stays.
  // OTHER: linalg.copy
  linalg.copy ins(%a : !v) outs(%c : !v)
  return
}

func.func @ignored_attribute(%a: !v, %b: memref<1xf32>, %c: !v) {
  // MLIR takes this attribute, and then ignores it.
  // CHECK-NEXT: .mlir:[[# @LINE + 1]]:3: warning: {{.*}}strides
  linalg.conv_1d {strides = dense<2> : tensor<1xi64>} ins(%a, %b : !v, memref<1xf32>) outs(%c : !v)
  return
}

func.func @not_structured(%a: memref<8xf32>, %c: memref<2x4xf32>) {
  // The pack of 20 takes only tensors.
  // DOWN: .mlir:[[# @LINE + 1]]:3: warning: this linalg.pack does not fit LLVM 20 {{.*}} cannot be converted
  linalg.pack %a inner_dims_pos = [0] inner_tiles = [4] into %c : memref<8xf32> -> memref<2x4xf32>
  return
}
