"""Looks around the ops of a rewrite for what triggers a fold of `catalog/folds.py`.

A fold has two ends, and a rewrite can add either: the op that is broken, or the fill that breaks one of the user's.
A loud fold counts where its trigger is in sight. A silent one counts unless the trigger is ruled out for good, as an
argument may become anything by inlining.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from enum import IntEnum
from functools import cached_property

from ..catalog import folds
from ..catalog.folds import FILL_CARRIERS, Fold
from ..catalog.views import has_two_dynamic_axes
from ..graph.memory import Memory, is_number
from ..graph.nodes import Gap, Graph, Op, Variable
from ..ir.payload import CAPTURE, walk
from ..ir.scalar_ops import CONVERSIONS, UNSIGNED_CASTS
from ..ir.structured import StructuredOp
from ..kernels.kernel import Kernel
from ..ops.elements import Generate
from ..ops.linalg import Linalg
from ..ops.reshapes import Reshape
from ..ops.slices import InsertSlice, Pad
from ..ops.softmax import Softmax

_LONGEST_PATH = 64
_DEEPEST_SIZE = 4
# A cast, what may extract in its region, and the other ops that fold with a fill.
_MAY_WAIT = {"linalg.copy", "linalg.generic", "linalg.map", "linalg.reduce", "tensor.pad", "tensor.generate"}
_MAY_WAIT |= {"tensor.extract", "tensor.insert_slice", "tensor.concat"}


class _Fill(IntEnum):
    """Whether a value is a linalg.fill, or will fold to one."""

    NEVER = 0
    MAYBE = 1
    SURELY = 2


def may_arm_a_fold(kernel: Kernel) -> bool:
    """Whether an op needs a closer look even where no op of the user's waits for a fill."""
    step = kernel.step
    if isinstance(step, Linalg):
        has_encoding = any(
            value.type.layout for value in (*step.op.inputs, *step.results) if value.type.kind == "tensor"
        )
        return has_encoding or (kernel.name == "linalg.copy" and bool(step.results and step.op.yields[0].args))
    is_dynamic = isinstance(step, Reshape | Softmax) and None in step.result.type.shape
    return is_dynamic or kernel.name == "tensor.dim"


