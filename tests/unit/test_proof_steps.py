"""The prover and the legality check, given steps that no text can spell and no rule proposes."""

import pytest

from linalg_specialize.ir.constant import number
from linalg_specialize.ir.payload import CONSTANT, Expr, Value, captured
from linalg_specialize.ir.reason import Refusal
from linalg_specialize.ir.types import Type, scalar
from linalg_specialize.proof.prover import prove, require_same

from .ops import parsed

X, OLD, NEW = (Value(name, scalar("f32")) for name in ("%x", "%old", "%new"))
SIZE = Value("%size", scalar("index"))
ONE = number("1.0", "f32")


def tensor(*shape, element="f32", kind="tensor", layout="", name="%t"):
    return Value(name, Type(kind, element, shape, layout))


def applied(result, op, *operands, flags=""):
    return ScalarStep(result, Expr(op, result.type.element, list(map(captured, operands)), flags=flags))


def literal(result):
    return ScalarStep(result, Expr(CONSTANT, "f32", literal=ONE))


def refusal(function, *arguments):
    with pytest.raises(Refusal) as raised:
        function(*arguments)
    return raised.value.reason.message


def test_new_steps_may_use_only_what_the_old_ones_had():
    old = [applied(OLD, "math.exp", X)]
    prove(old, [applied(NEW, "math.exp", X)], {OLD: NEW})
    for operand in (OLD, X._replace(name="%other"), X._replace(type=scalar("f64"))):
        unused = applied(NEW._replace(name="%unused"), "math.log", operand)
        assert "there is no" in refusal(prove, old, [unused, applied(NEW, "math.exp", X)], {OLD: NEW})
    assert "there is no" in refusal(prove, old, [], {OLD: OLD})


def test_new_steps_may_use_the_results_of_earlier_old_ones():
    first = X._replace(name="%first")
    prove([applied(first, "math.exp", X), applied(OLD, "math.exp", X)], [], {OLD: first})


@pytest.mark.parametrize("taken", [X, OLD, NEW])
def test_no_value_is_defined_twice(taken):
    new = [applied(NEW, "math.exp", X), applied(taken, "math.exp", X)]
    assert "twice" in refusal(prove, [applied(OLD, "math.exp", X)], new, {OLD: NEW})


def test_only_the_old_steps_say_what_is_a_constant():
    known = X._replace(constant=ONE)
    new = [literal(Value("%one", X.type)), applied(NEW, "math.exp", Value("%one", X.type, ONE))]
    prove([applied(OLD, "math.exp", known)], new, {OLD: NEW})
    assert "something else" in refusal(prove, [applied(OLD, "math.exp", X)], new, {OLD: NEW})


def test_the_writes_of_earlier_old_steps_are_not_done_again():
    first, last = (
        StructuredStep((), parsed("i", ["4: i"], "4: i", f"%r = arith.{name} %o, %a : f32", kind="memref"))
        for name in ("addf", "mulf")
    )
    prove([first, last], [last], {})
    for new in ([first, last], [last, last], [first], []):
        assert "something else" in refusal(prove, [first, last], new, {})


@pytest.mark.parametrize("expr", [Expr("math.exp", "f32", [Expr(CONSTANT, "f32", literal=ONE)]), captured(X)])
def test_a_scalar_step_is_one_op_of_values(expr):
    assert "outside a payload" in refusal(prove, [applied(OLD, "math.exp", X)], [ScalarStep(NEW, expr)], {OLD: NEW})


def test_a_proof_names_the_fewest_flags_that_it_needs():
    every_flag = frozenset({"nnan", "nsz", "arcp"})
    old, new = [applied(OLD, "arith.maxnumf", X, X)], [applied(NEW, "arith.maxnumf", X, X)]
    assert prove(old, new, {OLD: NEW}, every_flag).fastmath == ()
    assert prove(old, [], {OLD: X}, every_flag).fastmath == ("nnan", "nsz")
    assert "something else" in refusal(prove, old, [], {OLD: X}, every_flag - {"nsz"})


def test_an_earlier_result_with_a_flag_stands_only_for_one_with_that_flag():
    first = applied(X._replace(name="%first"), "math.exp", X, flags="fastmath<nnan>")
    prove([first, first._replace(result=OLD)], [], {OLD: first.result})
    assert "flag nnan" in refusal(prove, [first, applied(OLD, "math.exp", X)], [], {OLD: first.result})


