// RUN: linalg-specialize --strip-comments --emit best %s | FileCheck %s
// RUN: linalg-specialize --strip-comments --emit best --strict %s | FileCheck %s

// Generic form in, generic form out.

#i = affine_map<(i) -> (i)>

// In this form a named op spells out its region, which must agree with its name.
// CHECK-LABEL: "properties"
// CHECK:       %r = "linalg.sub"(%b, %a, %a) <{operandSegmentSizes = array<i32: 2, 1>}> ({
// CHECK-NEXT:  ^bb0(%[[X:.*]]: f32, %[[Y:.*]]: f32, %{{.*}}: f32):
// CHECK-NEXT:  %[[DIFFERENCE:.*]] = "arith.subf"(%[[X]], %[[Y]])
// CHECK-NEXT:  "linalg.yield"(%[[DIFFERENCE]])
// CHECK-NEXT:  }) {acme.tag} : (tensor<4xf32>, tensor<4xf32>, tensor<4xf32>) -> tensor<4xf32>
"func.func"() <{sym_name = "properties", function_type = (tensor<4xf32>, tensor<4xf32>) -> tensor<4xf32>}> ({
^bb0(%a: tensor<4xf32>, %b: tensor<4xf32>):
  %r = "linalg.generic"(%a, %b, %a) <{indexing_maps = [#i, #i, #i], iterator_types = [#linalg.iterator_type<parallel>],
      operandSegmentSizes = array<i32: 2, 1>}> ({
  ^bb0(%x: f32, %y: f32, %out: f32):
    %0 = "arith.subf"(%y, %x) <{fastmath = #arith.fastmath<none>}> : (f32, f32) -> f32
    "linalg.yield"(%0) : (f32) -> ()
  }) {acme.tag} : (tensor<4xf32>, tensor<4xf32>, tensor<4xf32>) -> tensor<4xf32>
  "func.return"(%r) : (tensor<4xf32>) -> ()
}) : () -> ()

// Older files keep the properties among the attributes.
// CHECK-LABEL: "no_properties"
// CHECK:       %r = "linalg.mul"(%a, %b, %a)
// CHECK-NOT:   iterator_types
"func.func"() <{sym_name = "no_properties", function_type = (tensor<4xf32>, tensor<4xf32>) -> tensor<4xf32>}> ({
^bb0(%a: tensor<4xf32>, %b: tensor<4xf32>):
  %r = "linalg.generic"(%a, %b, %a) ({
  ^bb0(%x: f32, %y: f32, %out: f32):
    %0 = "arith.mulf"(%x, %y) : (f32, f32) -> f32
    "linalg.yield"(%0) : (f32) -> ()
  }) {indexing_maps = [#i, #i, #i], iterator_types = [#linalg.iterator_type<parallel>],
      operandSegmentSizes = array<i32: 2, 1>} : (tensor<4xf32>, tensor<4xf32>, tensor<4xf32>) -> tensor<4xf32>
  "func.return"(%r) : (tensor<4xf32>) -> ()
}) : () -> ()

// An op of another dialect keeps the generic, whatever its name.
// CHECK-LABEL: "unknown_op"
// CHECK:       %r = "linalg.generic"(
"func.func"() <{sym_name = "unknown_op", function_type = (tensor<4xf32>, tensor<4xf32>) -> tensor<4xf32>}> ({
^bb0(%a: tensor<4xf32>, %b: tensor<4xf32>):
  %r = "linalg.generic"(%a, %b, %a) <{indexing_maps = [#i, #i, #i], iterator_types = [#linalg.iterator_type<parallel>],
      operandSegmentSizes = array<i32: 2, 1>}> ({
  ^bb0(%x: f32, %y: f32, %out: f32):
    %0 = "acme.mulf"(%x, %y) : (f32, f32) -> f32
    "linalg.yield"(%0) : (f32) -> ()
  }) : (tensor<4xf32>, tensor<4xf32>, tensor<4xf32>) -> tensor<4xf32>
  "func.return"(%r) : (tensor<4xf32>) -> ()
}) : () -> ()
