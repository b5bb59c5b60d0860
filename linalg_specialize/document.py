"""The library's entry points for reading."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache, partial
from os import PathLike

from .catalog.entry import Form
from .catalog.releases import DEFAULT_RELEASE
from .graph.builder import Builder
from .graph.functions import function_name
from .graph.nodes import Gap, Site, Variable
from .ir.affine import AffineMap
from .ir.payload import Payload, Value
from .ir.structured import StructuredOp
from .ir.types import Type
from .options.choices import Options
from .syntax.aliases import Aliases
from .syntax.attributes import Attributes
from .syntax.parser import parse_span
from .syntax.source import Malformed, Source, source_of


@dataclass(frozen=True, eq=False, repr=False)
class LinalgOp(StructuredOp):
    """An op of a document. A named or category op has the maps, iterators and payload that it stands for."""

    inputs: tuple[Value, ...]
    outputs: tuple[Value, ...]
    maps: tuple[AffineMap, ...]
    iterators: tuple[str, ...]
    payload: Payload
    name: str
    form: Form
    line: int
    column: int
    function: str | None
    text: str

    def __repr__(self) -> str:
        return f"<{self.name} at {self.line}:{self.column}>"


@dataclass(frozen=True, repr=False)
class Document:
    """A parsed text. Iterating gives the structured linalg ops, in order. `str` gives the text back, unchanged."""

    text: str
    ops: tuple[LinalgOp, ...]

    def __iter__(self) -> Iterator[LinalgOp]:
        return iter(self.ops)

    def __str__(self) -> str:
        return self.text


def parse(text: str, *, release: int = DEFAULT_RELEASE, path: str | PathLike[str] = "<string>") -> Document:
    """Reads every structured linalg op as `release` does or, if that lacks it, as the newest release that has it."""
    Options(target=release).validated()
    source = source_of(text, path)
    builder = Builder(source, release)
    name_of = cache(partial(function_name, source, builder.kernels.attributes))
    try:
        sites = (site for graph in builder for site in graph.sites if site.form)
        values: dict[tuple[Variable, Type], Value] = {}
        ops = [_linalg_op(source, site, name_of, values) for site in sites]
    except Malformed as problem:
        raise source.error(problem) from None
    return Document(text, tuple(ops))


def _linalg_op(
    source: Source, site: Site, name_of: Callable[[Gap], str | None], values: dict[tuple[Variable, Type], Value]
) -> LinalgOp:
    """All ops that use one value share its `Value`, which `values` keeps."""
    if site.problem:
        raise site.problem
    kernel = site.own_kernel()
    shared = {
        own: values.setdefault((variable, own.type), Value(own.name, own.type, variable.constant))
        for own, variable in zip(kernel.operands, site.original.operands if site.original else ())
    }
    op = kernel.meaning.op.with_values(lambda own: shared.get(own, own))
    line, column = source.locate(site.name_start)
    function = site.block.region.function
    return LinalgOp(
        inputs=op.inputs,
        outputs=op.outputs,
        maps=op.maps,
        iterators=op.iterators,
        payload=op.payload,
        name=kernel.name,
        form=kernel.written.call.op.form,
        line=line,
        column=column,
        function=name_of(function) if function else None,
        text=source.text(site.start, site.end),
    )


def parse_affine_map(text: str) -> AffineMap:
    """Reads one `affine_map<...>`."""
    source = source_of(text, "<string>")
    try:
        return Attributes(source, Aliases(source)).affine_map(parse_span(source, 0, source.size, "attribute"))
    except Malformed as problem:
        raise source.error(problem) from None
