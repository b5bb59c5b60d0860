// RUN: linalg-specialize --strip-comments --raise %s | FileCheck %s --check-prefix=RAISED
// RUN: linalg-specialize --raise %s | grep '^ *// the maximum of each row$'
// RUN: linalg-specialize --strip-comments %s | FileCheck %s --check-prefix=CHAIN
// RUN: linalg-specialize --strip-comments --raise --skip softmax %s | FileCheck %s --check-prefix=CHAIN
// RUN: sed 's/0xFF800000/0.0/' %s | linalg-specialize --strip-comments --raise | FileCheck %s --check-prefix=CHAIN
// RUN: linalg-specialize --raise %s | linalg-specialize --strip-comments --emit generic > %t
// RUN: FileCheck %s --check-prefix=CHAIN --input-file %t
// RUN: linalg-specialize %s --compare %t

#all = affine_map<(i, j) -> (i, j)>
#row = affine_map<(i, j) -> (i)>
#by_row = {indexing_maps = [#all, #row, #all], iterator_types = ["parallel", "parallel"]}
!m = tensor<?x8xf32>
!v = tensor<?xf32>

// RAISED-LABEL: @rows(
// RAISED-NEXT:  %r = linalg.softmax dimension(1) ins(%x :
// RAISED-NEXT:  return %r

// CHAIN-LABEL: @rows(
// CHAIN-NOT:   linalg.softmax
// CHAIN:       math.exp
// CHAIN-NOT:   linalg.softmax
func.func @rows(%x: !m) -> !m {
  %axis = arith.constant 0 : index
  %n = tensor.dim %x, %axis : !m
  %empty = tensor.empty(%n) : !v
  %lowest = arith.constant 0xFF800000 : f32
  %zero = arith.constant 0.0 : f32
  %seeds = linalg.fill ins(%lowest : f32) outs(%empty : !v) -> !v
  %max = linalg.reduce ins(%x : !m) outs(%seeds : !v) dimensions = [1] (%a: f32, %b: f32) {
    // the maximum of each row
    %0 = arith.maximumf %a, %b : f32
    linalg.yield %0 : f32
  }
  %exp = linalg.generic #by_row ins(%x, %max : !m, !v) outs(%x : !m) {
  ^bb0(%a: f32, %b: f32, %out: f32):
    %0 = arith.subf %a, %b : f32
    %1 = math.exp %0 : f32
    linalg.yield %1 : f32
  } -> !m
  %zeros = linalg.fill ins(%zero : f32) outs(%empty : !v) -> !v
  %sum = linalg.reduce { arith.addf } ins(%exp : !m) outs(%zeros : !v) dimensions = [1]
  %r = linalg.generic #by_row ins(%exp, %sum : !m, !v) outs(%x : !m) {
  ^bb0(%a: f32, %b: f32, %out: f32):
    %0 = arith.divf %a, %b : f32
    linalg.yield %0 : f32
  } -> !m
  return %r : !m
}
