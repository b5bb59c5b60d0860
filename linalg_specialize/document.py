"""The library's entry points for reading."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from os import PathLike

from .catalog.entry import Form
from .catalog.ops import OPS
from .catalog.releases import DEFAULT_RELEASE
from .ir.affine import AffineMap
from .ir.payload import Payload, Value
from .ir.structured import StructuredOp
from .options.choices import Options
from .rewrite.memo import located_meaning
from .syntax.aliases import Aliases
from .syntax.attributes import Attributes
from .syntax.parser import parse_span
from .syntax.reader import Reader
from .syntax.scanner import OpSite, Scanner
from .syntax.source import Malformed, decode, encode, source_of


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
    """Iterating gives the structured linalg ops, in order. `str` gives the text back, unchanged."""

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
    scanner = Scanner(source, {name.encode() for name in OPS})
    reader = Reader(source, scanner.aliases)

    def read(site: OpSite) -> LinalgOp:
        written = reader.read(site)
        literals = {name: site.scope.literal_of(encode(name)) for name in written.scalars}
        written = written.with_constants({name: decode(literal) for name, literal in literals.items() if literal})
        op = located_meaning(site, written, release).op
        if op.payload.unreadable:
            scanner.enter(site)
        parts = (op.inputs, op.outputs, op.maps, op.iterators, op.payload)
        place = (*source.locate(site.name_start), site.scope.function)
        return LinalgOp(*parts, written.call.name, written.call.op.form, *place, source.text(site.start, site.end))

    try:
        return Document(text, tuple(map(read, scanner)))
    except Malformed as problem:
        raise source.error(problem) from None


def parse_affine_map(text: str) -> AffineMap:
    """Reads one `affine_map<...>`."""
    source = source_of(text, "<string>")
    try:
        return Attributes(source, Aliases(source)).affine_map(parse_span(source, 0, source.size, "attribute"))
    except Malformed as problem:
        raise source.error(problem) from None
