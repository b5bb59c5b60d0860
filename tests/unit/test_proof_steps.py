"""The prover and the legality check, given steps that no text can spell and no rule proposes."""

import pytest

from linalg_specialize.ir.payload import CONSTANT, Expr, captured
from linalg_specialize.ops.linalg import Linalg
from linalg_specialize.ops.reshapes import FlatReshape, Reshape
from linalg_specialize.ops.scalars import Scalar
from linalg_specialize.ops.sizes import Empty, FromElements
from linalg_specialize.ops.softmax import Softmax
from linalg_specialize.proof.prover import prove, require_same

from .ops import parsed
from .programs import NSW
from .steps import ONE, applied, linked, literal, refusal, step, structured, tensor, value

X, OLD, NEW = map(value, ("%x", "%old", "%new"))
SIZE = value("%size", "index")


def test_new_steps_may_use_only_what_the_old_ones_had():
    old = [applied(OLD, "math.exp", X)]
    prove(old, [applied(NEW, "math.exp", X)], {OLD: NEW})
    for operand in (OLD, value("%other"), value("%x"), value("%x", "f64")):
        unused = applied(value("%unused"), "math.log", operand)
        assert "there is no" in refusal(prove, old, [unused, applied(NEW, "math.exp", X)], {OLD: NEW})
    assert "there is no" in refusal(prove, old, [], {OLD: OLD})


def test_new_steps_may_use_the_results_of_earlier_old_ones():
    first = value("%first")
    prove([applied(first, "math.exp", X), applied(OLD, "math.exp", X)], [], {OLD: first})


@pytest.mark.parametrize("taken", [X, OLD, NEW])
def test_no_value_is_defined_twice(taken):
    new = [applied(NEW, "math.exp", X), applied(taken, "math.exp", X)]
    assert "twice" in refusal(prove, [applied(OLD, "math.exp", X)], new, {OLD: NEW})


def test_only_the_old_steps_say_what_is_a_constant():
    known, one = value("%x", constant=ONE), value("%one", constant=ONE)
    new = [literal(one), applied(NEW, "math.exp", one)]
    prove([applied(OLD, "math.exp", known)], new, {OLD: NEW})
    assert "something else" in refusal(prove, [applied(OLD, "math.exp", X)], new, {OLD: NEW})


def test_the_writes_of_earlier_old_steps_are_not_done_again():
    first, last = (
        Linalg(linked(parsed("i", ["4: i"], "4: i", f"%r = arith.{name} %o, %a : f32", kind="memref")))
        for name in ("addf", "mulf")
    )
    prove([first, last], [last], {})
    for new in ([first, last], [last, last], [first], []):
        assert "something else" in refusal(prove, [first, last], new, {})


LITERAL = Expr(CONSTANT, "f32", literal=ONE)


@pytest.mark.parametrize(("op", "arguments"), [("math.exp", [LITERAL]), ("arith.addf", [captured(X), LITERAL])])
def test_a_scalar_step_is_one_op_of_values(op, arguments):
    assert "cannot stand outside a payload" in refusal(Scalar(NEW, Expr(op, "f32", arguments)).require_writable, 23)


def test_a_value_alone_is_no_scalar_step():
    assert "no scalar op" in refusal(Scalar, NEW, captured(X))


def test_a_proof_names_the_fewest_flags_that_it_needs():
    every_flag = frozenset({"nnan", "nsz", "arcp"})
    old, new = [applied(OLD, "arith.maxnumf", X, X)], [applied(NEW, "arith.maxnumf", X, X)]
    assert prove(old, new, {OLD: NEW}, every_flag).fastmath == ()
    assert prove(old, [], {OLD: X}, every_flag).fastmath == ("nnan", "nsz")
    assert "something else" in refusal(prove, old, [], {OLD: X}, every_flag - {"nsz"})


def test_an_earlier_result_with_a_flag_stands_only_for_one_with_that_flag():
    first = applied(value("%first"), "math.exp", X, flags="fastmath<nnan>")
    prove([first, applied(OLD, "math.exp", X, flags="fastmath<nnan>")], [], {OLD: first.result})
    assert "flag nnan" in refusal(prove, [first, applied(OLD, "math.exp", X)], [], {OLD: first.result})


@pytest.mark.parametrize("operand", ["%a", "%o"])
def test_a_flag_does_not_spread_to_an_equal_op_that_lacked_it(operand):
    def op(*flags):
        products = [f"%p{at} = arith.mulf {operand}, %a fastmath<{each}> : f32" for at, each in enumerate(flags)]
        return linked(parsed("I", ["4: I"], ": ", "; ".join([*products, "%r = arith.subf %p0, %p1 : f32"])))

    require_same(op("nnan", "nnan,nsz"), op("nnan", "nnan"))
    for original in (op("nnan", "none"), op("none", "nnan")):
        require_same(original, op("none", "none"))
        assert "flag nnan" in refusal(require_same, original, op("nnan", "nnan"))


