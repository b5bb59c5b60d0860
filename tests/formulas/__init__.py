"""Composites for the tests: their formulas in plain Python, as MLIR, and mutated. None of it uses the tool's code."""
