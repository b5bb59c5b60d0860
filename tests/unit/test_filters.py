"""Variants and element types in `only` and `skip`."""

import pytest

from linalg_specialize import SpecializeError, specialize

from .variants import OPS


def rewritten(**options):
    report = specialize("".join(OPS.values()), **options).report
    return {name for name, op in zip(OPS, report.ops, strict=True) if op.result}


@pytest.mark.parametrize("target", [23, 24])
@pytest.mark.parametrize(
    ("pattern", "named"),
    [
        ("copy", {"copy", "widen", "mask"}),
        ("linalg.copy<cast>", {"widen", "mask"}),
        ("copy<no-cast>", {"copy"}),
        ("*<cast>", {"widen", "mask", "int8"}),
        ("*<cast,from=i1>", {"mask"}),
        ("*<from=i1>", {"mask", "select"}),
        ("*<to=f64>, *<unsigned>", {"widen", "mask"}),
        ("matmul<maps>", {"transposed"}),
        ("*<select>", {"select"}),
        ("*<ex*, no-dynamic>", {"exp"}),
        ("*<dynamic>", {"dynamic exp"}),
        ("*<rank=2>", {"matmul", "transposed", "int8"}),
    ],
)
def test_variants(pattern, named, target):
    assert rewritten(only=pattern, target=target) == named
    assert rewritten(skip=pattern, target=target) == set(OPS) - named


def test_a_kind_of_elementwise():
    assert rewritten(skip="elementwise<select>", target=24) == set(OPS) - {"select"}


@pytest.mark.parametrize(("attribute", "variant"), [("strides", "strided"), ("dilations", "dilated")])
def test_windows(attribute, variant):
    def becomes(step, pattern):
        pool = f"""linalg.pooling_nwc_sum {{{attribute} = dense<{step}> : tensor<1xi64>}}
            ins(%a, %w : memref<1x?x2xf32>, memref<3xi8>) outs(%o : memref<1x4x2xf32>)"""
        return specialize(specialize(pool, emit="generic").text, only=pattern).report.ops[0].result

    assert becomes(2, f"pooling*<{variant},no-cast>") == "linalg.pooling_nwc_sum"
    assert becomes(1, f"pooling*<{variant}>") is None


def test_an_added_op_is_told_from_the_same_op_as_a_whole_rewrite():
    def on_tensors(name, body):
        return f"""%{name} = linalg.generic {{iterator_types = ["parallel", "parallel"],
            indexing_maps = [affine_map<(i, j) -> (j, i)>, affine_map<(i, j) -> (i, j)>]}}
            ins(%a : tensor<2x3xf32>) outs(%b : tensor<3x2xf32>) {{
        ^bb0(%x: f32, %out: f32):
          {body}
        }} -> tensor<3x2xf32>
        """

    turned = on_tensors("turned", "linalg.yield %x : f32")
    turned_exp = on_tensors("exp", "%r = math.exp %x : f32 linalg.yield %r : f32")

    def emitted(**options):
        return [op.emitted for op in specialize(turned + turned_exp, **options).report.ops]

    alone, helped = ("linalg.transpose",), ("linalg.transpose", "linalg.exp")
    assert emitted() == [alone, helped]
    assert emitted(skip="transpose<added>") == [alone, ()]
    assert emitted(skip="transpose<no-added>") == [(), helped]
    assert emitted(only="exp,*<added>") == [(), helped]
    reason = specialize(turned_exp, skip="transpose<added>").report.ops[0].reason
    assert reason.message == "it needs linalg.transpose, which --skip 'transpose<added>' rules out"


def test_only_allows_an_op_that_uses_no_other_types():
    assert rewritten(only="matmul:i8:i32") == {"int8"}
    assert rewritten(only="matmul:i8") == set()
    assert rewritten(only="copy:f*") == {"copy", "widen"}


def test_skip_refuses_an_op_that_uses_any_of_the_types():
    assert rewritten(skip="*:f64:i8") == set(OPS) - {"widen", "int8"}


@pytest.mark.parametrize(
    ("pattern", "target", "advice"),
    [
        ("select", 24, "; there it is spelled 'elementwise<select>'"),
        ("max:f64", 24, "; there it is spelled 'elementwise<max_signed>:f64'"),
        ("elementwise<min>", 20, "; there it is spelled 'min'"),
        ("matmul_transpose_*", 22, "; there it is spelled 'matmul<maps>'"),
        ("select<no-added,rank=1>", 24, "; there it is spelled 'elementwise<select,no-added,rank=1>'"),
        ("elementwise<exp,dynamic>:f32", 20, "; there it is spelled 'exp<dynamic>:f32'"),
        ("matmul_transpose_a<cast>", 22, "; there it is spelled 'matmul<maps,cast>'"),
        ("elementwise<sin>", 22, ""),
        ("contract", 19, ""),
    ],
)
def test_a_pattern_for_another_release_gets_a_warning(pattern, target, advice):
    (warning,) = specialize("", skip=pattern, target=target).report.warnings
    assert warning.message == f"'{pattern}' names no op of LLVM {target}{advice}"


@pytest.mark.parametrize(
    ("pattern", "clue"),
    [
        ("sin", "write 'elementwise<sin>'"),
        ("matmul<select>", "names no op"),
        ("copy<casts>", "unknown variant 'casts'"),
        ("copy<rank=two>", "unknown variant 'rank=two'"),
        ("copy<cast", "names no op"),
        ("*:float32", "'float32' is no element type"),
        ("*:f8", "'f8' is no element type"),
        ("*:f8e4m3fn", "'f8e4m3fn' is no element type"),
        ("*<from=bool>", "'bool' is no element type"),
        ("", "names no op"),
    ],
)
def test_a_pattern_that_can_never_match_is_an_error(pattern, clue):
    with pytest.raises(SpecializeError, match=clue):
        specialize("", skip=pattern)
