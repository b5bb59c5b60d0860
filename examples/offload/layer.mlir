// An encoder layer of MiniLM's size: 128 tokens, width 384, 12 heads. It is written as torch-mlir writes one, with a
// generic for each step. The mask is added to the scores: 0 keeps a key, and minus infinity hides it.

#all2 = affine_map<(d0, d1) -> (d0, d1)>
#column2 = affine_map<(d0, d1) -> (d1)>
#all3 = affine_map<(d0, d1, d2) -> (d0, d1, d2)>
#row3 = affine_map<(d0, d1, d2) -> (d0, d1, 0)>
#column3 = affine_map<(d0, d1, d2) -> (d2)>
#all4 = affine_map<(d0, d1, d2, d3) -> (d0, d1, d2, d3)>
#row4 = affine_map<(d0, d1, d2, d3) -> (d0, d1, d2, 0)>
#any_head = affine_map<(d0, d1, d2, d3) -> (d0, 0, d2, d3)>

func.func @layer(
    %x: tensor<1x128x384xf32>, %mask: tensor<1x1x128x128xf32>,
    %query_weight: tensor<384x384xf32>, %query_bias: tensor<384xf32>,
    %key_weight: tensor<384x384xf32>, %key_bias: tensor<384xf32>,
    %value_weight: tensor<384x384xf32>, %value_bias: tensor<384xf32>,
    %output_weight: tensor<384x384xf32>, %output_bias: tensor<384xf32>,
    %norm1_gamma: tensor<384xf32>, %norm1_beta: tensor<384xf32>,
    %up_weight: tensor<1536x384xf32>, %up_bias: tensor<1536xf32>,
    %down_weight: tensor<384x1536xf32>, %down_bias: tensor<384xf32>,
    %norm2_gamma: tensor<384xf32>, %norm2_beta: tensor<384xf32>
) -> tensor<1x128x384xf32> attributes {llvm.emit_c_interface} {
  %true = arith.constant true
  %zero = arith.constant 0.000000e+00 : f32
  %half = arith.constant 5.000000e-01 : f32
  %one = arith.constant 1.000000e+00 : f32
  %root_two = arith.constant 1.41421354 : f32
  %width = arith.constant 3.840000e+02 : f32
  %lowest = arith.constant 0xFF800000 : f32
  %scale = arith.constant 0.17677669529663687 : f64
  %eps = arith.constant 1.000000e-12 : f64

  // Queries, keys and values, each cut into 12 heads.
  %rows = tensor.collapse_shape %x [[0, 1], [2]] : tensor<1x128x384xf32> into tensor<128x384xf32>
  %empty_384x384 = tensor.empty() : tensor<384x384xf32>
  %query_weight_t = linalg.transpose ins(%query_weight : tensor<384x384xf32>) outs(%empty_384x384 : tensor<384x384xf32>) permutation = [1, 0]
  %empty_128x384 = tensor.empty() : tensor<128x384xf32>
  %zero_128x384 = linalg.fill ins(%zero : f32) outs(%empty_128x384 : tensor<128x384xf32>) -> tensor<128x384xf32>
  %query_product = linalg.matmul ins(%rows, %query_weight_t : tensor<128x384xf32>, tensor<384x384xf32>) outs(%zero_128x384 : tensor<128x384xf32>) -> tensor<128x384xf32>
  %query = linalg.generic {indexing_maps = [#all2, #column2, #all2], iterator_types = ["parallel", "parallel"]}
      ins(%query_product, %query_bias : tensor<128x384xf32>, tensor<384xf32>) outs(%empty_128x384 : tensor<128x384xf32>) {
  ^bb0(%in: f32, %in_1: f32, %out: f32):
    %0 = arith.addf %in, %in_1 : f32
    linalg.yield %0 : f32
  } -> tensor<128x384xf32>
  %query_cut = tensor.expand_shape %query [[0, 1], [2, 3]] output_shape [1, 128, 12, 32] : tensor<128x384xf32> into tensor<1x128x12x32xf32>
  %empty_1x12x128x32 = tensor.empty() : tensor<1x12x128x32xf32>
  %query_moved = linalg.transpose ins(%query_cut : tensor<1x128x12x32xf32>) outs(%empty_1x12x128x32 : tensor<1x12x128x32xf32>) permutation = [0, 2, 1, 3]
  %query_heads = tensor.collapse_shape %query_moved [[0, 1], [2], [3]] : tensor<1x12x128x32xf32> into tensor<12x128x32xf32>
  %key_weight_t = linalg.transpose ins(%key_weight : tensor<384x384xf32>) outs(%empty_384x384 : tensor<384x384xf32>) permutation = [1, 0]
  %key_product = linalg.matmul ins(%rows, %key_weight_t : tensor<128x384xf32>, tensor<384x384xf32>) outs(%zero_128x384 : tensor<128x384xf32>) -> tensor<128x384xf32>
  %key = linalg.generic {indexing_maps = [#all2, #column2, #all2], iterator_types = ["parallel", "parallel"]}
      ins(%key_product, %key_bias : tensor<128x384xf32>, tensor<384xf32>) outs(%empty_128x384 : tensor<128x384xf32>) {
  ^bb0(%in: f32, %in_1: f32, %out: f32):
    %0 = arith.addf %in, %in_1 : f32
    linalg.yield %0 : f32
  } -> tensor<128x384xf32>
  %key_cut = tensor.expand_shape %key [[0, 1], [2, 3]] output_shape [1, 128, 12, 32] : tensor<128x384xf32> into tensor<1x128x12x32xf32>
  %empty_1x12x32x128 = tensor.empty() : tensor<1x12x32x128xf32>
  %key_moved = linalg.transpose ins(%key_cut : tensor<1x128x12x32xf32>) outs(%empty_1x12x32x128 : tensor<1x12x32x128xf32>) permutation = [0, 2, 3, 1]
  %key_heads = tensor.collapse_shape %key_moved [[0, 1], [2], [3]] : tensor<1x12x32x128xf32> into tensor<12x32x128xf32>
  %value_weight_t = linalg.transpose ins(%value_weight : tensor<384x384xf32>) outs(%empty_384x384 : tensor<384x384xf32>) permutation = [1, 0]
  %value_product = linalg.matmul ins(%rows, %value_weight_t : tensor<128x384xf32>, tensor<384x384xf32>) outs(%zero_128x384 : tensor<128x384xf32>) -> tensor<128x384xf32>
  %value = linalg.generic {indexing_maps = [#all2, #column2, #all2], iterator_types = ["parallel", "parallel"]}
      ins(%value_product, %value_bias : tensor<128x384xf32>, tensor<384xf32>) outs(%empty_128x384 : tensor<128x384xf32>) {
  ^bb0(%in: f32, %in_1: f32, %out: f32):
    %0 = arith.addf %in, %in_1 : f32
    linalg.yield %0 : f32
  } -> tensor<128x384xf32>
  %value_cut = tensor.expand_shape %value [[0, 1], [2, 3]] output_shape [1, 128, 12, 32] : tensor<128x384xf32> into tensor<1x128x12x32xf32>
  %value_moved = linalg.transpose ins(%value_cut : tensor<1x128x12x32xf32>) outs(%empty_1x12x128x32 : tensor<1x12x128x32xf32>) permutation = [0, 2, 1, 3]
  %value_heads = tensor.collapse_shape %value_moved [[0, 1], [2], [3]] : tensor<1x12x128x32xf32> into tensor<12x128x32xf32>

  // Attention. As in torch's scaled_dot_product_attention, a query whose keys are all masked gets zeros.
  %empty_12x128x128 = tensor.empty() : tensor<12x128x128xf32>
  %zero_12x128x128 = linalg.fill ins(%zero : f32) outs(%empty_12x128x128 : tensor<12x128x128xf32>) -> tensor<12x128x128xf32>
  %dots = linalg.batch_matmul ins(%query_heads, %key_heads : tensor<12x128x32xf32>, tensor<12x32x128xf32>) outs(%zero_12x128x128 : tensor<12x128x128xf32>) -> tensor<12x128x128xf32>
  %scores = tensor.expand_shape %dots [[0, 1], [2], [3]] output_shape [1, 12, 128, 128] : tensor<12x128x128xf32> into tensor<1x12x128x128xf32>
  %empty_1x12x128x128 = tensor.empty() : tensor<1x12x128x128xf32>
  %scaled = linalg.generic {indexing_maps = [#all4, #all4], iterator_types = ["parallel", "parallel", "parallel", "parallel"]}
      ins(%scores : tensor<1x12x128x128xf32>) outs(%empty_1x12x128x128 : tensor<1x12x128x128xf32>) {
  ^bb0(%in: f32, %out: f32):
    %0 = arith.truncf %scale : f64 to f32
    %1 = arith.mulf %in, %0 : f32
    linalg.yield %1 : f32
  } -> tensor<1x12x128x128xf32>
  %masked = linalg.generic {indexing_maps = [#all4, #any_head, #all4], iterator_types = ["parallel", "parallel", "parallel", "parallel"]}
      ins(%scaled, %mask : tensor<1x12x128x128xf32>, tensor<1x1x128x128xf32>) outs(%empty_1x12x128x128 : tensor<1x12x128x128xf32>) {
  ^bb0(%in: f32, %in_1: f32, %out: f32):
    %0 = arith.addf %in, %in_1 : f32
    linalg.yield %0 : f32
  } -> tensor<1x12x128x128xf32>
  %empty_1x12x128x1 = tensor.empty() : tensor<1x12x128x1xf32>
  %lowest_1x12x128x1 = linalg.fill ins(%lowest : f32) outs(%empty_1x12x128x1 : tensor<1x12x128x1xf32>) -> tensor<1x12x128x1xf32>
  %peak = linalg.generic {indexing_maps = [#all4, #row4], iterator_types = ["parallel", "parallel", "parallel", "reduction"]}
      ins(%masked : tensor<1x12x128x128xf32>) outs(%lowest_1x12x128x1 : tensor<1x12x128x1xf32>) {
  ^bb0(%in: f32, %out: f32):
    %0 = arith.maximumf %in, %out : f32
    linalg.yield %0 : f32
  } -> tensor<1x12x128x1xf32>
  %shifted = linalg.generic {indexing_maps = [#all4, #row4, #all4], iterator_types = ["parallel", "parallel", "parallel", "parallel"]}
      ins(%masked, %peak : tensor<1x12x128x128xf32>, tensor<1x12x128x1xf32>) outs(%empty_1x12x128x128 : tensor<1x12x128x128xf32>) {
  ^bb0(%in: f32, %in_1: f32, %out: f32):
    %0 = arith.subf %in, %in_1 : f32
    linalg.yield %0 : f32
  } -> tensor<1x12x128x128xf32>
  %powers = linalg.generic {indexing_maps = [#all4, #all4], iterator_types = ["parallel", "parallel", "parallel", "parallel"]}
      ins(%shifted : tensor<1x12x128x128xf32>) outs(%empty_1x12x128x128 : tensor<1x12x128x128xf32>) {
  ^bb0(%in: f32, %out: f32):
    %0 = math.exp %in : f32
    linalg.yield %0 : f32
  } -> tensor<1x12x128x128xf32>
  %zero_1x12x128x1 = linalg.fill ins(%zero : f32) outs(%empty_1x12x128x1 : tensor<1x12x128x1xf32>) -> tensor<1x12x128x1xf32>
  %total = linalg.generic {indexing_maps = [#all4, #row4], iterator_types = ["parallel", "parallel", "parallel", "reduction"]}
      ins(%powers : tensor<1x12x128x128xf32>) outs(%zero_1x12x128x1 : tensor<1x12x128x1xf32>) {
  ^bb0(%in: f32, %out: f32):
    %0 = arith.addf %in, %out : f32
    linalg.yield %0 : f32
  } -> tensor<1x12x128x1xf32>
  %softmax = linalg.generic {indexing_maps = [#all4, #row4, #all4], iterator_types = ["parallel", "parallel", "parallel", "parallel"]}
      ins(%powers, %total : tensor<1x12x128x128xf32>, tensor<1x12x128x1xf32>) outs(%empty_1x12x128x128 : tensor<1x12x128x128xf32>) {
  ^bb0(%in: f32, %in_1: f32, %out: f32):
    %0 = arith.divf %in, %in_1 : f32
    linalg.yield %0 : f32
  } -> tensor<1x12x128x128xf32>
  %empty_1x12x128x128xi1 = tensor.empty() : tensor<1x12x128x128xi1>
  %is_hidden = linalg.generic {indexing_maps = [#all4, #all4], iterator_types = ["parallel", "parallel", "parallel", "parallel"]}
      ins(%masked : tensor<1x12x128x128xf32>) outs(%empty_1x12x128x128xi1 : tensor<1x12x128x128xi1>) {
  ^bb0(%in: f32, %out: i1):
    %0 = arith.cmpf oeq, %in, %lowest : f32
    linalg.yield %0 : i1
  } -> tensor<1x12x128x128xi1>
  %empty_1x12x128x1xi1 = tensor.empty() : tensor<1x12x128x1xi1>
  %true_1x12x128x1 = linalg.fill ins(%true : i1) outs(%empty_1x12x128x1xi1 : tensor<1x12x128x1xi1>) -> tensor<1x12x128x1xi1>
  %is_row_hidden = linalg.generic {indexing_maps = [#all4, #row4], iterator_types = ["parallel", "parallel", "parallel", "reduction"]}
      ins(%is_hidden : tensor<1x12x128x128xi1>) outs(%true_1x12x128x1 : tensor<1x12x128x1xi1>) {
  ^bb0(%in: i1, %out: i1):
    %0 = arith.andi %in, %out : i1
    linalg.yield %0 : i1
  } -> tensor<1x12x128x1xi1>
  %shares = linalg.generic {indexing_maps = [#row4, #all4, #all4], iterator_types = ["parallel", "parallel", "parallel", "parallel"]}
      ins(%is_row_hidden, %softmax : tensor<1x12x128x1xi1>, tensor<1x12x128x128xf32>) outs(%empty_1x12x128x128 : tensor<1x12x128x128xf32>) {
  ^bb0(%in: i1, %in_1: f32, %out: f32):
    %0 = arith.select %in, %zero, %in_1 : f32
    linalg.yield %0 : f32
  } -> tensor<1x12x128x128xf32>
  %shares_heads = tensor.collapse_shape %shares [[0, 1], [2], [3]] : tensor<1x12x128x128xf32> into tensor<12x128x128xf32>
  %empty_12x128x32 = tensor.empty() : tensor<12x128x32xf32>
  %zero_12x128x32 = linalg.fill ins(%zero : f32) outs(%empty_12x128x32 : tensor<12x128x32xf32>) -> tensor<12x128x32xf32>
  %mixed = linalg.batch_matmul ins(%shares_heads, %value_heads : tensor<12x128x128xf32>, tensor<12x128x32xf32>) outs(%zero_12x128x32 : tensor<12x128x32xf32>) -> tensor<12x128x32xf32>
  %mixed_cut = tensor.expand_shape %mixed [[0, 1], [2], [3]] output_shape [1, 12, 128, 32] : tensor<12x128x32xf32> into tensor<1x12x128x32xf32>
  %empty_1x128x12x32 = tensor.empty() : tensor<1x128x12x32xf32>
  %mixed_moved = linalg.transpose ins(%mixed_cut : tensor<1x12x128x32xf32>) outs(%empty_1x128x12x32 : tensor<1x128x12x32xf32>) permutation = [0, 2, 1, 3]
  %context = tensor.collapse_shape %mixed_moved [[0, 1], [2, 3]] : tensor<1x128x12x32xf32> into tensor<128x384xf32>

  // The output projection, a residual and a norm.
  %output_weight_t = linalg.transpose ins(%output_weight : tensor<384x384xf32>) outs(%empty_384x384 : tensor<384x384xf32>) permutation = [1, 0]
  %output_product = linalg.matmul ins(%context, %output_weight_t : tensor<128x384xf32>, tensor<384x384xf32>) outs(%zero_128x384 : tensor<128x384xf32>) -> tensor<128x384xf32>
  %output = linalg.generic {indexing_maps = [#all2, #column2, #all2], iterator_types = ["parallel", "parallel"]}
      ins(%output_product, %output_bias : tensor<128x384xf32>, tensor<384xf32>) outs(%empty_128x384 : tensor<128x384xf32>) {
  ^bb0(%in: f32, %in_1: f32, %out: f32):
    %0 = arith.addf %in, %in_1 : f32
    linalg.yield %0 : f32
  } -> tensor<128x384xf32>
  %attended = tensor.expand_shape %output [[0, 1], [2]] output_shape [1, 128, 384] : tensor<128x384xf32> into tensor<1x128x384xf32>
  %empty_1x128x384 = tensor.empty() : tensor<1x128x384xf32>
  %residual1 = linalg.generic {indexing_maps = [#all3, #all3, #all3], iterator_types = ["parallel", "parallel", "parallel"]}
      ins(%attended, %x : tensor<1x128x384xf32>, tensor<1x128x384xf32>) outs(%empty_1x128x384 : tensor<1x128x384xf32>) {
  ^bb0(%in: f32, %in_1: f32, %out: f32):
    %0 = arith.addf %in, %in_1 : f32
    linalg.yield %0 : f32
  } -> tensor<1x128x384xf32>
  %empty_1x128x1 = tensor.empty() : tensor<1x128x1xf32>
  %zero_1x128x1 = linalg.fill ins(%zero : f32) outs(%empty_1x128x1 : tensor<1x128x1xf32>) -> tensor<1x128x1xf32>
  %norm1_sum = linalg.generic {indexing_maps = [#all3, #row3], iterator_types = ["parallel", "parallel", "reduction"]}
      ins(%residual1 : tensor<1x128x384xf32>) outs(%zero_1x128x1 : tensor<1x128x1xf32>) {
  ^bb0(%in: f32, %out: f32):
    %0 = arith.addf %in, %out : f32
    linalg.yield %0 : f32
  } -> tensor<1x128x1xf32>
  %norm1_mean = linalg.generic {indexing_maps = [#all3, #all3], iterator_types = ["parallel", "parallel", "parallel"]}
      ins(%norm1_sum : tensor<1x128x1xf32>) outs(%empty_1x128x1 : tensor<1x128x1xf32>) {
  ^bb0(%in: f32, %out: f32):
    %0 = arith.divf %in, %width : f32
    linalg.yield %0 : f32
  } -> tensor<1x128x1xf32>
  %norm1_centred = linalg.generic {indexing_maps = [#all3, #row3, #all3], iterator_types = ["parallel", "parallel", "parallel"]}
      ins(%residual1, %norm1_mean : tensor<1x128x384xf32>, tensor<1x128x1xf32>) outs(%empty_1x128x384 : tensor<1x128x384xf32>) {
  ^bb0(%in: f32, %in_1: f32, %out: f32):
    %0 = arith.subf %in, %in_1 : f32
    linalg.yield %0 : f32
  } -> tensor<1x128x384xf32>
  %norm1_squares = linalg.generic {indexing_maps = [#all3, #all3, #all3], iterator_types = ["parallel", "parallel", "parallel"]}
      ins(%norm1_centred, %norm1_centred : tensor<1x128x384xf32>, tensor<1x128x384xf32>) outs(%empty_1x128x384 : tensor<1x128x384xf32>) {
  ^bb0(%in: f32, %in_1: f32, %out: f32):
    %0 = arith.mulf %in, %in_1 : f32
    linalg.yield %0 : f32
  } -> tensor<1x128x384xf32>
  %norm1_total = linalg.generic {indexing_maps = [#all3, #row3], iterator_types = ["parallel", "parallel", "reduction"]}
      ins(%norm1_squares : tensor<1x128x384xf32>) outs(%zero_1x128x1 : tensor<1x128x1xf32>) {
  ^bb0(%in: f32, %out: f32):
    %0 = arith.addf %in, %out : f32
    linalg.yield %0 : f32
  } -> tensor<1x128x1xf32>
  %norm1_variance = linalg.generic {indexing_maps = [#all3, #all3], iterator_types = ["parallel", "parallel", "parallel"]}
      ins(%norm1_total : tensor<1x128x1xf32>) outs(%empty_1x128x1 : tensor<1x128x1xf32>) {
  ^bb0(%in: f32, %out: f32):
    %0 = arith.divf %in, %width : f32
    linalg.yield %0 : f32
  } -> tensor<1x128x1xf32>
  %norm1_padded = linalg.generic {indexing_maps = [#all3, #all3], iterator_types = ["parallel", "parallel", "parallel"]}
      ins(%norm1_variance : tensor<1x128x1xf32>) outs(%empty_1x128x1 : tensor<1x128x1xf32>) {
  ^bb0(%in: f32, %out: f32):
    %0 = arith.truncf %eps : f64 to f32
    %1 = arith.addf %in, %0 : f32
    linalg.yield %1 : f32
  } -> tensor<1x128x1xf32>
  %norm1_factor = linalg.generic {indexing_maps = [#all3, #all3], iterator_types = ["parallel", "parallel", "parallel"]}
      ins(%norm1_padded : tensor<1x128x1xf32>) outs(%empty_1x128x1 : tensor<1x128x1xf32>) {
  ^bb0(%in: f32, %out: f32):
    %0 = math.rsqrt %in : f32
    linalg.yield %0 : f32
  } -> tensor<1x128x1xf32>
  %norm1_unit = linalg.generic {indexing_maps = [#all3, #row3, #all3], iterator_types = ["parallel", "parallel", "parallel"]}
      ins(%norm1_centred, %norm1_factor : tensor<1x128x384xf32>, tensor<1x128x1xf32>) outs(%empty_1x128x384 : tensor<1x128x384xf32>) {
  ^bb0(%in: f32, %in_1: f32, %out: f32):
    %0 = arith.mulf %in, %in_1 : f32
    linalg.yield %0 : f32
  } -> tensor<1x128x384xf32>
  %norm1_scaled = linalg.generic {indexing_maps = [#all3, #column3, #all3], iterator_types = ["parallel", "parallel", "parallel"]}
      ins(%norm1_unit, %norm1_gamma : tensor<1x128x384xf32>, tensor<384xf32>) outs(%empty_1x128x384 : tensor<1x128x384xf32>) {
  ^bb0(%in: f32, %in_1: f32, %out: f32):
    %0 = arith.mulf %in, %in_1 : f32
    linalg.yield %0 : f32
  } -> tensor<1x128x384xf32>
  %norm1 = linalg.generic {indexing_maps = [#all3, #column3, #all3], iterator_types = ["parallel", "parallel", "parallel"]}
      ins(%norm1_scaled, %norm1_beta : tensor<1x128x384xf32>, tensor<384xf32>) outs(%empty_1x128x384 : tensor<1x128x384xf32>) {
  ^bb0(%in: f32, %in_1: f32, %out: f32):
    %0 = arith.addf %in, %in_1 : f32
    linalg.yield %0 : f32
  } -> tensor<1x128x384xf32>

  // The feed-forward block, with GELU.
  %norm1_rows = tensor.collapse_shape %norm1 [[0, 1], [2]] : tensor<1x128x384xf32> into tensor<128x384xf32>
  %empty_384x1536 = tensor.empty() : tensor<384x1536xf32>
  %up_weight_t = linalg.transpose ins(%up_weight : tensor<1536x384xf32>) outs(%empty_384x1536 : tensor<384x1536xf32>) permutation = [1, 0]
  %empty_128x1536 = tensor.empty() : tensor<128x1536xf32>
  %zero_128x1536 = linalg.fill ins(%zero : f32) outs(%empty_128x1536 : tensor<128x1536xf32>) -> tensor<128x1536xf32>
  %up_product = linalg.matmul ins(%norm1_rows, %up_weight_t : tensor<128x384xf32>, tensor<384x1536xf32>) outs(%zero_128x1536 : tensor<128x1536xf32>) -> tensor<128x1536xf32>
  %up = linalg.generic {indexing_maps = [#all2, #column2, #all2], iterator_types = ["parallel", "parallel"]}
      ins(%up_product, %up_bias : tensor<128x1536xf32>, tensor<1536xf32>) outs(%empty_128x1536 : tensor<128x1536xf32>) {
  ^bb0(%in: f32, %in_1: f32, %out: f32):
    %0 = arith.addf %in, %in_1 : f32
    linalg.yield %0 : f32
  } -> tensor<128x1536xf32>
  %wide = tensor.expand_shape %up [[0, 1], [2]] output_shape [1, 128, 1536] : tensor<128x1536xf32> into tensor<1x128x1536xf32>
  %empty_1x128x1536 = tensor.empty() : tensor<1x128x1536xf32>
  %gelu = linalg.generic {indexing_maps = [#all3, #all3], iterator_types = ["parallel", "parallel", "parallel"]}
      ins(%wide : tensor<1x128x1536xf32>) outs(%empty_1x128x1536 : tensor<1x128x1536xf32>) {
  ^bb0(%in: f32, %out: f32):
    %0 = arith.divf %in, %root_two : f32
    %1 = math.erf %0 : f32
    %2 = arith.addf %1, %one : f32
    %3 = arith.mulf %2, %half : f32
    %4 = arith.mulf %in, %3 : f32
    linalg.yield %4 : f32
  } -> tensor<1x128x1536xf32>
  %gelu_rows = tensor.collapse_shape %gelu [[0, 1], [2]] : tensor<1x128x1536xf32> into tensor<128x1536xf32>
  %empty_1536x384 = tensor.empty() : tensor<1536x384xf32>
  %down_weight_t = linalg.transpose ins(%down_weight : tensor<384x1536xf32>) outs(%empty_1536x384 : tensor<1536x384xf32>) permutation = [1, 0]
  %down_product = linalg.matmul ins(%gelu_rows, %down_weight_t : tensor<128x1536xf32>, tensor<1536x384xf32>) outs(%zero_128x384 : tensor<128x384xf32>) -> tensor<128x384xf32>
  %down = linalg.generic {indexing_maps = [#all2, #column2, #all2], iterator_types = ["parallel", "parallel"]}
      ins(%down_product, %down_bias : tensor<128x384xf32>, tensor<384xf32>) outs(%empty_128x384 : tensor<128x384xf32>) {
  ^bb0(%in: f32, %in_1: f32, %out: f32):
    %0 = arith.addf %in, %in_1 : f32
    linalg.yield %0 : f32
  } -> tensor<128x384xf32>
  %narrow = tensor.expand_shape %down [[0, 1], [2]] output_shape [1, 128, 384] : tensor<128x384xf32> into tensor<1x128x384xf32>

  // A residual and a norm.
  %residual2 = linalg.generic {indexing_maps = [#all3, #all3, #all3], iterator_types = ["parallel", "parallel", "parallel"]}
      ins(%narrow, %norm1 : tensor<1x128x384xf32>, tensor<1x128x384xf32>) outs(%empty_1x128x384 : tensor<1x128x384xf32>) {
  ^bb0(%in: f32, %in_1: f32, %out: f32):
    %0 = arith.addf %in, %in_1 : f32
    linalg.yield %0 : f32
  } -> tensor<1x128x384xf32>
  %norm2_sum = linalg.generic {indexing_maps = [#all3, #row3], iterator_types = ["parallel", "parallel", "reduction"]}
      ins(%residual2 : tensor<1x128x384xf32>) outs(%zero_1x128x1 : tensor<1x128x1xf32>) {
  ^bb0(%in: f32, %out: f32):
    %0 = arith.addf %in, %out : f32
    linalg.yield %0 : f32
  } -> tensor<1x128x1xf32>
  %norm2_mean = linalg.generic {indexing_maps = [#all3, #all3], iterator_types = ["parallel", "parallel", "parallel"]}
      ins(%norm2_sum : tensor<1x128x1xf32>) outs(%empty_1x128x1 : tensor<1x128x1xf32>) {
  ^bb0(%in: f32, %out: f32):
    %0 = arith.divf %in, %width : f32
    linalg.yield %0 : f32
  } -> tensor<1x128x1xf32>
  %norm2_centred = linalg.generic {indexing_maps = [#all3, #row3, #all3], iterator_types = ["parallel", "parallel", "parallel"]}
      ins(%residual2, %norm2_mean : tensor<1x128x384xf32>, tensor<1x128x1xf32>) outs(%empty_1x128x384 : tensor<1x128x384xf32>) {
  ^bb0(%in: f32, %in_1: f32, %out: f32):
    %0 = arith.subf %in, %in_1 : f32
    linalg.yield %0 : f32
  } -> tensor<1x128x384xf32>
  %norm2_squares = linalg.generic {indexing_maps = [#all3, #all3, #all3], iterator_types = ["parallel", "parallel", "parallel"]}
      ins(%norm2_centred, %norm2_centred : tensor<1x128x384xf32>, tensor<1x128x384xf32>) outs(%empty_1x128x384 : tensor<1x128x384xf32>) {
  ^bb0(%in: f32, %in_1: f32, %out: f32):
    %0 = arith.mulf %in, %in_1 : f32
    linalg.yield %0 : f32
  } -> tensor<1x128x384xf32>
  %norm2_total = linalg.generic {indexing_maps = [#all3, #row3], iterator_types = ["parallel", "parallel", "reduction"]}
      ins(%norm2_squares : tensor<1x128x384xf32>) outs(%zero_1x128x1 : tensor<1x128x1xf32>) {
  ^bb0(%in: f32, %out: f32):
    %0 = arith.addf %in, %out : f32
    linalg.yield %0 : f32
  } -> tensor<1x128x1xf32>
  %norm2_variance = linalg.generic {indexing_maps = [#all3, #all3], iterator_types = ["parallel", "parallel", "parallel"]}
      ins(%norm2_total : tensor<1x128x1xf32>) outs(%empty_1x128x1 : tensor<1x128x1xf32>) {
  ^bb0(%in: f32, %out: f32):
    %0 = arith.divf %in, %width : f32
    linalg.yield %0 : f32
  } -> tensor<1x128x1xf32>
  %norm2_padded = linalg.generic {indexing_maps = [#all3, #all3], iterator_types = ["parallel", "parallel", "parallel"]}
      ins(%norm2_variance : tensor<1x128x1xf32>) outs(%empty_1x128x1 : tensor<1x128x1xf32>) {
  ^bb0(%in: f32, %out: f32):
    %0 = arith.truncf %eps : f64 to f32
    %1 = arith.addf %in, %0 : f32
    linalg.yield %1 : f32
  } -> tensor<1x128x1xf32>
  %norm2_factor = linalg.generic {indexing_maps = [#all3, #all3], iterator_types = ["parallel", "parallel", "parallel"]}
      ins(%norm2_padded : tensor<1x128x1xf32>) outs(%empty_1x128x1 : tensor<1x128x1xf32>) {
  ^bb0(%in: f32, %out: f32):
    %0 = math.rsqrt %in : f32
    linalg.yield %0 : f32
  } -> tensor<1x128x1xf32>
  %norm2_unit = linalg.generic {indexing_maps = [#all3, #row3, #all3], iterator_types = ["parallel", "parallel", "parallel"]}
      ins(%norm2_centred, %norm2_factor : tensor<1x128x384xf32>, tensor<1x128x1xf32>) outs(%empty_1x128x384 : tensor<1x128x384xf32>) {
  ^bb0(%in: f32, %in_1: f32, %out: f32):
    %0 = arith.mulf %in, %in_1 : f32
    linalg.yield %0 : f32
  } -> tensor<1x128x384xf32>
  %norm2_scaled = linalg.generic {indexing_maps = [#all3, #column3, #all3], iterator_types = ["parallel", "parallel", "parallel"]}
      ins(%norm2_unit, %norm2_gamma : tensor<1x128x384xf32>, tensor<384xf32>) outs(%empty_1x128x384 : tensor<1x128x384xf32>) {
  ^bb0(%in: f32, %in_1: f32, %out: f32):
    %0 = arith.mulf %in, %in_1 : f32
    linalg.yield %0 : f32
  } -> tensor<1x128x384xf32>
  %norm2 = linalg.generic {indexing_maps = [#all3, #column3, #all3], iterator_types = ["parallel", "parallel", "parallel"]}
      ins(%norm2_scaled, %norm2_beta : tensor<1x128x384xf32>, tensor<384xf32>) outs(%empty_1x128x384 : tensor<1x128x384xf32>) {
  ^bb0(%in: f32, %in_1: f32, %out: f32):
    %0 = arith.addf %in, %in_1 : f32
    linalg.yield %0 : f32
  } -> tensor<1x128x384xf32>
  return %norm2 : tensor<1x128x384xf32>
}
