// A small vision transformer, lowered to linalg.generic in the style of torch-mlir:
// a convolutional stem, layer norm, one attention head and GELU. It is valid in LLVM 19 to 24.

#id1 = affine_map<(d0) -> (d0)>
#id2 = affine_map<(d0, d1) -> (d0, d1)>
#id4 = affine_map<(d0, d1, d2, d3) -> (d0, d1, d2, d3)>
#row = affine_map<(d0, d1) -> (d0)>
#column = affine_map<(d0, d1) -> (d1)>
#keepdim = affine_map<(d0, d1) -> (d0, 0)>
#swapped = affine_map<(d0, d1) -> (d1, d0)>
#channel = affine_map<(n, c, h, w) -> (c)>
#mk = affine_map<(m, n, k) -> (m, k)>
#kn = affine_map<(m, n, k) -> (k, n)>
#nk = affine_map<(m, n, k) -> (n, k)>
#mn = affine_map<(m, n, k) -> (m, n)>
#conv_image = affine_map<(n, f, h, w, c, kh, kw) -> (n, c, h + kh, w + kw)>
#conv_filter = affine_map<(n, f, h, w, c, kh, kw) -> (f, c, kh, kw)>
#conv_result = affine_map<(n, f, h, w, c, kh, kw) -> (n, f, h, w)>
#pool_image = affine_map<(n, c, h, w, kh, kw) -> (n, c, h * 2 + kh, w * 2 + kw)>
#pool_window = affine_map<(n, c, h, w, kh, kw) -> (kh, kw)>
#pool_result = affine_map<(n, c, h, w, kh, kw) -> (n, c, h, w)>

