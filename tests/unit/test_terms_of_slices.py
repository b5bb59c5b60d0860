"""What the prover calls equal to `tensor.extract_slice`, to a pack and to an unpack."""

import re

import pytest

from .rows import AXES, collapse, dim, each, expand, row

MATRICES = "x y: tensor<8x8xf32>; z: tensor<4x4xf32>; w: tensor<4xf32>; n m: index; s: f32"
DYNAMIC = "u v: tensor<?xf32>; n m: index; s: f32"
TILES = "x y: tensor<8x8xf32>; p d: tensor<4x4x2x2xf32>; z: tensor<2x2xf32>; s t: f32"
PADDED = "u v: tensor<7xf32>; p d: tensor<2x4xf32>; w: tensor<4xf32>; s t: f32"
DYNAMIC_TILES = "u v: tensor<?xf32>; p d: tensor<?x4xf32>; a b: tensor<?x?xf32>; n m: index; s t: f32"
NOT_STATIC = str(-(2**63))


def array(name, numbers):
    return f"{name} = array<i64: {re.sub(r'%[a-z0-9]+', NOT_STATIC, numbers)}>"


def tensors(*shapes):
    return [f"tensor<{shape}xf32>" for shape in shapes]


def sliced(name, source, lists, before, after, *, is_quoted=False):
    """`lists` is the offsets, the sizes and the strides, with a `|` between them."""
    lists, (before, after) = lists.split(" | "), tensors(before, after)
    if not is_quoted:
        return f"%{name} = tensor.extract_slice %{source}[{'] ['.join(lists)}] : {before} to {after}"
    values = [re.findall(r"%\w+", each) for each in lists]
    operands = [f"%{source}", *(each for some in values for each in some)]
    properties = [
        array("operandSegmentSizes", ", ".join(map(str, [1, *map(len, values)]))).replace("i64", "i32"),
        *map(array, ("static_offsets", "static_sizes", "static_strides"), lists),
    ]
    types = ", ".join([before, *["index"] * (len(operands) - 1)])
    return (
        f'%{name} = "tensor.extract_slice"({", ".join(operands)}) <{{{", ".join(properties)}}}> : ({types}) -> {after}'
    )


def tiled(op, name, source, into, before, after, axes="0", tiles="4", *, order="", padding="", is_quoted=False):
    """A pack or an unpack."""
    before, after = tensors(before, after)
    if not is_quoted:
        clauses = [padding and f"padding_value(%{padding} : f32)", order and f"outer_dims_perm = [{order}]"]
        clauses += [f"inner_dims_pos = [{axes}] inner_tiles = [{tiles}]"]
        return f"%{name} = linalg.{op} %{source} {' '.join(clauses)} into %{into} : {before} -> {after}"
    sizes, paddings = re.findall(r"%\w+", tiles), [f"%{padding}"] * bool(padding)
    properties = [array("inner_dims_pos", axes), array("static_inner_tiles", tiles)]
    properties += [array("outer_dims_perm", order)] * bool(order)
    properties += [f"operandSegmentSizes = array<i32: 1, 1, {len(paddings)}, {len(sizes)}>"] * (op == "pack")
    operands = ", ".join([f"%{source}", f"%{into}", *paddings, *sizes])
    types = ", ".join([before, after, *["f32"] * len(paddings), *["index"] * len(sizes)])
    return f'%{name} = "linalg.{op}"({operands}) <{{{", ".join(properties)}}}> : ({types}) -> {after}'


