"""Where a proof fails, seeded runs look for inputs on which the two differ. They never accuse equal functions."""

import json
import math

import pytest

from linalg_specialize import Counterexample, compare

from .programs import NSW, program
from .rows import AXES, DYNAMIC, FLOATS, GROUPED, INTEGERS, dim
from .second_opinion import counterexamples


def verdict_on(arguments, first, second, **options):
    texts = (program(arguments, *lines.split("; ")) for lines in (first, second))
    (verdict,) = compare(*texts, **options).verdicts
    assert not verdict.proved
    return verdict


def generated(*lines):
    return "\n".join(["%r = tensor.generate {\n^bb0(%i: index):", *lines, "tensor.yield %last : i32 } : tensor<2xi32>"])


def test_a_counterexample_gives_the_inputs_the_element_and_both_values():
    verdict = verdict_on("x y: tensor<2x2xf32>", "r = y[i, j] <- x[i, j]", "r = y[i, j] <- x[j, i]")
    found = verdict.counterexample
    x = found.inputs["%x"]
    assert found == Counterexample({"%x": x, "%y": found.inputs["%y"]}, "result 0", (0, 1), x[0][1], x[1][0])
    lines = str(verdict).splitlines()
    assert lines[0].endswith("error: @f differs")
    assert lines[3:5] == [
        f"  result 0 at [0, 1] is {x[0][1]} in the first text, and {x[1][0]} in the second",
        f"  with %x = {x}",
    ]


def test_the_report_has_a_counterexample_or_null_and_holds_no_bare_nan():
    first, second = (program(FLOATS, f"r = w[i] <- {op}(u[i], v[i])") for op in ("maximumf", "maxnumf"))
    (function,) = json.loads(json.dumps(compare(first, second).to_json(), allow_nan=False))["functions"]
    assert list(function["counterexample"]) == ["inputs", "output", "element", "first", "second"]
    assert function["counterexample"]["first"] == "nan"
    assert compare(first, first).to_json()["functions"][0]["counterexample"] is None


def test_a_write_to_a_memref_is_named_by_its_argument():
    assert verdict_on("a b: memref<4xf32>", "b[i] <- a[i]", "b[i] <- negf(a[i])").counterexample.output == "%b"


def test_results_of_different_extents_differ_in_their_shapes():
    sized = f"{AXES}; {dim('d', 'u', 0, '?')}; %k = arith.addi %d, %$ : index; %e = tensor.empty(%k) : tensor<?xf32>"
    first, second = (f"{sized.replace('$', each)}; r = e[i] <- s" for each in ("c0", "c1"))
    found = verdict_on("u: tensor<?xf32>; s: f32", first, second).counterexample
    size = len(found.inputs["%u"])
    assert (found.first, found.second) == (f"of shape [{size}]", f"of shape [{size + 1}]")


