// RUN: linalg-specialize --strip-comments %s | FileCheck %s

// Text that the tool does not know passes through, and hides no linalg op.

#i = affine_map<(i) -> (i)>
#unary = {indexing_maps = [#i, #i], iterator_types = ["parallel"]}
!v = memref<4xf32>

// A generic is found inside an op of unknown syntax.
// CHECK-LABEL: @custom_region(
// CHECK-NEXT:  acme.launch grid<4 x 2> on [%a -> %c] {
// CHECK-NEXT:  linalg.exp ins(%a : !v) outs(%c : !v)
// CHECK-NEXT:  } finally { acme.sync }
func.func @custom_region(%a: !v, %c: !v) {
  acme.launch grid<4 x 2> on [%a -> %c] {
    linalg.generic #unary ins(%a : !v) outs(%c : !v) {
    ^bb0(%x: f32, %out: f32):
      %0 = math.exp %x : f32
      linalg.yield %0 : f32
    }
  } finally { acme.sync }
  return
}

// Inside a payload, such an op keeps the generic.
// CHECK-LABEL: @custom_op_in_payload(
// CHECK-NEXT:  linalg.generic
// CHECK:       acme.exp fast %x : f32
func.func @custom_op_in_payload(%a: !v, %c: !v) {
  linalg.generic #unary ins(%a : !v) outs(%c : !v) {
  ^bb0(%x: f32, %out: f32):
    %0 = acme.exp fast %x : f32
    linalg.yield %0 : f32
  }
  return
}

// Braces, arrows, comparisons and slashes inside <...> or a string close nothing and start no comment.
// CHECK-LABEL: @brackets(
// CHECK-NEXT:  "acme.op"() {layout = #acme.layout<{tile = [4]} -> (i32) -> i32>} : () -> ()
// CHECK-NEXT:  "acme.op"() {source = #acme.url<http://example.com/a>, after = 1} : () -> ()
// CHECK-NEXT:  "acme.op"() {domain = affine_set<(i) : (i >= 0, 3 - i >= 0)>} : () -> ()
// CHECK-NEXT:  "acme.op"() {text = "\" } // linalg.generic {"} : () -> ()
// CHECK-NEXT:  linalg.exp ins(
func.func @brackets(%a: !v, %c: !v) {
  "acme.op"() {layout = #acme.layout<{tile = [4]} -> (i32) -> i32>} : () -> ()
  "acme.op"() {source = #acme.url<http://example.com/a>, after = 1} : () -> ()
  "acme.op"() {domain = affine_set<(i) : (i >= 0, 3 - i >= 0)>} : () -> ()
  "acme.op"() {text = "\" } // linalg.generic {"} : () -> ()
  linalg.generic #unary ins(%a : !v) outs(%c : !v) {
  ^bb0(%x: f32, %out: f32):
    %0 = math.exp %x : f32
    linalg.yield %0 : f32
  }
  return
}

// Values, symbols and attributes may be named after the op.
// CHECK-LABEL: @names_like_ops(
// CHECK-NEXT:  %linalg.generic = "acme.op"() {callee = @linalg.generic, kind = #acme<linalg.generic>} : () -> !v
// CHECK-NEXT:  linalg.exp ins(%linalg.generic : !v)
func.func @names_like_ops(%a: !v, %c: !v) {
  %linalg.generic = "acme.op"() {callee = @linalg.generic, kind = #acme<linalg.generic>} : () -> !v
  linalg.generic #unary ins(%linalg.generic : !v) outs(%c : !v) {
  ^bb0(%x: f32, %out: f32):
    %0 = math.exp %x : f32
    linalg.yield %0 : f32
  }
  return
}

// A transform script only mentions the op.
// CHECK-LABEL: @script(
// CHECK-NEXT:  transform.structured.match ops{["linalg.generic"]} in %root
module attributes {transform.with_named_sequence} {
  transform.named_sequence @script(%root: !transform.any_op {transform.readonly}) {
    %ops = transform.structured.match ops{["linalg.generic"]} in %root : (!transform.any_op) -> !transform.any_op
    transform.yield
  }
}
