// A transform script that finds composites by their tags: it tiles the products of each attention by head.
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %attentions = transform.structured.match ops{["func.func"]} attributes {composite.name = "masked_attention"}
        in %root : (!transform.any_op) -> !transform.any_op
    transform.foreach %attentions : !transform.any_op {
    ^bb0(%attention: !transform.any_op):
      %products = transform.structured.match ops{["linalg.batch_matmul"]} in %attention
          : (!transform.any_op) -> !transform.any_op
      %tiles, %loops = transform.structured.tile_using_for %products tile_sizes [1]
          : (!transform.any_op) -> (!transform.any_op, !transform.any_op)
    }
    transform.yield
  }
}
