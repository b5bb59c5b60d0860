// RUN: linalg-specialize --strip-comments --emit best %s | FileCheck %s

#i = affine_map<(i) -> (i)>
#unary = {indexing_maps = [#i, #i], iterator_types = ["parallel"]}
#binary = {indexing_maps = [#i, #i, #i], iterator_types = ["parallel"]}
!mask = memref<4xi1>
!complex = memref<4xcomplex<f32>>
!index = memref<4xindex>
!int = memref<4xi32>

// On i1, linalg.add is or.
// CHECK-LABEL: @or_on_i1(
// CHECK-NEXT:  linalg.add ins(%a, %b :
func.func @or_on_i1(%a: !mask, %b: !mask, %c: !mask) {
  linalg.generic #binary ins(%a, %b : !mask, !mask) outs(%c : !mask) {
  ^bb0(%x: i1, %y: i1, %out: i1):
    %0 = arith.ori %x, %y : i1
    linalg.yield %0 : i1
  }
  return
}

// So addi, which wraps, is not linalg.add there.
// CHECK-LABEL: @addi_on_i1(
// CHECK-NEXT:  linalg.generic
func.func @addi_on_i1(%a: !mask, %b: !mask, %c: !mask) {
  linalg.generic #binary ins(%a, %b : !mask, !mask) outs(%c : !mask) {
  ^bb0(%x: i1, %y: i1, %out: i1):
    %0 = arith.addi %x, %y : i1
    linalg.yield %0 : i1
  }
  return
}

// On i1, linalg.mul is and.
// CHECK-LABEL: @and_on_i1(
// CHECK-NEXT:  linalg.mul ins(%a, %b :
func.func @and_on_i1(%a: !mask, %b: !mask, %c: !mask) {
  linalg.generic #binary ins(%a, %b : !mask, !mask) outs(%c : !mask) {
  ^bb0(%x: i1, %y: i1, %out: i1):
    %0 = arith.andi %x, %y : i1
    linalg.yield %0 : i1
  }
  return
}

// On wider integers it is not.
// CHECK-LABEL: @and_on_i32(
// CHECK-NEXT:  linalg.generic
func.func @and_on_i32(%a: !int, %b: !int, %c: !int) {
  linalg.generic #binary ins(%a, %b : !int, !int) outs(%c : !int) {
  ^bb0(%x: i32, %y: i32, %out: i32):
    %0 = arith.andi %x, %y : i32
    linalg.yield %0 : i32
  }
  return
}

// Complex numbers have the four basic functions.
// CHECK-LABEL: @complex_arithmetic(
// CHECK-NEXT:  linalg.add ins(%a, %b :
// CHECK-NEXT:  linalg.sub ins(%a, %b :
// CHECK-NEXT:  linalg.mul ins(%a, %b :
// CHECK-NEXT:  linalg.div ins(%a, %b :
func.func @complex_arithmetic(%a: !complex, %b: !complex, %c: !complex) {
  linalg.generic #binary ins(%a, %b : !complex, !complex) outs(%c : !complex) {
  ^bb0(%x: complex<f32>, %y: complex<f32>, %out: complex<f32>):
    %0 = complex.add %x, %y : complex<f32>
    linalg.yield %0 : complex<f32>
  }
  linalg.generic #binary ins(%a, %b : !complex, !complex) outs(%c : !complex) {
  ^bb0(%x: complex<f32>, %y: complex<f32>, %out: complex<f32>):
    %0 = complex.sub %x, %y : complex<f32>
    linalg.yield %0 : complex<f32>
  }
  linalg.generic #binary ins(%a, %b : !complex, !complex) outs(%c : !complex) {
  ^bb0(%x: complex<f32>, %y: complex<f32>, %out: complex<f32>):
    %0 = complex.mul %x, %y : complex<f32>
    linalg.yield %0 : complex<f32>
  }
  linalg.generic #binary ins(%a, %b : !complex, !complex) outs(%c : !complex) {
  ^bb0(%x: complex<f32>, %y: complex<f32>, %out: complex<f32>):
    %0 = complex.div %x, %y : complex<f32>
    linalg.yield %0 : complex<f32>
  }
  return
}

// The unary functions take no complex numbers.
// CHECK-LABEL: @complex_exp(
// CHECK-NEXT:  linalg.generic
func.func @complex_exp(%a: !complex, %c: !complex) {
  linalg.generic #unary ins(%a : !complex) outs(%c : !complex) {
  ^bb0(%x: complex<f32>, %out: complex<f32>):
    %0 = complex.exp %x : complex<f32>
    linalg.yield %0 : complex<f32>
  }
  return
}

// It would mean the same, but the verifier refuses arithmetic on index.
// CHECK-LABEL: @add_on_index(
// CHECK-NEXT:  linalg.generic
func.func @add_on_index(%a: !index, %b: !index, %c: !index) {
  linalg.generic #binary ins(%a, %b : !index, !index) outs(%c : !index) {
  ^bb0(%x: index, %y: index, %out: index):
    %0 = arith.addi %x, %y : index
    linalg.yield %0 : index
  }
  return
}

// Elementwise ops never cast.
// CHECK-LABEL: @cast_then_add(
// CHECK-NEXT:  linalg.generic
func.func @cast_then_add(%a: memref<4xi8>, %b: !int, %c: !int) {
  linalg.generic #binary ins(%a, %b : memref<4xi8>, !int) outs(%c : !int) {
  ^bb0(%x: i8, %y: i32, %out: i32):
    %0 = arith.extsi %x : i8 to i32
    %1 = arith.addi %0, %y : i32
    linalg.yield %1 : i32
  }
  return
}
