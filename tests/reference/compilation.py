"""Compiles functions, as a driver printed them, to shared libraries."""

from __future__ import annotations

import re
import subprocess
import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from .buffers import Slot, Unsupported
from .mlir import COMPILER_RELEASE, COMPILER_TOOLS, GENERALIZE, MlirError, driver, opt

_LOWERING = (
    GENERALIZE,
    "--empty-tensor-to-alloc-tensor",
    "--one-shot-bufferize",
    "--convert-linalg-to-loops",
    "--memref-expand",
    "--expand-strided-metadata",
    "--lower-affine",
    "--convert-scf-to-cf",
    "--convert-complex-to-standard",
    "--convert-math-to-funcs",
    "--convert-math-to-llvm",
    "--convert-math-to-libm",
    "--convert-func-to-llvm=use-bare-ptr-memref-call-conv",
    "--convert-to-llvm",
    "--reconcile-unrealized-casts",
)

# No pass lowers linalg.softmax, a pack or an unpack. These steps of a script have MLIR decompose them.
_SCRIPT = """
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
STEPS
    transform.yield
  }
}
"""
DECOMPOSE_SOFTMAX = """
    %all = transform.structured.match ops{["linalg.softmax"]} in %root : (!transform.any_op) -> !transform.any_op
    transform.foreach %all : !transform.any_op {
    ^bb0(%softmax: !transform.any_op):
      %parts = transform.structured.decompose_interface %softmax : (!transform.any_op) -> !transform.any_op
    }
"""
# Only releases 21 and 22 take this spelling.
_DECOMPOSE_PACKS = """
    %packs = transform.structured.match ops{["linalg.pack"]} in %root
      : (!transform.any_op) -> !transform.op<"linalg.pack">
    transform.foreach %packs : !transform.op<"linalg.pack"> {
    ^bb0(%pack: !transform.op<"linalg.pack">):
      %parts:3 = transform.structured.lower_pack %pack {lowerPadLikeWithInsertSlice = false}
        : (!transform.op<"linalg.pack">)
        -> (!transform.op<"tensor.pad">, !transform.op<"tensor.expand_shape">, !transform.op<"linalg.transpose">)
    }
    %unpacks = transform.structured.match ops{["linalg.unpack"]} in %root
      : (!transform.any_op) -> !transform.op<"linalg.unpack">
    transform.foreach %unpacks : !transform.op<"linalg.unpack"> {
    ^bb0(%unpack: !transform.op<"linalg.unpack">):
      %parts:4 = transform.structured.lower_unpack %unpack {lowerUnpadLikeWithExtractSlice = false}
        : (!transform.op<"linalg.unpack">)
        -> (!transform.op<"tensor.empty">, !transform.op<"linalg.transpose">, !transform.op<"tensor.collapse_shape">,
            !transform.op<"tensor.extract_slice">)
    }
"""

# gcc 12's runtime has no bf16. The result travels in the low half of a float register.
_BF16_RUNTIME = """
typedef union { float f; unsigned u; } bits;
float __truncsfbf2(float x) {
  bits b = {x};
  b.u = x != x ? 0x7fc0 : (b.u + 0x7fff + (b.u >> 16 & 1)) >> 16;
  return b.f;
}
float __truncdfbf2(double x) {
  bits b = {x};
  /* Round to odd first, so that rounding twice equals rounding once. */
  if (b.f != x) b.u = (b.u - (__builtin_fabs(b.f) > __builtin_fabs(x))) | 1;
  return x != x ? __truncsfbf2(x) : __truncsfbf2(b.f);
}
"""

_TENSOR_PACK = re.compile(r"tensor\.(?=(?:un)?pack )")  # the spelling of releases 19 and 20

# Out of range these casts give poison, which need not be the same twice. Saturating, they give one answer.
_FLOAT_TO_INTEGER = re.compile(r"= (fpto[su]i) (\w+ \S+) to (i\d+)")

_FUNCTION = re.compile(
    r"\s*func\.func (?:\w+ )?@[\w$.]+\((?P<arguments>.*?)\)(?: -> \(?(?P<results>.*?)\)?)? \{\n"
    r"(?P<body>(?s:.*?)) *return(?: (?P<returned>[^:\n]*) : .*)?\n *\}\s*"
)


