"""Writes the steps of a rewrite as MLIR text, in the custom or the generic op form."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence

from ..catalog.entry import Call
from ..catalog.expand import default_maps, expand
from ..catalog.other_ops import SOFTMAX_OP
from ..catalog.releases import QUIRKS
from ..ir.affine import AffineMap
from ..ir.payload import INIT, INPUT, Expr, Payload, Value, walk
from ..steps import (
    DimStep,
    EmptyStep,
    FlatReshapeStep,
    LinalgStep,
    ReshapeStep,
    ScalarStep,
    ShapeStep,
    SoftmaxStep,
    Step,
)
from ..syntax.step_reader import DYNAMIC_EXTENT
from .scalars import spell_scalar

LOCAL_PREFIX = "%local"  # of the values within a region


def op_name(step: Step) -> str:
    match step:
        case LinalgStep(_, call):
            return call.name
        case SoftmaxStep():
            return SOFTMAX_OP
        case ScalarStep(_, expr):
            return spell_scalar(expr, ["%"] * len(expr.args)).name
        case DimStep(_, source):
            return f"{source.type.kind}.dim"
        case EmptyStep():
            return "tensor.empty"
        case ShapeStep():
            return "tensor.from_elements"
        case FlatReshapeStep():
            return "tensor.reshape"
        case ReshapeStep(_, source):
            return f"{source.type.kind}.{'collapse' if step.collapses else 'expand'}_shape"


class Printer:
    """Prints steps for one release and op form.

    `spellings` are the user's own words for the types of values, by name, and for maps.
    """

    def __init__(self, release: int, is_quoted: bool, spellings: Mapping[str | AffineMap, str]) -> None:
        self._release = release
        self._is_quoted = is_quoted
        self._spellings = dict(spellings)
        self._names: Mapping[str, str] = {}

    def print(self, step: Step, names: Mapping[str, str], attributes: Sequence[str] = ()) -> str:
        """The op from its name on, without its results. `names` renames its operands."""
        self._names = names
        name = op_name(step)
        match step:
            case LinalgStep(results, call):
                for result, output in zip(results, call.outputs):
                    self._spellings[result.name] = self._type(output)
                if self._is_quoted:
                    return self._quoted_call(call, attributes)
                return self._custom_call(call, attributes)
            case SoftmaxStep():
                return self._softmax(step, attributes)
            case ScalarStep(_, expr):
                return self._scalar(expr, [self._name(argument.value) for argument in expr.args if argument.value])
            case DimStep(result, source, axis):
                custom = f" {self._list((source, axis))} : {self._type(source)}"
                return self._helper(name, (source, axis), result, custom)
            case EmptyStep(result, sizes):
                return self._helper(name, sizes, result, f"({self._list(sizes)}) : {self._type(result)}")
            case ReshapeStep():
                return self._reshape(name, step)
            case ShapeStep(result, sizes):
                return self._helper(name, sizes, result, f" {self._list(sizes)} : {self._type(result)}")
            case FlatReshapeStep(result, source, shape):
                types = f"({self._types((source, shape))}) -> {self._type(result)}"
                custom = f" {self._name(source)}({self._name(shape)}) : {types}"
                return self._helper(name, (source, shape), result, custom)

    def _name(self, value: Value) -> str:
        return self._names.get(value.name, value.name)

    def _list(self, values: Iterable[Value]) -> str:
        return ", ".join([self._name(value) for value in values])

    def _type(self, value: Value) -> str:
        return self._spellings.get(value.name) or str(value.type)

    def _types(self, values: Iterable[Value]) -> str:
        return ", ".join([self._type(value) for value in values])

    def _softmax(self, step: SoftmaxStep, attributes: Sequence[str]) -> str:
        operands, result_type = (step.source, step.output), self._type(step.output)
        if self._is_quoted:
            names, types, dimension = self._list(operands), self._types(operands), f"dimension = {step.axis} : i64"
            return _quoted(SOFTMAX_OP, names, [dimension], types, result_type, _dictionary(attributes))
        ins, outs = (f"{self._name(value)} : {self._type(value)}" for value in operands)
        clauses = f"dimension({step.axis}) ins({ins}) outs({outs}) -> {result_type}"
        return " ".join(filter(None, [SOFTMAX_OP, _dictionary(attributes), clauses]))

    def _helper(self, name: str, operands: Sequence[Value], result: Value, custom: str, *properties: str) -> str:
        """An op with one result and no region. `custom` follows its name in the custom form."""
        if not self._is_quoted:
            return name + custom
        return _quoted(name, self._list(operands), properties, self._types(operands), self._type(result))

    def _reshape(self, name: str, step: ReshapeStep) -> str:
        result, source, groups, sizes = step
        grouping = str([list(group) for group in groups])
        types = f" : {self._type(source)} into {self._type(result)}"
        head, reassociation = f" {self._name(source)} {grouping}", f"reassociation = {grouping}"
        if step.collapses:
            return self._helper(name, (source,), result, head + types, reassociation)
        dynamic = iter(sizes)
        extents = [self._name(next(dynamic)) if extent is None else str(extent) for extent in result.type.shape]
        static = _dense_array(DYNAMIC_EXTENT if extent is None else extent for extent in result.type.shape)
        custom = f"{head} output_shape [{', '.join(extents)}]{types}"
        properties = (reassociation, f"static_output_shape = {static}")
        return self._helper(name, (source, *sizes), result, custom, *properties)

    def _maps(self, maps: Iterable[AffineMap]) -> str:
        return f"indexing_maps = [{', '.join(self._spellings.get(each) or str(each) for each in maps)}]"

    def _result_types(self, call: Call) -> str:
        tensors = [output for output in call.outputs if output.type.kind == "tensor"]
        return self._types(tensors) if len(tensors) == 1 else f"({self._types(tensors)})"

    def _custom_call(self, call: Call, attributes: Sequence[str]) -> str:
        entry = call.op
        parts = [call.name]
        if entry.form == "generic":
            iterators = ", ".join(f'"{kind}"' for kind in call.iterators)
            parts.append(f"{{{self._maps(call.maps or ())}, iterator_types = [{iterators}]}}")
        else:
            if call.kind:
                is_short = self._release in QUIRKS["short kind"]
                parts.append(f"<{call.kind}>" if is_short else f"kind=#linalg.elementwise_kind<{call.kind}>")
            if call.maps is not None and (entry.name != "elementwise" or call.maps != default_maps(call)):
                parts.append(self._maps(call.maps))
            if entry.has_segments:
                parts.append(_dictionary([*_options(call), *attributes]))
        for keyword, values in (("ins", call.inputs), ("outs", call.outputs)):
            if values:
                parts.append(f"{keyword}({self._list(values)} : {self._types(values)})")
        if entry.list_attribute:
            parts += [f"{entry.list_attribute} = {list(call.axes)}", _dictionary(attributes)]
        elif entry.form == "generic" and attributes:
            parts.append(f"attrs = {_dictionary(attributes)}")
        if call.body:
            parts.append(self._region(call.body, len(call.inputs), has_label=entry.form == "generic"))
        if entry.has_segments and call.outputs[0].type.kind == "tensor":
            parts.append(f"-> {self._result_types(call)}")
        return " ".join(filter(None, parts))

    def _quoted_call(self, call: Call, attributes: Sequence[str]) -> str:
        entry, op = call.op, expand(call, self._release)
        properties = _options(call)
        if entry.takes_maps(self._release):
            properties.append(self._maps(op.maps))
        if entry.form == "generic":
            iterators = ", ".join(f"#linalg.iterator_type<{kind}>" for kind in op.iterators)
            properties.append(f"iterator_types = [{iterators}]")
        if call.kind:
            properties.append(f"kind = #linalg.elementwise_kind<{call.kind}>")
        if entry.has_segments:
            properties.append(f"operandSegmentSizes = array<i32: {len(call.inputs)}, {len(call.outputs)}>")
        else:
            properties.append(f"{entry.list_attribute} = {_dense_array(call.axes)}")
        operands = call.inputs + call.outputs
        region = f"({self._region(op.payload, len(call.inputs), has_label=True)}) {_dictionary(attributes)}".rstrip()
        names, types = self._list(operands), self._types(operands)
        return _quoted(call.name, names, sorted(properties), types, self._result_types(call), region)

    def _region(self, payload: Payload, input_count: int, *, has_label: bool) -> str:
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
                names[node] = self._name(node.value)
            else:
                names[node] = f"{LOCAL_PREFIX}_{len(lines)}"
                lines.append(f"{names[node]} = {self._scalar(node, [names[arg] for arg in node.args])}")
        yielded = ", ".join(names[result] for result in payload.yields)
        types = ", ".join(result.type for result in payload.yields)
        if self._is_quoted:
            lines.append(_quoted("linalg.yield", yielded, (), types, "()"))
        else:
            lines.append(f"linalg.yield {yielded} : {types}")
        head = f"{{\n^bb0({arguments}):" if has_label else f"({arguments}) {{"
        return head + "".join(f"\n  {line}" for line in lines) + "\n}"

    def _scalar(self, node: Expr, args: Sequence[str]) -> str:
        name, custom, properties = spell_scalar(node, args)
        if self._is_quoted:
            return _quoted(name, ", ".join(args), properties, ", ".join(arg.type for arg in node.args), node.type)
        return f"{name} {custom}"


def _options(call: Call) -> list[str]:
    """The attributes for the cast, the dilations and the strides of a call."""
    options = ["cast = #linalg.type_fn<cast_unsigned>"] if call.unsigned else []
    for name, factors in (("dilations", call.dilations), ("strides", call.strides)):
        if factors:
            elements = factors[0] if len(set(factors)) == 1 else list(factors)
            options.append(f"{name} = dense<{elements}> : tensor<{len(factors)}xi64>")
    return options


def _dictionary(entries: Sequence[str]) -> str:
    return f"{{{', '.join(entries)}}}" if entries else ""


def _dense_array(numbers: Iterable[int]) -> str:
    listed = ", ".join(map(str, numbers))
    return f"array<i64: {listed}>" if listed else "array<i64>"


def _quoted(name: str, operands: str, properties: Sequence[str], types: str, results: str, region: str = "") -> str:
    """An op in the generic op form."""
    parts = [f'"{name}"({operands})', f"<{_dictionary(properties)}>" if properties else "", region]
    return f"{' '.join(filter(None, parts))} : ({types}) -> {results}"
