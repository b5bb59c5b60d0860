"""The text of a function or a global, in a form that means the same in any file."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from functools import cached_property

from ..graph.symbols import Definition, SymbolTables, aliases_in
from ..limits import MAX_ALIAS_GROWTH, MAX_ALIAS_NESTING
from ..options.choices import Options
from ..output.functions import reference
from ..output.layout import function_end, indentation_at, with_comments
from ..output.splice import Edit, blank_start, edited, whole_line
from ..syntax.skipping import Lexeme, comments_in, outside_strings, skip_value, tokens_in
from ..syntax.source import Malformed, Source, decode, encode, unquoted
from ..syntax.tokens import WORD_START

NO_MARKER = b"\n"  # no comment holds this, as a library has no parts
# The start of `distinct[0]<...>`. Its number names one attribute in a whole file.
DISTINCT = re.compile(rb"distinct\s*\[\s*(?P<number>\d+)")
# What shows that a global is defined here, in either op form.
_GLOBAL_VALUES = {
    "memref.global": rb"=\s*(?:dense|sparse|uninitialized|#)|\binitial_value\b",
    "llvm.mlir.global": rb"@[^(]*\(\s*[^)\s]|\bvalue\s*=|\bllvm\.return\b",
}
_LONGEST_TEXT = 64 * MAX_ALIAS_GROWTH  # that aliases may add to one item


class Item:
    """Its text has no aliases, and no indentation before its first line. Making one may raise `Malformed`.

    `needs` are the other items, at any remove. Only what is defined elsewhere has a `signature`.
    """

    def __init__(self, tables: SymbolTables, definition: Definition) -> None:
        source, gap = tables.source, definition.gap
        start, end = with_comments(source, gap.start, _end_of(source, definition), NO_MARKER)
        indentation = indentation_at(source, gap.start) or b""
        lines = _without_aliases(tables, start, end, depth=0).splitlines()
        self.symbol = definition.name
        self.op = gap.plain_name
        self.text = b"\n".join(line.removeprefix(indentation) for line in lines)
        self.needs = tuple(each.name for each in tables.needed_by([definition])[1:])
        self.signature = signature_of(tables, definition)

    def lines(self, symbols: Mapping[str, str], first_distinct: int, options: Options) -> list[str]:
        """Its text for a file that has other names for some symbols, its own `distinct[0]`, and maybe parts."""
        source = Source(self.text, "")
        edits = [_renamed(token, symbols[name]) for token, name in self._symbols if symbols.get(name, name) != name]
        for start, end in comments_in(source, 0, source.size):
            if options.strip_comments or options.split_marker in self.text[start:end]:
                edits.append(Edit(*(whole_line(source, start, end) or (blank_start(source, start), end)), b""))
        text = b"".join(edited(source, 0, source.size, sorted(edits)))
        text = DISTINCT.sub(lambda found: b"distinct[%d" % (first_distinct + int(found["number"])), text)
        return list(map(decode, text.splitlines()))

    def names_in(self, other: Item) -> list[tuple[str, str]] | None:
        """Each of its symbols with the other's in the same place, if the other may be a copy of it."""
        if self._words != other._words:
            return None
        return [(own, theirs) for (_, own), (_, theirs) in zip(self._symbols, other._symbols)]

    @cached_property
    def _tokens(self) -> list[Lexeme]:
        return list(tokens_in(Source(self.text, ""), 0, len(self.text)))

    @cached_property
    def _symbols(self) -> list[tuple[Lexeme, str]]:
        """Its own name, and those of its neighbours. A nested module's other symbols are its own affair."""
        found = list(self._all_symbols())
        return [each for each in found if each[1] == self.symbol][:1] if self.op.endswith("module") else found

    def _all_symbols(self) -> Iterator[tuple[Lexeme, str]]:
        for at, token in enumerate(self._tokens):
            before = [each.text.strip(b'"') for each in self._tokens[max(at - 2, 0) : at]]
            is_reference = token.kind == "symbol" and before != [b":", b":"]  # the @b of @a::@b is within @a
            if is_reference or (token.kind == "string" and before == [b"sym_name", b"="]):
                yield token, unquoted(decode(token.text.removeprefix(b"@")))

    @cached_property
    def _words(self) -> bytes:
        """Its tokens, but for what a copy may change."""
        symbols = {token.start for token, _ in self._symbols}
        words = (b"@" if token.start in symbols else self.text[token.start : token.end] for token in self._tokens)
        return DISTINCT.sub(b"distinct", b" ".join(words))


def _renamed(token: Lexeme, name: str) -> Edit:
    return Edit(token.start, token.end, encode(f'"{name}"' if token.kind == "string" else reference(name)))


def signature_of(tables: SymbolTables, definition: Definition) -> str | None:
    """All that matters to the callers of a function that has no body, or to the users of an external global."""
    if has_value := _GLOBAL_VALUES.get(definition.gap.plain_name):
        end = _end_of(tables.source, definition)
        if re.search(has_value, tables.source.data[definition.gap.start : end]):
            return None
        text = Source(_without_aliases(tables, definition.gap.start, end, depth=0), "")
        return decode(b" ".join(token.text for token in tokens_in(text, 0, text.size)))
    header = definition.header
    if not header or definition.body:
        return None
    arguments, results = (
        [tables.kernels.attributes.type(each.type) for each in side] for side in (header.arguments, header.results)
    )
    return f"{definition.gap.plain_name} {arguments} {results} {'llvm.emit_c_interface' in header.attributes}"


def _end_of(source: Source, definition: Definition) -> int:
    """Past its last token."""
    if definition.gap.is_function and definition.body:
        return function_end(source, definition.body, NO_MARKER)
    return max(token.end for token in tokens_in(source, definition.gap.start, definition.end))


def _without_aliases(tables: SymbolTables, start: int, end: int, depth: int) -> bytes:
    """The text with what each alias stands for in its place."""
    source, aliases, text = tables.source, tables.kernels.aliases, bytearray()
    if resource := next(outside_strings(source, start, end, WORD_START + rb"dense_resource\b"), None):
        raise Malformed(resource.start(), "a resource cannot be copied along; write the constant as dense<...>")
    for at, name in aliases_in(source, start, end):
        # A location may be defined after its use.
        if aliases.meanings([name], source.size) == [None]:
            raise Malformed(at, f"undefined alias {decode(name)}")
        if depth > MAX_ALIAS_NESTING or len(text) > _LONGEST_TEXT:
            raise Malformed(at, f"{decode(name)} expands to too much text")
        alias = aliases.lookup(name, source.size)
        first, last = alias.start, alias.end
        if first == last:  # a location: within another, it has no `loc(...)` of its own
            last = skip_value(source, first)
            if not source.data[start:at].rstrip().endswith(b"="):
                first, last = source.data.find(b"(", first) + 1, last - 1
        text += source.data[start:at] + _without_aliases(tables, first, last, depth + 1)
        start = at + len(name)
    return bytes(text + source.data[start:end])
