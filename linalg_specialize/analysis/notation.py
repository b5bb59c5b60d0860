"""An op as one line of index notation."""

from __future__ import annotations

from ..ir.payload import LOOP_INDEX, Expr, walk
from ..ir.structured import Operand, StructuredOp
from .patterns import accumulated

INFIX = {
    **dict.fromkeys(("arith.addf", "arith.addi", "complex.add"), "+"),
    **dict.fromkeys(("arith.subf", "arith.subi", "complex.sub"), "-"),
    **dict.fromkeys(("arith.mulf", "arith.muli", "complex.mul"), "*"),
    **dict.fromkeys(("arith.divf", "complex.div"), "/"),
}
# Shared subexpressions can double the text at every step, so a longer one is shown by its name.
_LONGEST_TERM = 400


def element(operand: Operand) -> str:
    """The element that an iteration reads or writes, such as `%A[d0, d2]`."""
    name = operand.value.name
    return name if operand.value.type.kind == "scalar" else f"{name}[{operand.map.spelled()}]"


def formula(op: StructuredOp) -> str:
    """What an op computes, such as `%C[d0, d1] += %A[d0, d2] * %B[d2, d1]`."""
    if op.payload.unreadable:
        function = "softmax" if op.payload.unreadable.code == "softmax" else "opaque"
        return f"{', '.join(map(element, op.outs))} = {function}({', '.join(map(element, op.ins))})"
    texts: dict[Expr, str] = {}
    for node in walk(op.yields):
        text = _term(op, node, texts)
        texts[node] = text if len(text) <= _LONGEST_TERM else node.label or "..."
    statements = []
    for position, (output, result) in enumerate(zip(op.outs, op.yields)):
        term = accumulated(result, position) if INFIX.get(result.op) == "+" else None
        statements.append(f"{element(output)} {'+=' if term else '='} {texts[term or result]}")
    return "; ".join(statements)


def _term(op: StructuredOp, node: Expr, texts: dict[Expr, str]) -> str:
    if operand := op.operand_of(node):
        return element(operand)
    if node.literal:
        return node.literal.text.partition(" : ")[0]
    if node.op == LOOP_INDEX:
        return f"d{node.position}"
    if node.op in INFIX:
        return f" {INFIX[node.op]} ".join(f"({texts[arg]})" if arg.op in INFIX else texts[arg] for arg in node.args)
    name = node.op.partition(".")[2] + (f"<{node.detail}>" if node.detail else "")
    return f"{name}({', '.join(texts[arg] for arg in node.args)})"
