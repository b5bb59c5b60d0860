"""Chooses among implementations, and brings the chosen one into the text. Composites and named ops share this."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from ..composites.composite import NAME
from ..graph.symbols import Definition, SymbolTables
from ..ir.reason import Reason, Refusal
from ..options.choices import Options
from ..output.functions import Dialect
from ..output.layout import function_end, on_new_lines
from ..output.splice import Edit, blank_end
from ..output.symbols import Symbols
from ..records import NamedTuple
from .adapters import Adapter
from .copies import Copies
from .implementations import Implementation
from .library import Library

# The reasons for which an implementation does not fit, from the nearest to the farthest.
_DISTANCES = ("filtered", "symbol", "guards", "constant", "shape", "attributes", "element-type", "operands")

# Writes the body that calls an implementation by a symbol, or refuses.
Adapt = Callable[[Implementation, str], Adapter]


class Choice(NamedTuple):
    library: Library
    implementation: Implementation


class Fit(NamedTuple):
    implementation: Implementation
    symbol: str  # in the module
    adapter: Adapter


class Linker:
    """`edits` are in no order. `used` has the library and the symbol of each implementation that was chosen."""

    def __init__(self, tables: SymbolTables, options: Options, libraries: Sequence[Library]) -> None:
        self.tables = tables
        self.source = tables.source
        self.release = options.target
        self.choices = [Choice(library, each) for library in libraries for each in library.implementations]
        self.symbols = Symbols(tables.source)
        self.symbols.reserve(name for library in libraries for name in library.items)
        self.edits: list[Edit] = []
        self.used: set[tuple[str, str]] = set()
        self._split_marker = options.split_marker
        self._filters = options.filters
        self._copies = Copies(tables, self.symbols, options)

    def best_fit(self, function: Definition, choices: Sequence[Choice], adapt: Adapt) -> Fit:
        """Copies in the one whose adapter copies least, after the function. Refuses with the nearest miss."""
        table, fits, misses = function.gap.block, [], []
        for choice in choices:
            library, implementation = choice
            try:
                adapter = adapt(implementation, implementation.symbol)
                self._require_allowed(adapter)
                self._copies.require_room(table, library, implementation.symbol)
                fits.append((adapter.copied, choice))
            except Refusal as refusal:
                misses.append(Reason(refusal.reason.code, f"@{implementation.symbol} {refusal.reason.message}"))
        if not fits:
            raise Refusal(*min(misses, key=_distance))
        _, (library, implementation) = min(fits, key=lambda fit: fit[0])
        symbol, lines = self._copies.add(table, library, implementation.symbol)
        self.append(function, lines)
        self.used.add((library.path, implementation.symbol))
        return Fit(implementation, symbol, adapt(implementation, symbol))

    def _require_allowed(self, adapter: Adapter) -> None:
        for call in (each._replace(is_added=True) for each in adapter.linalg_ops):
            if not self._filters.allows(call):
                raise Refusal("filtered", f"needs a {call.name}, which {self._filters.objector(call)} rules out")

    def used_before(self) -> set[tuple[str, str]]:
        """As `used`, for the functions that were linked already."""
        return {
            (library.path, implementation.symbol)
            for function in self.tables.functions
            if (callee := self.tables.implementation_of(function))
            for library, implementation in self.choices
            if implementation.name == function.tag(NAME)
            and callee.name == self._copies.name_in(function.gap.block, library, implementation.symbol)
        }

    def append(self, function: Definition, lines: Sequence[str]) -> None:
        """Puts some definitions after the function."""
        assert function.body
        if lines:
            end = function_end(self.source, function.body, self._split_marker)
            following = blank_end(self.source, end)
            # A comment would swallow what follows on the function's last line.
            needs_break = "//" in lines[-1] and self.source.data[following : following + 1] not in b"\r\n"
            written = on_new_lines(self.source, [*lines, ""] if needs_break else lines, function.gap.start)
            self.edits.append(Edit(end, end, b"".join(written)))


def dialect_of(function: Definition) -> Dialect:
    return Dialect(function.dialect, function.gap.is_quoted)


def _distance(miss: Reason) -> int:
    return _DISTANCES.index(miss.code) if miss.code in _DISTANCES else len(_DISTANCES)
