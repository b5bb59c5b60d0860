"""Writes the call of an implementation, with the casts or the buffers that its signature needs."""

from __future__ import annotations

from collections.abc import Sequence

from ..catalog.releases import BUFFER_OPS_HAVE_TWO_TYPES, TO_BUFFER
from ..catalog.views import strides_of
from ..ir.payload import Value
from ..ir.reason import Refusal
from ..ir.types import Type
from ..output.functions import Dialect, Listing
from ..printing.printer import quoted
from .implementations import Implementation

# The attribute of a function that calls a kernel on buffers. Inlined, its to_buffer could be merged with an earlier one
# or folded away, and bufferization would then overwrite a tensor that the kernel is yet to read.
NO_INLINE = "no_inline"


class Caller:
    def __init__(self, listing: Listing, implementation: Implementation, symbol: str, *, is_quoted: bool) -> None:
        self._listing = listing
        self._implementation = implementation
        self._symbol = symbol
        self._dialect = Dialect(implementation.dialect, is_quoted)

    def call(self, operands: Sequence[Value], result: Type, sizes: Sequence[Value], init: Value | None = None) -> Value:
        """`operands` are in the order of its parameters, but for the init. The result has these dynamic `sizes`."""
        implementation = self._implementation
        if implementation.result is None:
            return self._call_on_buffers(operands, result, sizes, init)
        passed = list(map(self._listing.cast, (*operands, *filter(None, [init])), implementation.parameters))
        received = self._listing.value("result", implementation.result)
        self._listing.lines.append(f"{received.name} = {self._dialect.call(self._symbol, passed, [received.type])}")
        return received

    def written_to(self, init: Value, result: Value) -> Value:
        """The result in the init's buffer."""
        written = self._listing.value("written", result.type)
        custom = f" {result} in {init} : ({result.type}, {init.type}) -> {result.type}"
        self._add(written, "bufferization.materialize_in_destination", [result, init], custom)
        return written

    def _call_on_buffers(
        self, operands: Sequence[Value], result: Type, sizes: Sequence[Value], init: Value | None
    ) -> Value:
        """The inputs are only read, and the result is a new buffer that nothing else can see."""
        parameters, place = self._implementation.parameters, self._implementation.result_place
        assert place is not None
        passed = list(map(self._input, operands, parameters[:place] + parameters[place + 1 :]))
        buffer = self._listing.value("buffer", result._replace(kind="memref"))
        segments = f"operandSegmentSizes = array<i32: {len(sizes)}, 0>"
        self._add(buffer, "memref.alloc", sizes, f"({', '.join(map(str, sizes))}) : {buffer.type}", segments)
        if init:
            source = self._buffer_of(init, "")
            self._add(None, "memref.copy", [source, buffer], f" {source}, {buffer} : {source.type} to {buffer.type}")
        passed.insert(place, self._as_declared(buffer, parameters[place]))
        self._listing.lines.append(self._dialect.call(self._symbol, passed, []))
        tensor = self._listing.value("result", result)
        custom = f" {buffer} restrict writable : {self._types(buffer, tensor)}"
        self._add(tensor, "bufferization.to_tensor", [buffer], custom, "restrict", "writable")
        return tensor

    def _input(self, value: Value, declared: Type) -> Value:
        """Bufferization copies a tensor whose buffer may not be row-major. Any buffer has a wholly dynamic layout."""
        if declared.kind == "scalar":
            return value
        takes_any = declared.layout and set(strides_of(declared)) == {None}
        return self._as_declared(self._buffer_of(value, declared.layout if takes_any else ""), declared)

    def _buffer_of(self, tensor: Value, layout: str) -> Value:
        buffer = self._listing.value("buffer", tensor.type._replace(kind="memref", layout=layout))
        name = "bufferization.to_buffer" if self._listing.release in TO_BUFFER else "bufferization.to_memref"
        self._add(buffer, name, [tensor], f" {tensor} read_only : {self._types(tensor, buffer)}", "read_only")
        return buffer

    def _types(self, source: Value, result: Value) -> str:
        if self._listing.release in BUFFER_OPS_HAVE_TWO_TYPES:
            return f"{source.type} to {result.type}"
        return str(source.type if source.type.kind == "memref" else result.type)

    def _as_declared(self, buffer: Value, declared: Type) -> Value:
        """A cast to a static stride is taken on trust by MLIR, so it is written only where the stride is certain."""
        if declared.layout and any(
            theirs not in (None, own) for own, theirs in zip(strides_of(buffer.type), strides_of(declared))
        ):
            raise Refusal("shape", f"takes {declared}, which a row-major {buffer.type} is not")
        if buffer.type == declared:
            return buffer
        cast = self._listing.value("cast", declared)
        self._add(cast, "memref.cast", [buffer], f" {buffer} : {buffer.type} to {declared}")
        return cast

    def _add(self, result: Value | None, name: str, operands: Sequence[Value], custom: str, *properties: str) -> None:
        names, types = ", ".join(map(str, operands)), ", ".join(str(each.type) for each in operands)
        text = (
            quoted(name, names, properties, types, str(result.type) if result else "()")
            if self._dialect.is_quoted
            else name + custom
        )
        self._listing.lines.append(f"{result} = {text}" if result else text)
