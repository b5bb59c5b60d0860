"""Inputs that the tests and scripts share. README.md in this folder describes them."""

from __future__ import annotations

import lzma
from pathlib import Path

_FOLDER = Path(__file__).parent

MODELS = sorted(_FOLDER.glob("models/*.xz"))
OTHER_NETWORKS = sorted(_FOLDER.glob("networks/*.xz"))
VARIANTS = sorted(_FOLDER.glob("variants/*.xz"))
NEAR_MISSES = sorted([*_FOLDER.glob("traps/*.mlir"), *_FOLDER.glob("syntax/*.mlir")])
HEAVY_OPS = sorted(_FOLDER.glob("heavy/*.mlir"))
CHAINS = sorted(_FOLDER.glob("across/*.mlir"))
NETWORK = _FOLDER.parents[1] / "examples/network.mlir"


def name(path: Path) -> str:
    return path.name.partition(".mlir")[0]


def read(path: Path) -> str:
    """Line ends are kept as they are."""
    data = path.read_bytes()
    return (lzma.decompress(data) if path.suffix == ".xz" else data).decode()


def model(wanted: str) -> str:
    return read(next(path for path in MODELS + OTHER_NETWORKS + VARIANTS if name(path) == wanted))
