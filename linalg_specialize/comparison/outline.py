"""All that must match, in order, between two functions: the unknown ops, and the writes to memrefs.

Known ops on tensors and scalars are left out. They count only through the values that the rest uses.
"""

from __future__ import annotations

import re
from collections.abc import Hashable, Iterable
from typing import Literal, NamedTuple

from ..catalog.other_ops import CONSTANT_OP, PACK_OPS, RETURN_OPS
from ..catalog.packs import pack_name
from ..catalog.releases import RELEASES
from ..graph.builder import uses_in
from ..graph.functions import function_name
from ..graph.nodes import Block, Gap, Op, Region, Site, Variable
from ..graph.rewriter import writes_memory
from ..syntax.skipping import Lexeme, skip_trivia, skip_value
from ..syntax.tokens import BLANK
from .program import Program, plain_name
from .words import next_token, spelled

_EQUALS = re.compile(rb"%b=%b" % (BLANK, BLANK))

Kind = Literal["word", "use", "results", "argument", "write", "enter", "label", "leave"]


class Item(NamedTuple):
    kind: Kind
    offset: int
    text: bytes = b""  # two items match if their kinds and texts do
    subject: Variable | Op | Block | None = None
    may_bind: bool = False  # a use may instead name an argument of the region that follows


class Function(NamedTuple):
    name: str
    gap: Gap
    body: Region


