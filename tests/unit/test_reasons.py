"""A reason names the real obstacle, in the user's own names, and suggests only what works."""

import pytest

from linalg_specialize import specialize

from .ops import MULTIPLY_ADD, function, generic

CHAIN = generic("i", ["4: i"], "4: i", "%e = math.exp %a : f32; %r = arith.negf %e : f32")
BIAS = generic("ij", ["2x4: i, j", "4: j"], "2x4: i, j", "%r = arith.addf %a, %b : f32")
ADD_TWO = "%two = arith.constant 2.0 : f32; %r = arith.addf %a, %two : f32"
RELU = "%t = arith.cmpf ugt, %a, %s : f32; %r = arith.select %t, %a, %s : f32"
SUM = "%r = arith.addf %o, %a : f32"


def reason(op, **options):
    return specialize(function(op), **options).report.ops[0].reason.message


@pytest.mark.parametrize(
    ("op", "options", "clue"),
    [
        (CHAIN, {}, "--split-payloads would convert it"),
        (BIAS, {"only": "add"}, "it needs linalg.broadcast,"),
        (generic("i", ["4: i"], "4: i", ADD_TWO, kind="memref"), {}, "it reads a scalar"),
        (generic("i", ["4: i"], "4: i", RELU), {}, "neither side is a known constant"),
        (generic("ijk", ["2x3x4: i, j, k"], "3x2: j, i", SUM, kind="memref"), {}, "into %O[d1, d0]"),
        (
            generic("ick", ["2x9: c, i * 2 + k", "3x2: k, c"], "4x2: i, c", MULTIPLY_ADD, kind="memref"),
            {},
            "the layout",
        ),
    ],
)
def test_it_names_the_obstacle(op, options, clue):
    assert clue in reason(op, **options)


@pytest.mark.parametrize("options", [{"one_to_one": True}, {"only": "exp"}])
def test_it_suggests_no_flag_that_another_defeats(options):
    assert "would convert" not in reason(CHAIN, **options)
