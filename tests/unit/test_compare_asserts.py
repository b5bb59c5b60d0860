"""The second text must assert what the first does, and no later. What follows an assert may rely on it."""

import pytest

from .programs import program
from .rows import AXES, dim
from .second_opinion import is_proved, why_not_proved

ARGUMENTS = "u v: tensor<?xf32>; a b c: tensor<4xi32>; e f g: memref<4xi32>; n m: index; s t: i32; p: i1"
SETUP = [*AXES.split("; "), dim("du", "u", 0, "?"), dim("dv", "v", 0, "?"), "%zero = arith.constant 0 : i32"]
LACKS, ADDS = "is not shown to assert what the first does", "where the first does not"


def text(*lines):
    return program(ARGUMENTS, *SETUP, *lines)


def asserted(predicate, left, right, type="index", message="wrong"):
    name = f"%{predicate}_{left}_{right}"
    return f'{name} = arith.cmpi {predicate}, %{left}, %{right} : {type}\ncf.assert {name}, "{message}"'


def positive(element):
    return f"checked({element}, cmpi({element}, zero, 'sgt'))"


def times(name, source, factor):
    return f"%k{name} = arith.constant {factor} : index\n%{name} = arith.muli %{source}, %k{name} : index"


def in_region(*lines):
    """`index.add` keeps the op around them unknown."""
    head = "%filled = tensor.generate %du {\n^bb0(%i: index):\n%j = index.add %i, %c0"
    tail = "%x = tensor.extract %u[%j] : tensor<?xf32>\ntensor.yield %x : f32 } : tensor<?xf32>"
    return "\n".join([head, *lines, tail])


SAME_SIZE, NONZERO = asserted("eq", "du", "dv"), asserted("ne", "t", "zero", "i32")
SUM = "r = u[i] <- addf(u[i], v[i])"
SIZES_IN_PAYLOAD = "w = u[i] <- checked(u[i], cmpi(du, dv, 'eq'))"
DIVIDE, PRINT = "%r = arith.divui %s, %t : i32", "vector.print %s : i32"
FOURFOLD = [times("a4", "n", 4), times("b4", "m", 4), asserted("eq", "du", "a4"), asserted("eq", "dv", "b4")]
USED_SUM = ["w = u[i] <- addf(u[i], v[i])", '"test.use"(%w) : (tensor<?xf32>) -> ()']
CLEAR = "e[i] <- zero"

