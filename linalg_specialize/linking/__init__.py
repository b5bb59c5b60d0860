"""Replaces composites and named ops by calls of the user's own kernels."""
