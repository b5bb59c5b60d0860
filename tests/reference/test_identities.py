"""The identities, the folding of constants and torch's broadcast index, run under real MLIR."""

import ast
import itertools
from random import Random

from linalg_specialize import compare
from linalg_specialize.ir.arithmetic import ON_FLOATS, ON_INTEGERS, result_of, wrapped
from linalg_specialize.ir.scalar_ops import PREDICATES, SCALAR_OPS
from linalg_specialize.terms.axioms import Top
from linalg_specialize.terms.identities import IDENTITIES

from ..unit.programs import program
from .buffers import GRID_SIZE, Slot
from .comparisons import Trial, judge_trials
from .execution import results_on
from .expressions import BIT, F16, A, B, X, Y, agree, apply, constant, failures, is_compiled, text_of
from .mlir import COMPILER_RELEASE, functions, opt

FLOAT_LITERALS = {"inf": "0x7C00", "-inf": "0xFC00"}
FLOAT_CONSTANTS = [("0.0", "0.0"), ("-0.0", "0.0"), ("0.1", "0.0"), ("0x7C00", "0.0")]
INTEGER_CONSTANTS = [("3", "-7"), ("-128", "-1"), ("127", "127")]
WIDER = {"f16": "f32", "i8": "i32"}
WRONG_IDENTITIES = ["addf(x, 0.0) = x", "mulf(x, 0.0) = 0.0", "subf(x, x) = 0.0", "subi(c, x) = addi(x, subi(0, c))"]


def instances(identity):
    """Both sides, on all numbers of a small type, and with a few values for its constants."""
    sides = [ast.parse(side, mode="eval").body for side in identity.split(" = ")]
    names = {each.id for each in ast.walk(sides[0]) if isinstance(each, ast.Name)}
    is_float = sides[0].func.id.endswith("f")
    type = "i1" if identity.endswith("= p") else "f16" if is_float else "i8"
    values = {"x": (X if "y" in names else F16) if is_float else A, "y": Y if is_float else B, "p": BIT}

    def built(pattern, type):
        if not isinstance(pattern, ast.Call):
            text = ast.unparse(pattern)
            return values.get(text) or constant(FLOAT_LITERALS.get(text, text), type)
        name = pattern.func.id
        types = ["i1", type, type] if name == "select" else [type, type]
        return apply(name, *map(built, pattern.args, types), to=WIDER[type] if name.startswith("ext") else type)

    for pair in (FLOAT_CONSTANTS if is_float else INTEGER_CONSTANTS)[: None if "c" in names else 1]:
        values |= {name: constant(literal, type) for name, literal in zip("cd", pair)}
        yield [built(side, type) for side in sides]


def test_each_identity_holds_on_every_input_and_a_wrong_one_does_not(tmp_path):
    claims = [(identity, sides) for identity in IDENTITIES + WRONG_IDENTITIES for sides in instances(identity)]
    counts = failures([agree(*sides, ()) for _, sides in claims], tmp_path)
    assert {identity for (identity, _), count in zip(claims, counts) if count} == set(WRONG_IDENTITIES)


def test_the_prover_applies_each_identity_and_no_wrong_one():
    def returning(side):
        return f"func.func @f(%trial: i16) -> {side.type} {{\n{text_of(side)}\nreturn %last : {side.type}\n}}"

    claims = [(identity, sides) for identity in IDENTITIES + WRONG_IDENTITIES for sides in instances(identity)]
    assert {identity for identity, sides in claims if not compare(*map(returning, sides))} == set(WRONG_IDENTITIES)


FLOATS, INTEGERS = ("f16", "bf16", "f32", "f64"), ("i1", "i8", "i64")
TO_FLOATS = [("i32", "f16"), ("i64", "f32"), ("i64", "f64"), ("i1", "f32")]
TO_INTEGERS = [("f32", "i8"), ("f64", "i64"), ("f16", "i32")]
CASTS = {
    "arith.extf": [("f16", "f32"), ("bf16", "f32"), ("f32", "f64")],
    "arith.truncf": [("f32", "f16"), ("f32", "bf16"), ("f64", "f16"), ("f64", "f32")],
    "arith.trunci": [("i64", "i8"), ("i8", "i1")],
    **dict.fromkeys(("arith.sitofp", "arith.uitofp"), TO_FLOATS),
    **dict.fromkeys(("arith.fptosi", "arith.fptoui"), TO_INTEGERS),
    **{f"arith.ext{sign}i": [("i1", "i8"), ("i8", "i64")] for sign in "su"},
    **{f"arith.index_cast{sign}": [("i8", "index"), ("index", "i8")] for sign in ("", "ui")},
}
TIES = [0.5, -0.5, 1.5, 2.5, -3.5, 127.5, 128.0, -128.5, 255.5, 0.4998]


