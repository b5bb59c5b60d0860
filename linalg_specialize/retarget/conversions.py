"""What each linalg op of a part of a file has become, in enough detail to respell the text that names it."""

from __future__ import annotations

from collections.abc import Iterable

from ..catalog.entry import Call
from ..catalog.expand import default_maps
from ..catalog.ops import OPS
from ..catalog.other_ops import PACK_OPS
from ..graph.nodes import Op, Site
from ..ops.linalg import LinalgCall
from ..ops.packs import pack_name_in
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
    """An op that stays counts as converted into itself. Each question is about the part that holds an offset."""

    def __init__(self, successors: Successors, target: int) -> None:
        self._part = successors.part
        self._by_part: dict[int, set[Conversion]] = {}
        self.target = target

    def add_renamed(self, name: str, offset: int, successor: str) -> None:
        self._of_part(offset).add(Conversion(Head(name), Head(successor)))

    def add(self, sites: Iterable[Site]) -> None:
        for site in sites:
            old = _head(site.kernel.written.call) if site.kernel else Head(decode(site.name))
            new = list(map(_new_head, site.ops)) if site.is_changed else [old]
            self._of_part(site.start).add(Conversion(old, new[0] if len(new) == 1 else None))
            self._of_part(site.start).update(Conversion(None, each) for each in new if len(new) > 1)

    def target_lacks(self, name: str) -> bool:
        if name in PACK_OPS:
            return pack_name_in(name, self.target) != name
        entry = OPS.get(name.removeprefix("linalg."))
        return entry is not None and self.target not in entry.releases

    def of(self, name: str, kind: str | None, offset: int) -> set[Conversion]:
        """Of the ops of a name; with a kind, of only those.

        Where the part has none and the target lacks the name, those of the other parts speak for it.
        """

        def among(conversions: Iterable[Conversion]) -> set[Conversion]:
            return {
                each for each in conversions if each.old and each.old.name == name and kind in (None, each.old.kind)
            }

        own = among(self._of_part(offset))
        return among(set().union(*self._by_part.values())) if not own and self.target_lacks(name) else own

    def changed_names(self, offset: int) -> set[str]:
        return {old.name for old, new in self._of_part(offset) if old and old != new}

    def newcomers(self, name: str, new: Head, offset: int) -> list[str]:
        """What else, besides the ops of a name, now fits a head. A kind or maps that the head lacks may be any."""
        return sorted(
            {
                f"the former {old.name}" if old else "an added op"
                for old, own in self._of_part(offset)
                if own
                and own.name == new.name
                and new.kind in ("", own.kind)
                and own.has_maps >= new.has_maps
                and not (old and old.name == name)
            }
        )

    def _of_part(self, offset: int) -> set[Conversion]:
        return self._by_part.setdefault(self._part(offset), set())


def _head(call: Call) -> Head:
    has_usual_maps = call.op.name != "contract" and call.op.form != "generic" and call.maps == default_maps(call)
    return Head(call.name, call.kind, call.maps is not None and not has_usual_maps)


def _new_head(op: Op) -> Head:
    return _head(op.step.call) if isinstance(op.step, LinalgCall) else Head(op.name)
