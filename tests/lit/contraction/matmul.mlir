// RUN: linalg-specialize --strip-comments %s | FileCheck %s

// Square operands, so that only the maps tell the cases apart.

#mk = affine_map<(m, n, k) -> (m, k)>
#km = affine_map<(m, n, k) -> (k, m)>
#kn = affine_map<(m, n, k) -> (k, n)>
#nk = affine_map<(m, n, k) -> (n, k)>
#mn = affine_map<(m, n, k) -> (m, n)>
#nm = affine_map<(m, n, k) -> (n, m)>
#k = affine_map<(m, n, k) -> (k)>
#matmul = {indexing_maps = [#mk, #kn, #mn], iterator_types = ["parallel", "parallel", "reduction"]}
!m = memref<4x4xf32>
!byte = memref<4x4xi8>
!int = memref<4x4xi32>

// The default maps are left out.
// CHECK-LABEL: @plain(
// CHECK-NEXT:  linalg.matmul ins(%a, %b : !m, !m) outs(%c : !m)
func.func @plain(%a: !m, %b: !m, %c: !m) {
  linalg.generic #matmul ins(%a, %b : !m, !m) outs(%c : !m) {
  ^bb0(%x: f32, %y: f32, %out: f32):
    %0 = arith.mulf %x, %y : f32
    %1 = arith.addf %out, %0 : f32
    linalg.yield %1 : f32
  }
  return
}

// Loop numbering, input order and commutative operands do not matter.
// CHECK-LABEL: @respelled(
// CHECK-NEXT:  linalg.matmul ins(%a, %b :
func.func @respelled(%b: !m, %a: !m, %c: !m) {
  linalg.generic {
      indexing_maps = [affine_map<(k, n, m) -> (k, n)>,
                       affine_map<(k, n, m) -> (m, k)>,
                       affine_map<(k, n, m) -> (m, n)>],
      iterator_types = ["reduction", "parallel", "parallel"]}
      ins(%b, %a : !m, !m) outs(%c : !m) {
  ^bb0(%x: f32, %y: f32, %out: f32):
    %0 = arith.mulf %x, %y : f32
    %1 = arith.addf %0, %out : f32
    linalg.yield %1 : f32
  }
  return
}

// An op between the product and the sum changes the result.
// CHECK-LABEL: @negated_product(
// CHECK-NEXT:  linalg.generic
func.func @negated_product(%a: !m, %b: !m, %c: !m) {
  linalg.generic #matmul ins(%a, %b : !m, !m) outs(%c : !m) {
  ^bb0(%x: f32, %y: f32, %out: f32):
    %0 = arith.mulf %x, %y : f32
    %1 = arith.negf %0 : f32
    %2 = arith.addf %out, %1 : f32
    linalg.yield %2 : f32
  }
  return
}

// An fma rounds once, and linalg.matmul twice.
// CHECK-LABEL: @fused(
// CHECK-NEXT:  linalg.generic
func.func @fused(%a: !m, %b: !m, %c: !m) {
  linalg.generic #matmul ins(%a, %b : !m, !m) outs(%c : !m) {
  ^bb0(%x: f32, %y: f32, %out: f32):
    %0 = math.fma %x, %y, %out : f32
    linalg.yield %0 : f32
  }
  return
}

// Without the accumulator, the last product wins.
// CHECK-LABEL: @overwritten(
// CHECK-NEXT:  linalg.generic
func.func @overwritten(%a: !m, %b: !m, %c: !m) {
  linalg.generic #matmul ins(%a, %b : !m, !m) outs(%c : !m) {
  ^bb0(%x: f32, %y: f32, %out: f32):
    %0 = arith.mulf %x, %y : f32
    linalg.yield %0 : f32
  }
  return
}

