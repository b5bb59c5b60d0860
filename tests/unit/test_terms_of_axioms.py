"""What the axioms make equal. Real MLIR checks them in tests/reference/test_axioms.py."""

import itertools

import pytest

from .rows import DYNAMIC, FLOATS, INTEGERS, SOFTMAX, each, row, softmax


def relu(predicate, limit, then="u[i], LIMIT"):
    return f"r = w[i] <- select(cmpf(u[i], LIMIT, '{predicate}'), {then})".replace("LIMIT", f"f32('{limit}')")


def extreme(name, limit):
    return f"r = w[i] <- {name}(u[i], f32('{limit}'))"


ROWS = {
    "a square": row(
        FLOATS,
        "r = w[i] <- mulf(u[i], u[i])",
        *each("r = w[i] <- fpowi(u[i], $)", "i32('2')", "i32('3')", "i32('-2')", "fptosi(s, 'i32')"),
    ),
    "a relu": row(
        FLOATS,
        extreme("maximumf", "0.0"),
        relu("ugt", "0.0"),
        *(relu(predicate, "0.0") for predicate in ("ogt", "uge", "ult", "ule", "une")),
        relu("ugt", "0.0", "v[i], LIMIT"),
        relu("ugt", "0.0", "LIMIT, u[i]"),
    ),
    "a relu the other way round": row(
        FLOATS, extreme("maximumf", "0.0"), *(relu(each, "0.0", "LIMIT, u[i]") for each in ("ole", "olt", "ule"))
    ),
    "a minimum with zero": row(FLOATS, extreme("minimumf", "0.0"), *(relu(each, "0.0") for each in ("ule", "ult"))),
    "a maximum with minus zero": row(
        FLOATS, extreme("maximumf", "-0.0"), *(relu(each, "-0.0") for each in ("uge", "ugt"))
    ),
    "a maximum with NaN": row(FLOATS, *[extreme("maximumf", "0x7FC00000")] * 2, relu("ugt", "0x7FC00000")),
    "a maximum with no NaN": row(
        FLOATS,
        extreme("maximumf", "0.0"),
        relu("ogt", "0.0"),
        relu("oge", "0.0"),
        extreme("maxnumf", "0.0"),
        fastmath="nnan",
    ),
    "a maximum with no signed zeros": row(
        FLOATS,
        extreme("maximumf", "0.0"),
        relu("uge", "0.0"),
        relu("oge", "0.0"),
        extreme("maxnumf", "0.0"),
        fastmath="nsz",
    ),
    "a maximum of numbers": row(
        FLOATS, *(extreme(each, "1.0") for each in ("maximumf", "maxnumf", "minnumf")), fastmath="nnan,nsz"
    ),
    "a maximum with a number that is no zero": row(
        FLOATS, extreme("maximumf", "1.0"), *(relu(each, "1.0") for each in ("uge", "oge"))
    ),
    "a maximum with a number that is not certain": row(
        FLOATS, *[extreme("maximumf", "1.00000005960464478")] * 2, relu("ugt", "1.00000005960464478")
    ),
    "a maximum in a type with no infinity": row(
        "u w: tensor<4xf8E4M3FN>",
        *["r = w[i] <- maximumf(u[i], w[i])"] * 2,
        "r = w[i] <- select(cmpf(u[i], w[i], 'ugt'), u[i], w[i])",
        fastmath="nnan,nsz",
    ),
    "a minimum of numbers": row(
        FLOATS, *(extreme(each, "1.0") for each in ("minimumf", "minnumf")), fastmath="nnan,nsz"
    ),
    "a select of another value than it compares": row(
        INTEGERS,
        "r = c[i] <- maxsi(a[i], b[i])",
        *each("r = c[i] <- select(cmpi($), a[i], b[i])", "a[i], b[i], 'sgt'", "c[i], b[i], 'sgt'", "b[i], c[i], 'slt'"),
    ),
    "an integer maximum": row(
        INTEGERS,
        "r = c[i] <- maxsi(a[i], b[i])",
        *each(
            "r = c[i] <- select(cmpi($), a[i], b[i])",
            "b[i], a[i], 'sle'",
            "a[i], b[i], 'ugt'",
            "a[i], b[i], 'slt'",
            "a[i], c[i], 'sgt'",
            "c[i], a[i], 'slt'",
            "a[i], b[i], 'ne'",
        ),
    ),
    "no choice": row(
        INTEGERS,
        "r = c[i] <- a[i]",
        *each("r = c[i] <- select(cmpi(b[i], c[i], 'eq'), maxui(a[i], a[i]), $[i])", "a", "b"),
    ),
    "two sign extensions": row(
        INTEGERS,
        "r = c[i] <- extsi(n[i], 'i32')",
        *each("r = c[i] <- $, 'i16'), 'i32')", "extsi(extsi(n[i]", "extui(extsi(n[i]", "extsi(extui(n[i]"),
    ),
    "two zero extensions": row(
        INTEGERS,
        "r = c[i] <- extui(n[i], 'i32')",
        *each("r = c[i] <- $, 'i16'), 'i32')", "extsi(extui(n[i]", "extui(extsi(n[i]"),
    ),
    "two widenings of a float": row(
        "h: tensor<4xf16>; d: tensor<4xf64>",
        "r = d[i] <- extf(h[i], 'f64')",
        "r = d[i] <- extf(extf(h[i], 'f32'), 'f64')",
    ),
    "two widenings of a bit": row(
        "k: tensor<4xi1>; c: tensor<4xi32>", *each("r = c[i] <- extui($, 'i32')", "k[i]", "extui(k[i], 'i8')")
    ),
    "two widenings of a float with no infinity": row(
        "h: tensor<4xf8E4M3FN>; d: tensor<4xf32>",
        *each("r = d[i] <- extf($, 'f32')", "h[i]", "h[i]", "extf(h[i], 'f16')"),
    ),
    "two reciprocals without arcp": row(
        FLOATS,
        *["r = w[i] <- mulf(divf(f32('1.0'), u[i]), divf(f32('1.0'), v[i]))"] * 2,
        "r = w[i] <- divf(divf(f32('1.0'), u[i]), v[i])",
    ),
    "a reciprocal": row(
        FLOATS,
        "r = w[i] <- divf(u[i], v[i])",
        *each(
            "r = w[i] <- mulf($, u[i])",
            "divf(f32('1.0'), v[i])",
            "divf(f32('2.0'), v[i])",
            "divf(s, v[i])",
            "subf(f32('1.0'), v[i])",
            "divf(f32('1.0'), v[i], then='upward')",
        ),
        "r = w[i] <- mulf(divf(f32('1.0'), v[i]), u[i], then='upward')",
        fastmath="arcp",
    ),
    "a reciprocal without arcp": row(
        FLOATS, *each("r = w[i] <- $", "divf(u[i], v[i])", "divf(u[i], v[i])", "mulf(u[i], divf(f32('1.0'), v[i]))")
    ),
    "two reciprocals": row(
        FLOATS,
        "r = w[i] <- mulf(divf(f32('1.0'), u[i]), divf(f32('1.0'), v[i]))",
        *each("r = w[i] <- divf(divf(f32('$'), v[i]), u[i])", "1.0", "2.0"),
        fastmath="arcp",
    ),
    "a softmax": row(
        FLOATS,
        SOFTMAX,
        softmax(),
        SOFTMAX.replace("(1)", "(0)"),
        softmax(seed="f32('0.0')"),
        softmax(seed="f32('0x7FC00000')"),
        softmax(seed="s"),
        softmax(peak="minimumf(out, x[i, J])"),
        softmax(peak="maximumf(out, y[i, J])"),
        softmax(peak="maximumf(out, x[J, i])"),
        softmax(power="exp(subf(x[i, j], peak[j]))"),
        softmax(power="exp(addf(x[i, j], peak[i]))"),
        softmax(power="exp(subf(x[i, j], peak[i], then='upward'))"),
        softmax(power="exp2(subf(x[i, j], peak[i]))"),
        softmax(power="exp(subf(x[i, j], maximumf(peak[i], f32('0.0'))))"),
        softmax(power="exp(subf(x[i, j], minimumf(peak[i], f32('0xFF800000'))))"),
        softmax(zero="f32('1.0')"),
        softmax(total="addf(out, power[J, i])"),
        softmax(total="mulf(out, power[i, J])"),
        softmax(result="divf(power[i, j], total[j])"),
        softmax(result="divf(power[i, j], total[i], then='upward')"),
        softmax(result="remf(power[i, j], total[i])"),
    ),
    "a softmax from NaN and minus zero": row(
        FLOATS,
        SOFTMAX,
        softmax(seed="f32('0x7FC00000')", peak="maxnumf(out, x[i, J])", zero="f32('-0.0')"),
        softmax(seed="f32('0x7FC00000')", peak="minnumf(out, x[i, J])"),
    ),
    "a softmax as JAX writes it, from the lowest number": row(
        FLOATS,
        SOFTMAX,
        softmax(seed="f32('0xFF7FFFFF')", power="exp(subf(x[i, j], maximumf(peak[i], f32('0xFF800000'))))"),
        softmax(seed="f32('0xFF7FFFFE')"),
    ),
    "a softmax from minus infinity, which skips NaN": row(
        FLOATS,
        SOFTMAX,
        softmax(peak="maxnumf(out, x[i, J])"),
        softmax(seed="f32('0x7F800000')"),
        softmax(power="exp(subf(x[i, j], maximumf(peak[i], s)))"),
    ),
    "a softmax of one element": row(
        "x z: tensor<4x1xf32>; w: tensor<4xf32>", SOFTMAX.replace("4x4", "4x1"), softmax(peak="maxnumf(out, x[i, J])")
    ),
    "a softmax of one element, from minus zero": row(
        "x z: tensor<4x1xf32>; w: tensor<4xf32>",
        SOFTMAX.replace("4x4", "4x1"),
        softmax(zero="f32('-0.0')"),
        softmax(zero="f32('1.0')"),
        softmax(zero="f32('-0.0')", seed="f32('0.0')"),
    ),
    "a softmax of negated elements": row(
        FLOATS.replace("x y", "a y"),
        SOFTMAX,
        softmax(seed="f32('0xFF7FFFFF')"),
        softmax(seed="f32('0xFF7FFFFF')", power="exp(subf(a[i, j], peak[i]))"),
        softmax(seed="f32('0xFF7FFFFF')", peak="maximumf(out, a[i, J])"),
        setup="x = y[i, j] <- negf(a[i, j])",
    ),
    "a softmax in a type with no infinity": row(
        FLOATS.replace("f32", "f8E4M3FN"),
        *(
            softmax(seed="f32('0xFE')", peak=f"{name}(out, x[i, J])").replace("f32", "f8E4M3FN")
            for name in ("maximumf", "maximumf", "maxnumf")
        ),
    ),
    "the extents of a softmax": row(DYNAMIC, *each(SOFTMAX.replace("4x4", "?x?").replace("%z", "%$"), "z", "x", "y")),
}


