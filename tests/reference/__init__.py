"""Tests against real MLIR. `scripts/install-references` installs what they need."""
