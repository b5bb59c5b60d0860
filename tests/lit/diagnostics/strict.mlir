// RUN: not linalg-specialize --strip-comments --strict %s 2>&1 | FileCheck %s

"builtin.module"() ({
  "acme.fine"() : () -> ()
  // Custom syntax of another dialect is opaque, which --strict refuses.
  // CHECK: .mlir:[[# @LINE + 1]]:3: error:
  acme.opaque
}) : () -> ()
