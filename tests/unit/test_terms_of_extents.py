"""What the prover knows of extents, sizes and reshapes."""

import pytest

from .rows import AXES, DYNAMIC, GROUPED, SOFTMAX, collapse, dim, each, expand, row

CHECK = '%ok = arith.cmpi eq, %a, %$ : index; cf.assert %ok, "unequal"; r = w[i] <- addf(u[i], v[i])'


def reshape(name, source, sizes, before, after):
    shape = f"%{name}s = tensor.from_elements {sizes} : tensor<2xindex>"
    types = f"(tensor<{before}xf32>, tensor<2xindex>) -> tensor<{after}xf32>"
    return f"{shape}; %{name} = tensor.reshape %{source}(%{name}s) : {types}"


ROWS = {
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
}


@pytest.mark.parametrize("name", ROWS)
def test_the_same_is_proved(name):
    assert not ROWS[name].why_not_the_same()


@pytest.mark.parametrize("name", [name for name in ROWS if ROWS[name].others])
def test_a_near_miss_is_not_proved(name):
    assert not ROWS[name].proved_others()
