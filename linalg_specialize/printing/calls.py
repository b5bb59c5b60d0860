"""Writes a call of a catalog op, in the custom or the generic op form."""

from __future__ import annotations

from ..catalog.entry import Call
from ..catalog.expand import default_maps
from ..catalog.releases import QUIRKS
from ..ir.payload import INIT, INPUT, Expr, Payload, walk
from ..ir.structured import StructuredOp
from .printer import LOCAL_PREFIX, Printer, dictionary, quoted


def custom_call(printer: Printer, call: Call) -> str:
    entry = call.op
    parts = [call.name]
    if entry.form == "generic":
        iterators = ", ".join(f'"{kind}"' for kind in call.iterators)
        parts.append(f"{{{printer.maps(call.maps or ())}, iterator_types = [{iterators}]}}")
    else:
        if call.kind:
            is_short = printer.release in QUIRKS["short kind"]
            parts.append(f"<{call.kind}>" if is_short else f"kind=#linalg.elementwise_kind<{call.kind}>")
        if call.maps is not None and (entry.name != "elementwise" or call.maps != default_maps(call)):
            parts.append(printer.maps(call.maps))
        if entry.has_segments:
            parts.append(dictionary([*_options(call), *printer.carried]))
    for keyword, values in (("ins", call.inputs), ("outs", call.outputs)):
        if values:
            parts.append(f"{keyword}({printer.typed(values)})")
    if entry.list_attribute:
        parts += [f"{entry.list_attribute} = {list(call.axes)}", printer.attributes]
    elif entry.form == "generic" and printer.carried:
        parts.append(f"attrs = {printer.attributes}")
    if call.body:
        parts.append(_region(printer, call.body, len(call.inputs), has_label=entry.form == "generic"))
    if entry.has_segments and call.outputs[0].type.kind == "tensor":
        parts.append(f"-> {_result_types(printer, call)}")
    return " ".join(filter(None, parts))


def quoted_call(printer: Printer, call: Call, meaning: StructuredOp) -> str:
    entry, properties = call.op, _options(call)
    if entry.takes_maps(printer.release):
        properties.append(printer.maps(meaning.maps))
    if entry.form == "generic":
        iterators = ", ".join(f"#linalg.iterator_type<{kind}>" for kind in meaning.iterators)
        properties.append(f"iterator_types = [{iterators}]")
    if call.kind:
        properties.append(f"kind = #linalg.elementwise_kind<{call.kind}>")
    if entry.has_segments:
        properties.append(f"operandSegmentSizes = array<i32: {len(call.inputs)}, {len(call.outputs)}>")
    else:
        properties.append(f"{entry.list_attribute} = {printer.array(call.axes)}")
    operands = call.inputs + call.outputs
    region = f"({_region(printer, meaning.payload, len(call.inputs), has_label=True)}) {printer.attributes}".rstrip()
    names, types = printer.names(operands), printer.types(operands)
    return quoted(call.name, names, sorted(properties), types, _result_types(printer, call), region)


def _result_types(printer: Printer, call: Call) -> str:
    tensors = [output for output in call.outputs if output.type.kind == "tensor"]
    return printer.types(tensors) if len(tensors) == 1 else f"({printer.types(tensors)})"


def _options(call: Call) -> list[str]:
    """The attributes for the cast, the dilations and the strides of a call."""
    options = ["cast = #linalg.type_fn<cast_unsigned>"] if call.unsigned else []
    for name, factors in (("dilations", call.dilations), ("strides", call.strides)):
        if factors:
            elements = factors[0] if len(set(factors)) == 1 else list(factors)
            options.append(f"{name} = dense<{elements}> : tensor<{len(factors)}xi64>")
    return options


def _region(printer: Printer, payload: Payload, input_count: int, *, has_label: bool) -> str:
    def argument(stem: str, position: int) -> str:
        return f"{LOCAL_PREFIX}_{stem}{position or ''}"

    stems = [("in", position) for position in range(input_count)]
    stems += [("out", position) for position in range(len(payload.arguments) - input_count)]
    arguments = ", ".join(f"{argument(*stem)}: {element}" for stem, element in zip(stems, payload.arguments))
    names: dict[Expr, str] = {}
    lines: list[str] = []
    for node in walk(payload.yields):
        if node.op in (INPUT, INIT):
            names[node] = argument("in" if node.op == INPUT else "out", node.position)
        elif node.value:
            names[node] = printer.name(node.value)
        else:
            names[node] = f"{LOCAL_PREFIX}_{len(lines)}"
            lines.append(f"{names[node]} = {printer.scalar(node, [names[arg] for arg in node.args])}")
    yielded = ", ".join(names[result] for result in payload.yields)
    types = ", ".join(result.type for result in payload.yields)
    lines.append(
        quoted("linalg.yield", yielded, (), types, "()") if printer.is_quoted else f"linalg.yield {yielded} : {types}"
    )
    head = f"{{\n^bb0({arguments}):" if has_label else f"({arguments}) {{"
    return head + "".join(f"\n  {line}" for line in lines) + "\n}"
