"""A library's functions and globals mean in the output what they meant in the library."""

import re

import pytest

from .libraries import ANY, MATMUL, MATRIX, SILU, SILU_KERNEL, VECTOR, T, defined, kernel, link, matmul

SCRATCH = 'memref.global "private" @scratch : memref<i32> = dense<0>\n'
READ_SCRATCH = "%g = memref.get_global @scratch : memref<i32>"


def definitions(text):
    return re.findall(r"(?m)^ *(?:func\.func|memref\.global) [^@]*@(\w+)", text)


def test_an_implementation_is_copied_once_with_what_it_needs(tmp_path):
    library = SCRATCH + SCRATCH.replace("scratch", "unneeded") + defined(READ_SCRATCH)
    text = link(tmp_path, library, MATMUL + matmul("tensor<3x3xf32>", "g") + matmul(name="h")).text
    assert sorted(definitions(text)) == ["f", "g", "h", "k", "matmul_0", "matmul_1", "scratch"]
    assert defined(READ_SCRATCH) in text


def test_an_implementation_is_not_linked_into_itself_through_a_helper_that_the_module_has_too(tmp_path):
    helper = matmul(ANY, "helper").replace("func.func", "func.func private")
    call = f"%0 = call @helper(%a, %b, %c) : ({ANY}, {ANY}, {ANY}) -> {ANY}"
    text = link(tmp_path, helper + defined(call, "%0"), helper).text
    assert defined(call.replace("@helper", "@helper_0"), "%0") in text
    assert helper.replace("@helper", "@helper_0") in text


def test_a_global_is_not_merged_with_an_equal_one_of_the_module(tmp_path):
    text = link(tmp_path, SCRATCH + defined(READ_SCRATCH), SCRATCH + MATMUL).text
    assert {"scratch", "scratch_0"} <= set(definitions(text))
    assert re.findall(r"get_global @(\w+)", text) == ["scratch_0"]


def test_the_kernels_of_a_composite_and_of_an_op_share_their_renamed_global(tmp_path):
    silu = kernel("silu", f"%x: {VECTOR}, %y: {VECTOR}", name="k_silu").rstrip() + f" {{\n{READ_SCRATCH}\nreturn\n}}\n"
    text = link(tmp_path, SCRATCH + silu + defined(READ_SCRATCH), SCRATCH + MATMUL + SILU).text
    assert re.findall(r"get_global @(\w+)", text) == ["scratch_0", "scratch_0"]


def test_an_external_global_that_the_module_declares_too_is_shared(tmp_path):
    external = "memref.global @scratch : memref<i32>\n"
    text = link(tmp_path, external + defined(READ_SCRATCH), external + MATMUL).text
    assert sorted(definitions(text)) == ["f", "k", "matmul_0", "scratch"]


def test_new_functions_avoid_the_names_of_the_library(tmp_path):
    small, large = (", ".join([f"memref<{n}x{n}xf32>"] * 3) for n in (2, 3))
    library = kernel(arguments=small, name="matmul_0") + kernel(arguments=large, name="matmul_1")
    result = link(
        tmp_path, library + SILU_KERNEL.replace("k_silu", "silu_0"), MATMUL + matmul("tensor<3x3xf32>", "h") + SILU
    )
    assert {each.implementation for each in result.report.links} == {"matmul_0", "matmul_1", "silu_0"}
    assert len(definitions(result.text)) == len(set(definitions(result.text))) == 9


def test_aliases_are_spelled_out(tmp_path):
    library = "!f = f32\n#global = @scratch\n" + SCRATCH + kernel(more=", reads = #global").replace("f32", "!f")
    text = link(tmp_path, library, "!f = i8\n" + MATMUL).text
    assert kernel(more=", reads = @scratch") in text
    assert SCRATCH in text


def test_distinct_attributes_stay_distinct(tmp_path):
    text = MATMUL.replace(f"-> {T} {{", f"-> {T} attributes {{id = distinct[0]<unit>}} {{", 1)
    linked = link(tmp_path, kernel(more=", id = distinct[0]<unit>"), text).text
    assert re.findall(r"distinct\[(\d)", linked) == ["0", "1"]


@pytest.mark.parametrize("strip_comments", [False, True])
def test_comments_come_along_unless_they_are_stripped(tmp_path, strip_comments):
    text = link(tmp_path, "// first\n// second\n" + defined("// within"), strip_comments=strip_comments).text
    assert re.findall(r"// (\w+)", text) == ([] if strip_comments else ["first", "second", "within"])


def test_a_banner_of_the_library_does_not_split_the_output(tmp_path):
    text = link(tmp_path, "\n// ---------- BLAS ----------\n" + kernel(), f"{MATMUL}// -----\n{MATMUL}").text
    assert [definitions(part) for part in text.split("// -----")] == [["f", "k", "matmul_0"], ["f", "k", "matmul_1"]]


def test_a_trailing_comment_swallows_nothing(tmp_path):
    text = link(tmp_path, SILU_KERNEL.rstrip() + " // in C\n", f"module {{\n{SILU.rstrip()} }}\n").text
    assert re.search(r"// in C\n\s*}\n$", text)


def test_an_implementation_is_unused_though_its_name_starts_that_of_a_used_one(tmp_path):
    library = kernel(arguments="memref<3x3xf32>, " * 2 + MATRIX, name="gemm") + kernel(name="gemm_any")
    (warning,) = link(tmp_path, library).report.warnings
    assert (warning.line, warning.message) == (1, "nothing used @gemm, which implements linalg.matmul")


def test_the_call_of_a_kernel_has_the_location_of_the_op(tmp_path):
    text = MATMUL.replace(f"-> {T}\n", f'-> {T} loc("product")\n') + SILU.replace(
        f"}} -> {T}", f'}} -> {T} loc("gate")'
    )
    linked = link(tmp_path, kernel() + SILU_KERNEL, text).text
    assert re.findall(r'call @(k\w*)\(.* loc\("(\w+)"\)', linked) == [("k", "product"), ("k_silu", "gate")]
