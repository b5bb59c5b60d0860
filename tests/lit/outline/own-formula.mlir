// RUN: linalg-specialize --strip-comments --target 22 --formulas %S/swish.formulas --outline all %s | FileCheck %s

!v = tensor<8xf32>

// CHECK-LABEL: @quick_gelu(
// CHECK-NEXT:  %y = func.call @swish_{{[0-9]+}}(%x)
// CHECK:       {composite.name = "swish", composite.layout = "i->i", composite.beta = 1.702 : f64}
func.func @quick_gelu(%x: !v) -> !v {
  %y = linalg.map ins(%x : !v) outs(%x : !v) (%a: f32, %o: f32) {
    %one = arith.constant 1.0 : f32
    %slope = arith.constant -1.702 : f32
    %0 = arith.mulf %a, %slope : f32
    %1 = math.exp %0 : f32
    %2 = arith.addf %one, %1 : f32
    %3 = arith.divf %a, %2 : f32
    linalg.yield %3 : f32
  }
  return %y : !v
}

// CHECK-LABEL: @other_sign(
// CHECK-NOT:   func.call
func.func @other_sign(%x: !v) -> !v {
  %y = linalg.map ins(%x : !v) outs(%x : !v) (%a: f32, %o: f32) {
    %one = arith.constant 1.0 : f32
    %slope = arith.constant -1.702 : f32
    %0 = arith.mulf %a, %slope : f32
    %1 = math.exp %0 : f32
    %2 = arith.subf %one, %1 : f32
    %3 = arith.divf %a, %2 : f32
    linalg.yield %3 : f32
  }
  return %y : !v
}