def slice_rows(is_quoted):
    def cut(*arguments):
        return sliced(*arguments, is_quoted=is_quoted)

    def corner(lists, name="r", source="x"):
        return cut(name, source, lists, "8x8", "4x4")

    def part(lists, name="r", source="u"):
        return cut(name, source, lists, "?", "?")

    return {
        "a static slice": row(
            MATRICES,
            "r = z[i, j] <- x[i + 1, j + 2]",
            *map(corner, each("$ | 4, 4 | 1, 1", "1, 2", "2, 1", "1, 3")),
            corner("1, 2 | 4, 4 | 1, 1", source="y"),
        ),
        "a strided slice": row(
            MATRICES,
            "r = z[i, j] <- x[2 * i + 1, j + 1]",
            *map(corner, each("1, 1 | 4, 4 | $", "2, 1", "1, 2", "1, 1")),
        ),
        "a slice that drops an axis": row(
            MATRICES,
            "r = w[i] <- x[3, i + 1]",
            *(cut("r", "x", f"{lists} | 1, 1", "8x8", "4") for lists in ("3, 1 | 1, 4", "1, 3 | 4, 1", "2, 1 | 1, 4")),
        ),
        "a slice that keeps one of two unit axes": row(
            MATRICES,
            f"{cut('e', 'x', '2, 5 | 1, 1 | 1, 1', '8x8', '1x1')}; {collapse('r', 'e', '[[0, 1]]', '1x1', '1')}",
            *(cut("r", "x", lists, "8x8", "1") for lists in each("$ | 1, 1 | 3, 3", "2, 5", "5, 2")),
        ),
        "a slice of a slice": row(
            MATRICES,
            cut("r", "x", "3, 1 | 2, 2 | 2, 4", "8x8", "2x2"),
            *(cut("r", "e", lists, "4x4", "2x2") for lists in each("$ | 2, 2 | 1, 2", "1, 0", "0, 0", "1, 1")),
            setup=corner("1, 1 | 4, 4 | 2, 2", "e"),
        ),
        "a slice of an elementwise op": row(
            MATRICES,
            f"e = y[i, j] <- exp(x[j, i]); {corner('1, 2 | 4, 4 | 1, 1', source='e')}",
            *each(f"{corner('$ | 4, 4 | 1, 1', 'e')}; r = z[i, j] <- exp(e[j, i])", "2, 1", "1, 2"),
        ),
        "constants as values": row(
            MATRICES,
            corner("1, 2 | 4, 4 | 2, 1"),
            *map(corner, ("%c1, %c2 | 4, 4 | %c2, 1", "%c2, %c1 | 4, 4 | %c1, 1", "%n, 2 | 4, 4 | 2, 1")),
            setup=AXES,
        ),
        "dynamic offsets, sizes and strides": row(
            DYNAMIC,
            sliced("r", "u", "%n | %m | %c2", "?", "?"),
            *map(part, ("%n | %m | 2", "%m | %n | 2", "%n | %n | 2", "%n | %m | %n", "0 | %m | 2")),
            setup=AXES,
        ),
        "dynamic offsets that add up": row(
            DYNAMIC,
            part("1 | %m | 1", source="e"),
            *each(f"%a = arith.addi %n, %$ : index; {part('%a | %m | 1')}", "c1", "c2"),
            setup=f"{AXES}; %more = arith.addi %m, %c1 : index; {part('%n | %more | 1', 'e')}; "
            f"%next = arith.addi %n, %c1 : index; {part('%next | %m | 1', 'q')}",  # so that this risk is not new
        ),
        "the whole of a dynamic tensor": row(
            DYNAMIC,
            "r = u[i] <- out",
            *map(part, ("0 | %d | 1", "1 | %d | 1", "0 | %n | 1", "0 | %d | 2")),
            setup=f"{AXES}; {dim('d', 'u', 0, '?')}",
        ),
        "the size of a slice": row(
            DYNAMIC,
            f"{part('%n | %m | 1', 'e')}; {dim('r', 'e', 0, '?')}",
            *each("%r = arith.addi %$, %c0 : index", "m", "n"),
            setup=AXES,
        ),
        "a slice that may be out of bounds, and whose elements are not read": row(
            MATRICES,
            "r = z[i, j] <- s",
            *(f"{corner(lists, 'e')}; r = e[i, j] <- s" for lists in each("$, 0 | 4, 4 | 1, 1", "4", "%n")),
        ),
    }


