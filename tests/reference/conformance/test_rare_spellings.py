"""Text that MLIR takes is no error, however it is spelled, and its rewrite is valid too."""

from __future__ import annotations

import re

from linalg_specialize import specialize

from ..mlir import opt_each

RELEASE = 22  # the newest whose driver has the index dialect
_ALIASES = """#zero = 0 : i64
#index = 0 : index
#true = true
#flags = #arith.fastmath<nnan>
#wraps = #arith.overflow<nsw>
#pair = [1.0 : f32, 2.0 : f32]
#nested = @a : : @b
!t = tensor<4xf32>
"""


def function(op: str, type: str = "!t") -> str:
    arguments = f"%a: {type}, %b: {type}, %sum: tensor<f32>, %n: index"
    return f"{_ALIASES}func.func @f({arguments}) {{\n  {op}\n  return\n}}\n"


def generic(dead: str = "", entry: str = "unit", index: str = "i", type: str = "!t", element: str = "f32") -> str:
    """A copy."""
    maps = ", ".join([f"affine_map<(i) -> ({index})>"] * 2)
    op = f"""linalg.generic {{indexing_maps = [{maps}], iterator_types = ["parallel"], mine = {entry}}}
      ins(%a : {type}) outs(%b : {type}) {{
  ^bb0(%x: {element}, %y: {element}):
    {dead and "%dead = " + dead}
    linalg.yield %x : {element}
  }}"""
    return function(op if type.startswith("memref") else f"%0 = {op} -> {type}", type)


def outputs(texts: list[str], **options: str) -> list[str]:
    """Fails unless MLIR takes each text and its output."""
    results = [specialize(text, target=RELEASE, verify=True, **options) for text in texts]
    assert not [warning for result in results for warning in result.report.warnings]
    both = [*texts, *(result.text for result in results)]
    answers = opt_each(RELEASE, dict(zip(both, both)))
    assert not {text: answer for text, answer in answers.items() if not isinstance(answer, str)}
    return both[len(texts) :]


def test_a_generic_is_rewritten_whatever_its_spelling() -> None:
    dead_ops = [
        "linalg.index #zero : index",
        "complex.constant #pair : complex<f32>",
        "math.exp %x fastmath #flags : f32",
        "math.isnan %x : f32",
        "arith.addi %n, %n overflow #wraps : index",
        'arith.negf %x {fastmath = #arith.fastmath<"\\6enan">} : f32',
        "index.constant #index",
        "index.bool.constant #true",
        "index.cmp #index<cmp_predicate eq>(%n, %n)",
    ]
    texts = [
        *map(generic, dead_ops),
        *(generic(entry=each) for each in ("@a : : @b::@c", "#nested", "tensor<*xf32,>")),
        *(generic(index=each) for each in ("i + 1 ceildiv -2", "i + 1 floordiv -2 + 1", "(i * -2) floordiv -2")),
        *(generic(type=each) for each in ("tensor<4xf32,>", "tensor<?// 2x\nx//\nf32>", "tensor<4xf32, @a : : @b>")),
        generic(type="tensor<4xvector<[ // lanes\n 02]xf32>>", element="vector<[2]xf32>"),
    ]
    assert not [text for text in outputs(texts) if "linalg.copy" not in text]


def test_a_comment_may_stand_between_any_two_tokens() -> None:
    entry = "[@a::@b, dense<[-1]> : vector<[1]xi8>, array<i8: 1>]"
    text = generic("math.exp %x fastmath<nnan, nsz> : f32", entry, type="tensor<4xf32>")
    token = re.compile(r'"\w*"|[%^@][\w.]+|->|\d+|(?<=[\d\]])x|[a-z_][\w.]*|\S')
    starts = [found.start() for found in token.finditer(text, text.index("%0"))]
    texts = [f"{text[:at]} // 3x, (:\n{text[at:]}" for at in starts]
    assert not [each for each in outputs(texts) if "linalg.copy" not in each or "// 3x, (:" not in each]


def test_a_named_op_is_read_whatever_its_spelling() -> None:
    unary, sum = "ins(%a : !t) outs(%b : !t)", "ins(%a : !t) outs(%sum : tensor<f32>) dimensions = [0]"
    ops = [
        f"linalg.copy {{cast = #linalg.type_fn<cast_signed // why\n>}} {unary} -> !t",
        f"linalg.transpose {unary} permutation = [false]",
        f"linalg.elementwise kind=#linalg.elementwise_kind<exp> : i32 {unary} -> !t",
        f"linalg.map {{ math.exp }} {{first}} {unary} {{second}}",
        f"linalg.map {unary} () {{ ^bb0(%x: f32, %y: f32): linalg.yield %x : f32 }}",
        f"linalg.reduce {sum} (%x: f32 {{mine}}, %y: f32) {{ linalg.yield %x : f32 }}",
    ]
    texts = [function(f"%0 = {op}") for op in ops]
    assert not [text for text in outputs(texts, emit="generic") if "linalg.generic" not in text]


def test_a_generic_that_is_too_odd_to_rewrite_stays() -> None:
    texts = [
        generic("tensor.from_elements : tensor<0xf32>"),
        generic("tensor.concat dim(#zero) %a, %a : (!t, !t) -> tensor<8xf32>"),
        generic("linalg.softmax dimension(#zero) ins(%a : !t) outs(%b : !t) -> !t"),
        generic().replace("^bb0(%x:", "^bb0(%x#0:"),
    ]
    assert outputs(texts) == texts


def test_a_memref_element_may_spell_out_its_default_memory_space() -> None:
    text = generic(type="memref<4xmemref<2xf32, 0>>", element="memref<2xf32>")
    assert "memref<4xmemref<2xf32, 0>>" in outputs([text])[0]
