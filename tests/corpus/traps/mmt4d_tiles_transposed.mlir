// EXPECT: linalg.contract
// The inner tiles of the right input are transposed and square, so the types are those of an mmt4d.
func.func @f(%A: tensor<2x3x4x4xf32>, %B: tensor<2x3x4x4xf32>, %O: tensor<2x2x4x4xf32>) -> tensor<2x2x4x4xf32> {
  %r = linalg.generic {
      indexing_maps = [affine_map<(m, n, k, i, j, l) -> (m, k, i, l)>,
                       affine_map<(m, n, k, i, j, l) -> (n, k, l, j)>,
                       affine_map<(m, n, k, i, j, l) -> (m, n, i, j)>],
      iterator_types = ["parallel", "parallel", "reduction", "parallel", "parallel", "reduction"]}
      ins(%A, %B : tensor<2x3x4x4xf32>, tensor<2x3x4x4xf32>)
      outs(%O : tensor<2x2x4x4xf32>) {
  ^bb0(%a: f32, %b: f32, %o: f32):
    %p = arith.mulf %a, %b : f32
    %s = arith.addf %o, %p : f32
    linalg.yield %s : f32
  } -> tensor<2x2x4x4xf32>
  return %r : tensor<2x2x4x4xf32>
}
