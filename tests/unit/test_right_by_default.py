"""What must hold beyond the elements of one op: the order of sums, other releases, attributes, and uses in doubt."""

import pytest

from linalg_specialize import compare, specialize

from .programs import program


def entry(text, **options):
    result = specialize(text, verify=True, **options)
    assert specialize(result.text, **options).text == result.text
    return result.report.ops[-1]


def batched_sum(element, multiply, add, kind="tensor"):
    """As linalg.batch_reduce_matmul, but for the order of its two reduction loops."""
    arguments = f"a b: {kind}<2x2x2x{element}>; o: {kind}<2x2x{element}>"
    op = f"o[i, j] <- {add}(out, {multiply}(a[Y, i, X], b[Y, X, j]))"
    return program(arguments, f"r = {op}" if kind == "tensor" else op)


def test_a_float_sum_keeps_its_order():
    text = batched_sum("f32", "mulf", "addf")
    assert entry(text, emit="best").emitted == ("linalg.contract",)
    assert "linalg.transpose" in entry(text).emitted
    reordered = entry(text, fastmath="reassoc")
    assert (reordered.emitted, reordered.fastmath) == (("linalg.batch_reduce_matmul",), ("reassoc",))


def test_the_reason_names_the_flag_where_no_op_keeps_the_order():
    reason = entry(batched_sum("f32", "mulf", "addf", "memref")).reason
    assert reason.code == "reduction-order" and "--fastmath reassoc" in reason.message


def test_a_reduction_that_is_exact_in_any_order_needs_no_flag():
    op = entry(batched_sum("i32", "muli", "addi"))
    assert (op.emitted, op.notes) == (("linalg.batch_reduce_matmul",), ())


def test_with_no_target_no_release_reads_the_output_differently():
    op = 'r = o[b, i, j] <- addi(out, muli(extui(x[b, i, K], "i32"), extui(y[b, K, j], "i32")))'
    text = program("x y: tensor<3x2x2xi8>; o: tensor<3x2x2xi32>", op)
    assert "linalg.batch_matmul {cast" in specialize(text, target=23).text
    # Releases 19 and 20 would ignore the cast, but they reject the maps.
    assert "linalg.batch_matmul indexing_maps" in specialize(text).text and entry(text).added_ops == 0


def test_with_no_target_a_convolution_sums_in_one_order_in_all_releases():
    op = "o[a, b, c, d, e] <- addf(out, mulf(x[a, W, c + X, d + Y, e + Z], y[b, W, X, Y, Z]))"
    text = program("x: memref<2x2x3x3x3xf32>; y o: memref<2x2x2x2x2xf32>", op)
    assert entry(text, target=23).result == entry(text, fastmath="reassoc").result == "linalg.conv_3d_ncdhw_fcdhw"
    assert entry(text).result is None


@pytest.mark.parametrize(
    ("attribute", "moves"),
    [
        *((each, False) for each in ("config = #mine.tiles<[0, 8, 16]>", "tiles = [1, 2, 3]", "nested = {a = [1]}")),
        *((each, True) for each in ("marked", 'name = "x"', "count = 3 : i32", "fast = true", "callee = @f")),
    ],
)
def test_an_attribute_that_may_count_loops_stays_with_its_loops(attribute, moves):
    def with_attribute(op):
        return program("x y o: tensor<4x4xf32>", op).replace(") {\n^bb0", f") attrs = {{{attribute}}} {{\n^bb0")

    renumbered = with_attribute("r = o[i, j] <- addf(out, mulf(x[i, A], y[A, j]))")
    assert (entry(renumbered).result or entry(renumbered).reason.code) == (
        "linalg.matmul" if moves else "loop-attribute"
    )
    assert entry(renumbered, emit="best").result == ("linalg.matmul" if moves else "linalg.contract")
    assert entry(with_attribute("r = o[i, j] <- addf(out, mulf(x[i, K], y[K, j]))")).result == "linalg.matmul"


TWO_RESULTS = (
    program("x o: tensor<4xf32>", "a, b = o[i], o[i] <- exp(x[i]), negf(x[i])")
    .split("\n", 1)[1]
    .rpartition("return")[0]
)
USE = '"mine.use"({}) : (tensor<4xf32>) -> ()\n'


def test_a_use_after_a_dashed_comment_counts():
    text = TWO_RESULTS + USE.format("%a") + "// ---------- later ----------\n" + USE.format("%b")
    assert entry(text).reason.code == "several-results"


def test_a_name_that_is_defined_again_after_a_split_marker_is_another_value():
    part = TWO_RESULTS + USE
    ops = specialize(part.replace("({})", "(%a)") + "// -----\n" + part.replace("({})", "(%b)")).report.ops
    assert [op.result for op in ops] == ["linalg.exp", "linalg.negf"]


def test_a_loop_header_that_looks_like_an_op_hides_no_use():
    loop = "affine.for %b = max affine_map<() -> (0, 1)>() to 8 {\n}\n"
    uses, definition = f"^use:\n{loop}{USE.format('%b')}return\n", f"^def:\n{TWO_RESULTS}{USE.format('%a')}"
    text = f"func.func @f() {{\ncf.br ^def\n{uses}{definition}cf.br ^use\n}}"
    assert entry(text).reason.code == "several-results"


