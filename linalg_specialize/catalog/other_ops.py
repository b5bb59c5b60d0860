"""What the tool knows of the ops around linalg's structured ops."""

from __future__ import annotations

from ..ir.scalar_ops import SCALAR_OPS

CONSTANT_OP = "arith.constant"
SOFTMAX_OP = "linalg.softmax"

# Named ops that no formula describes. A linalg.softmax with a tensor result is read all the same, as a step.
UNREAD_OPS = ("linalg.fill_rng_2d", SOFTMAX_OP)

PACK_OPS = ("tensor.pack", "tensor.unpack", "linalg.pack", "linalg.unpack")
WINOGRAD_OPS = tuple(f"linalg.winograd_{part}_transform" for part in ("filter", "input", "output"))

# They have no side effects, and their custom form is their operands, a colon and one or two types.
SIMPLE_OPS = frozenset(
    [
        *("tensor.empty", "tensor.dim", "tensor.collapse_shape", "tensor.expand_shape"),
        *("tensor.from_elements", "tensor.reshape"),
        *("memref.dim", "memref.collapse_shape", "memref.expand_shape"),
        *SCALAR_OPS,
    ]
)

# The regions of these dialects' ops see the values around them, so they cannot give an outer name a new meaning.
OPEN_DIALECTS = ("scf.", "affine.", "linalg.", "tensor.", "memref.")

# Their ops pick other ops by name.
SCRIPT_DIALECTS = ("transform.", "pdl.")

MODULE_OPS = ("module", "builtin.module")
FUNC_OPS = ("func", "func.func")
ASSERT_OP = "cf.assert"
RETURN_OPS = ("return", "func.return")

# Its region takes no second op.
MASK_OP = "vector.mask"


def is_function(name: str) -> bool:
    return name == "func" or name.endswith(".func")
