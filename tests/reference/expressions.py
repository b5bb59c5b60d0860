"""Scalar expressions of a trial's number, and a count under real MLIR of the trials on which two disagree."""

from __future__ import annotations

import ctypes

from linalg_specialize.catalog.releases import NEWER_SCALAR_OPS, RELEASES
from linalg_specialize.ir.constant import number
from linalg_specialize.ir.scalar_ops import PREDICATES
from linalg_specialize.terms.axioms import Top

from .compilation import compile_entries
from .mlir import COMPILER_RELEASE

INPUTS = 2**16


def apply(name, *arguments, to=None, detail=""):
    return Top(name if "." in name else f"arith.{name}", to or arguments[-1].type, arguments, detail)


def constant(literal, type):
    return Top("arith.constant", type, (), constant=number(literal, type))


# The inputs, each made from the number of the trial.
TRIAL = Top("%trial", "i16", ())
HIGH = apply("andi", TRIAL, constant("0xFF00", "i16"))
LOW = apply("shli", TRIAL, constant("8", "i16"))
F16, BF16 = (apply("bitcast", TRIAL, to=type) for type in ("f16", "bf16"))
X, Y = (apply("bitcast", bits, to="f16") for bits in (HIGH, LOW))
A, B = (apply("trunci", bits, to="i8") for bits in (TRIAL, apply("shrui", TRIAL, constant("8", "i16"))))
BIT = apply("trunci", TRIAL, to="i1")


def parts(expression):
    """Operands first."""
    return list(dict.fromkeys([*(part for each in expression.arguments for part in parts(each)), expression]))


def any_of(conditions):
    first, *others = conditions
    return apply("ori", first, any_of(others)) if others else first


def holds(predicate, first, second):
    return apply("cmpf" if "f" in first.type else "cmpi", first, second, to="i1", detail=predicate)


def agree(before, after, flags):
    """Whether two results are the same, as far as the flags let a program tell."""
    if "f" not in before.type:
        return holds("eq", before, after)
    bits = [apply("bitcast", each, to=f"i{before.type[-2:]}") for each in (before, after)]
    ways = [holds("eq", *bits), apply("andi", holds("uno", before, before), holds("uno", after, after))]
    if "nsz" in flags:
        ways.append(holds("oeq", before, after))
    if "nnan" in flags:
        ways += [holds("uno", each, each) for each in before.arguments[-2:]]
    if "arcp" in flags:
        # One more rounding moves a result to its neighbour, unless the reciprocal overflows or is subnormal.
        ways.append(holds("ule", apply("subi", apply("maxui", *bits), apply("minui", *bits)), constant("1", "i16")))
        for size in (apply("math.absf", each) for each in (X, Y)):
            ways += [holds("olt", size, constant("0x0400", "f16")), holds("ogt", size, constant("16384.0", "f16"))]
    return any_of(ways)


def text_of(expression):
    """Its ops, of which the last defines `%last`. A part whose op is a name, such as `%trial`, is that value."""
    names, lines = {part: part.op for part in parts(expression) if part.op.startswith("%")}, []
    for part in parts(expression):
        if part not in names:
            names[part] = "%last" if part == expression else f"%v{len(names)}"
            properties = f"<{{value = {part.constant.text}}}>" if part.constant else ""
            if part.detail:
                properties = f"<{{predicate = {PREDICATES[part.op].index(part.detail)}}}>"
            operands, types = (", ".join(map(of, part.arguments)) for of in (names.get, lambda each: each.type))
            lines.append(f'{names[part]} = "{part.op}"({operands}) {properties} : ({types}) -> {part.type}')
    return "\n".join(lines)


def counting_function(name, condition):
    """It counts the trials on which a condition holds."""
    body = text_of(apply("extui", condition, to="i32"))
    return f"""
        func.func @{name}(%count: memref<i32>) {{
          affine.for %i = 0 to {INPUTS} {{
            %trial = arith.index_cast %i : index to i16
            {body}
            %old = memref.load %count[] : memref<i32>
            %new = arith.addi %old, %last : i32
            memref.store %new, %count[] : memref<i32>
          }}
          return
        }}"""


def run(sources, folder, arguments):
    """Calls each function on new buffers, and gives what the last one then holds."""
    results = []
    for name, library in compile_entries(sources, folder).items():
        assert not isinstance(library, Exception), library
        buffers = [ctypes.create_string_buffer(each, len(each)) for each in arguments]
        ctypes.CDLL(str(library))[name](*buffers)
        results.append(buffers[-1].raw)
    return results


def failures(conditions, folder):
    """On how many trials each condition is false."""
    sources = {f"count{at}": counting_function(f"count{at}", each) for at, each in enumerate(conditions)}
    return [INPUTS - int.from_bytes(count, "little") for count in run(sources, folder, [bytes(4)])]


def is_compiled(op):
    """`maximumnumf` and `minimumnumf` came after the one release whose code generator is installed."""
    return COMPILER_RELEASE in NEWER_SCALAR_OPS.get(op, RELEASES)
