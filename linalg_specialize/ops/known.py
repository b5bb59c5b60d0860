"""All known ops, by name."""

from . import elements, linalg, packs, reshapes, scalars, sizes, slices, softmax  # noqa: F401  (each adds its definitions)
from .step import DEFINITIONS

KNOWN_OPS = {name.encode(): definition for name, definition in DEFINITIONS.items()}
