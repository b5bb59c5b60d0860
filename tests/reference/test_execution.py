"""The harness itself: it must see each kind of difference that the tool promises not to make."""

from __future__ import annotations

from random import Random

import pytest

from .buffers import GRID_SIZE, Slot
from .execution import Pair, Verdict, run_pairs
from .mlir import GENERALIZE, MlirError, functions, opt, opt_each


def elementwise(element: str, *steps: str) -> str:
    """The steps read %a and %b, and define %r."""
    tensor = f"tensor<{GRID_SIZE**2}x{element}>"
    return f"""func.func @f(%x: {tensor}, %y: {tensor}, %z: {tensor}) -> {tensor} {{
      %0 = linalg.map ins(%x, %y : {tensor}, {tensor}) outs(%z : {tensor})
        (%a: {element}, %b: {element}, %init: {element}) {{
          {" ".join(steps)}
          linalg.yield %r : {element}
        }}
      return %0 : {tensor}
    }}"""


def binary(op: str, element: str = "f32") -> str:
    return elementwise(element, f"%r = arith.{op} %a, %b : {element}")


def narrowed(mode: str) -> str:
    return elementwise("f32", f"%n = arith.truncf %a {mode} : f32 to bf16", "%r = arith.extf %n : bf16 to f32")


def total(loops: str, combiner: str = "addf") -> str:
    return f"""func.func @f(%x: tensor<5x7xf32>, %z: tensor<f32>) -> tensor<f32> {{
      %0 = linalg.generic {{indexing_maps = [affine_map<({loops}) -> (i, j)>, affine_map<({loops}) -> ()>],
          iterator_types = ["reduction", "reduction"]}} ins(%x : tensor<5x7xf32>) outs(%z : tensor<f32>) {{
      ^bb0(%a: f32, %sum: f32):
        %r = arith.{combiner} %sum, %a : f32
        linalg.yield %r : f32
      }} -> tensor<f32>
      return %0 : tensor<f32>
    }}"""


def strided_fill(step: int) -> str:
    view = f"memref<4xi8, strided<[{step}], offset: 1>>"
    return f"""func.func @f(%x: memref<9xi8>, %s: i8) {{
      %view = memref.subview %x[1] [4] [{step}] : memref<9xi8> to {view}
      %dynamic = memref.cast %view : {view} to memref<?xi8, strided<[?], offset: ?>>
      linalg.fill ins(%s : i8) outs(%dynamic : memref<?xi8, strided<[?], offset: ?>>)
      return
    }}"""


def returning(value: str, tensor: str = "tensor<8xi32>") -> str:
    return f"func.func @f(%x: {tensor}) -> {tensor} {{ %empty = tensor.empty() : {tensor} return {value} : {tensor} }}"


SWAPPED_ADD = elementwise("f32", "%r = arith.addf %b, %a : f32")
IDENTITY = elementwise("f32", "%one = arith.constant 1.0 : f32", "%r = arith.mulf %a, %one : f32")
PLUS_ZERO = elementwise("f32", "%zero = arith.constant 0.0 : f32", "%r = arith.addf %a, %zero : f32")
TRAP = elementwise(
    "i32", "%c = arith.cmpi eq, %a, %b : i32 %d = arith.extui %c : i1 to i32 %r = arith.divsi %a, %d : i32"
)
DOES_NOT_LOWER = elementwise("f32", '%r = "unknown.op"(%a) : (f32) -> f32')

# name: (before, after, whether a reduction may be reordered, the verdict)
PAIRS = {
    "commuted operands": (binary("addf"), SWAPPED_ADD, False, "same"),
    "NaN handling": (binary("maximumf", "f16"), binary("maxnumf", "f16"), False, "different"),
    "the sign of zero": (IDENTITY, PLUS_ZERO, False, "different"),
    "the sign of zero, even if reordered": (IDENTITY, PLUS_ZERO, True, "different"),
    "signedness": (binary("maxsi", "i8"), binary("maxui", "i8"), False, "different"),
    "i1 arithmetic": (binary("addi", "i1"), binary("ori", "i1"), False, "different"),
    "a narrow detour": (IDENTITY, narrowed(""), False, "different"),
    "a dropped rounding mode": (narrowed("downward"), narrowed(""), False, "different"),
    "a reordered sum": (total("i, j"), total("j, i"), False, "different"),
    "a reordered sum, where allowed": (total("i, j"), total("j, i"), True, "same"),
    "another reduction": (total("i, j"), total("i, j", "subf"), True, "different"),
    "the same view": (strided_fill(2), strided_fill(2), False, "same"),
    "another view": (strided_fill(2), strided_fill(1), False, "different"),
    "another signature": (binary("addf"), binary("addf", "f64"), False, "different"),
    "an output that is undefined": (returning("%x"), returning("%empty"), False, "different"),
    "an input that is undefined": (returning("%empty"), returning("%x"), False, "unrunnable"),
    "an output that traps": (binary("divsi", "i32"), TRAP, False, "different"),
    "an input that traps": (TRAP, binary("divsi", "i32"), False, "unrunnable"),
    "an output that does not compile": (IDENTITY, DOES_NOT_LOWER, False, "different"),
    "an input that does not compile": (DOES_NOT_LOWER, IDENTITY, False, "unrunnable"),
    "a type with no buffer": (returning("%x", "tensor<8xi7>"), returning("%x", "tensor<8xi7>"), False, "unrunnable"),
}


@pytest.fixture(scope="module")
def verdicts() -> dict[str, Verdict]:
    printed = opt_each(22, {text: text for row in PAIRS.values() for text in row[:2]}, GENERALIZE)
    pairs = [
        Pair(functions(str(printed[before]))["f"], functions(str(printed[after]))["f"], reordered)
        for before, after, reordered, _ in PAIRS.values()
    ]
    return dict(zip(PAIRS, run_pairs(pairs)))


@pytest.mark.parametrize("name", PAIRS)
def test_verdict(verdicts: dict[str, Verdict], name: str) -> None:
    assert verdicts[name].kind == PAIRS[name][-1], verdicts[name].detail


@pytest.mark.parametrize("element", ["f16", "bf16", "f32", "f64", "i8", "i64"])
def test_the_grid_holds_every_pair_of_edge_values(element: str) -> None:
    slot = Slot.of(f"tensor<{GRID_SIZE**2}x{element}>")
    left, right = ([*map(repr, slot.read(slot.draw(Random(0), "grid", side)))] for side in (0, 1))
    assert len(set(zip(left, right))) == GRID_SIZE**2
    assert set(left) >= ({"0", "1"} if element[0] == "i" else {"nan", "inf", "-inf", "0.0", "-0.0"})


def test_a_rejected_module_leaves_the_rest_of_its_batch_alone() -> None:
    invalid = "func.func @f() -> i32 {\n  return\n}"
    results = opt_each(22, {"first": IDENTITY, "invalid": invalid, "last": PLUS_ZERO})
    assert [results["first"], results["last"]] == [opt(22, text).rstrip() + "\n" for text in (IDENTITY, PLUS_ZERO)]
    assert isinstance(results["invalid"], MlirError)
    assert "func.return" in str(results["invalid"])
