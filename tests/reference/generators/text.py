"""Writes a kernel as MLIR, in one of the many spellings that mean the same."""

from __future__ import annotations

import math
from random import Random

from .kernel import Index, Kernel, Operand, Step

# In the order of their numbers in the generic op form.
FLOAT_PREDICATES = (
    *("false", "oeq", "ogt", "oge", "olt", "ole", "one", "ord"),
    *("ueq", "ugt", "uge", "ult", "ule", "une", "uno", "true"),
)
INTEGER_PREDICATES = ("eq", "ne", "slt", "sle", "sgt", "sge", "ult", "ule", "ugt", "uge")

_CASTS = ("ext", "trunc", "sitofp", "uitofp", "fpto", "index_cast", "bitcast")


def function_text(rng: Random, kernel: Kernel, name: str = "kernel") -> str:
    """A function with static arguments and results. Dynamic shapes and strided views are made inside it."""
    parameters, lines, values, types = [], [], [], []
    for operand in kernel.operands:
        value = f"%arg_{operand.name[1:]}"
        argument_type, views = _views(kernel, operand)
        parameters.append(f"{value}: {argument_type}")
        current = argument_type
        for op, selection, view_type in views:
            lines.append(f"{value}_ = {op} {value}{selection} : {current} to {view_type}")
            value, current = f"{value}_", view_type
        values.append(value)
        types.append(current)
    parameters += [f"{value}: {kernel.types[value]}" for value in kernel.captured]
    generic_form = rng.random() < 0.2
    lines += [_step(kernel, step, generic_form) for step in kernel.prelude]
    definition, results = _results(rng, len(kernel.outputs) if kernel.container == "tensor" else 0)
    head, *rest = generic_lines(rng, kernel, values, types, generic_form)
    lines += [definition + head, *rest]

    returned = {}
    for result, operand, result_type in zip(results, kernel.outputs, types[len(kernel.inputs) :]):
        if operand.used:
            static_type = _views(kernel, operand)[0]
            if static_type != result_type:
                lines.append(f"%static{len(returned)} = tensor.cast {result} : {result_type} to {static_type}")
                result = f"%static{len(returned)}"
            returned[result] = static_type
    returned_types = ", ".join(returned.values())
    lines.append(f"return {', '.join(returned)} : {returned_types}" if returned else "return")
    body = "".join(f"  {line}\n" for line in lines)
    return f"func.func @{name}({', '.join(parameters)}) -> ({returned_types}) {{\n{body}}}\n"


def _results(rng: Random, count: int) -> tuple[str, list[str]]:
    if count > 1 and rng.random() < 0.7:
        return f"%r:{count} = ", [f"%r#{position}" for position in range(count)]
    names = [f"%r{position}" for position in range(count)]
    return f"{', '.join(names)} = " if names else "", names


def _views(kernel: Kernel, operand: Operand) -> tuple[str, list[tuple[str, str, str]]]:
    """The argument's type, then each op that leads to the operand, with its selection and its type."""
    element, shape = kernel.types[operand.name], kernel.shape(operand)
    if operand.scalar:
        return element, []

    def shaped(extents: list[int] | list[int | str], layout: str = "") -> str:
        return f"{kernel.container}<{''.join(f'{extent}x' for extent in extents)}{element}{layout}>"

    whole, views, layout = shape, [], ""
    if kernel.container == "memref" and operand.step and shape:
        whole = [extent * operand.step + 1 for extent in shape]
        dense = [math.prod(whole[axis + 1 :]) for axis in range(len(whole))]
        layout = f", strided<{[stride * operand.step for stride in dense]}, offset: {sum(dense)}>"
        selection = f"{[1] * len(shape)} {shape} {[operand.step] * len(shape)}"
        views.append(("memref.subview", selection, shaped(shape, layout)))
    known = shaped(shape, layout)
    if kernel.container == "memref" and operand.dynamic_strides and shape:
        layout = f", strided<[{', '.join('?' * len(shape))}], offset: ?>"
    hidden = shaped(["?" if axis in operand.dynamic else extent for axis, extent in enumerate(shape)], layout)
    if hidden != known:
        views.append((f"{kernel.container}.cast", "", hidden))
    return shaped(whole), views


