"""Small libraries, and the programs that they are linked into."""

from pathlib import Path

from linalg_specialize import specialize

T, ANY = "tensor<2x2xf32>", "tensor<?x?xf32>"
MATRIX, VECTOR = "memref<?x?xf32>", "memref<?xf32>"
MATRICES = ", ".join([MATRIX] * 3)


def matmul(type=T, name="f", attributes=""):
    return f"""func.func @{name}(%a: {type}, %b: {type}, %c: {type}) -> {type} {{
  %0 = linalg.matmul {attributes}ins(%a, %b : {type}, {type}) outs(%c : {type}) -> {type}
  return %0 : {type}
}}
"""


def kernel(implements="linalg.matmul", arguments=MATRICES, more="", name="k"):
    """The declaration of a C kernel."""
    return f'func.func private @{name}({arguments}) attributes {{composite.implements = "{implements}"{more}}}\n'


def defined(body="", returned="%c", name="k"):
    """An implementation of matmul on tensors."""
    return f"""func.func private @{name}(%a: {ANY}, %b: {ANY}, %c: {ANY}) -> {ANY}
    attributes {{composite.implements = "linalg.matmul"}} {{
  {body}
  return {returned} : {ANY}
}}
"""


MATMUL = matmul()
SILU_KERNEL = kernel("silu", f"{VECTOR}, {VECTOR}", name="k_silu")
SILU = f"""func.func @g(%x: {T}) -> {T} {{
  %one = arith.constant 1.0 : f32
  %empty = tensor.empty() : {T}
  %0 = linalg.generic {{indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i, j)>],
      iterator_types = ["parallel", "parallel"]}} ins(%x : {T}) outs(%empty : {T}) {{
  ^bb0(%in: f32, %out: f32):
    %negated = arith.negf %in : f32
    %power = math.exp %negated : f32
    %sum = arith.addf %power, %one : f32
    %quotient = arith.divf %in, %sum : f32
    linalg.yield %quotient : f32
  }} -> {T}
  return %0 : {T}
}}
"""


def link(folder: Path, library: str, text: str = MATMUL, **options):
    """Checks that --verify passes, and that a second run changes nothing and uses the same implementations."""
    path = folder / "library.mlir"
    path.write_text(library)
    options = {"target": 22, "link": path} | options
    result = specialize(text, verify=True, **options)
    again = specialize(result.text, **options)
    assert (again.text, again.report.warnings) == (result.text, result.report.warnings)
    return result
