"""Runs pairs of functions on the same seeded data, and compares what they write.

The comparison is bit-exact, apart from NaN payloads and from what a pair is allowed: to reorder a reduction, or
to use fast-math flags.
"""

from __future__ import annotations

import ctypes
import faulthandler
import json
import math
import os
import random
import re
import signal
import tempfile
import traceback
from collections.abc import Callable, Sequence
from functools import cache
from pathlib import Path
from typing import Literal, NamedTuple

from .buffers import EPSILON, Integers, Slot, Trial, Unsupported
from .compilation import Function, compile_entries
from .mlir import MlirError

_TRIALS: tuple[Trial, ...] = ("whole", "fine", "fine", "wide", "special", "special", "special", "grid")
# Whether a sum overflows depends on its order, so reordered pairs get moderate values only.
_MODERATE_TRIALS: tuple[Trial, ...] = ("whole", "whole", "fine", "fine", "fine", "special", "special", "special")
_REORDERING_ERROR = 32  # in epsilons of the largest result
_GUARD = b"\xa5" * 64
_GROUP_SIZE = 25
_HANG_SECONDS = 60
_M_PERTURB = -6  # glibc's mallopt parameter that fills new allocations

_ROUNDING = re.compile(r" (downward|upward|toward_zero|to_nearest_away) ")
_HALF_PRECISION_SUM = re.compile(r"arith\.addf .* : f16")
_SUM_TYPE = re.compile(r"arith\.addf .* : (\w+)")
_DIVISION = re.compile(r"arith\.(?:ceil|floor)?(?:div|rem)[su]i|math\.ipowi")


class Pair(NamedTuple):
    """Two functions as a driver printed them, with static arguments and results of the default layout.

    Dynamic shapes and strided layouts are made inside the function, by casts and subviews.
    """

    before: str
    after: str
    reordered: bool = False
    fastmath: frozenset[str] = frozenset()

    @property
    def rounds_otherwise(self) -> bool:
        return self.reordered or "arcp" in self.fastmath


class Verdict(NamedTuple):
    kind: Literal["same", "different", "unrunnable"]
    detail: str = ""


ROUNDING_CHANGED = Verdict("different", "a rounding mode changed")


class _Entry(NamedTuple):
    library: Path | MlirError
    name: str


class _Run(NamedTuple):
    pair: Pair
    before: _Entry
    after: _Entry


def run_pairs(pairs: Sequence[Pair]) -> list[Verdict]:
    """One verdict for each pair. All are compiled together, and a function that recurs is compiled once."""
    verdicts = [_verdict_from_text(pair) for pair in pairs]
    texts = dict.fromkeys(text for pair, known in zip(pairs, verdicts) if not known for text in pair[:2])
    names = {text: f"entry{number}" for number, text in enumerate(texts)}
    sources = {name: Function.parse(text).as_entry(name) for text, name in names.items()}
    with tempfile.TemporaryDirectory() as folder:
        libraries = compile_entries(sources, Path(folder))
        entries = {text: _Entry(libraries[name], name) for text, name in names.items()}
        runs = [
            _Run(pair, entries[pair.before], entries[pair.after]) for pair, known in zip(pairs, verdicts) if not known
        ]
        groups = (runs[start : start + _GROUP_SIZE] for start in range(0, len(runs), _GROUP_SIZE))
        ran = (verdict for group in groups for verdict in _run_group(group))
        return [known or next(ran) for known in verdicts]


def results_on(calls: Sequence[tuple[str, Sequence[Sequence[float]]]]) -> list[list[list[float]] | None]:
    """For each function and the elements of its arguments, those of its results. None if it cannot be run, or traps.

    Integers come back unsigned.
    """
    parsed = [Function.parse(text) for text, _ in calls]
    sources = {f"entry{number}": function.as_entry(f"entry{number}") for number, function in enumerate(parsed)}
    with tempfile.TemporaryDirectory() as folder:
        libraries = compile_entries(sources, Path(folder))
        entries = [_Entry(libraries[name], name) for name in sources]
        return list(map(_results, entries, parsed, (arguments for _, arguments in calls)))


def _results(entry: _Entry, function: Function, arguments: Sequence[Sequence[float]]) -> list[list[float]] | None:
    def work() -> str:
        data = [slot.write(each) for slot, each in zip(function.arguments.values(), arguments)]
        buffers = _call(entry, data + [bytes(slot.size) for _, slot in function.results], garbage=0x3C)
        return json.dumps([slot.read(raw) for slot, raw in zip(function.slots, buffers)][len(data) :])

    said = _in_child(work) if isinstance(entry.library, Path) else None
    return said and json.loads(said)


def _verdict_from_text(pair: Pair) -> Verdict | None:
    """What needs no running, and what running cannot show: the code generator ignores rounding modes."""
    try:
        before = Function.parse(pair.before)
    except Unsupported as why:
        return Verdict("unrunnable", str(why))
    try:
        same_signature = Function.parse(pair.after).slots == before.slots
    except Unsupported:
        same_signature = False
    if not same_signature:
        return Verdict("different", "the signature changed")
    if set(_ROUNDING.findall(pair.before)) != set(_ROUNDING.findall(pair.after)):
        return ROUNDING_CHANGED
    return None


