"""Composites: kernels of several ops, each given by a formula."""