def generic_lines(rng: Random, kernel: Kernel, values: list[str], types: list[str], generic_form: bool) -> list[str]:
    given = list(zip(kernel.operands, values, types))
    extracts = [line for each in given if each[0].extracted for line in _extract(rng, kernel, *each)]
    operands, values, types = map(list, zip(*(each for each in given if not each[0].extracted)))
    maps = f"indexing_maps = [{', '.join(map_text(rng, kernel, operand) for operand in operands)}]"
    kinds = ["reduction" if loop in kernel.reductions else "parallel" for loop in kernel.loops]
    spelled_kinds = [f"#linalg.iterator_type<{kind}>" if generic_form else f'"{kind}"' for kind in kinds]
    attributes = f"{maps}, iterator_types = [{', '.join(spelled_kinds)}]"
    split = len(operands) - len(kernel.outputs)
    results = ", ".join(types[split:]) if kernel.container == "tensor" else ""
    arguments = ", ".join(f"{operand.name}: {kernel.types[operand.name]}" for operand in operands)
    body = [*extracts, *(_step(kernel, step, generic_form) for step in kernel.body)]
    block = [f"^bb0({arguments}):", *(f"  {line}" for line in body)]
    yields, yield_types = ", ".join(kernel.yields), ", ".join(kernel.types[value] for value in kernel.yields)
    if generic_form:
        segments = f"operandSegmentSizes = array<i32: {split}, {len(kernel.outputs)}>"
        return [
            f'"linalg.generic"({", ".join(values)}) <{{{attributes}, {segments}}}> ({{',
            *block,
            f'  "linalg.yield"({yields}) : ({yield_types}) -> ()',
            f"}}) : ({', '.join(types)}) -> ({results})",
        ]
    ins = f"ins({', '.join(values[:split])} : {', '.join(types[:split])}) " if split else ""
    return [
        f"linalg.generic {{{attributes}}}",
        f"    {ins}outs({', '.join(values[split:])} : {', '.join(types[split:])}) {{",
        *block,
        f"  linalg.yield {yields} : {yield_types}",
        f"}} -> ({results})" if results else "}",
    ]


def _extract(rng: Random, kernel: Kernel, operand: Operand, tensor: str, type: str) -> list[str]:
    positions = [f"{operand.name}_d{loop}" for loop in kernel.loops]
    lines = [f"{position} = linalg.index {loop} : index" for loop, position in enumerate(positions)]
    places = []
    for axis, index in enumerate(operand.indices):
        places.append(f"{operand.name}_at{axis}" if index.loop is None else positions[index.loop])
        if index.loop is None:
            applied = map_text(rng, kernel, Operand("", [index]))
            lines.append(f"{places[-1]} = affine.apply {applied}({', '.join(positions)})")
    return [*lines, f"{operand.name} = tensor.extract {tensor}[{', '.join(places)}] : {type}"]


def map_text(rng: Random, kernel: Kernel, operand: Operand) -> str:
    names = [f"d{loop}" for loop in kernel.loops]
    if rng.random() < 0.2:
        rng.shuffle(names)  # only a name's position counts
    return f"affine_map<({', '.join(names)}) -> ({', '.join(_index(rng, index, names) for index in operand.indices)})>"


def _index(rng: Random, index: Index, names: list[str]) -> str:
    parts = [_term(rng, names[loop], factor) for loop, factor in index.terms]
    if index.offset or not parts:
        parts.append(str(index.offset))
    rng.shuffle(parts)
    text = " + ".join(parts)
    return f"({text}) {index.halving} 2" if index.halving else text


def _term(rng: Random, name: str, factor: int) -> str:
    if factor == 1:
        disguises = [f"{name} * 1", f"({name} + 0)", f"{name} floordiv 1", f"({name} * 2) floordiv 2"]
        return rng.choice(disguises) if rng.random() < 0.1 else name
    return rng.choice([f"{name} * {factor}", f"{factor} * {name}", f"({name} + {name} * {factor - 1})"])


def _step(kernel: Kernel, step: Step, generic_form: bool) -> str:
    result, sources = kernel.types[step.name], [kernel.types[arg] for arg in step.args]
    args = ", ".join(step.args)
    if generic_form and not step.suffix:
        properties = ""
        if step.op == "arith.constant":
            properties = f" <{{value = {step.literal} : {result}}}>"
        elif step.literal:
            predicates = FLOAT_PREDICATES if step.op == "arith.cmpf" else INTEGER_PREDICATES
            properties = f" <{{predicate = {predicates.index(step.literal)} : i64}}>"
        elif step.op == "linalg.index":
            properties = " <{dim = 0 : i64}>"
        return f'{step.name} = "{step.op}"({args}){properties} : ({", ".join(sources)}) -> {result}'
    if step.op == "arith.constant":
        args = step.literal
    elif step.literal:
        args, result = f"{step.literal}, {args}", sources[0]
    elif step.op == "linalg.index":
        args = "0"
    elif step.op == "math.fpowi":
        result = ", ".join(sources)
    elif is_cast(step):
        result = f"{sources[0]} to {result}"
    return f"{step.name} = {step.op} {args}{step.suffix and ' ' + step.suffix} : {result}"


def is_cast(step: Step) -> bool:
    return step.op.startswith(tuple(f"arith.{stem}" for stem in _CASTS))
