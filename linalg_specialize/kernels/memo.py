"""Reads the known ops of a file, and parses those that look alike only once."""

from __future__ import annotations

from collections.abc import Hashable, Sequence

from ..catalog.ops import OPS
from ..ir.payload import Value
from ..ir.reason import Refusal
from ..ops.known import KNOWN_OPS
from ..ops.linalg import Linalg
from ..syntax.aliases import Aliases
from ..syntax.attributes import Attributes
from ..syntax.linalg_reader import OpReader
from ..syntax.op_syntax import OpSyntax
from ..syntax.parser import parse_span
from ..syntax.source import Malformed, Source, decode
from ..syntax.tree import Tree, fail, node, nodes, op_of
from ..syntax.uses import Uses, local_names, split_use
from .kernel import Kernel, LinalgKernel, Style
from .meaning import meaning_of
from .op_text import Anonymizer, Key, Words, name_tokens, without_trivia
from .patterns import is_general, make_holes, without_extents

# Past this many bytes of op text the memo starts anew, which bounds memory.
CAPACITY = 2**19
_PATTERNS_KEPT = 64  # even then, as they may have seen few of those bytes


class Kernels:
    """Each op is given as its name, and the span from its results to its end."""

    def __init__(self, source: Source, aliases: Aliases, release: int) -> None:
        self.source = source
        self.aliases = aliases
        self.attributes = Attributes(source, aliases)
        self._release = release
        self._by_key: dict[Hashable, tuple[Kernel, Words]] = {}
        self._by_pattern: dict[Hashable, Kernel] = {}
        self._size = 0
        self._anonymizer = Anonymizer(aliases)

    def read(self, name: bytes, start: int, end: int) -> tuple[Kernel, list[bytes], Words, Words]:
        """The kernel, the values in the op's text, its aliases followed by the extents for the holes, and those alone.

        Raises `Malformed` for a structured op that cannot be read. Any other then gets a kernel with no step.
        """
        text = without_trivia(self.source, start, end)
        if self._anonymizer.size > CAPACITY:
            self._anonymizer = Anonymizer(self.aliases)
        key, values, aliases = self._anonymizer.take_apart(text, start)
        known = self._by_key.get(key) or self._by_key.get((key, *values, *aliases))
        kernel, extents = known or self._new_kernel(name, (start, end), text, key, [*values, *aliases])
        return kernel, values, aliases + extents, extents

    def read_unshared(self, name: bytes, start: int, end: int) -> LinalgKernel:
        """A structured op's kernel, in that op's own names and extents."""
        uses = name_tokens(without_trivia(self.source, start, end))
        return self._parsed_linalg(name, (start, end), uses, [name for name, _ in uses])

    def syntax(self, start: int, end: int) -> OpSyntax:
        return OpSyntax(self.attributes, self._tree((start, end)))

    def _new_kernel(
        self, name: bytes, span: tuple[int, int], text: bytes, key: Key, names: list[bytes]
    ) -> tuple[Kernel, Words]:
        if self._size > CAPACITY:
            self._by_key, self._size = {}, 0
            self._by_pattern = dict(list(self._by_pattern.items())[-_PATTERNS_KEPT:])
        self._size += len(text)
        ranks, equal_extents, extents = without_extents(key[0])
        pattern = (ranks, equal_extents, *key[1:])
        if kernel := self._by_pattern.get(pattern):
            return self._by_key.setdefault(key, (kernel, extents))
        uses = name_tokens(text)
        parsed = self._parsed_linalg if KNOWN_OPS[name] is Linalg else self._parsed
        kernel = parsed(name, span, uses, names)
        # A name within a string is part of that string, so such an op shares its kernel only with its exact copies.
        if len(uses) != len(names):
            return self._by_key.setdefault((key, *names), (kernel, ()))
        if isinstance(kernel, LinalgKernel) and is_general(kernel, extents):
            make_holes(kernel, extents)
            self._by_pattern[pattern] = kernel
            return self._by_key.setdefault(key, (kernel, extents))
        return self._by_key.setdefault(key, (kernel, ()))

    def _tree(self, span: tuple[int, int]) -> Tree:
        operation = parse_span(self.source, *span, "operation")
        assert isinstance(operation, Tree)
        return operation

    def _parsed(
        self, name: bytes, span: tuple[int, int], uses: list[tuple[bytes, bytes]], names: list[bytes]
    ) -> Kernel:
        try:
            op = self.syntax(*span)
            op.require_stated_once(KNOWN_OPS[name].inherent)
            step = KNOWN_OPS[name].read(op)
            is_well_typed = step.is_well_typed()
        except Malformed as problem:
            return unread(problem.message)
        except Refusal as refusal:
            return unread(refusal.reason.message)
        if not is_well_typed or any(len(op.uses.values_of(use)) > 1 for use in op.written_uses):
            return unread("the tool does not follow it on these types")
        style = Style(names, op.is_quoted, op.carried, {})
        if not step.has_region:
            return Kernel(step.name, step, [op.uses.values_of(use)[0] for use in op.written_uses], style)
        operands = _operands(op.operation, op.uses, step.operands, uses, names)
        kernel = Kernel(step.name, step, list(operands), style)
        kernel.operand_slots = list(operands.values())
        return kernel

    def _parsed_linalg(
        self, name: bytes, span: tuple[int, int], uses: list[tuple[bytes, bytes]], names: list[bytes]
    ) -> LinalgKernel:
        operation = self._tree(span)
        reader = OpReader(self.attributes, OPS[decode(name).removeprefix("linalg.")], operation)
        written = reader.read()
        try:
            meaning = meaning_of(written, self._release)
        except Refusal as refusal:
            raise fail(op_of(operation), f"invalid {written.call.name}: {refusal.reason.message}") from None
        operands = _operands(operation, reader.uses, meaning.op.inputs + meaning.op.outputs, uses, names)
        return LinalgKernel(written, meaning, operands, names)


def unread(problem: str) -> Kernel:
    kernel = Kernel("", None, (), Style([], False, (), {}))
    kernel.problem = problem
    return kernel


def _operands(
    operation: Tree, values: Uses, certain: Sequence[Value], uses: list[tuple[bytes, bytes]], names: list[bytes]
) -> dict[Value, tuple[int, int]]:
    """Each value from outside that an op with a region uses, with its place in `names` and its result number."""
    op = op_of(operation)
    local = local_names(op) - {value.name for value in certain} if isinstance(op, Tree) else set()
    slots = {name: slot for slot, name in reversed(list(enumerate(names)))}
    in_the_op = [use for use in uses if use[0].startswith(b"%")][len(nodes(node(operation, "results"), "result")) :]
    return {
        value: (slots[use], split_use(decode(number))[1])
        for use, number in dict.fromkeys(in_the_op)
        if decode(use) not in local
        for value in values.values_of(decode(use + number))
    }
