// RUN: linalg-specialize %s -o %t 2>&1 | FileCheck %s
// RUN: not linalg-specialize --warnings-as-errors %s -o %t
// RUN: linalg-specialize --warnings-as-errors --skip exp %s -o %t

// Only standard error is checked.

#i = affine_map<(i) -> (i)>

func.func @f(%a: memref<4xf32>) {
  linalg.generic {indexing_maps = [#i, #i], iterator_types = ["parallel"]} ins(%a : memref<4xf32>) outs(%a : memref<4xf32>) {
  ^bb0(%x: f32, %out: f32):
    %y = math.exp %x : f32
    linalg.yield %y : f32
  }
  return
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    // The match would now find nothing, and the rest of the script would do nothing.
    // CHECK: .mlir:[[# @LINE + 1]]:44: warning: this script still matches linalg.generic, which became linalg.exp
    %ops = transform.structured.match ops{["linalg.generic"]} in %root : (!transform.any_op) -> !transform.any_op
    transform.yield
  }
}
