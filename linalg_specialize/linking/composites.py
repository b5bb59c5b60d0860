"""Gives a tagged function a new body, which calls an implementation."""

from __future__ import annotations

from collections.abc import Sequence

from ..composites.composite import NAME, PREFIX, Composite
from ..graph.symbols import Definition
from ..output.functions import located
from ..output.layout import indent_step, location_after, on_new_lines
from ..output.splice import Edit
from ..syntax.skipping import comments_in, tokens_in
from ..syntax.source import Source, decode, encode
from ..syntax.tree import start_of
from .adapters import Adapter, composite_adapter
from .buffers import NO_INLINE
from .checking import prove_adapter
from .implementations import Implementation
from .linker import Choice, Linker, dialect_of
from .tagged import Tagged


def link_composite(linker: Linker, function: Definition, composite: Composite, choices: Sequence[Choice]) -> str:
    """Returns the implementation's symbol in the module, or refuses."""
    assert function.header
    dialect = dialect_of(function)
    tagged = Tagged(linker.tables.kernels.attributes, function, composite)

    def adapt(implementation: Implementation, symbol: str) -> Adapter:
        adapter = composite_adapter(tagged, implementation, symbol, linker.release, dialect)
        prove_adapter(tagged, implementation, adapter, dialect, linker.release)
        return adapter

    implementation, symbol, adapter = linker.best_fit(function, choices, adapt)
    location = decode(location_after(linker.source, function.sites[-1].end)[0])
    lines = located([*adapter.listing.lines, dialect.returned(adapter.result)], location)
    linker.edits.append(_new_body(linker.source, function, lines))
    if implementation.is_on_buffers and NO_INLINE not in function.header.attributes:
        linker.edits.append(_one_more_attribute(linker.source, function, NO_INLINE))
    return symbol


def _new_body(source: Source, function: Definition, lines: Sequence[str]) -> Edit:
    """The comments of the ops that go stay at the top."""
    body = function.body
    assert body
    start = max(body.blocks[-1].end, body.start + 1)
    while source.data[start - 1 : start].isspace():  # a block's label ends where its first op starts
        start -= 1
    comments = [source.text(*span) for span in comments_in(source, start, body.end - 1)]
    indent = indent_step(source, function.sites[0].start)
    indented = [indent + line for line in (*comments, *lines)]
    return Edit(start, body.end, b"".join(on_new_lines(source, [*indented, "}"], function.gap.start)))


def _one_more_attribute(source: Source, function: Definition, entry: str) -> Edit:
    """At the end of the dictionary that has its tag."""
    assert function.header
    tag = start_of(function.header.attributes[PREFIX + NAME])
    dictionary = next(region for region in function.gap.regions if region.start < tag < region.end)
    *_, last = tokens_in(source, dictionary.start, dictionary.end - 1)
    return Edit(last.end, last.end, encode(f", {entry}"))