def foldable_ops():
    """Each op, its predicate, and the types of its operands and its result."""
    for op, predicates in PREDICATES.items():
        yield from ((op, each, "f32" if op.endswith("f") else "i8", "i1") for each in predicates)
    for op in filter(is_compiled, [*ON_FLOATS, *ON_INTEGERS]):
        own = ["index"] if op.startswith("affine.") else FLOATS if op in ON_FLOATS else INTEGERS
        yield from ((op, "", *types) for types in CASTS.get(op) or zip(own, own))


def numbers_of(type):
    """The edges of the type, ties of rounding, and some others."""
    slot, rng = Slot.of(f"tensor<{GRID_SIZE}x{type}>"), Random(0)
    numbers = [each for trial in ("grid", "wide") for each in slot.read(slot.draw(rng, trial, 0))]
    if type in FLOATS:
        return numbers + Slot.of(f"tensor<{len(TIES)}x{type}>").read(slot.write(TIES))
    return [wrapped(each, type) for each in numbers]


def elementwise(name, op, predicate, source, target, arity, count):
    operands = [Top(f"%x{at}", source, ()) for at in range(arity)]
    if op.startswith("affine."):
        body = f"%last = affine.apply affine_map<()[a, b] -> (a {op.removeprefix('affine.')} b)>()[%x0, %x1]"
    else:
        body = text_of(apply(op, *operands, to=target, detail=predicate))
    given, result = (f"tensor<{count}x{each}>" for each in (source, target))
    parameters = ", ".join(f"%t{at}: {given}" for at in range(arity))
    elements = "\n".join(f"%x{at} = tensor.extract %t{at}[%i] : {given}" for at in range(arity))
    region = f"{{\n^bb0(%i: index):\n{elements}\n{body}\ntensor.yield %last : {target}\n}}"
    lines = f"%r = tensor.generate {region} : {result}\nreturn %r : {result}"
    return f"func.func @{name}({parameters}) -> {result} {{\n{lines}\n}}"


def test_constants_fold_to_what_mlir_computes():
    rng, texts, inputs, expected = Random(0), [], [], {}
    for op, predicate, source, target in foldable_ops():
        arity = SCALAR_OPS[op].arity if op in SCALAR_OPS else 2
        tuples = list(itertools.product(numbers_of(source), repeat=arity))
        if op.startswith("affine."):  # its lowering negates the dividend
            tuples = [each for each in tuples if each[0] != -(2**63)]
        folded = [
            (each, result_of(op, predicate, source, target, each))
            for each in rng.sample(tuples, min(len(tuples), 1500))
        ]
        operands, results = zip(*(pair for pair in folded if pair[1] is not None))
        texts.append(elementwise(f"f{len(texts)}", op, predicate, source, target, arity, len(results)))
        inputs.append(list(zip(*operands)))
        expected[op, predicate, source, target] = operands, results
    printed = functions(opt(COMPILER_RELEASE, "\n".join(texts))).values()
    wrong = {}
    for (key, (operands, results)), (real,) in zip(
        expected.items(), results_on(list(zip(printed, inputs))), strict=True
    ):
        for given, ours, theirs in zip(operands, results, real, strict=True):
            if repr(ours) != repr(theirs if key[-1] in FLOATS else wrapped(theirs, key[-1])):
                wrong[key] = given, ours, theirs
    assert not wrong


def indexing(index, first, second):
    """A function that gives an index for each element of `%u`, and one that calls it on these extents."""
    sizes = [f"%{name} = tensor.dim %{of}, %c0 : tensor<?xindex>" for name, of in ("nu", "mv")]
    constants = [f"%c{each} = arith.constant {each} : index" for each in range(3)]
    dynamic, (one, other) = "tensor<?xindex>", (f"tensor<{each}xindex>" for each in (first, second))
    caller = program(
        f"a: {one}; b: {other}",
        f"%u = tensor.cast %a : {one} to {dynamic}",
        f"%v = tensor.cast %b : {other} to {dynamic}",
        f"%e = call @g(%u, %v) : ({dynamic}, {dynamic}) -> {dynamic}",
        f"%r = tensor.cast %e : {dynamic} to {one}",
    )
    return program(f"u v: {dynamic}", *constants, *sizes, f"r = u[i] <- {index}").replace("@f", "@g") + caller


def test_the_index_of_an_axis_that_may_be_broadcast_is_dropped_just_where_that_changes_nothing():
    selects = [
        f"select(cmpi({size}, {one}, '{predicate}'), {zero}, index(0))"
        for size, one, predicate, zero in map(
            str.split, ["n c1 eq c0", "m c1 eq c0", "n c2 eq c0", "n c1 ne c0", "n c1 eq c1"]
        )
    ]
    extents = [(1, 1), (2, 1), (3, 2)]
    findings = iter(
        judge_trials(
            [Trial(indexing(each, *pair), indexing("index(0)", *pair)) for each in selects for pair in extents]
        )
    )
    for each in selects:
        own = list(itertools.islice(findings, len(extents)))
        is_right = each == selects[0]
        assert [finding.comparison.verdicts[0].proved for finding in own] == [is_right] * len(extents)
        assert {finding.ran for finding in own} >= {"same" if is_right else "different"}
        assert not is_right or all(finding.ran == "same" for finding in own)
