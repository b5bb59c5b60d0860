"""Reads a library: its implementations, and the text of all that they need."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence, Set

from ..catalog.other_ops import CALL_OPS, MODULE_OPS, RETURN_OPS
from ..composites.composite import IMPLEMENTS, PREFIX, Composite
from ..driver.run import Run
from ..errors import SpecializeError
from ..graph.nodes import Block
from ..graph.symbols import Definition, SymbolTables
from ..options.choices import Options
from ..records import NamedTuple
from ..report import Diagnostic
from ..syntax.skipping import Lexeme, tokens_in
from ..syntax.source import Malformed, Source, decode, encode, unquoted
from .implementations import Implementation, read_implementation
from .items import NO_MARKER, Item

# What stands before a symbol that MLIR's verifier looks up: the end of an op's name, or a property of the generic form.
_LOOKUPS = (b"call", b".constant", b".get_global", b".addressof", b".load", b".launch_func")
_LOOKUP_KEYS = (b"callee", b"name", b"global_name", b"global", b"kernel")
_ONLY_USE = (*RETURN_OPS, *CALL_OPS)  # the unknown ops that bind no name


class Library(NamedTuple):
    path: str
    implementations: tuple[Implementation, ...]
    items: Mapping[str, Item]
    places: Mapping[str, tuple[int, int]]  # the line and the column of each implementation

    def with_needs(self, symbol: str) -> list[Item]:
        return [self.items[name] for name in (symbol, *self.items[symbol].needs)]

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
        return _library(SymbolTables(source, release, NO_MARKER), composites, release)
    except Malformed as problem:
        raise source.error(problem) from None


def _library(tables: SymbolTables, composites: Mapping[str, Composite], release: int) -> Library:
    source = tables.source
    roots = [each for each in tables.functions if _claims_to_implement(tables, each)]
    if not roots:
        raise Malformed(0, f"no function of this library has the attribute {PREFIX}{IMPLEMENTS}")
    implementations = [_implementation(tables, root, roots[0].gap.block, composites, release) for root in roots]
    needed = tables.needed_by(roots)
    for definition in needed:
        _require_valid(tables, definition)
        _require_defined_values(definition)
    _require_spelling(tables, needed, release)
    _require_no_initializer(tables, needed)
    items = {each.name: Item(tables, each) for each in needed}
    places = {root.name: source.locate(root.gap.start) for root in roots}
    return Library(source.path, tuple(implementations), items, places)


def _claims_to_implement(tables: SymbolTables, function: Definition) -> bool:
    if function.header:
        return PREFIX + IMPLEMENTS in function.header.attributes
    end = function.body.start if function.body else function.gap.end
    if tables.source.find(encode(PREFIX + IMPLEMENTS), function.gap.start, end) >= 0:
        raise Malformed(function.gap.start, "cannot read the signature and the attributes of this function")
    return False


def _implementation(
    tables: SymbolTables, function: Definition, table: Block, composites: Mapping[str, Composite], release: int
) -> Implementation:
    gap, owner = function.gap, function.gap.block.region.owner
    assert function.header
    if gap.plain_name not in ("func.func", "util.func"):
        raise Malformed(gap.start, "an implementation must be a func.func or a util.func")
    if tables.find(gap.block, function.name) is not function:
        raise Malformed(gap.start, f"@{function.name} is defined twice")
    is_outermost = owner is None or (owner.plain_name in MODULE_OPS and owner.block.region is tables.file)
    if not is_outermost or gap.block is not table:
        raise Malformed(gap.start, "all implementations must stand in the library's one outermost module")
    return read_implementation(tables.kernels.attributes, function.header, function.dialect, composites, release)


def _require_valid(tables: SymbolTables, definition: Definition) -> None:
    gap = definition.gap
    for site in definition.sites:
        if site.problem:
            raise site.problem
    header = definition.header
    if header and not definition.body and not header.keywords and gap.plain_name == "func.func":
        raise Malformed(gap.start, f"@{definition.name} has no body, so MLIR wants it declared private")
    for symbol in _looked_up(tables.source, definition):
        if not tables.find(gap.block, name := unquoted(decode(symbol.text[1:]))):
            raise Malformed(symbol.start, f"the library neither defines nor declares @{name}")


def _require_defined_values(definition: Definition) -> None:
    """Only where a name is certainly a use, as an unknown op may bind one."""
    uses = [(op.site.name_start, op.operands) for op in definition.ops]
    uses += [(gap.name_start, tuple(gap.operands)) for gap in definition.gaps if gap.plain_name in _ONLY_USE]
    for offset, operands in uses:
        if undefined := [each for each in operands if not (each.definer or each.owner)]:
            raise Malformed(offset, f"{undefined[0]} is not defined")


def _require_spelling(tables: SymbolTables, needed: Sequence[Definition], release: int) -> None:
    """The items are copied as they are. A run that rewrites nothing warns of each op that the target would not read."""
    others = {each.gap.start for each in tables.functions if each not in needed}
    run = Run(tables.source, Options(sources=frozenset(), target=release, keep_going=True), None, kept=others)
    run.finish()
    for offset, message in run.warnings:
        if any(each.gap.start <= offset < each.end for each in needed):
            raise Malformed(offset, f"a library must be written for the target: {message.partition('; ')[0]}")


def _require_no_initializer(tables: SymbolTables, needed: Sequence[Definition]) -> None:
    """One has no symbol, so nothing leads to it, and its global would be copied without it."""
    names = {each.name for each in needed if not each.gap.is_function}
    for gap in tables.gaps:
        if gap.plain_name.endswith(".initializer"):
            initializer = Definition(tables.kernels, gap, "")
            if filled := names.intersection(each.name for each in tables.needed_by([initializer])):
                raise Malformed(gap.start, f"an initializer cannot be copied along; give @{min(filled)} its value")


def _looked_up(source: Source, definition: Definition) -> Iterator[Lexeme]:
    """The symbols that a function calls or reads."""
    tokens = list(tokens_in(source, definition.gap.start, definition.end)) if definition.gap.is_function else []
    for key, before, token in zip(tokens, tokens[1:], tokens[2:]):
        is_property = before.text == b"=" and key.text in _LOOKUP_KEYS
        if token.kind == "symbol" and (is_property or before.text.endswith(_LOOKUPS)):
            yield token
