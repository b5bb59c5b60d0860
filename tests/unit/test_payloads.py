"""Payload ops beyond plain arithmetic: extracts, pure ops that the tool cannot follow, and flags."""

import pytest

import linalg_specialize as ls
from linalg_specialize.ir.affine import AffineMap
from linalg_specialize.ir.payload import EXTRACT

from .ops import EXP, function, generic, parsed
from .programs import program

INDICES = "%i = linalg.index 0 : index; %j = linalg.index 1 : index"
MATRIX = "2x3: i, j"


def outcome(body, element="f32", **options):
    op = generic("ij", [f"2x3x{element}: i, j"] * 2, f"2x3x{element}: i, j", body)
    return ls.specialize(function(op), **options).report.ops[0]


@pytest.mark.parametrize(
    ("extract", "loops"),
    [
        ("tensor.extract %t[%j, %i] : tensor<3x2xf32>", (1, 0)),
        ("tensor.extract %t[%i, %i] : tensor<?x?xf32>", (0, 0)),
        ("tensor.extract %t[] : tensor<f32>", ()),
        ('"tensor.extract"(%t, %j) : (tensor<3xf32>, index) -> f32', (1,)),
        ('"tensor.extract"(%t) : (tensor<f32>) -> f32', ()),
    ],
)
def test_an_extract_at_plain_loops_is_a_leaf(extract, loops):
    op = parsed("ij", [], MATRIX, f"{INDICES}; %r = {extract}")
    (leaf,) = op.yields
    assert (leaf.op, leaf.loops, leaf.value.name, leaf.value.type.rank) == (EXTRACT, loops, "%t", len(loops))
    assert op.operand_of(leaf) == (leaf.value, AffineMap.of(2, loops))
    assert ls.verify_structured_op(op)
    assert not any(ask(op) for ask in (ls.is_fill, ls.is_copy, ls.is_broadcast, ls.is_transpose))


def test_an_op_that_extracts_is_not_elementwise_in_its_inputs_alone():
    body = f"{INDICES}; %e = tensor.extract %t[%j] : tensor<3xf32>; %r = arith.addf %a, %e : f32"
    assert "no operand" in ls.is_elementwise_unary(parsed("ij", [MATRIX], MATRIX, body)).reason


def test_an_extract_cannot_name_a_missing_loop():
    with pytest.raises(ls.SpecializeError, match="names a loop"):
        outcome("%k = linalg.index 2 : index; %r = tensor.extract %t[%k] : tensor<3xf32>")


@pytest.mark.parametrize(
    ("body", "culprit"),
    [
        ("%r = tensor.extract %t[%n] : tensor<3xf32>", "tensor.extract"),
        ("%k = arith.addi %i, %j : index; %r = tensor.extract %t[%k] : tensor<9xf32>", "tensor.extract"),
        ("%k = index.add %i, %j; %r = tensor.extract %t[%k] : tensor<9xf32>", "index.add"),
        (
            "%t = arith.constant dense<1.0> : tensor<3xf32>; %r = tensor.extract %t[%j] : tensor<3xf32>",
            "tensor.extract",
        ),
        ("%r = tensor.extract %t[%j] {mine} : tensor<3xf32>", "tensor.extract"),
        ("%r = ub.poison : f32", "ub.poison"),
        ("%c = math.isnan %a : f32; %r = arith.select %c, %a, %b : f32", "math.isnan"),
        ("%p:2 = math.sincos %a : f32; %r = arith.addf %p#1, %b : f32", "math.sincos"),
        ("%d = memref.load %m[%i] : memref<2xf32>; %r = arith.addf %a, %b : f32", "memref.load"),
    ],
)
def test_other_live_or_unknown_ops_are_opaque(body, culprit):
    op = outcome(f"{INDICES}; {body}")
    assert op.reason.code == "opaque-op"
    assert culprit in op.reason.message


def test_a_dead_chain_through_pure_ops_goes():
    dead = "%k = index.add %i, %j; %l = arith.addi %k, %k : index; %e = tensor.extract %t[%l] : tensor<9xf32>"
    assert outcome(f"{INDICES}; {dead}; %r = arith.addf %a, %b : f32").result == "linalg.add"


def test_the_exact_flag_is_dropped_unless_flags_are_kept():
    body = "%r = arith.divsi %a, %b exact : i8"
    assert (outcome(body, "i8").result, outcome(body, "i8").notes) == ("linalg.div", ("dropped the flags exact",))
    assert outcome(body, "i8", keep_flags=True).reason.code == "flags"


def test_the_nneg_flag_is_dropped():
    op = generic("i", ["4xi8: i"], "4xi32: i", "%r = arith.extui %a nneg : i8 to i32")
    assert (
        "linalg.copy {cast = #linalg.type_fn<cast_unsigned>}"
        in ls.specialize(
            function(op).replace("tensor<", "memref<").replace("%0 = ", "").replace(" -> memref<4xi32>", "")
        ).text
    )


@pytest.mark.parametrize("combiner", ["maximumnumf", "minimumnumf"])
def test_the_newest_extremes_are_combiners_where_they_exist(combiner):
    text = function(generic("ij", [MATRIX], "2: i", f"%r = arith.{combiner} %a, %o : f32"))
    assert [ls.specialize(text, target=target).report.ops[0].result for target in (23, 24)] == [None, "linalg.reduce"]


def test_a_rounding_mode_is_not_hoisted_for_a_release_that_lacks_its_keyword():
    body = '%r = "arith.addf"(%s, %s) <{roundingmode = 1 : i32}> : (f32, f32) -> f32'
    assert outcome(body, target=22).reason.code == "unknown-attribute"
    assert outcome(body, target=23).result == "linalg.fill"


def test_a_missing_region_is_called_missing():
    types = "memref<4xf32>, memref<4xf32>"
    text = f'"linalg.exp"(%a, %b) <{{operandSegmentSizes = array<i32: 1, 1>}}> : ({types}) -> ()'
    with pytest.raises(ls.SpecializeError, match="needs one region, and has none"):
        ls.parse(text)


@pytest.mark.parametrize("position", [-1, 2])
def test_an_operand_position_must_exist(position):
    (op,) = ls.parse(function(EXP))
    with pytest.raises(ls.SpecializeError, match=f"there is no operand {position}"):
        ls.can_drop_operands(op, [position])


def test_an_op_that_is_hoisted_for_a_twin_without_flags_has_none():
    text = program(
        "c: tensor<4xi32>; k: tensor<4xi1>; s t: i32",
        "r = c[i] <- select(k[i], addi(s, t, then='overflow<nsw>'), subi(addi(s, t), s))",
    )
    output = ls.specialize(text, verify=True).text
    assert "linalg.select" in output
    assert "nsw" not in output
