"""Writes ops as MLIR text."""
