"""All that must match, in order, between two functions: the unknown ops, and the writes to memrefs.

Known ops on tensors and scalars are left out. They count only through the values that the rest uses.
"""

from __future__ import annotations

import re
from collections.abc import Hashable, Iterable

from ..catalog.other_ops import CONSTANT_OP, MASK_OP, PACK_OPS, RETURN_OPS, VALUE_DIALECTS, is_guard
from ..graph.builder import uses_in
from ..graph.functions import body_of, function_name, header_of
from ..graph.nodes import Block, Gap, Op, Region, Site, Variable
from ..records import NamedTuple
from ..syntax.skipping import Lexeme, skip_trivia, skip_value
from ..syntax.source import decode, encode
from ..syntax.tokens import BLANK, SYMBOL
from .items import Function, Item, Owner
from .program import Program
from .weights import Weights

_FUNCTION_ARGUMENT = -1  # as an origin, it stands before the first item
_EQUALS = re.compile(rb"%b=%b" % (BLANK, BLANK))
_SYMBOL = re.compile(SYMBOL)
# The braces of these ops hold a region or a dictionary, and no list whose order may matter.
_TAKE_DICTIONARIES = ('"', *VALUE_DIALECTS, "memref.", "vector.", "func.", "bufferization.")
# The two op forms of a return differ only in these.
_RETURN_MARKS = (b"(", b")", b":", b"->")


class _Origin(NamedTuple):
    """What defines a value that no known op computes, in terms that are the same for both texts."""

    definer: Hashable  # the positions of some items, a table, or the words of weights
    number: int = 0  # among the values that it defines


class _Mentions(NamedTuple):
    """Where one op mentions one name."""

    gap: Gap
    positions: list[int]  # among the items


class _OpenRegion(NamedTuple):
    end: int
    entered_at: int  # as a position among the items
    last_mentions: dict[bytes, _Mentions]  # for each name, by the last op of this region to mention it


