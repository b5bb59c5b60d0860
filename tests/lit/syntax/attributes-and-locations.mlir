// RUN: linalg-specialize --strip-comments %s | FileCheck %s

#i = affine_map<(i) -> (i)>
#unary = {indexing_maps = [#i, #i], iterator_types = ["parallel"]}
!v = memref<4xf32>
!t = tensor<4xf32>

// Discardable attributes move to the new op.
// CHECK-LABEL: @discardable(
// CHECK-NEXT:  linalg.exp {acme.tile = [4, 8], acme.note = "a } and a //"} ins(
func.func @discardable(%a: !v, %c: !v) {
  linalg.generic #unary ins(%a : !v) outs(%c : !v) attrs = {acme.tile = [4, 8], acme.note = "a } and a //"} {
  ^bb0(%x: f32, %out: f32):
    %0 = math.exp %x : f32
    linalg.yield %0 : f32
  }
  return
}

// linalg.copy would read this one, and cast unsigned.
// CHECK-LABEL: @would_be_read(
// CHECK-NEXT:  linalg.copy ins(
func.func @would_be_read(%a: memref<4xi8>, %c: !v) {
  linalg.generic #unary ins(%a : memref<4xi8>) outs(%c : !v) attrs = {cast = #linalg.type_fn<cast_unsigned>} {
  ^bb0(%x: i8, %out: f32):
    %0 = arith.sitofp %x : i8 to f32
    linalg.yield %0 : f32
  }
  return
}

// Cached maps would override those of a named op.
// CHECK-LABEL: @cached_maps(
// CHECK-NEXT:  linalg.exp ins(
func.func @cached_maps(%a: !v, %c: !v) {
  linalg.generic #unary ins(%a : !v) outs(%c : !v) attrs = {linalg.memoized_indexing_maps = [#i, #i]} {
  ^bb0(%x: f32, %out: f32):
    %0 = math.exp %x : f32
    linalg.yield %0 : f32
  }
  return
}

// The doc string is dropped.
// CHECK-LABEL: @doc(
// CHECK-NEXT:  linalg.exp ins(
func.func @doc(%a: !v, %c: !v) {
  linalg.generic {indexing_maps = [#i, #i], iterator_types = ["parallel"], doc = "e to the x"}
      ins(%a : !v) outs(%c : !v) {
  ^bb0(%x: f32, %out: f32):
    %0 = math.exp %x : f32
    linalg.yield %0 : f32
  }
  return
}

// A named op would call another routine.
// CHECK-LABEL: @library_call(
// CHECK-NEXT:  linalg.generic
func.func @library_call(%a: !v, %c: !v) {
  linalg.generic {indexing_maps = [#i, #i], iterator_types = ["parallel"], library_call = "fast_exp"}
      ins(%a : !v) outs(%c : !v) {
  ^bb0(%x: f32, %out: f32):
    %0 = math.exp %x : f32
    linalg.yield %0 : f32
  }
  return
}

// The op keeps its location.
// CHECK-LABEL: @location(
// CHECK-NEXT:  linalg.exp ins(%a : !v) outs(%c : !v) loc("model.py":3:7)
func.func @location(%a: !v, %c: !v) {
  linalg.generic #unary ins(%a : !v) outs(%c : !v) {
  ^bb0(%x: f32, %out: f32):
    %0 = math.exp %x : f32
    linalg.yield %0 : f32
  } loc("model.py":3:7)
  return
}

// Added ops share it, even if its alias is defined further down.
// CHECK-LABEL: @location_of_added_ops(
// CHECK-NEXT:  tensor.empty() {{.*}} loc(#layer)
// CHECK-NEXT:  linalg.fill {{.*}} loc(#layer)
// CHECK-NEXT:  %r = linalg.add {{.*}} loc(#layer)
func.func @location_of_added_ops(%a: !t, %s: f32, %c: !t) -> !t {
  %r = linalg.generic #unary ins(%a : !t) outs(%c : !t) {
  ^bb0(%x: f32, %out: f32):
    %0 = arith.addf %x, %s : f32
    linalg.yield %0 : f32
  } -> !t loc(#layer)
  return %r : !t
}

#layer = loc(callsite("dense" at "model.py":9:1))