class Outline:
    """That of one function, or of all that is outside functions."""

    def __init__(self, program: Program, function: Function | None = None) -> None:
        self.program = program
        self.entry = (function.body if function else program.file).blocks[0]
        self.items: list[Item] = []
        self.ops: dict[Block, list[Op]] = {}
        self.effects_before: dict[Op, int] = {}
        # A value that no known op defines is known by the item that does, and its place among that item's values.
        self.origins: dict[Variable, tuple[int, int]] = {}
        self.functions: dict[Hashable, Function] = {}
        self.symbols: set[bytes] = set()
        self._regions: list[tuple[Region, int]] = []  # the open ones, each with the item that entered it
        self._block_numbers: dict[tuple[int, bytes], int] = {}
        self._last_uses: dict[bytes, int] = {}
        self._is_returning = False
        self._is_outside_functions = function is None
        self._same_block: dict[Block, Block] = {}
        if function:
            self._read_function(function.body)
        else:
            self._read(program.source.start, program.source.size)

    def _read_function(self, body: Region) -> None:
        start, arguments = body.start + 1, list(body.arguments)
        if entry := self._entry_label(body):
            start = entry.end
            arguments += [variable for _, variable in entry.arguments]
            self._same_block[entry] = body.blocks[0]
        self.origins.update({variable: (-1, position) for position, variable in enumerate(arguments)})
        self._read(start, body.end - 1)

    def _entry_label(self, region: Region) -> Block | None:
        return self.program.labels.get(skip_trivia(self.program.source, region.start + 1))

    def _read(self, offset: int, end: int) -> None:
        program = self.program
        while token := next_token(program, offset, end):
            if site := program.sites.get(token.start):
                offset = self._known_op(site)
            elif gap := program.gaps.get(token.start):
                offset = self._unknown_op(gap)
            elif block := program.labels.get(token.start):
                offset = self._label(block, token)
            elif region := program.regions.get(token.start):
                offset = self._enter(region)
            else:
                offset = self._token(token)

    def _known_op(self, site: Site) -> int:
        op = site.original
        assert op
        is_read = op.kernel or site.name == CONSTANT_OP.encode() or self.program.kernels.of(op).step
        if not is_read:
            return self._unread_op(site, op)
        self.ops.setdefault(self._block_of(site), []).append(op)
        self.effects_before[op] = len(self.items)
        if writes_memory(op):
            self.items.append(Item("write", site.name_start, b"a linalg op on memrefs", op))
        return site.end

    def _unread_op(self, site: Site, op: Op) -> int:
        self._results(op.results, site.start)
        uses = uses_in(self.program.source, site.name_start, site.end)
        operands, offset = {use.start: operand for use, operand in zip(uses, op.operands)}, site.name_start
        while token := next_token(self.program, offset, site.end):
            if token.start in operands:
                self.items.append(Item("use", token.start, subject=operands[token.start]))
            else:
                self._words(token)
            offset = token.end
        return site.end

    def _unknown_op(self, gap: Gap) -> int:
        program = self.program
        body = program.body(gap) if program.is_function(gap) or program.is_outermost_module(gap) else None
        if body and program.is_function(gap):
            name = function_name(program.source, gap) or ""
            key: tuple[Hashable, ...] = (name, self._scope)
            while key in self.functions:
                key += ("again",)
            self.functions[key] = Function(name, gap, body)
        elif body:
            entry = self._entry_label(body)
            self._same_block.update(dict.fromkeys(body.blocks, self.entry))
            self._read(entry.end if entry else body.start + 1, body.end - 1)
        if body:
            return program.end_of(gap, body)
        self._results(gap.packs, gap.start)
        # The types of a return are those of the signature, in whichever op form.
        self._is_returning = plain_name(gap) in RETURN_OPS
        name_start = gap.name_end - len(gap.name)
        self.items.append(Item("word", name_start, b"return" if self._is_returning else _newest_name(gap)))
        return gap.name_end

    @property
    def _scope(self) -> int:
        return self._regions[-1][1] if self._regions else -1

    def _results(self, heads: Iterable[Variable], offset: int) -> None:
        count = 0
        for head in heads:
            self.origins[head] = (len(self.items), count)
            count += head.pack_size
        if count:
            self.items.append(Item("results", offset, b"%d result(s)" % count))

    def _enter(self, region: Region) -> int:
        # Each name that it may bind is known by where that name was last mentioned.
        for variable in region.arguments:
            self.origins[variable] = (len(self.items), self._last_uses.get(variable.name, -1))
        self._regions.append((region, len(self.items)))
        self.items.append(Item("enter", region.start, b"{", region.blocks[0]))
        entry = self._entry_label(region)
        if entry and not entry.arguments:
            self._same_block[entry] = region.blocks[0]
            return entry.end
        return region.start + 1

    def _label(self, block: Block, token: Lexeme) -> int:
        self._is_returning = False
        self.items.append(Item("label", token.start, self._block_name(token), block))
        arguments, offset = dict(block.arguments), token.end
        while part := next_token(self.program, offset, block.end):
            if part.start in arguments:
                self.origins[arguments[part.start]] = (len(self.items), 0)
                self.items.append(Item("argument", part.start, b"an argument"))
            else:
                self._words(part)
            offset = part.end
        return block.end

    def _block_name(self, token: Lexeme) -> bytes:
        return b"^%d" % self._block_numbers.setdefault((self._scope, token.text), len(self._block_numbers))

    def _token(self, token: Lexeme) -> int:
        source = self.program.source
        if self._regions and token.end == self._regions[-1][0].end:
            self._regions.pop()
            self._is_returning = False
            self.items.append(Item("leave", token.start, b"}"))
        elif token.start in self.program.mentions:
            self._use(token, *self.program.mentions[token.start])
        elif token.kind == "block":
            self.items.append(Item("word", token.start, self._block_name(token)))
        elif (
            token.kind == "sigil"
            and self._is_outside_functions
            and not self._regions
            and (equals := _EQUALS.match(source.data, token.end))
        ):
            return skip_value(source, equals.end())  # the definition of an alias
        elif not self._is_returning:
            self._words(token)
        return token.end

    def _use(self, token: Lexeme, variable: Variable, gap: Gap) -> None:
        is_defined = variable.definer is not None or (variable.head in self.origins and variable.head not in gap.packs)
        is_defined |= variable in self.origins and variable not in gap.packs
        self._last_uses[token.text] = len(self.items)
        self.items.append(Item("use", token.start, subject=variable, may_bind=not is_defined and bool(gap.regions)))

    def _words(self, token: Lexeme) -> None:
        for word in spelled(self.program, token):
            self.items.append(Item("word", token.start, word))
            self.symbols.update([word[1:].strip(b'"')] if word.startswith(b"@") else [])

    def _block_of(self, site: Site) -> Block:
        """An entry block is one block whether or not it has a label, and so are a file and its outermost module."""
        block = self._same_block.get(site.block, site.block)
        return self.entry if block.region is self.program.file else block


def _newest_name(gap: Gap) -> bytes:
    """tensor.pack and linalg.pack are one op. Without operands, such a name is that of an attribute."""
    name = plain_name(gap)
    if name in PACK_OPS and gap.operands:
        return gap.name.replace(name.encode(), pack_name(name, RELEASES[-1]).encode())
    return gap.name
