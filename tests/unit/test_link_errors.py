"""A bad library is an error at the place that is wrong."""

import pytest

from linalg_specialize import SpecializeError, specialize

from .libraries import ANY, MATMUL, MATRICES, MATRIX, VECTOR, defined, kernel

LINEAR = f"{MATRIX}, {MATRIX}, {VECTOR}, {MATRIX}"
MAPS = "[affine_map<(m, n, k) -> (m, k)>, affine_map<(m, n, k) -> (n, k)>, affine_map<(m, n, k) -> (m, n)>]"
OLD_MAP = f"%0 = linalg.map ins(%a : {ANY}) outs(%c : {ANY}) (%x: f32) {{ linalg.yield %x : f32 }}"
FILLED_LATER = "util.global private @w : i32\n" + defined("%w = util.global.load @w : i32")
FILLED_LATER += "util.initializer {\n  %0 = arith.constant 1 : i32\n  util.global.store %0, @w : i32\n  util.return\n}"

# The library, the text at which the error points, and part of its message.
ERRORS = [
    (MATMUL, "func.func", "no function of this library has the attribute composite.implements"),
    (kernel("glue"), '"glue"', "unknown name 'glue'"),
    (kernel().replace('"linalg.matmul"', "@gelu"), "@gelu", "expected the name of a composite or of a named op"),
    (kernel("linalg.generic"), '"linalg.generic"', "linalg.generic"),
    (kernel("gelu"), '"gelu"', "this one has 3 argument(s)"),
    (kernel("gelu", f"{MATRIX}, {VECTOR}"), MATRIX, "has the axes 'i'"),
    (kernel(arguments=f"{VECTOR}, {MATRIX}, {MATRIX}"), '"linalg.matmul"', "these arguments do not fit linalg.matmul"),
    (kernel(arguments=f"{ANY}, {MATRIX}, {MATRIX}"), '"linalg.matmul"', "takes tensors and returns one"),
    (kernel("linear", LINEAR, ', composite.layout = "mk,kn->mn"'), '"mk,', "has a word for each tensor"),
    (kernel("linear", LINEAR, ', composite.layout = "mk,kn,m->mn"'), '"mk,', "has the letter 'm'"),
    (kernel("linear", LINEAR, ', layout = "mk,nk,n->mn"'), '"mk,', "must be written 'composite.layout'"),
    (kernel("linear", LINEAR, ', composite.guards = "nan"'), '"nan"', "unknown guard 'nan'"),
    (kernel("layer_norm", f"{MATRIX}, {VECTOR}, {VECTOR}, i32, {MATRIX}"), "i32", "must be a float"),
    (kernel("linalg.reduce", f"{MATRIX}, {VECTOR}", ", dimensions = [1]"), '"linalg.reduce"', "state its 'combiner'"),
    (kernel("linalg.conv_2d", MATRICES, ", strides = [2, 2]"), "[2, 2]", "has no 'strides'"),
    (kernel("linalg.matvec", f"{MATRIX}, {VECTOR}, {VECTOR}", f", indexing_maps = {MAPS}"), "[aff", "'indexing_maps'"),
    (kernel("linalg.dot", f"{VECTOR}, {VECTOR}, memref<f32>", ', cast = "cast_unsigned"'), '"cast_', "has no 'cast'"),
    (kernel().replace("private ", ""), "func.func", "MLIR wants it declared private"),
    (kernel() + kernel(), "func.func", "@k is defined twice"),
    (defined("%t = memref.get_global @t : memref<2xf32>"), "@t", "neither defines nor declares @t"),
    (defined("func.call @helper() : () -> ()"), "@helper", "neither defines nor declares @helper"),
    (defined(returned="%nowhere"), "return", "%nowhere is not defined"),
    (defined("%t = arith.constant #lost"), "#lost", "undefined alias #lost"),
    (FILLED_LATER, "util.initializer", "an initializer cannot be copied along"),
    (defined(OLD_MAP), "linalg.map", "must be written for the target: this linalg.map does not fit LLVM 22"),
]


def error_of(folder, library, **options):
    (folder / "library.mlir").write_text(library)
    with pytest.raises(SpecializeError) as raised:
        specialize(MATMUL, link=folder / "library.mlir", **options)
    return raised.value


@pytest.mark.parametrize(("library", "place", "message"), ERRORS, ids=[each[2] for each in ERRORS])
def test_the_error_is_located(tmp_path, library, place, message):
    error = error_of(tmp_path, library, target=22)
    assert message in error.message
    assert error.path == str(tmp_path / "library.mlir")
    assert library.splitlines()[error.line - 1][error.column - 1 :].startswith(place)


@pytest.mark.parametrize("retarget", [False, True])
def test_a_library_is_never_copied_in_a_newer_spelling(tmp_path, retarget):
    body = f"%0 = linalg.matmul indexing_maps = {MAPS} ins(%a, %b : {ANY}, {ANY}) outs(%c : {ANY}) -> {ANY}"
    assert "does not fit LLVM 19" in error_of(tmp_path, defined(body), target=19, retarget=retarget).message


def test_what_no_implementation_needs_may_be_in_any_spelling(tmp_path):
    other = f"func.func @other(%a: {ANY}, %c: {ANY}) {{\n  {OLD_MAP}\n  return\n}}\n"
    (tmp_path / "library.mlir").write_text(other + kernel())
    assert "call @k(" in specialize(MATMUL, link=tmp_path / "library.mlir", target=22).text


def test_a_missing_library_is_named(tmp_path):
    with pytest.raises(SpecializeError, match=r"cannot read the library '.*lost\.mlir'"):
        specialize(MATMUL, link=tmp_path / "lost.mlir")
