// The kernels of kernels.c.
!vector = memref<?xf32>
!matrix = memref<?x?xf32>
!strided = memref<?x?xf32, strided<[?, ?], offset: ?>>

func.func private @c_matmul(!matrix, !matrix, !matrix)
    attributes {composite.implements = "linalg.matmul", llvm.emit_c_interface}
func.func private @c_sum(!strided, !vector)
    attributes {composite.implements = "linalg.reduce", dimensions = [1], combiner = "arith.addf", llvm.emit_c_interface}
func.func private @c_dot(memref<3xf32>, memref<3xf32>, memref<f32>)
    attributes {composite.implements = "linalg.dot", llvm.emit_c_interface}
func.func private @c_silu(!vector, !vector)
    attributes {composite.implements = "silu", llvm.emit_c_interface}
func.func private @c_linear(!matrix, !matrix, !vector, !matrix)
    attributes {composite.implements = "linear", composite.layout = "mk,nk,n->mn", llvm.emit_c_interface}
