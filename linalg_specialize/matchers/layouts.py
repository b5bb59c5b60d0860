"""The ways to see a contraction, a convolution or a pooling as one catalog op, given reshapes and transposes.

Each loop of the catalog's op is a *slot*. A slot takes those of the op's loops that index the same operands as it does.
With several loops it stands for their product, and with none for an axis of extent 1:

    O[b, t, n] += A[b, t, k] * B[k, n]    is matmul with  m = (b, t),  n = (n),  k = (k)
"""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping, Sequence
from itertools import islice, permutations, product
from typing import NamedTuple

from ..analysis.patterns import accumulated, operands_read
from ..catalog.entry import OpDef
from ..catalog.formula import Axis
from ..catalog.functions import FUNCTIONS
from ..catalog.ops import FORMULA_OPS
from ..catalog.views import has_two_dynamic_axes
from ..ir.affine import AffineMap
from ..ir.payload import Expr, Value, operations
from ..ir.scalar_ops import CONVERSIONS
from ..ir.structured import Operand, StructuredOp
from ..ir.types import element_class

_MOST_ASSIGNMENTS = 256
_TYPICAL_DYNAMIC_EXTENT = 64

Slots = Mapping[int, tuple[int, ...]]  # the op's loops in each slot


class Window(NamedTuple):
    """An axis of an image that is read at `stride * position + dilation * offset`. Either loop may be missing."""

    axis: int
    position: int | None
    offset: int | None
    stride: int
    dilation: int


class Role(NamedTuple):
    """One of the two shaped inputs, or the output. Axes of extent 1 are left out."""

    value: Value | None  # None for the window of a pooling, which only gives extents
    axes: dict[int, int]  # the axis of each loop that has one to itself
    windows: tuple[Window, ...] = ()

    @property
    def loops(self) -> set[int]:
        in_windows = (loop for window in self.windows for loop in (window.position, window.offset))
        return {*self.axes, *(loop for loop in in_windows if loop is not None)}

    @property
    def size(self) -> int:
        shape = self.value.type.shape if self.value else ()
        return math.prod(_TYPICAL_DYNAMIC_EXTENT if extent is None else extent for extent in shape)


class Arrangement(NamedTuple):
    """For each axis that the catalog's op wants of an operand, the operand's own axes that make it up."""

    value: Value | None
    axes: tuple[tuple[int, ...], ...]

    @property
    def order(self) -> list[int]:
        return [axis for group in self.axes for axis in group]

    @property
    def is_transposed(self) -> bool:
        return self.value is not None and self.order != sorted(self.order)


class Cost(NamedTuple):
    """Layouts are compared field by field, and less is better."""

    windows_restored_in_vain: int  # a window is restored to avoid transposes altogether, never to make them smaller
    copied_elements: int
    is_contraction_as_convolution: bool
    needs_flat_reshape: bool
    unit_axes: int  # the catalog op's loops that run only once
    loops: int
    has_maps: bool


class Layout(NamedTuple):
    entry: OpDef
    maps: tuple[AffineMap, ...] | None
    slots: Slots
    operands: tuple[Arrangement, ...]  # the two shaped inputs, then the output
    scalars: tuple[Value, ...]
    strides: tuple[int, ...]
    dilations: tuple[int, ...]
    cost: Cost


def layouts(op: StructuredOp, release: int) -> list[Layout]:
    """The cheapest first. They are guesses: only the shape of the payload has been looked at."""
    term = accumulated(op.yields[0])
    entries = [entry for entry in FORMULA_OPS if release in entry.releases and _has_payload_of(op, entry)]
    is_sum_of_squares = len(op.inputs) == 1 and term and len(term.args) == 2 and len(operands_read(op)) == 1
    if term is None or not entries or is_sum_of_squares:
        return []
    factors = [_reads(op, factor) for factor in term.args] if len(entries[0].formula.reads) > 1 else [_reads(op, term)]
    found: list[Layout] = []
    for order in permutations(factors) if all(factors) else ():
        roles = [_role(op, reads[0]) for reads in order]
        if len(roles) == 1:
            roles.append(_pooling_window(op, order[0][0]))
        roles.append(_role(op, op.outs[0]))
        if all(roles):
            scalars = tuple(read.value for reads in order for read in reads[1:])
            search = _Search(op, [role for role in roles if role], scalars)
            found += [layout for entry in entries for layout in search.layouts(entry, release)]
    return sorted(found, key=lambda layout: layout.cost)


def _has_payload_of(op: StructuredOp, entry: OpDef) -> bool:
    kind = element_class(op.yields[0].type)
    wanted = {FUNCTIONS[name].ops.get(kind) for name in entry.formula.term.names if name in FUNCTIONS}
    return wanted == {node.op for node in operations(op.yields)} - CONVERSIONS


