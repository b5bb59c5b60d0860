"""LLVM's everyday passes on linalg, as flags of its driver. The first two only print the text again."""

import itertools
import re

from .mlir import GENERALIZE

PASSES = {
    "reprint": (),
    "generic op form": ("--mlir-print-op-generic",),
    "canonicalize": ("--canonicalize", "--cse"),
    "generalize": (GENERALIZE,),
    "fuse": (GENERALIZE, "--linalg-fuse-elementwise-ops"),
    "fold unit extents": (GENERALIZE, "--linalg-fold-unit-extent-dims", "--canonicalize", "--cse"),
    "the same, by slices": ("--linalg-fold-unit-extent-dims=use-rank-reducing-slices",),
    "inline scalars": ("--linalg-inline-scalar-operands",),
    "lower pads": ("--convert-tensor-to-linalg",),
    "pack matmuls": ("--linalg-block-pack-matmul=block-factors=2,2,2 allow-padding=false",),
    "inline calls": ("--inline",),
}


def with_named_weights(text: str) -> str:
    """Elided weights all have one name, so a pass would take those of one type for one constant."""
    numbers = itertools.count()
    return re.sub("__elided__", lambda _: f"weight{next(numbers)}", text)
