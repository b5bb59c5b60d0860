"""Copies the functions of libraries into a text, once for each module."""

from __future__ import annotations

from ..graph.nodes import Block
from ..graph.symbols import SymbolTables
from ..ir.reason import Refusal
from ..output.symbols import Symbols
from ..syntax.skipping import tokens_in
from ..syntax.source import Malformed, Source, encode
from .library import Item, Library, item_of, signature_of


class Copies:
    """An item keeps its name unless that is taken. One that the module has already is not copied again."""

    def __init__(self, tables: SymbolTables, symbols: Symbols) -> None:
        self._tables = tables
        self._symbols = symbols
        self._names: dict[tuple[Block, str, str], str] = {}  # by the module, the library and the item
        self._new: dict[tuple[Block, str], Item] = {}  # by the module and the name there

    def require_room(self, table: Block, library: Library, symbol: str) -> None:
        """A declaration cannot be renamed, as its name is all that leads to its code."""
        for item in _with_needs(library, symbol):
            if item.signature and self._holds(table, item) is False:
                raise Refusal("symbol", f"needs the name @{item.symbol}, which this module has for something else")

    def add(self, table: Block, library: Library, symbol: str) -> tuple[str, list[str]]:
        """The name of an implementation in the module, and the lines that must be added for it."""
        items = [item for item in _with_needs(library, symbol) if (table, library.path, item.symbol) not in self._names]
        copied = []
        for item in items:
            holds = [self._holds(table, each) for each in _with_needs(library, item.symbol)]
            is_there = holds[0] and (item.signature or all(holds))
            name = item.symbol if is_there or holds[0] is None else self._symbols.fresh(_stem(item.symbol))
            self._names[table, library.path, item.symbol] = name
            copied += [] if is_there else [item]
        names = {old: new for (block, path, old), new in self._names.items() if (block, path) == (table, library.path)}
        self._new |= {(table, names[item.symbol]): item for item in copied}
        self._symbols.reserve(names.values())
        return names[symbol], [line for item in copied for line in item.lines(names)]

    def _holds(self, table: Block, item: Item) -> bool | None:
        """Whether what the module has under the item's name is the same. None if the name is free."""
        if (other := self._new.get((table, item.symbol))) is None:
            if (definition := self._tables.find(table, item.symbol)) is None:
                return None
            if item.signature:
                return signature_of(self._tables, definition) == item.signature
            try:
                other = item_of(self._tables, definition)
            except Malformed:
                return False
        return other.signature == item.signature if item.signature else _words(other) == _words(item)


def _with_needs(library: Library, symbol: str) -> list[Item]:
    return [library.items[name] for name in (symbol, *library.items[symbol].needs)]


def _words(item: Item) -> list[bytes]:
    text = encode(item.text)
    return [text[token.start : token.end] for token in tokens_in(Source(text, ""), 0, len(text))]


def _stem(symbol: str) -> str:
    return symbol if symbol.isascii() and symbol.isidentifier() else "linked"
