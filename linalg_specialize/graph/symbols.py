"""The ops of a whole file that define symbols, and what each function holds."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from functools import cached_property

from ..composites.composite import IMPLEMENTS, PREFIX
from ..kernels.memo import Kernels
from ..syntax.headers import Header
from ..syntax.source import Malformed, Source, decode, encode, unquoted
from .builder import Builder
from .functions import body_of, header_of
from .nodes import Block, Gap, Op, Region, Site


class Definition:
    """A function, a global, or any other op that names a symbol first. `sites` and `gaps` are in a function."""

    def __init__(self, kernels: Kernels, gap: Gap, name: str) -> None:
        self.gap = gap
        self.name = name
        self.sites: list[Site] = []
        self.gaps: list[Gap] = []
        self._kernels = kernels

    @cached_property
    def header(self) -> Header | None:
        return header_of(self._kernels.source, self._kernels.attributes, self.gap) if self.gap.is_function else None

    @cached_property
    def body(self) -> Region | None:
        return body_of(self._kernels.source, self.gap)

    @property
    def ops(self) -> list[Op]:
        return [site.original for site in self.sites if site.original]

    def tag(self, key: str) -> str | None:
        """The string of its attribute `composite.<key>`, if it has that."""
        value = self.header.attributes.get(PREFIX + key) if self.header else None
        try:
            return None if value is None else self._kernels.attributes.keyword(value)
        except Malformed:
            return None

    @property
    def mentioned(self) -> list[str]:
        """The symbols in its text."""
        return [symbol for gap in (self.gap, *self.gaps) for symbol in gap.symbols]


class SymbolTables:
    """Each block outside functions is a table. Making one reads the whole source, and may raise `Malformed`."""

    def __init__(self, source: Source, release: int, split_marker: bytes) -> None:
        builder = Builder(source, release, split_marker)
        graphs = list(builder)
        self.source = source
        self.kernels = builder.kernels
        self.file = builder.file
        self.gaps = [gap for graph in graphs for gap in graph.gaps]
        self.sites = [site for graph in graphs for site in graph.sites]
        self.definitions: dict[Gap, Definition] = {}
        self._by_name: dict[tuple[Block, str], Definition] = {}
        for gap in self.gaps:
            if function := gap.block.region.function:
                self._of_function(function).gaps.append(gap)
            elif (name := _defined_name(gap)) is not None:
                self.definitions[gap] = Definition(self.kernels, gap, name)
                self._by_name.setdefault((gap.block, name), self.definitions[gap])
        for site in self.sites:
            if function := site.block.region.function:
                self._of_function(function).sites.append(site)

    def _of_function(self, gap: Gap) -> Definition:
        if gap not in self.definitions:
            self.definitions[gap] = Definition(self.kernels, gap, _defined_name(gap) or "")
        return self.definitions[gap]

    @property
    def functions(self) -> Iterator[Definition]:
        return (each for each in self.definitions.values() if each.gap.is_function)

    def find(self, table: Block, name: str) -> Definition | None:
        return self._by_name.get((table, name))

    def needed_by(self, roots: Iterable[Definition]) -> list[Definition]:
        """These, and all that they mention, at any remove."""
        needed = dict.fromkeys(roots)
        for each in (pending := list(needed)):
            for name in each.mentioned:
                if (found := self.find(each.gap.block, name)) and found not in needed:
                    needed[found] = None
                    pending.append(found)
        return pending

    @cached_property
    def library_code(self) -> set[Definition]:
        """The implementations, and what they need. Nothing is linked into those, or one might come to call itself."""
        return set(self.needed_by(each for each in self.functions if each.tag(IMPLEMENTS) is not None))


def library_code_starts(source: Source, release: int, split_marker: bytes) -> set[int]:
    """Where each function of library code starts. Most texts have none, and are not read for it."""
    if source.find(encode(PREFIX + IMPLEMENTS), 0, source.size) < 0:
        return set()
    return {each.gap.start for each in SymbolTables(source, release, split_marker).library_code}


def _defined_name(gap: Gap) -> str | None:
    if not gap.is_quoted:
        return next(iter(gap.symbols), None)
    tokens = gap.tokens
    names = (tokens[at + 2] for at, token in enumerate(tokens[:-2]) if token.text.strip(b'"') == b"sym_name")
    return next((unquoted(decode(name.text)) for name in names if name.kind == "string"), None)