def _reads(op: StructuredOp, factor: Expr) -> list[Operand]:
    """The operand of a factor, then its zero point if it has one."""
    factor = _without_casts(factor)
    parts = [op.operand_of(_without_casts(part)) for part in factor.args or [factor]]
    return [part for part in parts if part] if all(parts) and len(parts) <= 2 else []


def _without_casts(node: Expr) -> Expr:
    while node.op in CONVERSIONS:
        node = node.args[0]
    return node


def _role(op: StructuredOp, operand: Operand) -> Role | None:
    """None if the operand is read in a way that no op of the catalog has."""
    axes: dict[int, int] = {}
    windows = []
    for axis, (index, extent) in enumerate(zip(operand.map.results, operand.value.type.shape)):
        factors = index.coefficients
        if factors is None or any(factor < 1 for factor in factors.values()):
            return None
        long = {loop: factor for loop, factor in factors.items() if not _runs_once(op, loop)}
        if not long and (extent == 1 or index.loop is not None):
            continue
        if list(long.values()) == [1] and (index.loop is not None or _covers(op, min(long), extent)):
            axes[min(long)] = axis
            continue
        positions = [loop for loop in long if loop not in op.reduction_loops]
        offsets = [loop for loop in long if loop in op.reduction_loops]
        if len(positions) > 1 or len(offsets) > 1:
            return None
        position, offset = next(iter(positions), None), next(iter(offsets), None)
        stride, dilation = (1 if loop is None else long[loop] for loop in (position, offset))
        windows.append(Window(axis, position, offset, stride, dilation))
    role = Role(operand.value, axes, tuple(windows))
    repeats_a_loop = sum(len(index.loops & role.loops) for index in operand.map.results) != len(role.loops)
    is_slice = bool(windows) and not any(operand.map.results[window.axis].terms for window in windows)
    return None if repeats_a_loop or is_slice or operand.value.type.kind == "scalar" else role


def _runs_once(op: StructuredOp, loop: int) -> bool:
    return op.extents(loop) - {None} == {1}


def _covers(op: StructuredOp, loop: int, extent: int | None) -> bool:
    return extent is not None and extent in op.extents(loop)


def _pooling_window(op: StructuredOp, image: Operand) -> Role | None:
    """The input that spans the summed loops, if there is one in their order. On tensors, a new one can stand in."""
    summed = [loop for loop in op.reduction_loops if not _runs_once(op, loop)]
    for operand in op.ins:
        role = _role(op, operand) if operand != image else None
        if role and not role.windows and role.loops == set(summed):
            return role
    return Role(None, {loop: axis for axis, loop in enumerate(summed)}) if op.is_on_plain_tensors else None


