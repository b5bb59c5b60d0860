#!/usr/bin/env python3
"""Links layer.mlir to kernels.c, lowers it with upstream LLVM 22, runs it, and checks it against the unlinked layer."""

from __future__ import annotations

import argparse
import ctypes
import math
import os
import random
import re
import shutil
import subprocess
import sys
import tempfile
from array import array
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

HERE = Path(__file__).resolve().parent
LAYER, LIBRARY, KERNELS = HERE / "layer.mlir", HERE / "library.mlir", HERE / "kernels.c"
TOKENS, WIDTH = 128, 384
PADDING = 8  # the last tokens: no query sees them, and they see no key
TOLERANCE = 1e-4  # the results are near 1, and the kernels sum in another order

LOWERING = (
    # With no layouts at the functions' boundaries, a kernel's inputs would be copied to make them row-major.
    "--one-shot-bufferize=bufferize-function-boundaries function-boundary-type-conversion=identity-layout-map",
    "--buffer-deallocation-pipeline",
    "--convert-bufferization-to-memref",
    "--convert-linalg-to-loops",
    "--expand-strided-metadata",
    "--lower-affine",
    "--convert-scf-to-cf",
    "--convert-math-to-llvm",
    "--convert-math-to-libm",
    "--convert-to-llvm",
    "--reconcile-unrealized-casts",
)
# These let gcc vectorize the kernels' loops. -ffast-math would also drop their tests for minus infinity.
C_FLAGS = ("-O3", "-march=native", "-fopenmp-simd", "-fno-math-errno", "-fno-trapping-math")


class Tensor(NamedTuple):
    shape: tuple[int, ...]
    numbers: array[float]


def output_of(*command: str | Path, text: str = "") -> str:
    if not shutil.which(command[0]):
        sys.exit(f"cannot find {command[0]}; scripts/install-references installs what this needs")
    done = subprocess.run(command, input=text, stdout=subprocess.PIPE, text=True)
    if done.returncode:
        sys.exit(f"{command[0]} failed")
    return done.stdout


def linked(*options: str) -> str:
    return output_of(sys.executable, "-m", "linalg_specialize", LAYER, "--target", "22", "--link", LIBRARY, *options)


def compiled(text: str, path: Path) -> Path:
    """A shared library of the text and the kernels. Each step's output is kept beside it."""
    llvm = Path(shutil.which("mlir-opt-22") or "/usr/lib/llvm-22/bin/mlir-opt").resolve().parent
    source, lowered, llvm_ir = map(path.with_suffix, (".mlir", ".llvm.mlir", ".ll"))
    bitcode, code, library = map(path.with_suffix, (".bc", ".o", ".so"))
    source.write_text(text)
    output_of(llvm / "mlir-opt", source, *LOWERING, "-o", lowered)
    output_of(llvm / "mlir-translate", lowered, "--mlir-to-llvmir", "-o", llvm_ir)
    machine = "-mtriple=" + output_of("gcc", "-dumpmachine").strip(), "-mcpu=native"
    output_of(llvm / "opt", llvm_ir, "-O3", *machine, "-o", bitcode)
    output_of(llvm / "llc", bitcode, "-O3", *machine, "-filetype=obj", "-relocation-model=pic", "-o", code)
    output_of("gcc", *C_FLAGS, "-shared", "-fPIC", code, KERNELS, "-lopenblas", "-lm", "-o", library)
    return library


def inputs() -> list[Tensor]:
    """The same numbers on each call, for each argument of the layer."""
    generator, tensors = random.Random(0), []
    signature = LAYER.read_text().partition("@layer(")[2].partition(")")[0]
    for name, extents in re.findall(r"%(\w+): tensor<([\dx]+)xf32>", signature):
        shape = tuple(map(int, extents.split("x")))
        if name == "mask":
            kept = range(TOKENS - PADDING)
            numbers = [0 if i in kept and j in kept else -math.inf for i in range(TOKENS) for j in range(TOKENS)]
        else:
            bound = 3 / math.sqrt(shape[-1]) if name.endswith("weight") else 1
            numbers = [generator.uniform(-bound, bound) for _ in range(math.prod(shape))]
        tensors.append(Tensor(shape, array("f", numbers)))
    return tensors


def descriptor(tensor: Tensor) -> ctypes.Array[ctypes.c_int64]:
    """A memref as C sees it: two pointers, an offset, the sizes and the strides."""
    address = tensor.numbers.buffer_info()[0]
    strides = [math.prod(tensor.shape[axis + 1 :]) for axis in range(len(tensor.shape))]
    fields = [address, address, 0, *tensor.shape, *strides]
    return (ctypes.c_int64 * len(fields))(*fields)


def call(library: Path, tensors: Sequence[Tensor]) -> array[float]:
    """What the library's @layer returns."""
    os.environ["OPENBLAS_NUM_THREADS"] = "1"  # read when the library is loaded
    result = descriptor(tensors[0])  # it has the type of the first argument
    ctypes.CDLL(str(library))._mlir_ciface_layer(result, *map(descriptor, tensors))
    numbers = array("f", ctypes.string_at(result[1], 4 * TOKENS * WIDTH))
    ctypes.CDLL(None).free(ctypes.c_void_p(result[0]))
    return numbers


def difference(first: Sequence[float], second: Sequence[float]) -> float:
    """The largest, which is infinite if either has a NaN."""
    gaps = [abs(one - other) for one, other in zip(first, second, strict=True)]
    return math.inf if any(map(math.isnan, gaps)) else max(gaps)


def check(folder: Path) -> bool:
    tensors = inputs()
    result = call(compiled(linked("--verify", "--inventory"), folder / "linked"), tensors)
    expected = call(compiled(LAYER.read_text(), folder / "unlinked"), tensors)
    padding_start = (TOKENS - PADDING) * WIDTH
    gaps = {
        f"{TOKENS - PADDING} tokens": difference(result[:padding_start], expected[:padding_start]),
        f"{PADDING} wholly masked tokens": difference(result[padding_start:], expected[padding_start:]),
    }
    for rows, gap in gaps.items():
        print(f"{'ok' if gap <= TOLERANCE else 'WRONG'}: {rows} differ from the unlinked layer's by at most {gap:.1e}")
    return max(gaps.values()) <= TOLERANCE


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--keep", metavar="FOLDER", type=Path, help="leave each step's output in this folder")
    kept = parser.parse_args().keep
    with tempfile.TemporaryDirectory() as scratch:
        folder = (kept or Path(scratch)).resolve()
        folder.mkdir(parents=True, exist_ok=True)
        return 0 if check(folder) else 1


if __name__ == "__main__":
    sys.exit(main())
