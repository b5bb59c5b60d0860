"""The roles that the tool infers for loops are those that the transform dialect's match ops report."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Sequence
from random import Random

import pytest

from linalg_specialize import ContractionDims, ConvolutionDims, infer_contraction_dims, infer_convolution_dims, parse
from linalg_specialize.catalog.entry import Call
from linalg_specialize.catalog.expand import expand
from linalg_specialize.catalog.ops import FORMULA_OPS, OPS
from linalg_specialize.catalog.releases import since
from linalg_specialize.ir.affine import positions

from ..mlir import RELEASES, opt
from .calls import indexing_calls, is_legal, with_workable_elements
from .texts import as_generic, printed

pytestmark = pytest.mark.parametrize("release", RELEASES)

_OP, _NUMBERS = "!transform.any_op", "!transform.param<i64>"
_BRIEFLY = "assume_verified, skip_regions, use_local_scope"
_REPORT = re.compile(r"IR printer: (\w+) \]\]\]\s+func\.func @f(\d+)\(.*found = (\d+)")
_PAIRS_BY_POSITION = since(23)  # earlier releases sort the filter loops


def _script(question: str, roles: Sequence[str]) -> str:
    """Prints a function's head once for each number of each role. IREE's drivers cannot emit numbers as remarks."""
    types, count = ", ".join([_NUMBERS] * len(roles)), len(roles)
    answers = ", ".join(f"%each#{position}" for position in range(count))
    reports = "".join(
        f"""
        transform.foreach %roles#{position} : {_NUMBERS} {{
        ^bb0(%number: {_NUMBERS}):
          transform.annotate %function "found" = %number : {_OP}, {_NUMBERS}
          "transform.print"(%function) <{{name = "{role}", {_BRIEFLY}}}> : ({_OP}) -> ()
        }}"""
        for position, role in enumerate(roles)
    )
    return f"""
      transform.named_sequence @__transform_main(%root: {_OP} {{transform.readonly}}) {{
        %ops = transform.structured.match interface{{LinalgOp}} in %root : ({_OP}) -> {_OP}
        transform.foreach %ops : {_OP} {{
        ^bb0(%op: {_OP}):
          %roles:{count} = transform.match.structured failures(suppress) %op : ({_OP}) -> ({types}) {{
          ^bb0(%structured: {_OP}):
            %each:{count} = transform.match.structured.{question} %structured : ({_OP}) -> ({types})
            transform.match.structured.yield {answers} : {types}
          }}
          %function = transform.get_parent_op %op : ({_OP}) -> {_OP}{reports}
        }}
        transform.yield
      }}"""


def module_of(calls: Sequence[Call], release: int) -> str:
    return "".join(printed(f"f{number}", call, release) for number, call in enumerate(calls))


def classified(calls: Sequence[Call], release: int, question: str, roles: Sequence[str]) -> list[list[tuple[int, ...]]]:
    """For each call, the numbers that MLIR gives each role. All are empty where it has no answer."""
    text = module_of(calls, release) + _script(question, roles)
    output = opt(release, f"module attributes {{transform.with_named_sequence}} {{{text}}}", "--transform-interpreter")
    found: dict[tuple[int, str], tuple[int, ...]] = defaultdict(tuple)
    for role, function, number in _REPORT.findall(output):
        found[int(function), role] += (int(number),)
    return [[found[function, role] for role in roles] for function in range(len(calls))]


def renumbered(call: Call, release: int, rng: Random) -> Call:
    op = expand(call, release)
    order = rng.sample(range(op.loop_count), op.loop_count)
    maps = tuple(indexing.renumbered(positions(order)) for indexing in op.maps)
    return as_generic(op)._replace(maps=maps, iterators=tuple(op.iterators[loop] for loop in order))


def subjects(release: int) -> list[Call]:
    """Ops with each of their maps and strides, and each as a generic with its loops shuffled.

    MLIR answers for two inputs only, so quantized ops are left out.
    """
    entries = [entry for entry in (*FORMULA_OPS, OPS["contract"]) if not entry.formula.scalars]
    calls = [call for entry in entries for call in indexing_calls(entry) if call.outputs[0].type.kind == "tensor"]
    calls = [call for each in calls if is_legal(call := with_workable_elements(each, release), release)]
    assert {call.op for call in calls} == {entry for entry in entries if release in entry.releases}
    rng = Random(release)
    return calls + [renumbered(call, release, rng) for call in calls]


def test_contraction_dims(release: int) -> None:
    calls = subjects(release)
    answers = classified(calls, release, "classify_contraction_dims", ContractionDims._fields)
    assert any(all(roles) for roles in answers)
    for op, roles in zip(parse(module_of(calls, release), release=release), answers, strict=True):
        theirs = ContractionDims(*roles)
        expected = theirs if theirs.m and theirs.n and theirs.k else None
        assert infer_contraction_dims(op) == expected, op.text
        assert infer_contraction_dims(op.maps) == expected, op.text


def with_sorted_filter_loops(dims: ConvolutionDims) -> ConvolutionDims:
    loops, dilations = zip(*sorted(zip(dims.filter_loop, dims.dilations)))
    return dims._replace(filter_loop=loops, dilations=dilations)


def test_convolution_dims(release: int) -> None:
    calls = subjects(release)
    answers = classified(calls, release, "classify_convolution_dims", ConvolutionDims._fields)
    assert all(any(roles[role] for roles in answers) for role in range(len(ConvolutionDims._fields)))
    for op, roles in zip(parse(module_of(calls, release), release=release), answers, strict=True):
        ours = infer_convolution_dims(op)
        if ours and release not in _PAIRS_BY_POSITION:
            ours = with_sorted_filter_loops(ours)
        assert ours == (ConvolutionDims(*roles) if any(roles) else None), op.text
