"""Small inputs that the formulas cannot spell."""

from textwrap import indent

VECTOR = "tensor<8xf32>"

SIGMOID = """\
%one = arith.constant 1.0 : f32
%n = arith.negf %v : f32
%e = math.exp %n : f32
%d = arith.addf %e, %one : f32
%r = arith.divf %one, %d : f32"""


def pointwise(result, source, payload, type=VECTOR):
    """The payload makes `%r` of `%v`."""
    element, identity = type.rpartition("x")[2][:-1], "affine_map<(i) -> (i)>"
    return f"""\
{result} = linalg.generic {{indexing_maps = [{identity}, {identity}], iterator_types = ["parallel"]}}
    ins({source} : {type}) outs(%empty : {type}) {{
^bb0(%v: {element}, %o: {element}):
{indent(payload, "  ")}
  linalg.yield %r : {element}
}} -> {type}
"""


def function(body, name="f", type=VECTOR, more=""):
    """It makes `%y` of `%x`, and has an `%empty` tensor."""
    ops = indent(f"%empty = tensor.empty() : {type}\n{body}return %y : {type}\n", "  ")
    return f"func.func @{name}(%x: {type}{more}) -> {type} {{\n{ops}}}\n"


def silu(result="%y", source="%x", between=""):
    """Two ops, of which the first makes `%sigmoid`."""
    product = f"linalg.mul ins({source}, %sigmoid : {VECTOR}, {VECTOR}) outs(%empty : {VECTOR}) -> {VECTOR}"
    return f"{pointwise('%sigmoid', source, SIGMOID)}{between}{result} = {product}\n"


SILU = function(silu())

# As torch has it: named ops, with the rows flattened and the weights transposed.
LINEAR = """\
func.func @f(%x: tensor<2x3x4xf32>, %w: tensor<5x4xf32>, %bias: tensor<5xf32>) -> tensor<2x3x5xf32> {
  %rows = tensor.collapse_shape %x [[0, 1], [2]] : tensor<2x3x4xf32> into tensor<6x4xf32>
  %e0 = tensor.empty() : tensor<4x5xf32>
  %wt = linalg.transpose ins(%w : tensor<5x4xf32>) outs(%e0 : tensor<4x5xf32>) permutation = [1, 0]
  %e1 = tensor.empty() : tensor<6x5xf32>
  %start = linalg.broadcast ins(%bias : tensor<5xf32>) outs(%e1 : tensor<6x5xf32>) dimensions = [0]
  %flat = linalg.matmul ins(%rows, %wt : tensor<6x4xf32>, tensor<4x5xf32>)
      outs(%start : tensor<6x5xf32>) -> tensor<6x5xf32>
  %y = tensor.expand_shape %flat [[0, 1], [2]] output_shape [2, 3, 5] : tensor<6x5xf32> into tensor<2x3x5xf32>
  return %y : tensor<2x3x5xf32>
}
"""


def also_returning(text, value, type):
    """Of a text that is one function."""
    header, _, rest = text.partition(" {\n")
    signature, _, result = header.rpartition(" -> ")
    body, _, returned = rest.rpartition("return ")
    return f"{signature} -> ({result}, {type}) {{\n{body}return {returned.split()[0]}, {value} : {result}, {type}\n}}\n"


def attention(scores, *lines):
    """As a formula. `scores` may use the plain ones, `s`. The lines make the weights `p` of those, `w`."""
    own = ["s[i, j] = 0.25 * sum(q[i, d] * k[j, d])", f"w[i, j] = {scores}", *lines, "y[i, e] = sum(p[i, j] * v[j, e])"]
    return f"def f(q, k, v, mask): {'; '.join(own)}"


def reshaped_linear(second="%inferred"):
    """With dynamic extents, and a reshape whose sizes torch computes as i64."""
    flat, full = "tensor<?x5xf32>", "tensor<?x?x5xf32>"
    return f"""\
func.func @f(%x: tensor<?x?x4xf32>, %w: tensor<4x5xf32>, %bias: tensor<5xf32>, %other: i64) -> {full} {{
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %five = arith.constant 5 : i64
  %zero = arith.constant 0.0 : f32
  %batch = tensor.dim %x, %c0 : tensor<?x?x4xf32>
  %length = tensor.dim %x, %c1 : tensor<?x?x4xf32>
  %rows = tensor.collapse_shape %x [[0, 1], [2]] : tensor<?x?x4xf32> into tensor<?x4xf32>
  %count = arith.muli %batch, %length : index
  %e0 = tensor.empty(%count) : {flat}
  %zeros = linalg.fill ins(%zero : f32) outs(%e0 : {flat}) -> {flat}
  %flat = linalg.matmul ins(%rows, %w : tensor<?x4xf32>, tensor<4x5xf32>) outs(%zeros : {flat}) -> {flat}
  %first = arith.index_cast %batch : index to i64
  %all = arith.index_cast %count : index to i64
  %inferred = arith.divsi %all, %first : i64
  %shape = tensor.from_elements %first, {second}, %five : tensor<3xi64>
  %full = tensor.reshape %flat(%shape) : ({flat}, tensor<3xi64>) -> {full}
  %second = arith.index_cast {second} : i64 to index
  %e1 = tensor.empty(%batch, %second) : {full}
  %biases = linalg.broadcast ins(%bias : tensor<5xf32>) outs(%e1 : {full}) dimensions = [0, 1]
  %y = linalg.add ins(%full, %biases : {full}, {full}) outs(%e1 : {full}) -> {full}
  return %y : {full}
}}
"""


_VIEW = f"%view = tensor.expand_shape %sigmoid [[0, 1]] output_shape [2, 4] : {VECTOR} into tensor<2x4xf32>\n"
_FILLS_VIEW = """\
%zero = arith.constant 0.0 : f32
%zeros = linalg.fill ins(%zero : f32) outs(%view : tensor<2x4xf32>) -> tensor<2x4xf32>
"""
_LOOP = f"""\
%c0 = arith.constant 0 : index
%c1 = arith.constant 1 : index
%c3 = arith.constant 3 : index
%y = scf.for %i = %c0 to %c3 step %c1 iter_args(%last = %x) -> {VECTOR} {{
{indent(silu("%next", "%last"), "  ")}  scf.yield %next : {VECTOR}
}}
"""

# Composites among other ops, which must stay valid.
PLACES = {
    "a loop's body": function(_LOOP),
    "a name that is taken": SILU + "func.func private @silu_0()\n",
    "nested modules": f"module {{\nmodule @a {{\n{SILU}}}\nmodule @b {{\n{SILU}}}\n}}\n",
    "sizes in i64": reshaped_linear(),
    "a view that is returned": also_returning(LINEAR, "%rows", "tensor<6x4xf32>"),
    "a view that is dead": function(silu(between=_VIEW)),
    "a view that is a destination": also_returning(
        function(silu(between=_VIEW + _FILLS_VIEW)), "%zeros", "tensor<2x4xf32>"
    ),
}