EQUAL = {
    "another message": ([NONZERO], [asserted("ne", "t", "zero", "i32", "other")]),
    "swapped operands": ([asserted("slt", "n", "m")], [asserted("sgt", "m", "n")]),
    "one that cannot fail": ([asserted("sge", "du", "c0")], []),
    "one that cannot fail, on sizes that are then needed to be equal": (
        ["%area = arith.muli %du, %dv : index", times("all", "area", 4), asserted("sge", "all", "c0"), SUM],
    )
    * 2,
    "one that is repeated": (['cf.assert %p, "once"', 'cf.assert %p, "twice"'], ['cf.assert %p, "once"']),
    "the generic op form": (['cf.assert %p, "a"'], ['"cf.assert"(%p) <{msg = "a"}> : (i1) -> ()']),
    "a size that it shows to be equal": ([SAME_SIZE, "r = u[i] <- u[i]"], [SAME_SIZE, "r = v[i] <- u[i]"]),
    "a number that it shows to be equal": tuple(
        [asserted("eq", "n", "m"), f"%r = arith.addi %{each}, %c1 : index"] for each in "nm"
    ),
    "a number that it shows to be one below an extent": tuple(
        ["%next = arith.addi %n, %c1 : index", asserted("eq", "next", "du"), f"%r = arith.subi {each} : index"]
        for each in ("%n, %c0", "%du, %c1")
    ),
    "a division that moves behind it": ([DIVIDE, NONZERO], [NONZERO, DIVIDE]),
    "one in a payload that is fused": (
        [f"w = c[i] <- {positive('a[i]')}", "r = c[i] <- addi(w[i], b[i])"],
        [f"r = c[i] <- addi({positive('a[i]')}, b[i])"],
    ),
    "one on sizes in a payload that is fused": (
        [SIZES_IN_PAYLOAD, "x = u[i] <- negf(w[i])", "r = u[i] <- mulf(x[i], v[i])"],
        ["x = u[i] <- negf(checked(u[i], cmpi(dv, du, 'eq')))", "r = u[i] <- mulf(x[i], v[i])"],
    ),
    "one in a payload on a memref": ([f"f[i] <- {positive('e[i]')}", CLEAR],) * 2,
}
UNEQUAL = {
    "dropped": ([NONZERO], [], LACKS),
    "added": ([], [NONZERO], "asserts a condition that the first does not"),
    "weakened": ([asserted("slt", "n", "m")], [asserted("sle", "n", "m")], "conditions of an assert"),
    "dropped before the op that needs it": ([SAME_SIZE, SUM], [SUM], "needs two extents to be equal"),
    "moved behind the division that it guards": ([NONZERO, DIVIDE], [DIVIDE, NONZERO], "divide by zero"),
    "taken to show the factors of products that may wrap around": (
        *([*FOURFOLD, *USED_SUM, f"%r = arith.addi %{each}, %c1 : index"] for each in "nm"),
        "not shown to be equal",
    ),
    "moved behind a write": ([NONZERO, CLEAR], [CLEAR, NONZERO], "later than the first"),
    "moved before a print": ([PRINT, NONZERO], [NONZERO, PRINT], "asserts a condition that the first does not"),
    "relied on by a print before it": (
        *([f"vector.print %{each} : index", asserted("eq", "n", "m")] for each in "nm"),
        "not shown to be equal",
    ),
    "products that may wrap around": (
        *(
            [
                times("x", "n", 2**30),
                times("y", "m", 2**30),
                asserted("eq", "x", "y"),
                f"%r = arith.addi %{each}, %c1 : index",
            ]
            for each in "nm"
        ),
        "not shown to be equal",
    ),
    "dropped from a payload": ([f"r = c[i] <- {positive('a[i]')}"], ["r = c[i] <- a[i]"], LACKS),
    "added to a payload": (["r = c[i] <- a[i]"], [f"r = c[i] <- {positive('a[i]')}"], ADDS),
    "dropped with an op whose result is unused": ([f"w = c[i] <- {positive('a[i]')}"], [], LACKS),
    "made of another tensor": (*([f"w = c[i] <- {positive(f'{each}[i]')}"] for each in "ab"), ADDS),
    "dropped from a payload before the op that needs it": ([SIZES_IN_PAYLOAD, SUM], [SUM], LACKS),
    "weakened in a payload before the op that needs it": (
        ["w = u[i] <- checked(u[i], andi(cmpi(du, dv, 'eq'), p))", SUM],
        ["w = u[i] <- checked(u[i], p)", SUM],
        LACKS,
    ),
    "dropped from the region of an unknown op": ([in_region(SAME_SIZE), SUM], [in_region(), SUM], "only in the first"),
    "made of a memref that has since been written": (
        [f"f[i] <- {positive('e[i]')}", CLEAR, "g[i] <- e[i]"],
        ["f[i] <- e[i]", CLEAR, f"g[i] <- {positive('e[i]')}"],
        ADDS,
    ),
    "a division by a memref that has since been written": (
        ["f[i] <- divui(s, e[i])", CLEAR, "g[i] <- zero"],
        ["f[i] <- divui(s, e[i])", CLEAR, "g[i] <- muli(divui(s, e[i]), zero)"],
        "divide by zero",
    ),
}


@pytest.mark.parametrize("name", EQUAL)
def test_the_same_asserts_are_proved(name):
    assert is_proved(*(text(*lines) for lines in EQUAL[name]))


@pytest.mark.parametrize("name", UNEQUAL)
def test_other_asserts_are_not_proved(name):
    first, second, expected = UNEQUAL[name]
    assert expected in why_not_proved(text(*first), text(*second))
