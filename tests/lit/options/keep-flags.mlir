// RUN: linalg-specialize --strip-comments %s | FileCheck %s --check-prefixes=CHECK,DROP
// RUN: linalg-specialize --strip-comments --keep-flags %s | FileCheck %s --check-prefixes=CHECK,KEEP

#i = affine_map<(i) -> (i)>
#binary = {indexing_maps = [#i, #i, #i], iterator_types = ["parallel"]}
!v = memref<4xf32>
!int = memref<4xi32>

// Flags only widen what a compiler may do, so dropping them is exact.
// CHECK-LABEL: @fast_math(
// DROP-NEXT:   linalg.add ins(
// KEEP-NEXT:   linalg.generic
// KEEP:        fastmath<nnan,ninf>
func.func @fast_math(%a: !v, %b: !v, %c: !v) {
  linalg.generic #binary ins(%a, %b : !v, !v) outs(%c : !v) {
  ^bb0(%x: f32, %y: f32, %out: f32):
    %0 = arith.addf %x, %y fastmath<nnan,ninf> : f32
    linalg.yield %0 : f32
  }
  return
}

// So do overflow flags.
// CHECK-LABEL: @overflow(
// DROP-NEXT:   linalg.mul ins(
// KEEP-NEXT:   linalg.generic
func.func @overflow(%a: !int, %b: !int, %c: !int) {
  linalg.generic #binary ins(%a, %b : !int, !int) outs(%c : !int) {
  ^bb0(%x: i32, %y: i32, %out: i32):
    %0 = arith.muli %x, %y overflow<nsw> : i32
    linalg.yield %0 : i32
  }
  return
}

// `none` is no flag.
// CHECK-LABEL: @no_flags(
// CHECK-NEXT:  linalg.add ins(
func.func @no_flags(%a: !v, %b: !v, %c: !v) {
  linalg.generic #binary ins(%a, %b : !v, !v) outs(%c : !v) {
  ^bb0(%x: f32, %y: f32, %out: f32):
    %0 = arith.addf %x, %y fastmath<none> : f32
    linalg.yield %0 : f32
  }
  return
}

// An attribute that the tool does not know might matter.
// CHECK-LABEL: @unknown_attribute(
// CHECK-NEXT:  linalg.generic
func.func @unknown_attribute(%a: !v, %b: !v, %c: !v) {
  linalg.generic #binary ins(%a, %b : !v, !v) outs(%c : !v) {
  ^bb0(%x: f32, %y: f32, %out: f32):
    %0 = arith.addf %x, %y {acme.saturate} : f32
    linalg.yield %0 : f32
  }
  return
}
