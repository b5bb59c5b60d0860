"""Copies the functions of libraries into a text, once for each module."""

from __future__ import annotations

from ..composites.composite import IMPLEMENTS
from ..graph.nodes import Block
from ..graph.symbols import SymbolTables
from ..ir.reason import Refusal
from ..options.choices import Options
from ..output.symbols import Symbols
from ..syntax.source import Buffer, Malformed
from .items import DISTINCT, Item, signature_of
from .library import Library

_Names = dict[str, str]  # for some items of a library, their names in a module
_GPU_CONTAINER = b"gpu.container_module"


class Copies:
    """An item keeps its name unless that is taken.

    What an earlier run copied is found again, by its text. Nothing else of the module is shared, however alike: a
    global has state, and a function of the module may come to call the implementation.
    """

    def __init__(self, tables: SymbolTables, symbols: Symbols, options: Options) -> None:
        self._tables = tables
        self._symbols = symbols
        self._options = options
        self._names: dict[tuple[Block, str], _Names] = {}  # by the module and the library's path
        self._new: dict[tuple[Block, str], Item] = {}  # by the module and the name there
        self._distincts: dict[str, range] = {}  # the numbers that each library's distinct attributes get

    def require_room(self, table: Block, library: Library, symbol: str) -> None:
        """A declaration cannot be renamed, as its name is all that leads to its code."""
        for item in library.with_needs(symbol):
            if item.signature and self._is_taken(table, item.symbol) and not self._declares(table, item):
                raise Refusal("symbol", f"needs the name @{item.symbol}, which this module has for something else")
            if item.op.startswith("gpu.") and not _is_gpu_container(table):
                raise Refusal("symbol", f"needs @{item.symbol}, and this module is no gpu.container_module")

    def add(self, table: Block, library: Library, symbol: str) -> tuple[str, list[str]]:
        """The name of an implementation in the module, and the lines that must be added for it."""
        names, copied = self._names_in(table, library), []
        for item in library.with_needs(symbol):
            if item.symbol in names:
                continue
            is_taken = self._is_taken(table, item.symbol)
            names[item.symbol] = self._fresh(item.symbol) if is_taken and not item.signature else item.symbol
            if not (is_taken and item.signature):
                self._new[table, names[item.symbol]] = item
                copied.append(item)
        first = self._first_distinct(library)
        return names[symbol], [line for item in copied for line in item.lines(names, first, self._options)]

    def name_in(self, table: Block, library: Library, symbol: str) -> str:
        """The name that an item has in the module, or else its own."""
        return self._names_in(table, library).get(symbol, symbol)

    def _is_taken(self, table: Block, name: str) -> bool:
        return (table, name) in self._new or self._tables.find(table, name) is not None

    def _declares(self, table: Block, item: Item) -> bool:
        if definition := self._tables.find(table, item.symbol):
            return signature_of(self._tables, definition) == item.signature
        return self._new[table, item.symbol].signature == item.signature

    def _fresh(self, symbol: str) -> str:
        return self._symbols.fresh(symbol if symbol.isascii() and symbol.isidentifier() else "linked")

    def _names_in(self, table: Block, library: Library) -> _Names:
        """At first, those of the implementations that the module has copies of, and of all that these need."""
        if (table, library.path) not in self._names:
            names: _Names = {}
            for function in self._tables.implementations:
                for each in library.implementations if function.gap.block is table else ():
                    if each.name == function.tag(IMPLEMENTS):
                        names = self._matched(table, library, each.symbol, function.name, names) or names
            self._names[table, library.path] = names
        return self._names[table, library.path]

    def _matched(self, table: Block, library: Library, symbol: str, name: str, known: _Names) -> _Names | None:
        """`known` and more, if the module has under the name a copy of an item, and of all that it needs."""
        names, pending = dict(known), [(symbol, name)]
        for own, theirs in pending:
            if own in names or own not in library.items:
                if names.get(own, own) != theirs:
                    return None
            elif theirs in names.values() or (pairs := self._pairs(table, library.items[own], theirs)) is None:
                return None
            else:
                names[own] = theirs
                pending += pairs
        return names

    def _pairs(self, table: Block, item: Item, name: str) -> list[tuple[str, str]] | None:
        """The symbols of an item beside those of what has the name, if that may be its copy."""
        if not (definition := self._tables.find(table, name)):
            return None
        if item.signature:
            return [] if name == item.symbol and self._declares(table, item) else None
        try:
            return item.names_in(Item(self._tables, definition))
        except Malformed:
            return None

    def _first_distinct(self, library: Library) -> int:
        """What is added to the number of each of its distinct attributes, so that no other has that."""
        if library.path not in self._distincts:
            own = max(_distinct_count(item.text) for item in library.items.values())
            taken = [each.stop for each in self._distincts.values() if each]
            first = max(taken, default=0) or (_distinct_count(self._tables.source.data) if own else 0)
            self._distincts[library.path] = range(first, first + own)
        return self._distincts[library.path].start


def _distinct_count(text: Buffer) -> int:
    return max((int(found["number"]) + 1 for found in DISTINCT.finditer(text)), default=0)


def _is_gpu_container(table: Block) -> bool:
    module = table.region.owner
    return module is not None and any(token.text.strip(b'"') == _GPU_CONTAINER for token in module.tokens)
