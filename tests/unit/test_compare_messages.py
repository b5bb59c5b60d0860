"""What `--compare` says where a proof stops."""

import re

import pytest

from linalg_specialize import compare

from .programs import program
from .rows import FLOATS
from .second_opinion import why_not_proved

SLICE = "%r = tensor.extract_slice %u[0] [2] [1] $ : tensor<4xf32> to tensor<2xf32>"
YIELD = "{\n^bb0(%i: index):\ntensor.yield %s : f32\n}"


def formulas(first, second, arguments=FLOATS):
    (verdict,) = compare(program(arguments, *first.split("; ")), program(arguments, *second.split("; "))).verdicts
    return [place.formula for place in verdict.places]


@pytest.mark.parametrize(
    ("line", "name", "reason"),
    [
        ("%e = mine.op %s : f32", "mine.op", "the tool has no definition of it"),
        ("%e = arith.addf %u, %v : tensor<4xf32>", "arith.addf", "this arith.addf is on whole tensors"),
        ("linalg.fill ins(%s : f32) outs(%m : memref<4xf32>)", "linalg.fill", "it writes to a memref"),
        (
            program(FLOATS, "e = w[i] <- exp(u[i])").split("{\n", 1)[1].partition("return")[0].replace("math.", "my."),
            "linalg.generic",
            "the payload holds my.exp",
        ),
        (
            "%e = tensor.generate {\n^bb0(%i: index):\n%k = my.op : f32\ntensor.yield %k : f32\n} : tensor<4xf32>",
            "tensor.generate",
            "the payload holds my.op",
        ),
    ],
    ids=["another dialect", "other types", "a write", "an opaque payload", "an opaque region"],
)
def test_the_op_that_stops_a_proof_is_named_with_the_reason(line, name, reason):
    with_it, without = (program(f"{FLOATS}; m: memref<4xf32>", *lines) for lines in ([line], []))
    ending = f"has not, and it must match, as {reason}"
    assert why_not_proved(with_it, without) == f"the first text has {name} where the second {ending}"
    assert why_not_proved(without, with_it) == f"the second text has {name} where the first {ending}"


@pytest.mark.parametrize(
    ("line", "entry"),
    [
        (SLICE, "static_offsets = array<i64: 1>"),
        (f"%r = tensor.pad %u low[0] high[1] {YIELD} $ : tensor<4xf32> to tensor<5xf32>", "static_low = array<i64: 1>"),
        ("%r = tensor.concat dim(0) %x, %y $ : (tensor<4x4xf32>, tensor<4x4xf32>) -> tensor<?x?xf32>", "dim = 1"),
        (
            "%e = tensor.empty() : tensor<2x2x2x2xf32>\n%k = linalg.pack %x inner_dims_pos = [0, 1] "
            "inner_tiles = [2, 2] into %e $ : tensor<4x4xf32> -> tensor<2x2x2x2xf32>",
            "outer_dims_perm = array<i64: 1, 0>",
        ),
    ],
    ids=["slice", "pad", "concat", "pack"],
)
def test_an_attribute_that_overrides_the_syntax_leaves_the_op_unknown(line, entry):
    plain, tagged, overridden = (program(FLOATS, line.replace("$", each)) for each in ("", "{mine}", f"{{{entry}}}"))
    assert compare(plain, tagged).proved
    assert why_not_proved(plain, overridden).endswith(f"it states '{entry.split()[0]}' in its attributes as well")


def test_the_formulas_are_cut_down_to_where_they_part():
    first, second = (
        f"e = z[i, j] <- exp(x[i, j]); r = z[i, j] <- tanh({op}(e[i, j], y[j, i]))" for op in ("mulf", "divf")
    )
    assert [re.sub(r"(.*) \* (%e.*)", r"\2 * \1", each) for each in formulas(first, second)] == [
        "%e[d0, d1] * %y[d1, d0]",
        "%e[d0, d1] / %y[d1, d0]",
    ]


def test_nested_sums_have_loops_of_their_own():
    first, second = (
        f"e = w[i] <- addf(out, {element}); r = o[()] <- addf(out, exp(e[I]))" for element in ("x[i, J]", "x[J, i]")
    )
    shown = formulas(first, second)
    assert shown[0] != shown[1]
    assert all(len(set(re.search(r"%x\[(\w+), (\w+)\]", each).groups())) == 2 for each in shown)


def test_a_guard_is_shown_as_a_condition_on_the_index():
    pads = [f"%r = tensor.pad %u low[{low}] high[{2 - low}] {YIELD} : tensor<4xf32> to tensor<6xf32>" for low in (0, 2)]
    assert formulas(*pads) == ["where(d0 - 4 < 0, %u[d0], %s)", "where(d0 - 2 < 0, %s, %u[d0 - 2])"]


def test_an_excerpt_of_a_long_line_is_cut_at_tokens():
    words = [f"keyword{number}" for number in range(40)]
    for excerpt in formulas(
        *(f"mine.op {' '.join(words[:20])} {each} {' '.join(words[20:])}" for each in ("on", "off"))
    ):
        assert excerpt.endswith(" ...") and len(excerpt) < 120
        assert len(set(excerpt.split()) - {*words, "..."}) == 1


def test_an_alias_that_hides_the_difference_is_spelled_out():
    (verdict,) = compare(*(f"#n = {each} : i32\n{program(FLOATS, 'mine.op #n')}" for each in (1, 2))).verdicts
    assert [place.formula for place in verdict.places] == [f"mine.op #n, where #n = {each} : i32" for each in (1, 2)]


def test_a_pad_by_an_amount_that_may_be_negative_is_a_risk():
    padded = f"%e = tensor.pad %u low[%n] high[0] {YIELD} : tensor<4xf32> to tensor<?xf32>"
    size = ["%c0 = arith.constant 0 : index", "%r = tensor.dim %e, %c0 : tensor<?xf32>"]
    added = ["%c4 = arith.constant 4 : index", "%r = arith.addi %n, %c4 : index"]
    by_pad, by_sum = (program(f"{FLOATS}; n: index", *lines) for lines in ([padded, *size], added))
    assert compare(by_pad, by_sum).proved
    assert (
        why_not_proved(by_sum, by_pad) == "in the second text, it may pad by a negative amount where the first does not"
    )