def _run_group(runs: Sequence[_Run]) -> list[Verdict]:
    """A fork costs more than a run, so pairs get a process each only if something in their group is amiss."""
    compiled = all(isinstance(entry.library, Path) for run in runs for entry in (run.before, run.after))
    if compiled and _in_child(lambda: "".join(_first_difference(*run) for run in runs)) == "":
        return [Verdict("same")] * len(runs)
    return [_run(*run) for run in runs]


def _run(pair: Pair, before: _Entry, after: _Entry) -> Verdict:
    if isinstance(before.library, MlirError):
        return Verdict("unrunnable", f"the input does not compile: {before.library}")
    if isinstance(after.library, MlirError):
        return Verdict("different", f"the input compiles and the output does not: {after.library}")
    difference = _in_child(lambda: _first_difference(pair, before, after))
    if difference == "":
        return Verdict("same")
    if _in_child(lambda: _first_difference(pair, before, before)) != "":
        return Verdict("unrunnable", "the input traps, or reads undefined memory")
    return Verdict("different", difference or "the input runs and the output traps")


def _in_child(work: Callable[[], str]) -> str | None:
    """What `work` returns in a process of its own, or None if a signal ends it."""
    reader, writer = os.pipe()
    if not (child := os.fork()):
        status = 1
        try:
            faulthandler.disable()
            os.dup2(os.open(os.devnull, os.O_WRONLY), 1)  # where a failed cf.assert prints its message
            signal.signal(signal.SIGALRM, signal.SIG_DFL)
            signal.alarm(_HANG_SECONDS)
            os.write(writer, work().encode())
            status = 0
        except Exception:
            os.write(writer, traceback.format_exc().encode())
        finally:
            os._exit(status)
    os.close(writer)
    with os.fdopen(reader) as pipe:
        said = pipe.read()
    status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    if status > 0:
        raise RuntimeError(f"the harness failed:\n{said}")
    return None if status else said


def _first_difference(pair: Pair, before: _Entry, after: _Entry) -> str:
    function = Function.parse(pair.before)
    arguments, integers, nans = function.arguments.values(), _safe_integers(pair), "nnan" not in pair.fastmath
    rng = random.Random(0)
    runs = []
    for trial in _MODERATE_TRIALS if pair.rounds_otherwise else _TRIALS:
        data = [slot.draw(rng, trial, i, integers, nans=nans) for i, slot in enumerate(arguments)]
        data += [bytes(slot.size) for _, slot in function.results]
        # Each side finds other garbage in new memory, so reading it shows as a difference.
        runs.append((trial, _call(before, data, garbage=0x3C), _call(after, data, garbage=0xB9)))
    for position, slot in enumerate(function.slots):
        if position < len(function.arguments) and slot.kind != "memref":
            continue  # a tensor argument's buffer is scratch space
        changed = [(trial, old[position], new[position]) for trial, old, new in runs if old[position] != new[position]]
        slack = _slack(pair, slot, [old[position] for _, old, _ in runs]) if changed and pair.rounds_otherwise else 0
        for trial, old, new in changed:
            if difference := _compare(slot, old, new, slack, signed_zeros="nsz" not in pair.fastmath):
                return f"buffer {position} ({slot.type}), on {trial} data: {difference}"
    return ""


def _safe_integers(pair: Pair) -> Integers:
    if pair.reordered and _HALF_PRECISION_SUM.search(pair.before):
        return "tiny"
    return "divisors" if _DIVISION.search(pair.before) else "any"


def _call(entry: _Entry, data: list[bytes], garbage: int) -> list[bytes]:
    buffers = [ctypes.create_string_buffer(content + _GUARD) for content in data]
    _library(None).mallopt(_M_PERTURB, garbage)
    _library(entry.library)[entry.name](*buffers)
    return [buffer.raw for buffer in buffers]


@cache
def _library(path: Path | None) -> ctypes.CDLL:
    """None is the C library. Only child processes load any."""
    return ctypes.CDLL(path and str(path))


def _slack(pair: Pair, slot: Slot, results: list[bytes]) -> float:
    """Measured over all trials, since the terms of one sum may happen to cancel."""
    largest = max((abs(value) for raw in results for value in slot.read(raw) if math.isfinite(value)), default=0)
    # A sum that is widened afterwards keeps the error of its own type.
    rounded_types = [slot.scalar, *_SUM_TYPE.findall(pair.before)] if slot.scalar in EPSILON else []
    return _REORDERING_ERROR * max((EPSILON.get(each, 0) for each in rounded_types), default=0) * largest


def _compare(slot: Slot, old: bytes, new: bytes, slack: float, *, signed_zeros: bool) -> str:
    if old[slot.size :] != new[slot.size :]:
        return "it writes past the end"
    for position, (was, now) in enumerate(zip(slot.read(old), slot.read(new))):
        # repr tells the zeros apart, and makes all NaNs one. No order of a sum changes the sign of a zero.
        if repr(was) != repr(now) and not 0 < abs(was - now) <= slack and (signed_zeros or was != now):
            return f"element {position} was {was} and is {now}"
    return ""
