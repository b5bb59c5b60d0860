"""The catalog as rows of text, for `--list-ops` and the manual."""

from __future__ import annotations

from .entry import OpDef
from .functions import FUNCTIONS


def features(op: OpDef, release: int | None = None) -> list[str]:
    """The attributes that an op obeys in one release or, for None, the releases in which it obeys each."""
    found = []
    for name, releases in _attribute_releases(op).items():
        if release in releases or (release is None and releases == list(op.releases)):
            found.append(name)
        elif release is None and releases:
            found.append(f"{name} (from {releases[0]})")
    return found if op.emitted else [*found, "read only"]


def _attribute_releases(op: OpDef) -> dict[str, list[int]]:
    obeyed = {
        "cast": [each for each in op.releases if each in op.unsigned_cast],
        "indexing_maps": [each for each in op.releases if op.takes_maps(each)],
    }
    if op.formula.stride_count:
        obeyed["strides, dilations"] = list(op.releases)
    if name := op.list_attribute or op.kind_attribute:
        obeyed[name] = list(op.releases)
    return obeyed


def kinds(release: int) -> list[str]:
    return [name for name, function in FUNCTIONS.items() if release in function.kind_releases]