@pytest.mark.parametrize("operand", ["%a", "%o"])
def test_a_flag_does_not_spread_to_an_equal_op_that_lacked_it(operand):
    def op(*flags):
        products = [f"%p{at} = arith.mulf {operand}, %a fastmath<{each}> : f32" for at, each in enumerate(flags)]
        return parsed("I", ["4: I"], ": ", "; ".join([*products, "%r = arith.subf %p0, %p1 : f32"]))

    require_same(op("nnan", "nnan,nsz"), op("nnan", "nnan"))
    for original in (op("nnan", "none"), op("none", "nnan")):
        require_same(original, op("none", "none"))
        assert "flag nnan" in refusal(require_same, original, op("nnan", "nnan"))


WHOLE, PAIR = ((0, 1),), tensor(2, element="index")
STRIDED = {"kind": "memref", "layout": "strided<[2]>"}
# A step that is legal, and some that differ from it in one way and are not.
STEPS = {
    "empty": [
        EmptyStep(tensor(None, 4), (SIZE,)),
        EmptyStep(tensor(None, 4), ()),
        EmptyStep(tensor(None, 4, kind="memref"), (SIZE,)),
    ],
    "scalar": [
        applied(NEW, "math.exp", X),
        applied(tensor(4), "math.exp", X),
        applied(NEW, "math.exp", tensor(4)),
        applied(NEW, "arith.maximumnumf", X, X),
    ],
    "constant": [literal(tensor(4)), literal(tensor(None)), literal(tensor(4, kind="memref")), literal(SIZE)],
    "collapse": [
        ReshapeStep(tensor(12), tensor(3, 4), WHOLE),
        ReshapeStep(tensor(None), tensor(3, 4), WHOLE),
        ReshapeStep(tensor(12), tensor(3, 4), ((1, 0),)),
        ReshapeStep(tensor(12), tensor(3, 4), WHOLE, (SIZE,)),
        ReshapeStep(tensor(12, element="f16"), tensor(3, 4), WHOLE),
        ReshapeStep(tensor(12, kind="memref"), tensor(3, 4), WHOLE),
        ReshapeStep(tensor(12, **STRIDED), tensor(3, 4, kind="memref"), WHOLE),
        ReshapeStep(tensor(12), tensor(12), ((0,),)),
    ],
    "collapse of dynamic axes": [ReshapeStep(tensor(None), tensor(None, None), WHOLE)],
    "collapse with a layout": [
        ReshapeStep(tensor(12, **STRIDED), tensor(3, 4, kind="memref", layout="strided<[8, 2]>"), WHOLE),
        ReshapeStep(tensor(3, 4, kind="memref", layout="strided<[8, 2]>"), tensor(12, **STRIDED), WHOLE),
    ],
    "expand": [
        ReshapeStep(tensor(None, 4), tensor(None), WHOLE, (SIZE,)),
        ReshapeStep(tensor(None, 4), tensor(None), WHOLE),
        ReshapeStep(tensor(None, None), tensor(None), WHOLE, (SIZE, SIZE)),
    ],
    "shape": [ShapeStep(PAIR, (SIZE, SIZE)), ShapeStep(PAIR, (SIZE,)), ShapeStep(tensor(2), (SIZE, SIZE))],
    "reshape": [
        FlatReshapeStep(tensor(3, 4), tensor(12), PAIR),
        FlatReshapeStep(tensor(3, 4), tensor(12, element="f16"), PAIR),
        FlatReshapeStep(tensor(3, 4, layout="#sparse"), tensor(12), PAIR),
        FlatReshapeStep(tensor(3, 4, kind="memref"), tensor(12, kind="memref"), PAIR),
        FlatReshapeStep(tensor(3, 2, 2), tensor(12), PAIR),
    ],
    "softmax": [
        SoftmaxStep(tensor(3, 4), tensor(None, 4), tensor(3, 4), 0),
        SoftmaxStep(tensor(3, 4), tensor(2, 4), tensor(3, 4), 0),
        SoftmaxStep(tensor(3, 4), tensor(3), tensor(3, 4), 0),
        SoftmaxStep(tensor(None, 4), tensor(3, 4), tensor(3, 4), 0),
        SoftmaxStep(tensor(3, 4), tensor(3, 4, element="f16"), tensor(3, 4), 0),
        *(SoftmaxStep(*[tensor(3, 4)] * 3, axis) for axis in (-1, 2)),
        SoftmaxStep(*[tensor(3, 4, kind="memref")] * 3, 0),
        SoftmaxStep(*[tensor(3, 4, element="f8E4M3FN")] * 3, 0),
    ],
}


@pytest.mark.parametrize("name", STEPS)
def test_a_step_is_legal_only_if_its_types_fit(name):
    legal, *others = STEPS[name]
    assert legal_meaning(legal, 23) == legal
    for step in others:
        with pytest.raises(Refusal):
            legal_meaning(step, 23)
