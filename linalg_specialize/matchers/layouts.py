"""The ways to see a contraction, a convolution or a pooling as one catalog op, given reshapes and transposes.

Each loop of the catalog's op is a *slot*. A slot takes those of the op's loops that index the same operands as it does.
With several loops it stands for their product, and with none for an axis of extent 1:

    O[b, t, n] += A[b, t, k] * B[k, n]    is matmul with  m = (b, t),  n = (n),  k = (k)
"""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache
from heapq import merge
from itertools import chain, islice, permutations, product, starmap
from operator import itemgetter

from ..analysis.patterns import accumulated, operands_read
from ..catalog.entry import OpDef
from ..catalog.formula import Subscript
from ..catalog.functions import FUNCTIONS
from ..catalog.ops import FORMULA_OPS
from ..catalog.views import has_two_dynamic_axes
from ..ir.affine import AffineMap
from ..ir.payload import Value, operations
from ..ir.scalar_ops import CONVERSIONS
from ..ir.structured import StructuredOp
from ..ir.types import ElementClass, element_class
from ..records import NamedTuple
from .roles import Choices, Role, Sliding, factor_operands, roles_of

_MOST_ASSIGNMENTS = 256

Slots = Mapping[int, tuple[int, ...]]  # the op's loops in each slot


class Arrangement(NamedTuple):
    """For each axis that the catalog's op wants of an operand, the operand's own axes that make it up."""

    value: Value | None
    axes: tuple[tuple[int, ...], ...]

    @property
    def order(self) -> list[int]:
        return [axis for group in self.axes for axis in group]

    @property
    def is_transposed(self) -> bool:
        return self.value is not None and (order := self.order) != sorted(order)


class Cost(NamedTuple):
    """Layouts are compared field by field, and less is better."""

    # Restoring a window of one element must avoid all transposes. It is not done only to make them smaller.
    windows_restored_in_vain: int
    copied_elements: int
    is_contraction_as_convolution: bool
    needs_flat_reshape: bool  # the result needs tensor.reshape, as one group has two dynamic axes
    unit_axes: int  # the catalog op's loops that run only once
    loops: int
    has_maps: bool


class Layout(NamedTuple):
    """One way to write an op as a catalog op."""

    entry: OpDef
    maps: tuple[AffineMap, ...] | None
    slots: Slots
    operands: tuple[Arrangement, ...]  # the two shaped inputs, then the output
    scalars: tuple[Value, ...]
    strides: tuple[int, ...]
    dilations: tuple[int, ...]
    cost: Cost


_Group = tuple[Cost, Iterator[Layout]]  # a cost that none of them beats, and the layouts of one spelling


class _Spelling(NamedTuple):
    """The axes that a catalog op has on its two shaped inputs and its output, and the `indexing_maps` that say so."""

    operands: Sequence[Sequence[Subscript]]
    maps: tuple[AffineMap, ...] | None  # None for the formula's own axes

    @property
    def window_axes(self) -> list[Subscript]:
        return [axis for axis in self.operands[0] if axis.window is not None]


def layouts(op: StructuredOp, release: int, *, keeps_order: bool) -> Iterator[Layout]:
    """The layouts of an op, the cheapest first. They are guesses: only the shape of the payload has been looked at."""
    groups = _groups(op, release, keeps_order=keeps_order)
    if any(value.type.has_holes for value in op.values):  # then none is known to be the cheapest
        return (layout for _, group in groups for layout in group)
    return (layout for _, layout in merge(*starmap(_by_cost, groups), key=itemgetter(0)) if layout)


def _by_cost(least: Cost, group: Iterator[Layout]) -> Iterator[tuple[Cost, Layout | None]]:
    yield least, None  # so a group is searched only once all cheaper layouts have been tried
    dearer = []
    for layout in group:
        if layout.cost == least:
            yield least, layout  # nothing beats it, so the rest of the search may be spared
        else:
            dearer.append((layout.cost, layout))
    yield from sorted(dearer, key=itemgetter(0))


def _groups(op: StructuredOp, release: int, *, keeps_order: bool) -> Iterator[_Group]:
    term = accumulated(op.yields[0])
    kind, used = element_class(op.yields[0].type), {node.op for node in operations(op.yields)} - CONVERSIONS
    entries = [entry for entry in FORMULA_OPS if release in entry.releases and _scalar_ops(entry, kind) == used]
    is_sum_of_squares = len(op.inputs) == 1 and term and len(term.args) == 2 and len(operands_read(op)) == 1
    if term is None or not entries or is_sum_of_squares:
        return
    is_product = len(entries[0].formula.reads) > 1
    factors = [factor_operands(op, factor) for factor in (term.args if is_product else [term])]
    if not all(factors):
        return
    for order in permutations(factors):
        if roles := roles_of(op, [operands[0] for operands in order]):
            zero_points = tuple(operand.value for operands in order for operand in operands[1:])
            search = _Search(op, roles, zero_points, keeps_order=keeps_order)
            for entry in entries:
                yield from search.groups(entry, release)


