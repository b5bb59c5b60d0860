"""Writes the call of an implementation, with the casts or the buffers that its signature needs."""

from __future__ import annotations

from collections.abc import Sequence

from ..catalog.views import strides_of
from ..ir.payload import Value
from ..ir.reason import Refusal
from ..ir.types import Type
from ..output.functions import Dialect, Listing
from .buffers import Buffers, may_hide_gaps
from .implementations import Implementation


class Caller:
    """`dialect` is that of the function that the call stands in."""

    def __init__(self, listing: Listing, implementation: Implementation, symbol: str, dialect: Dialect) -> None:
        self.buffers = Buffers(listing, dialect)
        self._listing = listing
        self._implementation = implementation
        self._symbol = symbol
        self._dialect = dialect._replace(name=implementation.dialect)

    def without_gaps(self, argument: Value, declared: Type, *, is_reshaped: bool = False) -> Value:
        """An argument of the function, or a copy if the kernel or a reshape would trust it to be row-major."""
        if declared.kind == "memref" and may_hide_gaps(argument.type) and (is_reshaped or not _takes_any(declared)):
            return self.buffers.tensor_of(self.buffers.copy_of(argument), "dense")
        return argument

    def call(self, operands: Sequence[Value], result: Type, sizes: Sequence[Value], init: Value | None = None) -> Value:
        """`operands` are in the order of its parameters. A result that has no init has these dynamic `sizes`."""
        implementation = self._implementation
        if implementation.result is None:
            return self._call_on_buffers(operands, result, sizes, init)
        passed = list(map(self._listing.cast, (*operands, *filter(None, [init])), implementation.parameters))
        received = self._listing.value("result", implementation.result)
        self._listing.lines.append(f"{received.name} = {self._dialect.call(self._symbol, passed, [received.type])}")
        return received

    def _call_on_buffers(
        self, operands: Sequence[Value], result: Type, sizes: Sequence[Value], init: Value | None
    ) -> Value:
        """The inputs are only read, and the result is a new buffer that nothing else can see."""
        parameters, place = self._implementation.parameters, self._implementation.result_place
        assert place is not None
        passed = list(map(self._input, operands, parameters[:place] + parameters[place + 1 :]))
        buffer = self.buffers.copy_of(init) if init else self.buffers.new(result, sizes)
        passed.insert(place, self._as_declared(buffer, parameters[place]))
        self._listing.lines.append(self._dialect.call(self._symbol, passed, []))
        self.buffers.end_views()
        return self.buffers.tensor_of(buffer, "result")

    def _input(self, value: Value, declared: Type) -> Value:
        if declared.kind == "scalar":
            return value
        return self._as_declared(self.buffers.view(value, is_row_major=not _takes_any(declared)), declared)

    def _as_declared(self, buffer: Value, declared: Type) -> Value:
        """A cast to a static stride is taken on trust by MLIR, so it is written only where the stride is certain."""
        if declared.layout and any(
            theirs not in (None, own) for own, theirs in zip(strides_of(buffer.type), strides_of(declared))
        ):
            raise Refusal("shape", f"takes {declared}, which a row-major {buffer.type} is not")
        return self.buffers.cast(buffer, declared)


def _takes_any(declared: Type) -> bool:
    """Any buffer has a wholly dynamic layout."""
    return bool(declared.layout) and set(strides_of(declared)) == {None}
