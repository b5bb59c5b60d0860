"""Looks around the ops of a rewrite for what triggers a fold of `catalog/folds.py`.

A fold has two ends, and a rewrite can add either: the op that is broken, or the fill that breaks one of the user's.
A loud fold counts where its trigger is in sight. A silent one counts unless the trigger is ruled out for good, as an
argument may become anything by inlining.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from enum import IntEnum

from ..catalog import folds
from ..catalog.folds import FILL_CARRIERS, Fold
from ..catalog.views import has_two_dynamic_axes
from ..ir.payload import INPUT, split_use
from ..ir.scalar_ops import UNSIGNED_CASTS
from ..ir.structured import StructuredOp
from ..steps import ReshapeStep, StructuredStep
from ..syntax.source import Source
from .kernel import Kernel
from .kernels import Kernels
from .memory import viewed_operands
from .nodes import Gap, Graph, Op, Variable

_LONGEST_PATH = 64
_DEEPEST_SIZE = 4
_UNIT_STRIDES = rb"\]\s*\[[\s1,]*\]\s*[:{]|static_strides\s*=\s*array<i64:[\s1,]*>"
_DYNAMIC_OR_ENCODED = rb"tensor<[^<>]*[?,]|!"


class _Fill(IntEnum):
    """Whether a value is a linalg.fill, or will fold to one."""

    NEVER = 0
    MAYBE = 1
    SURELY = 2


def may_arm_a_fold(kernel: Kernel) -> bool:
    """Whether an op needs a closer look even in a graph with no triggers."""
    step = kernel.step
    if isinstance(step, StructuredStep):
        return kernel.name == "linalg.copy" and bool(
            step.results and (step.op.yields[0].args or step.results[0].type.layout)
        )
    return kernel.name == "tensor.dim" or (isinstance(step, ReshapeStep) and None in step.result.type.shape)


def has_fold_triggers(graph: Graph) -> bool:
    """Whether any op of the user's can be broken by a fill or a transpose. Most graphs need no closer look."""
    kernels = {site.kernel for site in graph.linalg_sites if site.kernel}
    has_encodings = any(value.type.layout for kernel in kernels for value, _ in kernel.meaning.op.operands)
    names = {*(kernel.name for kernel in kernels), *(gap.plain_name for gap in graph.gaps)}
    return has_encodings or not names.isdisjoint(("linalg.copy", "tensor.insert_slice", "tensor.concat"))


def folds_armed_by(op: Op, kernels: Kernels) -> Iterator[Fold]:
    """The folds that may go wrong because this op is what it is."""
    if not op.results:
        return
    source = op.site.source
    if op.name == "linalg.copy":
        yield from _folds_of_copy(op)
    if op.name == "tensor.dim" and any(_splits_in_two(kernels, each) for each in _shaped_by(op.operands[0])):
        yield folds.DIM_OF_EXPANSION
    if op.name.endswith("_shape"):
        for expansion, collapse in _reshape_pairs(op):
            yield from _folds_of_reshapes(kernels, expansion, collapse)
    if op.name == "linalg.transpose" and _changes_an_encoding_with_a_neighbour(op):
        yield folds.TRANSPOSE_OF_TRANSPOSE
    if op.name == "linalg.fill" or op.name in FILL_CARRIERS:
        for fold in _folds_of_a_fill(op.results[0], source):
            if _fill_in(op.results[0]) >= (_Fill.MAYBE if fold.is_silent else _Fill.SURELY):
                yield fold


def _reshape_pairs(op: Op) -> Iterator[tuple[Op, Op]]:
    """The expansions, each with a collapse of its result, that the op is one of."""
    pairs = [(op.operands[0].definer, op), *((op, user) for user in op.results[0].uses)]
    for first, second in pairs:
        if isinstance(first, Op) and isinstance(second, Op) and "expand" in first.name and "collapse" in second.name:
            yield first, second


