// RUN: linalg-specialize --strip-comments %s | FileCheck %s --check-prefixes=CHECK,NAMED
// RUN: linalg-specialize --strip-comments --emit category %s | FileCheck %s --check-prefixes=CHECK,KIND

#i = affine_map<(i) -> (i)>
#nullary = {indexing_maps = [#i], iterator_types = ["parallel"]}
#unary = {indexing_maps = [#i, #i], iterator_types = ["parallel"]}
#binary = {indexing_maps = [#i, #i, #i], iterator_types = ["parallel"]}
#ternary = {indexing_maps = [#i, #i, #i, #i], iterator_types = ["parallel"]}
!v = memref<4xf32>
!mask = memref<4xi1>

// Subtraction does not commute, so the operands trade places.
// CHECK-LABEL: @reversed_sub(
// NAMED-NEXT:  linalg.sub ins(%b, %a :
// KIND-NEXT:   linalg.elementwise kind=#linalg.elementwise_kind<sub> ins(%b, %a :
func.func @reversed_sub(%a: !v, %b: !v, %c: !v) {
  linalg.generic #binary ins(%a, %b : !v, !v) outs(%c : !v) {
  ^bb0(%x: f32, %y: f32, %out: f32):
    %0 = arith.subf %y, %x : f32
    linalg.yield %0 : f32
  }
  return
}

// One input can be both operands.
// CHECK-LABEL: @repeated(
// NAMED-NEXT:  linalg.add ins(%a, %a :
// KIND-NEXT:   linalg.elementwise kind=#linalg.elementwise_kind<add> ins(%a, %a :
func.func @repeated(%a: !v, %c: !v) {
  linalg.generic #unary ins(%a : !v) outs(%c : !v) {
  ^bb0(%x: f32, %out: f32):
    %0 = arith.addf %x, %x : f32
    linalg.yield %0 : f32
  }
  return
}

// A second op is never overlooked, however harmless it looks.
// CHECK-LABEL: @two_ops(
// CHECK-NEXT:  linalg.generic
func.func @two_ops(%a: !v, %b: !v, %c: !v) {
  linalg.generic #binary ins(%a, %b : !v, !v) outs(%c : !v) {
  ^bb0(%x: f32, %y: f32, %out: f32):
    %0 = arith.addf %x, %y : f32
    %1 = arith.maximumf %0, %0 : f32
    linalg.yield %1 : f32
  }
  return
}

// The condition comes first.
// CHECK-LABEL: @select_in_order(
// NAMED-NEXT:  linalg.select ins(%m, %a, %b :
// KIND-NEXT:   linalg.elementwise kind=#linalg.elementwise_kind<select> ins(%m, %a, %b :
func.func @select_in_order(%m: !mask, %a: !v, %b: !v, %c: !v) {
  linalg.generic #ternary ins(%m, %a, %b : !mask, !v, !v) outs(%c : !v) {
  ^bb0(%x: i1, %y: f32, %z: f32, %out: f32):
    %0 = arith.select %x, %y, %z : f32
    linalg.yield %0 : f32
  }
  return
}

// The inputs are put into the order of their roles.
// CHECK-LABEL: @select_rotated(
// NAMED-NEXT:  linalg.select ins(%m, %b, %a :
// KIND-NEXT:   linalg.elementwise kind=#linalg.elementwise_kind<select> ins(%m, %b, %a :
func.func @select_rotated(%a: !v, %b: !v, %m: !mask, %c: !v) {
  linalg.generic #ternary ins(%a, %b, %m : !v, !v, !mask) outs(%c : !v) {
  ^bb0(%x: f32, %y: f32, %z: i1, %out: f32):
    %0 = arith.select %z, %y, %x : f32
    linalg.yield %0 : f32
  }
  return
}

// A comparison in the payload is a second op.
// CHECK-LABEL: @select_on_comparison(
// CHECK-NEXT:  linalg.generic
func.func @select_on_comparison(%a: !v, %b: !v, %c: !v) {
  linalg.generic #binary ins(%a, %b : !v, !v) outs(%c : !v) {
  ^bb0(%x: f32, %y: f32, %out: f32):
    %0 = arith.cmpf oeq, %x, %y : f32
    %1 = arith.select %0, %x, %y : f32
    linalg.yield %1 : f32
  }
  return
}

// A captured scalar becomes an operand with the map (). Named ops want a shaped one.
// CHECK-LABEL: @captured_scalar(
// NAMED-NEXT:  linalg.generic
// KIND-NEXT:   linalg.elementwise kind=#linalg.elementwise_kind<sub>
// KIND-SAME:   indexing_maps = [affine_map<(d0) -> ()>, #i, #i] ins(%s, %a : f32, !v)
func.func @captured_scalar(%a: !v, %s: f32, %c: !v) {
  linalg.generic #unary ins(%a : !v) outs(%c : !v) {
  ^bb0(%x: f32, %out: f32):
    %0 = arith.subf %s, %x : f32
    linalg.yield %0 : f32
  }
  return
}

// The position in the loop is no operand.
// CHECK-LABEL: @loop_index(
// CHECK-NEXT:  linalg.generic
func.func @loop_index(%c: memref<4xindex>) {
  linalg.generic #nullary outs(%c : memref<4xindex>) {
  ^bb0(%out: index):
    %0 = linalg.index 0 : index
    linalg.yield %0 : index
  }
  return
}
