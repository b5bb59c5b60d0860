#!/usr/bin/env python3
"""Times the layer on one thread: as upstream's loops, linked, and compiled by IREE. Prints a Markdown table.

They take turns in one run, and each gets the least CPU time of its calls. IREE is found where
scripts/install-references puts it.
"""

from __future__ import annotations

import argparse
import json
import os
import sys
import tempfile
import time
from array import array
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from run import LAYER, TOLERANCE, Tensor, call, compiled, difference, inputs, linked, output_of

REFERENCES = Path(os.environ.get("MLIR_REFERENCES") or Path.home() / ".cache/mlir-references")
IREE_COMPILER, IREE_RUNNER = REFERENCES / "iree-compile-24", REFERENCES / "iree-run-module-24"
FOR_THIS_CPU = (
    "--iree-hal-target-device=local",
    "--iree-hal-local-target-device-backends=llvm-cpu",
    "--iree-llvmcpu-target-cpu=host",
    "--iree-opt-level=O3",
)
IREE_BUILDS = {"IREE": (), "IREE, with data tiling": ("--iree-opt-data-tiling",)}
TURNS, CALLS = 5, 40

Timer = Callable[[], float]  # takes one turn, and gives the seconds of its fastest call


def require_right(name: str, result: Sequence[float], expected: Sequence[float]) -> None:
    if difference(result, expected) > TOLERANCE:
        sys.exit(f"{name} does not compute what the loops do")


def native_seconds(library: Path, tensors: Sequence[Tensor], calls: int) -> float:
    def once() -> float:
        started = time.process_time()
        call(library, tensors)
        return time.process_time() - started

    return min(once() for _ in range(calls))


def iree_seconds(arguments: Sequence[str]) -> float:
    program = IREE_RUNNER.resolve().with_name("iree-benchmark-module")
    flags = ("--benchmark_min_time=1x", f"--benchmark_repetitions={CALLS}", "--benchmark_format=json", "--time_unit=ms")
    runs = json.loads(output_of(program, *arguments, *flags))["benchmarks"]
    return min(float(each["cpu_time"]) for each in runs if each["run_type"] == "iteration") / 1000


def timers(folder: Path) -> dict[str, Timer]:
    """Builds each, and checks its numbers."""
    tensors = inputs()
    loops, with_kernels = compiled(LAYER.read_text(), folder / "loops"), compiled(linked("--quiet"), folder / "linked")
    expected = call(loops, tensors)
    require_right("the linked layer", call(with_kernels, tensors), expected)
    found: dict[str, Timer] = {
        "Upstream's loops": partial(native_seconds, loops, tensors, 2),
        "Linked": partial(native_seconds, with_kernels, tensors, CALLS),
    }
    invocation = ["--device=local-sync", "--function=layer"]
    for place, (shape, numbers) in enumerate(tensors):
        (folder / f"{place}.bin").write_bytes(numbers)
        invocation.append(f"--input={'x'.join(map(str, shape))}xf32=@{folder}/{place}.bin")
    for number, (name, flags) in enumerate(IREE_BUILDS.items()):
        module, result = folder / f"{number}.vmfb", folder / "result.bin"
        output_of(IREE_COMPILER, LAYER, *FOR_THIS_CPU, *flags, "-o", module)
        output_of(IREE_RUNNER, f"--module={module}", *invocation, f"--output=@{result}")
        require_right(name, array("f", result.read_bytes()), expected)
        found[name] = partial(iree_seconds, [f"--module={module}", *invocation])
    return found


def main() -> None:
    argparse.ArgumentParser(description=__doc__).parse_args()
    with tempfile.TemporaryDirectory() as folder:
        builds = timers(Path(folder))
        turns = [{name: timer() for name, timer in builds.items()} for _ in range(TURNS)]
    seconds = {name: min(turn[name] for turn in turns) for name in builds}
    print("| The layer | Time | Time / linked |\n|---|--:|--:|")
    for name, own in seconds.items():
        print(f"| {name} | {1000 * own:.1f} ms | {own / seconds['Linked']:.2f} |")


if __name__ == "__main__":
    main()
