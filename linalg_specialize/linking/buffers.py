"""Writes the ops between tensors and the buffers of a C kernel, so that no later pass can break their promises."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import dropwhile

from ..catalog.entry import Call
from ..catalog.ops import OPS
from ..catalog.releases import BUFFER_OPS_HAVE_TWO_TYPES, NO_INLINE_IS_HEEDED, TO_BUFFER
from ..ir.payload import Value
from ..ir.types import INDEX, Type
from ..ops.linalg import LinalgCall
from ..output.functions import Dialect, Listing
from ..printing.printer import quoted

# The attribute of a function that calls a kernel on buffers. Inlined, its to_buffer could be merged with an earlier one
# or folded away, and bufferization would then overwrite a tensor that the kernel is yet to read.
NO_INLINE = "no_inline"
_DYNAMIC = -(2**63)  # in a list of static numbers


def may_hide_gaps(tensor: Type) -> bool:
    """Whether a row-major buffer of this shape has a dynamic stride that matters.

    Bufferization takes any stride for such a one. So it passes the first columns of a matrix as row-major, uncopied.
    """
    return None in list(dropwhile(lambda extent: extent == 1, tensor.shape))[1:]


class Buffers:
    """`dialect` is that of the function that these ops stand in."""

    def __init__(self, listing: Listing, dialect: Dialect) -> None:
        self._listing = listing
        self._is_quoted = dialect.is_quoted
        self._may_be_inlined = dialect.name != "func" or listing.release not in NO_INLINE_IS_HEEDED
        self._viewed: dict[Value, None] = {}

    def view(self, tensor: Value, *, is_row_major: bool) -> Value:
        """Its buffer, to be read only. Bufferization copies one that is not row-major, unless it hides gaps."""
        layout = "" if is_row_major else f"strided<[{', '.join('?' * tensor.type.rank)}], offset: ?>"
        buffer = self._listing.value("buffer", tensor.type._replace(kind="memref", layout=layout))
        name = "bufferization.to_buffer" if self._listing.release in TO_BUFFER else "bufferization.to_memref"
        self._add(buffer, name, [tensor], f" {tensor} read_only : {self._types(tensor, buffer)}", "read_only")
        self._viewed[tensor] = None
        return buffer

    def new(self, tensor: Type, sizes: Sequence[Value]) -> Value:
        buffer = self._listing.value("buffer", tensor._replace(kind="memref"))
        segments = f"operandSegmentSizes = array<i32: {len(sizes)}, 0>"
        self._add(buffer, "memref.alloc", sizes, f"({', '.join(map(str, sizes))}) : {buffer.type}", segments)
        return buffer

    def copy_of(self, tensor: Value) -> Value:
        """A new row-major buffer. A memref.copy would be one memcpy, which takes hidden gaps for elements."""
        listing, shape = self._listing, tensor.type.shape
        buffer = self.new(tensor.type, [listing.extent(tensor, at) for at, size in enumerate(shape) if size is None])
        if may_hide_gaps(tensor.type):
            listing.add_effect(self._linalg_copy(self.view(tensor, is_row_major=False), buffer))
        else:
            source = self.view(tensor, is_row_major=True)
            self._add(None, "memref.copy", [source, buffer], f" {source}, {buffer} : {source.type} to {buffer.type}")
        return buffer

    def cast(self, buffer: Value, type: Type) -> Value:
        if buffer.type == type:
            return buffer
        cast = self._listing.value("cast", type)
        self._add(cast, "memref.cast", [buffer], f" {buffer} : {buffer.type} to {type}")
        return cast

    def tensor_of(self, buffer: Value, stem: str) -> Value:
        """Of a new buffer, which nothing else may use afterwards."""
        tensor = self._listing.value(stem, buffer.type._replace(kind="tensor"))
        custom = f" {buffer} restrict writable : {self._types(buffer, tensor)}"
        self._add(tensor, "bufferization.to_tensor", [buffer], custom, "restrict", "writable")
        return tensor

    def written_to(self, init: Value, result: Value) -> Value:
        """The result in the init's buffer, unless that is still read."""
        copy = self._linalg_copy(result, init)
        copy.results = (self._listing.value("written", result.type),)
        return self._listing.add(copy)

    def end_views(self) -> None:
        """Where `no_inline` is not heeded, a copy of no elements tells bufferization that each is read until here."""
        for tensor in self._viewed if self._may_be_inlined else ():
            sink = self.new(tensor.type._replace(shape=(0,) * tensor.type.rank), ())
            source = self._empty_slice(tensor, sink) if tensor.type.rank else tensor
            custom = f" {source} in writable {sink} : ({source.type}, {sink.type}) -> ()"
            self._add(None, "bufferization.materialize_in_destination", [source, sink], custom, "writable")

    def _empty_slice(self, tensor: Value, sink: Value) -> Value:
        """Its strides mean nothing. They are the sink's address, so that CSE cannot merge it with an earlier one."""
        address, rank = self._listing.value("address", INDEX), tensor.type.rank
        self._add(address, "memref.extract_aligned_pointer_as_index", [sink], f" {sink} : {sink.type} -> index")
        nothing = self._listing.value("nothing", sink.type._replace(kind="tensor"))
        zeros, addresses, slots = (", ".join([str(each)] * rank) for each in (0, address, _DYNAMIC))
        self._add(
            nothing,
            "tensor.extract_slice",
            [tensor, *[address] * rank],
            f" {tensor}[{zeros}] [{zeros}] [{addresses}] : {tensor.type} to {nothing.type}",
            f"operandSegmentSizes = array<i32: 1, 0, 0, {rank}>",
            *(f"static_{key} = array<i64: {zeros}>" for key in ("offsets", "sizes")),
            f"static_strides = array<i64: {slots}>",
        )
        return nothing

    def _linalg_copy(self, source: Value, destination: Value) -> LinalgCall:
        return LinalgCall(Call(OPS["copy"], (source,), (destination,)), self._listing.release)

    def _types(self, source: Value, result: Value) -> str:
        if self._listing.release in BUFFER_OPS_HAVE_TWO_TYPES:
            return f"{source.type} to {result.type}"
        return str(source.type if source.type.kind == "memref" else result.type)

    def _add(self, result: Value | None, name: str, operands: Sequence[Value], custom: str, *properties: str) -> None:
        names, types = ", ".join(map(str, operands)), ", ".join(str(each.type) for each in operands)
        returned = str(result.type) if result else "()"
        text = quoted(name, names, properties, types, returned) if self._is_quoted else name + custom
        self._listing.lines.append(f"{result} = {text}" if result else text)
