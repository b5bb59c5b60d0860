"""The catalog as rows of text, for `--list-ops` and the manual."""

from __future__ import annotations

from .entry import OpDef
from .functions import FUNCTIONS


def features(op: OpDef, release: int | None = None) -> list[str]:
    """The attributes that an op obeys in one release or, for None, the releases in which it obeys each."""
    obeyed = {
        "cast": [each for each in op.releases if each in op.unsigned_cast],
        "indexing_maps": [each for each in op.releases if op.takes_maps(each)],
        "strides, dilations": op.releases if op.formula.stride_count else (),
        op.list_attribute or op.kind_attribute: op.releases if op.list_attribute or op.kind_attribute else (),
    }
    found = [
        name if release or len(releases) == len(op.releases) else f"{name} (from {releases[0]})"
        for name, releases in obeyed.items()
        if releases and (release is None or release in releases)
    ]
    return found + ([] if op.emitted else ["read only"])


def kinds(release: int) -> list[str]:
    return [name for name, function in FUNCTIONS.items() if release in function.kind_releases]
