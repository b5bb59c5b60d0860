"""What the target makes of each pack and unpack."""

from __future__ import annotations

from typing import NamedTuple

from ..catalog.packs import pack_name, why_refused
from ..graph.nodes import Gap
from ..syntax.aliases import Aliases
from ..syntax.attributes import Attributes
from ..syntax.pack_reader import read_pack
from ..syntax.source import Source, decode


class Verdict(NamedTuple):
    name: str  # the target's name for the op
    refusal: str | None  # why the target would reject it even so


class Packs:
    """Judges the packs and unpacks of one source."""

    def __init__(self, source: Source, aliases: Aliases, target: int) -> None:
        self._source = source
        self._attributes = Attributes(source, aliases)
        self._target = target

    def verdict(self, gap: Gap) -> Verdict | None:
        """The verdict on a gap that is named like a pack or an unpack. None if it does not read as one."""
        pack = read_pack(self._source, self._attributes, gap.name_end - len(gap.name), gap.name_end)
        if pack is None:
            return None
        return Verdict(pack_name(decode(gap.name).strip('"'), self._target), why_refused(pack, self._target))
