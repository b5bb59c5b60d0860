"""The ops of a whole file that define symbols, and what each function holds."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property

from ..catalog.other_ops import CALL_OPS
from ..composites.composite import IMPLEMENTS, NAME, PREFIX
from ..kernels.memo import Kernels
from ..records import NamedTuple
from ..syntax.headers import Header
from ..syntax.skipping import skip_string, tokens_in
from ..syntax.source import Malformed, Source, decode, encode, unquoted
from ..syntax.tokens import ALIAS_SUFFIX, COMMENT, WORD_START
from .builder import Builder
from .functions import body_of, header_of
from .nodes import Block, Gap, Op, Region, Site

# A type's alias may follow an extent, as in `4x!f`. A `#` after a name is a result's number.
_ALIAS_OR_HIDDEN = re.compile(rb'"|%b|(?P<alias>(?:!|%b\#)%b)' % (COMMENT, WORD_START, ALIAS_SUFFIX))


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

    @cached_property
    def end(self) -> int:
        """Maybe with blanks and comments after it. Keywords with dots cut an unknown op into several gaps."""
        source, last = self._kernels.source, self.gap
        while (following := last.continuation) and not (following.is_function or _starts_a_line(source, following)):
            last = following
        return max([last.end, *(region.end for region in last.regions)])

    @property
    def dialect(self) -> str:
        return self.gap.plain_name.partition(".")[0]

    @cached_property
    def mentioned(self) -> list[str]:
        """The symbols in its text, and in the aliases that this uses. The `@b` of `@a::@b` is not of its table."""
        source, aliases = self._kernels.source, self._kernels.aliases
        spans, seen, symbols = [(self.gap.start, self.end)], set(), []
        for start, end in spans:
            tokens = list(tokens_in(source, start, end))
            for at, token in enumerate(tokens):
                if token.kind == "symbol" and [each.text for each in tokens[max(at - 2, 0) : at]] != [b":", b":"]:
                    symbols.append(unquoted(decode(token.text[1:])))
            for _, name in aliases_in(source, start, end):
                if name not in seen and aliases.meanings([name], source.size) != [None]:
                    seen.add(name)
                    alias = aliases.lookup(name, source.size)
                    spans.append((alias.start, alias.end))
        return symbols


class Caller(NamedTuple):
    function: Definition
    call: Gap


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

    def callee(self, function: Definition, gap: Gap) -> Definition | None:
        """What an op of the function calls, if it is a call."""
        is_call = gap.plain_name in CALL_OPS and gap.symbols
        return self.find(function.gap.block, gap.symbols[0]) if is_call else None

    def calls_of(self, function: Definition) -> Sequence[Caller]:
        return self._calls.get(function, ())

    @cached_property
    def _calls(self) -> dict[Definition, list[Caller]]:
        calls: dict[Definition, list[Caller]] = {}
        for function in self.functions:
            for gap in function.gaps:
                if callee := self.callee(function, gap):
                    calls.setdefault(callee, []).append(Caller(function, gap))
        return calls

    def implementation_of(self, function: Definition) -> Definition | None:
        """What a tagged function calls to do its work, if it is linked. A declaration may have lost its tag."""
        if not (name := function.tag(NAME)):
            return None
        callees = filter(None, (self.callee(function, gap) for gap in function.gaps))
        return next((each for each in callees if each.tag(IMPLEMENTS) == name or not each.body), None)

    @cached_property
    def implementations(self) -> list[Definition]:
        return [each for each in self.functions if each.tag(IMPLEMENTS) is not None]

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
        return set(self.needed_by(self.implementations))


def library_code_starts(source: Source, release: int, split_marker: bytes) -> set[int]:
    """Where each function of library code starts, and each that stands for a linked op. Most texts have none."""
    if source.find(encode(PREFIX + IMPLEMENTS), 0, source.size) < 0:
        return set()
    tables = SymbolTables(source, release, split_marker)
    linked_ops = (each for each in tables.functions if (each.tag(NAME) or "").startswith("linalg."))
    return {each.gap.start for each in (*tables.library_code, *linked_ops)}


def aliases_in(source: Source, start: int, end: int) -> Iterator[tuple[int, bytes]]:
    """The offset and the name of each use, also within a dialect's `<body>`."""
    while found := _ALIAS_OR_HIDDEN.search(source.data, start, end):
        start = skip_string(source, found.start()) if found[0] == b'"' else found.end()
        if found["alias"]:
            yield found.start(), found["alias"]


def _starts_a_line(source: Source, gap: Gap) -> bool:
    return not source.data[source.data.rfind(b"\n", 0, gap.start) + 1 : gap.start].strip()


def _defined_name(gap: Gap) -> str | None:
    if not gap.is_quoted:
        return next(iter(gap.symbols), None)
    tokens = gap.tokens
    names = (tokens[at + 2] for at, token in enumerate(tokens[:-2]) if token.text.strip(b'"') == b"sym_name")
    return next((unquoted(decode(name.text)) for name in names if name.kind == "string"), None)
