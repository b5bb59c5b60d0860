"""What each linalg op of a part of a file has become, in enough detail to respell the text that names it."""

from __future__ import annotations

from collections.abc import Iterable

from ..catalog.entry import Call
from ..catalog.expand import default_maps
from ..graph.nodes import Op, Site
from ..ops.linalg import LinalgCall
from ..records import NamedTuple
from ..syntax.source import decode
from .successors import Successors


class Head(NamedTuple):
    """All that MLIR prints of an op before its attributes and its operands."""

    name: str
    kind: str = ""
    has_maps: bool = False


class Conversion(NamedTuple):
    """`new` is None if the op became several or none, and `old` is None for an op that was added."""

    old: Head | None
    new: Head | None


class Conversions:
    """An op that stays counts as converted into itself."""

    def __init__(self, successors: Successors) -> None:
        self._part = successors.part
        self._by_part: dict[int, set[Conversion]] = {}

    def add_renamed(self, name: str, offset: int, successor: str) -> None:
        self._of_part(offset).add(Conversion(Head(name), Head(successor)))

    def add(self, sites: Iterable[Site]) -> None:
        for site in sites:
            old = _head(site.kernel.written.call) if site.kernel else Head(decode(site.name))
            new = list(map(_new_head, site.ops)) if site.is_changed else [old]
            self._of_part(site.start).add(Conversion(old, new[0] if len(new) == 1 else None))
            self._of_part(site.start).update(Conversion(None, each) for each in new if len(new) > 1)

    def of(self, name: str, kind: str | None, offset: int) -> set[Conversion]:
        """Of the ops of a name, in the part that holds an offset. With a kind, of only those."""
        return {
            each
            for each in self._of_part(offset)
            if each.old and each.old.name == name and kind in (None, each.old.kind)
        }

    def comes_only_from(self, name: str, new: Head, offset: int) -> bool:
        """Whether no op but those of a name is now one of the new name and, if that has one, kind."""
        alike = (
            each.old
            for each in self._of_part(offset)
            if each.new and each.new.name == new.name and new.kind in ("", each.new.kind)
        )
        return all(old and old.name == name for old in alike)

    def _of_part(self, offset: int) -> set[Conversion]:
        return self._by_part.setdefault(self._part(offset), set())


def _head(call: Call) -> Head:
    has_usual_maps = call.op.name != "contract" and call.op.form != "generic" and call.maps == default_maps(call)
    return Head(call.name, call.kind, call.maps is not None and not has_usual_maps)


def _new_head(op: Op) -> Head:
    return _head(op.step.call) if isinstance(op.step, LinalgCall) else Head(op.name)
