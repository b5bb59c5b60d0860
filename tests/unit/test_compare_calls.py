"""A call of a function whose body is plain stands for that body. Any other call is an unknown op."""

import pytest

from linalg_specialize import compare

from .second_opinion import is_proved, why_not_proved

BINARY = "(f32, f32) -> f32"


def function(name, *lines, attributes=""):
    """It is private unless it is @f, and returns `%r`."""
    head = f"func.func {'private ' * (name != 'f')}@{name}(%a: f32, %b: f32) -> f32 {attributes} {{"
    return "\n".join([head, *lines, "return %r : f32\n}\n"])


def call(callee, result="r", operands="%a, %b", op="func.call"):
    return f"%{result} = {op} @{callee}({operands}) : {BINARY}"


SUBTRACT = "%r = arith.subf %a, %b : f32"
INLINED = function("f", SUBTRACT)
CALLER, CALLEE = function("f", call("g")), function("g", SUBTRACT)


def doubling(depth):
    """Each function calls the one before it twice."""
    callers = [function(f"g{at + 1}", call(f"g{at}", "x"), call(f"g{at}", operands="%x, %b")) for at in range(depth)]
    return "".join([function("g0", SUBTRACT), *callers, function("f", call(f"g{depth}"))])


@pytest.mark.parametrize(
    "text",
    [
        CALLER + CALLEE,
        function("f", call("g", op="call")) + CALLEE,
        function("f", f'%r = "func.call"(%a, %b) <{{callee = @g}}> : {BINARY}') + CALLEE,
        function("f", call('"g"')) + CALLEE,
        CALLER + function("g", call("h", operands="%b, %a")) + function("h", "%r = arith.subf %b, %a : f32"),
        CALLER + function("g", SUBTRACT, attributes="attributes {no_inline}"),
        INLINED + function("unused", "%r = mine.op %a : f32"),
    ],
    ids=["plain", "short name", "generic form", "quoted name", "nested", "harmless attribute", "unused function"],
)
def test_a_private_function_may_come_and_go(text):
    assert is_proved(INLINED, text) and is_proved(text, INLINED)


def test_each_call_has_its_own_operands_and_results():
    pair = "func.func private @g(%a: f32, %b: f32) -> (f32, f32) {\nreturn %b, %a : f32, f32\n}\n"
    swaps = [
        f"%{name}:2 = call @g({of}) : (f32, f32) -> (f32, f32)" for name, of in (("x", "%a, %b"), ("y", "%x#0, %x#1"))
    ]
    assert is_proved(INLINED, pair + function("f", *swaps, "%r = arith.subf %y#0, %y#1 : f32"))
    assert not is_proved(INLINED, pair + function("f", *swaps, "%r = arith.subf %x#0, %x#1 : f32"))


def test_a_private_function_may_change_if_its_callers_make_up_for_it():
    turned = function("f", call("g", operands="%b, %a")) + function("g", "%r = arith.subf %b, %a : f32")
    assert is_proved(CALLER + CALLEE, turned)
    assert not is_proved(*(each.replace("private ", "") for each in (CALLER + CALLEE, turned)))


def test_a_wrong_callee_gives_its_caller_a_counterexample():
    (verdict,) = compare(INLINED, CALLER + CALLEE.replace("subf", "addf")).verdicts
    a, b = verdict.counterexample.inputs.values()
    assert (verdict.function, verdict.counterexample.first, verdict.counterexample.second) == ("f", a - b, a + b)


def test_a_public_function_may_neither_come_nor_go():
    both = INLINED + CALLEE.replace("private ", "")
    assert why_not_proved(both, INLINED) == "the second text lacks it"
    assert why_not_proved(INLINED, both) == "the first text lacks it"


def test_a_private_function_whose_address_is_taken_must_stay_the_same():
    user = function("f", f"%address = func.constant @g : {BINARY}", call("g", "x"), SUBTRACT)
    assert not is_proved(user + CALLEE, user + CALLEE.replace("subf", "addf"))
    assert not is_proved(user + CALLEE, user)


def test_the_asserts_and_the_writes_of_a_callee_count():
    def texts(line):
        arguments = "(%p: i1, %s: f32, %m: memref<4xf32>)"
        body = f"{arguments} {{\n{line}\nreturn\n}}\n"
        caller = f"func.func @f{arguments} {{\ncall @g(%p, %s, %m) : (i1, f32, memref<4xf32>) -> ()\nreturn\n}}\n"
        return f"{caller}func.func private @g{body}", f"func.func @f{body}"

    for line in ('cf.assert %p, "no"', "linalg.fill ins(%s : f32) outs(%m : memref<4xf32>)"):
        assert is_proved(*texts(line))
        assert not is_proved(texts(line)[0], texts("")[1])


@pytest.mark.parametrize(
    ("callee", "reason"),
    [
        (f"func.func private @g{BINARY}\n", "@g has no body"),
        (function("g", "vector.print %a : f32", SUBTRACT), "@g holds an unknown vector.print"),
        (function("g", call("g")), "@g holds an unknown func.call"),
        (function("g", SUBTRACT, attributes="attributes {mine.fast}"), "@g has the attribute 'mine.fast'"),
        (function("g", "cf.br ^next\n^next:", SUBTRACT), "@g is not one block that ends in a return"),
        (f"module {{\n{CALLEE}}}\n", "@g is not defined beside its caller"),
    ],
)
def test_a_call_that_is_not_followed_must_match_and_the_message_says_why(callee, reason):
    assert why_not_proved(CALLER + callee, INLINED + callee).endswith(f"it must match, as {reason}")
    assert is_proved(CALLER + callee, function("f", call("g", op="call")) + callee)


def test_calls_that_multiply_are_followed_only_within_a_budget(monkeypatch):
    monkeypatch.setattr("linalg_specialize.comparison.calls._MOST_COPIES", 100)
    chain = [f"%x{at + 1} = arith.subf %x{at}, %b : f32" for at in range(8)]
    assert is_proved(doubling(3), function("f", *chain).replace("%x0", "%a").replace("%x8", "%r"))
    assert compare(doubling(40), doubling(40)).proved
    assert not compare(doubling(40), doubling(40).replace("subf", "addf")).proved
