"""A program that is linked to C kernels computes what it did, and frees each buffer once, under everyday passes."""

from __future__ import annotations

import subprocess
from functools import cache
from pathlib import Path

import pytest

from linalg_specialize import specialize

from .mlir import COMPILER_RELEASE, COMPILER_TOOLS, RELEASES, driver, opt

FOLDER = Path(__file__).with_name("linked")
PROGRAM = (FOLDER / "program.mlir").read_text()

BUFFERIZE = "--one-shot-bufferize=bufferize-function-boundaries"
ROW_MAJOR = f"{BUFFERIZE} function-boundary-type-conversion=identity-layout-map"
PIPELINES = {
    "plain": (BUFFERIZE,),
    "row-major": (ROW_MAJOR,),
    "inlined": ("--inline", "--cse", "--canonicalize", BUFFERIZE),
    "inlined-row-major": ("--inline", "--cse", "--canonicalize", ROW_MAJOR),
}
TO_LOOPS = ("--buffer-deallocation-pipeline", "--convert-bufferization-to-memref", "--convert-linalg-to-loops")
TO_LLVM = (
    *("--expand-strided-metadata", "--lower-affine", "--convert-scf-to-cf", "--convert-math-to-llvm"),
    *("--convert-to-llvm", "--reconcile-unrealized-casts"),
)
# 19 inlines any function, and so gets other ops. It cannot pass a slice with an offset to a row-major argument at all.
RUNS = [(release, "inlined-row-major") for release in RELEASES]
RUNS += [(19, "plain"), (19, "inlined"), (22, "plain"), (22, "row-major"), (22, "inlined")]


@cache
def linked(release: int, *, is_quoted: bool = False) -> str:
    text = opt(release, PROGRAM, "--mlir-print-op-generic", "--mlir-print-debuginfo") if is_quoted else PROGRAM
    result = specialize(text, target=release, link=FOLDER / "library.mlir", verify=True, warnings_as_errors=True)
    assert [link for link in result.report.links if link.reason] == []
    return result.text


@pytest.fixture(scope="module")
def printed(tmp_path_factory):
    """Gives the numbers that a program prints, once a release has bufferized it."""
    translate, llc, gcc = COMPILER_TOOLS
    folder = tmp_path_factory.mktemp("linked")
    runtime = driver(COMPILER_RELEASE).resolve().parents[1] / "lib"  # it has the copy between strided buffers
    libraries = [*runtime.glob("libmlir_c_runner_utils.so.*"), f"-Wl,-rpath,{runtime}", "-lm"]

    def output_of(*command, text=""):
        return subprocess.run(command, input=text, stdout=subprocess.PIPE, text=True, check=True, cwd=folder).stdout

    def numbers(text, release, pipeline):
        if release <= COMPILER_RELEASE:
            lowered = opt(COMPILER_RELEASE, opt(release, text, *PIPELINES[pipeline], *TO_LOOPS), *TO_LLVM)
        else:  # IREE's drivers have no deallocation pipeline
            buffered = opt(release, text, *PIPELINES[pipeline], "--convert-linalg-to-loops", "--mlir-print-op-generic")
            lowered = opt(COMPILER_RELEASE, buffered, *TO_LOOPS, *TO_LLVM)
        llvm_ir = output_of(translate, "--mlir-to-llvmir", text=lowered)
        output_of(llc, "-O0", "-filetype=obj", "-relocation-model=pic", "-o", "program.o", text=llvm_ir)
        output_of(gcc, "program.o", "kernels.o", "-Wl,--wrap=malloc,--wrap=free", *libraries, "-o", "program")
        return [list(map(float, line.split())) for line in output_of(folder / "program").splitlines()]

    output_of(gcc, "-c", FOLDER / "kernels.c")
    return numbers


@pytest.fixture(scope="module")
def expected(printed):
    lines = printed(PROGRAM, COMPILER_RELEASE, "plain")
    assert len(lines) == PROGRAM.count("call @print")
    return [pytest.approx(line, rel=1e-6) for line in lines]


@pytest.mark.parametrize(("release", "pipeline"), RUNS)
def test_the_numbers_stay_and_nothing_leaks(release, pipeline, printed, expected):
    assert printed(linked(release), release, pipeline) == expected


def test_a_leak_would_be_seen(printed):
    leaking = "func.func @run(%n: index) {\n %0 = llvm.mlir.constant(4 : i64) : i64\n"
    leaking += " %1 = llvm.call @malloc(%0) : (i64) -> !llvm.ptr\n return\n}\nllvm.func @malloc(i64) -> !llvm.ptr"
    with pytest.raises(subprocess.CalledProcessError, match=r"program'\),\)' returned non-zero exit status 1"):
        printed(leaking, COMPILER_RELEASE, "plain")


@pytest.mark.parametrize("release", RELEASES)
def test_the_generic_form_with_locations_is_valid(release):
    text = linked(release, is_quoted=True)
    assert "call @c_matmul" in opt(release, text)
    assert all(" loc(" in line for line in text.splitlines() if "callee = @c_" in line)


@pytest.mark.parametrize("release", [19, 24])
def test_a_second_run_changes_nothing(release):
    again = specialize(linked(release), target=release, link=FOLDER / "library.mlir", warnings_as_errors=True)
    assert again.text == linked(release)