class Folds:
    """The triggers in one graph."""

    def __init__(self, graph: Graph, memory: Memory) -> None:
        self._graph = graph
        self._memory = memory

    @cached_property
    def waiting(self) -> dict[Variable, set[Fold]]:
        """The folds that would break some user of each value, were that value a fill."""
        self.waiting: dict[Variable, set[Fold]] = {}
        for op in [op for site in self._graph.sites for op in site.ops if op.name in _MAY_WAIT]:
            self.watch(op)
        return self.waiting

    def forget(self) -> None:
        """An op that has gone no longer waits."""
        vars(self).pop("waiting", None)

    def watch(self, op: Op) -> None:
        if _is_casting_copy(op):
            value, init = _operands(op)
            self._wait_for(value, folds.COPY_OF_FILL, folds.CAST_OF_FILL_SKIPPED)
            if _casts_unsigned(op):
                self._wait_for(value, folds.UNSIGNED_COPY_OF_FILL)
                self._wait_for(init, folds.COPY_OVER_FILL)
        elif extracted := _extracted(op):
            for tensor in extracted:
                self._wait_for(tensor, folds.CAST_OF_FILL_SKIPPED)
        elif op.name == "tensor.concat" and all(map(self._may_become_a_fill, op.operands)):
            if not op.step or any(None in value.type.shape for value in (*op.step.operands, op.step.result)):
                for operand in op.operands:
                    self._wait_for(operand, folds.CONCAT_OF_FILLS)
        elif op.name == "tensor.insert_slice" and len(op.operands) > 1 and not _is_from_linalg(op.operands[0]):
            step = op.step_if(InsertSlice)
            if not step or set(step.lists[-1]) - {1}:
                self._wait_for(op.operands[1], folds.PAD_INTO_FILL)

    def _wait_for(self, variable: Variable, *found: Fold) -> None:
        pending = [variable]
        for value in pending:
            if not self.waiting.setdefault(value, set()).issuperset(found):
                self.waiting[value].update(found)
                pending += self._passed_through(value, once_named=True)

    def armed_by(self, op: Op) -> Iterator[Fold]:
        """The folds that may go wrong because this op is what it is."""
        if op.name == "linalg.copy" and op.results:
            yield from self._of_copy(op)
        if op.name == "linalg.transpose" and op.results and _changes_an_encoding_with_a_neighbour(op):
            yield folds.TRANSPOSE_OF_TRANSPOSE
        if op.name == "tensor.dim" and any(map(_splits_in_two, _shaped_by(op.operands[0]))):
            yield folds.DIM_OF_EXPANSION
        if (softmax := op.step_if(Softmax)) and _may_differ_in_type(*map(op.variable, softmax.operands)):
            yield folds.SOFTMAX_OF_CAST
        if op.name.endswith("_shape"):
            yield from self._of_reshape(op)
        if op.name in FILL_CARRIERS and op.results:
            for fold in self.waiting.get(op.results[0], set()) - {folds.CAST_OF_FILL_SKIPPED}:
                if self._fill_in(op.results[0]) >= (_Fill.MAYBE if fold.is_silent else _Fill.SURELY):
                    yield fold

    def _of_copy(self, copy: Op) -> Iterator[Fold]:
        meaning = _meaning(copy)
        if not _is_casting_copy(copy):
            if meaning.outputs[0].type.layout and None in meaning.outputs[0].type.shape:
                yield folds.COPY_INTO_ENCODING
            return
        value, init = _operands(copy)
        if _casts_unsigned(copy) and [
            op.name for op in _shaped_by(init) if not op.name.endswith(("shape", ".cast"))
        ] != ["tensor.empty"]:
            yield folds.COPY_OVER_FILL
        fill = self._fill_in(value) if meaning.inputs[0].type.kind == "tensor" else _Fill.NEVER
        if fill == _Fill.SURELY:
            yield folds.COPY_OF_FILL
        if fill and _casts_unsigned(copy):
            yield folds.UNSIGNED_COPY_OF_FILL
        is_skipped = folds.CAST_OF_FILL_SKIPPED in self.waiting.get(copy.results[0], ())
        earlier = [each.definer for each in self._upstream(value) if each.definer and _is_casting_copy(each.definer)]
        if fill and any(map(_changes_values, [*earlier, *[copy] * is_skipped])):
            yield folds.CAST_OF_FILL_SKIPPED

    def _of_reshape(self, op: Op) -> Iterator[Fold]:
        for first, second in [(op.operands[0].definer, op), *((op, user) for user in op.results[0].uses)]:
            expansion, collapse = (each.step_if(Reshape) if isinstance(each, Op) else None for each in (first, second))
            if not (first and expansion and collapse) or expansion.collapses or not collapse.collapses:
                continue
            if collapse.result.type.rank > expansion.source.type.rank:
                if _splits_in_two(first):
                    yield folds.COLLAPSE_OF_DYNAMIC_SPLIT
                if any(map(_may_fold_to_a_constant, first.operands[1:])):
                    yield folds.COLLAPSE_OF_CONSTANT_SIZE

    def _fill_in(self, variable: Variable) -> _Fill:
        values = self._upstream(variable)
        if any(value.definer and value.definer.name == "linalg.fill" for value in values):
            return _Fill.SURELY
        is_unknown = (not value.definer and not _is_from_linalg(value) for value in values)
        return _Fill.MAYBE if any(is_unknown) else _Fill.NEVER

    def _may_become_a_fill(self, variable: Variable) -> bool:
        makers = (value.definer for value in self._upstream(variable, once_named=True))
        return any(
            op and _is_structured(op) and not any(each.type.rank for each in _meaning(op).inputs) for op in makers
        )

    def _upstream(self, variable: Variable, *, once_named: bool = False) -> list[Variable]:
        """The value, and those from which a fill would reach it."""
        values, seen = [variable], {variable}
        for value in values:
            sources = [each for each in self._passed_through(value, once_named=once_named) if each not in seen]
            values += sources
            seen.update(sources)
        return values

    def _passed_through(self, value: Variable, *, once_named: bool) -> list[Variable]:
        """One step of `_upstream`. In doubt, an op folds to any of its operands. A generic may yet become a carrier."""
        op = value.definer
        if _is_from_linalg(value) and not (op and _is_structured(op)):
            return []
        if not (op and _is_structured(op)):
            return [each for each in self._memory.sources(value) if isinstance(each, Variable) and not is_number(each)]
        meaning = _meaning(op)
        moves = all(node.op in CONVERSIONS or not node.args for node in meaning.nodes) and not meaning.reduction_loops
        is_identity = moves and len(set(meaning.maps)) == 1 and not any(node.args for node in meaning.nodes)
        if op.name in FILL_CARRIERS or is_identity or (once_named and moves):
            return [each for each, typed in zip(_operands(op), meaning.inputs) if typed.type.kind == "tensor"]
        return []


