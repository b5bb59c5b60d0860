"""The prover, given single calls directly. It refuses each wrong one, and accepts a twin that differs in just that."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import pytest

from linalg_specialize import parse
from linalg_specialize.catalog.entry import Call
from linalg_specialize.catalog.expand import expand
from linalg_specialize.catalog.ops import OPS
from linalg_specialize.ir.reason import Refusal
from linalg_specialize.ir.structured import StructuredOp
from linalg_specialize.ops.linalg import LinalgCall
from linalg_specialize.proof.prover import require_same

from .steps import linked, refusal, structured, tensor

Proposal = tuple[StructuredOp, Call, int]


def generic(loops: str, operands: Sequence[tuple[str, str]], body: str, iterators: str = "") -> StructuredOp:
    """`operands` pair a tensor's shape and element with its indices, output last. Capital loops are reductions.

    The body reads `%a`, `%b`, ... and `%out`, and defines `%r`.
    """
    names = [*"abcd"[: len(operands) - 1], "out"]
    types = [f"tensor<{type}>" for type, _ in operands]
    elements = [type.lstrip("0123456789?x") for type, _ in operands]
    maps = ", ".join(f"affine_map<({', '.join(loops)}) -> ({indices})>" for _, indices in operands)
    kinds = ", ".join('"reduction"' if loop.isupper() else '"parallel"' for loop in iterators or loops)
    [op] = parse(f"""
        %result = linalg.generic {{indexing_maps = [{maps}], iterator_types = [{kinds}]}}
            ins({", ".join(f"%{name}s" for name in names[:-1])} : {", ".join(types[:-1])}) outs(%outs : {types[-1]}) {{
        ^bb0({", ".join(f"%{name}: {element}" for name, element in zip(names, elements))}):
          {body}
          linalg.yield {"%r" if body else "%a"} : {elements[-1]}
        }} -> {types[-1]}""")
    return linked(op)


def pointwise(elements: str, body: str) -> StructuredOp:
    return generic("i", [(f"4x{element}", "i") for element in elements.split()], body)


def product(
    body: str, inputs: str = "f32", output: str = "f32", iterators: str = "", lhs: str = "m, K"
) -> StructuredOp:
    """All extents are equal, so that no shape gives a wrong proposal away."""
    operands = [(f"4x4x{inputs}", lhs), (f"4x4x{inputs}", "K, n"), (f"4x4x{output}", "m, n")]
    return generic("mnK", operands, body, iterators)


def proposal(op: StructuredOp, name: str, release: int = 23, **fields: Any) -> Proposal:
    return op, Call(OPS[name], op.inputs, op.outputs)._replace(**fields), release


def on(element: str, *lines: str) -> str:
    return "\n".join(f"{line} : {element}" for line in lines)


def widened(cast: str, source: str, result: str) -> str:
    return on(f"{source} to {result}", f"%x = arith.{cast} %a", f"%y = arith.{cast} %b")


def binary(name: str, element: str = "f32", operands: str = "%a, %b") -> StructuredOp:
    return pointwise(f"{element} " * 3, f"%r = arith.{name} {operands} : {element}")


def narrowing(mode: str) -> StructuredOp:
    return pointwise("f32 f16", f"%r = arith.truncf %a {mode} : f32 to f16")


def quantized(*lines: str) -> StructuredOp:
    operands = [("4x4xf32", "m, K"), ("4x4xf32", "K, n"), ("f32", ""), ("f32", ""), ("4x4xf32", "m, n")]
    return generic("mnK", operands, on("f32", *lines, "%r = arith.addf %out, %p"))


def convolution(index: str) -> StructuredOp:
    operands = [("1x20x2xf32", f"n, {index}, C"), ("3x2x2xf32", "K, C, f"), ("1x4x2xf32", "n, w, f")]
    return generic("nwfKC", operands, MULTIPLY_ADD)


def movement(source: tuple[str, str], output: tuple[str, str]) -> StructuredOp:
    return generic("ij", [source, output], "")


MULTIPLY_ADD = on("f32", "%p = arith.mulf %a, %b", "%r = arith.addf %out, %p")
INTEGER_SUM = on("i32", "%p = arith.muli %x, %y", "%r = arith.addi %out, %p")
MATMUL = product(MULTIPLY_ADD)
ADD = binary("addf")
SIGNED, UNSIGNED = (product(f"{widened(cast, 'i8', 'i32')}\n{INTEGER_SUM}", "i8", "i32") for cast in ("extsi", "extui"))
SHIFTED = ("%x = arith.subf %a, %c", "%y = arith.subf %b, %d")
TRANSPOSED = product(MULTIPLY_ADD, lhs="K, m")

# rule: (the reason's code, a wrong proposal, its right twin)
WRONG: dict[str, tuple[str, Proposal, Proposal]] = {
    "an op between the product and the sum": (
        "payload",
        proposal(
            product(on("f32", "%p = arith.mulf %a, %b", "%n = arith.negf %p", "%r = arith.addf %out, %n")), "matmul"
        ),
        proposal(
            product(on("f32", "%p = arith.mulf %a, %b", "%n = arith.negf %p", "%r = arith.addf %out, %p")), "matmul"
        ),
    ),
    "an op that looks harmless": (
        "payload",
        proposal(pointwise("f32 f32", on("f32", "%zero = arith.constant 0.0", "%r = arith.addf %a, %zero")), "copy"),
        proposal(pointwise("f32 f32", on("f32", "%zero = arith.constant -0.0", "%r = arith.addf %a, %zero")), "copy"),
    ),
    "a fused multiply and add": (
        "payload",
        proposal(product("%r = math.fma %a, %b, %out : f32"), "matmul"),
        proposal(MATMUL, "matmul"),
    ),
    "reassociation": (
        "payload",
        proposal(
            quantized(
                "%x = arith.subf %a, %c", "%s = arith.mulf %x, %b", "%t = arith.mulf %x, %d", "%p = arith.subf %s, %t"
            ),
            "quantized_matmul",
        ),
        proposal(quantized(*SHIFTED, "%p = arith.mulf %y, %x"), "quantized_matmul"),
    ),
    "the place of a cast": (
        "payload",
        proposal(
            product(
                "%p = arith.muli %a, %b : i8\n%w = arith.extsi %p : i8 to i32\n%r = arith.addi %out, %w : i32",
                "i8",
                "i32",
            ),
            "matmul",
        ),
        proposal(SIGNED, "matmul"),
    ),
    "the width of a cast": (
        "payload",
        proposal(pointwise("f32 f64", "%h = arith.truncf %a : f32 to f16\n%r = arith.extf %h : f16 to f64"), "copy"),
        proposal(pointwise("f32 f64", "%r = arith.extf %a : f32 to f64"), "copy"),
    ),
    "an unsigned cast": ("payload", proposal(UNSIGNED, "matmul"), proposal(UNSIGNED, "matmul", unsigned=True)),
    "a signed cast": ("payload", proposal(SIGNED, "matmul", unsigned=True), proposal(SIGNED, "matmul")),
    "a rounding mode": ("payload", proposal(narrowing("downward"), "copy"), proposal(narrowing(""), "copy")),
    "the sign of zero": (
        "payload",
        proposal(pointwise("f32 f32", on("f32", "%zero = arith.constant 0.0", "%r = arith.subf %zero, %a")), "negf"),
        proposal(pointwise("f32 f32", "%r = arith.negf %a : f32"), "negf"),
    ),
    "NaN": ("payload", proposal(binary("maxnumf"), "max"), proposal(binary("maximumf"), "max")),
    "i1 addition": ("payload", proposal(binary("addi", "i1"), "add"), proposal(binary("ori", "i1"), "add")),
    "a side effect": (
        "opaque-op",
        proposal(pointwise("f32 f32", "%r = math.exp %a : f32\nfunc.call @log(%a) : (f32) -> ()"), "exp"),
        proposal(pointwise("f32 f32", "%r = math.exp %a : f32\n%dead = math.log %a : f32"), "exp"),
    ),
    "a sum over a parallel loop": (
        "payload",
        proposal(product(MULTIPLY_ADD, iterators="mnk"), "matmul"),
        proposal(MATMUL, "matmul"),
    ),
    "a reduction loop in the output": (
        "payload",
        proposal(product(MULTIPLY_ADD, iterators="mNK"), "matmul"),
        proposal(MATMUL, "matmul"),
    ),
    "an output map that skips elements": (
        "shape",
        proposal(generic("i", [("?xf32", "i"), ("?xf32", "i * 2")], ""), "copy"),
        proposal(generic("i", [("?xf32", "i"), ("?xf32", "i")], ""), "copy"),
    ),
    "an output map of the diagonal": (
        "payload",
        proposal(generic("i", [("4xf32", "i"), ("4x4xf32", "i, i")], ""), "broadcast", axes=(1,)),
        proposal(movement(("4xf32", "i"), ("4x4xf32", "i, j")), "broadcast", axes=(1,)),
    ),
    "an unknown attribute on a payload op": (
        "unknown-attribute",
        proposal(binary("addf", operands="%a, %b {denormal = 1}"), "add"),
        proposal(binary("addf", operands="%a, %b fastmath<nnan>"), "add"),
    ),
    "operands that do not commute": (
        "payload",
        proposal(binary("subf", operands="%b, %a"), "sub"),
        proposal(binary("subf", operands="%b, %a"), "sub", inputs=ADD.inputs[::-1]),
    ),
    "a transposed input": (
        "payload",
        proposal(TRANSPOSED, "matmul"),
        proposal(TRANSPOSED, "matmul", maps=TRANSPOSED.maps),
    ),
    "a stride for a dilation": (
        "payload",
        proposal(convolution("w * 2 + K * 3"), "conv_1d_nwc_wcf", strides=(3,), dilations=(2,)),
        proposal(convolution("3 * K + w + w"), "conv_1d_nwc_wcf", strides=(2,), dilations=(3,)),
    ),
    "another init": ("payload", proposal(MATMUL, "matmul", outputs=MATMUL.inputs[:1]), proposal(MATMUL, "matmul")),
}

UNSIGNED_DOT = generic(
    "K", [("4xi8", "K"), ("4xi8", "K"), ("i32", "")], f"{widened('extui', 'i8', 'i32')}\n{INTEGER_SUM}"
)
OUTER = generic("mn", [("4xf32", "m"), ("4xf32", "n"), ("4x4xf32", "m, n")], MULTIPLY_ADD)
RENUMBERED = generic("nmK", [("4x4xf32", "m, K"), ("4x4xf32", "K, n"), ("4x4xf32", "m, n")], MULTIPLY_ADD)
SINE = pointwise("f32 f32", "%r = math.sin %a : f32")
SUM, DIFFERENCE = (
    generic("iJ", [("4x4xf32", "i, J"), ("4xf32", "i")], f"%r = arith.{name} %out, %a : f32")
    for name in ("addf", "subf")
)

# what is illegal: (the reason's code, a proposal that computes the same, its legal twin)
ILLEGAL: dict[str, tuple[str, Proposal, Proposal]] = {
    "a transpose from ? to 4": (
        "shape",
        proposal(movement(("?x4xf32", "j, i"), ("4x4xf32", "i, j")), "transpose", axes=(1, 0)),
        proposal(movement(("?x4xf32", "j, i"), ("4x?xf32", "i, j")), "transpose", axes=(1, 0)),
    ),
    "a transpose of rank 0": (
        "shape",
        proposal(generic("", [("f32", ""), ("f32", "")], ""), "transpose"),
        proposal(generic("", [("f32", ""), ("f32", "")], ""), "copy"),
    ),
    "an op that was removed": ("release", proposal(ADD, "add", 24), proposal(ADD, "add", 23)),
    "an op that came later": (
        "release",
        proposal(ADD, "elementwise", 20, kind="add"),
        proposal(ADD, "elementwise", 21, kind="add"),
    ),
    "a kind that came later": (
        "release",
        proposal(SINE, "elementwise", 22, kind="sin"),
        proposal(SINE, "elementwise", 23, kind="sin"),
    ),
    "maps that the release ignores": (
        "release",
        proposal(MATMUL, "matmul", 19, maps=MATMUL.maps),
        proposal(MATMUL, "matmul", 20, maps=MATMUL.maps),
    ),
    "renumbered maps on a matmul": (
        "maps",
        proposal(RENUMBERED, "matmul", maps=RENUMBERED.maps),
        proposal(RENUMBERED, "matmul"),
    ),
    "a contract that sums nothing": (
        "maps",
        proposal(OUTER, "contract", maps=OUTER.maps),
        proposal(MATMUL, "contract", maps=MATMUL.maps),
    ),
    "a reduce with no standard combiner": (
        "payload",
        proposal(DIFFERENCE, "reduce", axes=(1,), body=DIFFERENCE.payload),
        proposal(SUM, "reduce", axes=(1,), body=SUM.payload),
    ),
    "a map": ("release", proposal(ADD, "map", body=ADD.payload), proposal(ADD, "add")),
}


def check(op: StructuredOp, call: Call, release: int) -> bool:
    """Whether the proof reorders a reduction."""
    return require_same(op, LinalgCall(call, release).op, frozenset(["reassoc"])).reorders


def refusal_code(op: StructuredOp, call: Call, release: int) -> str:
    with pytest.raises(Refusal) as raised:
        check(op, call, release)
    return raised.value.reason.code


@pytest.mark.parametrize("rule", WRONG)
def test_a_wrong_proposal_is_refused(rule: str) -> None:
    code, wrong, right = WRONG[rule]
    assert refusal_code(*wrong) == code
    assert check(*right) is False


@pytest.mark.parametrize("rule", ILLEGAL)
def test_an_equal_but_illegal_proposal_is_refused(rule: str) -> None:
    code, (op, call, release), legal = ILLEGAL[rule]
    require_same(op, expand(call, release))
    assert refusal_code(op, call, release) == code
    assert check(*legal) is False


def test_index_arithmetic_is_legal_only_where_the_release_builds_it() -> None:
    op = binary("addi", "index")
    assert check(*proposal(op, "add", 20)) is False
    assert refusal_code(*proposal(op, "add", 21)) == "element-type"


def test_a_cast_attribute_that_mlir_ignores_is_refused() -> None:
    assert refusal_code(*proposal(UNSIGNED_DOT, "dot", unsigned=True)) == "cast"
    assert check(*proposal(UNSIGNED_DOT, "contract", unsigned=True, maps=UNSIGNED_DOT.maps)) is False


def test_a_sum_is_not_reassociated_even_in_a_generic() -> None:
    def total(first: str, last: str) -> StructuredOp:
        return pointwise("f32 " * 4, on("f32", f"%s = arith.addf {first}", f"%r = arith.addf {last}"))

    def as_generic(op: StructuredOp, other: StructuredOp) -> Proposal:
        return proposal(op, "generic", maps=other.maps, iterators=other.iterators, body=other.payload)

    op = total("%a, %b", "%s, %c")
    assert refusal_code(*as_generic(op, total("%b, %c", "%a, %s"))) == "payload"
    assert check(*as_generic(op, total("%b, %a", "%c, %s"))) is False


@pytest.mark.parametrize(("release", "reorders"), [(19, False), (20, False), (21, True), (24, True)])
def test_reordered_reductions_are_forgiven_and_reported_by_each_release(release: int, reorders: bool) -> None:
    indices = ("n, C, d + X, h + Y, w + Z", "f, C, X, Y, Z", "n, f, d, h, w")
    op = generic("ndhwfXYZC", [("?x?x?x?x?xf32", each) for each in indices], MULTIPLY_ADD)
    assert check(*proposal(op, "conv_3d_ncdhw_fcdhw", release)) is reorders


@pytest.mark.parametrize(
    ("name", "shapes", "misfit"),
    [("matmul", [(2, 4), (4, 3), (2, 3)], (2, 5)), ("conv_1d", [(5,), (3,), (3,)], (4,))],
)
def test_a_call_is_legal_only_if_its_extents_fit(name, shapes, misfit):
    first, second, output = (tensor(*shape) for shape in shapes)
    LinalgCall(Call(OPS[name], (first, second), (output,)), 23)
    assert refusal(LinalgCall, Call(OPS[name], (tensor(*misfit), second), (output,)), 23)


def test_a_call_is_legal_only_if_its_body_fits():
    exp = structured("x z: tensor<4xf32>", "r = z[i] <- exp(x[i])")
    call = Call(OPS["generic"], exp.inputs, exp.outputs, maps=exp.maps, body=exp.payload, iterators=exp.iterators)
    LinalgCall(call, 23)
    assert "block argument" in refusal(LinalgCall, call._replace(inputs=(tensor(4, element="f16"),)), 23)