def _folds_of_reshapes(kernels: Kernels, expansion: Op, collapse: Op) -> Iterator[Fold]:
    first, second = kernels.of(expansion).step, kernels.of(collapse).step
    if (
        isinstance(first, ReshapeStep)
        and isinstance(second, ReshapeStep)
        and second.result.type.rank > first.source.type.rank
    ):
        if _splits_in_two(kernels, expansion):
            yield folds.COLLAPSE_OF_DYNAMIC_SPLIT
        if any(_may_fold_to_a_constant(size) for size in expansion.operands[1:]):
            yield folds.COLLAPSE_OF_CONSTANT_SIZE


def _splits_in_two(kernels: Kernels, op: Op) -> bool:
    step = kernels.of(op).step if "expand" in op.name else None
    if not isinstance(step, ReshapeStep):
        return False
    return has_two_dynamic_axes(tuple(extent or None for extent in step.result.type.shape), step.groups)


def _shaped_by(tensor: Variable) -> Iterator[Op]:
    """The ops that a `tensor.dim` of the tensor is folded through."""
    for _ in range(_LONGEST_PATH):
        maker = tensor.definer or tensor.owner
        if isinstance(maker, Op):
            yield maker
        is_cast = isinstance(maker, Gap) and maker.plain_name == "tensor.cast"
        sources = (
            viewed_operands(maker)
            if isinstance(maker, Op)
            else maker.operands
            if is_cast and isinstance(maker, Gap)
            else ()
        )
        if not sources:
            return
        tensor = sources[0]


def _may_fold_to_a_constant(size: Variable, depth: int = 0) -> bool:
    op = size.definer
    if op is None or depth == _DEEPEST_SIZE:
        return False
    if not op.name.endswith(".dim"):
        return all(_may_fold_to_a_constant(operand, depth + 1) for operand in op.operands)
    makers = list(_shaped_by(op.operands[0]))
    sizes = [size for each in makers[-1:] if each.name == "tensor.empty" for size in each.operands]
    owners = [op.operands[0].owner, *(operand.owner for each in makers for operand in viewed_operands(each))]
    is_of_a_cast = any(isinstance(owner, Gap) and owner.plain_name.endswith(".cast") for owner in owners)
    return is_of_a_cast or any(_may_fold_to_a_constant(each, depth + 1) for each in sizes)


def _folds_of_copy(copy: Op) -> Iterator[Fold]:
    if not _casts(copy):
        type = _meaning(copy).outputs[0].type
        yield from [folds.COPY_INTO_ENCODING] if type.layout and None in type.shape else []
        return
    value, init = _operands(copy)
    if _casts_unsigned(copy) and not _is_empty(init):
        yield folds.COPY_OVER_FILL
    fill = _fill_in(value) if _meaning(copy).inputs[0].type.kind == "tensor" else _Fill.NEVER
    if fill == _Fill.SURELY:
        yield folds.COPY_OF_FILL
    if fill and _casts_unsigned(copy):
        yield folds.UNSIGNED_COPY_OF_FILL
    if fill and any(_is_extracted(each) for each in _carried_to(copy.results[0])):
        yield folds.EXTRACT_OF_FILL


def _folds_of_a_fill(fill: Variable, source: Source) -> Iterator[Fold]:
    """The folds that would break some user, were this value a fill."""
    for value in _carried_to(fill):
        for user in value.uses:
            if isinstance(user, Gap):
                yield from _folds_of_unknown_user(user, value, source)
            elif user.name == "linalg.copy" and _casts(user):
                is_input, is_init = (value is operand for operand in _operands(user))
                if is_input:
                    yield folds.COPY_OF_FILL
                if is_input and _casts_unsigned(user):
                    yield folds.UNSIGNED_COPY_OF_FILL
                if is_init and _casts_unsigned(user):
                    yield folds.COPY_OVER_FILL


def _folds_of_unknown_user(user: Gap, fill: Variable, source: Source) -> Iterator[Fold]:
    text = source.data[user.name_end : user.end] if user.plain_name in ("tensor.insert_slice", "tensor.concat") else b""
    if user.plain_name == "tensor.insert_slice" and user.operands[1:2] == [fill]:
        inserted = user.operands[0].definer
        if not re.search(_UNIT_STRIDES, text) and not (inserted and inserted.name.startswith("linalg.")):
            yield folds.PAD_INTO_FILL
    may_change_its_type = user.plain_name == "tensor.concat" and re.search(_DYNAMIC_OR_ENCODED, text)
    if may_change_its_type and all(each is fill or _fill_in(each) == _Fill.SURELY for each in user.operands):
        yield folds.CONCAT_OF_FILLS


