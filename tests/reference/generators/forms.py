"""Writes a kernel on tensors as a generic, or as a named or category op that says the same, without the tool's help."""

from __future__ import annotations

from collections.abc import Iterator
from random import Random

from .kernel import Kernel, Step
from .text import generic_lines, is_cast, map_text

# The named op and the kind of linalg.elementwise for a scalar op.
_FUNCTIONS = {
    **{f"arith.{name}{suffix}": (name, name) for name in ("add", "sub", "mul") for suffix in "fi"},
    **{f"math.{name}": (name, name) for name in ("exp", "log", "tanh", "floor", "sqrt")},
    **dict.fromkeys(("arith.maximumf", "arith.maxsi"), ("max", "max_signed")),
    **dict.fromkeys(("arith.minimumf", "arith.minsi"), ("min", "min_signed")),
    "arith.divf": ("div", "div"),
    "arith.negf": ("negf", "negf"),
    "math.absf": ("abs", "abs"),
}
# By the loops of their operands, lettered in the order in which they first appear.
_CONTRACTIONS = {
    "a,a,": "dot",
    "ab,b,a": "matvec",
    "a,ab,b": "vecmat",
    "ab,bc,ac": "matmul",
    "abc,ac,ab": "batch_matvec",
    "abc,acd,abd": "batch_matmul",
    "abc,acd,bd": "batch_reduce_matmul",
}
_SIGNED_CASTS = ("arith.extf", "arith.truncf", "arith.extsi", "arith.trunci", "arith.sitofp")


def op_lines(rng: Random, kernel: Kernel, values: list[str], types: list[str], release: int) -> list[str]:
    split = len(kernel.inputs)
    ins = f"ins({', '.join(values[:split])} : {', '.join(types[:split])})"
    forms = [
        f"linalg.{head} {ins} outs({values[-1]} : {types[-1]}) {tail or f'-> {types[-1]}'}"
        for head, tail in _forms(rng, kernel, release)
    ]
    if forms and rng.random() < 0.6:
        return rng.choice(forms).split("\n")
    return generic_lines(rng, kernel, values, types, generic_form=rng.random() < 0.1)


def _forms(rng: Random, kernel: Kernel, release: int) -> Iterator[tuple[str, str]]:
    """The text before and after the operands, for each op that fits."""
    loops = [[index.loop for index in operand.indices] for operand in kernel.operands]
    if len(kernel.outputs) > 1 or not kernel.inputs or any(None in each for each in loops):
        return
    if kernel.yields != [kernel.body[-1].name if kernel.body else kernel.inputs[0].name]:
        return
    maps = f"indexing_maps = [{', '.join(map_text(rng, kernel, operand) for operand in kernel.operands)}]"
    if kernel.reductions:
        yield from _reductions(kernel, loops, maps, release)
    else:
        yield from _parallel(kernel, loops, maps, release)


def _parallel(kernel: Kernel, loops: list[list[int]], maps: str, release: int) -> Iterator[tuple[str, str]]:
    *read, written = loops
    is_aligned = all(each == written for each in read) and not any(operand.scalar for operand in kernel.inputs)
    if not kernel.body:
        if kernel.inputs[0].scalar:
            yield "fill", ""
        elif is_aligned:
            yield "copy", ""
        elif len(read[0]) == len(written):
            yield "transpose", f"permutation = {[read[0].index(loop) for loop in written]}"
        elif read[0] == [loop for loop in written if loop in read[0]]:
            yield "broadcast", f"dimensions = {[axis for axis, loop in enumerate(written) if loop not in read[0]]}"
    elif len(kernel.body) == 1 and kernel.body[0].args == [operand.name for operand in kernel.inputs]:
        step = kernel.body[0]
        if step.op in _SIGNED_CASTS and is_aligned and not step.suffix:
            yield "copy", ""
        if step.op in _FUNCTIONS:
            name, kind = _FUNCTIONS[step.op]
            if is_aligned and release < 24:
                yield name, ""
            if release >= 21 and written == list(kernel.loops):
                spelled = f"<{kind}>" if release >= 24 else f"kind=#linalg.elementwise_kind<{kind}>"
                yield f"elementwise {spelled} {maps}", ""


def _reductions(kernel: Kernel, loops: list[list[int]], maps: str, release: int) -> Iterator[tuple[str, str]]:
    *read, written = loops
    init, last = kernel.outputs[0].name, kernel.body[-1]
    if len(read) == 1 and len(kernel.body) == 1 and written == [loop for loop in read[0] if loop in written]:
        element = kernel.types[init]
        if sorted(last.args) == sorted([init, kernel.inputs[0].name]) and len(read[0]) == len(kernel.loops):
            axes = [axis for axis, loop in enumerate(read[0]) if loop not in written]
            arguments = f"({kernel.inputs[0].name}: {element}, {init}: {element})"
            body = f"  %sum = {last.op} {', '.join(last.args)} : {element}\n  linalg.yield %sum : {element}"
            yield "reduce", f"dimensions = {axes} {arguments} {{\n{body}\n}}"
    elif len(read) == 2 and _is_sum_of_products(kernel):
        letters = dict(zip(dict.fromkeys(loop for each in loops for loop in each), "abcdefgh"))
        name = _CONTRACTIONS.get(",".join("".join(map(letters.get, each)) for each in loops))
        if name and (release > 19 or name != "batch_reduce_matmul"):
            yield name, ""
        if release >= 21 and all(sum(loop in each for each in loops) > 1 for loop in kernel.loops):
            yield f"contract {maps}", ""


def _is_sum_of_products(kernel: Kernel) -> bool:
    casts: list[Step] = [step for step in kernel.body if is_cast(step)]
    others = [step for step in kernel.body if not is_cast(step)]
    if [step.op[:-1] for step in others] != ["arith.mul", "arith.add"]:
        return False
    converted = {step.args[0]: step.name for step in casts if step.op in _SIGNED_CASTS and not step.suffix}
    factors = [converted.get(operand.name, operand.name) for operand in kernel.inputs]
    product, total = others
    return sorted(product.args) == sorted(factors) and {*total.args} == {product.name, kernel.outputs[0].name}
