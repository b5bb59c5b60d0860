"""With the profile, IREE computes the same from the example network, and in no more dispatches."""

from __future__ import annotations

import math
import random
import re
import subprocess
import sys
from array import array
from pathlib import Path
from typing import NamedTuple

import pytest

from .mlir import REFERENCES

NETWORK = Path(__file__).parents[2] / "examples/network.mlir"
FOR_THE_CPU = (
    "--iree-hal-target-device=local",
    "--iree-hal-local-target-device-backends=llvm-cpu",
    "--iree-llvmcpu-target-cpu=generic",
    "--mlir-disable-threading",
)


def output_of(*command: str | Path, text: str = "") -> str:
    done = subprocess.run(command, input=text, capture_output=True, encoding="utf-8")
    assert done.returncode == 0, done.stderr
    return done.stdout


class Iree(NamedTuple):
    compiler: Path
    runtime: Path
    folder: Path

    def specialize(self, *options: str) -> str:
        return output_of(sys.executable, "-m", "linalg_specialize", NETWORK, "--target", self.compiler, *options)

    def fuse(self, text: str) -> str:
        return output_of(self.compiler, "-", *FOR_THE_CPU, "--compile-to=flow", text=text)

    def run(self, fused: str) -> list[float]:
        module, result = self.folder / "network.vmfb", self.folder / "result.bin"
        output_of(self.compiler, "-", *FOR_THE_CPU, "--compile-from=flow", "-o", module, text=fused)
        call = ["--device=local-sync", f"--module={module}", "--function=network", *random_inputs()]
        output_of(self.runtime, *call, f"--output=@{result}")
        return array("f", result.read_bytes()).tolist()


@pytest.fixture(params=[23, 24])
def iree(request: pytest.FixtureRequest, tmp_path: Path) -> Iree:
    compiler, runtime = (REFERENCES / f"{name}-{request.param}" for name in ("iree-compile", "iree-run-module"))
    if not runtime.exists():
        pytest.skip("IREE's runtime is not installed; run scripts/install-references")
    return Iree(compiler, runtime, tmp_path)


def random_inputs() -> list[str]:
    """The same numbers on each call, for each argument of the network."""
    generator = random.Random(0)
    arguments = NETWORK.read_text().partition("@network(")[2].partition(")")[0]
    flags = []
    for shape in re.findall(r"tensor<([\dx]+)xf32>", arguments):
        count = math.prod(map(int, shape.split("x")))
        numbers = " ".join(f"{generator.uniform(-1, 1):.3f}" for _ in range(count))
        flags.append(f"--input={shape}xf32={numbers}")
    return flags


def dispatches(fused: str) -> int:
    return fused.count("flow.dispatch @")


def test_the_profile_keeps_the_results_and_adds_no_dispatch(iree: Iree) -> None:
    original, rewritten = NETWORK.read_text(), iree.specialize()
    assert rewritten.count("= linalg.generic") < original.count("= linalg.generic") / 4
    before, after = iree.fuse(original), iree.fuse(rewritten)
    assert 0 < dispatches(after) <= dispatches(before)
    expected = iree.run(before)
    assert len(set(expected)) > len(expected) / 2
    # IREE orders sums, and fuses a product with a sum, as each dispatch suits it.
    assert iree.run(after) == pytest.approx(expected, rel=1e-4, abs=1e-5)


@pytest.mark.parametrize("iree", [23], indirect=True)
def test_the_same_network_needs_more_dispatches_without_the_profile(iree: Iree) -> None:
    assert dispatches(iree.fuse(iree.specialize("--profile", "none"))) > dispatches(iree.fuse(NETWORK.read_text()))
