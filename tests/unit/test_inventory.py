"""What `inventory` counts."""

import pytest

from linalg_specialize import specialize

from .libraries import ANY, MATMUL, SILU, SILU_KERNEL, T, kernel, link, matmul

M = "memref<2x2xf32>"
PRODUCT = f"linalg.matmul ins(%a, %a : {M}, {M}) outs(%a : {M})"
CONSTANTS = "".join(f"%c{each} = arith.constant {each} : index\n" for each in (0, 1, 4))


def kernels(text, **options):
    return specialize(text, target=22, inventory=True, **options).report.kernels


def function(body, name="@f"):
    return f"func.func {name}(%a: {M}, %n: index) {{\n{CONSTANTS}{body}\nreturn\n}}\n"


def call(name):
    return f"func.call {name}(%a, %n) : ({M}, index) -> ()\n"


def test_equal_kernels_are_one_and_the_heaviest_is_first():
    found = kernels(MATMUL + matmul(ANY, "dynamic") + matmul("tensor<3x3xf32>", "large") + matmul(name="again"))
    assert [(each.count, each.flops, each.bytes) for each in found] == [(1, 54, 108), (2, 16, 48), (1, None, None)]


def test_the_report_lists_them_only_when_asked():
    assert "kernels" not in specialize(MATMUL).report.to_json()
    assert specialize(MATMUL, inventory=True).report.to_json()["kernels"] == [
        {"name": "linalg.matmul", "kind": "named", "operands": [T] * 3, "count": 1, "linked": False}
        | {"flops": 16, "bytes": 48, "layout": None, "count_is_guess": False}
    ]


def test_linking_changes_no_figure(tmp_path):
    before = kernels(MATMUL + SILU, outline="silu")
    after = link(tmp_path, kernel() + SILU_KERNEL, MATMUL + SILU, inventory=True).report.kernels
    assert {(each.name, each.kind) for each in before} == {("linalg.matmul", "named"), ("silu", "composite")}
    assert list(after) == [each._replace(linked=True) for each in before]


@pytest.mark.parametrize(
    ("loop", "count"),
    [
        ("scf.for %i = %c0 to %c4 step %c1 { BODY }", 4),
        ("scf.parallel (%i, %j) = (%c0, %c1) to (%c4, %c4) step (%c1, %c1) { BODY }", 12),
        ("scf.forall (%i) in (%c4) { BODY }", 4),
        ("scf.forall (%i, %j) = (0, 0) to (4, 3) step (1, 2) { BODY }", 8),
        ("affine.for %i = %c0 to %c4 { affine.for %j = 0 to 0x10 step 2 { BODY } }", 32),
        ("affine.parallel (%i) = (0) to (4) { BODY }", 4),
        (
            '"scf.for"(%c0, %c4, %c1) ({ ^bb0(%i: index): BODY "scf.yield"() : () -> () }) '
            ": (index, index, index) -> ()",
            4,
        ),
        (
            '"affine.for"() <{lowerBoundMap = affine_map<() -> (0)>, operandSegmentSizes = array<i32: 0, 0, 0>, '
            "step = 2 : index, upperBoundMap = affine_map<() -> (8)>}> "
            '({ ^bb0(%i: index): BODY "affine.yield"() : () -> () }) : () -> ()',
            4,
        ),
    ],
)
def test_a_loop_with_constant_bounds_is_counted(loop, count):
    (found,) = kernels(function(loop.replace("BODY", f"\n{PRODUCT}\n")))
    assert (found.count, found.count_is_guess) == (count, False)


@pytest.mark.parametrize(
    "text",
    [
        function(f"scf.for %i = %c0 to %n step %c1 {{ {PRODUCT} }}"),
        function(f"affine.for %i = 0 to %n {{ {call('@g')} }}") + function(PRODUCT, "private @g"),
        function(
            f"scf.while : () -> () {{\n{PRODUCT}\n%t = arith.constant true\nscf.condition(%t) }} do {{ scf.yield }}"
        ),
        function(f"{PRODUCT}\n{call('@f')}"),
    ],
    ids=["for", "called in a loop", "while", "recursion"],
)
def test_any_other_loop_counts_once_and_says_so(text):
    (found,) = kernels(text)
    assert (found.count, found.count_is_guess) == (1, True)


def test_runs_are_counted_through_calls_and_a_dead_function_has_none():
    main = function(f"affine.for %i = 0 to 3 {{ {call('@g')} }}\n{call('@g')}")
    (found,) = kernels(main + function(PRODUCT, "private @g") + function(PRODUCT, "private @dead"))
    assert found.count == 4


@pytest.mark.parametrize(
    ("op", "type", "flops", "size"),
    [
        ("linalg.copy", "tensor<8x!foo.bar>", 0, None),
        ("linalg.softmax dimension(0)", "tensor<8xf16>", 40, 32),
    ],
)
def test_the_work_of_an_op(op, type, flops, size):
    text = f"func.func @f(%a: {type}) {{\n%0 = {op} ins(%a : {type}) outs(%a : {type}) -> {type}\nreturn\n}}"
    (found,) = specialize(text, target=19, inventory=True).report.kernels
    assert (found.flops, found.bytes) == (flops, size)


def test_each_lane_of_a_vector_counts():
    text = SILU.replace("f32", "vector<4xf32>").replace("1.0", "dense<1.0>")
    (scalar,), (found,) = kernels(SILU), kernels(text)
    assert (found.flops, found.bytes) == (4 * scalar.flops, 4 * scalar.bytes)


def test_a_pack_is_listed():
    packed = "tensor<1x1x2x2xf32>"
    pack = f"%0 = linalg.pack %a inner_dims_pos = [0, 1] inner_tiles = [2, 2] into %b : {T} -> {packed}"
    (found,) = kernels(f"func.func @f(%a: {T}, %b: {packed}) {{\n{pack}\nreturn\n}}")
    assert (found.name, found.flops, found.bytes) == ("linalg.pack", 0, 32)
