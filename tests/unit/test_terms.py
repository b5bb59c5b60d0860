"""What the prover calls equal. Each row is an original, one spelling that is the same, and some that are nearly so."""

import itertools
from typing import NamedTuple

import pytest

from linalg_specialize import compare

from .programs import program

FLOATS = "x y z: tensor<4x4xf32>; u v w: tensor<4xf32>; o p: tensor<f32>; s t: f32"
INTEGERS = "a b c: tensor<4xi32>; o: tensor<i32>; m: tensor<4x?xi32>; d: tensor<?xi32>; s t: i32; n: tensor<4xi8>"
DYNAMIC = "x y z: tensor<?x?xf32>; u v w: tensor<?xf32>; o: tensor<f32>; n m: index"
MEMREFS = "x y: memref<4x4xf32>; u v w: memref<4xf32>; o: memref<f32>; long: memref<16xf32>"
GROUPED = "x: tensor<3x4xf32>; y: tensor<4x3xf32>; u v: tensor<12xf32>; o: tensor<f32>; w: tensor<3xf32>"


class Row(NamedTuple):
    """Each spelling is lines of `programs.py`, joined by `;`. They follow the lines of `setup`."""

    arguments: str
    original: str
    same: str
    others: tuple[str, ...]
    setup: str
    fastmath: str

    def compared_with(self, spelling):
        texts = [
            program(self.arguments, *filter(None, f"{self.setup}; {lines}".split("; ")))
            for lines in (self.original, spelling)
        ]
        return compare(*texts, target=24, fastmath=self.fastmath)


def row(arguments, original, same, *others, setup="", fastmath="none"):
    return Row(arguments, original, same, others, setup, fastmath)


def each(pattern, *parts):
    """The pattern with each part in place of its `$`."""
    return [pattern.replace("$", part) for part in parts]


def collapse(name, source, groups, wide, narrow, kind="tensor"):
    return f"%{name} = {kind}.collapse_shape %{source} {groups} : {kind}<{wide}xf32> into {kind}<{narrow}xf32>"


def expand(name, source, sizes, narrow, wide):
    types = f"tensor<{narrow}xf32> into tensor<{wide}xf32>"
    return f"%{name} = tensor.expand_shape %{source} [[0, 1]] output_shape [{sizes}] : {types}"


def dim(name, source, axis, shape):
    return f"%{name} = tensor.dim %{source}, %c{axis} : tensor<{shape}xf32>"


def reshape(name, source, sizes, before, after):
    shape = f"%{name}s = tensor.from_elements {sizes} : tensor<2xindex>"
    types = f"(tensor<{before}xf32>, tensor<2xindex>) -> tensor<{after}xf32>"
    return f"{shape}; %{name} = tensor.reshape %{source}(%{name}s) : {types}"


AXES = "; ".join(f"%c{number} = arith.constant {number} : index" for number in range(5))
FLAT_X = collapse("flat", "x", "[[0, 1]]", "3x4", "12")
FLAT_TRANSPOSE = f"turned = y[j, i] <- x[i, j]; {collapse('flat', 'turned', '[[0, 1]]', '4x3', '12')}"
CHECK = '%ok = arith.cmpi eq, %a, %$ : index; cf.assert %ok, "unequal"; r = w[i] <- addf(u[i], v[i])'
DIVISION = "r = c[i] <- addi(divsi(a[i], b[i]), a[i])"
UNUSED_DIVISION = "r, e = c[i], c[i] <- a[i], $"
SOFTMAX = "%r = linalg.softmax dimension(1) ins(%x : tensor<4x4xf32>) outs(%z : tensor<4x4xf32>) -> tensor<4x4xf32>"


def softmax(
    seed="f32('0xFF800000')",
    peak="maximumf(out, x[i, J])",
    power="exp(subf(x[i, j], peak[i]))",
    zero="f32('0.0')",
    total="addf(out, power[i, J])",
    result="divf(power[i, j], total[i])",
):
    return (
        f"seeds = w[i] <- {seed}; peak = seeds[i] <- {peak}; power = z[i, j] <- {power}; "
        f"zeros = w[i] <- {zero}; total = zeros[i] <- {total}; r = z[i, j] <- {result}"
    )