@cache
def _scalar_ops(entry: OpDef, kind: ElementClass) -> set[str | None]:
    """Those of its formula, casts aside."""
    return {FUNCTIONS[name].ops.get(kind) for name in entry.formula.term.names if name in FUNCTIONS}


class _Search:
    """Finds the layouts of an op whose operands have been given their roles."""

    def __init__(
        self, op: StructuredOp, roles: Sequence[Role], scalars: tuple[Value, ...], *, keeps_order: bool
    ) -> None:
        self._summed = list(op.reduction_loops) if keeps_order else []  # the loops that must run in this order
        self._op = op
        self._roles = roles
        self._scalars = scalars
        self._windows = roles[0].windows
        self._loops = sorted(set().union(*(role.loops for role in roles)))
        self._loops_by_operands: dict[tuple[bool, ...], list[int]] = {}
        for loop in self._loops:
            self._loops_by_operands.setdefault(tuple([loop in role.loops for role in roles]), []).append(loop)
        self._orders = [self._order(favoured) for favoured in roles]

    def _order(self, favoured: Role) -> list[int]:
        """The loops, sorted by their axes in the favoured operand, or else in the largest one that has them."""
        roles = [favoured, *sorted(self._roles, key=lambda role: -role.size)]

        def axis_of(loop: int) -> int:
            return next((role.axes[loop] for role in roles if loop in role.axes), 0)

        return [*self._summed, *(loop for loop in sorted(self._loops, key=axis_of) if loop not in self._summed)]

    def groups(self, entry: OpDef, release: int) -> Iterator[_Group]:
        if any(role.windows for role in self._roles[1:]) or len(entry.formula.scalars) != len(self._scalars):
            return
        for spelling in _spellings(entry, release):
            for chosen in permutations(spelling.window_axes, len(self._windows)):
                placed = dict(zip(chosen, self._windows))
                choices = self._choices(spelling, placed)
                if not all(choices.values()):
                    continue
                empty = _slots_in(chain(*spelling.operands)).difference(*choices.values())
                if self._may_be_natural(spelling, empty):
                    wanted = zip(self._roles, spelling.operands)
                    transposed = [role.must_be_transposed(axes, choices) for role, axes in wanted]
                    least = self._cost(entry, spelling, transposed, len(empty))
                    yield least, self._layouts(entry, spelling, placed, release)

    def _layouts(
        self, entry: OpDef, spelling: _Spelling, placed: Mapping[Subscript, Sliding], release: int
    ) -> Iterator[Layout]:
        window_axes, empty = spelling.window_axes, dict.fromkeys(sorted(_slots_in(chain(*spelling.operands))), ())
        for chosen in islice(product(*self._choices(spelling, placed).values()), _MOST_ASSIGNMENTS):
            slots: dict[int, tuple[int, ...]] = dict(empty)
            for loop, slot in zip(self._loops, chosen):
                slots[slot] += (loop,)
            if self._is_natural(entry, window_axes, slots):
                for ordered in self._ordered(slots):
                    if self._keeps_the_order(entry, ordered, release):
                        yield self._layout(entry, spelling, ordered, placed)

    def _keeps_the_order(self, entry: OpDef, slots: Slots, release: int) -> bool:
        in_order = sorted(slots, key=entry.loop_numbers(release).__getitem__)
        summed = [loop for slot in in_order for loop in slots[slot] if loop in self._summed]
        return summed == sorted(summed)

    def _choices(self, spelling: _Spelling, placed: Mapping[Subscript, Sliding]) -> Choices:
        """For each loop, the slots to try: those that index the same operands.

        `placed` has the op's window on each of the catalog op's axes that got one. That fixes the slots of its loops.
        """
        slots_of_operands = [_slots_in(axes) for axes in spelling.operands]
        fixed: dict[int | None, int | None] = {}
        for axis, window in placed.items():
            fixed |= {window.position: axis.loop, window.offset: axis.window}
        # An op without windows can be a convolution only with windows of one element.
        taken = _slots_in(placed) if self._windows else {axis.window for axis in spelling.operands[0]}
        choices: Choices = {loop: [] for loop in self._loops}
        for slot in sorted(set().union(*slots_of_operands)):
            for loop in self._loops_by_operands.get(tuple([slot in each for each in slots_of_operands]), ()):
                if fixed.get(loop, None if slot in taken else slot) == slot:
                    choices[loop].append(slot)
        ways = 1
        for slots in reversed(choices.values()):
            del slots[math.ceil(_MOST_ASSIGNMENTS / ways) :]  # the search ends before it gets to those
            ways *= len(slots) or 1
        return choices

    def _ordered(self, slots: Slots) -> list[Slots]:
        """The orders of the loops within the slots that are worth a try."""
        found = [tuple([tuple(sorted(loops, key=order.index)) for loops in slots.values()]) for order in self._orders]
        return [dict(zip(slots, ordered)) for ordered in dict.fromkeys(found)]

    def _may_be_natural(self, spelling: _Spelling, empty: set[int]) -> bool:
        """A contraction is a convolution only if nothing but the windows is empty."""
        windows = {axis.window for axis in spelling.window_axes}
        return bool(self._windows) or not windows or empty <= windows

    def _is_natural(self, entry: OpDef, window_axes: Sequence[Subscript], slots: Slots) -> bool:
        """Whether a back end would recognise the op in this layout."""
        own_loops = {loop for window in self._windows for loop in (window.position, window.offset)}
        for axis in window_axes:
            loops = [slots[axis.loop], slots[axis.window or 0]]
            if all(loops) and not own_loops.issuperset(loops[0] + loops[1]):
                return False  # two plain axes are no window
        if self._windows:
            return True
        empty = {slot for slot, loops in slots.items() if not loops}
        if window_axes:
            # Only as a 1x1 convolution.
            return len(entry.formula.reads) > 1 and empty == {axis.window for axis in window_axes}
        summed = set(slots) - {axis.loop for axis in entry.formula.output}
        if not self._op.reduction_loops:
            # With nothing summed, only an outer product is more than an elementwise op.
            first, second = (role.loops for role in self._roles[:2])
            return bool(first - second and second - first) and len(summed) == 1
        return len(summed) == 1 or not empty

    def _layout(self, entry: OpDef, spelling: _Spelling, slots: Slots, placed: Mapping[Subscript, Sliding]) -> Layout:
        def own_axes(role: Role, axis: Subscript) -> tuple[int, ...]:
            loops = slots[axis.loop] + (() if axis.window is None else slots[axis.window])
            return (placed[axis].axis,) if axis in placed else tuple(map(role.axes.__getitem__, loops))

        arrangements = tuple(
            Arrangement(role.value, tuple([own_axes(role, axis) for axis in axes]))
            for role, axes in zip(self._roles, spelling.operands)
        )
        windows = [placed.get(axis) for axis in spelling.window_axes]
        strides = tuple(window.stride if window else 1 for window in windows)
        dilations = tuple(window.dilation if window else 1 for window in windows)
        if not entry.formula.stride_count and set(strides + dilations) <= {1}:
            strides = dilations = ()
        cost = self._cost(entry, spelling, [each.is_transposed for each in arrangements], [*slots.values()].count(()))
        if has_two_dynamic_axes(self._op.outputs[0].type.shape, arrangements[-1].axes):
            cost = cost._replace(needs_flat_reshape=True)
        return Layout(entry, spelling.maps, slots, arrangements, self._scalars, strides, dilations, cost)

    def _cost(self, entry: OpDef, spelling: _Spelling, transposed: Sequence[bool], unit_axes: int) -> Cost:
        restored = len(spelling.window_axes) - len(self._windows)  # the catalog op's windows that the op lacks
        first, second, output = (role.size if is_copied else 0 for role, is_copied in zip(self._roles, transposed))
        copied = first + second + 2 * output  # the init, and the result
        if restored and restored + len(self._windows) > 2:
            copied += self._roles[1].size + 1  # a third window is not worth saving a transpose of the filter
        return Cost(
            windows_restored_in_vain=restored if copied else 0,
            copied_elements=copied,
            is_contraction_as_convolution=restored > 0 and not self._windows,
            needs_flat_reshape=False,
            unit_axes=unit_axes,
            loops=len(entry.loops),
            has_maps=spelling.maps is not None,
        )


def _slots_in(axes: Iterable[Subscript]) -> set[int]:
    return {slot for axis in axes for slot in (axis.loop, axis.window) if slot is not None}


@cache
def _spellings(entry: OpDef, release: int) -> list[_Spelling]:
    """The formula's own axes, and then each other choice of maps that the release takes."""
    formula = entry.formula
    own: list[Sequence[Subscript]] = [axes for name, axes in formula.inputs.items() if name not in formula.scalars]
    spellings = [_Spelling([*own, formula.output], None)]
    if not entry.map_choices or not entry.takes_maps(release):
        return spellings
    for choice in product(entry.map_choices.lhs.split(), entry.map_choices.rhs.split()):
        operands: list[Sequence[Subscript]] = [
            tuple(Subscript(entry.loops.index(name)) for name in names) for names in choice
        ]
        if operands != own:
            operands.append(formula.output)
            maps = tuple(AffineMap.of(len(entry.loops), (axis.loop for axis in axes)) for axes in operands)
            spellings.append(_Spelling(operands, maps))
    return spellings