def test_a_hoisted_op_loses_a_flag_that_the_target_lacks():
    text = program("v: i8; x: tensor<4xf32>", 'r = x[i] <- addf(x[i], uitofp(v, "f32", then="nneg"))')
    assert ["nneg" in specialize(text, target=target, verify=True).text for target in (22, 23)] == [False, True]


def test_a_hoisted_complex_constant_is_read_back():
    text = program("x: tensor<4xf32>", 'r = x[i] <- addf(x[i], f32("1.0"))').replace("f32", "complex<f32>")
    text = text.replace("arith.constant 1.0", "complex.constant [1.0 : f32, 2.0 : f32]").replace(
        "arith.addf", "complex.add"
    )
    assert entry(text).result == "linalg.add"


def test_a_huge_splat_in_hex_is_not_spelled_out():
    type = "tensor<1000000x1000000x1000000xf32>"
    text = program(
        f"x: {type}",
        f'%c = arith.constant dense<"0x0000803F"> : {type}',
        "r = x[i, j, k] <- divf(c[i, j, k], x[i, j, k])",
    )
    assert entry(text).result == "linalg.reciprocal"


def test_removing_an_op_changes_nothing_that_a_later_region_binds():
    T = "tensor<4x4xf32>"
    lines = ["vector.print %v : f32", "t = o[i, j] <- x[j, i]", "mine.region {", "vector.print %v : f32", "}"]
    text = program(f"x o: {T}; v: f32", *lines, "r = o[i, j] <- addf(out, mulf(t[i, K], x[K, j]))")
    assert "transpose" not in specialize(text, raise_=True, verify=True).text


FUNCTION = program("x y: tensor<4xf32>", "r = x[i] <- subf(x[i], y[i])")
ELIDED = [f"%{name} = arith.constant dense_resource<__elided__> : tensor<4xf32>" for name in "xy"]
SUMS = [
    "p = z[()] <- addf(out, x[I, J])",
    "%f = tensor.collapse_shape %x [[0, 1]] : tensor<2x2xf32> into tensor<4xf32>",
]
CHECK = ["scf.if %p {", "func.call @exit() : () -> ()", "}"]
ADD = "r = x[i] <- addf(x[i], y[i])"
UNEQUAL = {
    "visibility": (FUNCTION, FUNCTION.replace("@f", "private @f")),
    "an attribute of a function": (FUNCTION, FUNCTION.replace(") {", ") attributes {llvm.emit_c_interface} {", 1)),
    "an attribute of an argument": (FUNCTION, FUNCTION.replace(", %y", " {bufferization.writable = true}, %y", 1)),
    "an attribute of a module": (
        f"module attributes {{a = 1}} {{{FUNCTION}}}",
        f"module attributes {{a = 2}} {{{FUNCTION}}}",
    ),
    "an undefined value": (FUNCTION, FUNCTION.replace("return", "%u = arith.negf %nope : f32\nreturn")),
    "swapped weights that are elided": tuple(
        program("o: tensor<4xf32>", *ELIDED, f"r = o[i] <- subf({a}[i], {b}[i])") for a, b in ("xy", "yx")
    ),
    "a global with an attribute called func": tuple(
        f'"memref.global"() {{func = "f", initial_value = dense<{n}> : tensor<1xi8>, z = {{}}}} : () -> ()\n{FUNCTION}'
        for n in "12"
    ),
    "a name in quotes": tuple(
        "".join(
            f'"func.func"() <{{function_type = () -> i1, "sym_name" = "{name}"}}> ({{\n'
            f"%c = arith.constant {value}\nfunc.return %c : i1\n}}) : () -> ()\n"
            for name, value in zip(names, ("true", "false"))
        )
        for names in ("ab", "ba")
    ),
    "a value across a dashed comment": tuple(
        f"{FUNCTION}%c = arith.constant {n} : i32\n// ------\nvector.print %c : i32\n" for n in "12"
    ),
    "an op above the check of its extents": (
        program("x y: tensor<?xf32>; p: i1", *CHECK, ADD),
        program("x y: tensor<?xf32>; p: i1", ADD, *CHECK),
    ),
    "one loop, beside two over the same elements": tuple(
        program(
            "x: tensor<2x2xf32>; z: tensor<f32>", *SUMS, f"q = z[()] <- addf(out, {read})", "r = z[()] <- negf(p[()])"
        )
        for read in ("f[I]", "x[J, I]")
    ),
}


@pytest.mark.parametrize("name", UNEQUAL)
def test_what_a_caller_can_tell_apart_is_not_proved(name):
    first, second = UNEQUAL[name]
    assert compare(first, first)
    assert not compare(first, second)


def test_attributes_may_come_in_any_order():
    first, second = (
        FUNCTION.replace(") {", f") attributes {{{each}}} {{", 1) for each in ("a, b = 1.0", "b = 1.000e+00 : f64, a")
    )
    assert compare(first, second)


@pytest.mark.parametrize("text", ["", "hello", "func.func private @f()"])
def test_texts_with_no_function_are_not_proved(text):
    (verdict,) = compare(text, text).verdicts
    assert not verdict.proved and "neither text defines a function" in str(verdict)
