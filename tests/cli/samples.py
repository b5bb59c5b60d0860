"""Small inputs, and what they must become."""

from pathlib import Path

NETWORK = Path(__file__).parents[2] / "examples/network.mlir"
_GENERIC = """\
  linalg.generic {indexing_maps = [#i, #i], iterator_types = ["parallel"]}
      ins(%a : memref<4xf32>) outs(%c : memref<4xf32>) {
  ^bb0(%x: f32, %out: f32):
    %0 = math.exp %x : f32
    linalg.yield %0 : f32
  }
"""
GENERIC_OP = _GENERIC.encode()
NAMED_OP = b"  linalg.exp\n      ins(%a : memref<4xf32>) outs(%c : memref<4xf32>)\n"
STAYING_OP = GENERIC_OP.replace(b"math.exp", b"math.cbrt")
MALFORMED_OP = GENERIC_OP.replace(b"[#i, #i]", b"[#i]")


def function(*ops: bytes) -> bytes:
    """The first op starts at line 4, column 3."""
    head = b"// A comment.\n#i = affine_map<(i) -> (i)>\nfunc.func @f(%a: memref<4xf32>, %c: memref<4xf32>) {\n"
    return head + b"".join(ops) + b"  return\n}\n"


GENERIC = function(GENERIC_OP)
NAMED = function(NAMED_OP)
MIXED = function(GENERIC_OP, STAYING_OP)
MALFORMED = function(MALFORMED_OP)
PRECIOUS = b"an earlier result\n"
DEFAULT_OPTIONS = "Options from the defaults: --target 23 --emit named"  # the first line of --explain
OLD_REPORT = b'{"version": 1, "target": 19, "files": [], "summary": {}}\n'
