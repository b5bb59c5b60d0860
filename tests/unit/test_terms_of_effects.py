"""What the prover keeps beside values: the risks that ops take, and their writes to memrefs."""

import pytest

from .rows import DYNAMIC, FLOATS, INTEGERS, collapse, each, row

MEMREFS = "x y: memref<4x4xf32>; u v w: memref<4xf32>; o: memref<f32>; long: memref<16xf32>"
DIVISION = "r = c[i] <- addi(divsi(a[i], b[i]), a[i])"
UNUSED_DIVISION = "r, e = c[i], c[i] <- a[i], $"

ROWS = {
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
}


@pytest.mark.parametrize("name", ROWS)
def test_the_same_is_proved(name):
    assert not ROWS[name].why_not_the_same()


@pytest.mark.parametrize("name", [name for name in ROWS if ROWS[name].others])
def test_a_near_miss_is_not_proved(name):
    assert not ROWS[name].proved_others()