@pytest.mark.parametrize("name", ROWS)
def test_the_same_is_proved(name):
    assert not ROWS[name].why_not_the_same()


@pytest.mark.parametrize("name", [name for name in ROWS if ROWS[name].others])
def test_a_near_miss_is_not_proved(name):
    assert not ROWS[name].proved_others()


@pytest.mark.parametrize("order", ["gt", "ge", "lt", "le"])
@pytest.mark.parametrize(("comparison", "family", "suffix"), [("cmpi", "s", "si"), ("cmpf", "o", "imumf")])
def test_each_spelling_of_a_select_is_its_extreme(order, comparison, family, suffix):
    arguments = INTEGERS if comparison == "cmpi" else INTEGERS.replace("i32", "f32")
    for compared, chosen in itertools.product(("a[i], b[i]", "b[i], a[i]"), repeat=2):
        name = "max" if (order[0] == "g") == (compared == chosen) else "min"
        select = f"r = c[i] <- select({comparison}({compared}, '{family}{order}'), {chosen})"
        named = row(arguments, f"r = c[i] <- {name}{suffix}(a[i], b[i])", select, fastmath="nnan,nsz")
        assert named.compared_with(select).proved


@pytest.mark.parametrize("order", ["gt", "ge", "lt", "le"])
@pytest.mark.parametrize("family", "ou")
def test_a_select_against_a_number_is_an_extreme_just_if_it_picks_nan(order, family):
    for compared, chosen in itertools.product(("u[i], f32('6.0')", "f32('6.0'), u[i]"), repeat=2):
        name = "maximumf" if (order[0] == "g") == (compared == chosen) else "minimumf"
        select = f"r = w[i] <- select(cmpf({compared}, '{family}{order}'), {chosen})"
        picks_nan = (family == "u") == chosen.startswith("u")
        assert row(FLOATS, extreme(name, "6.0"), select).compared_with(select).proved == picks_nan
