"""What the prover calls equal among outputs, inits and scalar ops."""

import pytest

from .rows import FLOATS, GROUPED, INTEGERS, collapse, each, row

ROWS = {
    # Outputs and inits
    "the output map": row(FLOATS, "r = z[j, i] <- x[i, j]", "r = z[i, j] <- x[j, i]", "r = z[i, j] <- x[i, j]"),
    "the output map of a reduction": row(
        FLOATS,
        *each(
            "r = $)",
            "z[j, i] <- addf(out, mulf(x[i, K], y[K, j])",
            "z[i, j] <- addf(out, mulf(x[j, K], y[K, i])",
            "z[i, j] <- addf(out, mulf(x[i, K], y[K, j])",
        ),
    ),
    "an output map that skips elements": row(
        FLOATS,
        *each("r = $ <- u[i]", "z[i, i]", "z[i, i]", "z[i, 0]", "z[i, 3 - i]", "y[i, i]"),
        "r = z[i, j] <- u[i]",
        "r = z[i, i] <- v[i]",
    ),
    "a slice of the output": row(FLOATS, *each("r = $ <- u[i]", "z[0, i]", "z[0, i]", "z[1, i]", "z[j, i]")),
    "an init that is read once": row(
        FLOATS, *each("r = $", "w[i] <- subf(out, u[i])", "v[i] <- subf(w[i], u[i])", "v[i] <- subf(out, u[i])")
    ),
    "an init that is a running value": row(
        FLOATS, *each("r = w[i] <- $", "addf(out, x[i, J])", "addf(x[i, K], out)", "addf(w[i], x[i, J])")
    ),
    "an init that parallel iterations share": row(
        FLOATS,
        *each("r = w[i] <- $", "addf(out, x[i, j])", "addf(x[i, k], out)", "addf(w[i], x[i, j])", "addf(out, x[i, J])"),
    ),
    "an output that is left alone": row(
        FLOATS, "r = w[i] <- w[i]", "r = w[i] <- first(out, x[i, J])", "r = v[i] <- first(out, x[i, J])"
    ),
    "an output that is left alone, whatever its map": row(
        FLOATS, "r = y[i, j] <- z[i, j]", "r = z[i, i] <- out", "r, e = z[i, i], y[i, i] <- out1, out"
    ),
    "the running value of another output": row(
        FLOATS,
        "r, e = o[()], p[()] <- addf(out, out1), mulf(out1, u[I])",
        "e, r = p[()], o[()] <- mulf(out, u[I]), addf(out1, out)",
        "r, e = o[()], p[()] <- addf(out, out1), mulf(out1, v[I])",
        "r, e = o[()], o[()] <- addf(out, out1), mulf(out1, u[I])",
        "r, e = o[()], p[()] <- addf(out, out1), mulf(out, u[I])",
    ),
    "the running value of an irregular output": row(
        FLOATS, *each("r, e = w[i], $ <- out1, addf(out1, u[i])", "v[0]", "v[0]", "v[1]", "v[i]")
    ),
    "which of two irregular outputs": row(FLOATS, *each("$ = z[i, i], y[i, i] <- u[i], v[i]", "r, e", "r, e", "e, r")),
    "the loops of an irregular op": row(
        FLOATS, *each("r = w[(i + j) // 2] <- subf(out, $)", "x[i, j]", "x[i, j]", "x[j, i]")
    ),
    "the shape of an irregular output": row(
        "x: tensor<1x4x4xf32>; y: tensor<4x4x1xf32>; s t: f32",
        *(
            f"f = {name}[i, j, k] <- s; g = f[0, 1, 0] <- t; {collapse('r', 'g', groups, shape, '4x4')}"
            for name, groups, shape in [*[("x", "[[0, 1], [2]]", "1x4x4")] * 2, ("y", "[[0], [1, 2]]", "4x4x1")]
        ),
    ),
    "the number of iterations of an irregular op": row(
        GROUPED, *each("r = w[0] <- first(addf(out, out), $[i])", "u", "v", "w")
    ),
    "the iterators of an irregular op": row(FLOATS, *each("r = w[0] <- addf(out, u[$])", "i", "j", "I")),
    "a regular output beside an irregular one": row(
        FLOATS, "r = w[i] <- u[i]", *each("r, e = w[i], v[0] <- $[i], out", "u", "v")
    ),
    "an output that is longer than its loop": row(
        "w: tensor<4xf32>; v: tensor<4x1xf32>; u: tensor<3x1xf32>; s: f32",
        "r = w[i] <- s",
        *each("r = w[i + j] <- first(s, $[i, j])", "v", "u"),
    ),
    "an index that overruns a unit axis": row(
        "w: tensor<1xf32>; d: tensor<?xf32>; s: f32",
        "r, e = w[i + j], d[i] <- s, first(s, w[j])",
        "r, e = w[i + j], d[i] <- s, first(s, w[j])",
        "r = w[i] <- s",
    ),
    "axes of extent 1": row(
        "x: tensor<1x4x1x4xf32>; z: tensor<4x4xf32>",
        "r = z[j, l] <- x[0, j, 0, l]",
        *each("r = z[j, l] <- x[$]", "i, j, k, l", "i, l, k, j"),
    ),
    "a loop of extent 1 before a reduction": row(
        "x: tensor<1x4x4xf32>; w: tensor<4xf32>",
        *each("r = w[j] <- addf(out, x[$])", "0, j, K", "I, j, K", "I, K, j"),
    ),
    # Scalars
    "the type of a constant": row(FLOATS, *each("r = w[i] <- extf($('0.1'), 'f32')", "f16", "f16", "bf16")),
    "a predicate outside a payload": row(FLOATS, *each("%r = arith.cmpf $, %s, %t : f32", "olt", "olt", "ult")),
    "a constant": row(FLOATS, *each("r = w[i] <- f32('$')", "1.0", "0x3F800000", "2.0", "-1.0")),
    "the sign of zero": row(FLOATS, *each("r = w[i] <- f32('$')", "0.0", "0.0e1", "-0.0")),
    "the bits of a NaN": row(FLOATS, *each("r = w[i] <- f32('$')", "0x7FC00000", "0x7FC00000", "0x7FC00001")),
    "an integer constant": row(INTEGERS, *each("r = c[i] <- i32('$')", "-1", "0xFFFFFFFF", "1")),
    "a constant outside": row(
        FLOATS, "r = w[i] <- f32('1.0')", *each("%r = arith.constant dense<$> : tensor<4xf32>", "1.0", "2.0")
    ),
    "a captured value": row(
        FLOATS, "r = w[i] <- subf(s, t)", *each("%d = arith.subf $ : f32; r = w[i] <- d", "%s, %t", "%t, %s")
    ),
    "a predicate": row(FLOATS, *each("r = w[i] <- uitofp(cmpf(u[i], v[i], '$'), 'f32')", "olt", "olt", "ult")),
    "the position in a loop": row(
        "x: tensor<4x4xindex>", "r = x[i, j] <- index(1)", "r = x[j, i] <- index(0)", "r = x[i, j] <- index(0)"
    ),
    "the position in a loop of extent 1": row(
        "x: tensor<1xindex>",
        "r = x[i] <- index(0)",
        *each("%r = arith.constant dense<$> : tensor<1xindex>", "0", "1"),
    ),
    "fused and split": row(
        FLOATS,
        "r = z[i, j] <- subf(exp(u[j]), x[i, j])",
        *each("e = w[i] <- exp(u[i]); r = z[i, j] <- subf(e[$], x[i, j])", "j", "i"),
    ),
    "a symmetric product": row(
        FLOATS, *each("r = z[i, j] <- exp(mulf($))", "u[i], u[j]", "u[j], u[i]", "u[i], u[i]", "u[i], v[j]")
    ),
    "a difference is not symmetric": row(
        FLOATS, *each("r = z[i, j] <- subf($)", "u[i], u[j]", "u[i], u[j]", "u[j], u[i]")
    ),
    "a product that only looks symmetric": row(
        FLOATS,
        *each("r = z[i, j] <- mulf($)", "x[i, i], x[i, j]", "x[i, j], x[i, i]", "x[j, j], x[j, i]", "x[i, i], x[j, i]"),
    ),
    "a symmetric reduction": row(
        FLOATS, *each("r = z[i, j] <- addf(out, mulf($))", "x[i, K], x[j, K]", "x[j, K], x[i, K]", "x[i, K], x[K, j]")
    ),
    "the transpose of a symmetric reduction": row(
        FLOATS,
        "r = z[i, j] <- g[i, j]; q = z[i, j] <- h[i, j]",
        "r = z[i, j] <- g[j, i]; q = z[i, j] <- h[i, j]",
        "r = z[i, j] <- g[i, j]; q = z[i, j] <- h[j, i]",
        setup="f = z[i, j] <- s; g = f[i, j] <- addf(out, mulf(x[i, K], x[j, K])); "
        "h = f[i, j] <- addf(out, mulf(x[i, K], x[j, 3 - K]))",
    ),
    "tensor.empty": row(
        FLOATS, "r = w[i] <- u[i]", *each("%e = tensor.empty() : tensor<4xf32>; r = e[i] <- $", "u[i]", "out")
    ),
}


@pytest.mark.parametrize("name", ROWS)
def test_the_same_is_proved(name):
    assert not ROWS[name].why_not_the_same()


@pytest.mark.parametrize("name", [name for name in ROWS if ROWS[name].others])
def test_a_near_miss_is_not_proved(name):
    assert not ROWS[name].proved_others()
