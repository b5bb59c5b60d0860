"""The library's entry points for reading."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cache, partial
from os import PathLike

from .analysis.work import flops, loop_extents
from .catalog.entry import Form
from .catalog.releases import DEFAULT_RELEASE
from .graph.builder import Builder
from .graph.functions import function_name
from .graph.nodes import Gap, Graph, Site, Variable
from .graph.written import written_steps
from .ir.affine import AffineMap
from .ir.payload import Payload, Value
from .ir.reason import Reason
from .ir.structured import PARALLEL, REDUCTION, StructuredOp
from .ir.types import Type
from .kernels.memo import Kernels
from .ops.softmax import Softmax
from .options.choices import Options
from .records import NamedTuple
from .syntax.aliases import Aliases
from .syntax.attributes import Attributes
from .syntax.parser import parse_span
from .syntax.source import Malformed, Source, decode, source_of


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
    loop_extents: tuple[int | None, ...]
    flops: int | None

    def __repr__(self) -> str:
        return f"<{self.name} at {self.line}:{self.column}>"


@dataclass(frozen=True, repr=False)
class Document:
    """A parsed text. Iterating gives its linalg ops, in order. `str` gives the text back, unchanged."""

    text: str
    ops: tuple[LinalgOp, ...]

    def __iter__(self) -> Iterator[LinalgOp]:
        return iter(self.ops)

    def __len__(self) -> int:
        return len(self.ops)

    def __str__(self) -> str:
        return self.text


def parse(text: str, *, release: int = DEFAULT_RELEASE, path: str | PathLike[str] = "<string>") -> Document:
    """Reads each op as `release` does or, if that lacks it, as the newest release that has it."""
    Options(target=release).validated()
    source = source_of(text, path)
    builder = Builder(source, release)
    name_of = cache(partial(function_name, source, builder.kernels.attributes))
    try:
        values: dict[tuple[Variable, Type], Value] = {}
        ops = [_linalg_op(source, each, name_of, values) for graph in builder for each in _read(graph, builder.kernels)]
    except Malformed as problem:
        raise source.error(problem) from None
    return Document(text, tuple(ops))


class _Read(NamedTuple):
    """An op, with its operands as it names them and as the graph has them."""

    place: Site | Gap
    end: int
    op: StructuredOp
    operands: Iterable[tuple[Value, Variable]]
    flops: int | None


def _read(graph: Graph, kernels: Kernels) -> list[_Read]:
    found = [_read_structured(site) for site in graph.linalg_sites if site.form]
    for place, end, softmax in written_steps(graph, kernels, Softmax):
        if not softmax.axis < softmax.source.type.rank == softmax.output.type.rank:
            continue
        variables = place.operands if isinstance(place, Gap) else place.original.operands if place.original else ()
        found.append(_Read(place, end, _as_structured(softmax), zip(softmax.operands, variables), softmax.flops))
    return sorted(found, key=lambda each: each.place.start)


def _read_structured(site: Site) -> _Read:
    if site.problem:
        raise site.problem
    kernel = site.own_kernel()
    operands = zip(kernel.operands, site.original.operands if site.original else ())
    return _Read(site, site.end, kernel.meaning.op, operands, flops(kernel.meaning.followed or kernel.meaning.op))


def _linalg_op(
    source: Source, read: _Read, name_of: Callable[[Gap], str | None], values: dict[tuple[Variable, Type], Value]
) -> LinalgOp:
    """All ops that use one value share its `Value`, which `values` keeps."""
    shared = {
        own: values.setdefault((variable, own.type), Value(own.name, own.type, variable.constant))
        for own, variable in read.operands
    }
    op, place = read.op.with_values(lambda own: shared.get(own, own)), read.place
    line, column = source.locate(place.name_start)
    function = place.block.region.function
    return LinalgOp(
        inputs=op.inputs,
        outputs=op.outputs,
        maps=op.maps,
        iterators=op.iterators,
        payload=op.payload,
        name=decode(place.name).strip('"'),
        form=place.form if isinstance(place, Site) and place.form else "named",
        line=line,
        column=column,
        function=name_of(function) if function else None,
        text=source.text(place.start, read.end),
        loop_extents=loop_extents(op),
        flops=read.flops,
    )


def _as_structured(softmax: Softmax) -> StructuredOp:
    """It has a loop for each axis, and reduces along one. No payload can say what it computes."""
    rank, element = softmax.result.type.rank, softmax.result.type.element
    iterators = tuple(REDUCTION if loop == softmax.axis else PARALLEL for loop in range(rank))
    payload = Payload((element, element), (), Reason("softmax", "a softmax is no single loop nest"))
    return StructuredOp((softmax.source,), (softmax.output,), (AffineMap.identity(rank),) * 2, iterators, payload)


def parse_affine_map(text: str) -> AffineMap:
    """Reads one `affine_map<...>`."""
    source = source_of(text, "<string>")
    try:
        return Attributes(source, Aliases(source)).affine_map(parse_span(source, 0, source.size, "attribute"))
    except Malformed as problem:
        raise source.error(problem) from None