DIFFERENT = {
    "the sign of a zero": (FLOATS, "r = w[i] <- u[i]", "r = w[i] <- addf(u[i], f32('0.0'))"),
    "one rounding": (FLOATS, "r = w[i] <- addf(addf(u[i], v[i]), s)", "r = w[i] <- addf(u[i], addf(v[i], s))"),
    "a fused multiply and add": (FLOATS, "r = w[i] <- addf(mulf(u[i], v[i]), s)", "r = w[i] <- fma(u[i], v[i], s)"),
    "another library function": (FLOATS, "r = w[i] <- exp(u[i])", "r = w[i] <- exp2(u[i])"),
    "the sign of a cast": (INTEGERS, "r = c[i] <- extsi(n[i], 'i32')", "r = c[i] <- extui(n[i], 'i32')"),
    "dynamic extents": (DYNAMIC, "r = w[i] <- addf(out, x[i, J])", "r = w[i] <- subf(out, x[i, J])"),
    "a gather": (FLOATS, "r = w[i] <- at(u, subi(c3, index(0)))", "r = w[i] <- u[i]"),
    "what an empty tensor holds": (FLOATS, "r = w[i] <- f32('0.0')", "%r = tensor.empty() : tensor<4xf32>"),
}
# The prover cannot show these to be equal. They are, as far as the first is defined.
EQUAL = {
    "doubling": (FLOATS, "r = w[i] <- addf(u[i], u[i])", "r = w[i] <- mulf(u[i], f32('2.0'))"),
    "a ring identity": (
        INTEGERS,
        "r = c[i] <- muli(addi(a[i], b[i]), s)",
        "r = c[i] <- addi(muli(a[i], s), muli(b[i], s))",
    ),
    "the last place of a library function": (
        FLOATS,
        "r = w[i] <- rsqrt(u[i])",
        "r = w[i] <- divf(f32('1.0'), sqrt(u[i]))",
    ),
    "the order of several loops": (
        GROUPED,
        "r = o[()] <- addf(out, addf(x[I, J], x[I, J]))",
        "r = o[()] <- addf(out, mulf(x[J, I], f32('2.0')))",
    ),
    "where a flag does not hold": (
        INTEGERS,
        f"r = c[i] <- select(cmpi(addi(a[i], i32('1000000000'), {NSW}), a[i], 'sgt'), s, t)",
        "r = c[i] <- s",
    ),
    "where the first divides by zero": (
        INTEGERS,
        "r = c[i] <- divui(a[i], s); q = c[i] <- select(cmpi(s, i32('0'), 'ne'), t, s)",
        "r = c[i] <- divui(a[i], s); q = c[i] <- t",
    ),
    "where the first divides by zero in a region": (
        INTEGERS,
        f"{generated('%last = arith.divui %t, %s : i32')}; q = c[i] <- select(cmpi(s, i32('0'), 'ne'), t, s)",
        f"{generated('%last = arith.divui %t, %s : i32')}; q = c[i] <- t",
    ),
    "where an assert fails": (
        INTEGERS,
        "r = c[i] <- checked(a[i], cmpi(a[i], i32('0'), 'sgt'))",
        "r = c[i] <- checked(absi(a[i]), cmpi(a[i], i32('0'), 'sgt'))",
    ),
    "where the first pads by a negative amount": (
        f"{FLOATS}; n: index",
        *(
            f"%k = arith.subi %n, %c2 : index; %l = arith.maxsi %k, %c0 : index; %r = tensor.pad %u low[%{amount}] "
            "high[0] {\n^bb0(%i: index):\ntensor.yield %s : f32 } : tensor<4xf32> to tensor<?xf32>"
            for amount in "kl"
        ),
    ),
    "where the first holds what an empty tensor does": (FLOATS, *reversed(DIFFERENT["what an empty tensor holds"][1:])),
}
# These differ, but are beyond the search.
UNSEARCHED = {
    "an unknown op": (FLOATS, "mine.op; r = w[i] <- u[i]", "mine.op; r = w[i] <- v[i]"),
    "a rounding mode": (FLOATS, "%r = arith.truncf %s upward : f32 to f16", "%r = arith.truncf %s : f32 to f16"),
    "too much work": ("x y: tensor<512x512xf32>", "r = y[i, j] <- x[i, j]", "r = y[i, j] <- x[j, i]"),
    "a long axis beside an empty one": (
        f"x: tensor<{2**40}x0xf32>; s t: f32",
        *(f"%r = arith.negf %{x} : f32" for x in "st"),
    ),
    "an operand of another type": (FLOATS, "%r = arith.andi %s, %s : i32", "%r = arith.ori %s, %t : i32"),
}


@pytest.mark.parametrize("name", DIFFERENT)
def test_a_difference_is_found(name):
    arguments, *texts = DIFFERENT[name]
    found = verdict_on(arguments, *(f"{AXES}; {each}" for each in texts)).counterexample
    assert repr(found.first) != repr(found.second)


@pytest.mark.parametrize("name", EQUAL | UNSEARCHED)
def test_no_difference_is_claimed(name):
    arguments, *texts = (EQUAL | UNSEARCHED)[name]
    verdict = verdict_on(arguments, *(f"{AXES}; {each}" for each in texts))
    assert verdict.counterexample is None and "is not proved" in str(verdict)


def test_what_fastmath_forgives_is_no_counterexample():
    texts = [program(FLOATS, f"r = w[i] <- {op}(u[i], v[i])") for op in ("maximumf", "maxnumf")]
    assert counterexamples(*texts) and not counterexamples(*texts, fastmath="nnan,nsz")


def test_a_region_whose_values_are_each_used_twice_takes_little_work():
    def doubled(count):
        steps = [f"%v{at + 1} = arith.addi %v{at}, %v{at} : i32" for at in range(count)]
        return generated(*steps).replace("%v0", "%s").replace("%last", f"%v{count}")

    found = verdict_on("s: i32", doubled(28), doubled(27)).counterexample
    assert (found.first, found.second) == (found.inputs["%s"] * 2**28, found.inputs["%s"] * 2**27)


@pytest.mark.parametrize("op", ["from_elements", "concat"])
def test_an_op_of_a_thousand_operands_is_compared_by_those(op):
    def joined(*last):
        names = ", ".join(["%s", "%t"] * 499 + list(last))
        if op == "from_elements":
            return program("s t: f32", f"%r = tensor.from_elements {names} : tensor<1000xf32>")
        types = f"({', '.join(['tensor<1xf32>'] * 1000)}) -> tensor<1000xf32>"
        return program("s t: tensor<1xf32>", f"%r = tensor.concat dim(0) {names} : {types}")

    assert compare(joined("%s", "%t"), joined("%s", "%t")).proved
    assert not compare(joined("%s", "%t"), joined("%t", "%s")).proved


def test_each_of_many_small_functions_gets_its_counterexample():
    first, second = (
        "".join(program(FLOATS, f"r = z[i, j] <- {op}(x[i, j], y[i, j])").replace("@f", f"@f{at}") for at in range(50))
        for op in ("addf", "mulf")
    )
    found = [verdict.counterexample for verdict in compare(first, second).verdicts]
    assert len(found) == 50 and all(math.isfinite(each.first) for each in found)
