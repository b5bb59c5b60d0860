"""Wraps calls in functions that a driver can read."""

from __future__ import annotations

import re
from collections.abc import Sequence

from linalg_specialize import Value
from linalg_specialize.catalog.entry import Call
from linalg_specialize.catalog.expand import expand
from linalg_specialize.catalog.ops import GENERIC
from linalg_specialize.ir.structured import StructuredOp
from linalg_specialize.printing.calls import custom_call, quoted_call
from linalg_specialize.printing.printer import Printer


def _results(call: Call) -> tuple[Value, ...]:
    tensors = [output.type for output in call.outputs if output.type.kind == "tensor"]
    return tuple(Value(f"%result{position}", type) for position, type in enumerate(tensors))


def _function(name: str, call: Call, op: str) -> str:
    arguments = ", ".join(f"{value.name}: {value.type}" for value in call.inputs + call.outputs)
    results = _results(call)
    types = ", ".join(str(result.type) for result in results)
    returned = f" {', '.join(result.name for result in results)} : {types}" if results else ""
    return f"func.func @{name}({arguments}) -> ({types}) {{\n  {op}\n  return{returned}\n}}\n"


def printed(name: str, call: Call, release: int, *, is_quoted: bool = False, attributes: Sequence[str] = ()) -> str:
    """A function around what the tool's printer makes of a call."""
    results = _results(call)
    operands = list(dict.fromkeys(call.inputs + call.outputs))
    printer = Printer(release, operands, {}, attributes, is_quoted=is_quoted)
    # Not through `LinalgCall`, as MLIR must also be asked about the calls that the tool refuses.
    op = quoted_call(printer, call, expand(call, release)) if is_quoted else custom_call(printer, call)
    op = re.sub(r"%(\d+)", lambda found: operands[int(found[1])].name, op)
    header = f"{', '.join(result.name for result in results)} = " if results else ""
    return _function(name, call, header + op.replace("\n", "\n  "))


def as_generic(op: StructuredOp) -> Call:
    return Call(GENERIC, op.inputs, op.outputs, maps=op.maps, body=op.payload, iterators=op.iterators)


def with_function_attribute(name: str, call: Call) -> str:
    """A function around `elemwise_unary` or `elemwise_binary`, which the printer never writes."""
    family = "unary" if len(call.inputs) == 1 else "binary"
    attributes = [f"fun = #linalg.{family}_fn<{call.kind}>"] if call.kind != call.op.default_kind else []
    return printed(name, call._replace(kind=""), call.op.releases[-1], attributes=attributes)
