"""What the tool knows of the ops around linalg's structured ops."""

from __future__ import annotations

CONSTANT_OP = "arith.constant"
SOFTMAX_OP = "linalg.softmax"

# Named ops that no formula describes. A linalg.softmax with a tensor result is read all the same, as a step.
UNREAD_OPS = ("linalg.fill_rng_2d", SOFTMAX_OP)

PACK_OPS = ("tensor.pack", "tensor.unpack", "linalg.pack", "linalg.unpack")
WINOGRAD_OPS = tuple(f"linalg.winograd_{part}_transform" for part in ("filter", "input", "output"))

# The regions of these dialects' ops see the values around them, so they cannot give an outer name a new meaning.
OPEN_DIALECTS = ("scf.", "affine.", "linalg.", "tensor.", "memref.")

# Their ops touch no memory themselves, and a tensor that they give views no buffer unless an operand does.
VALUE_DIALECTS = (
    *("arith.", "math.", "complex.", "index.", "tensor.", "linalg.", "shape.", "tosa.", "stablehlo."),
    *("scf.", "cf.", "affine.apply", "affine.min", "affine.max", "affine.for", "affine.if", "affine.yield"),
)
ALLOCATIONS = ("memref.alloc", "memref.alloca")
GET_GLOBAL = "memref.get_global"
_PRINT = "vector.print"
# Other ops that neither write to a buffer nor free one.
READ_ONLY_OPS = frozenset(
    [
        *ALLOCATIONS,
        *(GET_GLOBAL, "memref.load", "memref.subview", "memref.cast", "memref.view", "memref.reinterpret_cast"),
        *("affine.load", "vector.load", "vector.transfer_read", _PRINT, "bufferization.to_tensor"),
        *("util.global.load", "return", "func.return", "util.return"),
    ]
)
BUFFERIZATION_DIALECT = "bufferization."  # its ops can free a tensor, or give its buffer away

# Their ops pick other ops by name.
SCRIPT_DIALECTS = ("transform.", "pdl.")

MODULE_OPS = ("module", "builtin.module")
RETURN_OPS = ("return", "func.return", "util.return")
CALL_OPS = ("call", "func.call", "util.call")

# Its region takes no second op.
MASK_OP = "vector.mask"


def is_guard(name: str) -> bool:
    """Whether an unknown op may end the program, run for ever, or show something before a later op ends it."""
    is_plain_value = name.startswith(VALUE_DIALECTS) and not name.startswith(("scf.", "cf.", "affine.for", "affine.if"))
    return name == _PRINT or not (is_plain_value or name in READ_ONLY_OPS)


def may_have_lone_brackets(name: str) -> bool:
    """Whether an op, by its name as written, may have a custom syntax such as `0)` or `[0, 4)`."""
    paired = (*OPEN_DIALECTS, *VALUE_DIALECTS, "builtin.", "func.", "vector.", BUFFERIZATION_DIALECT)
    return "." in name and not name.startswith(('"', *paired))


def is_function(name: str) -> bool:
    return name == "func" or name.endswith(".func")