class _Search:
    """Finds the layouts of an op whose operands have been given their roles."""

    def __init__(self, op: StructuredOp, roles: Sequence[Role], scalars: tuple[Value, ...]) -> None:
        self._op = op
        self._roles = roles
        self._scalars = scalars
        self._windows = roles[0].windows
        self._loops = sorted(set().union(*(role.loops for role in roles)))
        self._uses = {loop: [loop in role.loops for role in roles] for loop in self._loops}
        self._orders = [self._order(favoured) for favoured in roles]

    def _order(self, favoured: Role) -> list[int]:
        """The loops of a slot keep the order of the favoured operand, or else of the largest one that has them."""
        roles = [favoured, *sorted(self._roles, key=lambda role: -role.size)]
        return sorted(self._loops, key=lambda loop: next((role.axes[loop] for role in roles if loop in role.axes), 0))

    def layouts(self, entry: OpDef, release: int) -> Iterator[Layout]:
        if any(role.windows for role in self._roles[1:]) or len(entry.formula.scalars) != len(self._scalars):
            return
        for operands, maps in _spellings(entry, release):
            windows = [axis for axis in operands[0] if axis.window is not None]
            for placed in permutations(windows, len(self._windows)):
                own_windows = dict(zip(placed, self._windows))
                for slots in self._assignments(operands, own_windows):
                    if self._is_natural(entry, windows, slots):
                        for ordered in self._ordered(slots):
                            yield self._layout(entry, operands, maps, ordered, own_windows)

    def _assignments(self, operands: Sequence[Sequence[Axis]], placed: Mapping[Axis, Window]) -> Iterator[Slots]:
        """The loops of a window have their slots. Each other loop may take any slot that indexes the same operands."""
        wanted = [{slot for axis in axes for slot in (axis.loop, axis.window) if slot is not None} for axes in operands]
        uses = {slot: [slot in each for each in wanted] for slot in sorted(set().union(*wanted))}
        fixed: dict[int | None, int | None] = {}
        for axis, window in placed.items():
            fixed |= {window.position: axis.loop, window.offset: axis.window}
        free = [slot for slot in uses if not any(slot in (axis.loop, axis.window) for axis in placed)]
        if not self._windows:
            # An op without windows can be a convolution only with windows of one element.
            free = [slot for slot in free if not any(slot == axis.window for axis in operands[0])]
        choices = []
        for loop in self._loops:
            candidates = [fixed[loop]] if loop in fixed else free
            choices.append([slot for slot in candidates if slot is not None and uses[slot] == self._uses[loop]])
        for chosen in islice(product(*choices), _MOST_ASSIGNMENTS):
            yield {slot: tuple(loop for loop, own in zip(self._loops, chosen) if own == slot) for slot in uses}

    def _ordered(self, slots: Slots) -> list[Slots]:
        """The orders of the loops within the slots that are worth a try."""
        found: list[Slots] = []
        for order in self._orders:
            ordered = {slot: tuple(sorted(loops, key=order.index)) for slot, loops in slots.items()}
            if ordered not in found:
                found.append(ordered)
        return found

    def _is_natural(self, entry: OpDef, windows: Sequence[Axis], slots: Slots) -> bool:
        """Whether a back end would recognise the op in this layout."""
        own_loops = {loop for window in self._windows for loop in (window.position, window.offset)}
        for axis in windows:
            loops = [slots[axis.loop], slots[axis.window or 0]]
            if all(loops) and not own_loops.issuperset(loops[0] + loops[1]):
                return False  # two plain axes are no window
        empty = {slot for slot, loops in slots.items() if not loops}
        if self._windows:
            return True
        if windows:
            return len(entry.formula.reads) > 1 and empty == {axis.window for axis in windows}  # a 1x1 convolution
        summed = set(slots) - {axis.loop for axis in entry.formula.output}
        if not self._op.reduction_loops:
            # With nothing summed, only an outer product is more than an elementwise op.
            first, second = (role.loops for role in self._roles[:2])
            return bool(first - second and second - first) and len(summed) == 1
        return len(summed) == 1 or not empty

    def _layout(
        self,
        entry: OpDef,
        operands: Sequence[Sequence[Axis]],
        maps: tuple[AffineMap, ...] | None,
        slots: Slots,
        placed: Mapping[Axis, Window],
    ) -> Layout:
        def own_axes(role: Role, axis: Axis) -> tuple[int, ...]:
            if axis in placed:
                return (placed[axis].axis,)
            loops = slots[axis.loop] + (() if axis.window is None else slots[axis.window])
            return tuple(role.axes[loop] for loop in loops)

        arrangements = tuple(
            Arrangement(role.value, tuple(own_axes(role, axis) for axis in axes))
            for role, axes in zip(self._roles, operands)
        )
        windows = [placed.get(axis) for axis in operands[0] if axis.window is not None]
        strides = tuple(window.stride if window else 1 for window in windows)
        dilations = tuple(window.dilation if window else 1 for window in windows)
        if not entry.formula.stride_count and set(strides + dilations) <= {1}:
            strides = dilations = ()
        cost = self._cost(entry, arrangements, slots, restored=windows.count(None), has_maps=maps is not None)
        return Layout(entry, maps, slots, arrangements, self._scalars, strides, dilations, cost)

    def _cost(
        self, entry: OpDef, operands: Sequence[Arrangement], slots: Slots, *, restored: int, has_maps: bool
    ) -> Cost:
        """`restored` counts the catalog op's windows that the op lacks."""
        first, second, output = (role.size * each.is_transposed for role, each in zip(self._roles, operands))
        copied = first + second + 2 * output  # the init, and the result
        if restored and restored + len(self._windows) > 2:
            copied += self._roles[1].size + 1  # a third window is not worth saving a transpose of the filter
        return Cost(
            windows_restored_in_vain=restored if copied else 0,
            copied_elements=copied,
            is_contraction_as_convolution=restored > 0 and not self._windows,
            needs_flat_reshape=has_two_dynamic_axes(self._op.outputs[0].type.shape, operands[-1].axes),
            unit_axes=sum(not loops for loops in slots.values()),
            loops=len(entry.loops),
            has_maps=has_maps,
        )


def _spellings(entry: OpDef, release: int) -> Iterator[tuple[list[Sequence[Axis]], tuple[AffineMap, ...] | None]]:
    """The axes of the two shaped inputs and the output: as the formula has them, and under each choice of maps."""
    formula = entry.formula
    own: list[Sequence[Axis]] = [axes for name, axes in formula.inputs.items() if name not in formula.scalars]
    yield [*own, formula.output], None
    if not entry.map_choices or not entry.takes_maps(release):
        return
    for choice in product(entry.map_choices.lhs.split(), entry.map_choices.rhs.split()):
        operands: list[Sequence[Axis]] = [tuple(Axis(entry.loops.index(name)) for name in names) for names in choice]
        if operands != own:
            operands.append(formula.output)
            yield operands, tuple(AffineMap.of(len(entry.loops), (axis.loop for axis in axes)) for axes in operands)
