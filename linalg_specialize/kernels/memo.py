"""Reads the known ops of a file. Networks repeat a few dozen kernels thousands of times, so each is parsed once."""

from __future__ import annotations

from collections.abc import Hashable, Sequence

from ..catalog.ops import OPS
from ..catalog.other_ops import CONSTANT_OP
from ..graph.families import Resizing, can_head_a_family, without_extents
from ..graph.nodes import Op, Site, Variable
from ..ir.constant import Constant
from ..ir.payload import Value
from ..ir.reason import Refusal
from ..limits import MAX_OP_BYTES
from ..proof.legality import require_well_typed
from ..steps import FRESH, StructuredStep, call_with_values
from ..syntax.aliases import Aliases
from ..syntax.attributes import Attributes
from ..syntax.dense import LONGEST_CONSTANT
from ..syntax.linalg_reader import OpReader, WrittenOp
from ..syntax.parser import parse_span
from ..syntax.source import Malformed, Source, decode
from ..syntax.step_reader import StepReader
from ..syntax.tree import Tree, descendants, leaves, nodes
from .kernel import Kernel, LinalgKernel, Model, Style
from .meaning import meaning_of
from .op_text import Anonymizer, Key, name_tokens, renamed, result_number, without_trivia

# Past this many bytes of op text the memo starts anew, which bounds memory.
CAPACITY = 2**19
_CONSTANT = CONSTANT_OP.encode()
_UNREAD = Kernel("", None, (), Style([], False, (), {}))


