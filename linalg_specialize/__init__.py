"""Rewrite MLIR linalg.generic ops."""