def relu(predicate, limit, then="u[i], LIMIT"):
    return f"r = w[i] <- select(cmpf(u[i], LIMIT, '{predicate}'), {then})".replace("LIMIT", f"f32('{limit}')")


def extreme(name, limit):
    return f"r = w[i] <- {name}(u[i], f32('{limit}'))"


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
    "the type of a constant": row(FLOATS, *each("r = w[i] <- extf($('0.5'), 'f32')", "f16", "f16", "bf16")),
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
    # Reductions
    "where a reduction starts": row(FLOATS, *each("r = $[i] <- addf(out, x[i, J])", "w", "w", "v")),
    "a loop that nothing reads": row(
        GROUPED,
        *each("r = o[()] <- first(addf(out, out), $)", "u[I]", "x[I, J]", "w[I]"),
        "r = o[()] <- addf(out, out)",
    ),
    "grouped loops": row(
        GROUPED,
        "r = o[()] <- subf(out, x[I, J])",
        *(f"{flat}; r = o[()] <- subf(out, flat[I])" for flat in (FLAT_X, FLAT_TRANSPOSE)),
        "r = o[()] <- subf(out, x[J, I])",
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
    # Extents
    "the type of a result": row(
        "u: tensor<4xf32>",
        *each(
            '$; "test.use"(%e) : (!t) -> ()',
            *[f"%e = arith.constant dense<0> : tensor<0x{t}>" for t in ("i8", "i8", "i16")],
        ),
    ),
    "no elements, and no loop that is empty": row(
        "x y: tensor<0x4xf32>; m n: memref<0x4xf32>; s: f32",
        "r = x[i, j] <- s; m[0, 0] <- s",
        "r = y[i, j] <- s; n[0, 0] <- out",
    ),
    "a collapse of no elements": row(
        "x y: tensor<4x0xf32>", *(collapse("r", name, "[[0, 1]]", "4x0", "0") for name in "xy")
    ),
    "an expansion of a tensor that may not be empty": row(
        "u v: tensor<?xf32>", *(expand("r", name, "0, 4", "?", "0x4") for name in "uuv")
    ),
    "a softmax of no elements": row("x z: tensor<4x0xf32>", SOFTMAX.replace("4x4", "4x0"), "r = z[i, j] <- x[i, j]"),
    "a product of extents, in either order": row(
        "x y: tensor<?x?xf32>; s: f32",
        f"e = x[i, j] <- y[j, i]; {collapse('r', 'e', '[[0, 1]]', '?x?', '?')}".replace("%r", "%f")
        + f"; {dim('r', 'f', 0, '?')}; q = x[i, j] <- y[j, i]",
        f"{collapse('f', 'y', '[[0, 1]]', '?x?', '?')}; {dim('r', 'f', 0, '?')}; q = x[i, j] <- y[j, i]",
        setup=AXES,
    ),
    "a size that is a product, as a size": row(
        DYNAMIC,
        "r = f[i] <- f32('1.0')",
        f"{dim('a', 'f', 0, '?')}; %e = tensor.empty(%a) : tensor<?xf32>; r = e[i] <- f32('1.0')",
        setup=f"{AXES}; {collapse('f', 'x', '[[0, 1]]', '?x?', '?')}",
    ),
    "a size that is an argument": row(
        DYNAMIC,
        "%r = arith.addi %n, %n : index",
        *each(
            f"%e = tensor.empty(%$) : tensor<?xf32>; {dim('a', 'e', 0, '?')}; %r = arith.addi %a, %n : index", "n", "m"
        ),
        setup=AXES,
    ),
    "an axis below 0": row(
        DYNAMIC,
        *each("%r = tensor.dim %x, %$ : tensor<?x?xf32>", "c1", "c1", "minus"),
        setup=f"{AXES}; %minus = arith.constant -1 : index",
    ),
    "a dynamic extent that is 1": row(
        "x: tensor<?x4xf32>; y z: tensor<1x4xf32>; w: tensor<4xf32>",
        "e = x[i, j] <- exp(out); q = y[i, j] <- e[i, j]; r = w[j] <- addf(out, e[I, j])",
        *each("q = y[i, j] <- exp(x[i, j]); r = w[j] <- addf(out, $[0, j])", "q", "z"),
    ),
    "a reshape that may not fit, and whose elements are not read": row(
        DYNAMIC,
        "%e = tensor.empty(%n, %m) : tensor<?x?xf32>; r = e[i, j] <- f32('1.0')",
        *(
            f"{lines}; r = e[i, j] <- f32('1.0')"
            for lines in (
                "%e = tensor.empty(%n, %m) : tensor<?x?xf32>",
                expand("e", "u", "%n, %m", "?", "?x?"),
                reshape("e", "u", "%n, %m", "?", "?x?"),
            )
        ),
    ),
    "a shape that is computed": row(
        "u: tensor<?xf32>; a b: tensor<2xindex>; n m: index",
        *(
            f"{line}; %e = tensor.reshape %u(%f) : (tensor<?xf32>, tensor<2xindex>) -> tensor<?x?xf32>; "
            f"{dim('r', 'e', 0, '?x?')}"
            for line in each("f = a[i] <- $(b[i], n)", "addi", "addi", "subi")
        ),
        setup=AXES,
    ),
    "a shape that is reversed": row(
        "u: tensor<?xf32>; a: tensor<2xindex>; n m: index",
        dim("r", "e", 0, "?x?"),
        dim("r", "e", 0, "?x?"),
        "%r = arith.constant 0 : index",
        setup=f"{AXES}; %g = tensor.from_elements %c0, %m : tensor<2xindex>; f = a[i] <- g[1 - i]; "
        "%e = tensor.reshape %u(%f) : (tensor<?xf32>, tensor<2xindex>) -> tensor<?x?xf32>",
    ),
    "a shape that is a splat": row(
        GROUPED.replace("12x", "4x"),
        expand("r", "u", "2, 2", "4", "2x2"),
        "%f = arith.constant dense<2> : tensor<2xindex>; "
        "%r = tensor.reshape %u(%f) : (tensor<4xf32>, tensor<2xindex>) -> tensor<2x2xf32>",
    ),
    "no elements": row(
        "x y: tensor<0x4xf32>; u: tensor<4xf32>; v: tensor<4xf32>",
        "r = u[i] <- addf(out, x[K, i]); q = y[i, j] <- x[i, j]",
        *each("r = v[i] <- $[i]; q = y[i, j] <- out", "u", "v"),
    ),
    "a reshape with no elements": row(
        "u: tensor<4x0xf32>; n m: index",
        *(reshape("r", "u", sizes, "4x0", "?x?") for sizes in ("%n, %m", "%n, %m", "%m, %n")),
    ),
    "a loop that may be empty": row(
        DYNAMIC,
        "r = o[()] <- first(f32('1.0'), u[I])",
        *each("r = o[()] <- $", "first(f32('1.0'), u[K])", "f32('1.0')", "first(f32('1.0'), v[I])"),
    ),
    "extents that must be equal": row(
        DYNAMIC, *each("r = $", "w[i] <- exp(u[i])", "u[i] <- exp(out)", "v[i] <- exp(u[i])")
    ),
    "extents that a later op shows to be equal": row(
        DYNAMIC,
        *each("r = o[()] <- first(addf(out, out), $[I]); q = w[i] <- u[i]", "u", "w", "v"),
    ),
    "the extent of a result": row(DYNAMIC, *each("r = $[i] <- f32('1.0')", "u", "u", "v")),
    "the size of tensor.empty": row(
        DYNAMIC,
        "r = u[i] <- f32('1.0')",
        *each(f"{dim('a', '$', 0, '?')}; %e = tensor.empty(%a) : tensor<?xf32>; r = e[i] <- f32('1.0')", "u", "v"),
        setup=AXES,
    ),
    "the axis of tensor.dim": row(
        DYNAMIC,
        dim("r", "x", 1, "?x?"),
        *(f"%e = tensor.empty(%n, %a) : tensor<?x?xf32>; {dim('r', 'e', axis, '?x?')}" for axis in (1, 0)),
        setup=f"{AXES}; {dim('a', 'x', 1, '?x?')}",
    ),
    "an axis that is known only at run time": row(
        DYNAMIC,
        *each("%r = tensor.dim $ : tensor<?x?xf32>", "%x, %n", "%x, %n", "%x, %m", "%y, %n", "%x, %c1", "%x, %c2"),
        setup=AXES,
    ),
    "a static size": row(
        GROUPED, dim("r", "x", 1, "3x4"), *each("%r = arith.constant $ : index", "4", "3"), setup=AXES
    ),
    "a size that is a product": row(
        "x y: tensor<?x?xf32>; z: tensor<?x2xf32>",
        *(f"{collapse('f', name, '[[0, 1]]', '?x?', '?')}; {dim('r', 'f', 0, '?')}" for name in "xxy"),
        dim("r", "x", 0, "?x?"),
        setup=AXES,
    ),
    "a size that is a multiple": row(
        "z: tensor<?x2xf32>",
        dim("r", "z", 0, "?x2"),
        f"{dim('a', 'z', 0, '?x2')}; {expand('g', 'f', '%a, 2', '?', '?x2')}; {dim('r', 'g', 0, '?x2')}",
        dim("r", "f", 0, "?"),
        setup=f"{AXES}; {collapse('f', 'z', '[[0, 1]]', '?x2', '?')}",
    ),
    "a check of the extents": row(
        DYNAMIC, *each(CHECK, "b", "b", "a"), setup=f"{AXES}; {dim('a', 'u', 0, '?')}; {dim('b', 'v', 0, '?')}"
    ),
    "the sizes of an expansion": row(
        DYNAMIC,
        "r = x[i, j] <- out",
        *(expand("r", "f", sizes, "?", "?x?") for sizes in ("%a, %b", "%b, %a", "%a, %n")),
        *(reshape("r", "f", sizes, "?", "?x?") for sizes in ("%b, %a", "%a, %n")),
        setup=f"{AXES}; {dim('a', 'x', 0, '?x?')}; {dim('b', 'x', 1, '?x?')}; "
        f"{collapse('f', 'x', '[[0, 1]]', '?x?', '?')}",
    ),
    "an expansion that may not fit": row(
        DYNAMIC,
        "r = u[i] <- out",
        *(
            f"{expand('e', 'u', sizes, '?', '?x1')}; {collapse('r', 'e', '[[0, 1]]', '?x1', '?')}"
            for sizes in ("%a, 1", "%n, 1")
        ),
        setup=f"{AXES}; {dim('a', 'u', 0, '?')}",
    ),
    "tensor.reshape": row(
        GROUPED,
        expand("r", "u", "3, 4", "12", "3x4"),
        *(
            reshape("r", source, sizes, "12", "3x4")
            for source, sizes in [("u", "%c3, %c4"), ("v", "%c3, %c4"), ("u", "%c4, %c3")]
        ),
        setup=AXES,
    ),
    "tensor.reshape by a shape from outside": row(
        "u: tensor<?xf32>; a b: tensor<2xindex>",
        *(
            f"%e = tensor.reshape %u(%{shape}) : (tensor<?xf32>, tensor<2xindex>) -> tensor<?x?xf32>; "
            f"{dim('r', 'e', axis, '?x?')}"
            for shape, axis in ["a0", "a0", "a1", "b0"]
        ),
        setup=AXES,
    ),
    # Risks
    "a division that the result does not show": row(
        INTEGERS,
        *each(
            UNUSED_DIVISION,
            "divsi(a[i], b[i])",
            "b[i]",
            "divsi(b[i], a[i])",
            "remsi(a[i], b[i])",
            "divsi(a[i], b[3 - i])",
        ),
    ),
    "a division before a loop that may be empty": row(
        INTEGERS,
        "r = d[i] <- divsi(s, t)",
        "e = d[i] <- divsi(s, t); r = d[i] <- e[i]",
        "%e = arith.divsi %s, %t : i32; r = d[i] <- e",
    ),
    "a division before a loop that runs": row(
        INTEGERS, "r = c[i] <- divsi(s, t)", *each("%e = arith.divsi $ : i32; r = c[i] <- e", "%s, %t", "%t, %s")
    ),
    "a division that moves into a loop": row(
        INTEGERS,
        "e = c[i] <- divsi(a[i], b[i]); r = m[i, j] <- e[i]",
        *each("r = m[i, j] <- divsi($)", "a[i], b[i]", "b[i], a[i]"),
    ),
    "a division that moves above a side effect": row(
        INTEGERS,
        f"vector.print %s : i32; {DIVISION}",
        f"vector.print %s : i32; {DIVISION}",
        f"{DIVISION}; vector.print %s : i32",
    ),
    "a division that moves below a side effect": row(
        INTEGERS, f"{DIVISION}; vector.print %s : i32", f"vector.print %s : i32; {DIVISION}"
    ),
    "a division by a running value": row(
        INTEGERS,
        *each("r, e = o[()], o[()] <- first(s, a[I]), divsi(s, addi(out1, $[I]))", "a", "a", "b"),
    ),
    "a division by a running value that takes other values": row(
        INTEGERS, *each("r, e = o[()], o[()] <- first(s, a[I]), addi(divsi(s, out1), $[I])", "a", "a", "b")
    ),
    "a division by the running value of an irregular op": row(
        INTEGERS, *each("r, e = c[i], c[0] <- a[i], addi(divsi(s, out1), $[i])", "a", "a", "b")
    ),
    "a read that may be out of bounds": row(
        DYNAMIC, *each("r = w[i] <- first(f32('1.0'), $)", "u[i + 1]", "u[1 + i]", "u[i + 2]", "v[i + 1]", "u[0]")
    ),
    "a read that is within bounds": row(
        "u: tensor<4xf32>; v: tensor<5xf32>; d: tensor<?xf32>; w: tensor<4x?xf32>",
        *each(
            "r = w[i, j] <- first(f32('1.0'), $)",
            "u[i]",
            "v[i + 1]",
            "u[i + 1]",
            "v[i - 1]",
            "d[i + 1]",
            "v[j + 1]",
            "d[0]",
        ),
    ),
    "a read within a dynamic extent that is known to be the loop's": row(
        "u v w: tensor<?xf32>; one: tensor<1xf32>",
        "r = w[i] <- u[i]",
        *each("r = w[i] <- first(u[i], addf($[i + j], one[j]))", "u", "v"),
    ),
    "a division by a running value, whichever outputs stand beside it": row(
        INTEGERS,
        "e, r = o[()], o[()] <- s, divsi(a[I], out1)",
        "r = o[()] <- divsi(a[I], out)",
    ),
    "a division by the running value of an irregular output beside a regular one": row(
        INTEGERS, *each("r, e = c[i], c[$] <- a[i], first(divsi(s, out1), a[i])", "0", "0", "i // 2")
    ),
    "a new flag": row(
        INTEGERS,
        *each("r = c[i] <- addi(a[i], b[i], then='overflow<$>')", "nsw", "none", "nuw", "nsw, nuw"),
    ),
    "a flag on another op": row(
        INTEGERS,
        "r = c[i] <- addi(addi(s, t, then='overflow<nsw>'), a[i])",
        "%e = arith.addi %t, %s overflow<nsw> : i32; r = c[i] <- addi(e, a[i])",
        "%e = arith.addi %t, %s overflow<nuw> : i32; r = c[i] <- addi(e, a[i])",
        "r = c[i] <- addi(addi(s, t), a[i], then='overflow<nsw>')",
    ),
    "a flag on a running value": row(
        INTEGERS,
        "e, r = o[()], o[()] <- muli(out, b[I]), addi(addi(out1, a[I], then='overflow<nsw>'), b[I])",
        "r = o[()] <- addi(addi(out, a[I], then='overflow<nsw>'), b[I])",
        "r = o[()] <- addi(addi(out, a[I]), b[I], then='overflow<nsw>')",
    ),
    "a flag on one of two ops of a running value": row(
        INTEGERS,
        *each(
            "r = o[()] <- $",
            "muli(addi(out, a[I], then='overflow<nsw>'), a[I])",
            "muli(addi(out, a[I]), a[I])",
            "muli(addi(out, a[I]), a[I], then='overflow<nsw>')",
        ),
    ),
    "a flag on one of two ops that read other elements": row(
        "x: tensor<4x4xi32>",
        *each(
            "r = x[i, j] <- subi($)",
            "subi(x[i, j], x[j, i], then='overflow<nsw>'), subi(x[i, j], x[i, j])",
            "subi(x[i, j], x[j, i]), subi(x[i, j], x[i, j])",
            "subi(x[i, j], x[j, i]), subi(x[i, j], x[i, j], then='overflow<nsw>')",
        ),
    ),
    "a flag that holds only before an axiom": row(
        INTEGERS,
        *each(
            "r = c[i] <- extui($)", "extui(n[i], 'i16'), 'i32', then='nneg'", "n[i], 'i32'", "n[i], 'i32', then='nneg'"
        ),
    ),
    "fast is every flag": row(FLOATS, *each("r = w[i] <- exp(u[i], then='fastmath<$>')", "fast", "nnan,afn")),
    "a flag that --fastmath names": row(
        FLOATS, *each("r = w[i] <- exp(u[i], then='fastmath<$>')", "none", "nnan", "nsz", "fast"), fastmath="nnan"
    ),
    # Memrefs
    "which memref is written": row(MEMREFS, *each("$[i] <- exp(u[i])", "w", "w", "v")),
    "a write through a view": row(
        MEMREFS,
        "x[i, j] <- long[4 * i + j]",
        *(f"{collapse('f', name, '[[0, 1]]', '4x4', '16', 'memref')}; f[i] <- long[i]" for name in "xy"),
        "x[j, i] <- long[4 * i + j]",
    ),
    "a write that changes nothing": row(MEMREFS, "w[i] <- out", "v[i] <- v[i]", "w[i] <- v[i]"),
    "an update in place": row(MEMREFS, "x[i, j] <- exp(x[i, j])", "x[j, i] <- exp(out)", "x[i, j] <- exp(y[i, j])"),
    "a transpose of another memref": row(MEMREFS, "x[i, j] <- y[j, i]", "x[j, i] <- y[i, j]", "x[i, j] <- y[i, j]"),
    "a transpose in place": row(MEMREFS, "x[i, j] <- x[j, i]", "x[k, l] <- x[l, k]", "x[j, i] <- x[i, j]"),
    "a transpose in place, through a view": row(
        MEMREFS,
        "x[i, j] <- f[4 * j + i]",
        "x[i, j] <- x[j, i]",
        "x[j, i] <- f[4 * i + j]",
        setup=collapse("f", "x", "[[0, 1]]", "4x4", "16", "memref"),
    ),
    "a reduction that reads its output": row(
        MEMREFS, *each("o[()] <- addf(out, mulf(o[()], x[$]))", "I, J", "J, K", "J, I")
    ),
    "an input that is read, but not written": row(
        MEMREFS, "x[i, j] <- first(y[j, i], x[j, i])", "x[j, i] <- y[i, j]", "x[j, i] <- x[i, j]"
    ),
    "one memref as two outputs": row(
        MEMREFS,
        "w[i], w[i] <- u[i], v[i]",
        "w[k], w[k] <- u[k], v[k]",
        "w[i], w[i] <- v[i], u[i]",
    ),
    "two memrefs as outputs": row(
        MEMREFS, "w[i], v[i] <- u[i], exp(u[i])", "v[i], w[i] <- exp(u[i]), u[i]", "v[i], w[i] <- u[i], exp(u[i])"
    ),
    # Axioms. Real MLIR checks them in tests/reference/test_axioms.py.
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
    comparison = ROWS[name].compared_with(ROWS[name].same)
    assert comparison.proved, "\n".join(map(str, comparison.verdicts))
    assert not any(verdict.reordered for verdict in comparison.verdicts)


@pytest.mark.parametrize("name", [name for name in ROWS if ROWS[name].others])
def test_a_near_miss_is_not_proved(name):
    assert not [other for other in ROWS[name].others if ROWS[name].compared_with(other).proved]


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


@pytest.mark.parametrize(
    "spelling", ["r = o[()] <- addf(x[J, I], out)", f"{FLAT_TRANSPOSE}; r = o[()] <- addf(out, flat[I])"]
)
def test_several_loops_of_the_original_may_be_reordered_and_that_is_said(spelling):
    comparison = row(GROUPED, "r = o[()] <- addf(out, x[I, J])", spelling).compared_with(spelling)
    assert comparison.proved and any(verdict.reordered for verdict in comparison.verdicts)


def test_two_orders_of_the_original_may_trade_places_and_that_is_said():
    swapped = "r = o[()] <- addf(out, x[J, I]); q = o[()] <- addf(out, x[I, J])"
    original = "r = o[()] <- addf(out, x[I, J]); q = o[()] <- addf(out, x[J, I])"
    comparison = row(GROUPED, original, swapped).compared_with(swapped)
    assert comparison.proved and any(verdict.reordered for verdict in comparison.verdicts)
