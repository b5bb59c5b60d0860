"""The prover's axioms, run under real MLIR.

Each scalar axiom is offered many expressions. Whatever it makes of one must compute the same on 65,536 inputs: every
f16 or i16, every pair of i8, or every pair of the f16 whose low byte is 0, which hold both zeros, infinities and NaNs.
"""

from __future__ import annotations

import itertools
import struct
from collections.abc import Iterator
from typing import NamedTuple

import pytest

from linalg_specialize import compare
from linalg_specialize.ir.scalar_ops import COMMUTATIVE, FASTMATH_FLAGS, PREDICATES
from linalg_specialize.terms.axioms import AXIOMS, Top

from ..unit.programs import program
from .compilation import Function
from .expressions import (
    BF16,
    BIT,
    F16,
    INPUTS,
    TRIAL,
    A,
    B,
    X,
    Y,
    agree,
    apply,
    constant,
    failures,
    is_compiled,
    parts,
    run,
)
from .mlir import COMPILER_RELEASE, functions, opt

FLAG_SETS = [frozenset(flags) for count in range(4) for flags in itertools.combinations(FASTMATH_FLAGS, count)]
# Which flags an axiom may ask for. It must really need each.
NEEDS = {
    "_float_extreme": {"nnan", "nsz"},
    "_extreme_of_numbers": {"nnan", "nsz"},
    "_quotient": {"arcp"},
    "_product_of_reciprocals": {"arcp"},
}


def selects(comparison, first, second):
    orders = [(first, second), (second, first)]
    for predicate, compared, chosen in itertools.product(PREDICATES[f"arith.{comparison}"], orders, orders):
        yield apply("select", apply(comparison, *compared, to="i1", detail=predicate), *chosen)


def candidates() -> Iterator[Top]:
    """What the axioms are about, and its near misses."""
    for literal in ("0.0", "-0.0", "-6.0", "0x7C00", "0x7E00"):
        yield from selects("cmpf", F16, constant(literal, "f16"))
    yield from selects("cmpf", X, Y)
    yield from selects("cmpi", A, B)
    for first, second in itertools.product((A, B, constant("3", "i8")), repeat=2):
        yield apply("select", apply("cmpi", A, B, to="i1", detail="slt"), first, second)
    for base, exponent, type in itertools.product((F16, BF16), ("2", "-2", "1", "3"), ("i32", "i64")):
        yield apply("math.fpowi", base, constant(exponent, type), to=base.type)
    for inner, outer, source in itertools.product(("extsi", "extui"), ("extsi", "extui"), (BIT, A, TRIAL)):
        yield apply(outer, apply(inner, source, to="i32"), to="i64")
    for source in (F16, BF16):
        yield apply("extf", apply("extf", source, to="f32"), to="f64")
    yield apply("extsi", apply("trunci", TRIAL, to="i8"), to="i32")
    for name in AXIOMS:
        if name.startswith(("arith.max", "arith.min")):
            first, second = (X, Y) if name.endswith("f") else (A, B)
            yield from (apply(name, first, second), apply(name, first, first))
    quotients = [apply("divf", constant(literal, "f16"), each) for literal in ("1.0", "2.0") for each in (X, Y)]
    for name, first, second in itertools.product(("mulf", "divf"), [X, *quotients], [Y, *quotients]):
        yield apply(name, first, second)


class Expressions(NamedTuple):
    """The plainest `Language`: an expression is its own top."""

    fastmath: frozenset[str]

    def look(self, expression):
        return expression

    def are_equal(self, first, second):
        return first == second

    def build(self, op, type, arguments):
        return Top(op, type, tuple(arguments))


class Claim(NamedTuple):
    axiom: str
    flags: frozenset[str]
    before: Top
    after: Top


def claims() -> Iterator[Claim]:
    """What each axiom makes of each candidate, under each least set of flags."""
    for before in candidates():
        for axiom in AXIOMS[before.op]:
            found: list[Claim] = []
            for flags in FLAG_SETS:
                after = axiom(Expressions(flags), before)
                if after and not any(each.flags <= flags and each.after == after for each in found):
                    found.append(Claim(axiom.__name__, flags, before, after))
            yield from found


def test_no_axiom_lacks_a_claim_to_run():
    tested = {(claim.before.op, claim.axiom) for claim in claims()}
    assert tested == {(op, axiom.__name__) for op, axioms in AXIOMS.items() for axiom in axioms}
    assert {claim.axiom for claim in claims() if is_compiled(claim.before.op)} == {axiom for _, axiom in tested}


def test_each_axiom_holds_under_its_flags(tmp_path):
    runnable = [claim for claim in claims() if is_compiled(claim.before.op)]
    counts = failures([agree(claim.before, claim.after, claim.flags) for claim in runnable], tmp_path)
    assert not [(claim, count) for claim, count in zip(runnable, counts) if count]


