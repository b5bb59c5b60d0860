"""The library's entry points for reading."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache, partial
from os import PathLike

from .analysis.work import flops, loop_extents
from .catalog.entry import Form
from .catalog.releases import DEFAULT_RELEASE
from .graph.builder import Builder
from .graph.functions import function_name
from .graph.nodes import Gap, Site, Variable
from .ir.affine import AffineMap
from .ir.payload import Payload, Value
from .ir.reason import Reason
from .ir.structured import PARALLEL, REDUCTION, StructuredOp
from .ir.types import Type
from .ops.softmax import Softmax
from .options.choices import Options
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
        sites = (site for graph in builder for site in graph.linalg_sites if site.form or _softmax(site))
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
    if softmax := _softmax(site):
        op, operands, work = _as_structured(softmax), softmax.operands, softmax.flops
    else:
        kernel = site.own_kernel()
        op, operands, work = (
            kernel.meaning.op,
            tuple(kernel.operands),
            flops(kernel.meaning.followed or kernel.meaning.op),
        )
    shared = {
        own: values.setdefault((variable, own.type), Value(own.name, own.type, variable.constant))
        for own, variable in zip(operands, site.original.operands if site.original else ())
    }
    op = op.with_values(lambda own: shared.get(own, own))
    line, column = source.locate(site.name_start)
    function = site.block.region.function
    return LinalgOp(
        inputs=op.inputs,
        outputs=op.outputs,
        maps=op.maps,
        iterators=op.iterators,
        payload=op.payload,
        name=decode(site.name),
        form=site.form or "named",
        line=line,
        column=column,
        function=name_of(function) if function else None,
        text=source.text(site.start, site.end),
        loop_extents=loop_extents(op),
        flops=work,
    )


def _softmax(site: Site) -> Softmax | None:
    return site.original.step_if(Softmax) if site.original else None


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