class Spine:
    """The items of one function or, with no function given, of all that is outside functions.

    Each method that reads a piece of text returns the offset at which reading goes on.
    """

    def __init__(self, program: Program, function: Function | None = None) -> None:
        self.program = program
        self.entry = (function.body if function and function.body else program.file).blocks[0]
        self.arguments: list[Variable] = []  # of the function
        self.items: list[Item] = []
        self.ops: dict[Block, list[Op]] = {}  # the known ones
        self.positions: dict[Op, int] = {}  # how many items come before each
        self.functions: list[Function] = []
        self.symbols: dict[str, int] = {}  # those that it mentions, each with the first offset
        self.weights = Weights(program)
        self.owners: list[Owner] = []  # the ops that the items come from, in order
        self._open_ends: list[int] = []  # of the unknown ops that are being read, the outermost first
        self._guard_count = 0  # how many of those are guards; an op around a guard or an assert is one too
        self.block_starts: dict[Block, int] = {}  # as positions among the items
        self._origins: dict[Variable, _Origin] = {}
        self._regions = [_OpenRegion(end=-1, entered_at=-1, last_mentions={})]
        self._block_numbers: dict[tuple[int, bytes], int] = {}
        self._same_block: dict[Block, Block] = {}  # see `_block_of`
        self._last_results: list[bytes] = []  # the names that the last unknown op defined
        self._is_returning = False  # whether the tokens are those of the function's return
        self.function = function
        if function:
            header = program.header(function.gap)
            self._note_symbols(encode(header.replace(f'@"{function.name}"', "")), function.gap.start)
        if function and function.body:
            self._read_function(function.body)
        elif not function:
            self._read(program.source.start, program.source.size)
            self.owners.append(Owner(len(self.items), "a dialect's resource", "the tool cannot tell what uses it"))
            self.items += [Item("word", program.source.size, entry) for entry in program.other_resources]

    def identity(self, variable: Variable) -> tuple[Hashable, int]:
        """A key that both spines give to values that unknown ops define alike, or to weights written alike."""
        origin = self._origins.get(variable) or self._origins.get(variable.head) or _Origin(variable.name)
        return origin.definer, origin.number + variable.number

    def defines(self, variable: object) -> bool:
        if not isinstance(variable, Variable):
            return False
        return variable.definer is not None or variable in self._origins or variable.head in self._origins

    @property
    def asserting(self) -> list[Op]:
        return [op for op in self.positions if op.step and op.step.asserts]

    def undefined_operands(self) -> list[tuple[Op, Variable]]:
        operands = ((op, operand) for op in self.positions for operand in op.operands)
        return [(op, operand) for op, operand in operands if not (operand.definer or operand.owner)]

    def _read_function(self, body: Region) -> None:
        start, arguments = body.start + 1, self.arguments
        arguments += body.arguments
        if entry := self._entry_label(body):
            start = entry.end
            arguments += [variable for _, variable in entry.arguments]
            self._same_block[entry] = body.blocks[0]
        self._origins.update(
            {variable: _Origin(_FUNCTION_ARGUMENT, number) for number, variable in enumerate(arguments)}
        )
        self._read(start, body.end - 1)

    def _entry_label(self, region: Region) -> Block | None:
        return self.program.labels.get(skip_trivia(self.program.source, region.start + 1))

    def _read(self, offset: int, end: int) -> None:
        program = self.program
        while token := program.words.next_token(offset, end):
            while self._open_ends and self._open_ends[-1] <= token.start:
                self._open_ends.pop()
                if self._guard_count > len(self._open_ends):
                    self._guard_count -= 1
                    self.items.append(Item("guard", token.start))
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
        if op.step:
            self._followed_op(site, op)
        elif site.name == CONSTANT_OP.encode():
            self._weights(site, op)
        else:
            self._unread_op(site, op)
        return site.end

    def _followed_op(self, site: Site, op: Op) -> None:
        """An op whose meaning is known is left to the prover."""
        self.ops.setdefault(self._block_of(site), []).append(op)
        self.positions[op] = len(self.items)
        if op.step and op.step.asserts:
            self._guard_count = len(self._open_ends)
        if op.kernel.writes_memory:
            self.owners.append(Owner(len(self.items), op.name, "it writes to a memref"))
            self.items.append(Item("write", site.name_start, subject=op))
        # A mask yields the results of its op, with no terminator to say so.
        if (owner := site.block.region.owner) and owner.plain_name == MASK_OP:
            self.items += [Item("use", site.name_start, subject=result) for result in op.results]

    def _weights(self, site: Site, op: Op) -> None:
        text = self.weights.text_of(site)
        self._note_symbols(text, site.name_start)
        identity = self.weights.identity(site, text)
        self._origins.update({result: _Origin(identity, number) for number, result in enumerate(op.results)})

    def _unread_op(self, site: Site, op: Op) -> None:
        """An op that has a definition, but not for such types or in such a form, counts word for word."""
        self.owners.append(Owner(len(self.items), op.name, op.kernel.problem))
        self._results(op.results, site.start)
        uses = uses_in(self.program.source, site.name_start, site.end)
        operands = {use.start: operand for use, operand in zip(uses, op.operands)}
        name = self.program.words.next_token(site.name_start, site.end)
        assert name
        self.items.append(Item("word", name.start, _newest_name(name.text)))
        offset = name.end
        while token := self.program.words.next_token(offset, site.end):
            if token.start in operands:
                self.items.append(Item("use", token.start, subject=operands[token.start]))
            else:
                self._words(token)
            offset = token.end

    def _unknown_op(self, gap: Gap) -> int:
        program = self.program
        source, attributes = program.source, program.kernels.attributes
        name = function_name(source, attributes, gap) if gap.is_function and not gap.block.region.function else None
        if name is not None:
            body = body_of(source, gap)
            self.functions.append(Function(name, gap, body, self._regions[-1].entered_at, program.part_of(gap)))
            return program.end_of(gap, body)
        if program.is_outermost_module(gap) and (body := body_of(source, gap)):
            header = header_of(source, attributes, gap)
            self.owners.append(
                Owner(len(self.items), "the module", "its name and its attributes can be seen from outside")
            )
            for text in filter(None, [header and header.name, program.header(gap)]):
                self._word(encode(text), gap.start)
            entry = self._entry_label(body)
            self._same_block.update(dict.fromkeys(body.blocks, self.entry))
            self._read(entry.end if entry else body.start + 1, body.end - 1)
            return program.end_of(gap, body)
        call = program.calls.get(gap.start)
        if call and call.ops is not None:
            for op in call.ops:
                self._known_op(op.site)
            return call.end
        is_returning = gap.plain_name in RETURN_OPS and len(self._regions) == 1
        self.owners.append(Owner(len(self.items), gap.plain_name, "" if is_returning else program.why_unknown(gap)))
        self._results(gap.packs, gap.start)
        self._note_hidden_results(gap)
        self._open_ends.append(gap.end)
        if is_guard(gap.plain_name):
            self._guard_count = len(self._open_ends)
        self._is_returning = is_returning
        if call:  # its types are those of its callee
            self.symbols.setdefault(call.callee, gap.name_start)
            self.items.append(Item("word", gap.name_start, b"call @%b" % encode(call.callee)))
            self.items += [
                Item("use", start, subject=used, block=gap.block)
                for (start, _), used in zip(gap.mentions, gap.operands)
            ]
            return call.end
        # Without operands, it may be the name of an attribute.
        word = b"return" if self._is_returning else _newest_name(gap.name) if gap.operands else gap.name
        self.items.append(Item("word", gap.name_start, word))
        return gap.name_end

    def _results(self, heads: Iterable[Variable], offset: int) -> None:
        count = 0
        for head in heads:
            self._origins[head] = _Origin(len(self.items), count)
            count += head.pack_size
        if count:
            self.items.append(Item("results", offset, b"%d" % count))

    def _note_hidden_results(self, gap: Gap) -> None:
        """In `%r = affine.for %r = max ...`, the graph takes the second `%r` for a result, which hides the first."""
        names = [head.name for head in gap.packs]
        if b"." not in gap.name:
            hidden = [number for number, name in enumerate(self._last_results) if name in names]
            self.items += [Item("results", gap.start, b"hides %d" % number) for number in hidden]
        self._last_results = names
        # Later uses of such a name may be those of the value that it seems to hide.
        hidden_ops = [head.other_head for head in gap.packs if head.other_head and head.other_head.definer]
        self.items += [Item("use", gap.start, subject=variable) for variable in hidden_ops]

    def _enter(self, region: Region) -> int:
        may_be_dictionary = (
            not region.holds_ops and region.owner and decode(region.owner.name).startswith(_TAKE_DICTIONARIES)
        )
        if may_be_dictionary and (entries := self.program.words.dictionary(region.start, region.end)):
            self._word(encode(entries), region.start)
            return region.end
        # Each name that it may bind is known by where the op before it mentions that name.
        last_mentions = self._regions[-1].last_mentions
        for variable in region.arguments:
            mentions = last_mentions.get(variable.name)
            positions = mentions.positions if mentions else [variable.name]
            self._origins[variable] = _Origin((len(self.items), *positions))
        self._regions.append(_OpenRegion(region.end, len(self.items), {}))
        self.block_starts.update(dict.fromkeys(region.blocks, len(self.items)))
        self.items.append(Item("enter", region.start, subject=region.blocks[0]))
        entry = self._entry_label(region)
        if entry and not entry.arguments:
            self._same_block[entry] = region.blocks[0]
            return entry.end
        return region.start + 1

    def _label(self, block: Block, token: Lexeme) -> int:
        self._is_returning = False
        self.block_starts[block] = len(self.items)
        self.items.append(Item("label", token.start, self._block_name(token), block))
        arguments, offset = dict(block.arguments), token.end
        while part := self.program.words.next_token(offset, block.end):
            if part.start in arguments:
                self._origins[arguments[part.start]] = _Origin(len(self.items))
                self.items.append(Item("argument", part.start))
            else:
                self._words(part)
            offset = part.end
        return block.end

    def _block_name(self, token: Lexeme) -> bytes:
        """Blocks are numbered as they are first mentioned, so that their names make no difference."""
        key = (self._regions[-1].entered_at, token.text)
        return b"^%d" % self._block_numbers.setdefault(key, len(self._block_numbers))

    def _token(self, token: Lexeme) -> int:
        if token.end == self._regions[-1].end:
            self._regions.pop()
            self._is_returning = False
            self.items.append(Item("leave", token.start))
        elif token.start in self.program.mentions:
            self._use(token, *self.program.mentions[token.start])
        elif token.kind == "block":
            self.items.append(Item("word", token.start, self._block_name(token)))
        elif end := self._end_of_alias_definition(token):
            return end
        else:
            self._words(token)
        return token.end

    def _end_of_alias_definition(self, token: Lexeme) -> int | None:
        if token.kind != "sigil" or self.function or len(self._regions) > 1:
            return None
        equals = _EQUALS.match(self.program.source.data, token.end)
        return skip_value(self.program.source, equals.end()) if equals else None

    def _use(self, token: Lexeme, variable: Variable, gap: Gap) -> None:
        last_mentions = self._regions[-1].last_mentions
        if token.text not in last_mentions or last_mentions[token.text].gap is not gap:
            last_mentions[token.text] = _Mentions(gap, [])
        last_mentions[token.text].positions.append(len(self.items))
        is_visible = self.defines(variable) and variable.head not in gap.packs
        self.items.append(
            Item("use", token.start, subject=variable, block=gap.block, may_bind=not is_visible and bool(gap.regions))
        )

    def _words(self, token: Lexeme) -> None:
        for word in self.program.words.of(token):
            if not (self._is_returning and word in _RETURN_MARKS):
                self._word(word, token.start)

    def _word(self, word: bytes, offset: int) -> None:
        self.items.append(Item("word", offset, word))
        self._note_symbols(word, offset)

    def _note_symbols(self, word: bytes, offset: int) -> None:
        """Records the symbols in a word. One may also stand within a dialect's attribute."""
        if b"@" in word:
            for symbol in _SYMBOL.findall(word):
                self.symbols.setdefault(decode(symbol[1:]).strip('"'), offset)

    def _block_of(self, site: Site) -> Block:
        """An entry block is one block whether or not it has a label, and so are a file and its outermost module."""
        block = self._same_block.get(site.block, site.block)
        return self.entry if block.region is self.program.file else block


def _newest_name(name: bytes) -> bytes:
    """An op's name in the newest release, so that tensor.pack matches linalg.pack."""
    return name.replace(b"tensor.", b"linalg.") if decode(name).strip('"') in PACK_OPS else name
