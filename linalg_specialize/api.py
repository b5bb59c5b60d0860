"""The library's entry points."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

from .catalog.entry import Form
from .catalog.ops import OPS
from .catalog.releases import DEFAULT_RELEASE
from .errors import SpecializeError
from .ir.affine import AffineMap
from .ir.payload import Payload, Value
from .ir.structured import StructuredOp
from .passes.options import Emit, Options, allowed_ops, source_forms
from .report import Report
from .rewrite.memo import located_meaning
from .rewrite.run import Run
from .syntax.aliases import Aliases
from .syntax.attributes import Attributes
from .syntax.parser import parse_span
from .syntax.reader import Reader
from .syntax.scanner import OpSite, Scanner
from .syntax.source import Malformed, Source, decode, encode


class Result(NamedTuple):
    text: str
    report: Report


def specialize(
    text: str,
    *,
    emit: Emit = "named",
    sources: str | Iterable[str] | None = None,
    target: int = DEFAULT_RELEASE,
    retarget: bool = False,
    only: str | Iterable[str] = (),
    skip: str | Iterable[str] = (),
    one_to_one: bool = False,
    split_payloads: bool = False,
    keep_flags: bool = False,
    strip_comments: bool = False,
    strict: bool = False,
    keep_going: bool = False,
    path: str = "<string>",
) -> Result:
    """Rewrites MLIR text. The options are the command line's; `sources` is `--from`, and `path` is for messages."""
    options = Options(
        emit=emit,
        sources=source_forms(sources, emit, retarget),
        target=target,
        retarget=retarget,
        allowed=allowed_ops(only, skip),
        one_to_one=one_to_one,
        split_payloads=split_payloads,
        keep_flags=keep_flags,
        strip_comments=strip_comments,
        strict=strict,
        keep_going=keep_going,
    )
    pieces: list[bytes] = []
    report = Run(_source(text, path), options.validated(), pieces.append, with_report=True).finish()
    return Result(decode(b"".join(pieces)), report)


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


def parse(text: str, *, release: int = DEFAULT_RELEASE, path: str = "<string>") -> Document:
    """Reads every structured linalg op as `release` does or, if that lacks it, as the newest release that has it."""
    Options(target=release).validated()
    source = _source(text, path)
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
    source = _source(text, "<string>")
    try:
        return Attributes(source, Aliases(source)).affine_map(parse_span(source, 0, source.size, "attribute"))
    except Malformed as problem:
        raise source.error(problem) from None


def _source(text: str, path: str) -> Source:
    try:
        return Source(encode(text), path)
    except UnicodeEncodeError as error:
        raise SpecializeError(f"the text is not valid Unicode: {error.reason}", path) from None