// The iterator types disagree with the maps.
// CHECK-LABEL: @all_parallel(
// CHECK-NEXT:  linalg.generic
func.func @all_parallel(%a: !m, %b: !m, %c: !m) {
  linalg.generic {indexing_maps = [#mk, #kn, #mn], iterator_types = ["parallel", "parallel", "parallel"]}
      ins(%a, %b : !m, !m) outs(%c : !m) {
  ^bb0(%x: f32, %y: f32, %out: f32):
    %0 = arith.mulf %x, %y : f32
    %1 = arith.addf %out, %0 : f32
    linalg.yield %1 : f32
  }
  return
}

// A transposed operand is carried in the maps.
// CHECK-LABEL: @transposed_lhs(
// CHECK-NEXT:  linalg.matmul indexing_maps = [#km, #kn, #mn] ins(%a, %b :
func.func @transposed_lhs(%a: !m, %b: !m, %c: !m) {
  linalg.generic {indexing_maps = [#km, #kn, #mn], iterator_types = ["parallel", "parallel", "reduction"]}
      ins(%a, %b : !m, !m) outs(%c : !m) {
  ^bb0(%x: f32, %y: f32, %out: f32):
    %0 = arith.mulf %x, %y : f32
    %1 = arith.addf %out, %0 : f32
    linalg.yield %1 : f32
  }
  return
}

// A transposed result is the product of the other order.
// CHECK-LABEL: @transposed_result(
// CHECK-NEXT:  linalg.matmul ins(%b, %a :
func.func @transposed_result(%a: !m, %b: !m, %c: !m) {
  linalg.generic {indexing_maps = [#km, #nk, #nm], iterator_types = ["parallel", "parallel", "reduction"]}
      ins(%a, %b : !m, !m) outs(%c : !m) {
  ^bb0(%x: f32, %y: f32, %out: f32):
    %0 = arith.mulf %x, %y : f32
    %1 = arith.addf %out, %0 : f32
    linalg.yield %1 : f32
  }
  return
}

// A broadcast operand is carried in the maps.
// CHECK-LABEL: @broadcast_lhs(
// CHECK-NEXT:  linalg.matmul indexing_maps = [#k, #kn, #mn] ins(%a, %b :
func.func @broadcast_lhs(%a: memref<4xf32>, %b: !m, %c: !m) {
  linalg.generic {indexing_maps = [#k, #kn, #mn], iterator_types = ["parallel", "parallel", "reduction"]}
      ins(%a, %b : memref<4xf32>, !m) outs(%c : !m) {
  ^bb0(%x: f32, %y: f32, %out: f32):
    %0 = arith.mulf %x, %y : f32
    %1 = arith.addf %out, %0 : f32
    linalg.yield %1 : f32
  }
  return
}

// Inputs are cast to the output's type, signed by default.
// CHECK-LABEL: @signed_casts(
// CHECK-NEXT:  linalg.matmul ins(%a, %b : !byte, !byte)
func.func @signed_casts(%a: !byte, %b: !byte, %c: !int) {
  linalg.generic #matmul ins(%a, %b : !byte, !byte) outs(%c : !int) {
  ^bb0(%x: i8, %y: i8, %out: i32):
    %0 = arith.extsi %x : i8 to i32
    %1 = arith.extsi %y : i8 to i32
    %2 = arith.muli %0, %1 : i32
    %3 = arith.addi %out, %2 : i32
    linalg.yield %3 : i32
  }
  return
}

// Unsigned casts are spelled out.
// CHECK-LABEL: @unsigned_casts(
// CHECK-NEXT:  linalg.matmul {cast = #linalg.type_fn<cast_unsigned>} ins(%a, %b :
func.func @unsigned_casts(%a: !byte, %b: !byte, %c: !int) {
  linalg.generic #matmul ins(%a, %b : !byte, !byte) outs(%c : !int) {
  ^bb0(%x: i8, %y: i8, %out: i32):
    %0 = arith.extui %x : i8 to i32
    %1 = arith.extui %y : i8 to i32
    %2 = arith.muli %0, %1 : i32
    %3 = arith.addi %out, %2 : i32
    linalg.yield %3 : i32
  }
  return
}

// One attribute covers both inputs.
// CHECK-LABEL: @mixed_casts(
// CHECK-NEXT:  linalg.generic
func.func @mixed_casts(%a: !byte, %b: !byte, %c: !int) {
  linalg.generic #matmul ins(%a, %b : !byte, !byte) outs(%c : !int) {
  ^bb0(%x: i8, %y: i8, %out: i32):
    %0 = arith.extsi %x : i8 to i32
    %1 = arith.extui %y : i8 to i32
    %2 = arith.muli %0, %1 : i32
    %3 = arith.addi %out, %2 : i32
    linalg.yield %3 : i32
  }
  return
}

// This product wraps in i8.
// CHECK-LABEL: @cast_after_product(
// CHECK-NEXT:  linalg.generic
func.func @cast_after_product(%a: !byte, %b: !byte, %c: !int) {
  linalg.generic #matmul ins(%a, %b : !byte, !byte) outs(%c : !int) {
  ^bb0(%x: i8, %y: i8, %out: i32):
    %0 = arith.muli %x, %y : i8
    %1 = arith.extsi %0 : i8 to i32
    %2 = arith.addi %out, %1 : i32
    linalg.yield %2 : i32
  }
  return
}

// On i1, the sum is or and the product is and.
// CHECK-LABEL: @boolean(
// CHECK-NEXT:  linalg.matmul ins(%a, %b :
func.func @boolean(%a: memref<4x4xi1>, %b: memref<4x4xi1>, %c: memref<4x4xi1>) {
  linalg.generic #matmul ins(%a, %b : memref<4x4xi1>, memref<4x4xi1>) outs(%c : memref<4x4xi1>) {
  ^bb0(%x: i1, %y: i1, %out: i1):
    %0 = arith.andi %x, %y : i1
    %1 = arith.ori %out, %0 : i1
    linalg.yield %1 : i1
  }
  return
}
