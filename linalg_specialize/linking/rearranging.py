"""Writes the reshapes, transposes and broadcasts that take a tensor from one word to another. They are proved later."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from itertools import groupby

from ..catalog.entry import Call
from ..catalog.ops import OPS
from ..catalog.views import Groups, has_two_dynamic_axes
from ..ir.payload import Value
from ..ir.types import INDEX, Type, byte_size
from ..ops.linalg import LinalgCall
from ..ops.reshapes import FlatReshape, Reshape
from ..ops.sizes import FromElements
from ..output.functions import Listing
from ..records import NamedTuple
from ..terms.integers import ONE, Integer, product

_TYPICAL_EXTENT = 64  # of a dynamic axis, in the cost of a copy


class Axis(NamedTuple):
    letter: str
    extent: Integer


Axes = Sequence[Axis]


class Rearranger:
    """`size_of` gives the value of a dynamic extent. `copied` counts the bytes that its ops write."""

    def __init__(self, listing: Listing, size_of: Callable[[Integer], Value]) -> None:
        self._listing = listing
        self._size_of = size_of
        self.copied = 0

    def rearranged(self, value: Value, old: Axes, new: Axes) -> Value:
        """The letters that only the new axes have are broadcast."""
        value = self._listing.cast(value, tensor_type(value.type.element, old))
        own, wanted = _runs(old), _runs(new)
        if own != wanted:
            # A letter may lie in several runs, which are cut otherwise on each side. So each side may need a transpose.
            letters = list(dict.fromkeys(run.letter for run in wanted))
            is_cut_alike = all(_of(own, letter) in (_of(wanted, letter), []) for letter in letters)
            middle = wanted if is_cut_alike else sorted(wanted, key=lambda run: letters.index(run.letter))
            kept = [run for run in middle if _of(own, run.letter)]
            gathered = kept if is_cut_alike else sorted(own, key=lambda run: letters.index(run.letter))
            value = self._transposed(self._reshaped(value, old, own), own, gathered)
            value = self._broadcast(self._reshaped(value, gathered, kept), kept, middle)
            value, old = self._transposed(value, middle, wanted), wanted
        return self._reshaped(value, old, new)

    def _reshaped(self, value: Value, old: Axes, new: Axes) -> Value:
        """Between two sets of axes that hold the elements in one order."""
        before, after = ([axis.extent for axis in axes] for axes in (old, new))
        if before == after:
            return value
        listing, type = self._listing, tensor_type(value.type.element, new)
        if (groups := _groups(before, after)) is not None:
            return listing.add(Reshape(listing.value("collapsed", type), value, groups))
        if (groups := _groups(after, before)) is not None and not has_two_dynamic_axes(type.shape, groups):
            return listing.add(Reshape(listing.value("expanded", type), value, groups, self._sizes(new)))
        if before != [axis.extent for axis in _runs(old)] and _runs(old) != list(new):
            return self._reshaped(self._reshaped(value, old, _runs(old)), _runs(old), new)
        sizes = list(map(self._size_of, after))
        shape = listing.add(FromElements(listing.value("shape", Type("tensor", INDEX.element, (len(new),))), sizes))
        return listing.add(FlatReshape(listing.value("reshaped", type), value, shape))

    def _transposed(self, value: Value, old: Axes, new: Axes) -> Value:
        """The runs of one letter keep their order."""
        places = {letter: iter([at for at, axis in enumerate(old) if axis.letter == letter]) for letter, _ in old}
        order = tuple([next(places[axis.letter]) for axis in new])
        return value if list(order) == sorted(order) else self._copy("transpose", value, new, order)

    def _broadcast(self, value: Value, old: Axes, new: Axes) -> Value:
        added = tuple([at for at, axis in enumerate(new) if not _of(old, axis.letter)])
        return self._copy("broadcast", value, new, added) if added else value

    def _copy(self, op: str, value: Value, axes: Axes, listed: tuple[int, ...]) -> Value:
        listing, type = self._listing, tensor_type(value.type.element, axes)
        self.copied += byte_size(type._replace(shape=tuple(extent or _TYPICAL_EXTENT for extent in type.shape)))
        empty = listing.empty(type, self._sizes(axes))
        step = LinalgCall(Call(OPS[op], (value,), (empty,), axes=listed), listing.release)
        step.results = (listing.value(op, type),)
        return listing.add(step)

    def _sizes(self, axes: Axes) -> list[Value]:
        return [self._size_of(axis.extent) for axis in axes if axis.extent.value is None]


def tensor_type(element: str, axes: Axes) -> Type:
    return Type("tensor", element, tuple([axis.extent.value for axis in axes]))


def _runs(axes: Axes) -> list[Axis]:
    """Without unit axes, and with neighbours of one letter as one."""
    long = [axis for axis in axes if axis.extent is not ONE]
    return [
        Axis(letter, product(axis.extent for axis in run)) for letter, run in groupby(long, lambda axis: axis.letter)
    ]


def _of(axes: Axes, letter: str) -> list[Axis]:
    return [axis for axis in axes if axis.letter == letter]


def _groups(wide: Sequence[Integer], narrow: Sequence[Integer]) -> Groups | None:
    """The wide axes that make each narrow one, if there are such. Unit axes at the end join the last group."""
    groups, start = [], 0
    for extent in narrow:
        end = next((end for end in range(start + 1, len(wide) + 1) if product(wide[start:end]) is extent), None)
        if end is None:
            return None
        groups.append(list(range(start, end)))
        start = end
    if product(wide[start:]) is not ONE or len(wide) <= len(narrow):
        return None
    for group in groups[-1:]:
        group += range(start, len(wide))
    return tuple(map(tuple, groups))
