"""Reads the known ops that are not structured: constants, scalar ops, sizes, reshapes and linalg.softmax."""

from __future__ import annotations

from typing import NamedTuple

from ..catalog.other_ops import CONSTANT_OP, SOFTMAX_OP
from ..ir.payload import CONSTANT, Expr, Value
from ..ir.types import Type, scalar
from ..steps import (
    FRESH,
    DimStep,
    EmptyStep,
    FlatReshapeStep,
    PlainStep,
    ReshapeStep,
    ScalarStep,
    ShapeStep,
    SoftmaxStep,
)
from .attributes import Attributes
from .payload_reader import PayloadReader
from .source import unquoted
from .tree import (
    Branch,
    Token,
    Tree,
    dictionaries_of,
    fail,
    integer,
    leaves,
    node,
    start_of,
    tokens,
    type_list,
)

_INDEX = scalar("index")
DYNAMIC_EXTENT = -(2**63)  # stands for `?` in an array of extents


class WrittenStep(NamedTuple):
    step: PlainStep
    is_quoted: bool
    carried: tuple[tuple[str, str], ...]  # discardable attributes: the name, and the whole entry's text


class StepReader:
    """Reads one op, in either op form. It raises `Malformed` or a `Refusal` where it cannot."""

    def __init__(self, attributes: Attributes, name: str, operation: Tree) -> None:
        self._attributes = attributes
        self._name = name
        self._operation = operation
        op = operation.children[1]
        if isinstance(op, Token):
            raise fail(op, f"the syntax of {name} is unknown")
        self._op = op
        self._is_quoted = op.rule == "quoted_op"
        entries = [entry for dictionary in dictionaries_of(op) for entry in attributes.entries(dictionary)]
        self._entries = {unquoted(leaves(entry)[0]): entry for entry in entries}

    def read(self) -> WrittenStep:
        step: PlainStep
        if self._name == SOFTMAX_OP:
            step = self._softmax()
        elif self._name == "tensor.empty":
            result, sizes = self._signature([], self._op.children[-1])
            step = EmptyStep(result, tuple(sizes))
        elif self._name == "tensor.from_elements":
            result, sizes = self._signature([], self._op.children[-1])
            step = ShapeStep(result, tuple(sizes))
        elif self._name == "tensor.reshape":
            step = self._flat_reshape()
        elif self._name.endswith(".dim"):
            step = self._dim()
        elif self._name.endswith("_shape"):
            step = self._reshape()
        else:
            step = self._splat() or self._scalar()
        carried = tuple((name, self._attributes.spelling(entry)) for name, entry in self._entries.items())
        return WrittenStep(step, self._is_quoted, carried)

    def _signature(self, operand_types: list[Branch], result_type: Branch | None) -> tuple[Value, list[Value]]:
        """The result and the operands. The types are the custom form's, where any type that is left out is `index`."""
        if self._op.rule in ("quoted_op", "flat_reshape_op"):
            operand_types, results = self._attributes.function_types(self._op)
            if len(results) != 1:
                raise fail(self._op, f"{self._name} has one result")
            result_type = results[0]
        names = [str(token) for token in leaves(self._op) if token.type == "VALUE"]
        types = [self._attributes.type(written) for written in operand_types] + [_INDEX] * len(names)
        result = self._result(self._attributes.type(result_type) if result_type else _INDEX)
        return result, [Value(name, type) for name, type in zip(names, types)]

    def _result(self, type: Type) -> Value:
        return Value(f"%{FRESH}old", type)

    def _take(self, name: str) -> Branch:
        if name not in self._entries:
            raise fail(self._op, f"{self._name} needs the attribute '{name}'")
        return self._entries.pop(name).children[-1]

    def _softmax(self) -> SoftmaxStep:
        operand_types = [*type_list(node(self._op, "ins")), *type_list(node(self._op, "outs"))]
        result_types = type_list(node(self._op, "result_types"))
        result, operands = self._signature(operand_types, result_types[0] if result_types else None)
        if len(operands) != 2:
            raise fail(self._op, f"{SOFTMAX_OP} takes one input and one output")
        if self._is_quoted:
            axis = self._attributes.integer(self._take("dimension"))
        else:
            axis = integer(tokens(self._op, "INT")[0], start_of(self._op))
        return SoftmaxStep(result, operands[0], operands[1], axis)

    def _dim(self) -> DimStep:
        result, operands = self._signature(self._op.children[-1:], None)
        if len(operands) != 2 or operands[0].type.kind == "scalar":
            raise fail(self._op, f"{self._name} takes a ranked operand and an axis")
        return DimStep(result, *operands)

    def _reshape(self) -> ReshapeStep:
        source_type, _, result_type = self._op.children[-3:]  # `source into result`, in the custom form
        result, operands = self._signature([source_type], result_type)
        grouping = self._take("reassociation") if self._is_quoted else self._op.children[2]
        groups = tuple(self._attributes.integers(group) for group in self._attributes.items(grouping))
        expands = "expand" in self._name
        if not operands or (expands and self._output_shape() != result.type.shape):
            raise fail(self._op, f"the operands of {self._name} do not fit its result type")
        step = ReshapeStep(result, operands[0], groups, tuple(operands[1:]))
        if step.collapses == expands:
            raise fail(self._op, f"the ranks do not fit {self._name}")
        return step

    def _flat_reshape(self) -> FlatReshapeStep:
        result, operands = self._signature([], None)
        if len(operands) != 2:
            raise fail(self._op, f"{self._name} takes a tensor and its new shape")
        return FlatReshapeStep(result, *operands)

    def _output_shape(self) -> tuple[int | None, ...]:
        if self._is_quoted:
            extents = self._attributes.integers(self._take("static_output_shape"))
            return tuple(None if extent == DYNAMIC_EXTENT else extent for extent in extents)
        written = tokens(node(self._op, "output_shape"), "VALUE", "INT")
        return tuple(None if token.type == "VALUE" else integer(token, token.start) for token in written)

    def _splat(self) -> ScalarStep | None:
        if self._name != CONSTANT_OP:
            return None
        value = self._attributes.resolve(self._take("value") if self._is_quoted else self._op.children[-1])
        if isinstance(value, Token) or not (constant := self._attributes.splat(value)):
            return None
        typed = node(value, "typed_elements")
        type = self._attributes.type(typed.children[0] if typed else value.children[-1])
        if type.kind != "tensor":
            return None
        return ScalarStep(self._result(type), Expr(CONSTANT, type.element, literal=constant))

    def _scalar(self) -> ScalarStep:
        expr = PayloadReader(self._attributes, 0).read_alone(self._operation)
        if any(each.type.startswith(("tensor<", "memref<")) for each in (expr, *expr.args)):
            raise fail(self._op, f"this {self._name} is on whole tensors")
        return ScalarStep(self._result(scalar(expr.type)), expr)
