// RUN: linalg-specialize %s --explain --target 22 -o %t 2>&1 | FileCheck %s
// A reason names the op whose function is a variant of the payload's, though others are as near.

#image = affine_map<(n, w, c, p) -> (n, w + p, c)>
#window = affine_map<(n, w, c, p) -> (p)>
#pooled = affine_map<(n, w, c, p) -> (n, w, c)>
#pool = {indexing_maps = [#image, #window, #pooled], iterator_types = ["parallel", "parallel", "parallel", "reduction"]}

func.func @pools(%a: memref<2x4x3xf32>, %w: memref<2xf32>, %o: memref<2x3x3xf32>) {
  // CHECK: stays: not linalg.pooling_nwc_max: %m = arith.maxnumf would have to be arith.maximumf
  linalg.generic #pool ins(%a, %w : memref<2x4x3xf32>, memref<2xf32>) outs(%o : memref<2x3x3xf32>) {
  ^bb0(%x: f32, %unused: f32, %acc: f32):
    %m = arith.maxnumf %acc, %x : f32
    linalg.yield %m : f32
  }
  // CHECK: stays: not linalg.pooling_nwc_min: %m = arith.minnumf would have to be arith.minimumf
  linalg.generic #pool ins(%a, %w : memref<2x4x3xf32>, memref<2xf32>) outs(%o : memref<2x3x3xf32>) {
  ^bb0(%x: f32, %unused: f32, %acc: f32):
    %m = arith.minnumf %x, %acc : f32
    linalg.yield %m : f32
  }
  return
}
