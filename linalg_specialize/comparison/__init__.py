"""Proves two texts equal, function by function: `--compare` and `--verify`."""
