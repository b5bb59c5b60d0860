"""Finds the release of an mlir-opt-like program from what it accepts. A version such as 24.0.0git does not tell."""

from __future__ import annotations

import os
import shutil
import subprocess
from collections.abc import Container
from typing import NamedTuple

from ..catalog.functions import FUNCTIONS
from ..catalog.ops import OPS
from ..catalog.releases import CATEGORY_OPS, QUIRKS, RELEASES
from ..errors import SpecializeError

TIME_LIMIT = 10
_LONG_KIND = {release for release in CATEGORY_OPS if release in QUIRKS["long kind"]}


class _Probe(NamedTuple):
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
    _Probe(
        "linalg.elementwise kind=#linalg.elementwise_kind<sin>", 1, _LONG_KIND & set(FUNCTIONS["sin"].kind_releases)
    ),
    _Probe(
        "linalg.matmul indexing_maps = [affine_map<(m, n, k) -> (k, m)>, affine_map<(m, n, k) -> (k, n)>,"
        " affine_map<(m, n, k) -> (m, n)>]",
        2,
        {release for release in RELEASES if OPS["matmul"].takes_maps(release)},
    ),
]


def is_iree(program: str) -> bool:
    """Goes by the name, as `iree-opt --version` does not mention IREE."""
    return os.path.basename(program).startswith(("iree-opt", "iree-compile"))


def _reading_command(executable: str) -> list[str]:
    """Left to itself, iree-compile wants a file and a device, and compiles all the way."""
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
    if _accepts(command, "this is not MLIR") or not _accepts(command, _ALWAYS_VALID.text):
        raise SpecializeError(f"{program} does not read linalg ops from standard input, as mlir-opt does")
    candidates = set(RELEASES)
    for probe in _PROBES:
        accepted = _accepts(command, probe.text)
        candidates = {release for release in candidates if (release in probe.releases) == accepted}
    if len(candidates) != 1:
        raise SpecializeError(f"the linalg ops of {program} match no known release; give a number instead")
    return candidates.pop()


def _accepts(command: list[str], text: str) -> bool:
    silent = subprocess.DEVNULL
    try:
        done = subprocess.run(command, input=text.encode(), stdout=silent, stderr=silent, timeout=TIME_LIMIT)
    except subprocess.TimeoutExpired:
        raise SpecializeError(f"{command[0]} did not answer within {TIME_LIMIT} seconds") from None
    except OSError as error:
        raise SpecializeError(f"cannot run {command[0]}: {error.strerror}") from None
    return done.returncode == 0