def _extracted(op: Op) -> Sequence[Variable]:
    """The tensors that an op, or its region, takes single elements of."""
    if op.name == "tensor.extract":
        return op.operands[:1]
    if op.site.kernel and not op.site.kernel.has_extracts:
        return ()
    step = op.step_if(Linalg) or op.step_if(Pad) or op.step_if(Generate)
    nodes = step.op.nodes if isinstance(step, Linalg) else walk([step.body]) if step else ()
    return [op.variable(node.value) for node in nodes if node.value and node.op != CAPTURE]


def _splits_in_two(op: Op) -> bool:
    step = op.step_if(Reshape)
    if step is None or step.collapses:
        return False
    return has_two_dynamic_axes(tuple(extent or None for extent in step.result.type.shape), step.groups)


def _is_from_linalg(value: Variable) -> bool:
    name = value.definer.name if value.definer else value.owner.plain_name if isinstance(value.owner, Gap) else ""
    return name.startswith("linalg.") and name != "linalg.pack"


def _shaped_by(tensor: Variable) -> Iterator[Op]:
    """The ops that a `tensor.dim` of the tensor is folded through."""
    for each in _shape_sources(tensor):
        if each.definer:
            yield each.definer


def _shape_sources(tensor: Variable) -> Iterator[Variable]:
    for _ in range(_LONGEST_PATH):
        yield tensor
        sources = tensor.definer.viewed if tensor.definer else ()
        if not sources:
            return
        tensor = sources[0]


def _is_cast(tensor: Variable) -> bool:
    return tensor.definer is not None and tensor.definer.name == "tensor.cast"


def _may_differ_in_type(source: Variable, init: Variable) -> bool:
    """Whether an axis may become static in only one of them. An empty tensor with the sizes of the other follows it."""
    if init.definer and init.definer.name == "tensor.empty":
        askers = [size.definer for size in init.definer.operands]
        if all(op and op.name == "tensor.dim" and op.operands[0] is source for op in askers):
            return False
    return source is not init and (_may_become_static(source) or _may_become_static(init))


def _may_become_static(tensor: Variable, depth: int = 0) -> bool:
    *earlier, first = _shape_sources(tensor)
    sizes = first.definer.operands if first.definer and first.definer.name == "tensor.empty" else ()
    return any(map(_is_cast, earlier)) or any(_may_fold_to_a_constant(size, depth + 1) for size in sizes)


def _may_fold_to_a_constant(size: Variable, depth: int = 0) -> bool:
    op = size.definer
    if op is None or depth >= _DEEPEST_SIZE:
        return False
    if op.name.endswith(".dim"):
        return _may_become_static(op.operands[0], depth)
    return all(_may_fold_to_a_constant(operand, depth + 1) for operand in op.operands)


def _changes_an_encoding_with_a_neighbour(transpose: Op) -> bool:
    neighbours = [_operands(transpose)[0].definer, *transpose.results[0].uses]
    others = [each for each in neighbours if isinstance(each, Op) and each.name == "linalg.transpose"]
    meanings = list(map(_meaning, [transpose, *others])) if others else []
    return any(each.inputs[0].type.layout != each.outputs[0].type.layout for each in meanings)


def _is_structured(op: Op) -> bool:
    return op.step_if(Linalg) is not None


def _meaning(op: Op) -> StructuredOp:
    assert isinstance(op.step, Linalg)
    return op.step.op


def _operands(op: Op) -> list[Variable]:
    """The inputs, and then the outputs."""
    return list(map(op.variable, _meaning(op).inputs + _meaning(op).outputs))


def _is_casting_copy(op: Op) -> bool:
    return op.name == "linalg.copy" and bool(op.results and _meaning(op).yields[0].args)


def _casts_unsigned(copy: Op) -> bool:
    return any(node.op in UNSIGNED_CASTS for node in _meaning(copy).nodes)


def _changes_values(copy: Op) -> bool:
    return any(node.args and node.op not in ("arith.extf", "arith.extsi") for node in _meaning(copy).nodes)