def pack_rows(is_quoted):
    def pack(*arguments, **settings):
        return tiled("pack", *arguments, **settings, is_quoted=is_quoted)

    def unpack(*arguments, **settings):
        return tiled("unpack", *arguments, **settings, is_quoted=is_quoted)

    def packed(name="r", source="x", axes="0, 1", order=""):
        return pack(name, source, "p", "8x8", "4x4x2x2", axes, "2, 2", order=order)

    def unpacked(source="p", axes="0, 1", order=""):
        return unpack("r", source, "y", "4x4x2x2", "8x8", axes, "2, 2", order=order)

    def padded(name, padding):
        return pack(name, "u", "p", "7", "2x4", padding=padding)

    turned = {"order": "1, 0"}
    return {
        "a pack": row(
            TILES,
            "r = d[a, b, i, j] <- x[2 * a + i, 2 * b + j]",
            *(packed(), packed(source="y"), packed(axes="1, 0"), packed(**turned)),
        ),
        "a pack with outer_dims_perm": row(
            TILES,
            "r = d[b, a, i, j] <- x[2 * a + i, 2 * b + j]",
            *(packed(**turned), packed(), packed(axes="1, 0", **turned)),
        ),
        "outer_dims_perm is not its inverse": row(
            "x: tensor<2x2x4xf32>; p: tensor<2x2x2x2xf32>",
            "r = p[b, c, a, i] <- x[a, b, 2 * c + i]",
            *(pack("r", "x", "p", "2x2x4", "2x2x2x2", "2", "2", order=order) for order in ("1, 2, 0", "2, 0, 1")),
        ),
        "a transpose that goes into a pack": row(
            TILES,
            f"e = y[i, j] <- x[j, i]; {packed(source='e')}",
            *(packed(axes="1, 0", **turned), packed(**turned), packed(axes="1, 0")),
        ),
        "an unpack": row(
            TILES,
            "r = x[i, j] <- p[j // 2, i // 2, i % 2, j % 2]",
            *(unpacked(**turned), unpacked(), unpacked("d", **turned), unpacked(axes="1, 0", **turned)),
        ),
        "a pack that is undone": row(
            TILES,
            "r = y[i, j] <- x[i, j]",
            *(unpacked("e", **turned), unpacked("e"), unpacked("e", "1, 0", **turned)),
            setup=packed("e", **turned),
        ),
        "the padding": row(PADDED, tiled("pack", "r", "u", "d", "7", "2x4", padding="s"), *map(padded, "rr", "st")),
        "padding that no element needs": row(
            TILES.replace("8x8", "8").replace("4x4x2x2", "2x4"),
            expand("r", "x", "2, 4", "8", "2x4"),
            *(pack("r", source, "p", "8", "2x4", padding="s") for source in "xy"),
        ),
        "padding that an unpack drops": row(
            PADDED, "r = v[i] <- u[i]", *(unpack("r", each, "v", "2x4", "7") for each in "ep"), setup=padded("e", "s")
        ),
        "a tile before the padding": row(
            PADDED,
            sliced("r", "u", "0 | 4 | 1", "7", "4"),
            *each("r = w[i] <- e[$, i]", "0", "1"),
            setup=padded("e", "s"),
        ),
        "an element of the padding": row(
            PADDED, "r = w[i] <- s", *each("r = w[i] <- e[$]", "1, 3", "1, 2", "0, 3", "1, i"), setup=padded("e", "s")
        ),
        "a dynamic pack that is undone": row(
            DYNAMIC_TILES,
            "r = u[i] <- out; q = e[i, j] <- out",
            *each(f"{unpack('r', '$', 'u', '?x4', '?')}; q = e[i, j] <- out", "e", "p"),
            setup=pack("e", "u", "p", "?", "?x4", padding="s"),
        ),
        "dynamic tiles": row(
            DYNAMIC_TILES,
            tiled("pack", "r", "u", "a", "?", "?x?", tiles="%n", padding="s"),
            *(
                pack("r", "u", into, "?", "?x?", tiles=f"%{tile}", padding=pad)
                for into, tile, pad in ("ans", "ams", "ant", "bns")
            ),
        ),
        "an unpack into more elements than may be there, which are not read": row(
            DYNAMIC_TILES,
            *["r = u[i] <- s"] * 2,
            f"{unpack('e', 'p', 'u', '?x4', '?')}; r = e[i] <- s",
        ),
    }


ROWS = {
    f"{name}, {form}": found
    for form, is_quoted in (("custom", False), ("generic", True))
    for name, found in (slice_rows(is_quoted) | pack_rows(is_quoted)).items()
}


@pytest.mark.parametrize("name", ROWS)
def test_the_same_is_proved(name):
    assert not ROWS[name].why_not_the_same()


@pytest.mark.parametrize("name", [name for name in ROWS if ROWS[name].others])
def test_a_near_miss_is_not_proved(name):
    assert not ROWS[name].proved_others()
