"""Reads an op's region into a payload."""

from __future__ import annotations

import re
from collections.abc import Sequence

from ..ir.constant import Constant, number
from ..ir.payload import CONSTANT, EXTRACT, GATHER, INIT, INPUT, LOOP_INDEX, Expr, Payload, captured, walk
from ..ir.reason import Refusal
from ..ir.scalar_ops import CONSTANT_OPS, OTHER_PURE_OPS, SCALAR_OPS
from ..ir.types import complex_part, scalar, types_differ
from ..limits import MAX_PAYLOAD_OPS
from .affine_apply import affine_result
from .attributes import Attributes
from .dense import holds_weights
from .scalar_options import read_options, unknown_attribute
from .source import encode, unquoted
from .tree import (
    Branch,
    Token,
    Tree,
    dictionaries_of,
    fail,
    kind_of,
    leaves,
    node,
    nodes,
    tokens,
    type_list,
)
from .uses import Uses, split_use

_YIELD = "linalg.yield"
_ASSERT = "cf.assert"
_APPLY = "affine.apply"
_KNOWN_OPS = frozenset({_ASSERT, LOOP_INDEX, EXTRACT, *CONSTANT_OPS, *SCALAR_OPS, *OTHER_PURE_OPS})


class PayloadReader:
    """Reads one region. An op that the tool cannot follow makes it unreadable, unless that op is pure and dead."""

    def __init__(self, attributes: Attributes, uses: Uses, input_count: int, terminator: str = _YIELD) -> None:
        self._terminator = terminator
        self._checks: list[Expr] = []
        self._beyond_rules: dict[Expr, str] = {}  # the nodes that only proofs follow, and their ops
        self._attributes = attributes
        self._uses = uses
        self._input_count = input_count
        self._values: dict[str, Expr] = {}
        self._captures: dict[str, Expr] = {}
        self._flags: list[str] = []
        self._unfollowed: dict[str, str] = {}  # the results of pure ops that the tool cannot follow, and those ops
        self._unfollowed_uses: set[Expr] = set()
        self.scalar_ops: dict[str, set[str]] = {}  # those that were read, with the attributes that they were given

    def read(self, region: Tree, arguments: Tree | None = None) -> Payload:
        blocks = nodes(region, "block")
        if len(blocks) + bool(nodes(region, "operation")) > 1:
            raise fail(blocks[-1], "the region of a linalg op has only one block")
        block = blocks[0] if blocks else region
        types = []
        written = nodes(arguments, "argument") or nodes(node(block, "arguments"), "argument")
        for position, argument in enumerate(written):
            name = tokens(argument, "VALUE")[0]
            types.append(self._element(argument.children[2]))
            self._define(name, self._argument(position, types[-1], str(name)))
        ops = nodes(block, "operation")
        if len(ops) > MAX_PAYLOAD_OPS:
            raise fail(region, f"this payload has more than {MAX_PAYLOAD_OPS} ops")
        try:
            if numbered := [name for name in self._values if "#" in name]:
                raise Refusal("opaque-op", f"the block argument {numbered[0]} has a result number")
            for operation in ops:
                if (yields := self._operation(operation)) is not None:
                    if operation is not ops[-1]:
                        raise fail(operation, "linalg.yield must be the last op of its region")
                    return self._payload(tuple(types), yields)
        except Refusal as refusal:
            return Payload(tuple(types), (), refusal.reason)
        raise fail(region.children[-1], "expected linalg.yield at the end of the region")

    def read_short(self, body: Tree, types: Sequence[str], *, accumulates: bool) -> Payload:
        """Reads `{ arith.subf }`: one op on the inputs in order or, in a reduction, on the accumulator first."""
        name = str(body.children[1])
        args = [self._argument(position, element, "") for position, element in enumerate(types)]
        args = [args[-1], *args[:-1]] if accumulates else args[:-1]
        try:
            if name not in SCALAR_OPS:
                raise _opaque(name)
            if len(args) != SCALAR_OPS[name].arity:
                raise fail(body, f"{name} takes {SCALAR_OPS[name].arity} operand(s), not {len(args)}")
            result = self._scalar(name, types[-1], args, body, label="")
        except Refusal as refusal:
            return Payload(tuple(types), (), refusal.reason)
        return Payload(tuple(types), (result,), flags=tuple(self._flags))

    def read_alone(self, operation: Tree) -> Expr:
        """One scalar op with a result, outside any payload."""
        self._operation(operation)
        if not self._values:
            raise fail(operation, "this is no scalar op that the tool can follow")
        return next(iter(self._values.values()))

    def _argument(self, position: int, element: str, label: str) -> Expr:
        if position < self._input_count:
            return Expr(INPUT, element, position=position, label=label)
        return Expr(INIT, element, position=position - self._input_count, label=label)

    def _element(self, branch: Branch) -> str:
        return str(self._attributes.type(branch))

    def _payload(self, types: tuple[str, ...], yields: tuple[Expr, ...]) -> Payload:
        """It is unreadable if what it yields or asserts depends on an op that rules cannot follow."""
        whole = Payload(types, yields, flags=tuple(dict.fromkeys(self._flags)), checks=tuple(self._checks))
        live = walk([*yields, *self._checks]) if self._beyond_rules or self._unfollowed_uses else []
        unfollowed = [each.op for each in live if each in self._unfollowed_uses]
        names = [*unfollowed, *[_ASSERT] * bool(self._checks), *filter(None, map(self._beyond_rules.get, live[::-1]))]
        return Payload(types, (), _opaque(names[0]).reason, followed=None if unfollowed else whole) if names else whole

    def _is_local(self, name: str) -> bool:
        return name in self._values or name in self._unfollowed

    def _require_new(self, name: Token) -> None:
        if self._is_local(name):
            raise fail(name, f"{name} is defined twice")
        if name in self._captures:
            raise fail(name, f"{name} is used before this")

    def _define(self, name: Token, expr: Expr) -> None:
        self._require_new(name)
        self._values[str(name)] = expr

    def _define_unfollowed(self, names: Sequence[Token], op_name: str) -> None:
        for name in names:
            self._require_new(name)
            self._unfollowed[str(name)] = op_name

    def _use(self, name: Token, element: str) -> Expr:
        """The node that a name stands for. A name that the region has not defined is a capture."""
        if op_name := self._unfollowed.get(split_use(name)[0]):
            use = Expr(op_name, element)
            self._unfollowed_uses.add(use)
            return use
        spelling = "".join(name.split())
        found = self._values.get(spelling.removesuffix("#0")) or self._captures.get(name)
        if found is None:
            if spelling.partition("#")[0] in self._values:
                raise fail(name, f"{name} does not exist")
            found = self._captures[str(name)] = captured(self._uses.value(name, scalar(element)))
        if types_differ(found.type, element):
            raise fail(name, f"{name} is used as {element}, but is {found.type}")
        return found

    def _operation(self, operation: Tree) -> tuple[Expr, ...] | None:
        """Records one op, or returns the operands of the yield."""
        results = node(operation, "results")
        op = operation.children[1 if results else 0]
        name = unquoted(leaves(op)[0]) if isinstance(op, Token) else unquoted(_first_token(op))
        if isinstance(op, Token) or (name not in _KNOWN_OPS and name != self._terminator):
            raise _opaque(name)
        if node(op, "regions", "successors"):
            raise fail(op, f"{name} has no regions or successors")
        defined = [tokens(result, "VALUE")[0] for result in nodes(results, "result")]
        label = str(defined[0]) if defined else ""
        if name == _ASSERT:
            self._checks += [self._use(condition, "i1") for condition in _uses_in(op)]
            return None
        reader = {EXTRACT: self._extract, _APPLY: self._applied}.get(name)
        if reader and len(defined) == 1 and (read := reader(op, label)):
            self._define(defined[0], read)
            return None
        if name == EXTRACT or name in OTHER_PURE_OPS:
            self._define_unfollowed(defined, name)
            return None
        args, result_types = self._arguments_and_results(op, name)
        if len(defined) > len(result_types):
            raise fail(operation, f"{name} has {len(result_types)} result(s), not {len(defined)}")
        if name == self._terminator:
            _require_no_more(name, self._named_entries(op))
            return args
        if name in SCALAR_OPS:
            expr = self._scalar(name, result_types[0], args, op, label)
        else:
            expr = self._leaf(name, result_types[0], op, label)
        if defined:
            self._define(defined[0], expr)
        return None

    def _arguments_and_results(self, op: Tree, name: str) -> tuple[tuple[Expr, ...], list[str]]:
        """The nodes that an op uses, and the types of its results."""
        operand_types, result_types = self._signature(op, name)
        names = tokens(node(op, "values"), "VALUE")
        if name == self._terminator:
            arity, result_count = len(operand_types), 0
        else:
            arity, result_count = SCALAR_OPS[name].arity if name in SCALAR_OPS else 0, 1
        if len(names) != arity or len(operand_types) != arity or len(result_types) != result_count:
            raise fail(op, f"{name} has the wrong number of operands, types or results")
        return tuple(map(self._use, names, operand_types)), result_types

    def _extract(self, op: Tree, label: str) -> Expr | None:
        """The node for an element of a tensor from outside. It is a leaf if each index is a loop."""
        names = _uses_in(op)
        types = self._attributes.function_types(op)[0] if op.rule == "quoted_op" else [op.children[-1]]
        if not names or not types or self._named_entries(op):
            return None
        tensor = self._uses.value(names[0], self._attributes.type(types[0]))
        if tensor.type.kind != "tensor" or self._is_local(split_use(tensor.name)[0]):
            return None
        indices = [self._use(name, "index") for name in names[1:]]
        if len(indices) != tensor.type.rank:
            return None
        if any(index.op != LOOP_INDEX for index in indices):
            gather = Expr(GATHER, tensor.type.element, indices, value=tensor, label=label)
            self._beyond_rules[gather] = EXTRACT
            return gather
        loops = tuple(index.position for index in indices)
        return Expr(EXTRACT, tensor.type.element, value=tensor, loops=loops, label=label)

    def _applied(self, op: Tree, label: str) -> Expr | None:
        """`affine.apply`, as the arithmetic of its map."""
        entries = self._named_entries(op)
        written = entries.pop("map", None) if op.rule == "quoted_op" else op.children[1]
        if written is None or entries:
            return None
        operands = [self._use(name, "index") for name in _uses_in(op)]
        result = affine_result(self._attributes.expect(written, "affine_map", "an affine map"), operands)
        if result:
            result.label, self._beyond_rules[result] = label, _APPLY
        return result

    def _named_entries(self, op: Tree) -> dict[str, Branch]:
        return {name: value for each in dictionaries_of(op) for name, value in self._attributes.named(each).items()}

    def _signature(self, op: Tree, name: str) -> tuple[list[str], list[str]]:
        """The operand types and the result types."""
        if op.rule == "quoted_op":
            operands, results = self._attributes.function_types(op)
            return list(map(self._element, operands)), list(map(self._element, results))
        if name == self._terminator:
            return list(map(self._element, type_list(node(op, "types")))), []
        if name == "arith.constant":
            return [], [self._constant_type(op.children[-1])]
        colon = op.children.index(tokens(op, "COLON")[0])
        first, *second = map(self._element, op.children[colon + 1 :: 2])
        if name not in SCALAR_OPS:
            return [], [first]
        arity, signature = SCALAR_OPS[name]
        match signature, second, bool(tokens(op, "TO")):
            case "same", [], _:
                return [first] * arity, [first]
            case "cast", [result], True:
                return [first], [result]
            case "compare", [], _:
                return [first, first], [_with_i1_elements(first)]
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
        if literal in ("true", "false"):
            return "i1"
        return "f64" if "." in literal else "i64"

    def _leaf(self, name: str, element: str, op: Tree, label: str) -> Expr:
        """The node of a constant or a linalg.index."""
        entries = self._named_entries(op)
        key = "dim" if name == LOOP_INDEX else "value"
        in_custom_form = op.children[-1] if name == "arith.constant" else op.children[1]
        value = entries.pop(key, None) if op.rule == "quoted_op" else in_custom_form
        if value is None:
            raise fail(op, f"{name} needs its '{key}'")
        _require_no_more(name, entries)
        if name == LOOP_INDEX:
            loop = self._attributes.integer(value)
            return Expr(LOOP_INDEX, element, position=loop, label=label)
        literal = self._attributes.literal(value)
        known = number(literal, element) if literal else Constant(self._attributes.canonical(value))
        if holds_weights(encode(known.text)):
            raise _opaque(f"{name} with weights")
        return Expr(CONSTANT, element, literal=known, label=label)

    def _scalar(self, name: str, element: str, args: Sequence[Expr], op: Tree, label: str) -> Expr:
        options = read_options(self._attributes, name, op)
        self._flags += options.flags
        self.scalar_ops.setdefault(name, set()).update(options.attributes)
        return Expr(name, element, args, detail=options.detail, flags=" ".join(options.flags), label=label)


def _uses_in(op: Tree) -> list[Token]:
    return [token for token in leaves(op) if token.type == "VALUE"]


def _first_token(parent: Tree) -> Token:
    first = parent.children[0]
    assert isinstance(first, Token)
    return first


def _with_i1_elements(type: str) -> str:
    """The result type of a comparison: `i1` for a scalar, and `vector<4xi1>` for `vector<4xf32>`."""
    return re.sub(r"^(\w+<(?:[^a-z,>]+x)*|)\w+", r"\1i1", type)


def _opaque(name: str) -> Refusal:
    return Refusal("opaque-op", f"the payload holds {name}, which no named or category op can express")


def _require_no_more(name: str, entries: dict[str, Branch]) -> None:
    if entries:
        raise unknown_attribute(name, next(iter(entries)))
