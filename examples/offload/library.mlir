// The kernels of kernels.c. A declaration on memrefs is a C function, whose last memref is its result.
// All extents are dynamic, so one symbol serves every shape.

!vector = memref<?xf32>
!matrix = memref<?x?xf32>
!mask = memref<?x?x?xf32>
!heads = memref<?x?x?x?xf32>

// With no layout, each tensor has one axis for each index of the formula.
func.func private @offload_layer_norm(!matrix, !vector, !vector, f32, !matrix)
    attributes {composite.implements = "layer_norm", llvm.emit_c_interface}

func.func private @offload_gelu(!vector, !vector)
    attributes {composite.implements = "gelu", llvm.emit_c_interface}

// Of two kernels for one composite, the one that needs the fewest copies is called.
// GPT-2 has its weights as kn, and torch's Linear as nk.
func.func private @offload_linear(!matrix, !matrix, !vector, !matrix)
    attributes {composite.implements = "linear", composite.layout = "mk,kn,n->mn", llvm.emit_c_interface}

func.func private @offload_linear_nk(!matrix, !matrix, !vector, !matrix)
    attributes {composite.implements = "linear", composite.layout = "mk,nk,n->mn", llvm.emit_c_interface}

// An encoder's projections leave the heads within each token. A Llama has moved them out by then.
// The guard says that a wholly masked row gives zeros, and not NaN.
func.func private @offload_attention(!heads, !heads, !heads, !mask, f32, !heads)
    attributes {composite.implements = "masked_attention", composite.layout = "bihd,bjhd,bjhe,bij->bihe",
                composite.guards = "masked-rows", llvm.emit_c_interface}

func.func private @offload_attention_by_head(!heads, !heads, !heads, !mask, f32, !heads)
    attributes {composite.implements = "masked_attention", composite.layout = "bhid,bhjd,bhje,bij->bihe",
                composite.guards = "masked-rows", llvm.emit_c_interface}

// A named op's result holds a copy of its init.
func.func private @offload_matmul(!matrix, !matrix, !matrix)
    attributes {composite.implements = "linalg.matmul", llvm.emit_c_interface}

func.func private @offload_matmul_nk(!matrix, !matrix, !matrix)
    attributes {composite.implements = "linalg.matmul", llvm.emit_c_interface,
                indexing_maps = [affine_map<(m, n, k) -> (m, k)>, affine_map<(m, n, k) -> (n, k)>,
                                 affine_map<(m, n, k) -> (m, n)>]}
