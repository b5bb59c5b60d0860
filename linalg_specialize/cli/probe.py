"""Finds the release of an mlir-opt-like program from what it accepts. A version such as 24.0.0git does not tell."""

from __future__ import annotations

import os
import shutil
import subprocess
from collections.abc import Container

from ..catalog.functions import FUNCTIONS
from ..catalog.ops import OPS
from ..catalog.releases import CATEGORY_OPS, QUIRKS, RELEASES
from ..errors import SpecializeError

TIME_LIMIT = 10
_LONG_KIND = {release for release in CATEGORY_OPS if release in QUIRKS["long kind"]}

# Each op, its number of inputs, and the releases that accept it. Together they tell all releases apart.
_PROBES: list[tuple[str, int, Container[int]]] = [
    ("linalg.copy", 1, OPS["copy"].releases),
    ("linalg.matmul_transpose_a", 2, OPS["matmul_transpose_a"].releases),
    ("linalg.exp", 1, OPS["exp"].releases),
    ("linalg.elementwise <exp>", 1, QUIRKS["short kind"]),
    ("linalg.elementwise kind=#linalg.elementwise_kind<exp>", 1, _LONG_KIND),
    ("linalg.elementwise kind=#linalg.elementwise_kind<sin>", 1, _LONG_KIND & set(FUNCTIONS["sin"].kind_releases)),
    (
        "linalg.matmul indexing_maps = [affine_map<(m, n, k) -> (k, m)>, affine_map<(m, n, k) -> (k, n)>,"
        " affine_map<(m, n, k) -> (m, n)>]",
        2,
        {release for release in RELEASES if OPS["matmul"].takes_maps(release)},
    ),
]


def probe_release(program: str) -> int:
    executable = shutil.which(program)
    if not executable and os.path.exists(program):
        raise SpecializeError(f"{program} is not executable, or not on the PATH")
    if not executable:
        raise SpecializeError(f"'{program}' is no release from {RELEASES[0]} to {RELEASES[-1]}, and no program")
    if _accepts(executable, "this is not MLIR") or not _accepts(executable, _function(*_PROBES[0][:2])):
        raise SpecializeError(f"{program} does not read linalg ops from standard input, as mlir-opt does")
    candidates = set(RELEASES)
    for op, input_count, releases in _PROBES[1:]:
        accepted = _accepts(executable, _function(op, input_count))
        candidates = {release for release in candidates if (release in releases) == accepted}
    if len(candidates) != 1:
        raise SpecializeError(f"the linalg ops of {program} match no known release; give a number instead")
    return candidates.pop()


def _function(op: str, input_count: int) -> str:
    type = "memref<2x2xf32>"
    inputs = f"{', '.join(['%a'] * input_count)} : {', '.join([type] * input_count)}"
    return f"func.func @probe(%a: {type}, %b: {type}) {{\n{op} ins({inputs}) outs(%b : {type})\nreturn\n}}\n"


def _accepts(executable: str, text: str) -> bool:
    silent = subprocess.DEVNULL
    try:
        done = subprocess.run([executable], input=text.encode(), stdout=silent, stderr=silent, timeout=TIME_LIMIT)
    except subprocess.TimeoutExpired:
        raise SpecializeError(f"{executable} did not answer within {TIME_LIMIT} seconds") from None
    except OSError as error:
        raise SpecializeError(f"cannot run {executable}: {error.strerror}") from None
    return done.returncode == 0
