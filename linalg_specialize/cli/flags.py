"""The options as data, and the reading of command lines that need none of click's help."""

from __future__ import annotations

import os
from collections.abc import Sequence
from typing import Any, NamedTuple, get_args

from ..catalog.releases import DEFAULT_RELEASE, RELEASES
from ..options.choices import Emit
from .files import STANDARD_STREAM

TARGET_VARIABLE = "LINALG_SPECIALIZE_TARGET"
Given = dict[str, Any]  # each option's value by its key, and the arguments as "paths"


class BadUsage(Exception):
    """Raised before anything is written."""


class Flag(NamedTuple):
    """A switch, unless `takes` names its value or lists the choices."""

    names: str
    help: str
    takes: str | tuple[str, ...] = ""
    repeats: bool = False

    @property
    def key(self) -> str:
        return self.names.partition("--")[2].replace("-", "_")


FLAGS = (
    Flag("-o --output", "Write here; it may be the input.", "FILE"),
    Flag("-i --in-place", "Rewrite files, and the .mlir files in folders."),
    Flag("--check", "Write nothing; exit 1 if anything would change."),
    Flag("--diff", "Write nothing; show a unified diff."),
    Flag("--emit", "The form to write.  [default: named]", get_args(Emit)),
    Flag("--emit-category-ops", "The same as --emit category."),
    Flag("--from", "Rewrite these: generic, named, category or all.", "FORMS"),
    Flag("--target", f"LLVM {RELEASES[0]} to {RELEASES[-1]}, or an mlir-opt to probe.", "N|PATH"),
    Flag("--retarget", "Rewrite the ops that the target lacks or spells differently."),
    Flag("--only", "Emit only these ops.", "GLOBS", repeats=True),
    Flag("--skip", "Never emit these ops.", "GLOBS", repeats=True),
    Flag("--one-to-one", "Never add an op."),
    Flag("--split-payloads", "Turn a payload of several ops into a chain."),
    Flag("--keep-flags", "Leave ops with fast-math or overflow flags."),
    Flag("--explain", "Say what each op became, or why it stayed."),
    Flag("--report", "The same as JSON; - replaces the IR.", "FILE"),
    Flag("--strip-comments", "Drop comments, as FileCheck needs."),
    Flag("--strict", "Parse all of a generic-form file."),
    Flag("--keep-going", "Warn of a malformed linalg op, and leave it."),
    Flag("--list-ops", "Show the target's ops, and exit."),
    Flag("-q --quiet", "No summary line and no progress bar."),
)


def plainly_given(words: Sequence[str]) -> Given | None:
    """What click would read, if the words are only paths, whole flags and valid values, and need no probing."""
    flags = {name: flag for flag in FLAGS for name in flag.names.split()}
    given: Given = {flag.key: () if flag.repeats else None if flag.takes else False for flag in FLAGS}
    given |= {"paths": (), "target": os.environ.get(TARGET_VARIABLE) or str(DEFAULT_RELEASE)}
    remaining = iter(words)
    for word in remaining:
        if word == STANDARD_STREAM or not word.startswith("-"):
            given["paths"] += (word,)
        elif (flag := flags.get(word)) is None:
            return None
        elif not flag.takes:
            given[flag.key] = True
        elif (value := next(remaining, None)) is None or (isinstance(flag.takes, tuple) and value not in flag.takes):
            return None
        else:
            given[flag.key] = (*given[flag.key], value) if flag.repeats else value
    return given | {"target": int(given["target"])} if is_release_number(given["target"]) else None


def is_release_number(target: str) -> bool:
    """Anything else names a program. The bound keeps `int` from refusing the text."""
    return target.isdecimal() and len(target) < 10
