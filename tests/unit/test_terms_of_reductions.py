"""Which reductions the prover calls equal, and when it forgives another order."""

import pytest

from .rows import FLOATS, GROUPED, collapse, each, expand, row

FLAT_X = collapse("flat", "x", "[[0, 1]]", "3x4", "12")
FLAT_TRANSPOSE = f"turned = y[j, i] <- x[i, j]; {collapse('flat', 'turned', '[[0, 1]]', '4x3', '12')}"

ROWS = {
    "where a reduction starts": row(FLOATS, *each("r = $[i] <- addf(out, x[i, J])", "w", "w", "v")),
    "a loop that nothing reads": row(
        GROUPED,
        *each("r = o[()] <- first(addf(out, out), $)", "u[I]", "x[I, J]", "w[I]"),
        "r = o[()] <- addf(out, out)",
    ),
    "grouped loops": row(
        GROUPED,
        "r = o[()] <- subf(x[I, J], out)",
        *(f"{flat}; r = o[()] <- subf(flat[I], out)" for flat in (FLAT_X, FLAT_TRANSPOSE)),
        "r = o[()] <- subf(x[J, I], out)",
    ),
    "loops that are grouped in one operand": row(
        GROUPED,
        "r = o[()] <- subf(out, mulf(x[I, J], u[4 * I + J]))",
        *(f"{flat}; r = o[()] <- subf(out, mulf(flat[I], u[I]))" for flat in (FLAT_X, FLAT_TRANSPOSE)),
    ),
    "loops that are split in another place": row(
        GROUPED,
        f"{FLAT_X}; r = o[()] <- subf(out, flat[I])",
        *each(
            f"{FLAT_X}; {expand('wide', 'flat', '4, 3', '12', '4x3')}; r = o[()] <- subf(out, wide[$])", "I, J", "J, I"
        ),
    ),
    "one loop has one order": row(
        GROUPED, f"{FLAT_X}; r = o[()] <- addf(out, flat[I])", *each("r = o[()] <- addf(out, x[$])", "I, J", "J, I")
    ),
    "one loop has one order, also beside several": row(
        GROUPED,
        "q = o[()] <- addf(out, x[J, I]); r = o[()] <- addf(out, flat[I])",
        *each("q = o[()] <- addf(out, x[J, I]); r = o[()] <- addf(out, x[$])", "I, J", "J, I"),
        setup=FLAT_X,
    ),
    "the order is open only for a plain combiner": row(
        FLOATS, *each("r = o[()] <- addf(negf(out), x[$])", "I, J", "J, K", "J, I")
    ),
    "the order is open only if the running value is used once": row(
        FLOATS, *each("r = o[()] <- addf(out, mulf(out, x[$]))", "I, J", "J, K", "J, I")
    ),
    "the order is open only for one running value": row(
        FLOATS, *each("r, e = o[()], p[()] <- addf(out1, x[$]), out", "I, J", "J, K", "J, I")
    ),
    "the last element": row(FLOATS, *each("r = o[()] <- addf(s, x[$])", "I, J", "J, K", "J, I")),
    "a window": row(
        GROUPED,
        *each(
            "r = w[i] <- addf(out, mulf(u[$], w[K]))", "2 * i + K + 1", "1 + K + i * 2", "2 * i + K", "i + 2 * K + 1"
        ),
    ),
    "the length of a loop": row(
        "u: tensor<4xf32>; o: tensor<f32>; a b: tensor<3x1xf32>; c: tensor<2x1xf32>",
        *each("r = o[()] <- first(addf(out, u[I + J]), $[I, J])", "a", "b", "c"),
    ),
    "a predicate on a running value": row(
        FLOATS,
        "r = o[()] <- uitofp(cmpf(out, u[I], 'olt'), 'f32')",
        *each("e, r = p[()], o[()] <- s, uitofp(cmpf(out1, u[I], '$'), 'f32')", "olt", "ogt"),
    ),
    "a running value that is handed on": row(
        FLOATS,
        *each("r, e = o[()], p[()] <- out1, $[I]", "u", "u", "v"),
        "r = o[()] <- out",
    ),
    "a transpose that changes only the order": row(
        "x: tensor<4x4x4xf32>; z: tensor<4x4xf32>; s: f32",
        *each("r = z[i, j] <- g[$]", "i, j", "i, j", "j, i"),
        setup="f = z[i, j] <- s; g = f[i, j] <- subf(out, mulf(x[i, K, L], x[j, L, K]))",
    ),
    "one loop has one order, also beside several in the second text": row(
        GROUPED,
        "r = o[()] <- addf(out, flat[I]); q = o[()] <- subf(r[()], r[()])",
        *each(
            "r = o[()] <- addf(out, x[I, J]); e = o[()] <- addf(out, x[$]); q = o[()] <- subf(r[()], e[()])",
            "I, J",
            "J, I",
        ),
        setup=FLAT_X,
    ),
}


@pytest.mark.parametrize("name", ROWS)
def test_the_same_is_proved(name):
    assert not ROWS[name].why_not_the_same()


@pytest.mark.parametrize("name", [name for name in ROWS if ROWS[name].others])
def test_a_near_miss_is_not_proved(name):
    assert not ROWS[name].proved_others()


@pytest.mark.parametrize(
    "spelling", ["r = o[()] <- addf(x[J, I], out)", f"{FLAT_TRANSPOSE}; r = o[()] <- addf(out, flat[I])"]
)
def test_several_loops_of_the_original_may_be_reordered_and_that_is_said(spelling):
    comparison = row(GROUPED, "r = o[()] <- addf(out, x[I, J])", spelling).compared_with(spelling)
    assert comparison.proved and any(verdict.reordered for verdict in comparison.verdicts)


def test_subtracting_each_element_is_a_sum_whose_order_is_said_to_change():
    spelling = "r = o[()] <- subf(out, x[J, I])"
    comparison = row(GROUPED, "r = o[()] <- addf(out, negf(x[I, J]))", spelling).compared_with(spelling)
    assert comparison.proved and any(verdict.reordered for verdict in comparison.verdicts)


def test_two_orders_of_the_original_may_trade_places_and_that_is_said():
    swapped = "r = o[()] <- addf(out, x[J, I]); q = o[()] <- addf(out, x[I, J])"
    original = "r = o[()] <- addf(out, x[I, J]); q = o[()] <- addf(out, x[J, I])"
    comparison = row(GROUPED, original, swapped).compared_with(swapped)
    assert comparison.proved and any(verdict.reordered for verdict in comparison.verdicts)