def _fill_in(variable: Variable) -> _Fill:
    found, values = _Fill.NEVER, {variable: None}
    pending = [variable]
    for value in pending:
        maker = value.definer or value.owner
        name = maker.name if isinstance(maker, Op) else maker.plain_name if isinstance(maker, Gap) else ""
        if name == "linalg.fill":
            return _Fill.SURELY
        if isinstance(maker, Op | Gap) and (sources := _passed_through(maker)):
            pending += [each for each in sources if each not in values]
            values.update(dict.fromkeys(sources))
        elif not isinstance(maker, Op) and not name.startswith("linalg."):
            found = _Fill.MAYBE
    return found


def _carried_to(variable: Variable) -> list[Variable]:
    """The value, and those that become a fill if it is one."""
    values, seen = [variable], {variable}
    for value in values:
        for user in value.uses:
            is_inserted_into = isinstance(user, Gap) and user.plain_name == "tensor.insert_slice"
            if is_inserted_into or value in _passed_through(user):
                results = [each for each in (user.results if isinstance(user, Op) else user.packs) if each not in seen]
                values += results
                seen.update(results)
    return values


def _passed_through(op: Op | Gap) -> Sequence[Variable]:
    """The operands from which a fill reaches the result."""
    name = op.name if isinstance(op, Op) else op.plain_name
    if name == "tensor.concat":
        return op.operands
    if isinstance(op, Op) and isinstance(op.kernel and op.kernel.step, StructuredStep):
        meaning = _meaning(op)
        is_carrier = name in FILL_CARRIERS and meaning.inputs[0].type.kind == "tensor"
        is_identity = (
            name == "linalg.generic"
            and len(set(meaning.maps)) == 1
            and meaning.yields[:1] != ()
            and meaning.yields[0].op == INPUT
        )
        if is_carrier or is_identity:
            return [_operands(op)[meaning.yields[0].position if is_identity else 0]]
        return ()
    return op.operands[:1] if name in FILL_CARRIERS else ()


def _changes_an_encoding_with_a_neighbour(transpose: Op) -> bool:
    neighbours = [_operands(transpose)[0].definer, *transpose.results[0].uses]
    others = [
        each
        for each in neighbours
        if isinstance(each, Op) and each.name == "linalg.transpose" and each is not transpose.site.original
    ]
    meanings = list(map(_meaning, [transpose, *others])) if others else []
    return any(each.inputs[0].type.layout != each.outputs[0].type.layout for each in meanings)


def _is_empty(variable: Variable) -> bool:
    seen = set()
    while (op := variable.definer) and op.name.endswith("_shape") and op not in seen:
        seen.add(op)
        variable = op.operands[0]
    return op is not None and op.name == "tensor.empty"


def _is_extracted(variable: Variable) -> bool:
    return any(
        user.plain_name == "tensor.extract" if isinstance(user, Gap) else getattr(user.kernel, "has_extracts", False)
        for user in variable.uses
    )


def _kernel(op: Op) -> Kernel:
    assert op.kernel
    return op.kernel


def _meaning(op: Op) -> StructuredOp:
    step = _kernel(op).step
    assert isinstance(step, StructuredStep)
    return step.op


def _operands(op: Op) -> list[Variable]:
    """The inputs, and then the outputs."""
    variables = dict(zip(map(split_use, _kernel(op).operands), op.operands))
    return [variables[split_use(value.name)] for value in _meaning(op).inputs + _meaning(op).outputs]


def _casts(copy: Op) -> bool:
    return bool(copy.results and _meaning(copy).yields[0].args)


def _casts_unsigned(copy: Op) -> bool:
    return any(node.op in UNSIGNED_CASTS for node in _meaning(copy).nodes)
