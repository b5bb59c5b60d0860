"""Finds the release of an mlir-opt-like program from what it accepts. A version such as 24.0.0git does not tell."""

from __future__ import annotations

import os
import shutil
import subprocess
from collections.abc import Container
from contextlib import suppress
from subprocess import PIPE
from threading import Thread

from ..catalog.functions import FUNCTIONS
from ..catalog.ops import OPS
from ..catalog.releases import AFTER_THE_BRANCH, BRANCHED, CATEGORY_OPS, QUIRKS, RELEASES, Build
from ..errors import SpecializeError
from ..records import NamedTuple

TIME_LIMIT = 10  # seconds, for each probe
_LONGEST_COMPLAINT = 200
_KEPT = 4 * _LONGEST_COMPLAINT  # bytes, of which a character may take four
_LONG_KIND = {release for release in CATEGORY_OPS if release in QUIRKS["long kind"]}
_LONG_KIND_WITH_SIN = _LONG_KIND.intersection(FUNCTIONS["sin"].kind_releases)


class _Probe(NamedTuple):
    """An op that only some releases accept."""

    op: str
    input_count: int
    releases: Container[int]  # those that accept it

    @property
    def text(self) -> str:
        type = "memref<2x2xf32>"
        names, types = ", ".join(["%a"] * self.input_count), ", ".join([type] * self.input_count)
        op = f"{self.op} ins({names} : {types}) outs(%b : {type})"
        return f"func.func @probe(%a: {type}, %b: {type}) {{\n{op}\nreturn\n}}\n"


_ALWAYS_VALID = _Probe("linalg.copy", 1, RELEASES)
# Together these tell all releases apart.
_PROBES = [
    _Probe("linalg.matmul_transpose_a", 2, OPS["matmul_transpose_a"].releases),
    _Probe("linalg.exp", 1, OPS["exp"].releases),
    _Probe("linalg.elementwise <exp>", 1, QUIRKS["short kind"]),
    _Probe("linalg.elementwise kind=#linalg.elementwise_kind<exp>", 1, _LONG_KIND),
    _Probe("linalg.elementwise kind=#linalg.elementwise_kind<sin>", 1, _LONG_KIND_WITH_SIN),
    _Probe(
        "linalg.matmul indexing_maps = [affine_map<(m, n, k) -> (k, m)>, affine_map<(m, n, k) -> (k, n)>,"
        " affine_map<(m, n, k) -> (m, n)>]",
        2,
        {release for release in RELEASES if OPS["matmul"].takes_maps(release)},
    ),
]


def is_iree(program: str) -> bool:
    """Whether it is one of IREE's. Only the name tells, as `iree-opt --version` does not mention IREE."""
    return os.path.basename(program).startswith(("iree-opt", "iree-compile"))


def _reading_command(executable: str) -> list[str]:
    """The command that reads and verifies standard input. Left alone, iree-compile would compile all the way."""
    names = [os.path.basename(path) for path in (executable, os.path.realpath(executable))]
    if any(name.startswith("iree-compile") for name in names):
        return [executable, "-", "--compile-to=input"]
    return [executable]


def probe_release(program: str) -> int:
    executable = shutil.which(program)
    if not executable and os.path.exists(program):
        raise SpecializeError(f"{program} is not executable, or not on the PATH")
    if not executable:
        raise SpecializeError(f"'{program}' is no release from {RELEASES[0]} to {RELEASES[-1]}, and no program")
    command = _reading_command(executable)
    _require_reader(program, command)
    candidates = set(RELEASES)
    for probe in _PROBES:
        accepted = _run(command, probe.text).returncode == 0
        candidates = {release for release in candidates if (release in probe.releases) == accepted}
    if len(candidates) != 1:
        raise SpecializeError(f"the linalg ops of {program} match no known release; give a number instead")
    release = candidates.pop()
    if release != BRANCHED:
        return release
    examples = [change.example for change in AFTER_THE_BRANCH]
    return Build(release, [example for example in examples if _run(command, example).returncode == 0])


def _require_reader(program: str, command: list[str]) -> None:
    """It must take a valid op and refuse nonsense, or its answers mean nothing."""
    problem = f"{program} does not read linalg ops from standard input, as mlir-opt does"
    done = _run(command, _ALWAYS_VALID.text)
    if done.returncode:
        # A broken installation says what it lacks, such as a shared library or a Python module.
        complaint = done.stderr.decode(errors="replace").strip().rpartition("\n")[2][:_LONGEST_COMPLAINT]
        raise SpecializeError(f"{problem}; it says: {complaint}" if complaint else problem)
    if _run(command, "this is not MLIR").returncode == 0:
        raise SpecializeError(problem)


def _run(command: list[str], text: str) -> subprocess.CompletedProcess[bytes]:
    """Of the standard error only the end is kept, as a program may flood it."""
    try:
        process = subprocess.Popen(command, bufsize=0, stdin=PIPE, stdout=subprocess.DEVNULL, stderr=PIPE)
    except OSError as error:
        raise SpecializeError(f"cannot run {command[0]}: {error.strerror}") from None
    answers: list[subprocess.CompletedProcess[bytes]] = []
    # In a thread, as Windows cannot wait for a pipe with a time limit.
    talk = Thread(target=lambda: answers.append(_answer(process, text)), daemon=True)
    try:
        talk.start()
        talk.join(TIME_LIMIT)
        if not answers:
            raise SpecializeError(f"{command[0]} did not answer within {TIME_LIMIT} seconds")
        return answers[0]
    finally:
        process.kill()


def _answer(process: subprocess.Popen[bytes], text: str) -> subprocess.CompletedProcess[bytes]:
    assert process.stdin and process.stderr
    errors = b""
    with process:
        with suppress(OSError), process.stdin:  # it may end without reading
            process.stdin.write(text.encode())  # a probe fits in the pipe
        while more := process.stderr.read(2**16):
            errors = _shortened(errors + more)
    return subprocess.CompletedProcess(process.args, process.returncode, None, errors)


def _shortened(errors: bytes) -> bytes:
    """The start of the last line that is not blank, and a little on both sides of that line."""
    said = errors.rstrip()
    before, newline, line = said.rpartition(b"\n")
    return before.rstrip()[-_KEPT:] + newline + line[:_KEPT] + errors[len(said) :][:_KEPT]
