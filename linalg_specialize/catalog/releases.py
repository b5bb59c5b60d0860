"""The LLVM releases, and the changes of syntax and behaviour that belong to no single op."""

from __future__ import annotations

RELEASES = range(19, 25)
DEFAULT_RELEASE = 23
NEVER = range(0)


def since(release: int) -> range:
    return range(release, RELEASES.stop)


def until(release: int) -> range:
    return range(RELEASES.start, release + 1)


CATEGORY_OPS = since(21)
NAMED_ELEMENTWISE_OPS = until(23)
SHORT_KIND_SYNTAX = since(24)  # `linalg.elementwise <add>`, not `kind=#linalg.elementwise_kind<add>`
MAP_HAS_INIT_ARGUMENT = since(22)
SAME_WIDTH_FLOAT_CAST = since(24)
GENERIC_FORM_NEEDS_MAPS = range(20, 21)  # a generic-form matmul without indexing_maps crashes the parser

# Linalg ops that are not structured ops of the catalog, and that some release lacks.
OTHER_OPS = {"pack": since(21), "unpack": since(21), "scaled_contract": since(23)}


def describe(releases: range) -> str:
    if releases == RELEASES:
        return "all"
    return str(releases[0]) if len(releases) == 1 else f"{releases[0]} to {releases[-1]}"
