// RUN: linalg-specialize --strip-comments --target 22 --emit best --raise %s | FileCheck %s

// A loop bufferizes only if it yields what was written over its own tensor.

#all = affine_map<(i, j) -> (i, j)>
#row = affine_map<(i, j) -> (i)>
!m = tensor<4x4xf32>
!v = tensor<4xf32>

// linalg.softmax cannot work in place, so its result is copied back.
// CHECK-LABEL: @softmax_in_place(
// CHECK:       [[NEW:%.*]] = linalg.softmax dimension(1) ins(%acc : {{.*}}) outs(%ls
// CHECK-NEXT:  %r = linalg.copy ins([[NEW]] : {{.*}}) outs(%acc :
func.func @softmax_in_place(%x: !m, %n: index) -> !m {
  %low = arith.constant dense<0xFF800000> : !v
  %zero = arith.constant dense<0.0> : !v
  %out = scf.for %i = %n to %n step %n iter_args(%acc = %x) -> !m {
    %max = linalg.reduce {arith.maximumf} ins(%acc : !m) outs(%low : !v) dimensions = [1]
    %e = linalg.generic {indexing_maps = [#row, #all], iterator_types = ["parallel", "parallel"]}
        ins(%max : !v) outs(%acc : !m) {
    ^bb0(%a: f32, %o: f32):
      %0 = arith.subf %o, %a : f32
      %1 = math.exp %0 : f32
      linalg.yield %1 : f32
    } -> !m
    %sum = linalg.reduce {arith.addf} ins(%e : !m) outs(%zero : !v) dimensions = [1]
    %r = linalg.generic {indexing_maps = [#row, #all], iterator_types = ["parallel", "parallel"]}
        ins(%sum : !v) outs(%e : !m) {
    ^bb0(%a: f32, %o: f32):
      %0 = arith.divf %o, %a : f32
      linalg.yield %0 : f32
    } -> !m
    scf.yield %r : !m
  }
  return %out : !m
}

// The matmul would read the tensor that it writes over.
// CHECK-LABEL: @transpose_of_the_loops_tensor(
// CHECK:       linalg.transpose
// CHECK-NEXT:  linalg.matmul ins(%t, %x
func.func @transpose_of_the_loops_tensor(%x: !m, %n: index) -> !m {
  %empty = tensor.empty() : !m
  %out = scf.for %i = %n to %n step %n iter_args(%acc = %x) -> !m {
    %t = linalg.transpose ins(%acc : !m) outs(%empty : !m) permutation = [1, 0]
    %r = linalg.matmul ins(%t, %x : !m, !m) outs(%acc : !m) -> !m
    scf.yield %r : !m
  }
  return %out : !m
}

// The sum would read its own output, transposed.
// CHECK-LABEL: @symmetrized_in_place(
// CHECK:       linalg.transpose
// CHECK-NEXT:  linalg.add ins(%acc, %t
func.func @symmetrized_in_place(%x: !m, %n: index) -> !m {
  %empty = tensor.empty() : !m
  %out = scf.for %i = %n to %n step %n iter_args(%acc = %x) -> !m {
    %t = linalg.transpose ins(%acc : !m) outs(%empty : !m) permutation = [1, 0]
    %r = linalg.add ins(%acc, %t : !m, !m) outs(%acc : !m) -> !m
    scf.yield %r : !m
  }
  return %out : !m
}
