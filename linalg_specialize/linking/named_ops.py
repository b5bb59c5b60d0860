"""Replaces a named op by a call of a new tagged function, which calls an implementation."""

from __future__ import annotations

from collections.abc import Hashable, Sequence

from ..composites.composite import NAME, PREFIX
from ..graph.nodes import Block, Op, Variable
from ..graph.symbols import Definition
from ..ir.payload import Value
from ..ir.reason import Reason, Refusal
from ..ops.linalg import Linalg
from ..ops.slices import ExtractSlice
from ..ops.softmax import Softmax
from ..outlining.places import obstacle_to_calls
from ..output.functions import Listing, located
from ..output.layout import indent_step, indentation_at, location_after, newline_of
from ..output.splice import Edit
from ..records import NamedTuple
from ..syntax.skipping import comments_in
from ..syntax.source import decode, encode
from .adapters import Adapter, Carrier, op_adapter
from .buffers import NO_INLINE
from .implementations import Implementation
from .linker import Choice, Linker, dialect_of
from .op_fits import OwnOp, own_op, require_op_fits

_CALL_ATTRIBUTES = frozenset(["callee", "arg_attrs", "res_attrs", "tied_operands"])


class _Wrapper(NamedTuple):
    """The function that stands for an op."""

    symbol: str
    callee: str  # the implementation's symbol


def is_named_op(op: Op) -> bool:
    return op.name.startswith("linalg.") and op.site.form != "generic" and isinstance(op.step, Linalg | Softmax)


class OpLinker:
    """Equal ops of one module share their function."""

    def __init__(self, linker: Linker) -> None:
        self._linker = linker
        self._wrappers: dict[Hashable, _Wrapper | Reason | None] = {}
        self._origins: dict[Variable, Variable] = {}

    def link(self, function: Definition, op: Op) -> str | Reason | None:
        """The implementation's symbol in the module, or why none fits. None if no library has such an op."""
        obstacle, carrier = obstacle_to_calls(op.site.block), self._carrier(function, op)
        key = (function.gap.block, dialect_of(function), op.kernel, op.site.extents, obstacle, carrier)
        if key not in self._wrappers:
            try:
                self._wrappers[key] = self._new_wrapper(function, op, obstacle, carrier)
            except Refusal as refusal:
                self._wrappers[key] = refusal.reason
        if not isinstance(wrapper := self._wrappers[key], _Wrapper):
            return wrapper
        self._linker.edits.append(self._call(function, op, wrapper.symbol))
        return wrapper.callee

    def _carrier(self, function: Definition, op: Op) -> Carrier:
        may_be_in_a_loop = op.site.block.region is not function.body or self._linker.tables.calls_of(function)
        if not may_be_in_a_loop or len(op.results) != 1 or (origin := self._origin(op.results[0])).definer:
            return None
        return "loop" if isinstance(origin.owner, Block) and origin.owner.region is not function.body else "unknown"

    def _origin(self, tensor: Variable) -> Variable:
        """The first tensor that may have its buffer, such as a `tensor.empty` or an argument."""
        chain = [tensor]
        while chain[-1] not in self._origins and (earlier := _predecessor(chain[-1])):
            chain.append(earlier)
        self._origins |= dict.fromkeys(chain, self._origins.get(chain[-1], chain[-1]))
        return self._origins[tensor]

    def _new_wrapper(self, function: Definition, op: Op, obstacle: str | None, carrier: Carrier) -> _Wrapper | None:
        linker, dialect, own = self._linker, dialect_of(function), own_op(op)
        choices = [each for each in linker.choices if self._is_candidate(each, op.name, own)]
        if not choices:
            return None
        types = [each.type for each in own.operands]
        if obstacle or any(type.kind == "memref" or type.layout for type in types):
            raise Refusal("operands", obstacle or "only an op on tensors with no encoding is linked")
        if op.step and op.step.asserts:
            raise Refusal("payload", "its payload asserts, which no implementation would")
        if inherent := _CALL_ATTRIBUTES.intersection(key for key, _ in op.kernel.style.carried):
            raise Refusal("attributes", f"its attribute '{min(inherent)}' would mean something else on a call")
        names = [*(f"%in{place}" for place in range(len(types) - 1)), "%init"]
        arguments = list(map(Value, names, types))

        def adapt(implementation: Implementation, symbol: str) -> Adapter:
            require_op_fits(own, implementation, linker.release)
            listing = Listing(linker.release, names, is_quoted=dialect.is_quoted)
            return op_adapter(listing, arguments, implementation, symbol, dialect, carrier)

        implementation, callee, adapter = linker.best_fit(function, choices, adapt)
        symbol = linker.symbols.fresh(implementation.name.removeprefix("linalg."))
        indent = indent_step(linker.source, op.site.start)
        body = located(adapter.listing.lines, decode(location_after(linker.source, op.site.end)[0]))
        lines = dialect.function(symbol, arguments, adapter.result, _tags(implementation), body, indent)
        linker.append(function, lines)
        return _Wrapper(symbol, callee)

    def _is_candidate(self, choice: Choice, name: str, op: OwnOp) -> bool:
        """An op of another name is one if it fits, as a `linalg.contract` may be a matmul."""
        implementation = choice.implementation
        if not implementation.op or implementation.name == name:
            return implementation.op is not None
        try:
            require_op_fits(op, implementation, self._linker.release)
        except Refusal:
            return False
        return True

    def _call(self, function: Definition, op: Op, symbol: str) -> Edit:
        """It has the op's results and its discardable attributes. The op's comments go above it."""
        site, source = op.site, self._linker.source
        operands = [Value(str(op.variable(each)), each.type.filled(site.extents)) for each in _operands_of(op)]
        kernel = site.own_kernel() if site.kernel and op.kernel.style.carried else op.kernel
        carried = [entry for _, entry in kernel.style.carried]
        call = dialect_of(function).call(symbol, operands, [operands[-1].type], carried)
        next_line = newline_of(source) + (indentation_at(source, site.start) or b"")
        comments = [source.data[start:end] + next_line for start, end in comments_in(source, site.name_start, site.end)]
        results = source.data[site.start : site.name_start]
        return Edit(site.start, site.end, b"".join([*comments, results, encode(call)]))


def _operands_of(op: Op) -> Sequence[Value]:
    """Its inputs and then its inits, as its step has them."""
    assert op.step
    return op.step.op.inputs + op.step.op.outputs if isinstance(op.step, Linalg) else op.step.operands


def _predecessor(tensor: Variable) -> Variable | None:
    """The operand of its definer whose whole buffer it may have."""
    op = tensor.definer
    if not op or not op.step or isinstance(op.step, ExtractSlice):
        return None
    if isinstance(op.step, Linalg | Softmax):
        return op.variable(_operands_of(op)[tensor.number - len(op.results)])
    return next((op.variable(each) for each in reversed(op.step.viewed) if each.type.kind == "tensor"), None)


def _tags(implementation: Implementation) -> dict[str, str]:
    assert implementation.op
    stated = {NAME: f'"{implementation.name}"', **implementation.op.attributes}
    tags = {PREFIX + key: value for key, value in stated.items()}
    return tags | {NO_INLINE: "unit"} if implementation.is_on_buffers else tags
