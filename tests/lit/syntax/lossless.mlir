// RUN: linalg-specialize --strip-comments %s | FileCheck %s --strict-whitespace
// RUN: linalg-specialize %s -o %t
// RUN: linalg-specialize %t | diff %t -
// RUN: linalg-specialize --only matmul %s | diff %s -

// A second run changes nothing, and neither does a run that finds nothing. The checks mind white space.

#i = affine_map<(i) -> (i)>
#unary = {indexing_maps = [#i, #i], iterator_types = ["parallel"]}
!v = tensor<4xf32>

// Names, indentation and the text around the op stay as they were.
// CHECK-LABEL: @layout(
// CHECK-NEXT:  {{^}}      %my.result = linalg.exp ins(%a : !v) outs(%c : !v) -> !v   return   %my.result:!v }{{$}}
func.func @layout(%a:!v,   %c : !v)->!v{
      %my.result = linalg.generic #unary ins(%a:!v)outs(%c:!v){^body(%x:f32,%o:f32):
        %0 = math.exp %x:f32 linalg.yield %0:f32} -> !v   return   %my.result:!v }

// New names avoid those in the file.
// CHECK-LABEL: @taken_names(
// CHECK-NOT:   %ls1_{{.*}} =
// CHECK:       linalg.fill ins(%ls1_fill1 : f32)
func.func @taken_names(%ls1_empty0: !v, %ls1_fill1: f32, %c: !v) -> !v {
  %r = linalg.generic #unary ins(%ls1_empty0 : !v) outs(%c : !v) {
  ^bb0(%x: f32, %out: f32):
    %0 = arith.addf %x, %ls1_fill1 : f32
    linalg.yield %0 : f32
  } -> !v
  return %r : !v
}
