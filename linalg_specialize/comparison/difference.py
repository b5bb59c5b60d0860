"""Where a proof stops."""

from __future__ import annotations

from ..records import NamedTuple


class Spot(NamedTuple):
    """A place in one of the two texts, and what stands there. Without an offset, that text has no such place."""

    offset: int | None = None
    formula: str = ""


class Difference(Exception):
    """Why two spines are not proved equal, with the place in each text."""

    def __init__(self, message: str, first: Spot, second: Spot) -> None:
        super().__init__(message)
        self.message = message
        self.spots = (first, second)
