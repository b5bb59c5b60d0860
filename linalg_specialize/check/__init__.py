"""The checker, which every emitted op passes."""
