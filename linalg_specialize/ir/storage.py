"""The memory that a memref may show."""

from __future__ import annotations

from collections.abc import Hashable

# The values and the globals that a memref derives from. A global is its name.
Storage = frozenset[Hashable]
APART: Storage = frozenset()
ANY_GLOBAL = "@"  # what a call may return


def may_overlap(first: Storage, second: Storage) -> bool:
    return not first.isdisjoint(second) or _may_be_a_global_of(first, second) or _may_be_a_global_of(second, first)


def _may_be_a_global_of(first: Storage, second: Storage) -> bool:
    return ANY_GLOBAL in first and any(isinstance(origin, str) for origin in second)