WHOLE, PAIR = ((0, 1),), tensor(2, element="index")
STRIDED = {"kind": "memref", "layout": "strided<[2]>"}
# A step that is legal, and some that differ from it in one way and are not.
STEPS = {
    "empty": [
        Empty(tensor(None, 4), (SIZE,)),
        Empty(tensor(None, 4), ()),
        Empty(tensor(None, 4, kind="memref"), (SIZE,)),
    ],
    "scalar": [
        applied(NEW, "math.exp", X),
        applied(tensor(4), "math.exp", X),
        applied(NEW, "math.exp", tensor(4)),
        applied(NEW, "arith.maximumnumf", X, X),
    ],
    "constant": [literal(tensor(4)), literal(tensor(None)), literal(tensor(4, kind="memref")), literal(SIZE)],
    "collapse": [
        Reshape(tensor(12), tensor(3, 4), WHOLE),
        Reshape(tensor(None), tensor(3, 4), WHOLE),
        Reshape(tensor(12), tensor(3, 4), ((1, 0),)),
        Reshape(tensor(12), tensor(3, 4), WHOLE, (SIZE,)),
        Reshape(tensor(12, element="f16"), tensor(3, 4), WHOLE),
        Reshape(tensor(12, kind="memref"), tensor(3, 4), WHOLE),
        Reshape(tensor(12, **STRIDED), tensor(3, 4, kind="memref"), WHOLE),
        Reshape(tensor(12), tensor(12), ((0,),)),
    ],
    "collapse of dynamic axes": [Reshape(tensor(None), tensor(None, None), WHOLE)],
    "collapse with a layout": [
        Reshape(tensor(12, **STRIDED), tensor(3, 4, kind="memref", layout="strided<[8, 2]>"), WHOLE),
        Reshape(tensor(3, 4, kind="memref", layout="strided<[8, 2]>"), tensor(12, **STRIDED), WHOLE),
    ],
    "expand": [
        Reshape(tensor(None, 4), tensor(None), WHOLE, (SIZE,)),
        Reshape(tensor(None, 4), tensor(None), WHOLE),
        Reshape(tensor(None, None), tensor(None), WHOLE, (SIZE, SIZE)),
    ],
    "shape": [FromElements(PAIR, (SIZE, SIZE)), FromElements(PAIR, (SIZE,)), FromElements(tensor(2), (SIZE, SIZE))],
    "reshape": [
        FlatReshape(tensor(3, 4), tensor(12), PAIR),
        FlatReshape(tensor(3, 4), tensor(12, element="f16"), PAIR),
        FlatReshape(tensor(3, 4, layout="#sparse"), tensor(12), PAIR),
        FlatReshape(tensor(3, 4, kind="memref"), tensor(12, kind="memref"), PAIR),
        FlatReshape(tensor(3, 2, 2), tensor(12), PAIR),
    ],
    "softmax": [
        Softmax(tensor(3, 4), tensor(None, 4), tensor(3, 4), 0),
        Softmax(tensor(3, 4), tensor(2, 4), tensor(3, 4), 0),
        Softmax(tensor(3, 4), tensor(3), tensor(3, 4), 0),
        Softmax(tensor(None, 4), tensor(3, 4), tensor(3, 4), 0),
        Softmax(tensor(3, 4), tensor(3, 4, element="f16"), tensor(3, 4), 0),
        *(Softmax(*[tensor(3, 4)] * 3, axis) for axis in (-1, 2)),
        Softmax(*[tensor(3, 4, kind="memref")] * 3, 0),
        Softmax(*[tensor(3, 4, element="f8E4M3FN")] * 3, 0),
    ],
}


@pytest.mark.parametrize("name", STEPS)
def test_a_step_is_legal_only_if_its_types_fit(name):
    legal, *others = STEPS[name]
    legal.require_writable(23)
    for other in others:
        assert refusal(other.require_writable, 23)


@pytest.mark.parametrize("result", [tensor(11), tensor(12, kind="memref"), tensor(12, element="f16")])
def test_a_reshape_of_the_users_is_read_only_if_its_types_fit(result):
    assert Reshape(tensor(12), tensor(3, 4), WHOLE).is_well_typed()
    assert not Reshape(result, tensor(3, 4), WHOLE).is_well_typed()


def test_axes_that_no_loop_indexes_alone_need_not_agree():
    arguments = "x: tensor<?x?xf32>; z: tensor<2x2xf32>"
    window = step(arguments, "r = z[i, j] <- x[i + 1, j + 1]")
    transpose = step(arguments, "r = x[i, j] <- x[j, i]")
    assert "two extents" in refusal(prove, [window], [transpose], {})


def test_a_dynamic_loop_may_overrun_a_static_axis():
    arguments = "x z: tensor<?xf32>; w: tensor<8xf32>"
    plain, overrunning = (structured(arguments, f"r = z[i] <- first(x[i], w[{index}])") for index in ("0", "2 * i"))
    require_same(overrunning, plain)
    assert "outside an operand" in refusal(require_same, plain, overrunning)


@pytest.mark.parametrize("payload", ["r = z[{}] <- divsi(a[i], out)", "r, q = z[{}], a[i] <- divsi(a[i], out), a[i]"])
def test_a_division_by_a_running_value_depends_on_where_that_is_kept(payload):
    def dividing(index):
        return step("a: tensor<4xi32>", "%z = arith.constant dense<1> : tensor<2xi32>", payload.format(index))

    prove([dividing("i // 2")], [dividing("i // 2")], {})
    assert "divide by zero" in refusal(prove, [dividing("i // 2")], [dividing("i % 2")], {})


@pytest.mark.parametrize(
    "payload",
    [
        f"xori(subi(a[i], b[i], {NSW}), subi(b[i], a[i]))",
        f"xori(addi(out, a[K], {NSW}), muli(out, a[K]))",
        f"xori(addi(out, a[K], {NSW}), addi(out, b[K]))",
        f"xori(extsi(trunci(out, 'i8', {NSW}), 'i32'), first(extsi(trunci(out, 'i16'), 'i32'), a[K]))",
    ],
)
def test_a_flag_may_stay_beside_a_similar_op_that_lacks_it(payload):
    flagged = structured("a b z: tensor<4xi32>", f"r = z[i] <- {payload}")
    assert require_same(flagged, flagged).reorders is False
