"""The spelling of one scalar op, in both op forms."""

from __future__ import annotations

from collections.abc import Sequence

from ..ir.payload import CONSTANT, LOOP_INDEX, Expr
from ..ir.reason import Refusal
from ..ir.scalar_ops import FLAG_ATTRIBUTES, PREDICATES, ROUNDING_MODES, SCALAR_OPS, UNIT_FLAGS
from ..ir.types import element_class
from ..records import NamedTuple


class ScalarSpelling(NamedTuple):
    name: str
    custom: str  # what follows the name in the custom form
    properties: list[str]  # of the generic op form


def spell_scalar(node: Expr, operands: Sequence[str]) -> ScalarSpelling:
    return _operation(node, ", ".join(operands)) if operands else _leaf(node)


def _leaf(node: Expr) -> ScalarSpelling:
    if node.op == LOOP_INDEX:
        return ScalarSpelling(LOOP_INDEX, f"{node.position} : index", [f"dim = {node.position} : i64"])
    if node.op != CONSTANT or not node.literal:
        raise Refusal("payload", "a value by itself is no scalar op")
    text = node.literal.text
    if element_class(node.type) == "complex" or text.startswith("["):
        return ScalarSpelling("complex.constant", f"{text} : {node.type}", [f"value = {text}"])
    return ScalarSpelling("arith.constant", text, [f"value = {text}"])


def _flag_property(flag: str) -> str:
    attribute = FLAG_ATTRIBUTES[flag.partition("<")[0]]
    return attribute if flag in UNIT_FLAGS else f"{attribute} = #arith.{flag}"


def _operation(node: Expr, operands: str) -> ScalarSpelling:
    first = node.args[0].type
    types = {
        "cast": f"{first} to {node.type}",
        "compare": first,
        "part": first,
        "mixed": f"{first}, {node.args[-1].type}",
        "select": node.type if first == "i1" else f"{first}, {node.type}",
    }.get(SCALAR_OPS[node.op].signature, node.type)
    properties = list(map(_flag_property, node.flags.split()))
    if node.op in PREDICATES:
        operands = f"{node.detail}, {operands}"
        properties.append(f"predicate = {PREDICATES[node.op].index(node.detail)} : i64")
    elif node.detail:
        operands = f"{operands} {node.detail}"
        properties.append(f"roundingmode = {ROUNDING_MODES.index(node.detail)} : i32")
    return ScalarSpelling(node.op, f"{operands} {node.flags}".rstrip() + f" : {types}", properties)