class Function(NamedTuple):
    arguments: dict[str, Slot]
    results: list[tuple[str, Slot]]
    body: str

    @staticmethod
    def parse(text: str) -> Function:
        found = _FUNCTION.fullmatch(text)
        if not found:
            raise Unsupported("it is not one function of one block")
        arguments = re.findall(r"(%\w+): (.*?)(?=, %|$)", found["arguments"])
        types = [Slot.of(part) for part in (found["results"] or "").split(", ") if part]
        if any(slot.kind == "memref" for slot in types):
            raise Unsupported("it returns a memref")
        results = list(zip((found["returned"] or "").split(", "), types))
        return Function({name: Slot.of(part) for name, part in arguments}, results, found["body"])

    @property
    def slots(self) -> list[Slot]:
        return [*self.arguments.values(), *(slot for _, slot in self.results)]

    def as_entry(self, name: str) -> str:
        """The function under a new name, taking one pointer for each argument and result."""
        parameters, loads, stores = [], [], []
        for value, slot in self.arguments.items():
            buffer = value if slot.kind == "memref" and slot.count else f"{value}.buffer"
            parameters.append(f"{buffer}: {slot.buffer}")
            if not slot.count:
                loads.append(f"{value} = {'tensor.empty' if slot.kind == 'tensor' else 'memref.alloc'}() : {slot.type}")
            elif slot.kind == "tensor":
                # In place: a copy of an init that is only partly written would leave the rest undefined.
                types = f"{slot.buffer} to {slot.type}"
                loads.append(f"{value} = bufferization.to_tensor {buffer} restrict writable : {types}")
            elif slot.kind == "scalar":
                loads.append(f"{value} = memref.load {buffer}[] : {slot.buffer}")
        for position, (value, slot) in enumerate(self.results):
            buffer = f"%result{position}.buffer"
            parameters.append(f"{buffer}: {slot.buffer}")
            if slot.kind == "scalar":
                stores.append(f"memref.store {value}, {buffer}[] : {slot.buffer}")
            elif slot.count:
                types = f"({slot.type}, {slot.buffer}) -> ()"
                stores.append(f"bufferization.materialize_in_destination {value} in writable {buffer} : {types}")
        return "\n".join([f"func.func @{name}({', '.join(parameters)}) {{", *loads, self.body, *stores, "return\n}"])


def compile_entries(entries: Mapping[str, str], folder: Path) -> dict[str, Path | MlirError]:
    """Each entry's library. They are built together, and halved until those that do not compile are alone."""
    if not entries:
        return {}
    try:
        return dict.fromkeys(entries, _build("\n".join(entries.values()), folder))
    except MlirError as error:
        if len(entries) == 1:
            return dict.fromkeys(entries, error)
    items = list(entries.items())
    half = len(items) // 2
    return compile_entries(dict(items[:half]), folder) | compile_entries(dict(items[half:]), folder)


def decomposition(folder: Path, steps: str = DECOMPOSE_SOFTMAX + _DECOMPOSE_PACKS) -> tuple[str, str]:
    """The flags that take these steps, by a script that is written to the folder."""
    script = folder / "decomposition.mlir"
    script.write_text(_SCRIPT.replace("STEPS", steps))
    return f"--transform-preload-library=transform-library-paths={script}", "--transform-interpreter"


def _build(source: str, folder: Path) -> Path:
    translate, llc, gcc = COMPILER_TOOLS
    place = Path(tempfile.mkdtemp(dir=folder))
    code, library = place / "code.o", place / "code.so"
    source = _TENSOR_PACK.sub("linalg.", source)
    lowered = opt(COMPILER_RELEASE, source, *decomposition(place), *_LOWERING)
    llvm_ir = _run(lowered, translate, "--mlir-to-llvmir")
    llvm_ir = _FLOAT_TO_INTEGER.sub(r"= call \3 @llvm.\1.sat(\2)", llvm_ir)
    _run(llvm_ir, llc, "-O0", "--fp-contract=off", "-filetype=obj", "-relocation-model=pic", "-o", code)
    # MLIR's runtime has the copy between strided buffers.
    runtime = driver(COMPILER_RELEASE).resolve().parents[1] / "lib"
    linked = [code, *runtime.glob("libmlir_c_runner_utils.so.*"), f"-Wl,-rpath,{runtime}", "-lm"]
    _run(_BF16_RUNTIME, gcc, "-shared", "-fPIC", "-Wl,--no-undefined", "-o", library, *linked, "-x", "c", "-")
    return library


def _run(text: str, *command: str | Path) -> str:
    done = subprocess.run(command, input=text, capture_output=True, encoding="utf-8", errors="replace")
    if done.returncode:
        raise MlirError(f"{command[0]}: {done.stderr.strip()[:2000]}")
    return done.stdout
