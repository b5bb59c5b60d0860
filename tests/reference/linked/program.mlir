// Each function tempts bufferization to hand a kernel the wrong buffer. @run prints a line for each.
!square = tensor<3x3xf32>
!columns = tensor<3x?xf32>
#all = affine_map<(i, j) -> (i, j)>
#column = affine_map<(i, j) -> (j)>

// With --inline --cse, the op between the matmuls must not write the init that they share.
func.func private @shared_init(%a: !square, %b: !square) -> !square {
  %zero = arith.constant 0.0 : f32
  %empty = tensor.empty() : !square
  %zeros = linalg.fill ins(%zero : f32) outs(%empty : !square) -> !square
  %0 = linalg.matmul ins(%a, %b : !square, !square) outs(%zeros : !square) -> !square
  %1 = linalg.generic {indexing_maps = [#all, #all], iterator_types = ["parallel", "parallel"]}
      ins(%0 : !square) outs(%zeros : !square) {
  ^bb0(%x: f32, %old: f32):
    %twice = arith.addf %x, %x : f32
    %new = arith.subf %old, %twice : f32
    linalg.yield %new : f32
  } -> !square
  %2 = linalg.matmul ins(%1, %b : !square, !square) outs(%zeros : !square) -> !square
  return %2 : !square
}

// Nor the input that they share, which is itself a kernel's result.
func.func private @shared_input(%a: !square, %b: !square) -> !square {
  %shared = linalg.matmul ins(%a, %b : !square, !square) outs(%b : !square) -> !square
  %0 = linalg.matmul ins(%shared, %b : !square, !square) outs(%a : !square) -> !square
  %1 = linalg.generic {indexing_maps = [#all, #all], iterator_types = ["parallel", "parallel"]}
      ins(%0 : !square) outs(%shared : !square) {
  ^bb0(%x: f32, %old: f32):
    %twice = arith.addf %x, %x : f32
    %new = arith.subf %old, %twice : f32
    linalg.yield %new : f32
  } -> !square
  %2 = linalg.matmul ins(%shared, %1 : !square, !square) outs(%b : !square) -> !square
  return %2 : !square
}

// A slice of the first columns has gaps between its rows, which its type does not show.
func.func private @first_columns(%a: !square, %b: !square, %n: index) -> !square {
  %left = tensor.extract_slice %a[0, 0] [3, %n] [1, 1] : !square to !columns
  %top = tensor.extract_slice %b[0, 0] [%n, 3] [1, 1] : !square to tensor<?x3xf32>
  %0 = linalg.matmul ins(%left, %top : !columns, tensor<?x3xf32>) outs(%b : !square) -> !square
  return %0 : !square
}

func.func private @first_columns_as_init(%a: !square, %b: !square, %n: index) -> !square {
  %whole = linalg.matmul ins(%a, %a : !square, !square) outs(%b : !square) -> !square
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %right = tensor.extract_slice %b[0, 0] [3, %n] [1, 1] : !square to !columns
  %0 = scf.for %i = %c0 to %n step %c1 iter_args(%sum = %whole) -> !square {
    %init = tensor.extract_slice %sum[0, 0] [3, %n] [1, 1] : !square to !columns
    %part = linalg.matmul ins(%a, %right : !square, !columns) outs(%init : !columns) -> !columns
    %next = tensor.insert_slice %part into %sum[0, 0] [3, %n] [1, 1] : !columns into !square
    scf.yield %next : !square
  }
  return %0 : !square
}

// The adapter of a composite flattens such a slice.
func.func private @first_columns_flattened(%a: !square, %n: index) -> !columns {
  %one = arith.constant 1.0 : f32
  %left = tensor.extract_slice %a[0, 0] [3, %n] [1, 1] : !square to !columns
  %empty = tensor.empty(%n) : !columns
  %0 = linalg.generic {indexing_maps = [#all, #all], iterator_types = ["parallel", "parallel"]}
      ins(%left : !columns) outs(%empty : !columns) {
  ^bb0(%x: f32, %old: f32):
    %negated = arith.negf %x : f32
    %power = math.exp %negated : f32
    %sum = arith.addf %power, %one : f32
    %new = arith.divf %x, %sum : f32
    linalg.yield %new : f32
  } -> !columns
  return %0 : !columns
}

// One-shot bufferization refuses a loop that yields a new buffer.
func.func private @accumulated(%a: !square, %b: !square, %n: index) -> !square {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %0 = scf.for %i = %c0 to %n step %c1 iter_args(%sum = %a) -> !square {
    %next = linalg.matmul ins(%a, %b : !square, !square) outs(%sum : !square) -> !square
    scf.yield %next : !square
  }
  return %0 : !square
}

// Slices with offsets and strides, for a kernel that takes any matrix and for a static one.
func.func private @strided(%a: !square, %b: !square, %n: index) -> !square {
  %right = tensor.extract_slice %a[0, 1] [3, %n] [1, 1] : !square to !columns
  %column = tensor.extract_slice %b[0, 1] [3, 1] [1, 1] : !square to tensor<3xf32>
  %0 = linalg.reduce { arith.addf } ins(%right : !columns) outs(%column : tensor<3xf32>) dimensions = [1]
  %ten = arith.constant dense<10.0> : tensor<f32>
  %1 = linalg.dot ins(%0, %column : tensor<3xf32>, tensor<3xf32>) outs(%ten : tensor<f32>) -> tensor<f32>
  %2 = tensor.insert_slice %1 into %a[1, 1] [1, 1] [1, 1] : tensor<f32> into !square
  return %2 : !square
}

// The kernel has its weights transposed.
func.func private @transposed(%a: !square, %b: !square) -> !square {
  %zero = arith.constant 0.0 : f32
  %bias = arith.constant dense<[1.0, 2.0, 3.0]> : tensor<3xf32>
  %empty = tensor.empty() : !square
  %zeros = linalg.fill ins(%zero : f32) outs(%empty : !square) -> !square
  %0 = linalg.matmul ins(%a, %b : !square, !square) outs(%zeros : !square) -> !square
  %1 = linalg.generic {indexing_maps = [#all, #column, #all], iterator_types = ["parallel", "parallel"]}
      ins(%0, %bias : !square, tensor<3xf32>) outs(%empty : !square) {
  ^bb0(%x: f32, %y: f32, %old: f32):
    %new = arith.addf %x, %y : f32
    linalg.yield %new : f32
  } -> !square
  return %1 : !square
}

func.func private @show(f32)
func.func private @end_line()

func.func private @print(%matrix: !square) {
  affine.for %i = 0 to 3 {
    affine.for %j = 0 to 3 {
      %number = tensor.extract %matrix[%i, %j] : !square
      func.call @show(%number) : (f32) -> ()
    }
  }
  call @end_line() : () -> ()
  return
}

func.func @run(%n: index) {
  %a = arith.constant dense<[[1.0, 2.0, 9.0], [3.0, -4.0, 8.0], [-1.0, 5.0, 7.0]]> : !square
  %b = arith.constant dense<[[2.0, 0.0, 1.0], [-1.0, 1.0, 3.0], [4.0, -2.0, 6.0]]> : !square
  %0 = call @shared_init(%a, %b) : (!square, !square) -> !square
  call @print(%0) : (!square) -> ()
  %1 = call @shared_input(%a, %b) : (!square, !square) -> !square
  call @print(%1) : (!square) -> ()
  %2 = call @first_columns(%a, %b, %n) : (!square, !square, index) -> !square
  call @print(%2) : (!square) -> ()
  %3 = call @first_columns_as_init(%a, %b, %n) : (!square, !square, index) -> !square
  call @print(%3) : (!square) -> ()
  %part = call @first_columns_flattened(%a, %n) : (!square, index) -> !columns
  %4 = tensor.insert_slice %part into %b[0, 0] [3, %n] [1, 1] : !columns into !square
  call @print(%4) : (!square) -> ()
  %5 = call @accumulated(%a, %b, %n) : (!square, !square, index) -> !square
  call @print(%5) : (!square) -> ()
  %6 = call @strided(%a, %b, %n) : (!square, !square, index) -> !square
  call @print(%6) : (!square) -> ()
  %7 = call @transposed(%a, %b) : (!square, !square) -> !square
  call @print(%7) : (!square) -> ()
  return
}
