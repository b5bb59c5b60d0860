"""Cases and comparisons that hold the catalog and the printer against real MLIR."""
