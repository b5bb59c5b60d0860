"""Writes small generics for tests.

An operand is `shape: indices`, such as `2x3: i, j`, and `2x3xi8: i, j` for elements other than f32. Inputs are %A, %B
and %C, with the block arguments %a, %b and %c; the output is %O, with %o. Loops that the output lacks are reductions.
"""

import re
from typing import NamedTuple

from linalg_specialize import parse, specialize

MULTIPLY_ADD = "%p = arith.mulf %a, %b : f32; %r = arith.addf %o, %p : f32"


class Generic(NamedTuple):
    arguments: str
    text: str


def generic(loops, inputs, output, body, *, result="%r", kind="tensor", attributes=""):
    names = [*"ABC"[: len(inputs)], "O"]
    types, elements, maps = [], [], []
    for operand in [*inputs, output]:
        shape, _, indices = operand.partition(":")
        extents, element = re.fullmatch(r"([\d?x]*?)x?([a-wyz].*)?", shape).groups()
        elements.append(element or "f32")
        types.append(f"{kind}<{extents}{'x' * bool(extents)}{elements[-1]}>")
        maps.append(f"affine_map<({', '.join(loops)}) -> ({indices.strip()})>")
    iterators = ", ".join('"parallel"' if loop in output.partition(":")[2] else '"reduction"' for loop in loops)
    ins = f"ins({', '.join(f'%{name}' for name in names[:-1])} : {', '.join(types[:-1])}) " if inputs else ""
    block = ", ".join(f"%{name.lower()}: {element}" for name, element in zip(names, elements))
    payload = "".join(f"    {line}\n" for line in body.split("; ") if line)
    head, tail = ("%0 = ", f" -> {types[-1]}") if kind == "tensor" else ("", "")
    return Generic(
        ", ".join(f"%{name}: {type}" for name, type in zip(names, types)),
        f"{head}linalg.generic {{indexing_maps = [{', '.join(maps)}], iterator_types = [{iterators}]{attributes}}}"
        f" {ins}outs(%O : {types[-1]}) {{\n  ^bb0({block}):\n{payload}"
        f"    linalg.yield {result} : {elements[-1]}\n  }}{tail}",
    )


def function(op):
    """The op is on line 2."""
    return f"func.func @f({op.arguments}, %s: f32) {{\n  {op.text}\n  return\n}}\n"


def parsed(*args, **settings):
    (op,) = parse(function(generic(*args, **settings)))
    return op


MATMUL = generic("ijk", ["2x4: i, k", "4x3: k, j"], "2x3: i, j", MULTIPLY_ADD)
EXP = generic("i", ["4: i"], "4: i", "%r = math.exp %a : f32")


TWO_RESULTS = """\
%r:2 = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i)>, affine_map<(i) -> (i)>],
                       iterator_types = ["parallel"]}
    ins(%x : tensor<4xf32>) outs(%y, %y : tensor<4xf32>, tensor<4xf32>) {
^bb0(%a: f32, %o: f32, %p: f32):
  %s = math.exp %a : f32
  linalg.yield %s, %a : f32, f32
} -> (tensor<4xf32>, tensor<4xf32>)
"test.use"(%r#0) : (tensor<4xf32>) -> ()
"""


def fate(text, **options):
    """What the last op became, or the code of its reason."""
    result = specialize(text, **options)
    assert specialize(result.text, **options).text == result.text
    op = result.report.ops[-1]
    return op.result or op.reason.code
