// RUN: linalg-specialize --strip-comments --outline rms_norm %s | FileCheck %s

#all = affine_map<(r, c) -> (r, c)>
#row = affine_map<(r, c) -> (r)>
#column = affine_map<(r, c) -> (c)>
!x = tensor<3x12xf32>
!row = tensor<3xf32>
!column = tensor<12xf32>

// The arguments are in the formula's order.
// CHECK-LABEL: @norm(
// CHECK-NEXT:  %y = func.call @rms_norm_{{[0-9]+}}(%x, %gamma)
// CHECK-NEXT:  return %y
// CHECK:       func.func private @rms_norm_{{[0-9]+}}(
// CHECK-SAME:  {composite.name = "rms_norm", composite.layout = "rc,c->rc", composite.eps = 1.0e-6 : f64}
// CHECK:       math.rsqrt
func.func @norm(%gamma: !column, %x: !x) -> !x {
  %zeros = arith.constant dense<0.0> : !row
  %count = arith.constant 12.0 : f32
  %eps = arith.constant 1.0e-6 : f32
  %squares = linalg.generic {indexing_maps = [#all, #row], iterator_types = ["parallel", "reduction"]}
      ins(%x : !x) outs(%zeros : !row) {
  ^bb0(%a: f32, %o: f32):
    %0 = arith.mulf %a, %a : f32
    %1 = arith.addf %o, %0 : f32
    linalg.yield %1 : f32
  } -> !row
  %empty = tensor.empty() : !x
  %y = linalg.generic {indexing_maps = [#all, #row, #column, #all], iterator_types = ["parallel", "parallel"]}
      ins(%x, %squares, %gamma : !x, !row, !column) outs(%empty : !x) {
  ^bb0(%a: f32, %s: f32, %g: f32, %o: f32):
    %0 = arith.divf %s, %count : f32
    %1 = arith.addf %0, %eps : f32
    %2 = math.rsqrt %1 : f32
    %3 = arith.mulf %a, %2 : f32
    %4 = arith.mulf %3, %g : f32
    linalg.yield %4 : f32
  } -> !x
  return %y : !x
}

// CHECK-LABEL: @divides_by_11(
// CHECK-NOT:   func.call
func.func @divides_by_11(%gamma: !column, %x: !x) -> !x {
  %zeros = arith.constant dense<0.0> : !row
  %count = arith.constant 11.0 : f32
  %eps = arith.constant 1.0e-6 : f32
  %squares = linalg.generic {indexing_maps = [#all, #row], iterator_types = ["parallel", "reduction"]}
      ins(%x : !x) outs(%zeros : !row) {
  ^bb0(%a: f32, %o: f32):
    %0 = arith.mulf %a, %a : f32
    %1 = arith.addf %o, %0 : f32
    linalg.yield %1 : f32
  } -> !row
  %empty = tensor.empty() : !x
  %y = linalg.generic {indexing_maps = [#all, #row, #column, #all], iterator_types = ["parallel", "parallel"]}
      ins(%x, %squares, %gamma : !x, !row, !column) outs(%empty : !x) {
  ^bb0(%a: f32, %s: f32, %g: f32, %o: f32):
    %0 = arith.divf %s, %count : f32
    %1 = arith.addf %0, %eps : f32
    %2 = math.rsqrt %1 : f32
    %3 = arith.mulf %a, %2 : f32
    %4 = arith.mulf %3, %g : f32
    linalg.yield %4 : f32
  } -> !x
  return %y : !x
}