def test_an_axiom_fails_without_any_flag_that_it_asks_for(tmp_path):
    asked = [(claim, flag) for claim in claims() for flag in sorted(claim.flags)]
    assert {(claim.axiom, flag) for claim, flag in asked} == {(name, flag) for name in NEEDS for flag in NEEDS[name]}
    # A select against a constant is tried with each predicate by test_idioms.py.
    asked = [(claim, flag) for claim, flag in asked if is_compiled(claim.before.op) and F16 not in parts(claim.before)]
    counts = failures([agree(claim.before, claim.after, claim.flags - {flag}) for claim, flag in asked], tmp_path)
    shown = {(claim.axiom, flag) for (claim, flag), count in zip(asked, counts) if count}
    assert shown == {(name, flag) for name in NEEDS for flag in NEEDS[name]}


def test_commutative_ops_commute(tmp_path):
    numbers = [apply("complex.create", *each, to="complex<f16>") for each in ((X, Y), (Y, apply("negf", F16)))]
    conditions = []
    for name in sorted(filter(is_compiled, COMMUTATIVE)):
        operands = numbers if name.startswith("complex") else (X, Y) if name.endswith("f") else (A, B)
        results = apply(name, *operands), apply(name, *reversed(operands))
        if name.startswith("complex"):
            for part in ("complex.re", "complex.im"):
                conditions.append(agree(*(apply(part, each, to="f16") for each in results), ()))
        else:
            # Of two zeros, MLIR lets maxnumf and minnumf give either.
            conditions.append(agree(*results, {"nsz"} if name.endswith("numf") else ()))
    assert not any(failures(conditions, tmp_path))


DECOMPOSE = """
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %op = transform.structured.match ops{["linalg.softmax"]} in %root : (!transform.any_op) -> !transform.any_op
    %ops = transform.structured.decompose_interface %op : (!transform.any_op) -> !transform.any_op
    transform.yield
  }
"""
MINUS_INFINITY, LOWEST, NAN = "0xFC00", "0xFBFF", "0x7E00"


def softmax_program(width, *lines):
    """The lines compute `%s`. All NaNs of the result are made one."""
    rows = f"tensor<{INPUTS}x{width}xf16>"
    return program(
        f"x: {rows}",
        f"%e = tensor.empty() : {rows}",
        f"%column = tensor.empty() : tensor<{INPUTS}xf16>",
        *(line.replace("ROWS", rows) for line in lines),
        f"r = e[i, j] <- select(cmpf(s[i, j], s[i, j], 'uno'), f16('{NAN}'), s[i, j])",
    )


def chain(combiner, seed, zero="0.0", peak="peak[i]"):
    return (
        f"seeds = column[i] <- f16('{seed}')",
        f"peak = seeds[i] <- {combiner}(out, x[i, J])",
        f"power = e[i, j] <- exp(subf(x[i, j], {peak}))",
        f"zeros = column[i] <- f16('{zero}')",
        "total = zeros[i] <- addf(out, power[i, J])",
        "s = e[i, j] <- divf(power[i, j], total[i])",
    )


SOFTMAXES = [
    *(chain(combiner, seed) for combiner in ("maximumf", "maxnumf") for seed in (MINUS_INFINITY, LOWEST)),
    chain("maxnumf", NAN),
    chain("maximumf", MINUS_INFINITY, zero="-0.0"),
    chain("maximumf", MINUS_INFINITY, peak=f"maximumf(peak[i], f16('{MINUS_INFINITY}'))"),
]
NEAR_SOFTMAXES = [
    chain("maximumf", NAN),
    chain("maxnumf", "0.0"),
    chain("minimumf", MINUS_INFINITY),
    chain("maximumf", MINUS_INFINITY, zero="1.0"),
    chain("maximumf", MINUS_INFINITY, peak="maximumf(peak[i], f16('0.0'))"),
]


@pytest.mark.parametrize("width", [1, 2])
def test_a_chain_is_proved_a_softmax_just_if_mlir_computes_the_same(tmp_path, width):
    """On every row of one f16, and on every row of two whose low bytes are 0."""
    named = softmax_program(width, "%s = linalg.softmax dimension(1) ins(%x : ROWS) outs(%e : ROWS) -> ROWS")
    chains = [softmax_program(width, *lines) for lines in SOFTMAXES + NEAR_SOFTMAXES]
    expected = [True] * len(SOFTMAXES) + [False] * len(NEAR_SOFTMAXES)
    assert [compare(each, named).proved for each in chains] == expected

    decomposed = functions(opt(COMPILER_RELEASE, f"{DECOMPOSE}{named}}}", "--transform-interpreter"))["f"]
    sources = {f"f{at}": Function.parse(text).as_entry(f"f{at}") for at, text in enumerate([decomposed, *chains])}
    rows = [(n,) if width == 1 else (n & 0xFF00, n << 8 & 0xFF00) for n in range(INPUTS)]
    data = struct.pack(f"<{INPUTS * width}H", *itertools.chain(*rows))
    reference, *results = run(sources, tmp_path, [data, bytes(len(data))])
    assert [each == reference for each in results] == expected
