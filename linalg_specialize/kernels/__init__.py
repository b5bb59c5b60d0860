"""Parses each distinct op once. Networks repeat a few dozen kernels thousands of times."""
