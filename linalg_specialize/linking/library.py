"""Reads a library: its implementations, and the text of all that they need."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Set

from ..catalog.other_ops import CALL_OPS, MODULE_OPS
from ..composites.composite import IMPLEMENTS, PREFIX, Composite
from ..errors import SpecializeError
from ..graph.symbols import Definition, SymbolTables
from ..limits import MAX_ALIAS_GROWTH, MAX_ALIAS_NESTING
from ..output.layout import function_end, indentation_at, with_comments
from ..records import NamedTuple
from ..report import Diagnostic
from ..syntax.skipping import outside_strings, skip_value, tokens_in
from ..syntax.source import Malformed, Source, decode, encode, unquoted
from ..syntax.tokens import ALIAS, WORD_START
from .implementations import Implementation, read_implementation

_ALIAS_OR_RESOURCE = rb"%b(?P<alias>%b)|%bdense_resource\b" % (WORD_START, ALIAS, WORD_START)
_NO_MARKER = b"\n"  # no comment starts so, as a library has no parts


class Item(NamedTuple):
    """A function or a global of a library. Its text has no aliases, and no indentation before its first line."""

    symbol: str
    text: str
    needs: tuple[str, ...]  # the other items, at any remove
    signature: str | None  # of a function with no body, which is defined elsewhere under this very name

    def lines(self, symbols: Mapping[str, str]) -> list[str]:
        """Its text with other names for some symbols."""
        text = encode(self.text)
        source, pieces, copied = Source(text, ""), [], 0
        tokens = list(tokens_in(source, 0, len(text)))
        for at, token in enumerate(tokens):
            is_own_name = token.kind == "string" and at > 1 and tokens[at - 2].text.strip(b'"') == b"sym_name"
            old = unquoted(decode(token.text.removeprefix(b"@"))) if token.kind == "symbol" or is_own_name else ""
            if symbols.get(old, old) != old:
                pieces += [
                    text[copied : token.start],
                    encode(f'"{symbols[old]}"' if is_own_name else f"@{symbols[old]}"),
                ]
                copied = token.end
        return [decode(line) for line in b"".join([*pieces, text[copied:]]).splitlines()]


class Library(NamedTuple):
    path: str
    implementations: tuple[Implementation, ...]
    items: Mapping[str, Item]
    places: Mapping[str, tuple[int, int]]  # the line and the column of each implementation

    def unused(self, used: Set[tuple[str, str]]) -> Iterator[Diagnostic]:
        """`used` has the path and the symbol of each implementation that something calls."""
        for each in self.implementations:
            if (self.path, each.symbol) not in used:
                line, column = self.places[each.symbol]
                yield Diagnostic(self.path, line, column, f"nothing used @{each.symbol}, which implements {each.name}")


def read_library(path: str, composites: Mapping[str, Composite], release: int) -> Library:
    try:
        with open(path, "rb") as file:
            source = Source(file.read(), path)
    except OSError as error:
        raise SpecializeError(f"cannot read the library '{path}': {error.strerror}") from None
    try:
        return _library(SymbolTables(source, release, _NO_MARKER), composites, release)
    except Malformed as problem:
        raise source.error(problem) from None


def _library(tables: SymbolTables, composites: Mapping[str, Composite], release: int) -> Library:
    source = tables.source
    roots = [each for each in tables.functions if _claims_to_implement(tables, each)]
    if not roots:
        raise Malformed(0, f"no function of this library has the attribute {PREFIX}{IMPLEMENTS}")
    implementations = [_implementation(tables, root, composites, release) for root in roots]
    for definition in tables.needed_by(roots):
        _require_valid(tables, definition, release)
    items = {each.name: item_of(tables, each) for each in tables.needed_by(roots)}
    return Library(
        source.path, tuple(implementations), items, {root.name: source.locate(root.gap.start) for root in roots}
    )


def _claims_to_implement(tables: SymbolTables, function: Definition) -> bool:
    if function.header:
        return PREFIX + IMPLEMENTS in function.header.attributes
    end = function.body.start if function.body else function.gap.end
    if tables.source.find(encode(PREFIX + IMPLEMENTS), function.gap.start, end) >= 0:
        raise Malformed(function.gap.start, "cannot read the signature and the attributes of this function")
    return False


def _implementation(
    tables: SymbolTables, function: Definition, composites: Mapping[str, Composite], release: int
) -> Implementation:
    gap, owner = function.gap, function.gap.block.region.owner
    assert function.header
    if gap.plain_name not in ("func.func", "util.func"):
        raise Malformed(gap.start, "an implementation must be a func.func or a util.func")
    if tables.find(gap.block, function.name) is not function:
        raise Malformed(gap.start, f"@{function.name} is defined twice")
    is_outermost = owner is None or (owner.plain_name in MODULE_OPS and owner.block.region is tables.file)
    if not is_outermost or gap.block is not next(each for each in tables.functions if each.tag(IMPLEMENTS)).gap.block:
        raise Malformed(gap.start, "all implementations must stand in the library's one outermost module")
    return read_implementation(
        tables.kernels.attributes, function.header, gap.plain_name.partition(".")[0], composites, release
    )


def _require_valid(tables: SymbolTables, definition: Definition, release: int) -> None:
    gap = definition.gap
    for site in definition.sites:
        if site.problem:
            raise site.problem
        if site.kernel and release not in site.kernel.written.call.op.releases:
            raise Malformed(site.name_start, f"LLVM {release} lacks {decode(site.name)}; retarget the library first")
    for inner in definition.gaps:
        if inner.plain_name in CALL_OPS and not all(tables.find(gap.block, name) for name in inner.symbols[:1]):
            raise Malformed(inner.start, f"the library neither defines nor declares @{inner.symbols[0]}")


def item_of(tables: SymbolTables, definition: Definition) -> Item:
    source, gap = tables.source, definition.gap
    start, end = with_comments(source, gap.start, _end_of(tables, definition), _NO_MARKER)
    indentation = indentation_at(source, gap.start) or b""
    lines = _without_aliases(tables, start, end, depth=0).splitlines()
    text = decode(b"\n".join(line.removeprefix(indentation) for line in lines))
    needs = tuple(each.name for each in tables.needed_by([definition])[1:])
    return Item(definition.name, text, needs, signature_of(tables, definition))


def signature_of(tables: SymbolTables, definition: Definition) -> str | None:
    """All that matters to the callers of a function that has no body. None for any other op."""
    header = definition.header
    if not header or definition.body:
        return None
    sides = (
        [tables.kernels.attributes.type(each.type) for each in side] for side in (header.arguments, header.results)
    )
    return f"{definition.gap.plain_name} {list(sides)} {'llvm.emit_c_interface' in header.attributes}"


def _end_of(tables: SymbolTables, definition: Definition) -> int:
    """Past its last token. Keywords with dots cut an unknown op into several gaps."""
    gap = definition.gap
    if gap.is_function and definition.body:
        return function_end(tables.source, definition.body, _NO_MARKER)
    last = gap
    while last.continuation and last.continuation not in tables.definitions:
        last = last.continuation
    return max(token.end for token in tokens_in(tables.source, last.start, last.end))


def _without_aliases(tables: SymbolTables, start: int, end: int, depth: int) -> bytes:
    """The text with what each alias stands for in its place, so that it means the same in any file."""
    source, pieces = tables.source, list[bytes]()
    for found in outside_strings(source, start, end, _ALIAS_OR_RESOURCE):
        if not found["alias"]:
            raise Malformed(found.start(), "a resource cannot be copied along; write the constant as dense<...>")
        # A location may be defined after its use, and is used only within another.
        if tables.kernels.aliases.meanings([found["alias"]], source.size) == [None]:
            raise Malformed(found.start(), f"undefined alias {decode(found['alias'])}")
        alias = tables.kernels.aliases.lookup(found["alias"], source.size)
        span = (alias.start, alias.end)
        if alias.start == alias.end:
            span = (source.data.find(b"(", alias.start) + 1, skip_value(source, alias.start) - 1)
        if depth > MAX_ALIAS_NESTING or sum(map(len, pieces)) > 64 * MAX_ALIAS_GROWTH:
            raise Malformed(found.start(), f"{decode(found['alias'])} expands to too much text")
        pieces += [source.data[start : found.start()], _without_aliases(tables, *span, depth + 1)]
        start = found.end()
    return b"".join([*pieces, source.data[start:end]])