class Kernels:
    def __init__(self, source: Source, aliases: Aliases, release: int) -> None:
        self.aliases = aliases
        self._source = source
        self.attributes = Attributes(source, aliases)
        self._release = release
        self._by_key: dict[Hashable, Kernel] = {}
        self._families: dict[Hashable, tuple[LinalgKernel, list[bytes]]] = {}
        self._size = 0
        self._anonymizer = Anonymizer(aliases)

    def of(self, op: Op) -> Kernel:
        if op.kernel is None:
            op.kernel = _UNREAD if self._holds_weights(op.site) else self._read(op.site, is_structured=False)[0]
        return op.kernel

    def constant_of(self, variable: Variable) -> Constant | None:
        """The number that a scalar is, or that every element of a tensor is, where that is certain."""
        definer = variable.definer
        if definer is None:
            return None
        if definer.kernel:
            return definer.kernel.constant
        return self.of(definer).constant if definer.site.name == _CONSTANT else None

    def read_linalg(self, site: Site) -> tuple[LinalgKernel, list[bytes]]:
        """The kernel, and the names of the values in the op's text."""
        if site.end - site.start > MAX_OP_BYTES:
            raise Malformed(site.name_start, f"this op is longer than {MAX_OP_BYTES} bytes")
        kernel, values = self._read(site, is_structured=True)
        assert isinstance(kernel, LinalgKernel)
        return kernel, values

    def read_unshared(self, site: Site) -> LinalgKernel:
        """A linalg op's kernel, in that op's own names."""
        return self._parsed_linalg(site, name_tokens(without_trivia(self._source, site.start, site.end)))

    def forget_families(self) -> None:
        self._families = {}

    def _holds_weights(self, site: Site) -> bool:
        is_long = site.end - site.start > LONGEST_CONSTANT
        return is_long or self._source.data.find(b"dense_resource", site.start, site.end) >= 0

    def _read(self, site: Site, *, is_structured: bool) -> tuple[Kernel, list[bytes]]:
        text = without_trivia(self._source, site.start, site.end)
        if self._anonymizer.size > CAPACITY:
            self._anonymizer = Anonymizer(self.aliases)
        key, values, site.aliases = self._anonymizer.take_apart(text, site.start)
        kernel = self._by_key.get(key) or self._by_key.get((key, *values, *site.aliases))
        return kernel or self._new_kernel(site, text, key, is_structured=is_structured), values

    def _new_kernel(self, site: Site, text: bytes, key: Key, *, is_structured: bool) -> Kernel:
        if self._size > CAPACITY:
            self._by_key, self._families, self._size = {}, {}, 0
        self._size += len(text)
        family, extents = without_extents(key)
        if is_structured and family in self._families:
            self._by_key[key] = self._resized(site, *self._families[family], extents)
            return self._by_key[key]
        uses = name_tokens(text)
        kernel = self._parsed_linalg(site, uses) if is_structured else self._parsed_step(site, uses)
        # A name within a string is part of that string, so such an op shares its kernel only with its exact copies.
        if len(uses) != len(site.names):
            self._by_key[(key, *site.names)] = kernel
            return kernel
        self._by_key[key] = kernel
        if isinstance(kernel, LinalgKernel) and kernel.step and can_head_a_family(kernel.written, extents):
            self._families[family] = (kernel, extents)
        return kernel

    def _tree(self, site: Site) -> Tree:
        operation = parse_span(self._source, site.start, site.end, "operation")
        assert isinstance(operation, Tree)
        return operation

    def _parsed_step(self, site: Site, uses: list[tuple[bytes, bytes]]) -> Kernel:
        name = decode(site.name)
        try:
            written = StepReader(self.attributes, name, self._tree(site)).read()
            require_well_typed(written.step)
        except (Malformed, Refusal):
            return _UNREAD
        operands = [decode(use + number) for use, number in uses[1:] if use.startswith(b"%")]
        return Kernel(name, written.step, tuple(operands), Style(site.names, written.is_quoted, written.carried, {}))

    def _parsed_linalg(self, site: Site, uses: list[tuple[bytes, bytes]]) -> LinalgKernel:
        operation = self._tree(site)
        written = self._written(site, operation)
        local_names = _names_defined_within(operation) - {
            value.name for value in written.call.inputs + written.call.outputs
        }
        values = [(name, number) for name, number in uses if name.startswith(b"%")][len(site.packs) :]
        operands = list(dict.fromkeys(use for use in values if decode(use[0]) not in local_names))
        first_slots = {name: slot for slot, name in reversed(list(enumerate(site.names)))}
        slots = [(first_slots[name], result_number(number.strip().removeprefix(b"#"))) for name, number in operands]
        names = tuple(decode(name + number) for name, number in operands)
        return self._linalg_kernel(site, written, names, slots, site.names)

    def _written(self, site: Site, operation: Tree) -> WrittenOp:
        return OpReader(self.attributes, OPS[decode(site.name).removeprefix("linalg.")], operation).read()

    def _resized(self, site: Site, first: LinalgKernel, old: list[bytes], new: list[bytes]) -> LinalgKernel:
        resizing = Resizing(old, new)
        written = first.written._replace(call=call_with_values(first.written.call, resizing))
        kernel = self._linalg_kernel(site, written, first.operands, first.operand_slots, first.style.names)
        kernel.model = Model(first, resizing)
        return kernel

    def _linalg_kernel(
        self,
        site: Site,
        written: WrittenOp,
        operands: tuple[str, ...],
        slots: list[tuple[int, int]],
        names: Sequence[bytes],
    ) -> LinalgKernel:
        try:
            meaning = meaning_of(written, self._release)
        except Refusal as refusal:
            message = renamed(refusal.reason.message, names, site.names)
            raise Malformed(site.name_start, f"invalid {written.call.name}: {message}") from None
        tensors = [output.type for output in meaning.op.outputs if output.type.kind == "tensor"]
        results = tuple(Value(f"%{FRESH}old{position}", type) for position, type in enumerate(tensors))
        step = None if meaning.doubt else StructuredStep(results, meaning.op)
        return LinalgKernel(written, meaning, step, operands, slots, names)


def _names_defined_within(operation: Tree) -> set[str]:
    """The block arguments, and the results of the payload's ops."""
    op = operation.children[1 if nodes(operation, "results") else 0]
    definitions = [each for each in descendants(op) if isinstance(each, Tree) and each.rule in ("argument", "result")]
    return {str(leaves(definition)[0]) for definition in definitions}
