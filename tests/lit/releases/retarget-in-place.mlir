// RUN: linalg-specialize --strip-comments --retarget --target 24 --verify %s -o %t
// RUN: FileCheck %s --input-file %t
// RUN: linalg-specialize --retarget --target 24 --check --warnings-as-errors %t
// RUN: linalg-specialize --retarget --target 20 --verify --strip-comments %t | FileCheck %s --check-prefix=BACK

// Ops as 20 spells them. Only a word or two of each has to change.

!v = tensor<8xf32>

func.func @tiles(%a: !v, %c: tensor<2x4xf32>) -> !v {
  // CHECK:      %r = linalg.pack %a  inner_dims_pos = [0] inner_tiles = [4] into %c {mine} : !v -> tensor<2x4xf32>
  // CHECK-NEXT: %s = "linalg.unpack"(%r, %a) <{
  // BACK:       %r = tensor.pack %a
  // BACK-NEXT:  %s = "tensor.unpack"(%r, %a) <{
  %r = tensor.pack %a  inner_dims_pos = [0] inner_tiles = [4] into %c {mine} : !v -> tensor<2x4xf32>
  %s = "tensor.unpack"(%r, %a) <{inner_dims_pos = array<i64: 0>, static_inner_tiles = array<i64: 4>}> : (tensor<2x4xf32>, !v) -> !v
  return %s : !v
}

func.func private @g(f32) -> f32

func.func @opaque_map(%a: !v) -> !v {
  // CHECK: linalg.map ins(%a : !v) outs(%a : !v) (%x: f32, %init{{_?}}0: f32) {
  // BACK:  linalg.map ins(%a : !v) outs(%a : !v) (%x: f32) {
  %r = linalg.map ins(%a : !v) outs(%a : !v) (%x: f32) {
    %y = func.call @g(%x) : (f32) -> f32
    linalg.yield %y : f32
  }
  return %r : !v
}
