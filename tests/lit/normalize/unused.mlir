// RUN: linalg-specialize --strip-comments %s | FileCheck %s

#i = affine_map<(i) -> (i)>
#ij = affine_map<(i, j) -> (i, j)>
#row = affine_map<(i, j) -> (i)>
#col = affine_map<(i, j) -> (j)>
#unary = {indexing_maps = [#i, #i], iterator_types = ["parallel"]}
#binary = {indexing_maps = [#i, #i, #i], iterator_types = ["parallel"]}
#by_row = {indexing_maps = [#ij, #row], iterator_types = ["parallel", "reduction"]}
!indices = tensor<4xi64>
!m = tensor<4x8xf32>
!v = tensor<4xf32>

// An input that is not read is dropped.
// CHECK-LABEL: @unused_input(
// CHECK-NEXT:  linalg.exp ins(%b : !v)
func.func @unused_input(%a: !v, %b: !v, %c: !v) -> !v {
  %r = linalg.generic #binary ins(%a, %b : !v, !v) outs(%c : !v) {
  ^bb0(%x: f32, %y: f32, %out: f32):
    %0 = math.exp %y : f32
    linalg.yield %0 : f32
  } -> !v
  return %r : !v
}

// This one gives a loop its extent, and so says how often %a is added.
// CHECK-LABEL: @unused_input_that_counts(
// CHECK-NEXT:  tensor.empty() : tensor<4x8xf32>
// CHECK-NEXT:  %[[REPEATED:.*]] = linalg.broadcast ins(%a : !v) {{.*}} dimensions = [1]
// CHECK-NEXT:  %r = linalg.reduce ins(%[[REPEATED]] : tensor<4x8xf32>) outs(%c : !v) dimensions = [1]
func.func @unused_input_that_counts(%a: !v, %b: !m, %c: !v) -> !v {
  %r = linalg.generic {indexing_maps = [#row, #ij, #row], iterator_types = ["parallel", "reduction"]}
      ins(%a, %b : !v, !m) outs(%c : !v) {
  ^bb0(%x: f32, %y: f32, %out: f32):
    %0 = arith.addf %x, %out : f32
    linalg.yield %0 : f32
  } -> !v
  return %r : !v
}

// Here that broadcast would run over more loops than any operand does.
// CHECK-LABEL: @repetition_too_large(
// CHECK-NEXT:  linalg.generic
func.func @repetition_too_large(%a: !v, %b: tensor<8xf32>, %c: !v) -> !v {
  %r = linalg.generic {indexing_maps = [#row, #col, #row], iterator_types = ["parallel", "reduction"]}
      ins(%a, %b : !v, tensor<8xf32>) outs(%c : !v) {
  ^bb0(%x: f32, %y: f32, %out: f32):
    %0 = arith.addf %x, %out : f32
    linalg.yield %0 : f32
  } -> !v
  return %r : !v
}

// A pure op whose value is not used is dropped.
// CHECK-LABEL: @dead_op(
// CHECK-NEXT:  linalg.exp ins(%a :
// CHECK-NEXT:  return
func.func @dead_op(%a: !v, %c: !v) -> !v {
  %r = linalg.generic #unary ins(%a : !v) outs(%c : !v) {
  ^bb0(%x: f32, %out: f32):
    %0 = math.log %x : f32
    %1 = math.exp %x : f32
    linalg.yield %1 : f32
  } -> !v
  return %r : !v
}

// A store is not dead.
// CHECK-LABEL: @side_effect(
// CHECK-NEXT:  linalg.generic
// CHECK:       memref.store
func.func @side_effect(%a: !v, %last: memref<f32>, %c: !v) -> !v {
  %r = linalg.generic #unary ins(%a : !v) outs(%c : !v) {
  ^bb0(%x: f32, %out: f32):
    %0 = math.exp %x : f32
    memref.store %x, %last[] : memref<f32>
    linalg.yield %0 : f32
  } -> !v
  return %r : !v
}

// The unused first result is dropped, and the use of the second is mended.
// CHECK-LABEL: @max_without_argmax(
// CHECK-NEXT:  %[[MAX:.*]] = linalg.reduce ins(%a : !m) outs(%c : !v)
// CHECK-NEXT:  arith.maximumf
// CHECK:       return %[[MAX]] : !v
func.func @max_without_argmax(%a: !m, %at: !indices, %c: !v) -> !v {
  %r:2 = linalg.generic {indexing_maps = [#ij, #row, #row], iterator_types = ["parallel", "reduction"]}
      ins(%a : !m) outs(%at, %c : !indices, !v) {
  ^bb0(%x: f32, %out0: i64, %out1: f32):
    %0 = linalg.index 1 : index
    %1 = arith.index_cast %0 : index to i64
    %2 = arith.maximumf %x, %out1 : f32
    %3 = arith.cmpf ogt, %x, %out1 : f32
    %4 = arith.select %3, %1, %out0 : i64
    linalg.yield %4, %2 : i64, f32
  } -> (!indices, !v)
  return %r#1 : !v
}

// Both results are used.
// CHECK-LABEL: @max_and_argmax(
// CHECK-NEXT:  %r:2 = linalg.generic
// CHECK:       return %r#0, %r#1
func.func @max_and_argmax(%a: !m, %at: !indices, %c: !v) -> (!indices, !v) {
  %r:2 = linalg.generic {indexing_maps = [#ij, #row, #row], iterator_types = ["parallel", "reduction"]}
      ins(%a : !m) outs(%at, %c : !indices, !v) {
  ^bb0(%x: f32, %out0: i64, %out1: f32):
    %0 = linalg.index 1 : index
    %1 = arith.index_cast %0 : index to i64
    %2 = arith.maximumf %x, %out1 : f32
    %3 = arith.cmpf ogt, %x, %out1 : f32
    %4 = arith.select %3, %1, %out0 : i64
    linalg.yield %4, %2 : i64, f32
  } -> (!indices, !v)
  return %r#0, %r#1 : !indices, !v
}

// Any memref may be read later.
// CHECK-LABEL: @unread_memref_output(
// CHECK-NEXT:  linalg.generic
func.func @unread_memref_output(%a: memref<4xf32>, %c: memref<4xf32>, %d: memref<4xf32>) {
  linalg.generic {indexing_maps = [#i, #i, #i], iterator_types = ["parallel"]}
      ins(%a : memref<4xf32>) outs(%c, %d : memref<4xf32>, memref<4xf32>) {
  ^bb0(%x: f32, %out0: f32, %out1: f32):
    %0 = math.exp %x : f32
    %1 = math.log %x : f32
    linalg.yield %0, %1 : f32, f32
  }
  return
}

// An init that is read elementwise becomes an input as well.
// CHECK-LABEL: @init_read(
// CHECK-NEXT:  linalg.sub ins(%c, %a : !v, !v) outs(%c : !v)
func.func @init_read(%a: !v, %c: !v) -> !v {
  %r = linalg.generic #unary ins(%a : !v) outs(%c : !v) {
  ^bb0(%x: f32, %out: f32):
    %0 = arith.subf %out, %x : f32
    linalg.yield %0 : f32
  } -> !v
  return %r : !v
}

// Here the init is a running value.
// CHECK-LABEL: @init_read_in_reduction(
// CHECK-NEXT:  linalg.generic
func.func @init_read_in_reduction(%a: !m, %c: !v) -> !v {
  %r = linalg.generic #by_row ins(%a : !m) outs(%c : !v) {
  ^bb0(%x: f32, %out: f32):
    %0 = arith.divf %out, %x : f32
    linalg.yield %0 : f32
  } -> !v
  return %r : !v
}
