"""Each release verifies the ops that a rewrite adds around linalg's own, and reads both op forms of them alike."""

from __future__ import annotations

import re
from collections.abc import Iterable
from typing import Any

import pytest

from linalg_specialize import Type, specialize
from linalg_specialize.ir.scalar_ops import MAY_TRAP, SCALAR_OPS

from ..mlir import RELEASES, functions, opt
from .agreement import canonical, difference, rejected, summary
from .kernels import (
    MULTIPLY_ADD,
    Kernel,
    constant_kernels,
    memref_kernels,
    scalar_kernel,
    scalar_kernels_with_attributes,
    tensor_kernels,
)

pytestmark = pytest.mark.parametrize("release", RELEASES)

_NEWER_SCALAR_OPS = {"math.erfc": 21, "arith.convertf": 23, "arith.maximumnumf": 24, "arith.minimumnumf": 24}


def rewritten(kernels: Iterable[Kernel], release: int, **options: Any) -> list[tuple[str, str]]:
    """Each kernel before and after, as the driver prints it, once both op forms have led to the same."""
    custom = "".join(kernel.text(f"f{number}") for number, kernel in enumerate(kernels))
    quoted = opt(release, custom, "--mlir-print-op-generic")
    before = functions(opt(release, custom))
    outputs = [specialize(text, target=release, **options).text for text in (custom, quoted)]
    assert not re.search(r"= [a-z]+\.\w+[ (]", outputs[1]), "the generic op form must stay so"
    first, second = (functions(opt(release, text)) for text in outputs)
    complaints = [problem for name in before if (problem := difference(first[name], second[name]))]
    assert not complaints, summary(complaints)
    return [(before[name], first[name]) for name in before]


def ops_in(pairs: list[tuple[str, str]]) -> set[str]:
    return {op for _, after in pairs for op in re.findall(r"\b(?:arith|linalg|memref|tensor)\.\w+", after)}


def assert_filled_with_what_was_yielded(pairs: list[tuple[str, str]]) -> None:
    assert pairs
    for before, after in pairs:
        yielded = re.search(r"linalg\.yield (.*)", canonical(before))[1]
        filled = re.search(r"linalg\.fill ins\((.*)\) outs", canonical(after))
        # In some releases fill makes the cast itself, which the catalog's tests cover.
        assert filled and (filled[1] == yielded or f" {filled[1]} to " in yielded), f"{before}\n{after}"


def test_hoisted_scalar_ops(release: int) -> None:
    names = [name for name in SCALAR_OPS if name not in MAY_TRAP and release >= _NEWER_SCALAR_OPS.get(name, 0)]
    kernels = [*map(scalar_kernel, names), *scalar_kernels_with_attributes()]
    assert_filled_with_what_was_yielded(rewritten(kernels, release, only="fill"))


def test_constants(release: int) -> None:
    assert_filled_with_what_was_yielded(rewritten(constant_kernels(), release))


def test_new_and_reshaped_tensors(release: int) -> None:
    found = ops_in(rewritten(tensor_kernels(), release, split_payloads=True))
    assert found >= {"tensor.empty", "tensor.dim", "tensor.collapse_shape", "tensor.expand_shape", "arith.constant"}
    assert "linalg.generic" not in found


def test_collapsed_memrefs_of_every_layout(release: int) -> None:
    pairs = rewritten(memref_kernels(), release)
    assert ops_in(pairs) >= {"memref.collapse_shape", "linalg.matvec", "linalg.dot"}
    assert not [after for before, after in pairs if "strided" not in before and "linalg.generic" in after]
    assert any(re.search("collapse_shape.* into .*strided", after) for _, after in pairs)


@pytest.mark.parametrize(("unit_stride", "oldest"), [(6, 19), (77, 20)])
def test_llvm_19_collapses_a_unit_axis_only_if_it_is_contiguous(release: int, unit_stride: int, oldest: int) -> None:
    matrix = Type("memref", "f32", (1, 2, 3), f"strided<[{unit_stride}, 3, 1], offset: 8>")
    operands = [(matrix, "0, i, k"), (Type("memref", "f32", (3,)), "k"), (Type("memref", "f32", (2,)), "i")]
    kernel = Kernel("ik", operands, MULTIPLY_ADD)
    [(_, after)] = rewritten([kernel], release)
    assert ("into memref<2x3xf32, strided<[3, 1], offset: 8>>" in after) == (release >= oldest)
    newest = specialize(kernel.text("f"), target=RELEASES[-1]).text
    assert bool(rejected(release, {"f": newest})) == (release < oldest)
