"""Rules are not trusted. Each is rigged to lie here, in ops that the target takes, so only the proof is in the way."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

import pytest

from linalg_specialize import specialize
from linalg_specialize.catalog.ops import OPS
from linalg_specialize.gate import proved
from linalg_specialize.ir.constant import number
from linalg_specialize.ir.payload import CONSTANT, Expr
from linalg_specialize.ops.linalg import LinalgCall
from linalg_specialize.ops.reshapes import Reshape
from linalg_specialize.ops.scalars import Scalar
from linalg_specialize.ops.sizes import Dim
from linalg_specialize.ops.softmax import Softmax
from linalg_specialize.planning import normalize, split
from linalg_specialize.proof.prover import Proof

from .ops import MULTIPLY_ADD, function, generic
from .rigging import change_steps, objections_of, with_call


def in_steps(change):
    return lambda monkeypatch: change_steps(monkeypatch, change)


def in_calls(name, change):
    def changed(step, view):
        if isinstance(step, LinalgCall) and step.call.op.name == name:
            return with_call(step, change(step.call, view), 23)

    return in_steps(changed)


def in_literals(old, new, element):
    def changed(step, view):
        if isinstance(step, Scalar) and step.expr.literal == number(old, element):
            return Scalar(step.result, Expr(CONSTANT, element, literal=number(new, element)))

    return in_steps(changed)


def without_trap_guard(module):
    return lambda monkeypatch: monkeypatch.setattr(module, "MAY_TRAP", frozenset())


def inverse_permutation(call, view):
    return call._replace(axes=tuple(map(call.axes.index, range(len(call.axes)))))


def other_groups(step, view):
    if isinstance(step, Reshape) and step.source == view.steps[-1].op.inputs[0]:
        return Reshape(step.result, step.source, ((0,), (1, 2)))


def size_of_the_other_input(step, view):
    if isinstance(step, Dim):
        return Dim(step.result, view.steps[-1].op.inputs[-1], step.operands[1])


def reading_the_init(call, view):
    return call._replace(inputs=(view.steps[-1].op.outputs[0], *call.inputs[1:]))


def reading_the_temporary_too_early(call, view):
    return call._replace(inputs=call.outputs)


def filling_with_an_input(call, view):
    return call._replace(inputs=view.steps[-1].op.inputs[-1:])


def with_nsw(step, view):
    if isinstance(step, Scalar) and step.expr.args:
        return Scalar(step.result, Expr(step.expr.op, step.expr.type, step.expr.args, flags="overflow<nsw>"))


def other_axis(step, view):
    return Softmax(step.result, *step.operands, 0) if isinstance(step, Softmax) and step.axis == 1 else None


def with_scalars(op, element):
    return f"func.func @f({op.arguments}, %s: {element}, %t: {element}) {{\n  {op.text}\n  return\n}}\n"


SQUARE = "tensor<4x4xf32>"
TRANSPOSED_MATMUL = f"""
func.func @f(%a: {SQUARE}, %b: {SQUARE}, %c: {SQUARE}) -> {SQUARE} {{
  %e = tensor.empty() : {SQUARE}
  %t = linalg.transpose ins(%b : {SQUARE}) outs(%e : {SQUARE}) permutation = [1, 0]
  %r = linalg.matmul ins(%a, %t : {SQUARE}, {SQUARE}) outs(%c : {SQUARE}) -> {SQUARE}
  return %r : {SQUARE}
}}"""
SOFTMAX = f"""
func.func @f(%x: {SQUARE}, %e: {SQUARE}, %row: tensor<4xf32>) -> {SQUARE} {{
  %lowest = arith.constant 0xFF800000 : f32
  %zero = arith.constant 0.0 : f32
  %lows = linalg.fill ins(%lowest : f32) outs(%row : tensor<4xf32>) -> tensor<4xf32>
  %peak = linalg.reduce {{ arith.maximumf }} ins(%x : {SQUARE}) outs(%lows : tensor<4xf32>) dimensions = [1]
  %peaks = linalg.broadcast ins(%peak : tensor<4xf32>) outs(%e : {SQUARE}) dimensions = [1]
  %shifted = linalg.sub ins(%x, %peaks : {SQUARE}, {SQUARE}) outs(%e : {SQUARE}) -> {SQUARE}
  %exp = linalg.exp ins(%shifted : {SQUARE}) outs(%e : {SQUARE}) -> {SQUARE}
  %zeros = linalg.fill ins(%zero : f32) outs(%row : tensor<4xf32>) -> tensor<4xf32>
  %sum = linalg.reduce {{ arith.addf }} ins(%exp : {SQUARE}) outs(%zeros : tensor<4xf32>) dimensions = [1]
  %sums = linalg.broadcast ins(%sum : tensor<4xf32>) outs(%e : {SQUARE}) dimensions = [1]
  %r = linalg.div ins(%exp, %sums : {SQUARE}, {SQUARE}) outs(%e : {SQUARE}) -> {SQUARE}
  return %r : {SQUARE}
}}"""
ADD = "%r = arith.addf %a, %b : f32"
TWO_OPS = function(generic("i", ["4: i"], "4: i", "%e = math.exp %a : f32; %r = arith.subf %e, %o : f32"))
ONES = generic("i", ["4: i"], "4: i", "%r = arith.constant 1.0 : f32")
DIVIDE_AND_ADD = "%q = arith.divsi {} : i32; %r = arith.addi %q, %c : i32"


class Lie(NamedTuple):
    text: str
    rig: Callable
    options: Mapping = {}
    objection: str = "it computes something else"


LIES = {
    "a wrong permutation": Lie(
        function(generic("ijk", ["4x4x4: j, k, i"], "4x4x4: i, j, k", "", result="%a")),
        in_calls("transpose", inverse_permutation),
    ),
    "a wrong permutation of an unfolded operand": Lie(
        function(generic("ijk", ["4x4x4: i, j, k", "4x4x4: j, k, i"], "4x4x4: i, j, k", ADD)),
        in_calls("transpose", inverse_permutation),
    ),
    "a wrong axis of a broadcast": Lie(
        function(generic("ij", ["4x4: i, j", "4: j"], "4x4: i, j", ADD)),
        in_calls("broadcast", lambda call, view: call._replace(axes=(1,))),
    ),
    "a wrong reshape group": Lie(
        function(generic("ijkl", ["?x?x?: i, j, l", "?x?: l, k"], "?x?x4: i, j, k", MULTIPLY_ADD)),
        in_steps(other_groups),
        {"skip": "batch_matmul"},
        "it needs two extents to be equal",
    ),
    "a wrong axis of tensor.dim": Lie(
        function(generic("ij", ["?x?: i, j", "?: i"], "?x?: i, j", ADD)),
        in_literals("1", "0", "index"),
        objection="it needs two extents to be equal",
    ),
    "a wrong tensor of tensor.dim": Lie(
        function(generic("ij", ["?x4: i, j", "4: j", "?x4: 0, j"], "?x4: i, j", ADD)),
        in_steps(size_of_the_other_input),
        objection="it needs two extents to be equal",
    ),
    "a split that reads the init": Lie(TWO_OPS, in_calls("exp", reading_the_init), {"split_payloads": True}),
    "a split that reads a tensor.empty": Lie(
        TWO_OPS, in_calls("exp", reading_the_temporary_too_early), {"split_payloads": True}
    ),
    "a wrong constant": Lie(function(ONES), in_literals("1.0", "2.0", "f32")),
    "a value in place of a constant": Lie(
        function(ONES).replace("ins(%A : tensor<4xf32>)", "ins(%s : f32)").replace("(i) -> (i)>,", "(i) -> ()>,"),
        in_calls("fill", filling_with_an_input),
    ),
    "a flag that the original lacks": Lie(
        with_scalars(generic("i", [], "4xi32: i", "%r = arith.addi %s, %t : i32"), "i32"),
        in_steps(with_nsw),
        objection="arith.addi has the flag nsw",
    ),
    "a division hoisted out of a loop that may be empty": Lie(
        with_scalars(generic("i", [], "?xi32: i", "%r = arith.divsi %s, %t : i32"), "i32"),
        without_trap_guard(normalize),
        {"only": "fill"},
        "it may divide by zero",
    ),
    "a division split out of a loop that may be empty": Lie(
        function(
            generic("ij", ["4xi32: i", "4xi32: i", "4x?xi32: i, j"], "4x?xi32: i, j", DIVIDE_AND_ADD.format("%a, %b"))
        ),
        without_trap_guard(split),
        {"split_payloads": True},
        "it may divide by zero",
    ),
    "a fold that forgets the transpose": Lie(
        TRANSPOSED_MATMUL,
        in_calls("matmul", lambda call, view: call._replace(op=OPS["matmul"], maps=None)),
        {"raise_": True},
    ),
    "a softmax along the wrong axis": Lie(SOFTMAX, in_steps(other_axis), {"raise_": True}),
}


@pytest.mark.parametrize("name", LIES)
def test_the_proof_refuses_a_lie_and_the_text_stays(monkeypatch, name):
    text, rig, options, objection = LIES[name]
    honest = specialize(text, target=23, **options).text
    rig(monkeypatch)
    objections = objections_of(monkeypatch)
    assert specialize(text, target=23, **options).text == text
    assert any(objection in each for each in objections), objections
    monkeypatch.setattr(proved, "prove", lambda *arguments: Proof())
    assert specialize(text, target=23, **options).text not in (text, honest), "without the proof, the lie gets through"
