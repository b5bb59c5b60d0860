"""Lists the kernels of a text."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from functools import cache

from ..analysis.work import bytes_of, flops, times
from ..catalog.ops import LISTED_OPS
from ..composites.composite import LAYOUT, NAME, PREFIX, Composite
from ..composites.work import formula_flops
from ..graph.nodes import Site
from ..graph.symbols import Definition, SymbolTables
from ..ir.payload import NEW, Value
from ..ir.reason import Refusal
from ..ir.types import INDEX, Type
from ..linking.implementations import read_layout, read_named_op
from ..linking.stage import implementation_called_by
from ..ops.linalg import Linalg
from ..ops.softmax import Softmax
from ..ops.step import Step
from ..options.choices import Options
from ..report import KernelReport, merged_kernels
from ..syntax.source import Malformed, Source, decode
from .runs import runs_in, runs_of_functions

_FLOPS_OF_SOFTMAX = 5  # for each element: a maximum, a difference, an exponential, a sum and a quotient


def kernels_of(source: Source, options: Options, composites: Mapping[str, Composite]) -> tuple[KernelReport, ...]:
    """The heaviest first. The ops of an implementation are the user's, and are not listed."""
    tables = SymbolTables(source, options.target, options.split_marker)
    runs = runs_of_functions(tables)
    found = [kernel for site in tables.sites if not site.block.region.function for kernel in _of_op(site, 1)]
    for function in tables.functions:
        if function in tables.library_code:
            continue
        is_linked = implementation_called_by(tables, function) is not None
        # One that calls something else has had some of its own ops linked.
        is_whole = is_linked or not any(gap.plain_name.endswith("call") for gap in function.gaps)
        whole = _of_function(tables, function, composites, options.target) if is_whole else None
        if whole:
            found.append(whole._replace(count=runs[function], linked=is_linked))
        if is_linked or not whole:
            found += [kernel for site in function.sites for kernel in _of_op(site, runs[function])]
    return merged_kernels(found)


def _of_op(site: Site, runs: int) -> Iterator[KernelReport]:
    kind = "generic" if site.form == "generic" else "named"
    if site.kernel:
        meaning = site.kernel.meaning
        op = (meaning.followed or meaning.op).with_values(
            cache(lambda each: Value(NEW, each.type.filled(site.extents)))
        )
        yield _kernel(
            decode(site.name),
            kind,
            [each.type for each in op.inputs + op.outputs],
            flops(op),
            runs * runs_in(site.block),
        )
    elif site.original and (softmax := site.original.step_if(Softmax)):
        yield _kernel(
            softmax.name, kind, [each.type for each in softmax.operands], _flops(softmax), runs * runs_in(site.block)
        )


def _flops(step: Step) -> int | None:
    return flops(step.op) if isinstance(step, Linalg) else times(_FLOPS_OF_SOFTMAX, step.result.type.shape)


def _kernel(name: str, kind: str, types: list[Type], flops: int | None, count: int = 1) -> KernelReport:
    return KernelReport(name, kind, tuple(map(str, types)), count, linked=False, flops=flops, bytes=bytes_of(types))


def _of_function(
    tables: SymbolTables, function: Definition, composites: Mapping[str, Composite], release: int
) -> KernelReport | None:
    """None if it has no tag, or one that cannot be read."""
    name, header, attributes = function.tag(NAME), function.header, tables.kernels.attributes
    if not (name and header):
        return None
    try:
        types = [type for each in header.arguments if (type := attributes.type(each.type)) != INDEX or "." in name]
        if entry := "." in name and LISTED_OPS.get(name.partition(".")[2]):
            op = read_named_op(attributes, header, entry, types, header.attributes[PREFIX + NAME])
            return _kernel(name, "named", types, _flops(op.step([Value(NEW, each) for each in types], release)))
        tensors = [*types, *(attributes.type(each.type) for each in header.results)]
        composite = composites.get(name)
        layout = composite and read_layout(attributes, header.attributes[PREFIX + LAYOUT], composite)
    except (Malformed, Refusal, KeyError, IndexError):
        return None
    work = formula_flops(composite, layout, tensors) if composite and layout else None
    return _kernel(name, "composite", types, work)._replace(bytes=bytes_of(tensors), layout=function.tag(LAYOUT))
