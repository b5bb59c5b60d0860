"""Runs `A --compare B`, and prints the verdicts."""

from __future__ import annotations

import json
import sys

from ..comparison.texts import compare_sources
from ..options.choices import Options
from .files import read_input, say, writing


def compare_files(first: str, second: str, options: Options, *, report: str | None, explain: bool, quiet: bool) -> int:
    """Returns the exit status."""
    comparison = compare_sources(read_input(first).source, read_input(second).source, options)
    if report is not None:
        with writing(report) as file:
            file.write(json.dumps(comparison.to_json(), indent=2).encode() + b"\n")
    for verdict in comparison.verdicts:
        if explain or not verdict.proved or (verdict.reordered and not quiet):
            say(verdict)
    if not comparison.proved and not any(verdict.counterexample for verdict in comparison.verdicts):
        say("note: not proved is not the same as different; the two may still compute the same")
    elif comparison.proved and not quiet and sys.stderr.isatty():
        count = sum(verdict.function is not None for verdict in comparison.verdicts)
        say(f"linalg-specialize: proved {count} function(s) equal for LLVM {options.target}")
    return 0 if comparison.proved else 1
