"""Which implementation is called, and why none is."""

import pytest

from ..manual import page
from .libraries import ANY, MATMUL, MATRICES, MATRIX, SILU, SILU_KERNEL, VECTOR, T, kernel, link, matmul

LAYER = page("examples/offload/layer.mlir")
HEADS = "memref<?x?x?x?xf32>"
ATTENTION = f"{HEADS}, {HEADS}, {HEADS}, memref<?x?x?xf32>, f32, {HEADS}"
TRANSPOSED = "[affine_map<(m, n, k) -> (m, k)>, affine_map<(m, n, k) -> (n, k)>, affine_map<(m, n, k) -> (m, n)>]"
STATIC = ", ".join(["memref<3x3xf32>"] * 3)
ON_BUFFERS = f"""func.func @f(%a: {MATRIX}, %c: {MATRIX}) {{
  linalg.matmul ins(%a, %a : {MATRIX}, {MATRIX}) outs(%c : {MATRIX})
  return
}}"""
ASSERTING = f"""func.func @f(%a: {T}, %c: tensor<2xf32>) -> tensor<2xf32> {{
  %0 = linalg.reduce ins(%a : {T}) outs(%c : tensor<2xf32>) dimensions = [1] (%x: f32, %sum: f32) {{
    %ordered = arith.cmpf ord, %x, %x : f32
    cf.assert %ordered, "no NaN"
    %next = arith.addf %x, %sum : f32
    linalg.yield %next : f32
  }}
  return %0 : tensor<2xf32>
}}"""
CARRIED = f"""func.func @f(%a: {ANY}, %n: index) -> {ANY} {{
  %0 = scf.for %i = %n to %n step %n iter_args(%sum = %a) -> {ANY} {{
    %1 = linalg.matmul ins(%a, %a : {ANY}, {ANY}) outs(%sum : {ANY}) -> {ANY}
    scf.yield %1 : {ANY}
  }}
  return %0 : {ANY}
}}"""
SUM = kernel("linalg.reduce", f"{MATRIX}, {VECTOR}", ', dimensions = [1], combiner = "arith.addf"')
GPU = "gpu.module @kernels {\n}\n" + kernel(more=", launches = @kernels")
EXTERNAL = "memref.global @f : memref<4xf32>\n" + kernel(more=", reads = @f")
FALSE_TAG = SILU.replace(
    f"-> {T} {{", f'-> {T} attributes {{composite.name = "silu", composite.layout = "ii->ii"}} {{', 1
)


def layer_norm(eps):
    return kernel("layer_norm", f"{MATRIX}, {VECTOR}, {VECTOR}, {eps}, {MATRIX}")


def linear(layout, name="k"):
    return kernel("linear", f"{MATRIX}, {MATRIX}, {VECTOR}, {MATRIX}", f', composite.layout = "{layout}"', name)


MISFITS = [
    (kernel(arguments=MATRICES.replace("f32", "f64")), MATMUL, "element-type", "@k takes f64 for input 1, not f32"),
    (SILU_KERNEL.replace("f32", "f64"), SILU, "element-type", "@k_silu takes f64 for x, not f32"),
    (kernel(arguments=STATIC), MATMUL, "shape", "@k takes memref<3x3xf32> for input 1, not tensor<2x2xf32>"),
    (kernel(arguments=STATIC), matmul(ANY), "shape", "not tensor<?x?xf32>"),
    (kernel(arguments=MATRICES.replace("f32", "f32, strided<[8, 1]>")), MATMUL, "shape", "which a row-major"),
    (kernel(), CARRIED, "shape", "cannot write in place to the tensor<?x?xf32> that a loop carries"),
    (kernel(more=f", indexing_maps = {TRANSPOSED}"), MATMUL, "attributes", "@k has indexing_maps = "),
    (kernel(), matmul(attributes='{callee = "x"} '), "attributes", "'callee' would mean something else on a call"),
    (kernel(), ON_BUFFERS, "operands", "only an op on tensors"),
    (SUM, ASSERTING, "payload", "its payload asserts"),
    (kernel(name="f"), MATMUL, "symbol", "needs the name @f, which this module has for something else"),
    (EXTERNAL, MATMUL, "symbol", "@k needs the name @f"),
    (GPU, MATMUL, "symbol", "this module is no gpu.container_module"),
    (SILU_KERNEL, FALSE_TAG.replace("arith.divf", "arith.mulf"), "tag", "its tag cannot be proved"),
    (layer_norm("f16"), LAYER, "constant", "@k takes eps as f16, which cannot hold"),
    (layer_norm("bf16"), LAYER, "constant", "@k takes eps as bf16, which cannot hold"),
    (
        kernel("masked_attention", ATTENTION, ', composite.layout = "bihd,bjhd,bjhe,bij->bihe"'),
        *(LAYER, "guards", "@k does not list the guard masked-rows"),
    ),
]


@pytest.mark.parametrize(("library", "text", "code", "message"), MISFITS, ids=[each[3] for each in MISFITS])
def test_what_does_not_fit_stays_with_a_reason(tmp_path, library, text, code, message):
    result = link(tmp_path, library, text)
    ((implementation, reason),) = {(each.implementation, each.reason) for each in result.report.links}
    assert (implementation, reason.code) == (None, code)
    assert message in reason.message
    assert "composite.implements" not in result.text


def test_the_reason_names_the_nearest_implementation(tmp_path):
    library = kernel(arguments=MATRICES.replace("f32", "f64"), name="far") + kernel(arguments=STATIC, name="near")
    (entry,) = link(tmp_path, library).report.links
    assert entry.reason.message.startswith("@near ")


def test_the_implementation_that_copies_least_wins(tmp_path):
    result = link(tmp_path, linear("mk,kn,n->mn", "copying") + linear("mk,nk,n->mn", "direct"), LAYER)
    assert {each.implementation for each in result.report.links} == {"direct"}
    assert [each.message for each in result.report.warnings] == ["nothing used @copying, which implements linear"]


def test_an_adapter_holds_no_op_that_is_skipped(tmp_path):
    result = link(tmp_path, linear("mk,kn,n->mn"), LAYER, skip="transpose")
    assert {each.reason for each in result.report.links} == {
        ("filtered", "@k needs a linalg.transpose, which --skip 'transpose' rules out")
    }


def test_a_wider_constant_fits(tmp_path):
    assert {each.implementation for each in link(tmp_path, layer_norm("f64"), LAYER).report.links} == {"k"}


def test_an_op_of_another_name_fits_if_it_computes_the_same(tmp_path):
    text = MATMUL.replace("linalg.matmul", "linalg.elementwise <add>")
    (entry,) = link(tmp_path, kernel("linalg.sub", name="sub") + kernel("linalg.add"), text, target=24).report.links
    assert (entry.name, entry.implementation) == ("linalg.elementwise", "k")


@pytest.mark.parametrize(
    ("type", "arguments", "copies"),
    [
        (T, MATRICES, 0),
        (ANY, MATRICES, 3),
        (ANY, MATRICES.replace("f32", "f32, strided<[?, ?], offset: ?>"), 1),  # only the init
    ],
)
def test_only_an_operand_that_may_hide_gaps_is_copied_by_element(tmp_path, type, arguments, copies):
    assert link(tmp_path, kernel(arguments=arguments), matmul(type)).text.count("linalg.copy") == copies


def test_a_second_run_leaves_the_function_of_a_linked_op_in_any_mode(tmp_path):
    result = link(
        tmp_path, kernel(), matmul(ANY), emit="generic", sources="named", only="generic,copy", skip="*<no-added>"
    )
    assert "call @k(" in result.text
