"""Lists the kernels of a text."""

from __future__ import annotations

from collections.abc import Mapping
from functools import cache

from ..analysis.work import bytes_of, flops
from ..catalog.ops import LISTED_OPS
from ..catalog.other_ops import CALL_OPS
from ..composites.composite import LAYOUT, NAME, PREFIX, Composite
from ..composites.work import formula_flops
from ..graph.nodes import Site
from ..graph.symbols import Definition, SymbolTables
from ..ir.payload import NEW, Value
from ..ir.reason import Refusal
from ..ir.types import INDEX, Type
from ..linking.implementations import read_layout, read_named_op
from ..ops.linalg import Linalg
from ..ops.packs import Pack
from ..ops.softmax import Softmax
from ..ops.step import Step
from ..options.choices import Options
from ..report import KernelReport, merged_kernels
from ..syntax.attributes import Attributes
from ..syntax.headers import Header
from ..syntax.source import Malformed, Source, decode
from .runs import Runs, runs_in, runs_of_functions


def kernels_of(source: Source, options: Options, composites: Mapping[str, Composite]) -> tuple[KernelReport, ...]:
    """The heaviest first. The ops of an implementation are the user's, and are not listed."""
    tables = SymbolTables(source, options.target, options.split_marker)
    runs = runs_of_functions(tables)
    found = [_of_op(tables, site, Runs()) for site in tables.sites if not site.block.region.function]
    for function in tables.functions:
        if function in tables.library_code:
            continue
        is_linked = tables.implementation_of(function) is not None
        # One that calls something else has had some of its own ops linked.
        is_whole = is_linked or not any(gap.plain_name in CALL_OPS for gap in function.gaps)
        whole = _of_function(tables, function, composites, options.target) if is_whole else None
        if whole:
            found.append(_counted(whole._replace(linked=is_linked), runs[function]))
        if is_linked or not whole:  # the ops of a linked function are its adapter's copies
            found += [_of_op(tables, site, runs[function]) for site in function.sites]
    return merged_kernels(kernel for kernel in found if kernel and kernel.count)


def _of_op(tables: SymbolTables, site: Site, runs: Runs) -> KernelReport | None:
    """None for an op that is not linalg's. `runs` are those of its function."""

    def filled(value: Value) -> Value:
        return Value(NEW, value.type.filled(site.extents))

    if site.kernel:
        meaning = site.kernel.meaning
        op = (meaning.followed or meaning.op).with_values(cache(filled))
        types, work = [each.type for each in op.inputs + op.outputs], flops(op)
    elif site.original and (step := site.original.step_if(Softmax) or site.original.step_if(Pack)):
        types, work = [filled(each).type for each in step.operands if each.type != INDEX], _flops(step)
    else:
        return None
    kernel = _kernel(decode(site.name), "generic" if site.form == "generic" else "named", types, work)
    return _counted(kernel, runs.times(runs_in(tables, site.block)))


def _counted(kernel: KernelReport, runs: Runs) -> KernelReport:
    return kernel._replace(count=runs.number, count_is_guess=runs.is_guess)


def _flops(step: Step) -> int | None:
    if isinstance(step, Softmax):
        return step.flops
    return flops(step.op) if isinstance(step, Linalg) else 0


def _kernel(name: str, kind: str, types: list[Type], flops: int | None) -> KernelReport:
    return KernelReport(name, kind, tuple(map(str, types)), 1, linked=False, flops=flops, bytes=bytes_of(types))


def _of_function(
    tables: SymbolTables, function: Definition, composites: Mapping[str, Composite], release: int
) -> KernelReport | None:
    """None if it has no tag, or one that cannot be read."""
    name, header, attributes = function.tag(NAME), function.header, tables.kernels.attributes
    if not (name and header):
        return None
    try:
        if name.startswith("linalg."):
            return _of_linked_op(attributes, header, name, release)
        return _of_composite(attributes, header, name, composites.get(name))._replace(layout=function.tag(LAYOUT))
    except (Malformed, Refusal, KeyError, IndexError):
        return None


def _of_linked_op(attributes: Attributes, header: Header, name: str, release: int) -> KernelReport:
    types = [attributes.type(each.type) for each in header.arguments]
    entry = LISTED_OPS[name.removeprefix("linalg.")]
    op = read_named_op(attributes, header, entry, types, header.attributes[PREFIX + NAME])
    return _kernel(name, "named", types, _flops(op.step([Value(NEW, each) for each in types], release)))


def _of_composite(attributes: Attributes, header: Header, name: str, composite: Composite | None) -> KernelReport:
    """Its arithmetic is unknown if its formula is. The sizes that it is passed are no operands."""
    operands = [type for each in header.arguments if (type := attributes.type(each.type)) != INDEX]
    tensors = [*operands, *(attributes.type(each.type) for each in header.results)]
    work = None
    if composite:
        work = formula_flops(composite, read_layout(attributes, header.attributes[PREFIX + LAYOUT], composite), tensors)
    return _kernel(name, "composite", operands, work)._replace(bytes=bytes_of(tensors))
