"""Reads an op's region into a payload."""

from __future__ import annotations

import re
from collections.abc import Sequence

from ..ir.constant import Constant, number
from ..ir.payload import CONSTANT, INIT, INPUT, LOOP_INDEX, Expr, Payload, Value, captured
from ..ir.reason import Refusal
from ..ir.scalar_ops import FLAG_ATTRIBUTES, PREDICATES, ROUNDING_MODES, SCALAR_OPS
from ..ir.types import complex_part, scalar, types_differ
from ..limits import MAX_PAYLOAD_OPS
from .attributes import Attributes
from .tree import (
    Branch,
    Node,
    Token,
    fail,
    integer,
    kind_of,
    leaves,
    node,
    nodes,
    start_of,
    tokens,
    type_list,
    unquoted,
)

_YIELD = "linalg.yield"
_CONSTANTS = ("arith.constant", "complex.constant")
_FLAG_KEYWORDS = {attribute: keyword for keyword, attribute in FLAG_ATTRIBUTES.items()}


class PayloadReader:
    """Reads one region. An op that the tool does not understand makes the whole payload unreadable."""

    def __init__(self, attributes: Attributes, input_count: int) -> None:
        self._attributes = attributes
        self._input_count = input_count
        self._values: dict[str, Expr] = {}
        self._captures: dict[str, Expr] = {}
        self._flags: list[str] = []

    def read(self, region: Node, arguments: Node | None = None) -> Payload:
        blocks = nodes(region, "block")
        if len(blocks) + bool(nodes(region, "operation")) > 1:
            raise fail(blocks[-1], "the region of a linalg op has only one block")
        block = blocks[0] if blocks else region
        types = []
        for position, argument in enumerate(nodes(arguments or node(block, "arguments"), "argument")):
            name = tokens(argument, "VALUE")[0]
            types.append(self._element(argument.children[2]))
            self._define(name, self._argument(position, types[-1], str(name)))
        ops = nodes(block, "operation")
        if len(ops) > MAX_PAYLOAD_OPS:
            raise fail(region, f"this payload has more than {MAX_PAYLOAD_OPS} ops")
        try:
            for operation in ops:
                if (yields := self._operation(operation)) is not None:
                    if operation is not ops[-1]:
                        raise fail(operation, "linalg.yield must be the last op of its region")
                    return Payload(tuple(types), yields, None, tuple(dict.fromkeys(self._flags)))
        except Refusal as refusal:
            return Payload(tuple(types), (), refusal.reason)
        raise fail(region.children[-1], "expected linalg.yield at the end of the region")

    def read_short(self, body: Node, types: Sequence[str], *, accumulates: bool) -> Payload:
        """`{ arith.subf }` applies one op to the inputs in order or, in a reduction, to the accumulator first."""
        name = str(body.children[1])
        args = [self._argument(position, element, "") for position, element in enumerate(types)]
        args = [args[-1], *args[:-1]] if accumulates else args[:-1]
        try:
            if name not in SCALAR_OPS:
                raise _opaque(name)
            if len(args) != SCALAR_OPS[name].arity:
                raise fail(body, f"{name} takes {SCALAR_OPS[name].arity} operand(s), not {len(args)}")
            result = self._scalar(name, types[-1], args, body, self._named_entries(body), "")
        except Refusal as refusal:
            return Payload(tuple(types), (), refusal.reason)
        return Payload(tuple(types), (result,), None, tuple(self._flags))

    def _argument(self, position: int, element: str, label: str) -> Expr:
        if position < self._input_count:
            return Expr(INPUT, element, position=position, label=label)
        return Expr(INIT, element, position=position - self._input_count, label=label)

    def _element(self, branch: Branch) -> str:
        return str(self._attributes.type(branch))

    def _define(self, name: Token, expr: Expr) -> None:
        if name in self._values or name in self._captures:
            raise fail(name, f"{name} is defined twice" if name in self._values else f"{name} is used before this")
        self._values[str(name)] = expr

    def _use(self, name: Token, element: str) -> Expr:
        spelling = "".join(name.split())
        found = self._values.get(spelling.removesuffix("#0")) or self._captures.get(name)
        if found is None:
            if spelling.partition("#")[0] in self._values:
                raise fail(name, f"{name} does not exist")
            found = self._captures[str(name)] = captured(Value(str(name), scalar(element)))
        if types_differ(found.type, element):
            raise fail(name, f"{name} is used as {element}, but is {found.type}")
        return found

    def _operation(self, operation: Node) -> tuple[Expr, ...] | None:
        """Records one op, or returns the operands of the yield."""
        results = node(operation, "results")
        op = operation.children[1 if results else 0]
        name = unquoted(leaves(op)[0]) if isinstance(op, Token) else unquoted(_first_token(op))
        if isinstance(op, Token) or (name not in SCALAR_OPS and name not in (_YIELD, LOOP_INDEX, *_CONSTANTS)):
            raise _opaque(name)
        if node(op, "regions", "successors"):
            raise fail(op, f"{name} has no regions or successors")
        entries = self._named_entries(op)
        operand_types, result_types = self._signature(op, name)
        names = tokens(node(op, "values"), "VALUE")
        arity = len(operand_types) if name == _YIELD else SCALAR_OPS[name].arity if name in SCALAR_OPS else 0
        if len(names) != arity or len(operand_types) != arity or len(result_types) != (name != _YIELD):
            raise fail(op, f"{name} has the wrong number of operands, types or results")
        args = tuple(map(self._use, names, operand_types))
        defined = [tokens(result, "VALUE")[0] for result in nodes(results, "result")]
        if len(defined) > len(result_types):
            raise fail(operation, f"{name} has {len(result_types)} result(s), not {len(defined)}")
        label = str(defined[0]) if defined else ""
        if name == _YIELD:
            _require_no_more(name, entries)
            return args
        if name in SCALAR_OPS:
            expr = self._scalar(name, result_types[0], args, op, entries, label)
        else:
            expr = self._leaf(name, result_types[0], op, entries, label)
        if defined:
            self._define(defined[0], expr)
        return None

    def _named_entries(self, op: Node) -> dict[str, Branch]:
        holders = [*nodes(op, "dictionary"), *(properties.children[1] for properties in nodes(op, "properties"))]
        entries = [entry for holder in holders for entry in self._attributes.entries(holder)]
        return {unquoted(_first_token(entry)): entry.children[-1] for entry in entries}

    def _signature(self, op: Node, name: str) -> tuple[list[str], list[str]]:
        """The operand types and the result types."""
        if op.rule == "quoted_op":
            function = self._attributes.expect(op.children[-1], "function_type", "a function type")
            operands, results = (type_list(side) for side in nodes(function, "type_group", "result_types"))
            return list(map(self._element, operands)), list(map(self._element, results))
        if name == _YIELD:
            return list(map(self._element, type_list(node(op, "types")))), []
        if name == "arith.constant":
            return [], [self._constant_type(op.children[-1])]
        first, *second = map(self._element, op.children[op.children.index(tokens(op, "COLON")[0]) + 1 :: 2])
        if name not in SCALAR_OPS:
            return [], [first]
        arity, signature = SCALAR_OPS[name]
        match signature, second, bool(tokens(op, "TO")):
            case "same", [], _:
                return [first] * arity, [first]
            case "cast", [result], True:
                return [first], [result]
            case "compare", [], _:
                return [first, first], [re.sub(r"^(\w+<(?:[^a-z,>]+x)*|)\w+", r"\1i1", first)]
            case "select", [], _:
                return ["i1", first, first], [first]
            case "select", [result], False:
                return [first, result, result], [result]
            case "mixed", [exponent], False:
                return [first, exponent], [first]
            case "part", [], _:
                return [first], [complex_part(first)]
            case "create", [], _:
                return [complex_part(first)] * 2, [first]
        raise fail(op, f"{name} has the wrong types after its colon")

    def _constant_type(self, value: Branch) -> str:
        found = self._attributes.resolve(value)
        literal = self._attributes.literal(found)
        if not isinstance(found, Token) and tokens(found, "COLON") and kind_of(found.children[-2]) == "COLON":
            return self._element(found.children[-1])
        if literal is None:
            raise _opaque("arith.constant of this kind")
        return "i1" if literal in ("true", "false") else "f64" if "." in literal else "i64"

    def _leaf(self, name: str, element: str, op: Node, entries: dict[str, Branch], label: str) -> Expr:
        key = "dim" if name == LOOP_INDEX else "value"
        in_custom_form = op.children[-1] if name == "arith.constant" else op.children[1]
        value = entries.pop(key, None) if op.rule == "quoted_op" else in_custom_form
        if value is None:
            raise fail(op, f"{name} needs its '{key}'")
        _require_no_more(name, entries)
        if name == LOOP_INDEX:
            loop = integer(self._attributes.literal(value) or str(value), start_of(value))
            return Expr(LOOP_INDEX, element, position=loop, label=label)
        literal = self._attributes.literal(value)
        known = number(literal, element) if literal else Constant(self._attributes.canonical(value))
        return Expr(CONSTANT, element, literal=known, label=label)

    def _scalar(
        self, name: str, element: str, args: Sequence[Expr], op: Node, entries: dict[str, Branch], label: str
    ) -> Expr:
        details = [unquoted(_first_token(predicate)) for predicate in nodes(op, "predicate")]
        flags = []
        for modifier in nodes(op, "modifier"):
            keyword, *cases = tokens(modifier, "ID")
            if keyword in FLAG_ATTRIBUTES and cases:
                flags.append(f"{keyword}<{','.join(cases)}>")
            elif keyword in ROUNDING_MODES:
                details.append(str(keyword))
            else:
                entries[str(keyword)] = keyword
        for attribute, keyword_name in _FLAG_KEYWORDS.items():
            if attribute in entries:
                flags.append(f"{keyword_name}<{''.join(self._attributes.keyword(entries.pop(attribute)).split())}>")
        for attribute, choices in (("predicate", PREDICATES.get(name)), ("roundingmode", ROUNDING_MODES)):
            if choices and attribute in entries and self._attributes.literal(entries[attribute]):
                case = self._attributes.integer(entries.pop(attribute))
                details.append(choices[case] if 0 <= case < len(choices) else str(case))
        _require_no_more(name, entries)
        if name in PREDICATES and (len(details) != 1 or details[0] not in PREDICATES[name]):
            raise fail(op, f"{name} needs one of its predicates")
        if name not in PREDICATES and not set(details) <= set(ROUNDING_MODES):
            raise fail(op, f"{name} has no '{details[0]}'")
        flags = [flag for flag in flags if not flag.endswith("<none>")]
        self._flags += flags
        return Expr(name, element, args, detail=" ".join(details), flags=" ".join(flags), label=label)


def _first_token(parent: Node) -> Token:
    first = parent.children[0]
    assert isinstance(first, Token)
    return first


def _opaque(name: str) -> Refusal:
    return Refusal("opaque-op", f"the payload holds {name}, which no named or category op can express")


def _require_no_more(name: str, entries: dict[str, Branch]) -> None:
    if entries:
        raise Refusal("unknown-attribute", f"{name} in the payload carries '{next(iter(entries))}', which may matter")