func.func @network(%image: tensor<1x3x10x10xf32>, %filter: tensor<8x3x3x3xf32>, %bias: tensor<8xf32>,
                   %gamma: tensor<8xf32>, %beta: tensor<8xf32>,
                   %wq: tensor<8x8xf32>, %wk: tensor<8x8xf32>, %wv: tensor<8x8xf32>) -> tensor<16x8xf32> {
  %zero = arith.constant 0.0 : f32
  %half = arith.constant 0.5 : f32
  %one = arith.constant 1.0 : f32
  %sqrt2 = arith.constant 1.41421354 : f32
  %sqrt8 = arith.constant 2.82842708 : f32
  %eight = arith.constant 8.0 : f32
  %minus_inf = arith.constant 0xFF800000 : f32
  %epsilon = arith.constant 1.0e-05 : f64
  %first = arith.constant 0 : i64
  %two = arith.constant 2 : i64

  // A 3x3 convolution, its bias, and ReLU.
  %features_init = tensor.empty() : tensor<1x8x8x8xf32>
  %features_zero = linalg.generic {indexing_maps = [#id4],
      iterator_types = ["parallel", "parallel", "parallel", "parallel"]}
      outs(%features_init : tensor<1x8x8x8xf32>) {
  ^bb0(%out: f32):
    linalg.yield %zero : f32
  } -> tensor<1x8x8x8xf32>
  %conv = linalg.generic {indexing_maps = [#conv_image, #conv_filter, #conv_result],
      iterator_types = ["parallel", "parallel", "parallel", "parallel", "reduction", "reduction", "reduction"]}
      ins(%image, %filter : tensor<1x3x10x10xf32>, tensor<8x3x3x3xf32>) outs(%features_zero : tensor<1x8x8x8xf32>) {
  ^bb0(%a: f32, %b: f32, %acc: f32):
    %0 = arith.mulf %a, %b : f32
    %1 = arith.addf %acc, %0 : f32
    linalg.yield %1 : f32
  } -> tensor<1x8x8x8xf32>
  %biased = linalg.generic {indexing_maps = [#id4, #channel, #id4],
      iterator_types = ["parallel", "parallel", "parallel", "parallel"]}
      ins(%conv, %bias : tensor<1x8x8x8xf32>, tensor<8xf32>) outs(%features_init : tensor<1x8x8x8xf32>) {
  ^bb0(%a: f32, %b: f32, %out: f32):
    %0 = arith.addf %a, %b : f32
    linalg.yield %0 : f32
  } -> tensor<1x8x8x8xf32>
  %relu = linalg.generic {indexing_maps = [#id4, #id4],
      iterator_types = ["parallel", "parallel", "parallel", "parallel"]}
      ins(%biased : tensor<1x8x8x8xf32>) outs(%features_init : tensor<1x8x8x8xf32>) {
  ^bb0(%x: f32, %out: f32):
    %0 = arith.cmpf ugt, %x, %zero : f32
    %1 = arith.select %0, %x, %zero : f32
    linalg.yield %1 : f32
  } -> tensor<1x8x8x8xf32>

  // 2x2 max pooling. The window operand gives only a shape.
  %window = tensor.empty() : tensor<2x2xf32>
  %pool_init = tensor.empty() : tensor<1x8x4x4xf32>
  %pool_lowest = linalg.generic {indexing_maps = [#id4],
      iterator_types = ["parallel", "parallel", "parallel", "parallel"]}
      outs(%pool_init : tensor<1x8x4x4xf32>) {
  ^bb0(%out: f32):
    linalg.yield %minus_inf : f32
  } -> tensor<1x8x4x4xf32>
  %pooled = linalg.generic {indexing_maps = [#pool_image, #pool_window, #pool_result],
      iterator_types = ["parallel", "parallel", "parallel", "parallel", "reduction", "reduction"]}
      ins(%relu, %window : tensor<1x8x8x8xf32>, tensor<2x2xf32>) outs(%pool_lowest : tensor<1x8x4x4xf32>) {
  ^bb0(%x: f32, %unused: f32, %acc: f32):
    %0 = arith.maximumf %acc, %x : f32
    linalg.yield %0 : f32
  } -> tensor<1x8x4x4xf32>

  // Each of the 16 pixels becomes a token of 8 channels.
  %flat = tensor.collapse_shape %pooled [[0, 1], [2, 3]] : tensor<1x8x4x4xf32> into tensor<8x16xf32>
  %tokens_init = tensor.empty() : tensor<16x8xf32>
  %tokens = linalg.generic {indexing_maps = [#swapped, #id2],
      iterator_types = ["parallel", "parallel"]}
      ins(%flat : tensor<8x16xf32>) outs(%tokens_init : tensor<16x8xf32>) {
  ^bb0(%x: f32, %out: f32):
    linalg.yield %x : f32
  } -> tensor<16x8xf32>

  // Layer norm. The sums keep their axis, and epsilon arrives as an f64.
  %sums_init = tensor.empty() : tensor<16x1xf32>
  %sums_zero = linalg.generic {indexing_maps = [#id2],
      iterator_types = ["parallel", "parallel"]}
      outs(%sums_init : tensor<16x1xf32>) {
  ^bb0(%out: f32):
    linalg.yield %zero : f32
  } -> tensor<16x1xf32>
  %sum = linalg.generic {indexing_maps = [#id2, #keepdim],
      iterator_types = ["parallel", "reduction"]}
      ins(%tokens : tensor<16x8xf32>) outs(%sums_zero : tensor<16x1xf32>) {
  ^bb0(%x: f32, %acc: f32):
    %0 = arith.addf %x, %acc : f32
    linalg.yield %0 : f32
  } -> tensor<16x1xf32>
  %mean = linalg.generic {indexing_maps = [#id2, #id2],
      iterator_types = ["parallel", "parallel"]}
      ins(%sum : tensor<16x1xf32>) outs(%sums_init : tensor<16x1xf32>) {
  ^bb0(%x: f32, %out: f32):
    %0 = arith.divf %x, %eight : f32
    linalg.yield %0 : f32
  } -> tensor<16x1xf32>
  %centered = linalg.generic {indexing_maps = [#id2, #keepdim, #id2],
      iterator_types = ["parallel", "parallel"]}
      ins(%tokens, %mean : tensor<16x8xf32>, tensor<16x1xf32>) outs(%tokens_init : tensor<16x8xf32>) {
  ^bb0(%a: f32, %b: f32, %out: f32):
    %0 = arith.subf %a, %b : f32
    linalg.yield %0 : f32
  } -> tensor<16x8xf32>
  %squares = linalg.generic {indexing_maps = [#id2, #id2],
      iterator_types = ["parallel", "parallel"]}
      ins(%centered : tensor<16x8xf32>) outs(%tokens_init : tensor<16x8xf32>) {
  ^bb0(%x: f32, %out: f32):
    %0 = math.fpowi %x, %two : f32, i64
    linalg.yield %0 : f32
  } -> tensor<16x8xf32>
  %sum_of_squares = linalg.generic {indexing_maps = [#id2, #keepdim],
      iterator_types = ["parallel", "reduction"]}
      ins(%squares : tensor<16x8xf32>) outs(%sums_zero : tensor<16x1xf32>) {
  ^bb0(%x: f32, %acc: f32):
    %0 = arith.addf %x, %acc : f32
    linalg.yield %0 : f32
  } -> tensor<16x1xf32>
  %variance = linalg.generic {indexing_maps = [#id2, #id2],
      iterator_types = ["parallel", "parallel"]}
      ins(%sum_of_squares : tensor<16x1xf32>) outs(%sums_init : tensor<16x1xf32>) {
  ^bb0(%x: f32, %out: f32):
    %0 = arith.divf %x, %eight : f32
    linalg.yield %0 : f32
  } -> tensor<16x1xf32>
  %padded = linalg.generic {indexing_maps = [#id2, #id2],
      iterator_types = ["parallel", "parallel"]}
      ins(%variance : tensor<16x1xf32>) outs(%sums_init : tensor<16x1xf32>) {
  ^bb0(%x: f32, %out: f32):
    %0 = arith.truncf %epsilon : f64 to f32
    %1 = arith.addf %x, %0 : f32
    linalg.yield %1 : f32
  } -> tensor<16x1xf32>
  %inverse_deviation = linalg.generic {indexing_maps = [#id2, #id2],
      iterator_types = ["parallel", "parallel"]}
      ins(%padded : tensor<16x1xf32>) outs(%sums_init : tensor<16x1xf32>) {
  ^bb0(%x: f32, %out: f32):
    %0 = math.rsqrt %x : f32
    linalg.yield %0 : f32
  } -> tensor<16x1xf32>
  %standard = linalg.generic {indexing_maps = [#id2, #keepdim, #id2],
      iterator_types = ["parallel", "parallel"]}
      ins(%centered, %inverse_deviation : tensor<16x8xf32>, tensor<16x1xf32>) outs(%tokens_init : tensor<16x8xf32>) {
  ^bb0(%a: f32, %b: f32, %out: f32):
    %0 = arith.mulf %a, %b : f32
    linalg.yield %0 : f32
  } -> tensor<16x8xf32>
  %stretched = linalg.generic {indexing_maps = [#id2, #column, #id2],
      iterator_types = ["parallel", "parallel"]}
      ins(%standard, %gamma : tensor<16x8xf32>, tensor<8xf32>) outs(%tokens_init : tensor<16x8xf32>) {
  ^bb0(%a: f32, %b: f32, %out: f32):
    %0 = arith.mulf %a, %b : f32
    linalg.yield %0 : f32
  } -> tensor<16x8xf32>
  %normed = linalg.generic {indexing_maps = [#id2, #column, #id2],
      iterator_types = ["parallel", "parallel"]}
      ins(%stretched, %beta : tensor<16x8xf32>, tensor<8xf32>) outs(%tokens_init : tensor<16x8xf32>) {
  ^bb0(%a: f32, %b: f32, %out: f32):
    %0 = arith.addf %a, %b : f32
    linalg.yield %0 : f32
  } -> tensor<16x8xf32>

  // Attention: queries, keys and values, then queries times transposed keys.
  %tokens_zero = linalg.generic {indexing_maps = [#id2],
      iterator_types = ["parallel", "parallel"]}
      outs(%tokens_init : tensor<16x8xf32>) {
  ^bb0(%out: f32):
    linalg.yield %zero : f32
  } -> tensor<16x8xf32>
  %q = linalg.generic {indexing_maps = [#mk, #kn, #mn],
      iterator_types = ["parallel", "parallel", "reduction"]}
      ins(%normed, %wq : tensor<16x8xf32>, tensor<8x8xf32>) outs(%tokens_zero : tensor<16x8xf32>) {
  ^bb0(%a: f32, %b: f32, %acc: f32):
    %0 = arith.mulf %a, %b : f32
    %1 = arith.addf %acc, %0 : f32
    linalg.yield %1 : f32
  } -> tensor<16x8xf32>
  %k = linalg.generic {indexing_maps = [#mk, #kn, #mn],
      iterator_types = ["parallel", "parallel", "reduction"]}
      ins(%normed, %wk : tensor<16x8xf32>, tensor<8x8xf32>) outs(%tokens_zero : tensor<16x8xf32>) {
  ^bb0(%a: f32, %b: f32, %acc: f32):
    %0 = arith.mulf %a, %b : f32
    %1 = arith.addf %acc, %0 : f32
    linalg.yield %1 : f32
  } -> tensor<16x8xf32>
  %v = linalg.generic {indexing_maps = [#mk, #kn, #mn],
      iterator_types = ["parallel", "parallel", "reduction"]}
      ins(%normed, %wv : tensor<16x8xf32>, tensor<8x8xf32>) outs(%tokens_zero : tensor<16x8xf32>) {
  ^bb0(%a: f32, %b: f32, %acc: f32):
    %0 = arith.mulf %a, %b : f32
    %1 = arith.addf %acc, %0 : f32
    linalg.yield %1 : f32
  } -> tensor<16x8xf32>
  %scores_init = tensor.empty() : tensor<16x16xf32>
  %scores_zero = linalg.generic {indexing_maps = [#id2],
      iterator_types = ["parallel", "parallel"]}
      outs(%scores_init : tensor<16x16xf32>) {
  ^bb0(%out: f32):
    linalg.yield %zero : f32
  } -> tensor<16x16xf32>
  %scores = linalg.generic {indexing_maps = [#mk, #nk, #mn],
      iterator_types = ["parallel", "parallel", "reduction"]}
      ins(%q, %k : tensor<16x8xf32>, tensor<16x8xf32>) outs(%scores_zero : tensor<16x16xf32>) {
  ^bb0(%a: f32, %b: f32, %acc: f32):
    %0 = arith.mulf %a, %b : f32
    %1 = arith.addf %acc, %0 : f32
    linalg.yield %1 : f32
  } -> tensor<16x16xf32>
  %scaled = linalg.generic {indexing_maps = [#id2, #id2],
      iterator_types = ["parallel", "parallel"]}
      ins(%scores : tensor<16x16xf32>) outs(%scores_init : tensor<16x16xf32>) {
  ^bb0(%x: f32, %out: f32):
    %0 = arith.divf %x, %sqrt8 : f32
    linalg.yield %0 : f32
  } -> tensor<16x16xf32>

  // Softmax. The maximum of each row comes with its index, which nothing uses.
  %max_init = tensor.empty() : tensor<16xf32>
  %max_lowest = linalg.generic {indexing_maps = [#id1],
      iterator_types = ["parallel"]}
      outs(%max_init : tensor<16xf32>) {
  ^bb0(%out: f32):
    linalg.yield %minus_inf : f32
  } -> tensor<16xf32>
  %argmax_init = tensor.empty() : tensor<16xi64>
  %argmax_first = linalg.generic {indexing_maps = [#id1],
      iterator_types = ["parallel"]}
      outs(%argmax_init : tensor<16xi64>) {
  ^bb0(%out: i64):
    linalg.yield %first : i64
  } -> tensor<16xi64>
  %max:2 = linalg.generic {indexing_maps = [#id2, #row, #row],
      iterator_types = ["parallel", "reduction"]}
      ins(%scaled : tensor<16x16xf32>) outs(%max_lowest, %argmax_first : tensor<16xf32>, tensor<16xi64>) {
  ^bb0(%x: f32, %best: f32, %best_index: i64):
    %0 = linalg.index 1 : index
    %1 = arith.index_cast %0 : index to i64
    %2 = arith.maximumf %x, %best : f32
    %3 = arith.cmpf ogt, %x, %best : f32
    %4 = arith.select %3, %1, %best_index : i64
    linalg.yield %2, %4 : f32, i64
  } -> (tensor<16xf32>, tensor<16xi64>)
  %shifted = linalg.generic {indexing_maps = [#id2, #row, #id2],
      iterator_types = ["parallel", "parallel"]}
      ins(%scaled, %max#0 : tensor<16x16xf32>, tensor<16xf32>) outs(%scores_init : tensor<16x16xf32>) {
  ^bb0(%a: f32, %b: f32, %out: f32):
    %0 = arith.subf %a, %b : f32
    linalg.yield %0 : f32
  } -> tensor<16x16xf32>
  %exp = linalg.generic {indexing_maps = [#id2, #id2],
      iterator_types = ["parallel", "parallel"]}
      ins(%shifted : tensor<16x16xf32>) outs(%scores_init : tensor<16x16xf32>) {
  ^bb0(%x: f32, %out: f32):
    %0 = math.exp %x : f32
    linalg.yield %0 : f32
  } -> tensor<16x16xf32>
  %total = linalg.generic {indexing_maps = [#id2, #keepdim],
      iterator_types = ["parallel", "reduction"]}
      ins(%exp : tensor<16x16xf32>) outs(%sums_zero : tensor<16x1xf32>) {
  ^bb0(%x: f32, %acc: f32):
    %0 = arith.addf %x, %acc : f32
    linalg.yield %0 : f32
  } -> tensor<16x1xf32>
  %weights = linalg.generic {indexing_maps = [#id2, #keepdim, #id2],
      iterator_types = ["parallel", "parallel"]}
      ins(%exp, %total : tensor<16x16xf32>, tensor<16x1xf32>) outs(%scores_init : tensor<16x16xf32>) {
  ^bb0(%a: f32, %b: f32, %out: f32):
    %0 = arith.divf %a, %b : f32
    linalg.yield %0 : f32
  } -> tensor<16x16xf32>

  // The weighted values, and the residual connection.
  %attended = linalg.generic {indexing_maps = [#mk, #kn, #mn],
      iterator_types = ["parallel", "parallel", "reduction"]}
      ins(%weights, %v : tensor<16x16xf32>, tensor<16x8xf32>) outs(%tokens_zero : tensor<16x8xf32>) {
  ^bb0(%a: f32, %b: f32, %acc: f32):
    %0 = arith.mulf %a, %b : f32
    %1 = arith.addf %acc, %0 : f32
    linalg.yield %1 : f32
  } -> tensor<16x8xf32>
  %residual = linalg.generic {indexing_maps = [#id2, #id2, #id2],
      iterator_types = ["parallel", "parallel"]}
      ins(%attended, %tokens : tensor<16x8xf32>, tensor<16x8xf32>) outs(%tokens_init : tensor<16x8xf32>) {
  ^bb0(%a: f32, %b: f32, %out: f32):
    %0 = arith.addf %a, %b : f32
    linalg.yield %0 : f32
  } -> tensor<16x8xf32>

  // GELU is several ops in one payload, so it needs --split-payloads.
  %gelu = linalg.generic {indexing_maps = [#id2, #id2],
      iterator_types = ["parallel", "parallel"]}
      ins(%residual : tensor<16x8xf32>) outs(%tokens_init : tensor<16x8xf32>) {
  ^bb0(%x: f32, %out: f32):
    %0 = arith.divf %x, %sqrt2 : f32
    %1 = math.erf %0 : f32
    %2 = arith.addf %1, %one : f32
    %3 = arith.mulf %2, %half : f32
    %4 = arith.mulf %x, %3 : f32
    linalg.yield %4 : f32
  } -> tensor<16x8xf32>
  return %gelu : tensor<16x8xf32>
}
